"""E:, printing and reading lines."""

import pytest

EOL, ESCAPE, CLEAR, BACKSPACE, TAB = b"\x9b", b"\x1b", b"\x7d", b"\x7e", b"\x7f"
UP, DOWN, LEFT, RIGHT = b"\x1c", b"\x1d", b"\x1e", b"\x1f"
DELETE_LINE, INSERT_LINE, CLEAR_TAB, SET_TAB = b"\x9c", b"\x9d", b"\x9e", b"\x9f"
BELL, DELETE, INSERT = b"\xfd", b"\xfe", b"\xff"
FULL_ROW = b"-" * 38

PRINTING = {
    "lines": (b"ONE" + EOL + b"two", ["ONE", "two"], (1, 5)),
    "wrap": (FULL_ROW + b"X", ["-" * 38, "X"], (1, 3)),
    "clear": (b"OLD" + EOL + CLEAR + b"N", ["N"], (0, 3)),
    "cursor": (b"A" + DOWN + RIGHT + b"B" + UP + LEFT * 2 + b"C", ["AC", "  B"], (0, 4)),
    "cursor wraps up and left": (UP + LEFT, [""], (23, 39)),
    "cursor wraps down and right": (UP + LEFT + DOWN + RIGHT, [""], (0, 2)),
    "backspace": (b"ABC" + BACKSPACE, ["AB"], (0, 4)),
    "backspace stops at the line's start": (b"A" + EOL + BACKSPACE, ["A"], (1, 2)),
    "backspace crosses rows": (FULL_ROW + BACKSPACE, ["-" * 37], (0, 39)),
    "tabs": (TAB + b"A" + TAB + b"B", ["     A       B"], (0, 16)),
    "set tab": (RIGHT * 2 + SET_TAB + EOL + TAB, [""], (1, 4)),
    "clear tab": (TAB + CLEAR_TAB + EOL + TAB, [""], (1, 15)),
    "insert": (b"AC" + LEFT + INSERT + b"B", ["ABC"], (0, 4)),
    "insert grows the line": (FULL_ROW[1:] + EOL + b"Z" + UP + LEFT + INSERT * 2, ["  " + "-" * 36, "-", "Z"], (0, 2)),
    "delete": (b"ABC" + LEFT * 2 + DELETE, ["AC"], (0, 3)),
    "delete pulls across rows": (FULL_ROW + b"XY" + UP + DELETE, ["-" * 37 + "X", "Y"], (0, 4)),
    "insert line": (b"A" + EOL + b"B" + INSERT_LINE, ["A", "", "B"], (1, 2)),
    "delete line": (b"A" + EOL + FULL_ROW + b"X" + EOL + b"B" + UP + DELETE_LINE, ["A", "B"], (1, 2)),
    "wrap pushes lines down": (EOL + b"B" + UP + LEFT + FULL_ROW + b"X", ["-" * 38, "X", "B"], (1, 3)),
    "escape": (ESCAPE + UP + ESCAPE + ESCAPE + ESCAPE + CLEAR, ["↑␛↰"], (0, 5)),
    "bell": (b"A" + BELL, ["A"], (0, 3)),
}


def read_editor_rows(system):
    return [row.removeprefix("  ") for row in system.read_text_rows()]


def read_line(system, *strokes):
    """A stroke is text to type, or a tuple of keys to press together."""
    system.set(NOCLIK=1)
    system.start_cio(0, "GET_RECORD", length=200)
    for stroke in strokes:
        if isinstance(stroke, str):
            system.keyboard.type(stroke)
        else:
            system.keyboard.press(*stroke)
    system.run(5)
    system.keyboard.hold("return")
    assert system.finish().y == 1
    system.keyboard.release()
    return system.read_received(0)


@pytest.mark.parametrize(("printed", "rows", "cursor"), PRINTING.values(), ids=PRINTING)
def test_editor_output_matches_expected_rows(system, printed, rows, cursor):
    system.print(printed)
    assert (read_editor_rows(system), tuple(system.get("ROWCRS", "COLCRS"))) == (rows, cursor)


def test_editor_converts_atascii_to_screen_codes(system):
    characters = [code for code in range(256) if code != 0x9B]
    system.set(DSPFLG=1, LMARGN=0, COLCRS=0)
    system.print(bytes(characters))
    expected = [code & 0x9F | (0x40, 0x00, 0x20, 0x60)[code >> 5 & 3] for code in characters]
    assert list(system.read_bytes(system["SAVMSC"], 255)) == expected


def test_cursor_is_inverse_unless_inhibited(system):
    screen = system["SAVMSC"]
    system.print(b"A")
    assert (system.read_bytes(screen + 2, 3), system["OLDADR"]) == (b"\x21\x80\0", screen + 3)
    system.set(CRSINH=1)
    system.print(b"B")
    assert system.read_bytes(screen + 2, 3) == b"\x21\x22\0"


def test_editor_respects_margins(system):
    system.set(LMARGN=10, RMARGN=13, ROWCRS=1, COLCRS=12)
    system.print(b"ABCDEFG")
    assert system.read_text_rows() == ["", " " * 12 + "AB", " " * 10 + "CDEF", " " * 10 + "G"]


def test_position_outside_the_screen_is_an_error(system):
    system.set(ROWCRS=24)
    assert system.run_cio(0, "PUT_BYTES", b"A") == 141


@pytest.mark.parametrize("fine", [0, 255])
def test_scrolling_drops_the_top_line(system, fine):
    system.set(FINE=fine)
    system.open_graphics_mode(0)
    system.print(b"".join(b"%d" % number + EOL for number in range(30)))
    assert read_editor_rows(system) == [str(number) for number in range(7, 30)]


def test_fine_scrolling_moves_one_scanline_per_frame(system):
    system.set(FINE=255)
    system.open_graphics_mode(0)
    system.print(UP)
    system.start_cio(0, "PUT_BYTES", EOL)
    offsets = []
    for _ in range(12):
        system.run(1)
        offsets.append(system.core.chip_registers()["antic"]["vscrol"])
    assert ([offset for offset in offsets if offset], offsets[-1]) == ([1, 2, 3, 4, 5, 6, 7], 0)


def test_scrolling_removes_complete_logical_line(system):
    system.print(FULL_ROW * 2 + b"X" + EOL + b"NEXT" + EOL * 21)
    assert (read_editor_rows(system), system["ROWCRS"]) == (["NEXT"], 21)


def test_logical_lines_have_at_most_three_rows(system):
    system.print(FULL_ROW * 4 + b"X")
    assert system.read_bytes("LOGMAP", 3) == bytes([0b10010111, 0xFF, 0xFF])


def test_text_window_scrolls_independently(system):
    system.open_graphics_mode(2)
    system.run_cio(6, "PUT_BYTES", b"TOP")
    system.print(b"1\x9b2\x9b3\x9b4\x9b5")
    assert read_editor_rows(system) == ["TOP", *[""] * 9, "2", "3", "4", "5"]
    assert system.get("TXTROW", "TXTCOL", "ROWCRS", "COLCRS") == [3, 3, 0, 3]


def test_printing_over_whole_screen_graphics_returns_to_text(system):
    system.open_graphics_mode(8 + 16)
    system.print(b"READY")
    assert (read_editor_rows(system), system["DINDEX"]) == (["READY"], 0)


def test_input_excludes_prompt_and_trailing_blanks(system):
    system.print(b"NAME? ")
    assert read_line(system, "ADX\bA  ") == b"ADA" + EOL
    assert (read_editor_rows(system), system.get("ROWCRS", "COLCRS")) == (["NAME? ADA"], [1, 2])


def test_input_can_be_an_edited_line_from_elsewhere_on_the_screen(system):
    system.print(b"10 PRNT" + EOL + b"?")
    strokes = [("up",), *[("right",)] * 4, ("insert",), "I"]
    assert read_line(system, *strokes) == b"10 PRINT" + EOL


def test_input_follows_its_line_as_the_screen_scrolls(system):
    system.print(UP + b"?" * 36)
    assert read_line(system, "ABCDE") == b"ABCDE" + EOL


def test_input_works_in_the_text_window(system):
    system.open_graphics_mode(7)
    assert read_line(system, "HI") == b"HI" + EOL
    assert system["DINDEX"] == 7


def test_input_accepts_empty_line(system):
    assert read_line(system) == EOL


def test_forced_read_takes_lines_without_a_key(system):
    system.print(b"FIRST" + EOL + FULL_ROW + b"X" + EOL + UP * 3)
    system.set(ICAX1=13)
    lines = [(system.run_cio(0, "GET_RECORD", length=200), system.read_received(0)) for _ in range(2)]
    assert lines == [(1, b"FIRST" + EOL), (1, FULL_ROW + b"X" + EOL)]


@pytest.mark.parametrize(("keys", "status"), [(["break"], 128), (["control", "3"], 136)])
def test_input_terminates_with_key_status(system, keys, status):
    system.start_cio(0, "GET_RECORD", length=200)
    system.run(1)
    system.keyboard.hold(*keys)
    assert system.finish().y == status


def test_control_1_suspends_output(system):
    system.keyboard.press("control", "1")
    system.start_cio(0, "PUT_BYTES", b"LATER")
    assert read_editor_rows(system) == [""]
    system.keyboard.press("control", "1")
    assert read_editor_rows(system) == ["LATER"]


def test_unofficial_entry_points_print_and_clear(system):
    system.call_routine(0xF2B0, a=ord("A"))
    system.memory[0x4000] = b"BC" + EOL
    system.call_routine(0xC642, x=0x00, y=0x40)
    system.call_routine(0xF665)
    system.call_routine(0xF1A4, a=ord("D"))
    assert read_editor_rows(system) == ["ABC", "", "D"]
    system.call_routine(0xF420)
    assert read_editor_rows(system) == [""]
