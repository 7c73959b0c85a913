// The files on a double-density DOS 2 disk. Saves are stored as files, so that they survive a new build of the game.

const SECTOR_SIZE = 256, SECTOR_CAPACITY = 253, SECTOR_COUNT = 720;
const VTOC_SECTOR = 360, FREE_COUNT_OFFSET = 3, BITMAP_OFFSET = 10;
const DIRECTORY_SECTOR = 361, ENTRY_COUNT = 64, ENTRY_SIZE = 16, NAME_OFFSET = 5;
const FILE_FLAGS = 0x42, DELETED_FLAG = 0x80;

class Dos2Disk {
  /** `image` has the sectors. A file's name is its 11 characters in the directory. */
  constructor(image) {
    this.image = image;
  }

  getSector(number) {
    const offset = (number - 1) * SECTOR_SIZE - 3 * 128;
    return this.image.subarray(offset, offset + SECTOR_SIZE);
  }

  getEntry(fileNumber) {
    const offset = (fileNumber % 8) * ENTRY_SIZE;
    return this.getSector(DIRECTORY_SECTOR + (fileNumber >> 3)).subarray(offset, offset + ENTRY_SIZE);
  }

  /** Returns a map from each file's name to its number. */
  listFiles() {
    const files = new Map();
    for (let fileNumber = 0; fileNumber < ENTRY_COUNT && this.getEntry(fileNumber)[0]; fileNumber++) {
      const entry = this.getEntry(fileNumber);
      if (!(entry[0] & DELETED_FLAG)) files.set(String.fromCharCode(...entry.subarray(NAME_OFFSET)), fileNumber);
    }
    return files;
  }

  followChain(fileNumber) {
    const entry = this.getEntry(fileNumber), chain = new Set();
    for (let number = entry[3] | entry[4] << 8; number && number < SECTOR_COUNT && !chain.has(number); ) {
      chain.add(number);
      const sector = this.getSector(number);
      number = (sector[SECTOR_CAPACITY] & 3) << 8 | sector[SECTOR_CAPACITY + 1];
    }
    return [...chain];
  }

  readFile(fileNumber) {
    const sectors = this.followChain(fileNumber).map((number) => this.getSector(number));
    const content = new Uint8Array(sectors.reduce((size, sector) => size + sector.at(-1), 0));
    let offset = 0;
    for (const sector of sectors) {
      content.set(sector.subarray(0, sector.at(-1)), offset);
      offset += sector.at(-1);
    }
    return content;
  }

  /** Stores `content` as the file `name`, or deletes the file if it is null. Returns false if it does not fit. */
  writeFile(name, content) {
    const vtoc = this.getSector(VTOC_SECTOR), oldNumber = this.listFiles().get(name);
    const oldChain = oldNumber === undefined ? [] : this.followChain(oldNumber);
    const isFree = (number) => vtoc[BITMAP_OFFSET + (number >> 3)] & 0x80 >> number % 8;
    const isUnused = (number) => !(this.getEntry(number)[0] & FILE_FLAGS);
    const freeSectors = [...oldChain, ...[...Array(SECTOR_COUNT).keys()].filter(isFree)];
    const fileNumber = oldNumber ?? [...Array(ENTRY_COUNT).keys()].find(isUnused);
    const sectorCount = content ? Math.ceil(content.length / SECTOR_CAPACITY) || 1 : 0;
    if (!content && oldNumber === undefined) return true;
    if (fileNumber === undefined || sectorCount > freeSectors.length) return false;

    const chain = freeSectors.splice(0, sectorCount);
    chain.forEach((number, index) => {
      const block = content.subarray(index * SECTOR_CAPACITY, (index + 1) * SECTOR_CAPACITY);
      const nextNumber = chain[index + 1] ?? 0, sector = this.getSector(number);
      sector.set(block);
      sector.set([fileNumber << 2 | nextNumber >> 8, nextNumber, block.length], SECTOR_CAPACITY);
    });
    const nameBytes = Array.from(name, (character) => character.charCodeAt(0));
    const fields = [FILE_FLAGS, sectorCount, sectorCount >> 8, chain[0], chain[0] >> 8, ...nameBytes];
    this.getEntry(fileNumber).set(content ? fields : [DELETED_FLAG]);
    vtoc.fill(0, BITMAP_OFFSET).set([freeSectors.length, freeSectors.length >> 8], FREE_COUNT_OFFSET);
    for (const number of freeSectors) vtoc[BITMAP_OFFSET + (number >> 3)] |= 0x80 >> number % 8;
    return true;
  }
}
