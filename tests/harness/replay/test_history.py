import random

from retrokit import Atari
from retrokit.harness.runner import Halt


def capture_state(atari):
    return atari.cycles, repr(atari.cpu), atari.memory[:], atari.screen.pixels.tobytes()


def apply_random_input(atari, seed, input_count=30):
    """Apply `input_count` inputs of every kind at random cycles, and return the state after each."""
    rng = random.Random(seed)
    actions = [
        lambda: atari.joystick.set(*rng.sample(["up", "left", "fire"], 2)),
        lambda: atari.keyboard.hold(rng.choice(["a", "7", "start"])),
        atari.keyboard.release,
        lambda: atari.memory.set_word(0x3000 + rng.randrange(256), 1234),
        lambda: setattr(atari.cpu, "y", rng.randrange(256)),
        lambda: atari.call(0xE4C0),
    ]
    states = []
    for _ in range(input_count):
        atari.run_to(atari.cycles + rng.randrange(1, 300_000))
        rng.choice(actions)()
        states.append(capture_state(atari))
    return states


def test_seek_reaches_every_past_state_in_any_order(input_dependent_program):
    atari = Atari(input_dependent_program)
    atari.history.keep(1)
    states = apply_random_input(atari, seed=1, input_count=60)
    assert len(atari.history.keyframes) == 3
    for expected in random.Random(2).sample(states, 15):
        atari.history.seek(expected[0])
        assert capture_state(atari) == expected
    assert atari.history.end == states[-1][0]


def test_input_log_truncates_at_any_chunk_offset(input_dependent_program):
    atari = Atari(input_dependent_program)
    checkpoints = []
    for number in range(2100):
        atari.run_to(atari.cycles + 50)
        atari.memory[0x3000 + number % 256] = number % 251
        if number in (700, 1023, 2099):
            checkpoints.append((atari.snapshot(), capture_state(atari)))
    for snapshot, expected in checkpoints:
        atari.restore(snapshot)
        (later,) = apply_random_input(atari, seed=1, input_count=1)
        for target in (expected, later):
            atari.history.seek(target[0])
            assert capture_state(atari) == target


def test_run_after_seek_replays_logged_input(input_dependent_program):
    atari = Atari(input_dependent_program)
    states = apply_random_input(atari, seed=3)
    atari.history.seek(states[5][0])
    assert atari.history.replaying
    atari.run_to(atari.history.end)
    assert (capture_state(atari), atari.history.replaying) == (states[-1], False)


def test_input_after_seek_discards_later_history(input_dependent_program):
    atari = Atari(input_dependent_program)
    atari.history.keep()
    middle = apply_random_input(atari, seed=4)[8][0]
    atari.history.seek(middle)
    atari.joystick.set("down")
    assert atari.history.end == middle >= atari.history.keyframes[-1]
    states = apply_random_input(atari, seed=5)
    atari.history.seek(0)
    atari.history.seek(states[-2][0])
    assert capture_state(atari) == states[-2]


def test_restore_resets_input_to_snapshot(input_dependent_program):
    atari = Atari(input_dependent_program)
    atari.joystick.hold("left")
    snapshot = atari.snapshot()
    atari.run(5)
    expected_state = capture_state(atari)
    atari.restore(snapshot)
    apply_random_input(atari, seed=6, input_count=5)
    for machine in (atari, Atari(input_dependent_program, seed=9)):
        machine.restore(snapshot)
        machine.run(5)
        assert (capture_state(machine), machine.joystick.held) == (expected_state, {"left"})


def test_step_through_host_traps_matches_uninterrupted_run(assemble):
    program = assemble("""
first   rts
        ini first
        org $2100
start   jsr SIOV
        ldx #$10
        jsr CIOV
        inc $80
        bpl start
        rts
        run start
""")
    stepped, uninterrupted = Atari(program), Atari(program)
    cycles = []
    while stepped.status == "running":
        stepped.step()
        cycles.append(stepped.cycles)
    assert cycles == sorted(set(cycles))
    assert uninterrupted.run_to(stepped.cycles + 1000) is Halt.ENDED
    assert capture_state(uninterrupted) == capture_state(stepped)


def test_trace_listener_receives_every_instruction(input_dependent_program):
    atari = Atari(input_dependent_program)
    lap, lap_cycles = input_dependent_program.symbols["LAP"], []
    with atari.observe.trace(
        lambda entries: lap_cycles.extend(entries["cycle"][(entries["pc"] == lap) & (entries["event"] == 0)])
    ):
        atari.run(40)
    assert len(lap_cycles) == atari.memory[0x80] > 50
    atari.history.seek(int(lap_cycles[7]))
    assert (atari.cpu.pc, atari.memory[0x80]) == (lap, 7)


def test_trace_listener_can_pause_run(input_dependent_program):
    atari = Atari(input_dependent_program)
    with atari.observe.trace(lambda entries: atari.pause()):
        assert atari.run_to(atari.cycles + 10**9) is Halt.PAUSED


def test_observers_receive_sound_store_and_restore_events(assemble):
    atari = Atari(assemble(" mva #$A8 AUDC1\n jmp *"))
    events = []
    atari.observe.sound(lambda writes, cycle: events.extend(writes[["register", "value"]].tolist()))
    atari.observe.stores(lambda *store: events.append(store))
    atari.observe.jumps(lambda: events.append("restore"))
    atari.run()
    atari.memory[0x600] = 1
    assert events[-2:] == [(1, 0xA8), (0x600, b"\1", "the user")]
    events.clear()
    atari.history.seek(0)
    assert events == ["restore"]


def test_recording_omits_abandoned_branches(input_dependent_program, tmp_path):
    atari = Atari(input_dependent_program, seed=5, tv="ntsc", memory=128)
    apply_random_input(atari, seed=7, input_count=8)
    snapshot = atari.snapshot()
    apply_random_input(atari, seed=8, input_count=8)
    atari.restore(snapshot)
    states = apply_random_input(atari, seed=9, input_count=8)
    atari.save_input(tmp_path / "run", open_at=states[3][0])
    replayed = Atari(input_dependent_program, replay=tmp_path / "run")
    assert (replayed.tv, replayed.seed, replayed.open_at) == ("ntsc", 5, states[3][0])
    replayed.run_to(replayed.history.end)
    assert capture_state(replayed) == states[-1]


def test_loaded_state_continues_identically(input_dependent_program, tmp_path):
    atari, other = Atari(input_dependent_program, seed=1), Atari(input_dependent_program, seed=2)
    apply_random_input(atari, seed=10, input_count=8)
    atari.save_state(tmp_path / "saved")
    other.load_state(tmp_path / "saved")
    assert capture_state(other) == capture_state(atari)
    states = apply_random_input(other, seed=11, input_count=8)
    assert states == apply_random_input(atari, seed=11, input_count=8)


def test_recording_starts_from_loaded_state(input_dependent_program, tmp_path):
    atari, other = Atari(input_dependent_program, seed=1), Atari(input_dependent_program, seed=2)
    apply_random_input(atari, seed=10, input_count=8)
    atari.save_state(tmp_path / "saved")
    other.load_state(tmp_path / "saved")
    states = apply_random_input(other, seed=11, input_count=8)
    other.save_input(tmp_path / "run")
    replayed = Atari(input_dependent_program, replay=tmp_path / "run")
    replayed.history.seek(replayed.history.end)
    assert capture_state(replayed) == states[-1]
