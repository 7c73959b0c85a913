"use strict";

const Module = require("node:module");

/** Returns a constructor that stores its arguments under `names`. */
const createRecord = (...names) =>
  function (...values) {
    names.forEach((name, index) => (this[name] = values[index]));
  };

/**
 * Calls the function `functionName` of the extension's module `moduleName` against a mock of the VS Code API, whose
 * workspace is `root` and whose settings are `settings`. Returns the callbacks that it registered.
 */
exports.loadWithMock = (moduleName, functionName, { root, settings = { command: "retrokit" } } = {}) => {
  const registered = {};
  const register = (_, callbacks) => Object.assign(registered, callbacks);
  const vscode = {
    workspace: {
      workspaceFolders: [{ uri: { fsPath: root } }],
      getConfiguration: () => ({ get: (name, defaultValue) => settings[name] ?? defaultValue }),
    },
    debug: { registerDebugAdapterDescriptorFactory: register, registerDebugConfigurationProvider: register },
    tasks: { registerTaskProvider: register },
    DebugAdapterExecutable: createRecord("command", "args", "options"),
    ProcessExecution: createRecord("command", "args"),
    Task: createRecord("definition", "scope", "name", "source", "execution"),
    TaskGroup: {},
  };
  const originalLoad = Module._load;
  Module._load = (name, ...rest) => (name === "vscode" ? vscode : originalLoad(name, ...rest));
  require(`../${moduleName}`)[functionName]();
  Module._load = originalLoad;
  return registered;
};
