"""Decides when to build, and sends the diagnostics to the client."""

import asyncio
import gc

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from retrokit.lsp.analysis import Analysis
from retrokit.lsp.diagnostics import collect_diagnostics
from retrokit.lsp.documents import Documents
from retrokit.lsp.workspace import Workspace

_DEBOUNCE_SECONDS = 0.01  # lets the server read the edits that arrived during the last build
_IDLE_SECONDS = 0.3  # without an edit, before a complete build starts and competes for the interpreter lock


class DiagnosticPublisher:
    """Publishes the diagnostics of `workspace` through `server`, with the URIs of `documents`."""

    def __init__(self, server: LanguageServer, workspace: Workspace, documents: Documents) -> None:
        self._server = server
        self._workspace = workspace
        self._documents = documents
        self._published: dict[str, list[types.Diagnostic]] = {}
        self._changed_uris: dict[str, None] = {}
        self._task: asyncio.Task[None] | None = None

    def schedule_update(self, changed_uri: str | None = None) -> None:
        """Restart the update of all diagnostics. Those of `changed_uri` are sent even if they stay the same."""
        if changed_uri:
            self._changed_uris[changed_uri] = None
        if self._task:
            self._task.cancel()
        self._task = asyncio.create_task(self._update_diagnostics())

    async def wait_for_code(self, analysis: Analysis) -> None:
        """Wait for the complete build that follows the partial `analysis`, while the server handles other messages."""
        future = self._workspace.caches[analysis.main_path].start_complete_build(self._workspace.buffers)
        await asyncio.wait([asyncio.wrap_future(future)])

    async def _update_diagnostics(self) -> None:
        await asyncio.sleep(_DEBOUNCE_SECONDS)
        while True:
            analyses = self._workspace.analyze_open_documents()
            partial_analyses = [analysis for analysis in analyses if analysis.is_partial]
            # Otherwise the errors of code generation would disappear after each edit, and then return.
            can_publish = all(self._workspace.caches[item.main_path].is_code_clean for item in partial_analyses)
            if can_publish:
                self._send_diagnostics(collect_diagnostics(analyses, self._documents))
            gc.collect()  # each build leaves megabytes of cycles, faster than the incremental collector frees them
            if not partial_analyses:
                return
            if can_publish:
                await asyncio.sleep(_IDLE_SECONDS)
            # A request can complete or replace an analysis during the sleep.
            if analysis := next((item for item in self._workspace.analyze_open_documents() if item.is_partial), None):
                await self.wait_for_code(analysis)

    def _send_diagnostics(self, diagnostics: dict[str, list[types.Diagnostic]]) -> None:
        uris = (uri for uri in diagnostics | self._published if diagnostics.get(uri) != self._published.get(uri))
        # The edited documents are last, so that their diagnostics mark the end of an update.
        for uri in [*(uri for uri in uris if uri not in self._changed_uris), *self._changed_uris]:
            document = self._server.workspace.text_documents.get(uri)
            params = types.PublishDiagnosticsParams(uri, diagnostics.get(uri, []), document and document.version)
            self._server.text_document_publish_diagnostics(params)
        self._published, self._changed_uris = diagnostics, {}
