"""A project of C and ca65 sources, compiled by cc65."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from retrokit import Atari
from retrokit.debugger.gui import theme
from retrokit.errors import InputError
from retrokit.harness.media import open_program
from tests.support.cli import invoke_cli

pytest_plugins = ["pytester"]
pytestmark = pytest.mark.skipif(not shutil.which("cl65"), reason="requires cc65")


RACE_SOURCE = """\
#include <atari.h>
unsigned a = 999, b = 777, product, ticks;
void handler(void)
{
    ticks = a * b;
    __asm__("jmp $E462");
}
void main(void)
{
    ANTIC.nmien = 0;
    OS.vvblkd = handler;
    ANTIC.nmien = 0x40;
    for (;;) product = b * a;
}
"""


def compile_project(directory, *options):
    sources = ["src/main.c", "src/math.c", "src/counter.s"]
    subprocess.run(["cl65", "-t", "atari", "-g", *options, "-o", "build/game.xex", *sources], cwd=directory, check=True)
    return directory / "build/game.xex"


def create_project(directory, *options):
    shutil.copytree(Path(__file__).parent / "c_project", directory / "src")
    (directory / "build").mkdir()
    return compile_project(directory, "-Wl", "--dbgfile,build/game.dbg", *options)


@pytest.fixture(scope="module", params=[(), ("-Oirs",)], ids=["plain", "optimized"])
def binary(request, tmp_path_factory):
    return create_project(tmp_path_factory.mktemp("cc65"), *request.param)


@pytest.fixture
def debugger(attach_debugger, binary):
    return attach_debugger(Atari(binary))


def test_line_breakpoint_shows_c_call_stack(debugger):
    debugger("break main.c:14", "continue")
    assert debugger.current_line == "return result;"
    assert debugger.frame_names[:3] == ["square", "tick", "main"]


def test_step_skips_runtime_library_in_both_directions(debugger):
    debugger("break main.c:34", "continue", "delete 1")
    lines = ["{", "int result = n * n;", "return result;", "}"]
    assert debugger.collect_lines("step", "step", "step", "step") == lines
    assert debugger.collect_lines("reverse-step", "reverse-step") == [lines[2], lines[1]]


def test_function_breakpoint_stops_after_prologue(debugger):
    debugger("break square if n == 3", "continue")
    assert (debugger.current_line, debugger("locals")) == ("int result = n * n;", "n = 3 ($03)")


def test_check_names_c_lines_that_share_runtime_variables(write, tmp_path):
    write("race.c", RACE_SOURCE)
    subprocess.run(["cl65", "-t", "atari", "-g", "-Wl", "--dbgfile,info.dbg", "race.c"], cwd=tmp_path, check=True)
    option = f"--debug-info={tmp_path / 'info.dbg'}"
    output = invoke_cli("check", tmp_path / "race", option, "--frames", 60).output
    assert "race.c:5" in output
    assert "race.c:13" in output
    assert option in next(line for line in output.splitlines() if line.startswith("Debug:"))


def test_condition_reads_stack_variable(debugger):
    debugger("break main.c:14 if n == 5", "continue")
    assert debugger("locals") == "n = 5 ($05)\nresult = 25 ($19)"


def test_locals_have_declared_types_after_library_calls(debugger):
    debugger("break main.c:27", "continue")
    values = [debugger.evaluate(name) for name in ("small", "large", "total", "file", "call_count", "buffer[0]")]
    assert values == [-2, 100000, 5, 0, 41, ord("5")]


def test_static_locals_option_keeps_locals_visible(attach_debugger, tmp_path):
    debugger = attach_debugger(Atari(create_project(tmp_path, "--static-locals")))
    debugger("break main.c:14 if n == 5", "continue")
    assert (debugger.evaluate("result"), debugger.atari.memory["tick.i"]) == (25, 5)


def test_local_is_found_after_call_through_pointer(debugger):
    debugger("break main.c:47", "continue")
    assert debugger.evaluate("answer") == 24


def test_frame_scope_reads_parameter_of_each_recursive_call(debugger):
    debugger("break math.c:8", "continue")
    inspector = debugger.session.inspector
    scopes = [inspector.get_frame_scope(frame.depth) for frame in debugger.session.get_call_stack()[:4]]
    assert [inspector.evaluate_text("n", scope) for scope in scopes] == [1, 2, 3, 4]


def test_local_is_found_while_runtime_routine_runs(debugger):
    debugger("break main.c:13 if n == 7", "continue")
    assert {debugger("stepi") and debugger.evaluate("n") for _ in range(30)} == {7}


def test_assembly_macro_is_stepped_by_line(debugger):
    debugger("break _count_call", "continue")
    assert debugger.collect_lines("where", "step") == ["increment counter", "inc address"]


def test_globals_have_declared_sizes(binary):
    atari = Atari(binary)
    atari.run_until("_count_call")
    expected = {
        "score": 2470,
        "_score": 2470,
        "direction": -3,
        "offsets": [-1, 0, 1],
        "path": [-300, 300, 0, 0],
        "Lives": 1,
        "lives": 3,
        "main.state": 7,
        "math.state": -1000,
        "table": [1000, 2000],
    }
    assert {name: atari.memory[name] for name in expected} == expected


def test_profile_names_c_lines_and_functions(binary):
    output = invoke_cli("profile", binary, "--frames", 60).stdout
    assert "main.c:13  int result = n * n;" in output
    assert "\n  square " in output


def test_pytest_coverage_reports_c_lines(pytester, binary):
    pytester.makepyfile(
        f"""
        def test_tick_adds_squares(make_atari):
            atari = make_atari({str(binary)!r})
            atari.run_until("_count_call")
            assert atari.memory["score"] == 2470
            atari.run(3)
        """
    )
    result = pytester.runpytest("-p", "retrokit.testing.plugin", "-p", "no:hypothesispytest", "--atari-cov")
    result.assert_outcomes(passed=1)
    result.stdout.re_match_lines([r".*main\.c .* 49\b"])


def test_edited_source_loses_its_lines_with_notice(tmp_path):
    binary, source = create_project(tmp_path), tmp_path / "src/main.c"
    source.write_text("\n" + source.read_text())
    medium = open_program(binary)
    assert medium.notices == (f"{source} has changed since game.dbg was written, so its lines were not loaded",)
    assert {Path(span.location.path).name for span in medium.program.spans} == {"math.c", "counter.s"}


@pytest.mark.parametrize("edit", [("i < 20", "i < 20 && score != 9"), ("= 7;", "= 7, extra = 1;")])
def test_debug_info_of_earlier_build_is_not_loaded(tmp_path, edit):
    create_project(tmp_path)
    source = tmp_path / "src/main.c"
    source.write_text(source.read_text().replace(*edit))
    medium = open_program(compile_project(tmp_path))
    assert "game.dbg is from another build than game.xex" in medium.notices[0]
    assert not medium.program.symbols


def test_copied_project_keeps_its_lines(tmp_path, binary):
    shutil.copytree(binary.parent.parent, tmp_path / "copy", copy_function=shutil.copy)
    os.utime(tmp_path / "copy/build/game.xex", (2**31, 2**31))
    medium = open_program(tmp_path / "copy/build/game.xex")
    assert not medium.notices
    assert all(Path(span.location.path).is_relative_to(tmp_path) for span in medium.program.spans)


@pytest.mark.parametrize("fraction", [0.001, 0.5, 0.999])
def test_truncated_debug_info_is_named(tmp_path, binary, fraction):
    data = binary.with_suffix(".dbg").read_bytes()
    (tmp_path / "game.dbg").write_bytes(data[: int(len(data) * fraction)])
    assert "game.dbg: damaged" in open_program(shutil.copy(binary, tmp_path)).notices[0]
    with pytest.raises(InputError, match="damaged"):
        open_program(binary, debug_info=tmp_path / "game.dbg")


def test_disk_uses_debug_info_of_its_executable(tmp_path, binary):
    invoke_cli("build", binary, "-o", tmp_path / "disk.atr")
    atari = Atari(open_program(tmp_path / "disk.atr", debug_info=binary.with_suffix(".dbg")))
    atari.run_until("_count_call")
    assert atari.memory["score"] == 2470


def test_gui_shows_stack_variable_of_other_line(debugger, open_panes):
    debugger("break square if n == 3", "continue", "next")
    panes = open_panes(debugger)
    line = panes.find_text("result = n * n;")  # one token, so neither * nor ; starts a comment
    assert line.color == theme.TEXT
    panes.move_mouse((line.x + 10 * panes.character_width, line.y))
    assert any(item.text.startswith("n = 3 ($03)") for item in panes.texts)
