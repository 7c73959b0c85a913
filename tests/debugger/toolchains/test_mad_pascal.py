"""A program in the form of Mad-Pascal's output."""

import os

import pytest

from retrokit import Atari, build
from retrokit.harness.media import open_program

PROGRAM = """\
program game;
uses sprites;
var score: word; delta: shortint;
  table: array[0..1] of smallint;
  flag: byte absolute $e0; ship: record x: byte; dy: smallint end;

procedure add(amount: byte);
begin
  inc(score, amount);
end;

procedure flash; assembler;
asm
  lda #14
  sta $d01a
end;

begin
  delta := -1;
  repeat
    add(200);
    flash;
  until false;
end.
"""
UNIT = "unit sprites;\ninterface\nvar speed: word;\nimplementation\nend.\n"
OUTPUT = """\
; Mad Pascal Compiler version 1.7.5
\torg $2000
RTLIB
.proc\t@carry
\tscc
\tinc MAIN.SCORE+1
\trts
.endp
.proc\t@unused
\trts
.endp
START
.local\tMAIN\t\t; PROCEDURE
\tjmp l_0001
.local\tSPRITES\t\t; UNIT
SPEED\t= DATAORIGIN+$0000
.endl
.local\tADD\t\t; PROCEDURE
\tsta AMOUNT
; optimize OK (game.pas), line = 9
\tadd SCORE
\tsta SCORE
\t@carry
AMOUNT\t= DATAORIGIN+$0009
\trts
.endl
.local\tFLASH\t\t; PROCEDURE | ASSEMBLER
; -------------------  ASM Block 00000000  -------------------
  lda #14
  sta $d01a
\trts
.endl
l_0001
; optimize OK (game.pas), line = 19
\tdec DELTA
l_0002
; optimize FAIL ('ADD', game.pas), line = 21
\tlda #200
\tjsr ADD
; optimize FAIL (0, game.pas), line = 22
\tjsr FLASH
; optimize OK (game.pas), line = 23
\tjmp l_0002
SCORE\t= DATAORIGIN+$0002
DELTA\t= DATAORIGIN+$0004
adr.TABLE\t= [DATAORIGIN+$0005] .array [2] .word
FLAG\t= $E0
adr.SHIP\t= DATAORIGIN+$000A\t; [3] RECORD
SHIP.X\t= DATAORIGIN+$000A
SHIP.DY\t= DATAORIGIN+$000B
LIMIT\t= $05
@exit
.endl
DATAORIGIN
.by  $2C $01 $00 $00 $00 $FE $FF $02 $00 $00
.by  $07 $FD $FF
VARDATASIZE\t= 13
\trun START
"""


@pytest.fixture
def assembly_path(write):
    write("game.pas", PROGRAM)
    write("lib/Sprites.pas", UNIT)
    return write("output/game.a65", OUTPUT)


@pytest.fixture
def debugger(attach_debugger, assembly_path):
    return attach_debugger(Atari(open_program(assembly_path, exclude_unreferenced=True)))


def test_step_follows_pascal_lines_and_skips_runtime(debugger):
    debugger("break game.pas:21", "continue")
    assert debugger.collect_lines(*["step"] * 6) == [
        "procedure add(amount: byte);",
        "inc(score, amount);",
        "flash;",
        "lda #14",
        "sta $d01a",
        "until false;",
    ]


def test_call_stack_and_locals_have_pascal_names(debugger):
    debugger("break game.pas:9", "continue")
    assert (debugger.frame_names, debugger("locals")) == (["ADD", "MAIN"], "AMOUNT = 200 ($C8)")


def test_globals_have_declared_types_and_are_listed_once(debugger):
    debugger("break flash", "continue", "continue")
    assert debugger("globals").splitlines() == [
        "SPEED = 300 ($012C)",
        "SCORE = 400 ($0190)",
        "DELTA = -1 ($FF)",
        "TABLE = [-2, 2]",
        "FLAG = 0 ($00)",
        "SHIP = [7, 253, 255]",
        "SHIP.X = 7 ($07)",
        "SHIP.DY = -3 ($FD)",
    ]


def test_constant_is_not_read_as_address(debugger):
    assert "there is no symbol limit" in debugger("print limit")


def test_assembler_symbol_has_size_of_its_variable(debugger):
    assert debugger.atari.memory["MAIN.SPRITES.SPEED"] == 300


def test_listing_without_heading_gives_same_lines(assembly_path, write):
    """Mad-Pascal's runtime ends with `opt l+`, so MADS writes such a listing without being asked to."""
    program = build(assembly_path, exclude_unreferenced=True)
    prefixes = {}
    for span in program.spans:
        prefixes[span.location.line] = f"{span.address:04X} {span.data[:6].hex(' ').upper()}"
    lines = OUTPUT.splitlines()
    rows = [
        f"{index:6} {prefixes.get(index, ''):24} {lines[index - 1]}"
        for index in range(lines.index("START") + 1, len(lines))
    ]
    write("output/game.lst", "\n".join(["mads 2.1.8", f"{64:6} {'':24}  opt l+", *rows]))
    medium = open_program(write("output/game.xex", program.xex))
    assert not medium.notices
    assert medium.program.spans == open_program(assembly_path, exclude_unreferenced=True).program.spans


def test_edited_pascal_source_loses_its_lines_with_notice(assembly_path, tmp_path):
    os.utime(tmp_path / "game.pas", (2**31, 2**31))
    medium = open_program(assembly_path, exclude_unreferenced=True)
    assert "game.pas has changed since game.a65 was written" in medium.notices[0]
    assert not medium.program.spans
