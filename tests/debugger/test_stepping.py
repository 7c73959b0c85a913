import re

from retrokit import Atari


def test_breakpoint_at_entry_stops_before_first_instruction(debugger):
    start = debugger.atari.cycles
    assert "Breakpoint 1" in debugger("break start", "continue")
    assert (debugger.atari.cycles, debugger.atari.cpu.pc) == (start, 0x2000)


def test_break_vbi_shows_handler_above_interrupted_code(debugger):
    stop = debugger("break vbi", "continue")
    assert re.search(r"sample\.asm:38, in the VBI, frame \d+, scanline 25\d, cycle \d+", stop)
    assert re.search(r"A=\$\w\w X=", stop)
    assert re.search(r"#0 VBI at sample.asm:38\n +-- VBI at scanline 248.*interrupted.*\n#1 ", stop)
    assert debugger.frame_names[-1] == "LOOP"


def test_call_stack_shows_dli_nested_in_vbi(debugger):
    assert re.search(r"#0 DLI .*\n +-- DLI .*\n#1 VBI at sample.asm:4\d\n +-- VBI ", debugger("until dli", "where"))


def test_step_in_vbi_skips_dli_breakpoint(debugger):
    debugger("until slow", "break dli")
    initial_count, outputs = debugger.evaluate("bands"), []
    while debugger.current_line != "lda #0":
        outputs.append(debugger("step"))
    assert debugger.evaluate("bands") == initial_count + 1
    assert all("in the VBI" in output for output in outputs)
    assert sum("Passed breakpoint 1" in output for output in outputs) == 1


def test_step_in_main_program_skips_vbi(debugger):
    debugger("goto frame 20 scanline 247")
    initial_count = debugger.evaluate("ticks")
    for command in ["step", "stepi", "next"] * 12:
        assert "in the VBI" not in debugger(command)
    assert debugger.evaluate("ticks") == initial_count + 1


def test_step_past_handler_end_reports_cycles(debugger):
    debugger("until dli")
    entry_cycle = debugger.session.get_call_stack()[0].interrupt.cycle
    output = debugger("step 6")
    # pha 3, inc 5, lda 3, sta 4, pla 4, rti 6; the interrupt 7, and the OS's bit, bpl and jmp 11
    assert f"The DLI took {debugger.atari.cycles - entry_cycle} cycles" in output
    assert "25 in the program, 18 in the OS" in output
    assert debugger.frame_names[0] == "VBI"


def test_step_enters_nested_code(debugger):
    debugger("until loop")
    assert debugger.collect_lines(*["step"] * 15) == [
        *("jsr work", "ldy #0", "lda (pointer),y", "jsr leaf", "nop", "rts", "rts", "bump_twice twice"),
        *("bump :cell", "inc :cell", "lda :cell") * 2,
        "jmp loop",
    ]


def test_next_skips_nested_code_in_both_directions(debugger):
    debugger("until loop")
    lines = ["loop inc turns", "jsr work", "bump_twice twice", "jmp loop"]
    assert debugger.collect_lines("next", "next", "next") == lines[1:]
    assert debugger.collect_lines(*["reverse-next"] * 3) == lines[2::-1]


def test_reverse_finish_returns_to_call_site(debugger):
    debugger("until leaf")
    assert debugger.collect_lines("finish", "reverse-finish") == ["rts", "jsr work"]


def test_finish_rejects_outermost_frame(debugger):
    assert "outermost" in debugger("finish")


def test_os_is_entered_only_by_stepi(debugger):
    debugger("until sample.asm:19")
    assert debugger.collect_lines("step", "back") == ["mva #$C0 NMIEN", "jsr SETVBV"]
    assert "SETVBV in the OS at $E45C, called from START at sample.asm:19" in debugger("stepi")
    assert debugger.collect_lines("step") == ["mva #$C0 NMIEN"]


def test_step_treats_loop_within_line_as_one_step(debug_assembly):
    debugger = debug_assembly(" lda RTCLOK+2\n cmp:req RTCLOK+2\n nop\n jmp *")
    frame = debugger.atari.frame
    assert debugger.collect_lines("step 2", "step", "step") == ["nop", "jmp *", "jmp *"]
    assert debugger.atari.frame == frame + 1


def test_step_times_out_in_endless_loop(debug_assembly):
    assert "still looping after 50 frames" in debug_assembly(" lda:rne $600\n lda:req $600")("step 2")


def test_next_skips_routine_that_modifies_return_address(debug_assembly):
    debugger = debug_assembly(" jsr skip\n .byte 0\n nop\n jmp *\nskip pla\n tax\n pla\n pha\n inx\n txa\n pha\n rts")
    assert debugger.collect_lines("next") == ["nop"]


def test_call_stack_drops_abandoned_calls(debug_assembly):
    debugger = debug_assembly("top jsr one\none jsr two\ntwo ldx #$F0\n txs\n ldx #$FF\n txs\n jmp top")
    debugger("run 1", "until two")
    assert debugger.frame_names == ["TWO", "ONE", "TOP"]


def test_break_vbi_finds_handler_in_ram_under_os(debug_assembly):
    debugger = debug_assembly(
        " sei\n mva #0 NMIEN\n mva #$FE PORTB\n mva #$40 $C100\n mwa #$C100 $FFFA\n mva #$40 NMIEN\n jmp *"
    )
    assert "$C100  40        rti" in debugger("break vbi", "continue")


def test_binary_without_source_steps_by_instruction(sample_program, attach_debugger):
    debugger = attach_debugger(Atari(sample_program.xex))
    stop = debugger("break vbi", "continue", "step")
    assert "> $2046  20 5E 20  jsr $205E" in stop
    assert "> $2049" in debugger("next")
    assert "> $2046" in debugger("list", "reverse-next")


def test_jam_permits_only_reverse_execution(debug_assembly):
    debugger = debug_assembly(" nop\n inx\n .byte 2")
    assert "jammed" in debugger("continue")
    assert debugger("step").startswith("error: the CPU has jammed")
    assert "inx" in debugger("history")
    assert debugger.collect_lines("back 2") == ["inx"]


def test_program_exit_permits_only_reverse_execution(debug_assembly):
    debugger = debug_assembly(" nop\n rts")
    assert "returned to DOS" in debugger("step 5")
    assert "has ended" in debugger("step")
    assert debugger.collect_lines("back") == ["rts"]


def test_continue_stops_at_timeout(debugger):
    assert "Nothing stopped the program in 300 frames" in debugger("continue")
