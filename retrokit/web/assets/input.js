// Maps the keyboard and gamepads to the Atari's controls, with the same keys and timing as the desktop window.

// A switch is the name of a control and a bit in it.
const STICK_BITS = { up: 1, down: 2, left: 4, right: 8, fire: 16 };
const AXIS_MASKS = [STICK_BITS.up | STICK_BITS.down, STICK_BITS.left | STICK_BITS.right];
const CONSOLE_BITS = { start: 1, select: 2, option: 4 };
const SHIFT_BIT = 0x40, CONTROL_BIT = 0x80;
const MIN_PRESS_FRAMES = 2, DEBOUNCE_FRAMES = 4;

function getSwitch(name, port = 0) {
  return name in STICK_BITS ? [`stick${port + 1}`, STICK_BITS[name]] : ["consoleKeys", CONSOLE_BITS[name]];
}

function mapJoystickKeys(port, ...codes) {
  return Object.fromEntries(Object.keys(STICK_BITS).map((name, index) => [codes[index], getSwitch(name, port)]));
}

const CONSOLE_SWITCHES = {
  F2: getSwitch("start"),
  F3: getSwitch("select"),
  F4: getSwitch("option"),
  End: ["isBreakPressed", 1],
};
const JOYSTICK_SWITCHES = {
  ...mapJoystickKeys(0, "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Space"),
  ...mapJoystickKeys(1, "Numpad8", "Numpad2", "Numpad4", "Numpad6", "Numpad0"),
};
const KEY_ALIASES = { Home: "clear", CapsLock: "caps", "`": "inverse" };

const GAMEPAD_DEAD_ZONE = 0.4;
const GAMEPAD_FIRE_BUTTONS = { 0: "fire", 1: "fire", 2: "fire", 3: "fire" };
const GAMEPAD_DPAD_BUTTONS = { 12: "up", 13: "down", 14: "left", 15: "right" };
const STANDARD_BUTTONS = { ...GAMEPAD_FIRE_BUTTONS, ...GAMEPAD_DPAD_BUTTONS, 8: "select", 9: "start" };

/** Returns the names of the directions in which `x` and `y` exceed `threshold`. */
function getDirections(x, y, threshold) {
  const deflections = Object.entries({ left: -x, right: x, up: -y, down: y });
  return deflections.filter(([, deflection]) => deflection > threshold).map(([name]) => name);
}

function readGamepadSwitches() {
  let gamepads = [];
  try {
    gamepads = navigator.getGamepads().filter(Boolean).slice(0, 2);
  } catch {
    // An embedding page can deny access to gamepads.
  }
  return gamepads.flatMap(({ axes, buttons, mapping }, port) => {
    const buttonNames = Object.entries(mapping === "standard" ? STANDARD_BUTTONS : GAMEPAD_FIRE_BUTTONS);
    const pressedNames = buttonNames.filter(([index]) => buttons[index]?.pressed).map(([, name]) => name);
    const directions = getDirections(axes[0], axes[1], GAMEPAD_DEAD_ZONE);
    return [...directions, ...pressedNames].map((name) => getSwitch(name, port));
  });
}

/** Collects presses at any time, and turns them into the controls of each frame. */
class InputMapper {
  /** `keyCodes` has the KBCODE of each character and key name. */
  constructor(keyCodes) {
    this.keyCodes = keyCodes;
    this.isTyping = false;
    this.releaseAll();
  }

  releaseAll() {
    this.switchPresses = []; // in the order of pressing; `source` is null once released
    this.pendingStrokes = [];
    this.stroke = { code: NO_KEY, source: null };
    this.isKeyDown = this.isShiftPressed = false;
    this.elapsedFrames = DEBOUNCE_FRAMES; // since the last press or release of a key
  }

  /** Holds `control`'s `bit` until `source` is released. */
  pressSwitch(source, [control, bit]) {
    this.switchPresses.push({ source, control, bit, frameCount: 0 });
  }

  /** Queues the key with the character or name `key`, held until `source` is released. Returns whether it exists. */
  pressKey(source, key, modifiers = 0) {
    const code = this.keyCodes[key];
    if (code !== undefined) this.pendingStrokes.push({ code: code | modifiers, source });
    return code !== undefined;
  }

  release(source) {
    for (const press of [...this.switchPresses, this.stroke, ...this.pendingStrokes]) {
      if (press.source === source) press.source = null;
    }
  }

  /** Returns whether the Atari uses the key of `event`. */
  handleKeyDown(event) {
    this.isShiftPressed = event.shiftKey;
    // AltGr produces characters. Other modifiers are the browser's shortcuts, except Control while typing.
    const isAltGraph = event.getModifierState("AltGraph"), isControl = event.ctrlKey && !isAltGraph;
    if (event.metaKey || (event.altKey && !isAltGraph) || (isControl && !this.isTyping)) return false;
    const keySwitch = CONSOLE_SWITCHES[event.code] ?? (!this.isTyping && JOYSTICK_SWITCHES[event.code]);
    if (keySwitch) {
      if (!event.repeat) this.pressSwitch(event.code, keySwitch);
      return true;
    }
    const key = KEY_ALIASES[event.key] ?? event.key.replace("Arrow", "").toLowerCase();
    if (event.repeat) return key in this.keyCodes;
    // Layouts differ in which symbols need Shift, so a symbol takes the Atari's Shift state.
    const modifiers = (event.shiftKey && /^[a-z]/.test(key) ? SHIFT_BIT : 0) | (isControl ? CONTROL_BIT : 0);
    return this.pressKey(key === "caps" ? null : event.code, key, modifiers);
  }

  handleKeyUp(event) {
    this.isShiftPressed = event.shiftKey;
    this.release(event.code);
  }

  /** Returns the controls of the next frame. */
  advanceFrame() {
    const key = this.advanceKeyboard();
    const isShiftPressed = key === NO_KEY ? this.isShiftPressed : Boolean(key & SHIFT_BIT);
    const controls = { key, isShiftPressed };
    this.switchPresses = this.switchPresses.filter((press) => press.frameCount++ < MIN_PRESS_FRAMES || press.source);
    const heldSwitches = this.switchPresses.map(({ control, bit }) => [control, bit]);
    for (const [control, bit] of [...readGamepadSwitches(), ...heldSwitches]) {
      const axisMask = control.startsWith("stick") && AXIS_MASKS.find((mask) => mask & bit);
      controls[control] = (controls[control] & ~axisMask) | bit; // the later of two opposite directions wins
    }
    return controls;
  }

  /** Serializes keystrokes: POKEY reads one key at a time, and the OS ignores a quick repeat of the same key. */
  advanceKeyboard() {
    const [nextStroke] = this.pendingStrokes;
    this.elapsedFrames++;
    if (this.isKeyDown) {
      if (this.elapsedFrames >= MIN_PRESS_FRAMES && (nextStroke || !this.stroke.source)) {
        [this.isKeyDown, this.elapsedFrames] = [false, 0];
      }
    } else if (nextStroke && (nextStroke.code !== this.stroke.code || this.elapsedFrames >= DEBOUNCE_FRAMES)) {
      [this.stroke, this.isKeyDown, this.elapsedFrames] = [this.pendingStrokes.shift(), true, 0];
    }
    return this.isKeyDown ? this.stroke.code : NO_KEY;
  }
}
