import re

import pytest

from retrokit.debugger.breakpoints import BreakpointSpec


def list_messages(output):
    return re.findall(r"^\[frame .*?\] (.*)", output, re.MULTILINE)


def test_trace_logs_each_hit_without_stopping(debugger):
    start_frame = debugger.atari.frame
    messages = list_messages(debugger('trace steer "tick {ticks}" if ticks <> 2', "run 4"))
    assert messages == ["tick 1 ($01)", "tick 3 ($03)"]
    assert debugger.atari.frame == start_frame + 4


def test_trace_logs_writes_to_variable(debugger):
    assert list_messages(debugger("trace ticks", "run 3")) == ["ticks = 1 ($01)", "ticks = 2 ($02)"]


def test_trace_inside_call_does_not_end_step(debugger):
    debugger("until loop", "next", 'trace leaf "in leaf"')
    assert list_messages(debugger("next")) == ["in leaf"]
    assert debugger.current_line == "bump_twice twice"


def test_trace_and_breakpoint_share_location(debugger):
    output = debugger('trace steer "here"', "break steer", "continue")
    assert list_messages(output) == ["here"]
    assert "Breakpoint 2: steer" in output


def test_trace_rejects_unknown_name_in_message(debugger):
    assert "there is no symbol tocks" in debugger('trace steer "{tocks}"')
    assert debugger("breakpoints") == "There are no breakpoints."


def test_reverse_continue_ignores_logpoint(debugger):
    assert "This is the start of the run." in debugger("trace steer", "run 3", "reverse-continue")


@pytest.mark.parametrize(("hit_condition", "expected_ticks"), [("3", [3, 4]), ("> 1", [2, 3]), ("%2", [2, 4])])
def test_hit_condition_selects_stops(debugger, hit_condition, expected_ticks):
    debugger.session.breakpoints.add(BreakpointSpec("break", "steer", hit_condition=hit_condition))
    assert [debugger("continue") and debugger.evaluate("ticks") for _ in expected_ticks] == expected_ticks
