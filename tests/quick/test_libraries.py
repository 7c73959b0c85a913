"""The bundled libraries."""

import math
import random

import pytest


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ('?(.STRLEN(""),.STRLEN(T))', "05"),
        ('?(.STRCMP(T,"Hello"),.STRCMP("Hell",T),.STRCMP("b","a"))', "0-11"),
        ('.STRCPY(T,8,"much too long"); ?(T)', "much to"),
        ('.STRCAT(T,8,"!"); ?(T); .STRCAT(T,8,T); ?(T)', "Hello!|Hello!H"),
        (".SUBSTR(T,8,T,1,3); ?(T); .SUBSTR(T,8,T,9,3); ?(T,0)", "ell|0"),
        ('?(.INSTR(T,"lo"),.INSTR(T,"H"),.INSTR(T,"low"))', "30255"),
        (".STR(T,8,65535); ?(T); .STR(T,8,0); ?(T)", "65535|0"),
        ('?(.VAL(" 1234x"),SIGNED(.VAL("-7")),.VAL(T))', "1234-70"),
        ('.STRCAT(T,8,"@["); .UPPER(T); ?(T); .LOWER(T); ?(T)', "HELLO@[|hello@["),
    ],
)
def test_string_routine_prints_expected_output(capture_output, statements, expected):
    source = f'INCLUDE [ STRING.LIB ]\nBYTE ARRAY [ T(8)="Hello" ]\nMAIN\n{statements}\nENDMAIN'
    assert capture_output(source.replace("; ", "\n")) == expected


def test_string_routines_match_python_at_any_length(start_program):
    names = ["STRLEN", "STRCMP", "INSTR", "STRCPY", "STRCAT", "SUBSTR", "UPPER", "LOWER"]
    calls = ["(0,B)", "(0,0,B)", "(0,0,B)", "(0,0,0)", "(0,0,0)", "(0,0,0,0,0)", "(0)", "(0)"]
    call_lines = "\n".join(f".{name}{arguments}" for name, arguments in zip(names, calls, strict=True))
    atari = start_program(f"INCLUDE [ STRING.LIB ]\nBYTE [ B ]\nMAIN\nREPEAT\nUNTIL B\n{call_lines}\nENDMAIN")
    atari.run(3)
    rng, first_address, second_address = random.Random(0), 0x80F0, 0x84FF
    for _ in range(150):
        first = bytes(rng.choices(b"aaaaazAZ@[`{\xe1\xff", k=rng.choice([0, 1, 2, 127, 128, 253, 254])))
        second = rng.choice([first, first[:-1], first[-3:], first[1:], b"", b"a", b"b" * 254])
        size, begin, count = rng.choice([1, 2, 128, 254, 255]), *rng.choices([0, 1, 127, 253, 254, 255], k=2)

        def call_routine(routine, **arguments):
            for address, text in ((first_address, first), (second_address, second)):  # noqa: B023
                atari.memory[address : address + 300] = (text + b"\0").ljust(300, b"!")
            atari.call(routine, **arguments)
            return bytes(atari.memory[first_address : first_address + 300]).partition(b"\0")[0]

        call_routine("STRLEN", TEXT=first_address)
        assert atari.memory["STRLEN.LENGTH"] == len(first)
        call_routine("STRCMP", FIRST=first_address, SECOND=second_address)
        assert atari.memory["STRCMP.ORDER"] & 255 == (first > second) - (first < second) & 255
        call_routine("INSTR", TEXT=first_address, PART=second_address)
        assert atari.memory["INSTR.START"] == first.find(second) & 255
        assert call_routine("STRCPY", TARGET=first_address, SIZE=size, TEXT=second_address) == second[: size - 1]
        assert (
            call_routine("STRCAT", TARGET=first_address, SIZE=size, TEXT=second_address)
            == (first + second)[: max(size - 1, len(first))]
        )
        substring = call_routine(
            "SUBSTR", TARGET=first_address, SIZE=size, TEXT=first_address, START=begin, COUNT=count
        )
        assert substring == first[begin:][:count][: size - 1]
        assert (call_routine("UPPER", TEXT=first_address), call_routine("LOWER", TEXT=first_address)) == (
            first.upper(),
            first.lower(),
        )


@pytest.fixture
def draw_pixels(run_program):
    """Return a function that runs statements in GRAPHICS 3 and returns the set of pixels of each colour."""

    def draw_pixels(statements):
        atari = run_program(f"INCLUDE [ GRAPH.LIB ]\nMAIN\n.GRAPHICS(3+16)\nCOLOR(1)\n{statements}\nENDMAIN")
        screen = atari.memory[atari.memory.word("SAVMSC") :]
        colours = {(x, y): screen[y * 10 + x // 4] >> 6 - x % 4 * 2 & 3 for x in range(40) for y in range(24)}
        return [{point for point, pixel_colour in colours.items() if pixel_colour == colour} for colour in range(4)]

    return draw_pixels


def make_rectangle(columns, rows):
    return {(x, y) for x in columns for y in rows}


def test_rectangles_are_clipped_to_screen(draw_pixels):
    assert draw_pixels(".BOX(50,2,37,-300)")[1] == make_rectangle(range(37, 40), range(3))
    assert draw_pixels(".FRAME(-1,1,3,4)")[1] == make_rectangle(range(4), range(1, 5)) - make_rectangle(
        range(3), (2, 3)
    )


def test_circle_has_requested_radius(draw_pixels):
    circle = draw_pixels(".CIRCLE(20,12,9)")[1]
    assert all(abs(math.dist(point, (20, 12)) - 9) < 0.6 for point in circle)
    assert {y for _, y in circle} == set(range(3, 22))


def test_disc_fills_circle(draw_pixels):
    circle, disc = draw_pixels(".CIRCLE(20,12,9)")[1], draw_pixels(".DISC(20,12,9)")[1]
    assert disc == {(x, y) for right, y in circle for x in range(40 - right, right + 1)}


def test_flood_fill_passes_around_obstacle(draw_pixels):
    _, wall, filled, _ = draw_pixels(".FRAME(0,0,20,20)\n.LINE(10,0,10,17)\nCOLOR(2)\n.FILL(3,3)\n.FILL(3,3)")
    assert filled == make_rectangle(range(21), range(21)) - wall


@pytest.mark.parametrize(
    ("statements", "expected_pixels"),
    [
        (".CIRCLE(39,23,0)\n.DISC(0,0,0)\n.LINE(5,5,5,5)\n.FRAME(7,7,7,7)", {(39, 23), (0, 0), (5, 5), (7, 7)}),
        (".CIRCLE(20,12,255)\n.BOX(40,0,32767,5)\n.BOX(0,-32768,9,-1)\n.FILL(40,0)\n.FILL(0,256)", set()),
        (".FRAME(-32768,-32768,32767,32767)\n.DISC(32767,5,9)\n.DISC(-32768,5,9)", set()),
        (".DISC(20,12,255)", make_rectangle(range(40), range(24))),
        (".BOX(32767,32767,-32768,-32768)", make_rectangle(range(40), range(24))),
        (".FILL(39,23)", make_rectangle(range(40), range(24))),
        (".LINE(39,0,16,23)", {(39 - y, y) for y in range(24)}),
    ],
)
def test_shapes_accept_boundary_arguments(draw_pixels, statements, expected_pixels):
    assert draw_pixels(statements)[1] == expected_pixels


def test_flood_fill_stays_within_its_rectangle(draw_pixels):
    assert draw_pixels(".FILL(9,9,5,6,11,12)")[1] == make_rectangle(range(5, 12), range(6, 13))


def test_flood_fill_completes_a_comb_with_many_pending_seeds(start_program):
    teeth = "FOR X=1 TO 319 STEP 2\n.LINE(X,0,X,1)\n.LINE(X,3,X,4)\nNEXT\n.LINE(0,5,319,5)"
    atari = start_program(
        f"INCLUDE [ GRAPH.LIB ]\nWORD [ X ]\nMAIN\n.GRAPHICS(24)\nCOLOR(1)\n{teeth}\n.FILL(0,2)\nENDMAIN"
    )
    atari.run(500)
    screen = atari.memory.word("SAVMSC")
    assert (atari.status, atari.memory[screen : screen + 280]) == ("ended", b"\xff" * 240 + bytes(40))


def test_circle_has_original_shape_in_original_dialect(start_program):
    atari = start_program(
        "INCLUDE [ GRAPH.LIB ]\nMAIN\n.GRAPHICS(30)\nCOLOR(1)\n.CIRCLE(10,0,13)\nENDMAIN", classic=True
    )
    atari.run(20)
    screen = atari.memory.word("SAVMSC")
    rows = (f"{int.from_bytes(atari.memory[start : start + 3]):024b}" for start in range(screen + 20, screen + 200, 20))
    assert [row.rindex("1") - 10 for row in rows] == [radius // 2 for radius in (13, 13, 13, 12, 12, 11, 11, 10, 10)]


FLOAT_DECLARATIONS = "INCLUDE [ D:MATH.LIB, D:NUMERIC.LIB ]\nARRAY [ X(6), Y(6), T(20) ]\nWORD [ W ]\nBYTE [ B ]\n"


@pytest.mark.parametrize(
    ("statements", "expected", "expected_original"),
    [
        ('.AFP("1.5",X); .IFP(300,Y); .FMUL(X,Y,X); .FSUB(X,Y,X); .FPI(X,W); ?(W)', "150", "150"),
        (".IFP(1,X); .IFP(4,Y); .FDIV(X,Y,X); .FPRT(X); .FADD(X,Y,Y); .FASC(Y,T); ?(T)", "0.254.25", ".254.25"),
        (".DFP($C0,$10,$50,0,0,0,X); .FPRT(X); .ABS(X,X); .FPRT(X)", "-10.510.5", "-10.510.5"),
        ('.FCMP(X,B); ?(B); .IFP(2,X); .FCMP(X,B); ?(B); .AFP("-2",X); .FCMP(X,B); ?(B)', "1|2|0", "1|2|0"),
    ],
)
@pytest.mark.parametrize("classic", [False, True])
def test_math_routine_prints_expected_output(start_program, statements, expected, expected_original, classic):
    atari = start_program(f"{FLOAT_DECLARATIONS}MAIN\n{statements}\nENDMAIN".replace("; ", "\n"), classic=classic)
    atari.run(10)
    assert "|".join(map(str.strip, atari.screen.text())).rstrip("|") == (expected_original if classic else expected)


@pytest.mark.parametrize(
    ("name", "function", "tolerance"),
    [
        ("SQR", lambda number: math.sqrt(abs(number)), {"rel": 1e-7}),
        ("SIN", math.sin, {"abs": 1e-6}),
        ("COS", math.cos, {"abs": 1e-6}),
        ("ATN", math.atan, {"abs": 4e-6}),
        ("EXP", math.exp, {"rel": 1e-6}),
        ("EXP10", lambda number: 10**number, {"rel": 1e-6}),
        ("LOG", math.log, {"abs": 1e-6}),
        ("LOG10", math.log10, {"abs": 1e-6}),
    ],
)
def test_numeric_function_matches_python(capture_output, name, function, tolerance):
    numbers = [0.003, 0.09, 0.5, 0.99, 1, 2, 8.1, 31, 81.5] + ([] if "LOG" in name else [0, -0.7, -3])
    numbers += [100, 9999, 1e21, 4e-33] if name in ("SQR", "ATN") else []
    calls = "".join(f'.AFP("{number:G}",X)\n.{name}(X,X)\n.FPRT(X)\n?\n' for number in numbers)
    results = map(float, capture_output(f"{FLOAT_DECLARATIONS}MAIN\n{calls}ENDMAIN").split("|"))
    assert list(results) == pytest.approx([function(number) for number in numbers], **tolerance)
