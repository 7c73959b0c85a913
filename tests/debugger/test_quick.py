import pytest

from retrokit import Atari

SOURCE = """\
CONST [ LIMIT=3 ]
BYTE [ X, TICKS ]
SIGNED BYTE [ DRIFT ]
WORD ARRAY [ TABLE=[1000,2000,3000] ]

MAIN
  VBI(FRAME)
  DRIFT=-2
  REPEAT
    X+
    .SCALE(X)
  UNTIL 0
ENDMAIN

INTER FRAME
BEGIN
  TICKS+
  .SCALE(LIMIT)
ENDVBI

PROC SCALE
IN BYTE [ N ]
LOCAL WORD [ AREA ]
BEGIN
  AREA=(N*TABLE(1)/TICKS)
  TABLE(0)=AREA
ENDPROC
"""


@pytest.fixture
def quick_debugger(tmp_path, attach_debugger):
    (tmp_path / "game.qik").write_text(SOURCE)
    return attach_debugger(Atari(tmp_path / "game.qik"))


def test_step_skips_quick_runtime(quick_debugger):
    assert "FRAME at game.qik:17, in the VBI" in quick_debugger("break vbi", "continue")
    assert quick_debugger.collect_lines(*["step"] * 3) == [".SCALE(LIMIT)", "AREA=(N*TABLE(1)/TICKS)", "TABLE(0)=AREA"]
    assert "N = 3 ($03)   AREA = 6000 ($1770)" in quick_debugger("back", "step")


def test_routine_breakpoint_stops_in_each_context_clone(quick_debugger):
    quick_debugger("run 2", "break SCALE", "continue")
    assert quick_debugger.evaluate("@vbi + N") == 4
    quick_debugger("continue")
    assert quick_debugger.evaluate("@main and N = X") == 1


@pytest.mark.parametrize(
    ("expression", "expected_output"),
    [
        ("DRIFT", "-2 ($FE)"),
        ("LIMIT", "3 ($03)"),
        ("TABLE(LIMIT-1)", "3000 ($0BB8)"),
        ("TABLE", "[1000, 2000, 3000]"),
        ("LEN(TABLE)", "3 ($03)"),
        ("x", "1 ($01)"),
        ("DPEEK(TABLE+2)", "2000 ($07D0)"),
        ("frame < 100", "1 ($01)"),
    ],
)
def test_print_uses_quick_name_semantics(quick_debugger, expression, expected_output):
    assert quick_debugger("until 11", f"print {expression}") == f"{expression} = {expected_output}"


def test_globals_excludes_compiler_variables(quick_debugger):
    assert sorted(line.split()[0] for line in quick_debugger("globals").splitlines()) == [
        "DRIFT",
        "TABLE",
        "TICKS",
        "X",
    ]


def test_break_rejects_variable(quick_debugger):
    assert "`watch X`" in quick_debugger("break X")
