import random

import pytest

from retrokit import Atari
from retrokit.debugger.stop_events import StopCause
from retrokit.debugger.structs import StepMode


def capture_state(debugger):
    atari = debugger.atari
    return atari.cycles, repr(atari.cpu), atari.memory[:0x2100], debugger.session.get_call_stack()


def play_randomly(debugger, frame_count, seed=1):
    choose = random.Random(seed).choice
    for _ in range(frame_count // 10):
        debugger.atari.joystick.set(*choose([["up"], ["down"], ["left"], ["right"], []]))
        debugger.session.resume(frame_count=10)


@pytest.fixture(scope="module")
def long_run(sample_program, attach_debugger):
    """A debugger after 70 seconds of play, and its state in the first VBI that read a joystick movement."""
    debugger = attach_debugger(Atari(sample_program))
    debugger("run 450", "hold left", "until sample.asm:52")
    early_state = capture_state(debugger)
    play_randomly(debugger, 3050)
    return debugger, early_state


def test_back_undoes_each_step_mode(debugger):
    debugger("until sample.asm:45")
    states = []
    for command in random.Random(2).choices(["step", "step", "next", "stepi"], k=40):
        states.append(capture_state(debugger))
        debugger(command)
    while states:
        debugger("back")
        assert capture_state(debugger) == states.pop()


@pytest.mark.parametrize("start", ["goto frame 30 scanline 247", "until vbi"])
@pytest.mark.parametrize("step_mode", [StepMode.INTO, StepMode.INSTRUCTION])
def test_step_back_revisits_forward_stops(debugger, start, step_mode):
    debugger(start)
    states = [debugger.session.step(step_mode) and capture_state(debugger) for _ in range(30)]
    assert [debugger.session.step_back(step_mode) and capture_state(debugger) for _ in range(29)] == states[-2::-1]


def test_back_from_handler_start_stops_at_interrupt(debugger):
    debugger("until vbi")
    _, *interrupted = frames = debugger.session.get_call_stack()
    debugger("back")
    assert (debugger.atari.cycles, debugger.session.get_call_stack()) == (frames[0].interrupt.cycle, interrupted)


@pytest.mark.parametrize(
    "breakpoints",
    [
        ["watch moves if ticks % 8 = 0", "break dli if bands & 15 = 0"],
        ["break scanline 200 if frame MOD 9 = 0", "break leaf if turns = 0 and VCOUNT > 120"],
        ["break steer if PORTA <> $FF and ticks MOD 4 = 0"],
    ],
)
def test_reverse_continue_revisits_forward_stops(debugger, breakpoints):
    play_randomly(debugger, 130)
    end = debugger.atari.cycles
    debugger("goto start", *breakpoints)
    stops = []
    while debugger.session.resume() and debugger.atari.cycles < end:
        stops.append((capture_state(debugger), debugger.session.stop.events))
    assert len(stops) > 10
    while stops:
        debugger.session.reverse_continue()
        assert (capture_state(debugger), debugger.session.stop.events) == stops.pop()
    assert debugger.session.reverse_continue().cause is StopCause.ENTRY


def test_who_matches_single_stepped_reference(debugger, sample_program):
    reference, last_write_cycles = Atari(sample_program), {}
    while reference.frame < 17 or reference.core.scanline != 100:
        cycle, before = reference.cycles, reference.memory[0x80:0x88]
        reference.step()
        last_write_cycles |= {
            0x80 + index: cycle for index in range(8) if reference.memory[0x80 + index] != before[index]
        }
    debugger(f"goto {reference.cycles}")
    assert len(last_write_cycles) == 6
    for address, cycle in last_write_cycles.items():
        assert f"`goto {cycle}`" in debugger(f"who {address}")
    assert debugger.atari.cycles == reference.cycles


def test_who_reports_location_of_write(debugger):
    output = debugger("run 3", "hold up", "run 2", "release", "run 50", "who moves")
    assert "by sample.asm:52 (STEER, $2065) in the VBI\n  called from VBI at sample.asm:39\n  at frame 18," in output


def test_who_reports_stack_push(debugger):
    assert "by sample.asm:29" in debugger("until leaf", "who $101+s")


def test_who_reports_user_write(debugger):
    assert "by you in frame 14" in debugger("set [$600] = 1", "run 5", "who $600")


def test_who_reports_unwritten_address(debugger):
    assert "has not been written" in debugger("who $601")


def test_reverse_continue_restores_state_older_than_keyframes(long_run):
    debugger, early_state = long_run
    debugger("goto end", f"break sample.asm:52 if cycles <= {early_state[0]}", "reverse-continue", "delete")
    assert capture_state(debugger) == early_state


def test_who_finds_write_older_than_keyframes(long_run):
    debugger, _ = long_run
    assert "by sample.asm:15" in debugger("goto end", "who pointer")
    assert len(debugger.atari.history.keyframes) <= 64


def test_run_from_past_replays_joystick_input(long_run):
    debugger, _ = long_run
    debugger("goto end")
    end = capture_state(debugger)
    debugger("goto frame 3300", f"run {debugger.atari.frame - 3300}")
    assert capture_state(debugger) == end


def test_assignment_in_past_truncates_history(debugger):
    play_randomly(debugger, 200)
    debugger("goto frame 20", "release", "set moves = 99", "run 190")
    assert debugger.evaluate("moves") == 99
    assert "by you in frame 20" in debugger("who moves")


@pytest.mark.parametrize("frame_count", [100, 4000])
def test_attach_to_running_machine_recovers_history(debug_assembly, attach_debugger, frame_count):
    atari = debug_assembly(" jsr game\n.proc game\n mva #5 $80\nloop jsr turn\n jmp loop\n.endp\nturn rts").atari
    atari.run(frame_count)
    atari.run_until("turn")
    debugger = attach_debugger(atari)
    assert debugger.frame_names == ["TURN", "GAME", "the program"]
    assert "test.asm:5" in debugger("who $80")


def test_pause_interrupts_reverse_search(long_run):
    debugger, _ = long_run
    debugger("goto end", "break leaf if 0")
    before = capture_state(debugger)
    debugger.session.pause()
    assert "interrupted" in debugger("reverse-continue")
    assert debugger("delete") and capture_state(debugger) == before


def test_reverse_execution_mutes_audio(debugger):
    audio_end_cycles = []
    debugger("run 100")
    with debugger.atari.observe.sound(lambda writes, until: audio_end_cycles.append(until)):
        debugger("who pointer", "history", "back", "reverse-continue")
        assert not audio_end_cycles
        debugger("run")
    assert audio_end_cycles


def test_inferred_call_stack_ignores_loader_bytes(tmp_path, attach_debugger):
    (tmp_path / "test.asm").write_text(" org $2000\n dta $20,0\nstart jmp start\n run start\n")
    atari = Atari(tmp_path / "test.asm")
    atari.history.keep(seconds=60)
    atari.run(4000)
    assert attach_debugger(atari).frame_names == ["START"]
