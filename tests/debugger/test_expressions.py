import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from retrokit import Atari


@pytest.fixture(scope="module")
def stopped_debugger(sample_program, attach_debugger):
    debugger = attach_debugger(Atari(sample_program))
    debugger("until leaf if turns = 5 and ticks = 2")
    return debugger


@pytest.mark.parametrize(
    ("expression", "expected_value"),
    [
        ("$2A + %101 + 0x10 + 'A'", 42 + 5 + 16 + 65),
        ("2 + 3 * 4 - 10 / 3", 11),
        ("-7 / 2", -3),
        ("17 MOD 5 + 17 %10", 9),
        ("1 << 4 | 3 & 2 ^ 8", 26),
        ("turns = 5", 1),
        ("TURNS == 5 and not ticks <> 2", 1),
        ("turns != 5 || turns >= 6", 0),
        ("turns & 4 = 4", 1),
        ("0 and 1/0 or 7", 1),
        ("#turns + &ticks + ADR(bands)", 0x80 + 0x81 + 0x82),
        ("[turns+1]", 2),
        ("text[1] + text(2)", 0x25 + 0x2C),
        ("PEEK(DPEEK(pointer))", 0x28),
        ("<leaf + HI(leaf)", 0x42 + 0x20),
        ("pc = leaf", 1),
        ("a + @y + @z", 0x28),
        ("VDSLST = dli", 1),
        ("NMIEN", 0xC0),
        ("@main + @vbi", 1),
    ],
)
def test_expression_evaluates_to_expected_value(stopped_debugger, expression, expected_value):
    assert stopped_debugger.evaluate(expression) == expected_value


def test_time_names_match_machine_state(stopped_debugger):
    atari = stopped_debugger.atari
    expected = [atari.frame, atari.core.scanline, atari.core.beam_cycle, atari.cycles]
    assert [stopped_debugger.evaluate(name) for name in ("frame", "scanline", "cycle", "cycles")] == expected


@pytest.mark.parametrize(
    ("command", "expected_output"),
    [
        ("print turns", "turns = 5 ($05)"),
        ("print 256 * 18", "256 * 18 = 4608 ($1200)"),
        ("print -1", "-1 = -1 ($FF)"),
        ("print -129", "-129 = -129 ($FF7F)"),
        ("print turn", "error: there is no symbol turn; did you mean TURNS?"),
        ("print 1 +", "error: expected a number or a name at the end"),
        ("print (1", "error: expected ) at the end"),
        ("print 1 2", "error: expected an operator or the end, not '2'"),
        ("print $1G", "error: $1G is not a number; valid forms are 42, $2A and %101010"),
        ("print 1/0", "error: division by zero"),
        ("print " + "(" * 99, "error: expression nesting depth must be at most 40"),
    ],
)
def test_print_formats_value_or_error(stopped_debugger, command, expected_output):
    assert stopped_debugger(command) == expected_output


@seed(1)
@settings(max_examples=150, deadline=None, database=None)
@given(
    st.recursive(
        st.integers(0, 99).map(str),
        lambda inner: st.tuples(inner, st.sampled_from(["+", "-", "*", "&", "|", "^", "<", "==", ">="]), inner).map(
            lambda parts: f"({' '.join(parts)})"
        ),
        max_leaves=8,
    )
)
def test_arithmetic_matches_python(stopped_debugger, expression):
    assert stopped_debugger.evaluate(expression) == eval(expression)


def test_set_assigns_each_kind_of_target(debugger):
    assert debugger("set turns = 3 * 4") == "turns = 12 ($0C)"
    debugger("set x = -1", "set @c = 1", "set $600 = 1, ',', 3", "set SAVMSC = $1234", "set pc = leaf")
    atari = debugger.atari
    assert (atari.cpu.x, atari.cpu.p & 1, atari.memory[0x600:0x603]) == (255, 1, b"\1,\3")
    assert (atari.memory.word("SAVMSC"), debugger.current_line) == (0x1234, "nop")


@pytest.mark.parametrize("command", ["turns = 256", "@c = 2", "leaf = 1", "[$E000] = 1", "a = 1, 2", "turns"])
def test_set_rejects_invalid_assignment(debugger, command):
    assert debugger(f"set {command}").startswith("error: ")
