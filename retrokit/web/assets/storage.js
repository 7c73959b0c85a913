// A game's saves in the browser's local storage, which its tabs share. docs/web.md specifies the keys and records.

class SaveStorage {
  /** `showMessage` receives text for the player. */
  constructor(saveId, showMessage) {
    this.savePrefix = `retrokit/${saveId}/save/`;
    this.backupPrefix = `retrokit/${saveId}/backup/`;
    this.showMessage = showMessage;
    this.tabId = crypto.getRandomValues(new Uint32Array(1))[0];
    // The records that the program started with or wrote, by name. Replacing any other would lose another tab's data.
    this.knownRecords = this.readRecords(this.savePrefix);
    addEventListener("storage", (event) => this.handleForeignWrite(event));
  }

  /** Returns a map from the rest of each key that starts with `prefix` to its record. */
  readRecords(prefix) {
    try {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
      return new Map(keys.map((key) => [key.slice(prefix.length), JSON.parse(localStorage.getItem(key))]));
    } catch {
      return new Map(); // storage is disabled; the first write reports that
    }
  }

  readSaves() {
    return this.readRecords(this.savePrefix);
  }

  /** Stores `content`, which is null for a deleted file, as the save `name`. Returns whether that succeeded. */
  writeSave(name, content) {
    try {
      const stored = JSON.parse(localStorage.getItem(this.savePrefix + name));
      const mergedScores = stored && mergeScoreFiles(content, stored.content);
      const isKnown = stored?.content === this.knownRecords.get(name)?.content;
      if (stored && !mergedScores && !isKnown && stored.content !== content) this.writeBackup(stored);
      const origin = { tabId: this.tabId, time: Date.now(), baseTime: stored?.time };
      const record = { name, content: mergedScores || content, ...origin };
      localStorage.setItem(this.savePrefix + name, JSON.stringify(record));
      this.knownRecords.set(name, record);
      return true;
    } catch {
      const advice = name === FLASH_SAVE_NAME ? "" : " To keep it, download the disk from Help.";
      this.showMessage(`The browser did not store the save.${advice}`);
      return false;
    }
  }

  /** Keeps the last version of a save from each tab. */
  writeBackup(record) {
    if (record.content === null) return;
    localStorage.setItem(`${this.backupPrefix}${record.name}/${record.tabId}`, JSON.stringify(record));
    this.showMessage("A save replaced one from another tab. Help can restore that one.");
  }

  /** Repairs a simultaneous write, in which the other tab had not yet seen this tab's record. */
  handleForeignWrite({ key, newValue }) {
    const known = key?.startsWith(this.savePrefix) && this.knownRecords.get(key.slice(this.savePrefix.length));
    if (!newValue || known?.tabId !== this.tabId) return;
    const { content, baseTime = 0 } = JSON.parse(newValue), mergedScores = mergeScoreFiles(content, known.content);
    if (baseTime >= known.time || content === (mergedScores ?? known.content)) return;
    if (mergedScores) this.writeSave(known.name, mergedScores);
    else this.writeBackup(known);
  }

  listBackups() {
    return [...this.readRecords(this.backupPrefix).values()];
  }

  /** Makes the backup `record` the current save, which becomes a backup in turn. */
  restoreBackup(record) {
    this.knownRecords.delete(record.name);
    this.writeSave(record.name, record.content);
  }
}
