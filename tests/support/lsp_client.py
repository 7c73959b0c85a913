"""Drives `retrokit lsp` in a child process with pygls's own client, through a synchronous interface."""

import asyncio
import sys
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient
from pygls.uris import to_fs_path

TIMEOUT_SECONDS = 60


class LspSession:
    """One server for the workspace `root`, started with the command-line `arguments`."""

    def __init__(self, root, *arguments, settings=None):
        self.diagnostics = {}  # by path
        self.messages = []
        self.texts = {}  # of the open documents, by path
        self._version = 0
        self._workspace_roots = []
        self._notifications = asyncio.Queue()
        self._runner = asyncio.Runner()
        self.client = LanguageClient("test", "1")
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self._store_diagnostics(params))
        self.client.feature(types.WINDOW_SHOW_MESSAGE)(lambda params: self.messages.append(params.message))
        self._runner.run(self.client.start_io(sys.executable, "-m", "retrokit", "lsp", *arguments))
        params = types.InitializeParams(
            types.ClientCapabilities(), root_uri=root.as_uri(), initialization_options=settings
        )
        self.request(types.INITIALIZE, params)
        self.client.initialized(types.InitializedParams())

    def close(self):
        """Shut the server down, and return its exit status."""
        self.request(types.SHUTDOWN, None)
        self.client.exit(None)
        self._runner.run(self.client.stop())
        self._runner.close()
        return self.client._server.returncode

    def set_root(self, root):
        """Replace the workspace's directory with `root`."""
        roots = [types.WorkspaceFolder(root.as_uri(), root.name)]
        event = types.WorkspaceFoldersChangeEvent(roots, self._workspace_roots)
        self.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))
        self._workspace_roots = roots

    def send_settings(self, settings):
        """Send `settings` as a change of the configuration."""
        self.client.workspace_did_change_configuration(types.DidChangeConfigurationParams(settings))

    def reset(self):
        """Remove the settings, and discard what the server has sent."""
        self.send_settings({"programs": []})
        self.diagnostics.clear()
        self.messages.clear()

    def request(self, method, params):
        """Send the request `method` with `params`, and return its result."""

        async def send_request():
            return await asyncio.wait_for(self.client.protocol.send_request_async(method, params), TIMEOUT_SECONDS)

        return self._runner.run(send_request())

    def edit(self, path, text=None):
        """Open or change the document `path` to hold `text` (default: the file's), and wait for its diagnostics."""
        text = path.read_bytes().decode(errors="replace") if text is None else text
        self._version += 1
        if path in self.texts:
            document = types.VersionedTextDocumentIdentifier(self._version, path.as_uri())
            changes = [types.TextDocumentContentChangeWholeDocument(text)]
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))
        else:
            item = types.TextDocumentItem(path.as_uri(), "", self._version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[path] = text
        self.wait_for_diagnostics(path, self._version)

    def close_document(self, path):
        """Close the document `path`."""
        del self.texts[path]
        document = types.TextDocumentIdentifier(path.as_uri())
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(document))

    def wait_for_diagnostics(self, path, version=None):
        """Wait until the server publishes diagnostics for `path`, of `version` if that is given."""

        async def receive_diagnostics():
            while True:
                params = await self._notifications.get()
                if params.uri == path.as_uri() and version in (None, params.version):
                    return

        self._runner.run(asyncio.wait_for(receive_diagnostics(), TIMEOUT_SECONDS))

    def locate(self, path, marked_text):
        """Return the document and position of the `^` in `marked_text`, which otherwise occurs in `path`."""
        text = self.texts[path]
        lines = text[: text.index(marked_text.replace("^", "")) + marked_text.index("^")].split("\n")
        position = types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)
        return {"text_document": types.TextDocumentIdentifier(path.as_uri()), "position": position}

    def get_hover(self, path, marked_text):
        """Return the hover text at the mark of `marked_text` in `path`, or None."""
        hover = self.request(types.TEXT_DOCUMENT_HOVER, types.HoverParams(**self.locate(path, marked_text)))
        return hover and hover.contents.value

    def find_definitions(self, path, marked_text):
        """Return the definitions at the mark of `marked_text` in `path`, each as `FILE:LINE:COLUMN`."""
        params = types.DefinitionParams(**self.locate(path, marked_text))
        return list(map(format_location, self.request(types.TEXT_DOCUMENT_DEFINITION, params)))

    def find_references(self, path, marked_text, include_declaration=True):
        """Return the sorted references to the name at the mark of `marked_text` in `path`."""
        context = types.ReferenceContext(include_declaration)
        params = types.ReferenceParams(context, **self.locate(path, marked_text))
        return sorted(map(format_location, self.request(types.TEXT_DOCUMENT_REFERENCES, params)))

    def list_completions(self, path, marked_text):
        """Return the completions at the mark of `marked_text` in `path`, by label."""
        params = types.CompletionParams(**self.locate(path, marked_text))
        return {item.label: item for item in self.request(types.TEXT_DOCUMENT_COMPLETION, params).items}

    def get_outline(self, path):
        """Return the document symbols of `path`."""
        params = types.DocumentSymbolParams(types.TextDocumentIdentifier(path.as_uri()))
        return self.request(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, params)

    def rename(self, path, marked_text, new_name):
        """Return the text of each file, by name, after renaming the name at the mark to `new_name`."""
        params = types.RenameParams(new_name=new_name, **self.locate(path, marked_text))
        texts = {}
        for uri, edits in self.request(types.TEXT_DOCUMENT_RENAME, params).changes.items():
            edited_path = Path(to_fs_path(uri))
            lines = (self.texts.get(edited_path) or edited_path.read_text("utf-8")).split("\n")
            for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
                start, end = edit.range.start, edit.range.end
                units = lines[start.line].encode("utf-16-le")
                units = units[: 2 * start.character] + new_name.encode("utf-16-le") + units[2 * end.character :]
                lines[start.line] = units.decode("utf-16-le")
            texts[edited_path.name] = "\n".join(lines)
        return texts

    def list_problems(self):
        """Return the published diagnostics, each as `FILE:LINE:COLUMN message`."""
        return sorted(
            f"{format_location(types.Location(path.as_uri(), diagnostic.range))} {diagnostic.message}"
            for path, diagnostics in self.diagnostics.items()
            for diagnostic in diagnostics
        )

    def _store_diagnostics(self, params):
        self.diagnostics[Path(to_fs_path(params.uri))] = params.diagnostics
        self._notifications.put_nowait(params)


def format_location(location):
    """Return the protocol's `location` as `FILE:LINE:COLUMN`, numbered from 1."""
    start = location.range.start
    return f"{Path(to_fs_path(location.uri)).name}:{start.line + 1}:{start.character + 1}"
