// The on-screen joystick and buttons, and the phone's own keyboard.

const TOUCH_DEAD_ZONE = 0.2; // of the joystick's radius
const DIAGONAL_THRESHOLD = Math.sin(Math.PI / 6); // a diagonal gets 30 degrees, and each other direction 60

/** Calls `onMove` while a pointer that went down on `element` is held, wherever it moves, and then `onRelease`. */
function trackPointer(element, onMove, onRelease) {
  element.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    element.setPointerCapture(event.pointerId);
    element.classList.add("pressed");
    onMove(event);
  });
  element.addEventListener("pointermove", (event) => element.hasPointerCapture(event.pointerId) && onMove(event));
  for (const type of ["pointerup", "pointercancel"]) {
    element.addEventListener(type, () => {
      element.classList.remove("pressed");
      onRelease();
    });
  }
  element.addEventListener("contextmenu", (event) => event.preventDefault());
}

function connectJoystick(input, base, knob) {
  let heldDirections = [];
  function setDeflection(x, y) {
    const distance = Math.hypot(x, y), limit = Math.max(distance, 1);
    const directions = distance > TOUCH_DEAD_ZONE ? getDirections(x, y, distance * DIAGONAL_THRESHOLD) : [];
    for (const name of heldDirections) if (!directions.includes(name)) input.release(`touch ${name}`);
    for (const name of directions) {
      if (!heldDirections.includes(name)) input.pressSwitch(`touch ${name}`, getSwitch(name));
    }
    heldDirections = directions;
    knob.style.translate = `${(60 * x) / limit}% ${(60 * y) / limit}%`;
  }
  function followPointer({ clientX, clientY }) {
    const { left, top, width } = base.getBoundingClientRect();
    setDeflection((2 * (clientX - left)) / width - 1, (2 * (clientY - top)) / width - 1);
  }
  trackPointer(base, followPointer, () => setDeflection(0, 0));
}

function connectButton(input, button) {
  function pressButton({ type }) {
    if (type !== "pointerdown") return;
    if (button.dataset.key) input.pressKey(button, button.dataset.key);
    else input.pressSwitch(button, getSwitch(button.dataset.switch));
  }
  trackPointer(button, pressButton, () => input.release(button));
}

/** A phone's keyboard often reports no key, only a change of text. `field` keeps one space for Backspace. */
function connectTextInput(input, field) {
  field.value = " ";
  field.addEventListener("input", () => {
    for (const key of field.value ? field.value.slice(1) : ["backspace"]) input.pressKey(null, key);
    field.value = " ";
  });
}

/** Connects the touch controls to `input`, and shows them on a touch screen. */
function connectTouchControls(input) {
  const showControls = () => document.body.classList.add("touch"), field = document.getElementById("text-input");
  if (matchMedia("(pointer: coarse)").matches) showControls();
  addEventListener("pointerup", (event) => event.pointerType === "touch" && showControls());
  connectJoystick(input, document.getElementById("joystick"), document.getElementById("knob"));
  for (const button of document.querySelectorAll("[data-switch], [data-key]")) connectButton(input, button);
  connectTextInput(input, field);
  document.getElementById("keyboard").addEventListener("click", () => field.focus());
}
