"""The tools on inlined calls, locals in registers and split arrays."""

import pytest

from retrokit import Atari, Profiler
from retrokit.analysis.coverage import Coverage
from retrokit.debugger.errors import DebuggerError

SOURCE = """\
WORD [ TOTAL ]
SIGNED WORD ARRAY [ TABLE=[-1000,2000,3000] ]
MAIN
  REPEAT
    .SUM
  UNTIL 0
ENDMAIN
PROC SUM
LOCAL BYTE [ I ] WORD [ S ]
BEGIN
  S=0
  FOR I=0 TO 2
    S+=TABLE(I)
  NEXT
  FOR I=1 TO 5
    S+=.DOUBLE(I)
  NEXT
  TOTAL=S
ENDPROC
PROC DOUBLE
IN BYTE [ N ]
OUT BYTE [ RESULT ]
BEGIN
  RESULT=N+N
  IF TOTAL=1 THEN RESULT^=TABLE(0)
ENDPROC
"""


@pytest.fixture
def atari(tmp_path):
    (tmp_path / "game.qik").write_text(SOURCE)
    atari = Atari(tmp_path / "game.qik")
    assert "DOUBLE" in atari.program.inlined_entries
    assert atari.program.variables["TABLE"].is_split
    return atari


def test_promoted_locals_have_true_values_in_each_iteration(atari, attach_debugger):
    debugger = attach_debugger(atari)
    debugger("break game.qik:16")
    values = [(debugger("continue"), debugger.evaluate("I"), debugger.evaluate("S"))[1:] for _ in range(3)]
    assert values == [(1, 4000), (2, 4002), (3, 4006)]


def test_local_is_true_or_unavailable_at_each_instruction(atari, attach_debugger):
    debugger, sums = attach_debugger(atari), []
    debugger("break SUM", "continue")
    assert "I = <optimized out>" in debugger("locals")
    while not atari.memory["TOTAL"]:
        debugger("stepi")
        if "optimized out" not in debugger("print S"):
            sums.append(debugger.evaluate("S"))
    assert list(dict.fromkeys(sums)) == [0, 64536, 1000, 4000, 4002, 4006, 4012, 4020, 4030]


def test_breakpoint_stops_in_inlined_call(atari, attach_debugger):
    debugger = attach_debugger(atari)
    debugger("break DOUBLE if N=3", "continue", "step")
    assert "#0 DOUBLE at game.qik:24\n#1 SUM at game.qik:16" in debugger("backtrace")


def test_watch_rejects_promoted_local(atari, attach_debugger):
    debugger = attach_debugger(atari)
    debugger("break game.qik:13", "continue")
    with pytest.raises(DebuggerError, match="no fixed address"):
        debugger.session.inspector.parse_memory_range("I")


def test_split_array_is_read_and_written_by_element(atari, attach_debugger):
    debugger = attach_debugger(atari)
    debugger("set TABLE(1)=-300")
    assert (debugger.evaluate("TABLE(0)"), atari.memory["TABLE"]) == (-1000, [-1000, -300, 3000])
    atari.memory["TABLE"] = [1, 258]
    assert "[1, 258, 3000]" in debugger("print TABLE")


def test_inlined_routine_can_be_called(atari):
    atari.call("DOUBLE", n=21)
    assert atari.memory["DOUBLE.RESULT"] == 42


def test_call_preserves_locals_of_interrupted_routine(atari):
    atari.run_until("DOUBLE")
    atari.call("SUM")
    atari.memory["TOTAL"] = 0
    atari.run_until("SUM")
    assert atari.memory["TOTAL"] == 4030


def test_profile_attributes_inlined_code_to_its_routine(atari):
    profiler = Profiler(atari)
    atari.run(2)
    address = atari.program.symbols["DOUBLE"]
    assert sum(cost.own_cycles for cost in profiler.result().routines if cost.address == address) > 5000


def test_coverage_counts_inlined_lines(atari):
    coverage = Coverage()
    coverage.attach(atari)
    atari.run(2)
    (counts,) = coverage.get_line_counts().values()
    assert counts[24] == pytest.approx(5 * counts[18], abs=5)


def test_finish_leaves_only_inlined_call(atari, attach_debugger):
    debugger = attach_debugger(atari)
    debugger("break game.qik:24", "continue", "delete 1")
    assert "SUM at game.qik:17" in debugger("finish")


def test_memory_explains_promoted_local(atari):
    with pytest.raises(KeyError, match="no fixed address"):
        atari.memory["SUM.S"]
