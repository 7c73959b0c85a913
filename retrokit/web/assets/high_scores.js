// The game library's high-score file, as in formats/high_scores.py. Each tab has its own table, so they are merged.

const SCORE_HEADER = "RKHS\x01", SCORE_NAME_LENGTH = 8, SCORE_ENTRY_PATTERN = /.{14}/gs, SCORE_ENTRY_COUNT = 7;
const SCORE_FILE_SIZE = 105;

function appendScoreChecksum(text) {
  let sum = 0, sumOfSums = 0;
  for (const character of text) sumOfSums += sum += character.charCodeAt(0);
  return text + String.fromCharCode(sum & 0xff, sumOfSums & 0xff);
}

/** Returns the entries in the base 64 `content`, or null if it is not a valid score file. */
function parseScoreFile(content) {
  const text = atob(content ?? ""), body = text.slice(0, -2);
  if (text.length !== SCORE_FILE_SIZE || !text.startsWith(SCORE_HEADER)) return null;
  return text === appendScoreChecksum(body) ? body.slice(SCORE_HEADER.length).match(SCORE_ENTRY_PATTERN) : null;
}

/** Returns the best entries of two base 64 files, or null unless both are score files. `first` wins a tie. */
function mergeScoreFiles(first, second) {
  const firstEntries = parseScoreFile(first), secondEntries = parseScoreFile(second);
  if (!firstEntries || !secondEntries) return null;
  for (const entry of firstEntries) {
    if (secondEntries.includes(entry)) secondEntries.splice(secondEntries.indexOf(entry), 1);
  }
  const getScore = (entry) => entry.slice(SCORE_NAME_LENGTH);
  const entries = [...firstEntries, ...secondEntries];
  entries.sort((left, right) => (getScore(right) > getScore(left)) - (getScore(right) < getScore(left)));
  return btoa(appendScoreChecksum(SCORE_HEADER + entries.slice(0, SCORE_ENTRY_COUNT).join("")));
}
