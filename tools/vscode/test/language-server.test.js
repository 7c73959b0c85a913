"use strict";

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { createProtocolConnection } = require("vscode-languageserver-protocol/node");

const PROJECT = path.resolve(__dirname, "../../../asm/games/pac");

test("Microsoft's protocol client gets diagnostics and a definition across the files of pac", async (t) => {
  const server = spawn("retrokit", ["lsp"], { stdio: ["pipe", "pipe", "inherit"] });
  t.after(() => server.kill());
  const connection = createProtocolConnection(server.stdout, server.stdin);
  connection.listen();
  await connection.sendRequest("initialize", { processId: null, rootUri: pathToFileURL(PROJECT).href, capabilities: {} });

  const uri = pathToFileURL(path.join(PROJECT, "hero.qik")).href;
  const text = `PROC BROKEN\nBEGIN\n  .PLAY_GAME\n  WEND\nENDPROC\n${fs.readFileSync(new URL(uri), "utf-8")}`;
  const published = new Promise((resolve) => connection.onNotification("textDocument/publishDiagnostics", resolve));
  await connection.sendNotification("textDocument/didOpen", { textDocument: { uri, languageId: "quick", version: 1, text } });
  assert.deepEqual((await published).diagnostics.map(({ message }) => message), ["WEND without WHILE"]);

  const params = { textDocument: { uri }, position: { line: 2, character: 5 } };
  const [definition] = await connection.sendRequest("textDocument/definition", params);
  assert.equal(path.basename(definition.uri), "pac.qik");

  await connection.sendRequest("shutdown");
  await connection.sendNotification("exit");
  assert.equal((await once(server, "exit"))[0], 0);
});
