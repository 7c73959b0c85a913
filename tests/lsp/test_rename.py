"""Rename, and its refusals."""

import pytest
from pygls.exceptions import JsonRpcException

QUICK = """\
INCLUDE [ ATARI.LIB ]
BYTE [ count, TOTAL ]
MAIN
  FOR Count=1 TO 3  * count
    .ADD_UP
  NEXT COUNT
  ?("count",COLBK)
ENDMAIN
PROC ADD_UP
LOCAL BYTE [ STEP_SIZE ]
BEGIN
  STEP_SIZE=2
  TOTAL+=COUNT+STEP_SIZE
ENDPROC
"""


def test_rename_replaces_every_spelling_in_code_only(session, open_file):
    path = open_file("a.qik", QUICK)
    expected = QUICK.replace("[ count", "[ I").replace("Count", "I").replace("COUNT", "I")
    assert session.rename(path, "NEXT ^COUNT", "I") == {"a.qik": expected}


def test_rename_covers_programs_that_share_a_file(session, write, open_file):
    write("shared.asm", " jsr plot\n")
    write("c64.asm", " org $800\n icl 'shared.asm'\nplot rts\n")
    write("unrelated.asm", " org $800\nplot rts\n")
    path = open_file("atari.asm", " org $2000\n icl 'shared.asm'\nplot rts\n")
    assert session.rename(path, "^plot", "draw") == {
        "atari.asm": " org $2000\n icl 'shared.asm'\ndraw rts\n",
        "c64.asm": " org $800\n icl 'shared.asm'\ndraw rts\n",
        "shared.asm": " jsr draw\n",
    }


def test_rename_covers_file_that_only_a_false_branch_includes(session, write, open_file):
    write("console.asm", " lda #speed\n")
    path = open_file("a.asm", " org $2000\nspeed = 3\n .if 0\n icl 'console.asm'\n .endif\n")
    assert session.rename(path, "^speed", "rate")["console.asm"] == " lda #rate\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.asm", "WALL = 3\n org $2000\n .font 'tiles.txt'\n"),
        ("a.qik", 'CONST [ WALL=3 ]\nBYTE ARRAY [ TILES=FONT("tiles.txt") ]\nMAIN\nENDMAIN\n'),
    ],
)
def test_rename_covers_screen_code_in_drawing(session, write, open_file, name, text):
    write("tiles.txt", "@ WALL+1\n" + "########\n" * 8)
    assert session.rename(open_file(name, text), "^WALL", "BRICK")["tiles.txt"].startswith("@ BRICK+1\n")


def test_rename_counts_columns_in_utf16(session, open_file):
    path = open_file("a.asm", " org $2000\nloop /* \U0001f40d */ jmp loop\n")
    assert session.rename(path, "jmp ^loop", "l") == {"a.asm": " org $2000\nl /* \U0001f40d */ jmp l\n"}


def test_rename_covers_line_with_syntax_error(session, open_file):
    path = open_file("a.qik", "BYTE [ X ]\nMAIN\n  X=(X+\nENDMAIN\n")
    assert session.rename(path, "[ ^X", "Y") == {"a.qik": "BYTE [ Y ]\nMAIN\n  Y=(Y+\nENDMAIN\n"}


@pytest.mark.parametrize(
    ("marked_text", "new_name", "expected"),
    [
        ("[ ^count", "TOTAL", "would cause an error at a.qik:2: TOTAL is already declared"),
        (", ^TOTAL", "STEP_SIZE", "would make a name refer to a different definition"),
        ("[ ^count", "2X", "'2X' is not a valid name in QUICK"),
        ("^COLBK", "BORDER", "COLBK is defined in a library of retrokit"),
        ("^MAIN", "START", "there is no name that can be renamed"),
        ("^FOR", "START", "there is no name that can be renamed"),
    ],
)
def test_rename_refuses_unsafe_quick_edit(session, open_file, marked_text, new_name, expected):
    path = open_file("a.qik", QUICK)
    with pytest.raises(JsonRpcException, match=expected):
        session.rename(path, marked_text, new_name)


def test_rename_refuses_mnemonic(session, open_file):
    path = open_file("a.asm", " org $2000\nloop jmp loop\n")
    with pytest.raises(JsonRpcException, match="'lda' is not a valid name in assembly"):
        session.rename(path, "^loop", "lda")


def test_rename_refuses_edit_that_changes_bytes(session, open_file):
    path = open_file("a.asm", " org $2000\nflag1 = 1\n .macro test\n dta .def flag:1\n .endm\n test 1\n")
    with pytest.raises(JsonRpcException, match=r"would change the bytes of a\.asm"):
        session.rename(path, "^flag1", "option")


def test_rename_refuses_closed_file_that_is_not_utf8(session, write, open_file):
    write("part.asm", b" lda #speed ; pr\xeadko\x9c\xe6\n")
    path = open_file("a.asm", " org $2000\nspeed = 3\n icl 'part.asm'\n")
    with pytest.raises(JsonRpcException, match=r"part\.asm is not UTF-8"):
        session.rename(path, "^speed", "rate")


RECORDS = """\
INCLUDE [ module.asm ]
TYPE POINT
  BYTE [ LEFT ]
ENDTYPE
RECORD POINT [ SHIPS(2) ]
BYTE [ LEFT, SHARED ]
MAIN
  SHIPS(LEFT).LEFT=SHIPS.LEFT(0)+SHARED
  CALL(0,0,0,ENTRY)
ENDMAIN
"""


def test_rename_distinguishes_a_field_from_its_record_and_a_variable(session, write, open_file):
    write("module.asm", "entry rts\n")
    path = open_file("a.qik", RECORDS)
    assert session.rename(path, "^SHIPS(2)", "FLEET") == {"a.qik": RECORDS.replace("SHIPS", "FLEET")}
    expected = RECORDS.replace("[ LEFT ]", "[ COLUMN ]").replace(".LEFT", ".COLUMN")
    assert session.rename(path, ").^LEFT", "COLUMN") == {"a.qik": expected}


def test_rename_crosses_between_a_program_and_its_assembly_module(session, write, open_file):
    write("module.asm", "entry inc shared\n rts\n")
    path = open_file("a.qik", RECORDS)
    expected = {"a.qik": RECORDS.replace("SHARED", "TOTAL"), "module.asm": "entry inc TOTAL\n rts\n"}
    assert session.rename(path, "+^SHARED", "TOTAL") == expected
    expected = {"a.qik": RECORDS.replace("ENTRY", "START"), "module.asm": "START inc shared\n rts\n"}
    assert session.rename(path, "^ENTRY", "START") == expected
