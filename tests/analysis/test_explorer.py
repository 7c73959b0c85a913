"""`check --explore` finds faults that need a sequence of inputs, and its recordings reproduce them."""

import re
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from retrokit import Atari, Checker
from retrokit.analysis.explorer.reproduction import Reproducer
from retrokit.analysis.explorer.search import Search
from retrokit.cli import check

DUNGEON = Path(__file__).with_name("dungeon.qik")


def test_search_finds_fault_behind_key_and_door():
    atari = Atari(DUNGEON)
    checker = Checker(atari)
    reproducer, search = Reproducer(atari, checker.save_position()), Search(atari, checker, seed=0, max_size=50 << 20)
    while not search.faults and search.frame_count < 500_000:
        search.run_episode()
    checker.close()
    ((key, steps),) = search.faults.items()
    assert reproducer.reproduce_fault(key, steps, timeout_seconds=0)
    assert (key.rule, reproducer.finding.error.location.text.strip()) == ("array-bounds", "BAG(4+HASKEY)=1")


def test_search_stays_within_its_memory_limit():
    atari = Atari(DUNGEON)
    search = Search(atari, Checker(atari), seed=0, max_size=2 << 20)
    for _ in range(30):
        search.run_episode()
    assert 1 << 20 < search.stored_size <= 2 << 20


def test_explore_reports_jam_with_short_recording_and_unreached_lines(source, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    path = source(main="lda STICK0 / cmp #14 / bne main / lda STRIG0 / bne main / .byte 2", data="unused: rts")
    result = CliRunner().invoke(check.command, [str(path), "--explore", "1"])
    unused_line_number = [line.strip() for line in path.read_text().splitlines()].index("unused: rts") + 1
    assert result.exit_code == 1
    assert re.search(rf"case\.asm .*\b{unused_line_number}\n", result.stdout)
    assert "and 1 jam:" in result.stdout
    atari = Atari(path, replay=re.search(r"--replay (\S+)", result.stderr)[1].strip("'\""))
    atari.run(70)
    assert atari.cpu.jammed


@pytest.mark.parametrize("option", [["--random-stick"], ["--frames", "9"], ["--write-disk"], ["--folder", "."]])
def test_explore_rejects_conflicting_option(option):
    result = CliRunner().invoke(check.command, [str(DUNGEON), "--explore", "1", *option])
    assert (result.exit_code, "--explore cannot be used with" in result.stderr) == (2, True)
