"""Each rule reports its faulty program, and accepts the corrected variant."""

import pytest

WAIT = "jsr next_frame"
HOLD_POINTER = "mwa #$4000 ptr / ldy #0 / fill: sta (ptr),y / iny / bne fill"
HOLD_POINTER_BRIEFLY = "mwa #$4000 ptr / ldy #0 / sta (ptr),y"
BORROW_POINTER = "mwa #$5001 ptr / ldy #0 / lda (ptr),y"
HOLD_BYTE = "inc count / lda count / sta work / ldx #20 / spin: dex / bne spin / adc work"
BORROW_BYTE = "lda RTCLOK+2 / sta work / asl @ / adc work"
SAVING_POINTER = "lda ptr / pha / lda ptr+1 / pha / {} / pla / sta ptr+1 / pla / sta ptr"
SUM = "pha / lda #9 / clc / adc #1 / sta COLBK / pla"
IN_DECIMAL = "sed / ldx #0 / spin: dex / bne spin / cld"
DELAY = "ldy #{} / outer: ldx #0 / inner: dex / bne inner / dey / bne outer"
LINES = "pha / :{} sta WSYNC / pla"
CLOSE_DLIS = ".byte $70,$70,$70,$C2,$00,$40,$82,2,2"
DLI_ON_EVERY_LINE = ".byte $70,$70,$70,$4C,$00,$40 / :30 .byte $8C"
TWO_VBIS = "first: jmp XITVBV / .align $100 / nop / second: jmp XITVBV"
SWAP_WORD = "mwa #$01FF count / mwa #$0200 count / inc work / lda work / lsr @ / scc / nop"
SHOW_WORD = "lda count / ldx count+1"
FLIP_WORD = "lda count / eor #$FF / sta count / sta count+1"
TIMER = "mwa #tick VTIMR1 / mva #200 AUDF1 / lda #$C1 / sta POKMSK / sta IRQEN"


def make_rule_case(rule, name, faulty, **fix):
    return pytest.param(rule, faulty, faulty | fix, id=f"{rule}: {name}")


RULE_CASES = [
    make_rule_case(
        "scratch", "pointer", {"main": HOLD_POINTER, "vbi": BORROW_POINTER}, vbi=SAVING_POINTER.format(BORROW_POINTER)
    ),
    make_rule_case("scratch", "byte", {"main": HOLD_BYTE, "vbi": BORROW_BYTE}, vbi=BORROW_BYTE.replace("work", "flag")),
    make_rule_case(
        "scratch",
        "half of a pointer is saved",
        {"main": HOLD_POINTER, "vbi": f"lda ptr / pha / {BORROW_POINTER} / pla / sta ptr"},
        vbi=SAVING_POINTER.format(BORROW_POINTER),
    ),
    make_rule_case(
        "scratch",
        "held for a whole frame",
        {"main": f"mva #42 work / {WAIT} / lda work", "vbi": BORROW_BYTE},
        vbi=f"lda work / pha / {BORROW_BYTE} / pla / sta work",
    ),
    make_rule_case(
        "scratch",
        "in a DLI",
        {"main": HOLD_BYTE, "dli": "sta work / lda #6 / sta COLBK / lda work"},
        dli="sta flag / lda #6 / sta COLBK / lda flag",
    ),
    make_rule_case(
        "scratch",
        "in an IRQ",
        {"setup": TIMER, "main": HOLD_BYTE, "data": f"tick: {BORROW_BYTE} / pla / rti"},
        main=f"sei / {HOLD_BYTE} / cli",
    ),
    make_rule_case(
        "scratch",
        "a DLI against a long VBI",
        {"vbi": f"mwa #$4000 ptr / {DELAY.format(12)} / lda (ptr),y", "dli": f"phr / {BORROW_POINTER} / plr"},
        vbi="mwa #$4000 ptr / lda (ptr),y",
    ),
    make_rule_case(
        "scratch",
        "a routine that changes itself",
        {"main": "lda #$40 / jsr clear", "vbi": "lda #$50 / jsr clear"}
        | {"data": "clear: sta store+2 / ldx #0 / store: sta $FF00,x / inx / bne store / rts"},
        vbi="",
    ),
    make_rule_case(
        "scratch",
        "lucky pointer",
        {"main": f"{WAIT} / {HOLD_POINTER_BRIEFLY}", "vbi": BORROW_POINTER},
        vbi=SAVING_POINTER.format(BORROW_POINTER),
    ),
    make_rule_case(
        "scratch",
        "lucky byte, cured by a lock",
        {"main": f"{WAIT} / {HOLD_BYTE}", "vbi": BORROW_BYTE},
        main=f"{WAIT} / inc flag / {HOLD_BYTE} / dec flag",
        vbi=f"lda flag / bne busy / {BORROW_BYTE} / busy:",
    ),
    make_rule_case(
        "scratch",
        "lucky, cured by CRITIC",
        {"main": f"{WAIT} / {HOLD_POINTER_BRIEFLY}", "vbi": BORROW_POINTER},
        main=f"{WAIT} / inc CRITIC / {HOLD_POINTER_BRIEFLY} / dec CRITIC",
    ),
    make_rule_case(
        "scratch",
        "lucky, cured by NMIEN",
        {"main": f"{WAIT} / {HOLD_POINTER_BRIEFLY}", "vbi": BORROW_POINTER},
        main=f"{WAIT} / mva #0 NMIEN / {HOLD_POINTER_BRIEFLY} / mva #$C0 NMIEN",
    ),
    make_rule_case(
        "scratch",
        "lucky once, before the first VBI",
        {
            "main": f"mwa #other VVBLKD / {HOLD_POINTER_BRIEFLY} / jmp *",
            "data": f"other: {BORROW_POINTER} / jmp XITVBV",
        },
        main=f"{HOLD_POINTER_BRIEFLY} / mwa #other VVBLKD / jmp *",
    ),
    make_rule_case("registers", "A", {"dli": "lda #6 / sta COLBK"}, dli="pha / lda #6 / sta COLBK / pla"),
    make_rule_case("registers", "X", {"dli": "pha / inx / pla"}, dli="stx flag / inx / ldx flag"),
    make_rule_case(
        "registers",
        "pulled in the wrong order",
        {"main": "lda #1 / ldx #2", "dli": "pha / txa / pha / pla / sta flag / pla / tax / lda flag"},
        dli="pha / txa / pha / pla / tax / pla",
    ),
    make_rule_case("stack", "a push too many", {"dli": "pha"}, dli="pha / pla"),
    make_rule_case("stack", "a pull too many", {"vbi": "pla"}, vbi="pha / pla"),
    make_rule_case("stack", "a DLI that ends as a VBI does", {"dli": "jmp XITVBV"}, dli="phr / jmp XITVBV"),
    make_rule_case("stack", "a VBI that ends with RTI", {"vbi": "rti"}, vbi="plr / rti"),
    make_rule_case("stack", "a VBI that ends with RTS", {"vbi": "rts"}, vbi="jsr more", data="more: rts"),
    make_rule_case("decimal", "sum", {"main": IN_DECIMAL, "dli": SUM}, dli=f"cld / {SUM}"),
    make_rule_case("vbi-overrun", "delay", {"vbi": DELAY.format(40)}, vbi=DELAY.format(15)),
    make_rule_case("dli-reentry", "delay", {"dli": LINES.format(12), "list": CLOSE_DLIS}, dli=LINES.format(4)),
    make_rule_case(
        "half-written",
        "VBI vector",
        {"main": "mwa #first VVBLKD / mwa #second VVBLKD", "data": TWO_VBIS},
        main="lda #7 / ldy #<first / ldx #>first / jsr SETVBV / lda #7 / ldy #<second / ldx #>second / jsr SETVBV",
    ),
    make_rule_case(
        "half-written",
        "word that a handler reads",
        {"main": SWAP_WORD, "vbi": SHOW_WORD},
        main=f"inc flag / {SWAP_WORD} / dec flag",
        vbi=f"lda flag / bne busy / {SHOW_WORD} / busy:",
    ),
    make_rule_case(
        "half-written",
        "word that a handler writes",
        {"main": f"{SHOW_WORD} / sta work / stx flag / :3 nop", "vbi": FLIP_WORD},
        main="again: ldx count+1 / lda count / cpx count+1 / bne again / sta work / stx flag",
    ),
    make_rule_case(
        "half-written",
        "a frame between the bytes",
        {"main": f"mva #$FF count / {WAIT} / mva #1 count+1 / mwa #$0200 count", "vbi": SHOW_WORD},
        main=f"{WAIT} / mwa #$01FF count / {WAIT} / mwa #$0200 count",
    ),
    make_rule_case(
        "half-written",
        "a frame between the reads",
        {"main": f"ldy count / {WAIT} / ldx count+1 / sty work / stx flag / :3 nop", "vbi": FLIP_WORD},
        main=f"{WAIT} / ldy count / ldx count+1 / sty work / stx flag / :3 nop",
    ),
    make_rule_case(
        "half-written",
        "half a vector that crashes",
        {"main": f"mva #>second VVBLKD+1 / {WAIT} / mva #<second VVBLKD", "data": f"{TWO_VBIS} / :255 .byte 2"},
        main=f"{WAIT} / mwa #second VVBLKD",
    ),
    make_rule_case(
        "list-boundary",
        "straight over",
        {"list": ".byte 1 / .word over / org list+$3FC / over: .byte $70,$70,$70,$70,$42,0,$40,2,2"},
        list=".byte 1 / .word over / org list+$3FC / over: .byte $70,1 / .word *+2 / .byte $42,0,$40,2,2",
    ),
    make_rule_case(
        "screen-boundary",
        "within a line",
        {"list": ".byte $70,$42 / .word $4FC0 / .byte 2,2"},
        list=".byte $70,$42 / .word $4F80 / .byte 2,2",
    ),
    make_rule_case(
        "screen-boundary",
        "between lines",
        {"list": ".byte $70,$42 / .word $5000-80 / .byte 2,2"},
        list=".byte $70,$42 / .word $5000-80 / .byte 2,$42 / .word $5000",
    ),
]


@pytest.mark.parametrize(("rule", "faulty", "correct"), RULE_CASES)
def test_rule_reports_only_faulty_variant(findings, rule, faulty, correct):
    found = findings(**faulty)
    assert found
    assert found[0].rule == rule
    assert found[0].error.location.location
    assert any(note.location.location for note in found[0].notes) or rule == "half-written"
    assert findings(frames=60, **correct) == []


IDIOMS = {
    "flag that the main program clears and polls": {
        "main": "mva #0 flag / poll: lda flag / beq poll",
        "vbi": "mva #1 flag / lda flag",
    },
    "counter that the main program starts": {
        "main": "mva #5 count / poll: lda count / bne poll",
        "vbi": "lda count / seq / dec count",
    },
    "value that the VBI works out for everyone": {
        "setup": "mva #15 work",
        "main": f"{WAIT} / lda work",
        "vbi": "lda RTCLOK+2 / sta work / lda work",
    },
    "result that the main program takes and clears": {
        "main": f"{WAIT} / lda work / mva #0 work",
        "vbi": "mva #0 work / inc work",
    },
    "index that the VBI resets for the DLI": {"vbi": "mva #0 count", "dli": "pha / inc count / lda count / pla"},
    "scratch of a VBI and a DLI that never meet": {"vbi": BORROW_BYTE, "dli": "sta work / lda #1 / lda work"},
    "pointer that the main program hands to the VBI": {
        "main": f"{WAIT} / mwa #$4000 ptr",
        "vbi": "ldy #0 / lda (ptr),y / inw ptr",
    },
    "turns taken by a flag": {
        "main": f"{HOLD_POINTER_BRIEFLY} / mva #1 flag / poll: lda flag / bne poll",
        "vbi": f"lda flag / beq idle / {BORROW_POINTER} / dec flag / idle:",
    },
    "zero page copied away and back": {
        "main": HOLD_POINTER,
        "vbi": f"ldx #$7F / save: mva $80,x $600,x / dex / bpl save / {BORROW_POINTER} / "
        "ldx #$7F / back: mva $600,x $80,x / dex / bpl back",
    },
    "chain of DLIs that changes only the low byte": {"dli": "pha / mva #<dli VDSLST / pla"},
    "word whose high byte stays the same": {"main": "mwa #$0101 count / mwa #$0102 count", "vbi": SHOW_WORD},
    "word that counts in step with the frame": {
        "main": f"{WAIT} / lda count / add #99 / scc / inc count+1 / sta count / dew ptr",
        "vbi": f"{SHOW_WORD} / lda (ptr),y",
    },
    "high byte set alone, and later the whole word": {
        "main": f"{WAIT} / mva #7 count+1 / {WAIT} / mwa #$0102 count / {WAIT} / mwa #$0304 count",
        "vbi": SHOW_WORD,
    },
    "two bytes that are neighbours": {
        "main": "inc across / inc down",
        "vbi": "lda across / ldx down",
        "data": "across: .byte 0 / down: .byte 0",
    },
    "DLI on every line": {"dli": "pha / txa / pha / lda VCOUNT / sta WSYNC / sta COLBK / pla / tax / pla"}
    | {"list": DLI_ON_EVERY_LINE},
    "DLI during a long VBI": {"vbi": DELAY.format(15), "dli": LINES.format(1)},
    "decimal mode of the handler's own": {"main": IN_DECIMAL, "dli": f"sed / {SUM}"},
    "VBI that starts the main loop again": {"vbi": "ldx #$FF / txs / jmp main"},
    "jump by RTS in a handler": {"vbi": "lda #>[on-1] / pha / lda #<[on-1] / pha / rts / on:"},
    "jump by RTI in a handler": {"vbi": "lda #>on / pha / lda #<on / pha / php / rti / on:"},
    "scrolling line whose unseen margin is over 4 KB": {"list": ".byte $70,$52 / .word $5000-46"},
}


@pytest.mark.parametrize("parts", IDIOMS.values(), ids=IDIOMS)
def test_checker_accepts_common_idiom(findings, parts):
    assert findings(frames=60, **parts) == []
