"""The features that QUICK did not have in 1989."""

import pytest

from retrokit.formats.xex import expand_startup_code

DECLARATIONS = """
CONST [ WIDTH=(HEIGHT*2), HEIGHT=20, LEFT=0, RIGHT, UP=8, DOWN ]
BYTE [ B, C, I, N, BORDER=712 ]
WORD [ W, V ]
SIGNED BYTE [ S ]
BYTE ARRAY [ SMALL=[10,20,30,40], BIG(600), HUGE(2000), NAME="abc" ]
WORD ARRAY [ ROW=[ BIG+(Y*WIDTH) FOR Y=0 TO 3 ], WORDS=[ "ONE", "TWO" ] ]
"""
ROUTINES = """
PROC NEXT_NUMBER
OUT BYTE [ COUNT ]
BEGIN
  RETURN COUNT+1
ENDPROC

PROC GCD
IN WORD [ X, Y ]
OUT WORD [ RESULT ]
BEGIN
  IF Y=0 THEN RETURN X
  RETURN .GCD(Y,X MOD Y)
ENDPROC
"""


def make_source(statements):
    return f"{DECLARATIONS}MAIN\n{statements}\nENDMAIN\n{ROUTINES}".replace("; ", "\n")


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("?(WIDTH,RIGHT,DOWN,LEN(ROW),LEN(NAME),(60000*4/8),-3)", "40194430000-3"),
        ("?(%101,%.#.#,'A',SCR'A',PEEK(SCR\"AB\"+$40))", "55653397"),
        ("B=255; ?(B+1>B,LO(B+1)>B,1+2<<3|1,(2+3*4))", "102514"),
        ("B=3; C=5; ?(B-C<0,SIGNED(B-C)<0,ABS(B-C),MIN(B,C),MAX(B,C))", "01235"),
        ("S=-7; B=200; ?(S/2,S MOD 2,S>>1,S<B,SIGNED(B))", "-3-1-41-56"),
        ("S=-1; ?(SMALL(S+1),SMALL(2+S)); I=4; ?(SMALL(I-1))", "1020|40"),
        ("?(ROW(2)-BIG,PEEK(WORDS(1)+1))", "8087"),
        ("W=599; BIG(W)=7; BIG(W)+; BIG(W-300)=BIG(W)<<1; ?(BIG(599),BIG(299))", "816"),
        ("FOR I=0 TO 255; W+; NEXT; FOR I=7 TO 0 STEP -1; V+=I; NEXT I; ?(W,V)", "25628"),
        ("FOR I=0 TO N-1; ?(1); NEXT; FOR W=0 TO V-1; ?(2); NEXT; FOR I=N-1 TO 0 STEP -1; ?(3); NEXT; ?(4)", "4"),
        ("FOR I=N TO LEFT-1; ?(1); NEXT; FOR I=0 TO N-1-B; ?(2); NEXT; ?(3)", "3"),
        ("N=2; FOR I=1 TO N; N=9; ?(I);; NEXT; FOR I=200 TO 255 STEP 30; ?(I);; NEXT", "12200230"),
        ("V=65535; FOR W=65533 TO V; B+; NEXT; FOR S=1 TO -1 STEP -1; ?(S);; NEXT; ?(B)", "10-13"),
        ("FOR I=0 TO 9; IF I&1 THEN CONTINUE; IF I=6 THEN EXIT; ?(I);; NEXT; ?(I)", "0246"),
        ("FOR W=1 TO 1500; HUGE(W)=3; NEXT; FOR W=0 TO 1999; V+=HUGE(W); NEXT; ?(V,HUGE(0),HUGE(1500))", "450003"),
        ("V=HUGE+5; FOR W=200 TO 599; BIG(W)=W; POKE(V+W,BIG(W)+1); NEXT; ?(HUGE(205),HUGE(604))", "20188"),
        ("FILL(BIG+1,598,9); W=513; FILL(HUGE,W,2); ?(BIG(0),BIG(1),BIG(598),BIG(599),HUGE(512),HUGE(513))", "099020"),
        (
            "FOR W=0 TO 599; HUGE(W)=W; NEXT; BMOVE(HUGE,HUGE+3,600); ?(HUGE(3),HUGE(602))"
            "; BMOVE(HUGE+4,HUGE,599); ?(HUGE(598))",
            "087|87",
        ),
        ("?(.NEXT_NUMBER+.NEXT_NUMBER-.NEXT_NUMBER,.GCD(48,.GCD(90,36)))", "06"),
        ("IF B AND .NEXT_NUMBER THEN C=1; IF NOT B OR .NEXT_NUMBER THEN C=2; ?(C,.NEXT_NUMBER)", "21"),
        ("WHILE .NEXT_NUMBER<3 AND; B<9; B+; WEND; ?(B)", "2"),
        ("SMALL(.NEXT_NUMBER)+=.NEXT_NUMBER; ?(SMALL(1),.NEXT_NUMBER+(.NEXT_NUMBER=4))", "224"),
        ("FOR I=0 TO 3; SELECT I; CASE 0,3; ?(1);; CASE 1 TO 1; ?(2);; ELSE; ?(3);; ENDSELECT; NEXT", "1231"),
        ("IF HEIGHT=0; ?(1); ELSEIF B; ?(2); ELSEIF HEIGHT; ?(3); ELSE; ?(4); ENDIF", "3"),
        ("BORDER(1)=5; ?(PEEK(713),ADR(SMALL(2))-SMALL)", "52"),
        ("W=ADR(.NEXT_NUMBER); CALL(0,0,0,W); CALL(0,0,0,ADR(.NEXT_NUMBER)); ?(.NEXT_NUMBER)", "3"),
        ('OPEN(1,4,0,"D:NONE"); ?(STATUS(1))', "170"),
        (
            "W=SMALL; B=1; ASM; ldy #3; again: lda (W),y; sta BIG,y; dey; bpl again"
            "; jsr .NEXT_NUMBER; mva #HEIGHT B; ENDASM; ?(BIG(3),B,.NEXT_NUMBER)",
            "40202",
        ),
    ],
)
def test_extended_statement_prints_expected_output(capture_output, statements, expected):
    assert capture_output(make_source(statements)) == expected


@pytest.mark.parametrize(
    ("loop", "iteration_count"),
    [
        ("FOR I=0 TO B-2", 0),
        ("FOR W=0 TO B-2", 0),
        ("FOR W=0 TO V-3", 0),
        ("FOR W=B-V TO 0 STEP -1", 0),
        ("FOR W=0 TO V-B", 2),
        ("FOR W=65530 TO 65535-(V-2)", 6),
        ("FOR W=HIGH TO HIGH+(HIGH-$9FFE)", 3),
        ("FOR I=0 TO S", 0),
        ("FOR W=0 TO V-S", 4),
    ],
)
def test_for_loop_bounds_do_not_wrap(capture_output, loop, iteration_count):
    declarations = "BYTE [ I, B=[1] ]\nWORD [ W, N, V=[2], HIGH=[$A000] ]\nSIGNED BYTE [ S=[-1] ]"
    assert capture_output(f"{declarations}\nMAIN\n{loop}\nN+\nNEXT\n?(N)\nENDMAIN") == str(iteration_count)


def test_library_overlay_array_has_symbol(tmp_path, compile_text):
    (tmp_path / "map.qik").write_text("BYTE ARRAY [ FENCED(200), MAP(100)=FENCED+64 ]")
    symbols = compile_text("INCLUDE [ map.qik ]\nMAIN\nPOKE(MAP+3,1)\nENDMAIN").symbols
    assert symbols["MAP"] == symbols["FENCED"] + 64


def test_initializer_generates_no_code(compile_text):
    program = compile_text('BYTE ARRAY [ A=[ 2 OF [1,-1], WORD($1234), SCR"A", A ] ALIGN 256 ]\nMAIN\nENDMAIN')
    assert program.segments[:2] == ((0x2000, b"\1\xff\1\xff\x34\x12\x21\0\x20"), (0x2009, b"\x60"))


def test_xex_starts_with_segment_that_overwrites_dos_menu(compile_text):
    program = compile_text("BYTE [ B ]\nMAIN\nB+\nENDMAIN")
    assert [segment.address for segment in program.segments] == [0x2000, 0x80, 0x2E0]


def test_layout_obeys_memory_and_alignment_constraints(compile_text):
    symbols = compile_text("""
        MEMORY [ $3001 TO $6FFF, $600 TO $6FF ]
        BYTE ARRAY [ PM(2048) ALIGN 2048, SHIP(256)=PM+$400, SCREEN(3000) WITHIN 4096, SMALL(200) ]
        MAIN
        ENDMAIN
    """).symbols
    assert (symbols["PM"], symbols["SHIP"], symbols["SCREEN"], symbols["SMALL"]) == (0x3800, 0x3C00, 0x4000, 0x600)


def test_zero_page_allocation_avoids_fixed_addresses(run_program):
    atari = run_program(
        "BYTE [ MINE=$80, B ]\nWORD [ W ]\nMAIN\nMINE=7\nPOKE($81,8)\nW=$600\nB=3\nPOKE(W+(B*B),1)\nENDMAIN"
    )
    assert (atari.memory[0x80:0x82], atari.memory[0x609]) == (b"\7\x08", 1)


def test_indexed_zero_page_address_does_not_wrap(run_program):
    assert run_program("BYTE [ I=[200] ]\nMAIN\nPOKE($70+I,9)\nENDMAIN").memory[0x138] == 9


def test_defines_override_or_add_constants(capture_output):
    assert capture_output("CONST [ A=1, B=A+1 ]\nMAIN\n?(B,C)\nENDMAIN", defines={"a": 5, "C": -1}) == "6-1"


def test_unused_define_is_warned(compile_text):
    source = "CONST [ LIVES=1 ]\nMAIN\nASM\n lda #shade\nENDASM\nENDMAIN"
    (warning,) = compile_text(source, defines={"lives": 2, "SHADE": 3, "LIVE": 4}).warnings
    assert warning.message == "-D defines LIVE, which the program never uses; did you mean LIVES?"


@pytest.fixture
def library_directory(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "Mine.lib").write_text(
        "INCLUDE [ mine.lib ]\nBYTE ARRAY [ SPARE(9) ]\n"
        "PROC HELLO\nBEGIN\n?(TIMES,PEEK(ADR(SAVMSC))=LO(SAVMSC))\n.HOOK\nENDPROC\n"
        "PROC HOOK\nBEGIN\n?(0)\nENDPROC\nPROC UNUSED\nBEGIN\nSPARE(0)=1\nENDPROC\n"
    )
    return tmp_path / "lib"


LIBRARY_CLIENT = (
    "INCLUDE [ D1:MINE.LIB, atari.lib ]\nCONST [ TIMES=3 ]\nMAIN\n.HELLO\nENDMAIN\nPROC HOOK\nBEGIN\n?(9)\nENDPROC"
)


def test_include_resolves_library_in_search_directory(library_directory, capture_output):
    assert capture_output(LIBRARY_CLIENT, include_dirs=[library_directory]) == "31|9"


def test_linker_omits_unused_library_symbols(library_directory, compile_text):
    symbols = compile_text(LIBRARY_CLIENT, include_dirs=[library_directory]).symbols
    assert not {"SPARE", "UNUSED", "QUICK.MULTIPLY"} & set(symbols)


def test_polling_loop_detects_external_write(start_program):
    atari = start_program("BYTE [ GO ]\nMAIN\nGO=0\nREPEAT\nUNTIL GO=1\nENDMAIN")
    atari.run(2)
    atari.memory["GO"] = 1
    atari.run(2)
    assert atari.status == "ended"


def test_hardware_register_is_read_once_per_occurrence(start_program):
    atari = start_program(
        "BYTE [ RANDOM=$D20A, B ]\nBYTE ARRAY [ A(256) ]\nMAIN\nB=MIN(RANDOM,9)+(RANDOM*5)\nA(RANDOM)+=3\nENDMAIN"
    )
    assert atari.program.xex.count(b"\x0a\xd2") == 3


def test_symbols_include_asm_labels_and_library_fixed_addresses(tmp_path, compile_text):
    (tmp_path / "a.lib").write_text("BYTE [ LATE=$B205 ]\nBYTE ARRAY [ T=\n[ 1 ] ]\nBYTE [ INSIDE=ADR(LATE)+1 ]")
    program = compile_text(
        "INCLUDE [ a.lib ]\nMAIN\nIF ADR(INSIDE) THEN UNSIGN\n"
        "ASM\nnop\nhere: nop\n.proc inner\nrts\n.endp\nENDASM\nENDMAIN"
    )
    assert dict(program.symbols) == {
        "LATE": 0xB205,
        "INSIDE": 0xB206,
        "MAIN": 0x2000,
        "MAIN.HERE": 0x2001,
        "MAIN.INNER": 0x2002,
    }
    assert [routine[:3] for routine in program.routines] == [
        ("MAIN", 0x2000, 0x2002),
        ("MAIN.INNER", 0x2002, 0x2003),
        ("MAIN", 0x2003, 0x2004),
    ]


@pytest.fixture
def program(compile_text):
    return compile_text(make_source("B=(C*I); ?(B)"))


def test_debug_info_maps_every_byte_to_source(program):
    segments = expand_startup_code(program.segments)
    assert all(program.span_at(address + offset) for address, data in segments for offset in range(len(data)))


def test_debug_info_describes_variables(program):
    assert [tuple(program.variables[name])[1:4] for name in ("S", "ROW", "GCD.X")] == [
        (1, None, True),
        (2, 4, False),
        (2, None, False),
    ]


def test_debug_info_describes_routines(program):
    gcd = next(routine for routine in program.routines if routine.name == "GCD")
    assert {program.span_at(address).location.line for address in range(gcd.start, gcd.end)} == {22, 23, 24}
    assert {routine.kind for routine in program.routines} == {"main", "proc", "runtime"}
