"""Converts the diagnostics of builds to those of the protocol."""

import re
from collections import defaultdict
from collections.abc import Iterable

from lsprotocol import types

from retrokit.builder import is_source
from retrokit.errors import Location, sanitize_text
from retrokit.lsp.analysis import Analysis, is_quick_file
from retrokit.lsp.documents import Documents

_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|[.#$%]?[\w?@.]+|.?""")
_FOREIGN_DIRECTIVE = re.compile(
    r'\s*(\.segment\s+"|\.(?:import|export|importzp|exportzp|setcpu|include)\b|\*\s*=\s*\$\w)', re.IGNORECASE
)
_FOREIGN_MESSAGE = "this directive belongs to an assembler other than MADS, so retrokit does not check this file"
_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


def collect_diagnostics(analyses: Iterable[Analysis], documents: Documents) -> dict[str, list[types.Diagnostic]]:
    """Return the diagnostics of `analyses` by URI, which `documents` supplies. Notes become related information."""
    diagnostics: dict[str, dict[str, types.Diagnostic]] = defaultdict(dict)
    for analysis in analyses:
        if not (is_source(analysis.main_path) or is_quick_file(analysis.main_path)):
            continue  # an include without its program lacks definitions, and may not be assembly at all
        if location := _find_foreign_directive(analysis):
            target = _locate_token(analysis, location, documents)
            diagnostics[target.uri][""] = types.Diagnostic(
                target.range, _FOREIGN_MESSAGE, types.DiagnosticSeverity.Information, source="retrokit"
            )
            continue
        notes: list[types.DiagnosticRelatedInformation] = []
        for location, raw_message, _, severity in analysis.diagnostics:
            target, message = _locate_token(analysis, location, documents), sanitize_text(raw_message)
            if severity == "note":
                notes.append(types.DiagnosticRelatedInformation(target, message))
                continue
            notes = []
            diagnostic = types.Diagnostic(
                target.range, message, _SEVERITIES[severity], source="retrokit", related_information=notes
            )
            # Two programs report the same error in a file that they share.
            diagnostics[target.uri].setdefault(f"{target.range} {message}", diagnostic)
    return {uri: list(by_key.values()) for uri, by_key in diagnostics.items()}


def _find_foreign_directive(analysis: Analysis) -> Location | None:
    """Return the location of a directive of ca65 or ATasm in the main file of the failed `analysis`, or None."""
    source_name = analysis.source_names.get(analysis.main_path)
    if source_name and not analysis.program and not is_quick_file(analysis.main_path):
        for line_number, line in enumerate(analysis.lines_by_path[source_name], 1):
            if match := _FOREIGN_DIRECTIVE.match(line):
                return Location(source_name, line_number, match.start(1) + 1)
    return None


def _locate_token(analysis: Analysis, location: Location, documents: Documents) -> types.Location:
    if not location.path:
        location = Location(str(analysis.main_path), 1)
    token = _TOKEN.match(analysis.get_line(location)[location.column - 1 :])
    assert token
    return types.Location(documents.get_uri(location.path), documents.create_range(analysis, location, token.end()))
