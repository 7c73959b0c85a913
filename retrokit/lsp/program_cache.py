"""The latest analysis of one program.

QUICK's code generation takes far longer than its checks, so an edit runs only the checks, and the complete build
follows in a background thread.
"""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from retrokit.lsp.analysis import Analysis, Buffers, Builder

_BUILD_EXECUTOR = ThreadPoolExecutor(1, "build")


class ProgramCache:
    """Analyzes the program `main_path` with `builder`, again whenever one of its files has changed."""

    def __init__(self, main_path: Path, builder: Builder) -> None:
        self.main_path = main_path
        self.builder = builder
        # A build that fails or is partial can stop before an include, so it removes no path.
        self.source_paths = {main_path}
        # Whether the last complete build reported nothing but what its partial analysis had reported.
        self.is_code_clean = False
        self._analysis: Analysis | None = None
        self._completion: Future[Analysis] | None = None

    def analyze(self, buffers: Buffers, *, needs_code: bool) -> Analysis:
        """Return the current analysis for `buffers`. It is not partial if `needs_code`."""
        analysis = self._analysis
        if analysis is None or not analysis.is_current(buffers):
            analysis = Analysis(self.main_path, self.builder, buffers, needs_code=False)
            self._store_analysis(analysis)
        if not analysis.is_partial or not (needs_code or (self._completion and self._completion.done())):
            return analysis
        complete_analysis = self.start_complete_build(buffers).result()
        self.is_code_clean = complete_analysis.diagnostics == analysis.diagnostics
        self._store_analysis(complete_analysis)
        return self.analyze(buffers, needs_code=needs_code)  # a file that only the assembler reads may have changed

    def start_complete_build(self, buffers: Buffers) -> Future[Analysis]:
        """Return the future of the complete build for the current partial analysis, which is that of `buffers`."""
        if not self._completion:
            self._completion = _BUILD_EXECUTOR.submit(
                Analysis, self.main_path, self.builder, dict(buffers), needs_code=True
            )
        return self._completion

    def discard_failed_analysis(self) -> None:
        """Discard the analysis if it has errors, because a file that it could not find may exist now."""
        if self._analysis and self._analysis.error_count:
            self._store_analysis(None)

    def _store_analysis(self, analysis: Analysis | None) -> None:
        if self._completion:
            self._completion.cancel()
        self._analysis, self._completion = analysis, None
        if analysis:
            previous_paths = () if analysis.program else self.source_paths
            self.source_paths = {self.main_path, *analysis.source_names, *previous_paths}
