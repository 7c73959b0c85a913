from concurrent.futures import ThreadPoolExecutor

import pytest

from retrokit import Atari
from retrokit.harness.runner import Halt


@pytest.mark.parametrize(("tv", "cycles"), [("pal", 312 * 114), ("ntsc", 262 * 114)])
def test_run_advances_frame_and_cycle_counters(assemble, tv, cycles):
    atari = Atari(assemble(" jmp *"), tv=tv)
    atari.run(1)
    frame, start, rtclok = atari.frame, atari.cycles, atari.memory[0x14]
    atari.run(frames=50)
    assert atari.frame == frame + 50
    assert abs(atari.cycles - start - 50 * cycles) < 8
    assert (atari.memory[0x14] - rtclok) % 256 == 50


def test_seed_determines_run(input_dependent_program):
    def run_with_seed(seed):
        atari = Atari(input_dependent_program, seed=seed)
        atari.run(3)
        return atari.memory[0x3000:0x3100]

    assert run_with_seed(1) == run_with_seed(1) != run_with_seed(2)


def test_machines_on_separate_threads_are_independent(input_dependent_program):
    def run_with_seed(seed):
        atari = Atari(input_dependent_program, seed=seed)
        atari.run(100)
        return atari.memory[:]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(run_with_seed, range(4))) == list(map(run_with_seed, range(4)))


def test_run_until_returns_immediately_at_boot_address(input_dependent_program):
    atari = Atari(input_dependent_program)
    start = atari.cycles
    atari.run_until("start")
    assert atari.cycles == start


def test_run_until_label_stops_at_each_visit(input_dependent_program):
    atari = Atari(input_dependent_program)
    for lap_count in range(3):
        atari.run_until("lap")
        assert atari.memory[0x80] == lap_count
    atari.restore(atari.snapshot())
    atari.run_until("lap")
    assert atari.memory[0x80] == 3


def test_run_until_accepts_address(input_dependent_program):
    atari = Atari(input_dependent_program)
    atari.run_until("lap")
    atari.run_until(input_dependent_program.symbols["LOOP"])
    assert (atari.cpu.pc, atari.cpu.x) == (input_dependent_program.symbols["LOOP"], 0)


def test_run_until_accepts_predicate(input_dependent_program):
    atari = Atari(input_dependent_program)
    atari.run_until(lambda: atari.memory[0x80] > 20)
    assert atari.memory[0x80] in range(21, 26)


@pytest.mark.parametrize("goal", [0x4000, lambda: False])
def test_run_until_timeout_reports_location(idle_atari, goal):
    with pytest.raises(TimeoutError, match=r"in 5 frames.*\$2000.*source0.asm:4"):
        idle_atari.run_until(goal, max_frames=5)


def test_run_to_stops_at_current_address_only_without_leave(input_dependent_program):
    atari = Atari(input_dependent_program)
    deadline = atari.cycles + 100
    assert atari.run_to(deadline, [0x2000], leave=False) is Halt.ADDRESS
    assert atari.run_to(deadline, [0x2000]) is Halt.DEADLINE


def test_run_until_continues_to_next_visit_after_call(assemble):
    atari = Atari(assemble(" org $2000\nloop inc $80\nmark jmp loop\nother rts"))
    for visit in range(1, 200):  # enough for some calls to end on a DMA cycle
        atari.run_until("mark")
        atari.call("other")
        assert atari.memory[0x80] == visit
