"""Definition, references, hover, completion and outline in MADS assembly."""

import pytest

MAIN = """\
border = $D01A
x = 5
 icl 'macros'
 .struct Point
x .byte
y .word
 .ends
 .enum Color
 red, blue
 .ende
 .zpvar hero Point
 org $2000
loop lda hero.y
 lda table,x  ; loop
 ldx #x
 /* loop
 loop */ jsr Draw.loop
 store Color(blue) border
 .proc Draw
loop dex
 bne loop
 jmp :loop
 .endp
 .if 0
 jmp loop
 .endif
table dta a(loop), c'loop'  ; the <b>jump</b> table
"""
MACROS = """\
 .macro store value target
 mva #:value :target
done
 .endm
"""


@pytest.fixture
def main(session, write, open_file):
    write("macros.asm", MACROS)
    path = open_file("main.asm", MAIN)
    assert session.list_problems() == []
    return path


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("bne ^loop", ["main.asm:20:1"]),
        ("jmp :^loop", ["main.asm:13:1"]),
        ("^Draw.loop", ["main.asm:19:8"]),
        ("Draw.l^oop", ["main.asm:20:1"]),
        ("hero.^y", ["main.asm:6:1"]),
        ("lda ^hero", ["main.asm:11:9"]),
        ("hero ^Point", ["main.asm:4:10"]),
        ("(^blue", ["main.asm:9:7"]),
        (" ^store", ["macros.asm:1:9"]),
        ("'mac^ros'", ["macros.asm:1:1"]),
        ("#^x", ["main.asm:2:1"]),
        ("table,x^", []),
        ("; lo^op", []),
    ],
)
def test_definition_resolves_name(session, main, marked_text, expected):
    assert session.find_definitions(main, marked_text) == expected


def test_definition_resolves_macro_parameter(session, main):
    macros = main.with_name("macros.asm")
    session.edit(macros)
    assert session.find_definitions(macros, ":^target") == ["macros.asm:1:21"]


def test_definition_resolves_temporary_label_under_its_label(session, open_file):
    path = open_file("a.asm", " opt ?+\n org $2000\none\n?l bne ?l\ntwo\n?l beq ?l\n")
    assert [session.find_definitions(path, text) for text in ("bne ?^l", "beq ?^l")] == [["a.asm:4:1"], ["a.asm:6:1"]]


def test_references_cover_false_branch_but_no_comment_string_or_inner_label(session, main):
    expected = ["main.asm:13:1", "main.asm:22:7", "main.asm:25:6", "main.asm:27:13"]
    assert session.find_references(main, "^loop lda") == expected


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("^loop lda", "`LOOP`: label at `$2000` (8192)"),
        ("lda ^hero", "`HERO`: POINT at `$0080` (128), 3 bytes"),
        ("^Draw.loop", "`DRAW`: routine at `$200F` (8207), 6 bytes"),
        (") ^border", "`COLBK` (`$D01A`): write: "),
        ("l^da table", "This line: 3 bytes, 4-5 cycles\n\n```\n2002  BD 15 20  lda $2015,x       ; 4-5\n```"),
        ("^store Color", "This line: 5 bytes, 6 cycles"),
        ("^table dta", "2015  00 20 6C 6F 6F 70\n"),
        ("^table dta", r"the \<b\>jump\</b\> table"),
    ],
)
def test_hover_describes_position(session, main, marked_text, expected):
    assert expected in session.get_hover(main, marked_text)


def test_hover_gives_address_while_another_line_has_errors(session, main):
    session.edit(main, MAIN + " lda (\n")
    assert "at `$2000`" in session.get_hover(main, "^loop lda")


def test_hover_is_absent_without_name_or_bytes(session, main):
    assert session.get_hover(main, ".en^dp") is None


def test_completion_offers_visible_names_as_operand(session, main):
    labels = session.list_completions(main, "bne ^loop").keys()
    assert {"loop", "table", "Draw"} <= labels
    assert "lda" not in labels


def test_completion_offers_members_after_dot(session, main):
    assert session.list_completions(main, "hero.^y").keys() == {"x", "y"}


def test_completion_offers_instructions_and_macros_as_keyword(session, main):
    labels = session.list_completions(main, " ld^x").keys()
    assert {"lda", "mwa", "store", ".proc"} <= labels
    assert "table" not in labels


def test_completion_is_empty_for_new_label(session, main):
    assert session.list_completions(main, "lo^op lda") == {}


def test_completion_of_directive_replaces_its_dot(session, main):
    edit = session.list_completions(main, " .pr^oc")[".proc"].text_edit
    assert (edit.range.start.character, edit.range.end.character) == (1, 4)


def test_outline_nests_members_in_blocks(session, main):
    outline = [(symbol.name, *(child.name for child in symbol.children)) for symbol in session.get_outline(main)]
    assert outline == [
        ("border",),
        ("x",),
        ("Point", "x", "y"),
        ("Color", "red", "blue"),
        ("hero",),
        ("loop",),
        ("Draw", "loop"),
        ("table",),
    ]
