"use strict";

const { registerDebugger } = require("./debugger");
const { registerLanguageClient } = require("./language-client");
const { registerTasks } = require("./tasks");

exports.activate = (context) => {
  context.subscriptions.push(...registerDebugger(), ...registerLanguageClient(), registerTasks());
};
