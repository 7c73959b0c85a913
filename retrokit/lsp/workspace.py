"""The open documents, and the programs that contain them."""

from collections.abc import Iterator
from pathlib import Path

from retrokit.lsp.analysis import Analysis, Buffers, Builder, is_quick_file
from retrokit.lsp.include_graph import IncludeGraph
from retrokit.lsp.program_cache import ProgramCache


class Workspace:
    """Builds programs with `default_builder`, unless `set_programs` has given them another. All paths are resolved."""

    def __init__(self, default_builder: Builder) -> None:
        self.roots: list[Path] = []
        self.buffers: dict[Path, list[str]] = {}
        self.caches: dict[Path, ProgramCache] = {}  # by main file
        self._default_builder = default_builder
        self._builders: dict[Path, Builder] = {}
        self._include_graph = IncludeGraph()

    def set_programs(self, builders: dict[Path, Builder]) -> None:
        """Declare the keys of `builders` as main files, which take precedence over those that a search finds."""
        self._builders = builders
        self.caches.clear()

    def invalidate_files(self) -> None:
        """Discard what depends on which files exist: the directory listings, and builds that may have missed one."""
        self._include_graph.invalidate()
        for cache in self.caches.values():
            cache.discard_failed_analysis()

    def analyze_open_documents(self) -> list[Analysis]:
        """Return the analyses of the open documents' programs, and release those of all other programs."""
        analyses = {analysis.main_path: analysis for analysis in map(self.analyze_file, self.buffers)}
        self.caches = {main_path: self.caches[main_path] for main_path in analyses}
        return list(analyses.values())

    def analyze_file(self, path: Path, *, needs_code: bool = False) -> Analysis:
        """Return the analysis of the preferred program that contains `path`. It is not partial if `needs_code`."""
        return next(self.iterate_analyses(path, needs_code=needs_code))

    def iterate_analyses(self, path: Path, *, needs_code: bool) -> Iterator[Analysis]:
        """Yield the analysis of each program that contains `path`, or else of `path` as a main file.

        Programs that include it only in a false conditional branch are last. None is partial if `needs_code`.
        """
        needs_code |= not is_quick_file(path)  # a QUICK program reads its assembly files last
        is_contained = False
        inactive_analyses = []
        for cache in map(self._get_cache, self._iterate_candidates(path)):
            analysis = cache.analyze(self.buffers, needs_code=needs_code)
            if path in analysis.inactive_paths:
                inactive_analyses.append(analysis)
            elif path in cache.source_paths:
                is_contained = True
                yield analysis
        yield from inactive_analyses
        if not (is_contained or inactive_analyses):
            yield self._get_cache(path).analyze(self.buffers, needs_code=needs_code)

    def analyze_edited_program(self, main_path: Path, edited_buffers: Buffers) -> Analysis:
        """Return an uncached analysis of the program `main_path`, with `edited_buffers` in place of those files."""
        builder = self._get_cache(main_path).builder
        return Analysis(main_path, builder, {**self.buffers, **edited_buffers}, needs_code=True)

    def _iterate_candidates(self, path: Path) -> Iterator[Path]:
        if path in self._builders:
            yield path
        main_paths = self._include_graph.find_main_files(path, self.roots, self.buffers)
        # A library outside the workspace belongs to the program from which the user has reached it.
        main_paths += (main_path for main_path, cache in self.caches.items() if path in cache.source_paths)
        candidates = sorted(dict.fromkeys(main_paths), key=lambda main_path: main_path not in self._builders)
        yield from (main_path for main_path in candidates if main_path != path)

    def _get_cache(self, main_path: Path) -> ProgramCache:
        if main_path not in self.caches:
            self.caches[main_path] = ProgramCache(main_path, self._builders.get(main_path, self._default_builder))
        return self.caches[main_path]
