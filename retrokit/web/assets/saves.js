// Copies a program's disk or flash writes to a SaveStorage, and the stored saves to its disk or cartridge.

const DRIVE_STATUS_COMMAND = 0x53;
const IOCB_ADDRESS = 0x0340, IOCB_SIZE = 16, CHANNEL_COUNT = 8, HANDLER_TABLE_ADDRESS = 0x031a, CLOSED_CHANNEL = 0xff;
const DISK_LETTER = "D".charCodeAt(0);
const SYSTEM_FILE_NAMES = ["DOS     SYS", "AUTORUN SYS"];
const DISK_SAVE_NAME = "DISK", FLASH_SAVE_NAME = "FLASH", BLOCK_SIZE = 128;

/** For a disk with retrokit's DOS: each file that the program changes is one save. */
class FileSaves {
  constructor(emulator, storage) {
    this.emulator = emulator;
    this.storage = storage;
    /** By name, the files as of the last `load` or `store`. */
    this.contents = new Map();
    /** By name, the stored content that `load` need not copy again. */
    this.loadedContents = new Map();
    this.load();
  }

  readFiles() {
    const disk = new Dos2Disk(this.emulator.disk);
    const files = [...disk.listFiles()].filter(([name]) => !SYSTEM_FILE_NAMES.includes(name));
    return new Map(files.map(([name, fileNumber]) => [name, disk.readFile(fileNumber)]));
  }

  /** The DOS asks for the drive's status before each command that names a file, and then holds no disk data. */
  canLoad(command) {
    const memory = this.emulator.guestMemory;
    const handlers = Array.from({ length: CHANNEL_COUNT }, (_, index) => memory[IOCB_ADDRESS + IOCB_SIZE * index]);
    const isFile = (handler) => handler !== CLOSED_CHANNEL && memory[HANDLER_TABLE_ADDRESS + handler] === DISK_LETTER;
    return command === DRIVE_STATUS_COMMAND && !handlers.some(isFile);
  }

  load() {
    const disk = new Dos2Disk(this.emulator.disk);
    for (const [name, record] of this.storage.readSaves()) {
      if (record.content === this.loadedContents.get(name)) continue;
      this.loadedContents.set(name, record.content);
      if (!disk.writeFile(name, record.content === null ? null : decodeBase64(record.content))) {
        this.storage.knownRecords.delete(name);
        this.storage.showMessage(`The save ${formatSaveName(name)} does not fit on the game's disk.`);
      }
    }
    this.contents = this.readFiles();
  }

  store() {
    const contents = this.readFiles();
    for (const name of new Set([...contents.keys(), ...this.contents.keys()])) {
      const content = contents.get(name);
      if (areBytesEqual(content, this.contents.get(name))) continue;
      const encodedContent = content ? encodeBase64(content) : null;
      if (this.storage.writeSave(name, encodedContent)) this.loadedContents.set(name, encodedContent);
    }
    this.contents = contents;
  }
}

/** For any other disk: all of its changed blocks are one save, because those of two tabs cannot be combined. */
class SectorSaves {
  constructor(emulator, storage) {
    this.emulator = emulator;
    this.storage = storage;
    this.originalDisk = emulator.disk.slice();
    const record = storage.readSaves().get(DISK_SAVE_NAME);
    if (!record) return;
    const { geometry, blocks } = JSON.parse(atob(record.content));
    emulator.formatDisk(geometry);
    emulator.disk.set(this.originalDisk.subarray(0, emulator.disk.length));
    for (const [offset, block] of blocks) emulator.disk.set(decodeBase64(block), offset);
  }

  canLoad() {
    return false;
  }

  store() {
    const { disk, diskGeometry } = this.emulator, blocks = [];
    for (let offset = 0; offset < disk.length; offset += BLOCK_SIZE) {
      const [block, original] = [disk, this.originalDisk].map((image) => image.subarray(offset, offset + BLOCK_SIZE));
      if (!areBytesEqual(block, original)) blocks.push([offset, encodeBase64(block)]);
    }
    this.storage.writeSave(DISK_SAVE_NAME, btoa(JSON.stringify({ geometry: diskGeometry, blocks })));
  }
}

/** For a flash cartridge: its modified blocks are one save. Returns a function like that of `connectSaves`. */
function connectFlashSaves(emulator, storage) {
  const { offset, size, blockSize } = emulator.config.flash;
  const image = emulator.createView(Uint8Array, "machine.memory", offset + size).subarray(offset);
  const modifiedFlags = emulator.createView(Uint8Array, "machine.flash.modified_blocks", size / blockSize);
  const record = storage.readSaves().get(FLASH_SAVE_NAME);
  for (const [index, block] of record ? JSON.parse(atob(record.content)) : []) {
    image.set(decodeBase64(block), index * blockSize);
    modifiedFlags[index] = 1;
  }
  emulator.reloadCartridge();
  emulator.takeFlashWrites();
  return () => {
    if (!emulator.takeFlashWrites()) return;
    const encodeBlock = (index) => [index, encodeBase64(image.subarray(index * blockSize, (index + 1) * blockSize))];
    const blocks = [...modifiedFlags.keys()].filter((index) => modifiedFlags[index]).map(encodeBlock);
    storage.writeSave(FLASH_SAVE_NAME, btoa(JSON.stringify(blocks)));
  };
}

function areBytesEqual(first, second) {
  return first?.length === second?.length && first.every((byte, index) => byte === second[index]);
}

function formatSaveName(name) {
  return [name.slice(0, 8).trim(), name.slice(8).trim()].filter(Boolean).join(".");
}

/** Loads the saves in `storage` into `emulator`. Returns a function that stores any writes since its last call. */
function connectSaves(emulator, storage) {
  if (emulator.config.flash) return connectFlashSaves(emulator, storage);
  const saves = new (emulator.config.hasDos ? FileSaves : SectorSaves)(emulator, storage);
  let hasWrites = false;
  function storeWrites() {
    if (hasWrites) saves.store();
    hasWrites = false;
  }
  emulator.onDiskCommand = (command, isWrite) => {
    hasWrites ||= isWrite;
    if (!saves.canLoad(command)) return;
    storeWrites();
    saves.load();
  };
  return storeWrites;
}
