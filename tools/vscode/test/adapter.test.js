"use strict";

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const path = require("node:path");
const { test } = require("node:test");
const { DebugClient } = require("@vscode/debugadapter-testsupport");
const { loadWithMock } = require("./vscode-mock");

const ROOT = path.resolve(__dirname, "../../..");
const WORM = path.join(ROOT, "asm/games/worm/worm.qik");
const SAMPLE = path.join(ROOT, "tests/debugger/programs/sample.asm");
const threadId = 1;

const extension = loadWithMock("debugger", "registerDebugger");

async function startClient(t) {
  const { command, args, options } = extension.createDebugAdapterDescriptor({ workspaceFolder: { uri: { fsPath: ROOT } } });
  const adapter = spawn(command, args, { ...options, stdio: ["pipe", "pipe", "inherit"] });
  const client = new DebugClient(command, "", "retrokit");
  client.defaultTimeout = 120_000; // the first run compiles
  client.connect(adapter.stdout, adapter.stdin);
  t.after(async () => {
    const exit = once(adapter, "exit");
    await client.disconnectRequest();
    assert.equal((await exit)[0], 0);
  });
  return client;
}

async function sendAndWaitForStop(client, request, options = {}) {
  const [stopped] = await Promise.all([once(client, "stopped"), client.send(request, { threadId, ...options })]);
  const { stackFrames } = (await client.stackTraceRequest({ threadId })).body;
  return { ...stopped[0].body, frames: stackFrames, line: stackFrames[0].line };
}

async function launchAndStopAt(client, program, line) {
  await client.initializeRequest();
  await client.launchRequest({ program, headless: true });
  const { breakpoints } = (await client.setBreakpointsRequest({ source: { path: program }, breakpoints: [{ line }] })).body;
  assert.deepEqual([breakpoints[0].verified, breakpoints[0].line], [true, line]);
  const stop = await sendAndWaitForStop(client, "configurationDone");
  assert.deepEqual([stop.reason, stop.line, stop.frames[0].source.path], ["breakpoint", line, program]);
  await client.setBreakpointsRequest({ source: { path: program }, breakpoints: [] });
  return stop;
}

async function getScopeVariables(client, name) {
  const { scopes } = (await client.scopesRequest({ frameId: 1 })).body;
  const { variablesReference } = scopes.find((scope) => scope.name === name);
  const { variables } = (await client.variablesRequest({ variablesReference })).body;
  return { variablesReference, ...Object.fromEntries(variables.map((variable) => [variable.name, variable])) };
}

test("F5 without a launch.json debugs the open file", () => {
  assert.equal(extension.resolveDebugConfiguration(undefined, {}).program, "${command:retrokit.mainFile}");
});

test("adapter steps in both directions inside an interrupt handler", async (t) => {
  const client = await startClient(t);
  const { frames } = await launchAndStopAt(client, SAMPLE, 39);
  assert.deepEqual([frames[0].name, frames[1].presentationHint, frames.at(-1).name], ["VBI", "label", "LOOP"]);
  const lines = [];
  for (const request of ["stepIn", "next", "stepOut", "stepBack", "stepBack", "stepBack", "stepBack"]) {
    lines.push((await sendAndWaitForStop(client, request)).line);
  }
  assert.deepEqual(lines, [49, 50, 40, 50, 49, 39, 38]);
  assert.match((await sendAndWaitForStop(client, "stepOut")).text, /The VBI took \d+ cycles/);
});

test("adapter reads, sets and watches variables", async (t) => {
  const client = await startClient(t);
  const source = require("node:fs").readFileSync(WORM, "utf8").split(/\r?\n/);
  await launchAndStopAt(client, WORM, source.findIndex((line) => line.trim() === ".MOVEWORM") + 1);
  const globals = await getScopeVariables(client, "Globals");
  assert.equal(globals.LENGTH.value, "10 ($0A)");
  const sky = await client.variablesRequest({ variablesReference: globals.SKY.variablesReference, start: 1, count: 2 });
  assert.deepEqual(sky.body.variables.map(({ name }) => name), ["[1]", "[2]"]);

  const { variablesReference } = globals;
  await client.setVariableRequest({ variablesReference, name: "SHIPX", value: "60" });
  const memory = await client.send("readMemory", { memoryReference: globals.SHIPX.memoryReference, count: 1 });
  assert.deepEqual([...Buffer.from(memory.body.data, "base64")], [60]);

  const { dataId } = (await client.dataBreakpointInfoRequest({ variablesReference, name: "WORMWAIT" })).body;
  await client.setDataBreakpointsRequest({ breakpoints: [{ dataId, accessType: "write" }] });
  const values = [];
  for (const request of ["continue", "continue", "continue", "reverseContinue"]) {
    assert.equal((await sendAndWaitForStop(client, request)).reason, "data breakpoint");
    values.push((await client.evaluateRequest({ expression: "WORMWAIT" })).body.result);
  }
  assert.deepEqual(values, ["4 ($04)", "3 ($03)", "2 ($02)", "3 ($03)"]);
  assert.match((await client.evaluateRequest({ expression: "who SHIPX", context: "repl" })).body.result, /by you/);
});

test("adapter accepts requests while the program runs", async (t) => {
  const client = await startClient(t);
  await launchAndStopAt(client, SAMPLE, 21);
  await client.continueRequest({ threadId });
  assert.equal((await sendAndWaitForStop(client, "setFunctionBreakpoints", { breakpoints: [{ name: "dli" }] })).line, 56);
  await client.setFunctionBreakpointsRequest({ breakpoints: [] });
  await client.continueRequest({ threadId });
  assert.equal((await sendAndWaitForStop(client, "pause")).reason, "pause");
});
