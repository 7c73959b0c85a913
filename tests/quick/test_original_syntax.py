"""The syntax and commands of V2.0 that every program may use."""

import pytest

from retrokit import Atari

DECLARATIONS = "BYTE [ A ]\nWORD [ U, V, RESULT=208 ]\nARRAY [ F(10) ]\n"
SCREEN, BUFFER = 0x9000, 0x8000


def make_source(statements, routines=""):
    return f"{DECLARATIONS}MAIN|{statements}|ENDMAIN|{routines}".replace("|", "\n")


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("U=$1234|/V=/U|/V+|?(/U+1,V)", "194864"),
        ("F(1)=9|F(0)=!5|?(F(1))|DATA(F) [ !1,-!1 ]|?(F(1),F(3))", "0|0255"),
        ("A=1 ;comment|;comment|?(A); ;comment|?(A) ;|?(A) ;comment|?(A)", "111|1"),
        ("IF A=<0|?(1)|ENDIF|IF A=>1|?(2)|ENDIF|IF A><1|?(3)|ENDIF", "1|3"),
        ("VADR(U)|DPOKE(RESULT,7)|?(U)", "7"),
        ("PADR(P)|CALL(0,0,0,RESULT)", "P"),
        ('?("Q")|POS(2,0)|LOCATE(A)|POS(2,1)|?(A)', "Q|81"),
        ("DATA(F)|(+|65,66|)+|DATA(ADR(F(2))) (+ 67,0 )+|F(0)+|?(F)", "BBC"),
    ],
)
def test_original_syntax_works_without_the_header(capture_output, statements, expected):
    assert capture_output(make_source(statements, 'PROC P|BEGIN|?("P")|ENDPROC')) == expected


def test_magazine_listing_builds(capture_output):
    source = "OLD|INCLUDE|(+|D:GRAPH.LIB ;comment|)+|BYTE|(+|KEY?|)+|MAIN|KEY?=4|?(KEY?)|ENDMAIN"
    assert capture_output(source.replace("|", "\n")) == "4"


def start_with_screen(start_program, statements):
    atari = start_program(make_source(f"DPOKE(88,{SCREEN})|{statements}"))
    atari.memory[SCREEN] = bytes((index * 0x11 + 0xA3) & 0xFF for index in range(200))
    return atari


@pytest.mark.parametrize(
    ("corners", "expected"),
    [
        ("0,0,16,1", "11000402 a3b4c5d6 4b5c6d7e 00"),
        ("3,1,12,2", "0a000302 5ae368 9820a8 00"),
        ("7,0,8,1", "02000302 da6280 ae3680 00"),
        ("256,0,300,0", "2d000701 c3d4e5f6071829 00"),
    ],
)
def test_cut_stores_original_format(start_program, run_to_end, corners, expected):
    atari = run_to_end(start_with_screen(start_program, f"CUT({corners},{BUFFER})"))
    assert atari.memory[BUFFER : BUFFER + 16] == bytes.fromhex(expected).ljust(16, b"\0")


@pytest.mark.parametrize("mode", [0, 1])
@pytest.mark.parametrize(("left", "width", "column"), [(0, 8, 0), (3, 3, 7), (5, 30, 259), (9, 300, 12)])
def test_paste_changes_only_the_rectangle(start_program, run_to_end, mode, left, width, column):
    statements = f"CUT({left},0,{left + width - 1},1,{BUFFER})|PASTE({mode},{column},2,{BUFFER})"
    atari = start_with_screen(start_program, statements)

    def read_rows():
        return [
            f"{int.from_bytes(atari.memory[start : start + 40]):0320b}" for start in range(SCREEN, SCREEN + 200, 40)
        ]

    expected = read_rows()
    for row in (2, 3):
        pairs = zip(expected[row - 2][left : left + width], expected[row][column:], strict=False)
        pixels = "".join(max(new, old) if mode else new for new, old in pairs)
        expected[row] = expected[row][:column] + pixels + expected[row][column + width :]
    run_to_end(atari)
    assert read_rows() == expected


@pytest.mark.parametrize(("speed", "sample_cycles"), [(0, 228), (10, 77)])
def test_digi_plays_each_nibble(start_program, speed, sample_cycles):
    atari = start_program(make_source(f"DIGI({speed},$8080,$8100)"))
    atari.memory[BUFFER] = b"\x12\xef" * 256
    atari.core.set_sound_logging(True)
    atari.run(10)
    samples = [row for row in atari.core.drain_sound_log().tolist() if row[1] == 1 and row[2]]
    assert [value for _, _, value in samples] == [0x11, 0x12, 0x1E, 0x1F] * 256
    assert (samples[-1][0] - samples[0][0]) / len(samples) == pytest.approx(sample_cycles, rel=0.1)


MOUSE_SOURCE = make_source("DPOKE(178,$6464)|REPEAT|MOUSE|UNTIL 0")


@pytest.mark.parametrize(
    ("movements", "expected"),
    [([(1, 0), (0, -1)], (101, 99)), ([(70, -33), (-3, 5)], (156, 72)), ([(-120, 0), (4, 0)], (4, 100))],
)
def test_mouse_follows_the_st_mouse(start_program, movements, expected):
    atari = start_program(MOUSE_SOURCE)
    atari.run(2)
    atari.memory[178] = b"\x64\x64"
    for movement in movements:
        atari.mouse.move(*movement)
    atari.run(10)
    assert tuple(atari.memory[178:180]) == expected


def test_mouse_movement_is_recorded(start_program, tmp_path):
    atari = start_program(MOUSE_SOURCE)
    atari.mouse.move(30, 9)
    atari.run(5)
    atari.save_input(tmp_path / "mouse.input")
    replayed = Atari(atari.program, replay=tmp_path / "mouse.input")
    replayed.run(5)
    assert replayed.memory[178:180] == atari.memory[178:180] != b"\x64\x64"
