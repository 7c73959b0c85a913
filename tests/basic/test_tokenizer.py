"""Tokenizing, listing and saving."""

import random

import pytest

NUMBER_1 = "0e400100000000"


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("REM  HI", "08 00 4849 9b"),
        ("A=-1", f"10 36 80 2d 36 {NUMBER_1} 16"),
        ('IF A$<"X" THEN ?B(1)', f"0b 07 80 32 0f0158 1b 18 28 81 38 {NUMBER_1} 2c 16"),
        ("DIM A(B,B),C$(B)", "11 14 80 39 81 3c 81 2c 12 82 3b 81 2c 16"),
        ("A$(B)=CHR$(USR(B,B))", "14 36 80 37 81 2c 2e 3e 3a 3f 3a 81 3c 81 2c 2c 16"),
        ("ON A GOSUB A,A:END", "0b 1e 80 18 80 12 80 14 0e 15 16"),
    ],
)
def test_line_has_atari_tokens(start_basic, text, tokens):
    memory = start_basic(f"10 {text}", frames=5).memory
    start = memory.word(0x88)
    assert memory[start + 3 : start + memory[start + 2]] == bytes.fromhex(tokens)


@pytest.mark.parametrize(
    ("text", "listing"),
    [
        ("F.I=1TO2STEP3:N.I", "FOR I=1 TO 2 STEP 3:NEXT I"),
        ('G.1:GOS.1:?#6;"A', 'GOTO 1:GOSUB 1:? #6;"A"'),
        ("IFNOTA THENLETTER=SINE", "IF  NOT A THEN LET TER=SINE"),
        (".A:B", "REM A:B"),
        ("A(1)=SIN (.50)", "A(1)=SIN(0.5)"),
        ("PRINT 1+*2", "ERROR-   PRINT 1+*2"),
    ],
)
def test_list_expands_the_line(start_basic, read_output, text, listing):
    assert read_output(start_basic(f"10 {text}", "LIST"))[-1] == f"10 {listing}"


@pytest.mark.parametrize(
    "text", ["A$=1", 'A="X"', '?"A"+"B"', "?1 2", "DIM A$(1,2)", "NEXT", "READ A(1)", "?(1", "?1:"]
)
def test_syntax_error_is_reported_and_creates_no_variable(start_basic, read_output, text):
    atari = start_basic(f"10 {text}", frames=5)
    assert read_output(atari) == [f"10 ERROR-   {text}"]
    assert atari.memory.word(0x82) + 1 == atari.memory.word(0x86) == atari.memory.word(0x88)


def test_edits_keep_lines_in_order(start_basic, tmp_path):
    rng, program, edits = random.Random(3), {}, []
    for _ in range(300):
        number = rng.randrange(60) * 500
        program[number] = rng.choice(["", f"REM {'X' * rng.randrange(1, 90)}", f"V{rng.randrange(50)}=1"])
        edits.append(f"{number} {program[number]}")
    start_basic(*edits, 'LIST "D:A"', frames=100, folder=tmp_path)
    listing = (tmp_path / "A").read_text("latin-1")
    assert listing == "".join(f"{number} {text}\x9b" for number, text in sorted(program.items()) if text)


def test_list_selects_a_range(run_basic):
    assert run_basic("10 END", "20 END", "30 END", "LIST 20", "LIST 15,40000") == "20 END 20 END 30 END"


def test_save_writes_atari_format(start_basic, tmp_path):
    start_basic("10 A=A", 'SAVE "D:A"', folder=tmp_path)
    saved_file = (tmp_path / "A").read_bytes()
    header, tables = "0000 0001 0101 0201 0a01 1301 1e01", "c100 0000000000000000"
    assert saved_file == bytes.fromhex(f"{header} {tables} 0a0009 0936802d8016 00800b 0b190f03443a4116")


def test_run_loads_a_saved_program(run_basic):
    assert run_basic("10 ?A+1", "A=5", 'SAVE "D:A"', "NEW", "LIST", 'RUN "D:A"') == "1"


def test_enter_merges_a_listing(run_basic):
    assert run_basic("20 ?2", 'LIST "D:A"', "NEW", "10 ?1", 'ENTER "D:A"', "RUN") == "1 2"
