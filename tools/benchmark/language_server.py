"""Prints the table of docs/editors.md. The exit status is 1 if a target is missed.

python -m tools.benchmark.language_server asm/games/pac/hero.qik scorch_src/weapons.asm
"""

import asyncio
import statistics
import sys
import time
from pathlib import Path

import click
import psutil
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from retrokit.lsp.analysis import is_quick_file
from tools.benchmark.processes import RETROKIT_COMMAND
from tools.benchmark.results import Measurement, check_maximum, format_results
from tools.options import EXISTING_FILE

EDIT_COUNT = 50
HOVER_INTERVAL = 5  # in edits
TYPING_PAUSE_SECONDS = 0.2
QUICK_TARGET_SECONDS, ASSEMBLY_TARGET_SECONDS = 0.3, 0.5


async def measure_edits(path: Path) -> list[Measurement]:
    """Return the latencies and the memory of a server while the source `path` is edited in its own directory."""
    client, uri, text = LanguageClient("benchmark", "1"), path.as_uri(), path.read_text("utf-8", "replace")
    notifications: asyncio.Queue[types.PublishDiagnosticsParams] = asyncio.Queue()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: notifications.put_nowait(params))

    async def wait_for_diagnostics() -> None:
        while (await notifications.get()).uri != uri:
            pass

    await client.start_io(*RETROKIT_COMMAND, "lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities(), root_uri=path.parent.as_uri()))
    client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "", 0, text)))
    await wait_for_diagnostics()
    server = psutil.Process().children()[-1]
    edit_seconds, cpu_seconds, hover_seconds = [], [], []
    for version in range(1, EDIT_COUNT + 1):
        # A comment moves every line, and leaves the build complete: one that fails stops earlier.
        change = types.TextDocumentContentChangeWholeDocument("* edit\n" * version + text)
        await asyncio.sleep(TYPING_PAUSE_SECONDS)
        start_time, start_cpu_time = time.perf_counter(), sum(server.cpu_times()[:2])
        client.text_document_did_change(
            types.DidChangeTextDocumentParams(types.VersionedTextDocumentIdentifier(version, uri), [change])
        )
        await wait_for_diagnostics()
        edit_seconds.append(time.perf_counter() - start_time)
        cpu_seconds.append(sum(server.cpu_times()[:2]) - start_cpu_time)
        if version % HOVER_INTERVAL:
            continue
        position = types.Position(version + text.count("\n") * version // EDIT_COUNT, 8)
        await client.text_document_hover_async(types.HoverParams(types.TextDocumentIdentifier(uri), position))
        hover_seconds.append(time.perf_counter() - start_time - edit_seconds[-1])
    resident_bytes = server.memory_info().rss
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()  # type: ignore[no-untyped-call]
    target = QUICK_TARGET_SECONDS if is_quick_file(path) else ASSEMBLY_TARGET_SECONDS
    return [
        check_maximum(f"{path.name}: diagnostics after an edit, median", statistics.median(edit_seconds), target, "s"),
        check_maximum(f"... the slowest of {EDIT_COUNT}", max(edit_seconds), target, "s"),
        Measurement("... the server's CPU time, median", f"{statistics.median(cpu_seconds):.2f} s"),
        Measurement("... the first hover after an edit, median", f"{statistics.median(hover_seconds):.3g} s"),
        check_maximum("... the server's memory afterwards", resident_bytes / 1e6, 300, "MB"),
    ]


@click.command()
@click.argument("sources", type=EXISTING_FILE, nargs=-1, required=True)
def main(sources: tuple[Path, ...]) -> None:
    """Time `retrokit lsp` on edits to each of SOURCES, which may be included files."""
    measurements = [item for source in sources for item in asyncio.run(measure_edits(source.resolve()))]
    click.echo("\n".join(format_results(measurements)))
    sys.exit(0 if all(measurement.is_met for measurement in measurements) else 1)


if __name__ == "__main__":
    main()
