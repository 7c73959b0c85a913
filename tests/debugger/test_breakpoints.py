import pytest

from retrokit.debugger.memory_history import WatchedAccess
from retrokit.debugger.stop_events import BreakpointHit

FILE_IO_SOURCE = """
      ldx #$10
      mva #3 ICCOM,x
      mwa #name ICBAL,x
      mva #{mode} ICAX1,x
open  jsr CIOV
      mva #{command} ICCOM,x
      mwa #$600 ICBAL,x
      mwa #2 ICBLL,x
      jsr CIOV
done  jmp *
name  .byte 'D:NOTE',$9B
"""


@pytest.mark.parametrize(
    ("location", "expected_line"),
    [
        ("leaf", "nop"),
        ("LEAF", "nop"),
        ("sample.asm:29", "jsr leaf"),
        ("programs\\SAMPLE.ASM:29", "jsr leaf"),
        ("25", "ldy #0"),
        ("$2042", "nop"),
        ("work+2", "lda (pointer),y"),
        ("macros.asm:4", "lda :cell"),
        ("macros.asm:9", "bump :cell"),
        ("sample.asm:23", "bump_twice twice"),
        ("dli", "dli pha"),
    ],
)
def test_break_accepts_location_forms(debugger, location, expected_line):
    debugger(f"break {location}", "continue")
    assert debugger.current_line == expected_line


def test_scanline_breakpoint_stops_once_per_frame(debugger):
    debugger("break scanline 100", "continue")
    frame = debugger.atari.frame
    assert f"frame {frame + 1}, scanline 100" in debugger("continue")


@pytest.mark.parametrize(
    "condition",
    [
        "turns = 200",
        "turns == 77 && ticks > 0",
        "VCOUNT = 60",
        "COLBK = 2",
        "RANDOM < 4",
        "[$100+s+1] = $40 and a = $28",
    ],
)
def test_condition_stops_at_first_true_evaluation(debugger, condition):
    debugger(f"break leaf if {condition}", "continue")
    stop_cycle = debugger.atari.cycles
    assert debugger.evaluate(condition) == 1
    debugger("delete", "goto start", "break leaf", "continue")
    while not debugger.evaluate(condition):
        debugger.session.resume()
    assert debugger.atari.cycles == stop_cycle


def test_condition_reads_selected_bank(debug_assembly):
    debugger = debug_assembly("top mva #$E3 PORTB\n mva #7 $4000\nin mva #$FF PORTB\nout jmp top", memory=128)
    assert "Breakpoint 2" in debugger("break out if [$4000] = 7", "break in if [$4000] = 7 and frame > 14", "continue")


def test_watchpoint_reports_writer_with_value_change(debugger):
    assert "ticks = 1 ($01), was 0 ($00), written by sample.asm:38" in debugger("watch ticks", "continue")
    assert debugger.current_line == "jsr steer"


def test_watchpoint_stop_carries_access_as_data(debugger):
    debugger("watch ticks")
    (event,) = debugger.session.resume().events
    assert isinstance(event, BreakpointHit)
    assert (event.breakpoint.number, event.access) == (1, WatchedAccess(True, 0x2044, values=[1], old_values=[0]))


def test_watchpoint_distinguishes_reads_from_writes(debugger):
    assert "read by sample.asm:28" in debugger("rwatch pointer", "continue")
    assert "written by sample.asm:15" in debugger("delete", "goto start", "awatch pointer", "continue")


def test_watchpoint_on_hardware_register_reports_written_byte(debugger):
    assert "COLBK = 3 ($03), written by sample.asm:59" in debugger("watch COLBK if @dli and @value = 3", "continue")


def test_watchpoint_reports_multibyte_write_as_one_value(debug_assembly):
    debugger = debug_assembly(" .var total .word = $80\n mwa #$1FF total\ntop inw total\n jmp top")
    assert "total = 511 ($01FF), was 0" in debugger("watch total", "continue")
    assert "total = 512 ($0200), was 511" in debugger("continue")
    assert "total = 512 ($0200), was 511" in debugger("who total")


def test_range_watchpoint_reports_changed_byte(debugger):
    assert "$0082 = 1 ($01), was 0" in debugger("watch $82..$83", "continue")


def test_continue_stops_only_at_enabled_breakpoints(debugger):
    debugger("break work", "break leaf", "break steer", "disable 1", "delete 2")
    assert "Breakpoint 3" in debugger("continue")
    assert "Breakpoint 1" in debugger("enable", "continue")
    assert debugger("breakpoints").count("hits: 1") == 2


def test_pause_preserves_breakpoint_sequence(debugger):
    frame = debugger("run 1", "break scanline 248") and debugger.atari.frame
    assert "Breakpoint 1" in debugger("continue")
    debugger.session.pause()
    debugger("continue")
    assert debugger.atari.frame == frame
    assert f"frame {frame + 1}" in debugger("continue")


def test_run_ahead_does_not_report_jam_early(debug_assembly):
    debugger = debug_assembly(" nop\n nop\n .byte 2")
    assert "jam" not in debugger("step") + "".join(debugger.atari.notices)


def test_break_brk_stops_before_instruction(debug_assembly):
    debugger = debug_assembly(" nop\n brk")
    assert debugger.collect_lines("break brk", "continue")[-1] == "brk"


def test_run_ahead_does_not_write_host_files(debug_assembly, tmp_path):
    (tmp_path / "NOTE").write_bytes(b"original")
    debugger = debug_assembly(FILE_IO_SOURCE.format(mode=8, command=11), folder=tmp_path)
    debugger("break open", "continue", "back", "step")
    assert (debugger.current_line, (tmp_path / "NOTE").read_bytes()) == ("open jsr CIOV", b"original")
    debugger("until done", "set ICCOM[16] = 12", "set pc = open", "next")
    assert (tmp_path / "NOTE").read_bytes() != b"original"


def test_host_write_is_visible_in_history(debug_assembly, tmp_path):
    (tmp_path / "NOTE").write_bytes(b"AB")
    debugger = debug_assembly(FILE_IO_SOURCE.format(mode=4, command=7), folder=tmp_path)
    assert "$601 = 66 ($42), was 0 ($00), written by" in debugger("watch $601", "continue")
    assert "last written by a file" in debugger("delete", "run 2", "who $601")
    assert "CIOV in the OS at $E456, called from" in debugger("break CIOV", "reverse-continue")


def test_overlay_breakpoint_stops_only_while_loaded(debug_assembly):
    debugger = debug_assembly(
        "first nop\n inx\n rts\n ini first\n org $2000\nsecond iny\n dey\n jmp second\n run second"
    )
    assert debugger.current_line == "first nop"
    assert debugger.collect_lines("break test.asm:9", "continue")[-1] == "dey"
    assert (debugger.atari.memory[0x2000], debugger.frame_names) == (0xC8, ["SECOND"])
    assert "once it is loaded" in debugger("delete", "goto start", "break second")
    assert debugger.collect_lines("continue") == ["second iny"]


def test_break_check_stops_in_both_directions(debug_assembly):
    debugger = debug_assembly(
        " mwa #dli VDSLST\n mva #$F0 $BC20\n mva #$C0 NMIEN\ntop ldx #1\n stx $80\n jmp top\ndli ldx #9\n rti"
    )
    stop = debugger("break check", "continue")
    assert "test.asm:" in stop
    assert "Cure:" in stop
    finding_cycle = debugger.atari.cycles
    assert "Cure:" not in debugger("run 5")
    assert "Cure:" in debugger("reverse-continue")
    assert debugger.atari.cycles == finding_cycle
