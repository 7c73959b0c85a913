"""Programs whose result depends on the linker's view of all routines, contexts and memory."""

import pytest

from retrokit import Atari, BuildError

IDLE = "REPEAT; UNTIL 0"
# The VBI makes one call, and MAIN makes another after it.
IN_TURN = (
    "BYTE [ STAGE ]; MAIN; VBI(FRAME); REPEAT; UNTIL STAGE; R={}; ENDMAIN; INTER FRAME; "
    "BEGIN; IF STAGE=0 THEN {}; STAGE=1; ENDVBI"
)
# Both contexts call ECHO all the time.
OVERLAPPING = (
    "BYTE [ V ]; MAIN; VBI(FRAME); REPEAT; IF .ECHO(1)<>1 THEN R=1; UNTIL 0; ENDMAIN; INTER FRAME; BEGIN; V=.ECHO(2); "
    "ENDVBI; PROC ECHO; IN BYTE [ N ]; OUT BYTE [ E ]; LOCAL {}; ENDPROC"
)
PRODUCTS = (
    "WORD [ A=[300], B=[7], C=[999], D ]; MAIN; {}; REPEAT; IF (A*B)<>2100 THEN R=1; "
    "UNTIL 0; ENDMAIN; PROC TICK; BEGIN; D=(C*C); {}; ENDPROC"
)
CASES = {
    "ABS keeps the sign": ("SIGNED BYTE [ DX=[2], DY=[-5] ]; MAIN; IF ABS(DX)-ABS(DY)<0 THEN R=1; ENDMAIN", 1),
    "difference of addresses": ("BYTE ARRAY [ T=[B-A,77], A(4), B(2)=A+2 ]; MAIN; R=T(1); ENDMAIN", 77),
    "placement before declaration": (
        "WORD [ MID=ADR(LOW)+1, LOW=$610 ]; MAIN; LOW=$1234; MID=LOW; R=MID; ENDMAIN",
        0x1234,
    ),
    "copy into zero page": ("BYTE [ N ]; BYTE ARRAY [ T=[33 OF 99] ]; MAIN; N=3; BMOVE(T,$80,33); R=N; ENDMAIN", 3),
    "CONTINUE skips a local's assignment": (
        IN_TURN.format(".TURNS(0)", ".TURNS(5)")
        + "; PROC TURNS; IN BYTE [ SET ]; OUT BYTE [ N ]; LOCAL BYTE [ LAST ]; "
        "BEGIN; N=0; REPEAT; N+; IF SET=0 THEN CONTINUE; LAST=SET; UNTIL N>=LAST; ENDPROC",
        5,
    ),
    "array element of an earlier call": (
        IN_TURN.format(".ADD_UP(1,20)", ".ADD_UP(0,10)") + "; PROC ADD_UP; IN BYTE [ SLOT, V ]; OUT BYTE [ TOTAL ]; "
        "LOCAL BYTE ARRAY [ PAST(2) ]; BEGIN; PAST(SLOT)=V; TOTAL=PAST(0)+PAST(1); ENDPROC",
        30,
    ),
    "initialized buffer": (OVERLAPPING.format('BYTE ARRAY [ T(4)="000" ]; BEGIN; FILL(T,3,N); E=T(0)'), 0),
    "array set on some paths": (
        OVERLAPPING.format("BYTE ARRAY [ T(2) ]; BEGIN; E=0; IF N THEN T(0)=N; IF N THEN E=T(0)"),
        0,
    ),
    "recursion by address": (
        "BYTE [ DEPTH, TOTAL ]; MAIN; .WALK; R=TOTAL; ENDMAIN; PROC WALK; BEGIN; DEPTH+; TOTAL=.LEVEL+.DEEPER; DEPTH-; "
        "ENDPROC; PROC LEVEL; OUT BYTE [ V ]; BEGIN; RETURN DEPTH; ENDPROC; PROC DEEPER; OUT BYTE [ V ]; BEGIN; "
        "IF DEPTH<2 THEN CALL(0,0,0,ADR(.WALK)); RETURN 0; ENDPROC",
        1,
    ),
    "PLAYER reads its pointer once": (
        "WORD [ SHAPE ]; BYTE ARRAY [ ART=[64 OF 1,64 OF 2] ALIGN 256 ]; MAIN; SHAPE=ART; R=PEEK(SHAPE)-1; VBI(FLIP); "
        "REPEAT; PLAYER($90,0,64,SHAPE); IF PEEK($9000)<>PEEK($903F) THEN R=1; UNTIL 0; ENDMAIN; "
        "INTER FLIP; BEGIN; SHAPE^=64; ENDVBI",
        0,
    ),
    "timer routine": (PRODUCTS.format("CDTMA2=ADR(.TICK); CDTMV2=1", "CDTMV2=1"), 0),
    "timer routine from a variable": (PRODUCTS.format("D=ADR(.TICK); CDTMA2=D; CDTMV2=1", "CDTMV2=1"), 0),
    "IRQ handler": (
        PRODUCTS.format("VTIMR1=ADR(.ON_IRQ); AUDF1=200; POKMSK|=1; IRQEN=POKMSK; STIMER=0", "")
        + "; PROC ON_IRQ; BEGIN; ASM; txa; pha; tya; pha; ENDASM; .TICK; ASM; pla; tay; pla; "
        "tax; pla; rti; ENDASM; ENDPROC",
        0,
    ),
    "IRQ handler shares a WORD": (
        "WORD [ W ]; MAIN; VTIMR1=ADR(.ON_IRQ); AUDF1=9; POKMSK|=1; IRQEN=POKMSK; STIMER=0; REPEAT; W=$1111; W=$2222; "
        "IF W MOD $1111 THEN R=1; UNTIL 0; ENDMAIN; PROC ON_IRQ; BEGIN; ASM; txa; pha; tya; pha; ENDASM; "
        "IF LO(W)<>HI(W) THEN R=2; W=$3333; ASM; pla; tay; pla; tax; pla; rti; ENDASM; ENDPROC",
        0,
    ),
    "indirect call in two contexts": (
        "WORD [ TARGET=[ADR(.CHECK)], A=[300], B=[7] ]; MAIN; VBI(FRAME); REPEAT; "
        "CALL(0,0,0,TARGET); UNTIL 0; ENDMAIN; "
        "INTER FRAME; BEGIN; CALL(0,0,0,TARGET); ENDVBI; PROC CHECK; BEGIN; IF (A*B)<>2100 THEN R=1; ENDPROC",
        0,
    ),
    "subtrahend is the index": (
        "BYTE ARRAY [ T=[9,9,9,50] ]; BYTE [ A=[1], B=[2] ]; MAIN; R=LO(T(A^B)-(A^B)); ENDMAIN",
        47,
    ),
    "invariant and scaled indexes of a split array": (
        "WORD ARRAY [ T=[(I*257) FOR I=0 TO 199] ]; BYTE [ N=[2] ]; MAIN; .ADD_UP; ENDMAIN; PROC ADD_UP; "
        "LOCAL BYTE [ I ] WORD [ S ]; BEGIN; S=0; FOR I=0 TO 4; S+=T(N)+T(N)+T(I*3); NEXT; R=S; ENDPROC",
        50 * 257,
    ),
    "signed shift whose high byte is the sign of another byte": (
        "BYTE [ B=[252] ]; SIGNED BYTE [ S=[10] ]; MAIN; R=((B^S)>>1); ENDMAIN",
        (252 ^ 10) >> 1,
    ),
    "JUMP into a loop": (
        "MAIN; .COUNT; ENDMAIN; PROC COUNT; LOCAL BYTE [ I ]; BEGIN; I=3; IF R=0 THEN JUMP(1); "
        "WHILE I<9; R+=I; -1; I+; WEND; ENDPROC",
        4 + 5 + 6 + 7 + 8,
    ),
}


def make_source(text):
    return f"INCLUDE [ ATARI.LIB ]; WORD [ R=1536 ]; {text}".replace("; ", "\n")


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=CASES)
def test_program_computes_expected_word(start_program, text, expected):
    atari = start_program(make_source(text))
    atari.run(60)
    assert (atari.memory["R"], atari.cpu.jammed) == (expected, False)


def test_polling_loop_with_store_detects_external_write(start_program):
    atari = start_program(make_source("BYTE [ C ]; MAIN; C=0; REPEAT; IF C=1 THEN C=0; UNTIL C=2; R=1; ENDMAIN"))
    atari.run(2)
    atari.memory["C"] = 2
    atari.run(2)
    assert atari.memory["R"] == 1


@pytest.mark.parametrize("origin", ["$2000", "$80"])
def test_org_into_own_variable_is_error(compile_text, origin):
    text = f"BYTE ARRAY [ T=[1,2] ]; BYTE [ I ]; MAIN; R=T(I); ASM; here = *;  org {origin};  org here; ENDASM; ENDMAIN"
    with pytest.raises(BuildError, match="holds the program's own"):
        compile_text(make_source(text))


def test_zeroed_array_is_cleared_but_not_stored(compile_text):
    program = compile_text(make_source("BYTE ARRAY [ T(3001)=[7], U=[9] ]; MAIN; ENDMAIN"))
    cleared = bytes(range(1, 256)) * 12
    dirty = b"\xff\xff\x00\x20" + (0x2000 + len(cleared) - 1).to_bytes(2, "little") + cleared + program.xex[2:]
    atari = Atari(type(program)(dirty), notify=lambda _: None)
    atari.run(10)
    assert len(program.xex) < 200
    assert atari.memory[program.symbols["T"] :][:3002] == b"\7" + bytes(3000) + b"\x09"


def test_program_under_basic_rom_switches_basic_off(compile_text):
    program = compile_text(
        f'MEMORY [ $9000 TO $AFFF ]; BYTE ARRAY [ T(4200) ]; MAIN; ?("HELLO"); {IDLE}; ENDMAIN'.replace("; ", "\n")
    )
    atari = Atari(program, basic="builtin")
    atari.run(10)
    assert "HELLO" in atari.screen.text()[0]
    assert not any(atari.memory["T"])


def test_label_of_other_assembly_block_is_explained(compile_text):
    text = "MAIN; ASM;  jsr SUB.go; ENDASM; ENDMAIN; PROC SUB; BEGIN; ASM; go nop; ENDASM; ENDPROC"
    with pytest.raises(BuildError, match="a label belongs to its ASM block"):
        compile_text(make_source(text))
