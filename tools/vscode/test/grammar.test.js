"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const { Registry } = require("vscode-textmate");

const { grammars } = require("../package.json").contributes;
const registry = new Registry({
  onigLib: oniguruma
    .loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")))
    .then(() => oniguruma),
  loadGrammar: async (name) => require(path.join("..", grammars.find(({ scopeName }) => scopeName === name).path)),
});

/** Returns each highlighted token of `text` as `kind:text`. */
async function listTokens(text) {
  const grammar = await registry.loadGrammar("source.quick");
  let state = null;
  return text.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens
      .filter(({ scopes }) => scopes.length > 1)
      .map(({ scopes, startIndex, endIndex }) => `${scopes.at(-1).split(".")[0]}:${line.slice(startIndex, endIndex).trim()}`);
  });
}

const CASES = {
  "X=(Y*40) * rows": ["keyword:=", "keyword:*", "constant:40", "comment:* rows"],
  '?("a*b") * text': ["support:?", 'string:"a*b"', "comment:* text"],
  '?("a;b") ; text': ["support:?", 'string:"a;b"', "comment:; text"],
  "proc Move\n  .Draw(%..##)": ["storage:proc", "entity:Move", "entity:.Draw", "constant:%..##"],
  "POKE(A,\n  B*2)": ["support:POKE", "keyword:*", "constant:2"],
  "POKE(A\n* not closed": ["support:POKE", "comment:* not closed"],
  "IF A AND B\nAND(A,$0F,B)": ["keyword:IF", "keyword:AND", "support:AND", "constant:$0F"],
  "ASM\nnext: lda #1 ; one\nENDASM": ["keyword:ASM", "entity:next:", "keyword:lda", "constant:1", "comment:; one", "keyword:ENDASM"],
};

for (const [text, expected] of Object.entries(CASES)) {
  test(JSON.stringify(text), async () => assert.deepEqual(await listTokens(text), expected));
}
