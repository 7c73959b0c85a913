// The frame loop, and the page's buttons.

const MAX_CATCH_UP_MILLISECONDS = 250;
const MESSAGE_MILLISECONDS = 8000;
const NOISE_PERIOD = 2 ** 17 - 1;

const getElement = (id) => document.getElementById(id);
let messageTimer;

/** Shows `text` for a few seconds, or with `isPermanent` until the page is closed. */
function showMessage(text, isPermanent = false) {
  const message = Object.assign(getElement("message"), { textContent: text, hidden: false });
  clearTimeout(messageTimer);
  if (!isPermanent) messageTimer = setTimeout(() => (message.hidden = true), MESSAGE_MILLISECONDS);
}

/** Converts the display's refreshes, at any rate, to emulated frames. */
class FrameClock {
  constructor(frameRate) {
    this.frameRate = frameRate;
    this.lastTime = null;
    this.dueFrames = 1;
  }

  /** Returns the number of frames to run at `time`, in milliseconds, for the relative `speed`. */
  countDueFrames(time, speed) {
    const elapsedTime = Math.min(time - (this.lastTime ?? time), MAX_CATCH_UP_MILLISECONDS);
    const elapsedFrames = (elapsedTime / 1000) * this.frameRate * speed;
    this.lastTime = time;
    this.dueFrames += elapsedFrames;
    // If both rates are nearly equal, timer jitter must not alternate between no frame and two.
    const isInStep = Math.abs(elapsedFrames - 1) < 0.1 && Math.abs(this.dueFrames - 1.5) < 0.9;
    const frameCount = isInStep ? 1 : Math.max(Math.floor(this.dueFrames), 0);
    this.dueFrames -= frameCount;
    return frameCount;
  }
}

class Player {
  constructor(emulator) {
    const { config } = emulator;
    this.emulator = emulator;
    this.storage = new SaveStorage(config.saveId, showMessage);
    this.storeWrites = connectSaves(emulator, this.storage);
    this.audio = new AudioOutput(config.sampleRate, config.channelCount);
    this.input = new InputMapper(config.keyCodes);
    connectTouchControls(this.input);
    this.screen = new ScreenView(getElement("screen"), config.screen);
    this.clock = new FrameClock(config.frameRate);
    this.isPaused = false;
    this.frameCount = 0;
  }

  handleRefresh(time) {
    requestAnimationFrame((nextTime) => this.handleRefresh(nextTime));
    const frameCount = this.clock.countDueFrames(time, this.audio.speed);
    if (this.isPaused || getElement("help-dialog").open) {
      this.interrupt();
    } else if (frameCount) {
      this.runFrames(frameCount);
    }
  }

  runFrames(frameCount) {
    for (let index = 0; index < frameCount; index++) {
      this.audio.queueSamples(this.emulator.runFrame(this.input.advanceFrame()));
    }
    this.frameCount += frameCount;
    this.storeWrites();
    const pixels = this.emulator.takeChangedPixels();
    if (pixels) this.screen.drawPixels(pixels);
  }

  interrupt() {
    this.audio.interrupt();
    this.input.releaseAll();
  }

  setPaused(isPaused) {
    this.isPaused = isPaused;
    getElement("resume").hidden = !isPaused;
    getElement("pause").textContent = isPaused ? "Resume" : "Pause";
  }
}

function connectKeyboard(player) {
  addEventListener("keydown", (event) => {
    if (getElement("help-dialog").open) return;
    if (event.key === "F1" || event.key === "Pause") {
      if (!event.repeat) player.setPaused(!player.isPaused);
      event.preventDefault();
    } else if (!player.isPaused && player.input.handleKeyDown(event)) {
      event.preventDefault(); // while paused, Tab and Space operate the buttons
    }
  });
  addEventListener("keyup", (event) => player.input.handleKeyUp(event));
  addEventListener("blur", () => player.input.releaseAll());
  addEventListener("pointerdown", () => window.focus()); // in a frame, which a cancelled press would not focus
}

function showHelp(storage) {
  const items = storage.listBackups().map((record) => {
    const item = document.createElement("li"), button = item.appendChild(document.createElement("button"));
    button.textContent = `Restore ${formatSaveName(record.name)} of ${new Date(record.time).toLocaleString()}`;
    button.addEventListener("click", () => {
      storage.restoreBackup(record);
      location.reload();
    });
    return item;
  });
  getElement("backups").replaceChildren(...items);
  getElement("help-dialog").showModal();
}

function downloadDisk(emulator) {
  const href = URL.createObjectURL(emulator.exportDisk());
  Object.assign(document.createElement("a"), { href, download: `${document.title}.atr` }).click();
}

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen();
}

function connectButtons(player) {
  const { audio, emulator } = player;
  const actions = {
    pause: () => player.setPaused(!player.isPaused),
    resume: () => player.setPaused(false),
    mute: () => (getElement("mute").textContent = (audio.isMuted = !audio.isMuted) ? "Unmute" : "Mute"),
    "full-screen": toggleFullScreen,
    help: () => showHelp(player.storage),
    typing: () => (player.input.isTyping = getElement("typing").checked),
    reset: () => emulator.pressReset(),
    download: () => downloadDisk(emulator),
  };
  for (const [id, action] of Object.entries(actions)) {
    getElement(id).addEventListener("click", (event) => {
      event.target.blur(); // otherwise the fire key would click it again
      action();
    });
  }
  getElement("full-screen").hidden = !document.fullscreenEnabled;
  getElement("download").hidden = !emulator.disk.length;
}

async function startPlayer() {
  const config = JSON.parse(getElement("config").textContent);
  const createEmulator = () => Emulator.create(config, getElement("payload").textContent);
  const player = new Player(await createEmulator());
  player.emulator.advanceNoise(Math.floor(Math.random() * NOISE_PERIOD));
  connectKeyboard(player);
  connectButtons(player);
  for (const type of ["keydown", "pointerup", "gamepadconnected"]) addEventListener(type, () => player.audio.start());
  document.addEventListener("visibilitychange", () => player.interrupt()); // a hidden page gets no refreshes
  player.handleRefresh(performance.now());
  performance.mark("first-frame");
  return { player, createEmulator, AudioOutput, FrameClock };
}

// For scripts and tests.
window.retrokit = startPlayer();
window.retrokit.catch((error) => showMessage(`This browser cannot run the game: ${error.message}`, true));
