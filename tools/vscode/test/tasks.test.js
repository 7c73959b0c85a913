"use strict";

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, test } = require("node:test");
const { loadWithMock } = require("./vscode-mock");

const root = fs.mkdtempSync(path.join(os.tmpdir(), "retrokit tasks "));
after(() => fs.rmSync(root, { recursive: true }));
const settings = {};
const provider = loadWithMock("tasks", "registerTasks", { root, settings });

function listExecutions(newSettings) {
  Object.assign(settings, { command: "retrokit", configurations: [] }, newSettings);
  return Object.fromEntries(provider.provideTasks().map(({ name, execution }) => [name, execution]));
}

test("the build task has the options of its launch configuration, and its errors match the problem matcher", () => {
  fs.writeFileSync(path.join(root, "my game.asm"), " org $2000\n lda #SPEED\n lda missing\n");
  const configuration = { type: "retrokit", name: "game", program: "${workspaceFolder}/my game.asm" };
  const { command, args } = listExecutions({ configurations: [{ ...configuration, defines: { SPEED: 3 } }] })["build game"];
  const { stderr } = spawnSync(command, args, { cwd: root, encoding: "utf-8" });
  const pattern = new RegExp(require("../package.json").contributes.problemMatchers[0].pattern.regexp, "gm");
  const problems = [...stderr.matchAll(pattern)].map((match) => match.slice(1));
  assert.deepEqual(problems, [["my game.asm", "3", "6", "error", "MISSING is not defined"]]);
});

test("without a launch configuration, the run task takes the active program", () => {
  assert.deepEqual(listExecutions({}).run.args, ["run", "${command:retrokit.mainFile}"]);
});

test("the test task runs the pytest of retrokit's environment", () => {
  const { command } = listExecutions({ command: "${workspaceFolder}/.venv/bin/retrokit" }).test;
  assert.equal(command, path.join(root, ".venv/bin/pytest"));
});
