"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { getCommand, listPrograms } = require("./settings");

const DOCUMENT_SELECTOR = ["quick", "retrokit-asm"].map((language) => ({ scheme: "file", language }));
const INPUT_FILES = "**/*.{qik,QIK,q,Q,lib,LIB,asm,ASM,asx,ASX,s,a65,inc,INC,mac,txt,png,fnt,rmt,bin,dat}";

const getSettings = () => ({ programs: (vscode.workspace.workspaceFolders ?? []).flatMap(listPrograms) });

/** Starts `retrokit lsp` when the first source opens, and returns the disposables. */
exports.registerLanguageClient = () => {
  const watcher = vscode.workspace.createFileSystemWatcher(INPUT_FILES);
  const outputChannel = vscode.window.createOutputChannel("retrokit", { log: true });
  let client;
  let started; // resolves when `client` has started, or has failed to

  function startClient() {
    const isEnabled = vscode.workspace.getConfiguration("retrokit").get("languageServer");
    const hasSource = vscode.workspace.textDocuments.some((item) => vscode.languages.match(DOCUMENT_SELECTOR, item));
    if (client || !isEnabled || !hasSource) {
      return;
    }
    const command = getCommand(vscode.workspace.workspaceFolders?.[0]);
    client = new LanguageClient(
      "retrokit",
      { command, args: ["lsp"] },
      {
        documentSelector: DOCUMENT_SELECTOR,
        diagnosticCollectionName: "retrokit",
        initializationOptions: getSettings,
        synchronize: { fileEvents: watcher },
        outputChannel,
      },
    );
    started = client.start().catch(() => void reportMissingCommand(command)); // does not wait for the user
  }

  async function stopClient() {
    await started;
    const stoppingClient = client;
    client = undefined;
    if (stoppingClient?.isRunning()) {
      await stoppingClient.stop();
    }
  }

  async function applyConfiguration(event) {
    if (event.affectsConfiguration("retrokit")) {
      await stopClient();
      startClient();
    } else if (event.affectsConfiguration("launch") && client?.isRunning()) {
      await client.sendNotification("workspace/didChangeConfiguration", { settings: getSettings() });
    }
  }

  async function findMainFile() {
    const document = vscode.window.activeTextEditor?.document;
    await started;
    if (!document || !client?.isRunning() || !vscode.languages.match(DOCUMENT_SELECTOR, document)) {
      return document?.uri.fsPath;
    }
    const uri = await vscode.commands.executeCommand("retrokit.findMainFile", document.uri.toString());
    return vscode.Uri.parse(uri).fsPath;
  }

  startClient();
  return [
    watcher,
    outputChannel,
    vscode.workspace.onDidOpenTextDocument(startClient),
    vscode.workspace.onDidChangeConfiguration(applyConfiguration),
    vscode.commands.registerCommand("retrokit.mainFile", findMainFile),
    { dispose: stopClient },
  ];
};

async function reportMissingCommand(command) {
  const message = `Cannot start "${command} lsp". Set retrokit.command to the path of the retrokit executable.`;
  if (await vscode.window.showErrorMessage(message, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "retrokit.command");
  }
}
