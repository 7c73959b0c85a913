"use strict";

const path = require("node:path");
const vscode = require("vscode");

/** A variable that VS Code replaces with the main file of the program in the active editor. */
exports.MAIN_FILE = "${command:retrokit.mainFile}";

/** Returns the retrokit executable for `workspaceFolder`. */
exports.getCommand = (workspaceFolder) =>
  vscode.workspace
    .getConfiguration("retrokit", workspaceFolder)
    .get("command")
    .replaceAll("${workspaceFolder}", workspaceFolder?.uri.fsPath ?? ".");

/** Returns the launch configurations of `workspaceFolder` that name a fixed program, with absolute paths. */
exports.listPrograms = (workspaceFolder) => {
  const root = workspaceFolder.uri.fsPath;
  const resolvePath = (text) => path.resolve(root, String(text).replaceAll("${workspaceFolder}", root));
  return vscode.workspace
    .getConfiguration("launch", workspaceFolder)
    .get("configurations", [])
    .filter(({ type, program }) => type === "retrokit" && program && !resolvePath(program).includes("${"))
    .map((configuration) => ({
      ...configuration,
      program: resolvePath(configuration.program),
      includeDirs: [configuration.includeDirs ?? []].flat().map(resolvePath),
    }));
};
