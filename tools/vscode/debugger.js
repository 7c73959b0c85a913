"use strict";

const vscode = require("vscode");
const { MAIN_FILE, getCommand } = require("./settings");

/** Registers `retrokit dap` as a debugger, and returns the disposables. */
exports.registerDebugger = () => [
  vscode.debug.registerDebugAdapterDescriptorFactory("retrokit", {
    createDebugAdapterDescriptor: ({ workspaceFolder }) =>
      new vscode.DebugAdapterExecutable(getCommand(workspaceFolder), ["dap"], { cwd: workspaceFolder?.uri.fsPath }),
  }),
  vscode.debug.registerDebugConfigurationProvider("retrokit", {
    // With no launch.json, F5 debugs the program that contains the open file.
    resolveDebugConfiguration: (_workspaceFolder, configuration) =>
      configuration.type
        ? configuration
        : { ...configuration, name: "retrokit", type: "retrokit", request: "launch", program: MAIN_FILE },
  }),
];
