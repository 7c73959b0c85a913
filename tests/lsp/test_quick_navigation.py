"""Definition, references, hover, completion and outline in QUICK."""

import pytest

from retrokit.builder import build
from retrokit.resources import ASM_DIRECTORY

MAIN = """\
INCLUDE [ ATARI.LIB, hero.qik ]
CONST [ WIDTH=40, HEIGHT ]
BYTE [ X, COLOR ]  * position
WORD ARRAY [ ROWS=[ (X*WIDTH) FOR X=0 TO 3 ] ]  ; row offsets
MAIN
  VBI(TICK)
  FOR X=1 TO 3
    . MOVE(X)
  NEXT X
  COLOR(COLOR)
  COLBK=HEIGHT
  POKE(53279,ROWS(X))
  ASM
lda X
loop: sta $600,x  ; X
    bne loop
    jsr .MOVE
  ENDASM
ENDMAIN
INTER TICK
BEGIN
ENDVBI
"""
HERO = """\
* Moves the hero.
PROC MOVE
IN BYTE [ X ]
BEGIN
  COLOR=X
ENDPROC
PROC UNUSED
BEGIN
  X=WIDTH
ENDPROC
"""


@pytest.fixture
def main(session, write, open_file):
    write("hero.qik", HERO)
    path = open_file("main.qik", MAIN)
    assert session.list_problems() == []
    return path


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        (". MO^VE", "hero.qik:2:6"),
        ("jsr .MOVE^", "hero.qik:2:6"),
        ("VBI(^TICK", "main.qik:20:7"),
        ("(^X*WIDTH", "main.qik:4:35"),
        ("=^HEIGHT", "main.qik:2:19"),
        ("bne ^loop", "main.qik:15:1"),
        ("he^ro.qik", "hero.qik:1:1"),
        ("^COLBK", "atari.asm:"),
    ],
)
def test_definition_resolves_name(session, main, marked_text, expected):
    (definition,) = session.find_definitions(main, marked_text)
    assert definition.startswith(expected)


def test_definition_is_absent_for_command_that_shares_a_variable_name(session, main):
    assert session.find_definitions(main, "CO^LOR(") == []


def test_definition_works_while_another_line_has_errors(session, main):
    session.edit(main, MAIN.replace("VBI(TICK)", "IF (X"))
    assert session.find_definitions(main, ". ^MOVE") == ["hero.qik:2:6"]


def test_definition_reaches_assembly_library_of_large_program(session):
    library = ASM_DIRECTORY / "quick" / "game" / "game.lib"
    session.edit(ASM_DIRECTORY / "games" / "pac" / "pac.qik")
    session.edit(library)
    assert session.find_definitions(library, "jsr game.^wait_tick")[0].startswith("frames.asm:")


def test_references_respect_scopes_and_cover_unreached_routine(session, main):
    expected = ["hero.qik:9:3", "main.qik:12:19", "main.qik:14:5", "main.qik:7:7", "main.qik:8:12", "main.qik:9:8"]
    assert session.find_references(main, "[ ^X,", include_declaration=False) == expected


def test_hover_gives_type_address_and_comment(session, main):
    address = build(main).symbols["COLOR"]
    assert session.get_hover(main, "(^COLOR)").startswith(
        f"`COLOR`: BYTE at `${address:04X}` ({address}), 1 byte\n\nposition"
    )


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("=^HEIGHT", "CONST = `$0029` (41)"),
        (",^ROWS", "WORD ARRAY(4) at"),
        (",^ROWS", "8 bytes\n\nrow offsets\n"),
        (". ^MOVE", "PROC(IN BYTE X)"),
        (". ^MOVE", "Moves the hero."),
        ("^COLBK", "BYTE at `$D01A` (53274), 1 byte\n\nwrite: "),
        ("(53^279", "`CONSOL` (`$D01F`): "),
        ("loop:^ sta", "This line: 3 bytes, 5 cycles"),
    ],
)
def test_hover_describes_position(session, main, marked_text, expected):
    assert expected in session.get_hover(main, marked_text)


def test_hover_names_routine_without_address(session, main):
    hero = main.with_name("hero.qik")
    session.edit(hero)
    assert session.get_hover(hero, "^UNUSED") == "`UNUSED`: PROC, without a fixed address"


def test_hover_gives_type_without_address_while_program_has_errors(session, main):
    session.edit(main, MAIN.replace("VBI(TICK)", "Y=1"))
    assert session.get_hover(main, "(^COLOR)") == "`COLOR`: BYTE\n\nposition"


def test_completion_offers_locals_globals_and_commands_in_half_typed_line(session, main):
    hero = main.with_name("hero.qik")
    session.edit(hero, HERO.replace("COLOR=X", "COLOR=(WI"))
    items = session.list_completions(hero, "(WI^")
    assert {"WIDTH", "COLBK", "WHILE", "PEEK"} <= items.keys()
    assert (items["X"].detail, items["POKE"].detail[:5]) == ("IN BYTE", "POKE(")


@pytest.mark.parametrize("line", ["  .", "  DLI("])
def test_completion_offers_only_routines_where_one_is_required(session, main, line):
    session.edit(main, MAIN.replace("  VBI(TICK)", line))
    assert session.list_completions(main, f"MAIN\n{line}^").keys() == {"MOVE", "UNUSED", "TICK"}


def test_completion_offers_mnemonics_in_inline_assembly(session, main):
    assert "lda" in session.list_completions(main, "    bn^e")


@pytest.mark.parametrize("line", ["X=1 * pos", "X=(1) ; pos", '?("pos'])
def test_completion_is_empty_in_comment_or_text(session, main, line):
    session.edit(main, MAIN.replace("VBI(TICK)", line))
    assert session.list_completions(main, f"{line}^") == {}


def test_outline_nests_locals_in_routine(session, main):
    hero = main.with_name("hero.qik")
    session.edit(hero)
    outline = [
        (symbol.name, symbol.range.start.line, symbol.range.end.line, [child.name for child in symbol.children])
        for symbol in session.get_outline(hero)
    ]
    assert outline == [("MOVE", 1, 5, ["X"]), ("UNUSED", 6, 9, [])]


@pytest.mark.parametrize(("line", "expected"), [("E(LO(1)).", {"AGE", "SPEED"}), ("?(E(0).SPEED.", {"DX"})])
def test_completion_offers_the_fields_of_a_record(session, open_file, line, expected):
    types = "TYPE V\nBYTE [ DX ]\nENDTYPE\nTYPE T\nBYTE [ AGE ]\nRECORD V [ SPEED ]\nENDTYPE\n"
    path = open_file("records.qik", f"{types}RECORD T [ E(2) ]\nMAIN\n{line}\nENDMAIN\n")
    assert session.list_completions(path, f"{line}^").keys() == expected
