"use strict";

const path = require("node:path");
const vscode = require("vscode");
const { MAIN_FILE, getCommand, listPrograms } = require("./settings");

const SOURCE_NAME = /\.(qik|q|asm|asx|s|a65)$/i;

/** Returns the command-line options for the build settings of the launch configuration `configuration`. */
function listBuildOptions({ defines, includeDirs, classic, excludeUnreferenced }) {
  return [
    ...Object.entries(defines ?? {}).flatMap(([name, value]) => ["-D", `${name}=${value}`]),
    ...includeDirs.flatMap((directory) => ["-I", directory]),
    ...(classic ? ["--classic"] : []),
    ...(excludeUnreferenced ? ["-x"] : []),
  ];
}

/** Returns the task named `name` for `definition` in `workspaceFolder`. */
function createTask(definition, workspaceFolder, name) {
  const { action, program = MAIN_FILE, args = [] } = definition;
  const command = getCommand(workspaceFolder);
  // A pytest on PATH may belong to another Python, which lacks retrokit's plugin.
  const pytest = path.basename(command) === command ? "pytest" : path.join(path.dirname(command), "pytest");
  const execution =
    action === "test"
      ? new vscode.ProcessExecution(pytest, args)
      : new vscode.ProcessExecution(command, [action, program, ...args]);
  const task = new vscode.Task(definition, workspaceFolder, name, "retrokit", execution, "$retrokit");
  task.group = { build: vscode.TaskGroup.Build, test: vscode.TaskGroup.Test }[action];
  return task;
}

/** Returns a test task, and build and run tasks for each launch configuration or else for the active editor. */
function listTasks(workspaceFolder) {
  const create = (name, definition) => createTask({ type: "retrokit", ...definition }, workspaceFolder, name);
  const configurations = listPrograms(workspaceFolder).filter(({ program }) => SOURCE_NAME.test(program));
  const listProgramTasks = (action) =>
    configurations.length === 0
      ? [create(action, { action })]
      : configurations.map((configuration) =>
          create(`${action} ${configuration.name}`, {
            action,
            program: path.relative(workspaceFolder.uri.fsPath, configuration.program),
            args: listBuildOptions(configuration),
          }),
        );
  return [...["build", "run"].flatMap(listProgramTasks), create("test", { action: "test" })];
}

/** Registers the build, run and test tasks, and returns the disposable. */
exports.registerTasks = () =>
  vscode.tasks.registerTaskProvider("retrokit", {
    provideTasks: () => (vscode.workspace.workspaceFolders ?? []).flatMap(listTasks),
    resolveTask: ({ definition, scope, name }) =>
      createTask(definition, scope?.uri ? scope : vscode.workspace.workspaceFolders?.[0], name),
  });
