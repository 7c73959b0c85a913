"""The protocol's requests and notifications."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from retrokit.errors import InputError, Location, RetrokitError
from retrokit.formats.json_object import JsonObject
from retrokit.lsp import completion, hover, outline, references
from retrokit.lsp.analysis import Analysis, Builder
from retrokit.lsp.documents import Documents, resolve_uri
from retrokit.lsp.include_graph import list_include_names, may_include
from retrokit.lsp.publisher import DiagnosticPublisher
from retrokit.lsp.symbol_index import Occurrence
from retrokit.lsp.workspace import Workspace

_RECURSION_LIMIT = 20_000  # the indexes recurse through syntax trees as deep as the parser's limits allow
_START_OF_FILE = types.Range(types.Position(0, 0), types.Position(0, 0))

type _Handler = Callable[..., Any]

_FEATURES: list[tuple[str, object, _Handler]] = []


class RetrokitServer(LanguageServer):
    """The server. `create_builder` takes the settings of one program, and `default_builder` builds all others."""

    def __init__(self, default_builder: Builder, create_builder: Callable[[JsonObject], Builder]) -> None:
        # pygls applies incremental changes with str.splitlines, which miscounts lines that contain a form feed.
        super().__init__("retrokit", version("retrokit"), text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self.programs = Workspace(default_builder)
        self.documents = Documents()
        self.publisher = DiagnosticPublisher(self, self.programs, self.documents)
        self._create_builder = create_builder
        for method, options, handler in _FEATURES:
            self.feature(method, options)(handler)
        self.command("retrokit.findMainFile")(_find_main_file)

    def apply_settings(self, settings: object) -> None:
        """Use the list `programs` of the JSON object `settings`, or show why it is invalid."""
        if not isinstance(settings, dict) or "programs" not in settings:
            return
        root = Path(self.workspace.root_path or ".")
        try:
            programs = JsonObject(settings, InputError).get_objects("programs")
            builders = {
                (root / item.get("program", str)).resolve(): self._create_builder(item) for item in programs[::-1]
            }
        except (RetrokitError, ValueError) as error:
            self.window_show_message(types.ShowMessageParams(types.MessageType.Error, f"retrokit settings: {error}"))
        else:
            self.programs.set_programs(builders)

    def update_document(self, uri: str) -> None:
        """Use the editor's text for the document `uri`, and schedule its diagnostics."""
        if path := self.documents.register_uri(uri):
            self.programs.buffers[path] = self.documents.split_text(path, self.workspace.get_text_document(uri).source)
            self.publisher.schedule_update(uri)

    def analyze_document(self, uri: str, *, needs_code: bool = False) -> tuple[Analysis, str]:
        """Return the analysis of the program that contains the document `uri`, and the build's name for that file.

        The analysis is not partial if `needs_code`.
        """
        path = resolve_uri(uri)
        if path is None:
            raise JsonRpcException(f"{uri} is not a file", types.LSPErrorCodes.RequestFailed)
        analysis = self.programs.analyze_file(path, needs_code=needs_code)
        return analysis, analysis.source_names.get(path, str(path))

    def locate_request(self, params: Any, *, needs_code: bool = False) -> tuple[Analysis, Location]:
        """Return the analysis and the location for the `text_document` and `position` of a request's `params`.

        The analysis is not partial if `needs_code`, or if the location is in inline assembly.
        """
        analysis, source_name = self.analyze_document(params.text_document.uri, needs_code=needs_code)
        location = self.documents.parse_position(analysis, source_name, params.position)
        if analysis.is_partial and analysis.is_assembly(location):
            return self.locate_request(params, needs_code=True)
        return analysis, location


def _register_feature(method: str, options: object = None) -> Callable[[_Handler], _Handler]:
    """Return a decorator for the handler of `method`. pygls passes the server to a parameter named `ls`."""

    def register_handler(handler: _Handler) -> _Handler:
        _FEATURES.append((method, options, handler))
        return handler

    return register_handler


@_register_feature(types.INITIALIZE)
def _initialize_workspace(ls: RetrokitServer, params: types.InitializeParams) -> None:
    sys.setrecursionlimit(_RECURSION_LIMIT)
    gc.freeze()  # exempts the imported modules from the collection after each build
    ls.documents.codec = ls.workspace.position_codec
    _update_roots(ls, params)
    ls.apply_settings(params.initialization_options)


@_register_feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def _update_roots(ls: RetrokitServer, _: object) -> None:
    uris = [*ls.workspace.folders] or [ls.workspace.root_uri or ""]
    ls.programs.roots = list(filter(None, map(ls.documents.register_uri, uris)))


@_register_feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
def _update_settings(ls: RetrokitServer, params: types.DidChangeConfigurationParams) -> None:
    ls.apply_settings(params.settings)
    ls.publisher.schedule_update()


@_register_feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _reload_files(ls: RetrokitServer, _: object) -> None:
    ls.programs.invalidate_files()
    ls.publisher.schedule_update()


@_register_feature(types.TEXT_DOCUMENT_DID_SAVE)
def _save_document(ls: RetrokitServer, params: types.DidSaveTextDocumentParams) -> None:
    _reload_files(ls, params)


@_register_feature(types.TEXT_DOCUMENT_DID_OPEN)
def _open_document(ls: RetrokitServer, params: types.DidOpenTextDocumentParams) -> None:
    ls.programs.invalidate_files()
    ls.update_document(params.text_document.uri)


@_register_feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _change_document(ls: RetrokitServer, params: types.DidChangeTextDocumentParams) -> None:
    ls.update_document(params.text_document.uri)


@_register_feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _close_document(ls: RetrokitServer, params: types.DidCloseTextDocumentParams) -> None:
    if path := resolve_uri(params.text_document.uri):
        ls.programs.buffers.pop(path, None)
        _reload_files(ls, params)


@_register_feature(types.TEXT_DOCUMENT_HOVER)
async def _get_hover(ls: RetrokitServer, params: types.HoverParams) -> types.Hover | None:
    analysis, _ = ls.analyze_document(params.text_document.uri)
    if analysis.is_partial:
        await ls.publisher.wait_for_code(analysis)
    text = hover.format_hover(*ls.locate_request(params))
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text)) if text else None


@_register_feature(types.TEXT_DOCUMENT_DEFINITION)
def _find_definitions(ls: RetrokitServer, params: types.DefinitionParams) -> list[types.Location]:
    analysis, location = ls.locate_request(params)
    if definitions := [occurrence.definition for occurrence in analysis.find_occurrences(location)]:
        return [ls.documents.locate_name(analysis, Occurrence(item.location, item)) for item in definitions]
    line = analysis.get_line(location).lower().replace("\\", "/")
    return [
        types.Location(ls.documents.get_uri(source_name), _START_OF_FILE)
        for name in list_include_names(analysis.lines_by_path.get(location.path, []))
        if name in line[max(location.column - 1 - len(name), 0) : location.column - 1 + len(name)]
        for path, source_name in analysis.source_names.items()
        if may_include(Path(location.path), name, path)
    ]


@_register_feature(types.TEXT_DOCUMENT_REFERENCES)
def _find_references(ls: RetrokitServer, params: types.ReferenceParams) -> list[types.Location]:
    return [
        ls.documents.locate_name(*reference)
        for by_position in references.find_references(
            ls.programs, *ls.locate_request(params, needs_code=True)
        ).by_file.values()
        for reference in by_position.values()
        if params.context.include_declaration or not reference.occurrence.is_definition
    ]


@_register_feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(ls: RetrokitServer, params: types.PrepareRenameParams) -> types.Range:
    analysis, location = ls.locate_request(params)
    with _report_refusal():
        return ls.documents.locate_name(analysis, references.find_renamable_occurrence(analysis, location)).range


@_register_feature(types.TEXT_DOCUMENT_RENAME)
def _rename_symbol(ls: RetrokitServer, params: types.RenameParams) -> types.WorkspaceEdit:
    edits: dict[str, list[types.TextEdit]] = {}
    with _report_refusal():
        for reference in references.plan_rename(
            ls.programs, *ls.locate_request(params, needs_code=True), params.new_name
        ):
            target = ls.documents.locate_name(*reference)
            edits.setdefault(target.uri, []).append(types.TextEdit(target.range, params.new_name))
    return types.WorkspaceEdit(edits)


@_register_feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _build_outline(ls: RetrokitServer, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    return outline.build_outline(*ls.analyze_document(params.text_document.uri), ls.documents)


@_register_feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["."]))
def _list_completions(ls: RetrokitServer, params: types.CompletionParams) -> types.CompletionList:
    return types.CompletionList(False, completion.list_completions(*ls.locate_request(params), ls.documents))


def _find_main_file(ls: RetrokitServer, uri: str) -> str:
    """Return the URI of the main file of the program that contains the document `uri`."""
    return ls.documents.get_uri(str(ls.analyze_document(uri)[0].main_path))


@contextmanager
def _report_refusal() -> Iterator[None]:
    """Convert a `RenameError` to an error response, whose message the editor shows."""
    try:
        yield
    except references.RenameError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from None
