"""The high-score table, name entry and the score file."""

import pytest

# As version 1 wrote it: ADA has 450 points, in third place.
VERSION_1 = bytes.fromhex(
    "524b48530133212c2c39000000000000060000212e3429230000000000000500002124210000000000000000040500302f2b253900"
    "000000000004000027342921000000000000000300002632252424292500000000020000232f2c2c25252e0000000001000033da"
)
DEFAULTS = [600, 500, 400, 300, 200, 100, 0]


def read_entries(game):
    table = game.memory["HIGH_SCORES"]
    return [
        (
            bytes(code + 32 for code in table[at : at + 8]).decode().strip(),
            int("".join(map(str, table[at + 8 : at + 14]))),
        )
        for at in range(0, len(table), 14)
    ]


def read_scores(game):
    return [score for _, score in read_entries(game)]


def submit_score(game, score):
    game.call("CLEAR_SCORE")
    game.call("ADD_SCORE", points=score)
    game.memory["WANTS_RECORD"] = 1
    game.run(frames=8)


def record_score(game, score, name):
    submit_score(game, score)
    game.keyboard.type(name + "\n")
    game.run_until(lambda: not game.memory["WANTS_RECORD"])
    return game.memory["RANK"]


def test_tied_score_ranks_above_default_entry(game):
    assert read_scores(game) == DEFAULTS
    assert record_score(game, 400, "NEW") == 3
    assert read_entries(game)[2:4] == [("NEW", 400), ("POKEY", 400)]
    assert record_score(game, 100, "LAST") == 7
    assert record_score(game, 601, "TOP") == 1
    assert read_scores(game) == [601, 600, 500, 400, 400, 300, 200]


def test_low_score_skips_name_entry(game):
    record_score(game, 700, "A")
    submit_score(game, 99)
    assert (game.memory["WANTS_RECORD"], game.memory["RANK"]) == (0, 0)


def test_name_entry_accepts_joystick(game):
    submit_score(game, 700)
    for control in ("up", "right", "down", "down", "right", "left", "left", "left", "up", "fire"):
        game.joystick.press(control, frames=2)
        game.run(frames=2)
    assert read_entries(game)[0] == ("RJAYER", 700)


def test_name_entry_edits_up_to_eight_letters(game):
    submit_score(game, 700)
    game.keyboard.type("AX")
    game.keyboard.press("backspace")
    game.keyboard.type("B;-123456\n")
    assert read_entries(game)[0] == ("AB-12346", 700)


def test_score_file_matches_version_1_format(make_game, tmp_path):
    game = make_game(folder=tmp_path)
    record_score(game, 450, "ADA")
    assert (tmp_path / "TEST.HI").read_bytes() == VERSION_1


def test_version_1_score_file_loads_completely(make_game, tmp_path):
    (tmp_path / "TEST.HI").write_bytes(VERSION_1)
    game = make_game(folder=tmp_path)
    assert read_entries(game)[2] == ("ADA", 450)
    assert read_scores(game) == [600, 500, 450, 400, 300, 200, 100]


@pytest.mark.parametrize(
    "content",
    [
        b"",
        VERSION_1[:50],
        VERSION_1[:-1],
        VERSION_1[:40] + b"\x09" + VERSION_1[41:],
        VERSION_1[:5] + VERSION_1[19:33] + VERSION_1[5:19] + VERSION_1[33:],
        b"\xff" * 5000,
    ],
    ids=["empty", "half", "a byte short", "a byte changed", "entries swapped", "something else"],
)
def test_corrupt_score_file_is_kept(make_game, tmp_path, content):
    (tmp_path / "TEST.HI").write_bytes(content)
    game = make_game(folder=tmp_path)
    assert read_scores(game) == DEFAULTS
    record_score(game, 450, "ADA")
    assert (tmp_path / "TEST.HI").read_bytes() == VERSION_1
    assert (tmp_path / "TEST.BAD").read_bytes() == content


def test_second_corrupt_score_file_is_kept(make_game, tmp_path):
    (tmp_path / "TEST.BAD").write_bytes(b"first")
    (tmp_path / "TEST.HI").write_bytes(b"second")
    record_score(make_game(folder=tmp_path), 450, "ADA")
    assert {path.read_bytes() for path in tmp_path.iterdir()} == {b"first", b"second", VERSION_1}


@pytest.mark.parametrize("cause", ["state", "rewind", "replay", "second instance"])
def test_saved_score_survives_stale_machine(make_game, tmp_path, cause):
    (tmp_path / "TEST.HI").write_bytes(VERSION_1)
    game, stale = make_game(folder=tmp_path), make_game(folder=tmp_path)
    cycle = game.cycles
    game.run(1)
    game.save_state(tmp_path / "old.state")
    game.save_input(tmp_path / "old.input")
    record_score(game, 900, "AAA")
    if cause == "state":
        stale.load_state(tmp_path / "old.state")
    elif cause == "replay":
        stale = make_game(folder=tmp_path, replay=tmp_path / "old.input")
    elif cause == "rewind":
        game.history.seek(cycle)
        game.history.forget_future()
        stale = game
    record_score(stale, 800, "BBB")
    assert read_entries(make_game(folder=tmp_path))[:3] == [("AAA", 900), ("BBB", 800), ("SALLY", 600)]


def test_newer_score_file_is_not_overwritten(make_game, tmp_path):
    later = b"RKHS\x02" + bytes(300)
    (tmp_path / "TEST.HI").write_bytes(later)
    game = make_game(folder=tmp_path)
    assert record_score(game, 450, "ADA") == 3
    assert (tmp_path / "TEST.HI").read_bytes() == later


def test_write_failure_keeps_scores_in_memory(make_game, tmp_path):
    (tmp_path / "TEST.HI").mkdir()
    game = make_game(folder=tmp_path)
    record_score(game, 450, "ADA")
    record_score(game, 460, "BOB")
    assert read_entries(game)[2:4] == [("BOB", 460), ("ADA", 450)]


def test_score_file_created_after_load_is_not_overwritten(make_game, tmp_path):
    game = make_game(folder=tmp_path)
    (tmp_path / "TEST.HI").write_bytes(VERSION_1)
    record_score(game, 460, "BOB")
    assert read_entries(make_game(folder=tmp_path))[2:4] == [("BOB", 460), ("ADA", 450)]
