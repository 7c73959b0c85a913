// The WebAssembly instance, and the sectors of the disk that its drive accesses.

const STACK_TOP = 0x200000; // the module's constants are below the stack, and the Console struct above it
const WASM_PAGE_SIZE = 0x10000;
const FRAME_ENDED = -1, DISK_READ = 1, DISK_WRITE = 2, DISK_FORMAT = 3;
const NO_KEY = -1;

function decodeBase64(text) {
  const characters = atob(text), bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return bytes;
}

function encodeBase64(bytes) {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

class Emulator {
  /** Returns an emulator at the program's first instruction, given the page's `config` and base 64 `payload`. */
  static async create(config, payload) {
    const stream = new Blob([decodeBase64(payload)]).stream().pipeThrough(new DecompressionStream("gzip"));
    const content = await new Response(stream).arrayBuffer();
    let offset = 0;
    const [code, state, disk] = config.partSizes.map((size) => new Uint8Array(content, (offset += size) - size, size));
    const memory = new WebAssembly.Memory({ initial: Math.ceil((STACK_TOP + state.length) / WASM_PAGE_SIZE) });
    const stackPointer = new WebAssembly.Global({ value: "i32", mutable: true }, STACK_TOP);
    const imports = { env: { __linear_memory: memory, __stack_pointer: stackPointer } };
    const { instance } = await WebAssembly.instantiate(code, imports);
    new Uint8Array(memory.buffer).set(state, STACK_TOP);
    instance.exports.unpack_memory(STACK_TOP);
    return new Emulator(config, instance.exports, memory.buffer, disk.slice());
  }

  constructor(config, exports, buffer, disk) {
    this.config = config;
    this.exports = exports;
    this.bytes = new Uint8Array(buffer, STACK_TOP);
    this.fields = new DataView(buffer, STACK_TOP);
    this.guestMemory = this.createView(Uint8Array, "machine.memory", 0x10000);
    /** The sectors, as in an image without a header. */
    this.disk = disk;
    /** Called with the drive's command after each SIOV call, and whether it changed the disk. */
    this.onDiskCommand = () => {};
  }

  /** Returns `length` elements of `arrayType` at the struct field `path`. */
  createView(arrayType, path, length) {
    return new arrayType(this.bytes.buffer, STACK_TOP + this.config.offsets[path], length);
  }

  getField(path) {
    return this.fields.getInt32(this.config.offsets[path], true);
  }

  get diskGeometry() {
    return [this.getField("drive.geometry.sector_size"), this.getField("drive.geometry.sector_count")];
  }

  /** Replaces the disk with a blank one of `sectorSize` and `sectorCount`. */
  formatDisk([sectorSize, sectorCount]) {
    this.fields.setInt32(this.config.offsets["drive.geometry.sector_size"], sectorSize, true);
    this.fields.setInt32(this.config.offsets["drive.geometry.sector_count"], sectorCount, true);
    const shortSectorCount = sectorSize === 256 ? Math.min(sectorCount, 3) : 0;
    this.disk = new Uint8Array(sectorSize * sectorCount - 128 * shortSectorCount);
  }

  /** Runs one frame with `controls`, and returns its audio samples, which the next frame overwrites. */
  runFrame({ stick1 = 0, stick2 = 0, key = NO_KEY, consoleKeys = 0, isShiftPressed = false, isBreakPressed = false }) {
    const { exports } = this;
    exports.set_joysticks(STACK_TOP, (stick1 & 15) | (stick2 & 15) << 4, stick1 >> 4 | stick2 >> 4 << 1);
    exports.set_keyboard(STACK_TOP, key, consoleKeys, isShiftPressed, isBreakPressed);
    exports.begin_frame(STACK_TOP);
    for (let access; (access = exports.continue_frame(STACK_TOP)) !== FRAME_ENDED; ) {
      this.accessDisk(access);
      this.onDiskCommand(this.getField("drive.command"), access === DISK_WRITE || access === DISK_FORMAT);
    }
    return this.createView(Float32Array, "samples", this.getField("sample_count"));
  }

  accessDisk(access) {
    const buffer = this.createView(Uint8Array, "drive.buffer", this.getField("drive.sector_length"));
    const offset = this.getField("drive.sector_offset");
    if (access === DISK_READ) buffer.set(this.disk.subarray(offset, offset + buffer.length));
    else if (access === DISK_WRITE) this.disk.set(buffer, offset);
    else if (access === DISK_FORMAT) this.formatDisk(this.diskGeometry);
  }

  /** Returns the RGBA pixels of the last frame, or null if they equal those of the previous call. */
  takeChangedPixels() {
    const { stride, height } = this.config.screen;
    if (!this.exports.convert_pixels(STACK_TOP)) return null;
    return this.createView(Uint8ClampedArray, "pixels", 4 * stride * height);
  }

  /** Returns whether the cartridge's flash has been written since the previous call. */
  takeFlashWrites() {
    const hasWrites = this.getField("machine.cartridge.has_new_writes") !== 0;
    this.fields.setInt32(this.config.offsets["machine.cartridge.has_new_writes"], 0, true);
    return hasWrites;
  }

  reloadCartridge() {
    this.exports.reload_cartridge(STACK_TOP);
  }

  pressReset() {
    this.exports.press_reset(STACK_TOP);
  }

  advanceNoise(cycleCount) {
    this.exports.advance_noise(STACK_TOP, cycleCount);
  }

  /** Returns the disk as an ATR file. */
  exportDisk() {
    const paragraphCount = this.disk.length / 16;
    const header = Uint16Array.of(0x0296, paragraphCount, this.diskGeometry[0], paragraphCount >> 16, 0, 0, 0, 0);
    return new Blob([header, this.disk], { type: "application/octet-stream" });
  }
}
