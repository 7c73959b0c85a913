"""The debugger's view of QUICK's records, arrays of several dimensions, array parameters and assembly modules."""

import pytest

from retrokit import Atari, build

SOURCE = """INCLUDE [ module.asm ]
TYPE POINT
  SIGNED BYTE [ X, Y ]
ENDTYPE
TYPE ACTOR
  RECORD POINT [ SPEED ]
  WORD [ SCORE ]
ENDTYPE
RECORD ACTOR [ HERO=[[1,-2],300], ENEMY(2)=[ [[3,4],5], [[6,7],800] ] ]
WORD ARRAY [ MAP(2,3), LIST=[1000,2,3] ]
BYTE [ I, J ]
MAIN
  FOR I=0 TO 1
    FOR J=0 TO 2
      MAP(I,J)=(I*1000)+J
    NEXT
  NEXT
  .SHOW(LIST,HERO.SPEED)
  CALL(0,0,0,ENTRY)
ENDMAIN
PROC SHOW
IN WORD ARRAY [ ITEMS() ]
   RECORD POINT [ P ]
BEGIN
  ?(ITEMS(1),LEN(ITEMS),P.X,P.Y)
ENDPROC
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    directory = tmp_path_factory.mktemp("types")
    (directory / "module.asm").write_text("entry inc I\n rts\n")
    (directory / "types.qik").write_text(SOURCE)
    return build(directory / "types.qik")


@pytest.fixture
def debugger(program, attach_debugger):
    driver = attach_debugger(Atari(program, notify=lambda _: None))
    driver("break SHOW", "continue")
    return driver


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("HERO", "{SPEED={X=1, Y=-2}, SCORE=300}"),
        ("ENEMY", "[{SPEED={X=3, Y=4}, SCORE=5}, {SPEED={X=6, Y=7}, SCORE=800}]"),
        ("enemy(1).speed", "{X=6, Y=7}"),
        ("ENEMY[1].SPEED.Y", "7 ($07)"),
        ("ENEMY.SCORE", "[5, 800]"),
        ("MAP", "[[0, 1, 2], [1000, 1001, 1002]]"),
        ("MAP(1)", "[1000, 1001, 1002]"),
        ("MAP(1,2)-MAP[1][0]", "2 ($02)"),
        ("ITEMS", "[1000, 2, 3]"),
        ("LEN(ITEMS)*100+LEN(ENEMY)*10+LEN(MAP)", "322 ($0142)"),
        ("P", "{X=1, Y=-2}"),
    ],
)
def test_print_shows_structured_value(debugger, expression, expected):
    assert debugger(f"print {expression}") == f"{expression} = {expected}"


def test_set_changes_fields_and_elements(debugger):
    debugger("set ENEMY(1).SCORE = MAP(1,2)", "set MAP(0,1) = 700", "set ITEMS(2) = 9")
    memory = debugger.atari.memory
    assert (memory["ENEMY.SCORE"], memory["MAP"][1], memory["LIST"]) == ([5, 1002], 700, [1000, 2, 9])


def test_scope_lists_records_and_not_their_fields(debugger):
    scope = debugger.session.inspector.get_scope()
    assert sorted(scope.list_locals()) == ["ITEMS", "P"]
    assert sorted(scope.list_globals()) == ["ENEMY", "HERO", "I", "J", "LIST", "MAP"]


def test_record_is_rejected_where_one_value_is_needed(debugger):
    assert "name a field, such as .SPEED" in debugger("print HERO+1")
    assert "name one, as in HERO.SPEED" in debugger("watch HERO")


def test_watch_rejects_a_row_of_a_split_array(debugger, program):
    assert program.variables["MAP"].is_split
    assert "its array is split; name the array" in debugger("watch MAP(1)")
    assert "Watchpoint" in debugger("watch MAP")


def test_breakpoint_stops_in_assembly_module(debugger):
    debugger("break module.asm:1", "continue")
    assert (debugger.current_line, debugger.frame_names[0]) == ("entry inc I", "MODULE.ENTRY")
