import numpy as np
import pytest

from retrokit import Atari, Profiler, build
from retrokit.analysis.profiler.state import WAITING
from retrokit.analysis.profiler.timeline import Timeline
from retrokit.trace.buffer import DLI, MAIN, VBI

WAIT = "jsr next_frame"
ROUTINES = """
outer: jsr inner / jsr inner / rts
inner: ldx #10 / turn: dex / bne turn / rts
long: ldx #0 / inside: dex / bne inside / dey / bne long / rts
"""
INNER = 2 + 10 * 5 - 1 + 6
OUTER = 2 * (6 + INNER) + 6


@pytest.fixture
def measure(source):
    def run_profiler(frames=20, skip=5, **parts):
        atari = Atari(build(source(data=ROUTINES + parts.pop("data", ""), **parts)))
        atari.run(skip)
        profiler = Profiler(atari)
        atari.run(frames)
        return profiler.result(), atari.program.symbols

    return run_profiler


def find_cost(costs, kind, address):
    (cost,) = (cost for cost in costs if (cost.kind, cost.address) == (kind, address))
    return cost


def test_profiler_counts_inclusive_and_exclusive_cycles(measure):
    profile, names = measure(main=f"{WAIT} / jsr outer")
    outer, inner = (find_cost(profile.routines, MAIN, names[name]) for name in ("outer", "inner"))
    assert (outer.call_count, outer.total_cycles, outer.own_cycles, outer.worst_frame_cycles) == (
        20,
        20 * OUTER,
        20 * 18,
        OUTER,
    )
    assert (inner.call_count, inner.total_cycles, inner.longest_call_cycles) == (40, 40 * INNER, INNER)
    assert find_cost(profile.lines, MAIN, names["turn"]).total_cycles == 40 * 10 * 2


def test_profiler_separates_main_program_from_handlers(measure):
    profile, names = measure(main="jsr inner", vbi="jsr outer", dli="txa / pha / jsr inner / pla / tax")
    assert find_cost(profile.routines, VBI, names["vbi"]).total_cycles == 20 * (6 + OUTER + 3)
    assert find_cost(profile.routines, VBI, names["inner"]).call_count == 40
    assert find_cost(profile.routines, DLI, names["inner"]).call_count == 20
    assert find_cost(profile.routines, MAIN, names["inner"]).longest_call_cycles == INNER
    assert sum(load.mean_time for load in profile.loads) == pytest.approx(profile.budget_cycles, abs=1)


def test_profiler_counts_recursive_calls_once(measure):
    profile, names = measure(main=f"{WAIT} / ldy #3 / jsr down", data="down: dey / seq / jsr down / rts")
    down = find_cost(profile.routines, MAIN, names["down"])
    assert down.total_cycles == down.own_cycles
    assert down.call_count == 60


WAITS = {
    "clock": WAIT,
    "beam": "up: lda VCOUNT / cmp #60 / bne up / on: lda VCOUNT / cmp #60 / beq on",
    "flag, counting turns": "mva #0 flag / poll: inc count / lda flag / beq poll",
    "flag, in a routine": "mva #0 flag / poll: mva #0 ATRACT / jsr test / bne out / jmp poll / out:",
    "flag, through a C stack": "mwa #$600 ptr / mva #0 flag / ldy #0 / poll: lda flag / sta (ptr),y / beq poll",
    "for ever": "idle: jmp idle",
}


@pytest.mark.parametrize("wait", WAITS.values(), ids=WAITS)
def test_waiting_is_not_work(measure, wait):
    profile, _ = measure(main=f"jsr outer / {wait}", vbi="inc flag", data="test: lda flag / rts")
    assert profile.loads[MAIN].worst_cycles < OUTER + 250
    assert (profile.checked_frame_count, profile.frames_over) == (20, 0)


@pytest.mark.parametrize("work", ["jsr inner", "ldy #2 / jsr long", "ldx flag / copy: sta $4000,x / dex / bne copy"])
def test_work_is_not_waiting(measure, work):
    profile, _ = measure(main=work, vbi="mva #50 flag", skip=3)
    assert profile.loads[WAITING].mean_time == 0


@pytest.mark.parametrize("wait", [WAIT, WAITS["beam"]], ids=["clock", "beam"])
def test_budget_is_exceeded_by_loop_longer_than_frame(measure, wait):
    fits, _ = measure(main=f"{wait} / ldy #20 / jsr long")
    assert fits.frames_over == 0
    assert 0.8 < fits.worst.duration_cycles / fits.budget_cycles < 1
    misses, _ = measure(main=f"{wait} / ldy #26 / jsr long")
    assert 9 <= misses.frames_over <= 10
    assert misses.worst.duration_cycles > misses.budget_cycles


def test_budget_ignores_main_loop_that_never_waits(measure):
    profile, _ = measure(main="ldy #2 / jsr long", skip=20)
    assert (profile.checked_frame_count, profile.frames_over) == (0, 0)


def test_budget_exempts_startup_and_blank_screen(measure):
    load = "ldy #100 / jsr long"
    profile, _ = measure(setup=load, main=f"mva #0 SDMCTL / {load} / mva #$22 SDMCTL / :4 {WAIT}", skip=0, frames=40)
    assert profile.frames_over == 0
    assert 0 < profile.checked_frame_count < 25
    assert profile.worst.duration_cycles < profile.budget_cycles / 10


def test_startup_exemption_ends_after_repeated_waits(measure):
    load = "ldy #60 / jsr long"
    start_up, _ = measure(setup=f"{WAIT} / {load}", main=WAIT, skip=0)
    assert start_up.frames_over == 0
    loop, _ = measure(main=f"{WAIT} / {load}", skip=0, frames=30)
    assert loop.frames_over >= 10


def test_idle_period_exempts_only_main_program_work(measure):
    job, _ = measure(main="mva #0 flag / rest: lda flag / cmp #16 / bne rest / ldy #60 / jsr long", vbi="inc flag")
    assert job.frames_over == 0
    assert job.longest_exempt_period.duration_cycles > 2 * job.budget_cycles
    vbi, _ = measure(main="idle: jmp idle", vbi="inc flag / lda flag / cmp #18 / bne done / ldy #30 / jsr long / done:")
    assert vbi.frames_over == 1


def test_timeline_marks_handler_and_write_positions(source):
    atari = Atari(build(source(main=WAIT, dli="pha / sta WSYNC / sta COLBK / pla")))
    atari.run(10)
    cycles = atari.cycles
    timeline = Timeline.from_last_frame(atari)
    assert atari.cycles == cycles
    dli_line = 8 + 3 * 8 + 5 * 8 - 1
    assert set(np.nonzero(timeline.palette_indices == DLI)[0]) == {dli_line, dli_line + 1}
    assert np.nonzero(timeline.palette_indices == VBI)[0].min() == 248
    wsync, colour = np.flatnonzero(timeline.palette_indices[dli_line] > WAITING)
    assert wsync < 105 <= colour
    overlay = timeline.render_overlay()
    assert overlay.shape == (240, 384, 4)
    assert np.flatnonzero(overlay[:, 100, 3]).tolist() == [dli_line - 8]
