"""The original dialect. Each expected value and cycle count was measured on a binary that V2.0 made."""

import pytest

from retrokit import Atari, Checker, build

HEADER = "Quick-Sourcetext\n"
DECLARATIONS = "BYTE|[|A,B,C|]|WORD|[|U,V,W|]|ARRAY|[|F(10),G(20)|]|"


def make_source(statements, routines="", directive=""):
    return f"{HEADER}{directive}|{DECLARATIONS}MAIN|{statements}|ENDMAIN|{routines}".replace("|", "\n")


def read_screen(atari):
    return "|".join(row.strip() for row in atari.screen.text()).rstrip("|")


@pytest.fixture
def print_output(start_program):
    """Return a function that runs statements in the original dialect and returns the screen's text."""

    def print_output(*parts, **options):
        atari = start_program(make_source(*parts), **options)
        atari.run(20)
        return read_screen(atari)

    return print_output


OUTPUT_CASES = [
    ('?(1,2,"X",3)', "1 2 X3"),
    ("?(200,-5,-200)|SIGN|?(200,-5,40000)", "200 65531 65336|200 -5 -25536"),
    ("A=200|SIGN|U=A|?(U,A)|IF A>100|?(1)|ENDIF", "200 -56|1"),
    ("DIV(7,0,W)|?(W)|SIGN|DIV(-7,2,W)|MULT(W,-5,V)|?(W,V)", "0|-3 15"),
    ("U=1000|ADD(U,-1,V)|ADD(U,-!1,W)|?(V,W)", "999 999"),
    ("U=$105|A=9|IF U<A|?(1)|ENDIF|IF U<9|?(2)|ENDIF|IF A<300|?(3)|ENDIF", "1|3"),
    ("F(0)=$102|U=2|IF F(0)=2|?(1)|ENDIF|IF F(0)=U|?(2)|ENDIF", "1"),
    ("U=$1234|A=/U|/V=A|/V+|?(A,V)", "18 4864"),
    ("F(1)=9|F(0)=!5|A=F(1)|F(0)=65408|B=F(1)|?(A,B)", "0 0"),
    ("W=$FFFF|POKE(1536,7)|PEEK(1536,W)|?(W)", "65287"),
    ('F="AB"|F(5)=7|G=F|A=G(5)|?(G,A)', "AB7"),
    ('F="ABCDEFGHIJKL"|?(F)|G="xy"|F(3)=G|?(F)', "ABCDEFGHI|ABCxy"),
    ("G(1)=1|G(2)=2|F(1)=G(2)|A=F(1)|B=F(2)|?(A,B)", "0 2"),
    ("U=1536|DATA(U)|[|1,2|]|?(U)", "513"),
    ("DATA(U)|[|-1,!2,-3|]|?(U,V)", "767 65533"),
    ("DATA(F)|[|169,7,96|]|CALL(0,0,0,F)|REGA(A)|?(A)", "7"),
    ("A=5|REGA(B)|?(B)", "5"),
    ("A=5|INLINE|[|173,A,201,5,240,3|]|JUMP(1)|?(1)|-1|?(2)", "1|2"),
    ("VADR(A)|DPEEK(208,U)|VADR(G)|DPEEK(208,V)|?(U,V)", "45184 45203"),
    ("A=$81|ASRB(A)|U=$8002|ASRW(U)|?(A,U)", "128 49153"),
    ('F="ABCDEF"|VADR(F)|DPEEK(208,U)|ADD(U,1,V)|BMOVE(U,V,3)|?(F)|FMOVE(U,V,4)|?(F)', "AABCEF|AAAAAF"),
    ("SETCOLOR(1,2,3)|PEEK(709,A)|?(A)", "35"),
    ("?(1) ;comment|?(2);comment|?(3)", "1|2 3"),
    ("A=1)|ADD(A,A,B|?(A,B)", "1 2"),
]


@pytest.mark.parametrize(("statements", "expected"), OUTPUT_CASES)
def test_statement_prints_original_output(print_output, statements, expected):
    assert print_output(statements) == expected


def test_classic_option_selects_original_dialect(start_program):
    atari = start_program("MAIN\n?(1,2)\nENDMAIN", classic=True)
    atari.run(5)
    assert read_screen(atari) == "1 2"


def test_sign_mode_is_set_at_run_time(print_output):
    assert print_output("U=-1|.P|?(U)", "PROC P|BEGIN|SIGN|ENDPROC") == "-1"


def test_old_directive_compares_bytes_as_signed(print_output):
    assert print_output("A=200|SIGN|IF A<5|?(1)|ENDIF", "", "OLD") == "1"


def test_parameters_may_share_a_name(print_output):
    routine = "PROC P|IN|BYTE|[|X=1536|]|OUT|BYTE|[|X=1536|]|BEGIN|X+|ENDPROC"
    assert print_output(".P(4,A,B)|?(A)", routine) == "5"


def test_names_have_eight_significant_characters(print_output):
    routine = "PROC LONGNAME1|LOCAL|BYTE|[|VARIABLE1|]|BEGIN|VARIABLE2=7|?(VARIABLE)|ENDPROC"
    assert print_output(".LONGNAME2", routine) == "7"


def test_padr_gives_address_of_first_statement(print_output):
    statements = "PADR(P)|DPEEK(208,U)|PEEK(U,A)|?(A)"
    assert print_output(statements, "PROC P|BEGIN|INLINE|[|234|]|ENDPROC") == "234"


def test_additions_work_beside_original_statements(print_output):
    assert print_output("FOR A=1 TO 3|REPEAT|U+|IF U>A THEN EXIT|UNTIL 1=0|NEXT|?(U*2,U)") == "8 4"


@pytest.mark.parametrize(
    ("statements", "expected_cycles"),
    [
        ("A=B|F(1)=A|ADD(U,V,W)|POKE(1536,A)", 74),
        ("REPEAT|A+|UNTIL A=0", 4350),
        ("REPEAT|ADD(U,1,U)|UNTIL U=200", 27_189),
        ("MULT(1000,3,W)", 685),
        ("DIV(1000,3,W)", 1420),
        ("BMOVE($6000,$7000,1000)", 75_705),
        ("FMOVE($6000,$7000,100)", 2080),
        ("PLAYER($70,0,100,$6000)", 2074),
        ("CLR($70,2)", 5703),
        ("DATA(F)|[|1,2,3,4,5,6,7,8,9,10|]", 1069),
        ("IPUSH|IPULL|ZPUSH|ZPULL", 1555),
        ("CUT(1,0,80,9,$6000)", 7518),
        ("CUT(0,0,79,9,$6000)|PASTE(0,3,20,$6000)", 4108 + 27_832),
    ],
)
def test_statement_runs_at_original_pace(start_program, statements, expected_cycles):
    atari = start_program(make_source("", f"PROC P|BEGIN|{statements}|ENDPROC"))
    atari.memory.set_word("SAVMSC", 0x9000)
    assert atari.call("P").cycles - 6 == pytest.approx(expected_cycles, rel=0.06)


def test_memory_map_is_the_original(start_program):
    atari = start_program(make_source('?("X")', "PROC P|LOCAL|BYTE|[|X|]|BEGIN|ENDPROC"))
    atari.run()
    symbols = atari.program.symbols
    assert [symbols[name] for name in ("MAIN", "A", "U", "G", "P.X")] == [0x5000, 0xB080, 0xB083, 0xB093, 0xB0A7]
    assert 0x4100 <= symbols["QUICK.PUT_CHARACTER"] < 0x5000
    assert (atari.memory.word(0x4FFE), atari.memory["RAMTOP"]) == (symbols["P"] + 1, 0xB0)


def test_endmain_keeps_the_program_running(start_program):
    atari = start_program(make_source(""))
    atari.run(5)
    assert atari.status == "running"


POKING_PROGRAM = make_source(
    "VBI(FRAME)|REPEAT|U=$7000|REPEAT|POKE(U,1)|ADD(U,1,U)|UNTIL /U=$71|UNTIL A=1",
    "INTER FRAME|BEGIN|IPUSH|ZPUSH|PEEK($7800,B)|ZPULL|IPULL|ENDVBI",
)


@pytest.mark.parametrize("classic", [False, True])
def test_zpush_misses_the_poke_pointer_only_with_classic(start_program, classic):
    atari = start_program(POKING_PROGRAM, classic=classic)
    checker = Checker(atari)
    atari.run(60)
    assert (atari.memory[0x7800], [finding.rule for finding in checker.findings]) == (
        (1, ["scratch"]) if classic else (0, [])
    )


def test_handler_does_not_disturb_a_shared_proc(start_program):
    routines = (
        "PROC SQUARE|IN|WORD|[|X|]|OUT|WORD|[|Y|]|LOCAL|WORD|[|T|]|BEGIN|T=X|MULT(X,T,Y)|ENDPROC|"
        "INTER FRAME|BEGIN|SIGN|.SQUARE(3,V)|ENDVBI"
    )
    statements = "VBI(FRAME)|REPEAT|.SQUARE(200,U)|IF U<>40000|A=1|ENDIF|IF U<5|A=2|ENDIF|UNTIL 1=0"
    atari = start_program(make_source(statements, routines))
    atari.run(100)
    assert (atari.memory["A"], atari.memory["V"]) == (0, 9)


@pytest.mark.parametrize("body", ["A+|B=A", "PUSH|A+|B=A|PULL"])
def test_dli_preserves_registers(start_program, body):
    statements = "DPEEK(560,U)|ADD(U,9,U)|POKE(U,130)|DLI(LINE)"
    atari = start_program(make_source(statements, f"INTER LINE|BEGIN|{body}|ENDDLI"))
    checker = Checker(atari)
    atari.run(10)
    assert atari.memory["B"] > 5
    assert not checker.findings


def test_input_shows_a_prompt(start_program):
    atari = start_program(make_source("INPUT(U)|INPUT(F)|?(U,F)"))
    atari.keyboard.type("12X\nHI\n")
    assert read_screen(atari) == ">12X|>HI|12 HI"


def test_lpt_and_bput_write_a_file(start_program):
    atari = start_program(make_source('F="D:OUT"|OPEN(5,8,0,F)|LPT("n",7)|BPUT(5,1,$B089)|CLOSE(5)|REGY(A)'))
    atari.run(5)
    assert ((atari.folder / "OUT").read_bytes(), atari.memory["A"]) == (b"n7 \x9bD", 1)


EDITOR_HEADER = (
    b"\x9b\xfe\x9b\x9bQuick-Sourcetext\x9bD:OLD.Q         \x9b----\x9bLength: $0010\x9b\x9bFree  : $7000\x9b----\x9b"
)


def test_editor_file_builds_with_q_suffix(tmp_path):
    path = tmp_path / "OLD.Q"
    path.write_bytes(
        EDITOR_HEADER + b'BYTE\x9b[\x9bX^2\x9b]\x9bMAIN\x9bX^2=3\x9b?("\xc3\xa9",X^2)\x9bENDMAIN\xf0\x9b\xffjunk'
    )
    atari = Atari(build(path))
    atari.run(5)
    assert read_screen(atari) == "C)3"


def test_tolerated_syntax_gets_warnings(compile_text):
    source = f"{HEADER}A TITLE|BYTE|[|A,A|]|TYP|MAIN|A=1 2|ADD(A,A,A|SETCOLOR(A,A,A)".replace("|", "\n")
    assert [warning.location.line for warning in compile_text(source).warnings] == [2, 5, 7, 8, 9, 10, 11]
