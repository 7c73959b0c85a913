import pytest

from retrokit.errors import BuildError, Diagnostic, Location
from retrokit.source.diagnostics import DiagnosticCollector, SourceError
from retrokit.source.manager import SourceManager


@pytest.fixture
def path(write):
    return write("main.txt", "first\n  x = xy + y\n")


@pytest.fixture
def collector(path):
    sources = SourceManager()
    sources.read_lines(path)
    return DiagnosticCollector(sources, max_error_count=3, sort_by_location=True)


@pytest.mark.parametrize(("error_token", "column"), [(None, 5), ("", 3), ("Y", 12), ("absent", 3)])
def test_collector_selects_column_from_error_token(collector, path, error_token, column):
    collector.add_error(Location(str(path), 2, 5), "invalid", error_token)
    assert collector.get_diagnostics() == (Diagnostic(Location(str(path), 2, column), "invalid", "  x = xy + y"),)


def test_collector_sorts_distinct_source_errors(collector, path):
    for line_number, message in [(2, "late"), (2, "late"), (1, "early"), (1, "")]:
        with collector:
            raise SourceError.from_location(Location(str(path), line_number), message)
    assert [diagnostic.message for diagnostic in collector.get_diagnostics()] == ["early", "late"]


def test_collector_stops_at_error_limit(collector, path):
    with pytest.raises(BuildError, match="stopped after 3 errors"):
        collector.merge_diagnostics(Diagnostic(Location(str(path), 1), message) for message in "abc")
