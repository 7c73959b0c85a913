"""No reader of the trace may give other results for a compact trace than for a full one."""

import pytest

from retrokit import Atari, Checker, Profiler, build
from retrokit.analysis.coverage import Coverage
from retrokit.analysis.random_input import generate_random_input
from retrokit.debugger.breakpoints import BreakpointSpec
from retrokit.debugger.session import Session
from retrokit.machine.state import TraceEvent

WAIT_FOR_BEAM = "up: lda VCOUNT / cmp #60 / bne up / on: lda VCOUNT / cmp #60 / beq on"
SCRATCH = "mva #7 work / inc work / lda work"
CASES = {
    "scratch across a wait": {"main": "mva #1 work / :3 lda work / jsr next_frame / lda work", "vbi": SCRATCH},
    "scratch within a wait": {"main": "poll: mva #1 work / lda work / ldx flag / beq poll", "vbi": SCRATCH},
    "latent scratch": {"main": "jsr next_frame / mva #1 work / lda work", "vbi": SCRATCH},
    "torn read": {"main": "poll: lda count / ldx count+1 / jmp poll", "vbi": "adw count #257"},
    "wait in the VBI": {"main": "jsr next_frame", "vbi": WAIT_FOR_BEAM},
    "wait in a DLI": {"main": "idle: jmp idle", "dli": WAIT_FOR_BEAM},
    "wait with calls": {"main": "poll: jsr test / jmp poll", "data": "test: lda flag / rts"},
    "delay": {"main": f"{WAIT_FOR_BEAM} / ldy #200 / delay: dey / bne delay", "dli": "ldx #9 / turn: dex / bpl turn"},
    "uninitialized wait": {"main": "poll: lda flag / beq poll"},
    "wait outside an array": {
        "main": "ldx #2 / poll: lda table,x / beq poll",
        "data": "table: dta 0,0 / end: dta 0",
    },
    "jitter after a wait": {"main": "jsr next_frame", "dli": "pha / lda RANDOM / sta COLPF2 / pla"},
    "screen boundary": {"main": "jsr next_frame", "list": ".byte $42,$E0,$4F,2,2"},
}


def run_analyzers(program, is_full, frame_count):
    """Return the results of all analyzers for `program`, and the number of REPEAT entries that they have read."""
    atari, coverage, repeat_counts = Atari(program), Coverage(), []
    checker, profiler = Checker(atari), Profiler(atari)
    coverage.attach(atari)
    atari.observe.trace(
        lambda entries: repeat_counts.append(sum(entries["event"] == TraceEvent.REPEAT)), is_compact=not is_full
    )
    # A wait's first iteration counts as work if it is in the previous chunk, and the two modes cut chunks differently.
    # GRAPHICS starts a wait exactly at a frame's end, so the start-up gets the same chunks in both.
    for _ in range(10):
        atari.run()
    for _ in zip(range(frame_count // 10), generate_random_input(atari, 0), strict=False):
        atari.run(10)
    profile = profiler.result()
    results = {
        "findings": checker.findings,
        "warnings": checker.warnings,
        "coverage": coverage.get_line_counts(),
        "screen": atari.screen.pixels.tobytes(),
        **profile._asdict(),
        "routines": [cost._replace(resolver=None) for cost in profile.routines],
        "lines": [cost._replace(resolver=None) for cost in profile.lines],
    }
    return results, sum(repeat_counts)


def assert_same_results(program, frame_count):
    (expected, _), (results, repeat_count) = (run_analyzers(program, is_full, frame_count) for is_full in (True, False))
    assert repeat_count
    assert results == expected


@pytest.mark.parametrize("parts", CASES.values(), ids=CASES)
def test_analyzers_agree_on_wait_loops(source, parts):
    assert_same_results(build(source(**parts)), 40)


@pytest.mark.parametrize("game", ["worm", "pac", "crawler"])
def test_analyzers_agree_on_games(game):
    assert_same_results(game, 300)


def test_debugger_counts_repeated_cycles_of_interrupt(source):
    def count_cycles(is_full):
        session = Session(Atari(build(source(main="jsr next_frame", vbi=f"{WAIT_FOR_BEAM} / done: nop"))))
        session.time_travel.trace_listeners.extend([len] * is_full)
        session.breakpoints.add(BreakpointSpec.parse("break", "done"))
        session.resume()
        position = session.scanner.position
        return session.atari.cycles, position.progress[position.call_stack.interrupt_depth].program_cycles

    assert count_cycles(is_full=False) == count_cycles(is_full=True)


@pytest.mark.parametrize("game", ["worm", "crawler"])
def test_debugger_fast_path_preserves_position_and_accesses(game):
    def scan_game(breakpoint_text):
        session = Session(Atari(game))
        session.time_travel.trace_listeners.append(len)  # selects the full trace
        session.breakpoints.add(BreakpointSpec.parse("break", breakpoint_text))
        session.resume(frame_count=30)
        return session.scanner.save_position(), session.time_travel._access_map.tobytes()

    assert scan_game("$D700") == scan_game("$D700 if a")


def test_debugger_stops_in_every_iteration_of_delay_loop(source):
    session = Session(Atari(build(source(**CASES["delay"]))))
    session.breakpoints.add(BreakpointSpec.parse("break", "delay"))
    assert [session.resume() and session.atari.cpu.y for _ in range(4)] == [200, 199, 198, 197]
