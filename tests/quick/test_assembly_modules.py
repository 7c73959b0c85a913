"""Assembly files that a program includes, and the music and font files that go with them."""

import json
import struct

import pytest

# Laid out like the RMT player: zero page and variables by `org *+n`, below a fixed entry address.
PLAYER = """
PLAYER equ $2100
 ift STEREOMODE==1
TRACKS equ 8
 els
TRACKS equ 4
 eif
 org $80
pointer org *+2
 org PLAYER-$100
state org *+TRACKS*60
 org PLAYER
start stx pointer
 sty pointer+1
 ldy #TRACKS*60
fill lda #$FF
 sta state-1,y
 dey
 bne fill
 lda (pointer),y
 sta RESULT
 rts
"""


@pytest.fixture
def write_file(tmp_path):
    return lambda name, content: (tmp_path / name).write_bytes(
        content.encode() if isinstance(content, str) else content
    )


def test_module_memory_and_zero_page_are_reserved(capture_output, write_file):
    write_file("player.a65", PLAYER)
    source = """
    INCLUDE [ player.a65 ]
    CONST [ STEREOMODE=0 ]
    BYTE ARRAY [ TUNE=[42], TABLE(200) ]
    BYTE [ RESULT, I, STATE ]
    WORD [ SUM ]
    MAIN
      SUM=1000
      CALL(0,LO(TUNE),HI(TUNE),START)
      FOR I=0 TO 199
        SUM+=TABLE(I)
      NEXT
      ?(RESULT," ",SUM," ",TRACKS," ",STATE," ",PLAYER)
    ENDMAIN
    """
    assert capture_output(source) == "42 1000 4 0 8448"


@pytest.mark.parametrize("classic", [False, True])
def test_module_without_org_is_relocated_and_shares_names(start_program, write_file, classic):
    write_file("first.asm", " .zpvar own .byte\nscratch = $81\ntwice asl @\n sta own\n sta scratch\n lda own\n rts\n")
    write_file(
        "second.asm",
        """ .zpvar mine .byte
entry ldy #STEP
 lda (SOURCE),y
 jsr twice
 sta TOTAL
 sta counter
 jsr REPORT
 jmp REPORT
counter .ds 1
 .align $100
table dta 1,2,3
""",
    )
    source = """
    INCLUDE [ first.asm, second.asm ]
    CONST [ STEP=1 ]
    BYTE [ TOTAL, COPY=COUNTER ]
    WORD [ SOURCE ]
    BYTE ARRAY [ RESULTS(3) ]
    MAIN
      SOURCE=TABLE
      CALL(0,0,0,ENTRY)
      RESULTS(0)=COPY
      RESULTS(1)=LO(TABLE)
      RESULTS(2)=MINE-OWN
    ENDMAIN
    PROC REPORT
    BEGIN
      TOTAL+
    ENDPROC
    """
    atari = start_program(source, classic=classic)
    atari.run(5)
    assert (atari.memory["TOTAL"], atari.memory["RESULTS"]) == (6, bytes([4, 0, 1]))


def test_module_equates_keep_variables_out_of_its_zero_page(compile_text, write_file):
    write_file("module.asm", "pointer = $80\ncount = $82\nentry lda (pointer),y\n sta count\n rts\n")
    program = compile_text("INCLUDE [ module.asm ]\nBYTE [ A ]\nMAIN\nA+\nCALL(0,0,0,ENTRY)\nENDMAIN")
    assert program.symbols["A"] == 0x83


def test_module_called_from_a_vbi_calls_the_clone_of_that_context(start_program, write_file):
    write_file("module.asm", "entry jmp SQUARE\n")
    atari = start_program("""
    INCLUDE [ module.asm ]
    WORD [ N=[300], IN_VBI, ERRORS, M=[7] ]
    MAIN
      VBI(TICK)
      REPEAT
        IF (M*M)<>49 THEN ERRORS+
      UNTIL 0
    ENDMAIN
    INTER TICK
    BEGIN
      CALL(0,0,0,ENTRY)
    ENDVBI
    PROC SQUARE
    BEGIN
      IN_VBI=(N*N)
    ENDPROC
    """)
    atari.run(60)
    assert (atari.memory["IN_VBI"], atari.memory["ERRORS"]) == (90000 & 0xFFFF, 0)


CALLBACK_PROGRAM = """INCLUDE [ ATARI.LIB, a.asm, b.asm ]
WORD [ POINTER, N=[300], RESULT ]
MAIN
  {main}
ENDMAIN
INTER TICK
BEGIN
  {vbi}
ENDVBI
PROC SQUARE
BEGIN
  RESULT=(N*N)
ENDPROC
PROC WRAPPER
BEGIN
  .SQUARE
ENDPROC
"""
CALL_FIRST, CALL_SECOND = "CALL(0,0,0,FIRST)", "CALL(0,0,0,SECOND)"


@pytest.fixture
def create_callback_program(write_file):
    def create_source(module, main, vbi, other_module=""):
        write_file("a.asm", module.replace("; ", "\n"))
        write_file("b.asm", other_module)
        return CALLBACK_PROGRAM.format(main=main, vbi=vbi).replace("; ", "\n")

    return create_source


@pytest.mark.parametrize(
    ("module", "main", "vbi"),
    [
        ("first rts; second jmp SQUARE", CALL_FIRST, CALL_SECOND),
        (" org $600; first rts; second bne done;  jsr SQUARE; done rts", CALL_FIRST, CALL_SECOND),
        ("first jmp done;  jmp SQUARE; done rts", CALL_FIRST, "CALL(0,0,0,FIRST+3)"),
        ("first jmp WRAPPER; second jmp SQUARE", CALL_FIRST, CALL_SECOND),
        ("first jmp SQUARE", "POINTER=FIRST", "CALL(0,0,0,POINTER)"),
        ("first jsr SQUARE;  jmp XITVBV", "CALL(7,HI(FIRST),LO(FIRST),ADR(SETVBV))", ""),
        ("first jmp SQUARE", "CDTMA2=FIRST", ""),
    ],
)
def test_module_calls_the_clone_of_the_calling_context(compile_text, create_callback_program, module, main, vbi):
    program = compile_text(create_callback_program(module, main, vbi))
    clone = program.symbols.get("SQUARE@VBI", program.symbols["SQUARE"])
    spans = [span for span in program.spans if span.is_code and span.location.path.endswith("a.asm")]
    assert clone.to_bytes(2, "little") in [span.data[1:] for span in spans]
    assert any(routine.name.endswith("@VBI") for routine in program.routines)


@pytest.mark.parametrize(
    ("module", "main", "vbi", "other_module"),
    [
        ("first jmp SQUARE", CALL_FIRST, CALL_FIRST, ""),
        (" org $600; first nop; second jmp SQUARE", CALL_FIRST, CALL_SECOND, ""),
        ("first jmp SQUARE", CALL_FIRST, CALL_SECOND, "second jmp first"),
        ("first jmp (vector); vector dta a(SQUARE)", CALL_FIRST, CALL_FIRST, ""),
        ("first jmp SQUARE; second jmp (vector); vector dta a(first)", CALL_FIRST, CALL_SECOND, ""),
        ("first jmp SQUARE", f"POINTER=FIRST; {CALL_FIRST}", "CALL(0,0,0,POINTER)", ""),
        ("first jmp done; second jmp SQUARE; done rts", "ASM;  jsr FIRST+3; ENDASM", CALL_SECOND, ""),
        ("first jmp SQUARE", f"CDTMA2=ADR(.SQUARE); {CALL_FIRST}", "", ""),
    ],
)
def test_module_call_in_two_contexts_is_an_error(
    collect_errors, create_callback_program, module, main, vbi, other_module
):
    assert collect_errors(create_callback_program(module, main, vbi, other_module)) == [
        "1:22: a.asm enters one copy of SQUARE, which may run in the contexts VBI and main; "
        "give each context its own entry and its own PROC that calls .SQUARE"
    ]


@pytest.mark.parametrize(
    ("module", "main"),
    [
        ("first lda #7;  ldx #>tick;  ldy #<tick;  jmp SETVBV; tick jsr SQUARE;  jmp XITVBV", CALL_FIRST),
        ("first mwa #tick CDTMA2; shared jmp SQUARE; tick jmp shared", CALL_FIRST),
        ("first mwa #SQUARE CDTMA2;  jmp SQUARE", CALL_FIRST),
        ("first jsr SQUARE;  rti", "ASM;  mwa #FIRST VDSLST; ENDASM"),
    ],
)
def test_module_call_in_own_handler_is_an_error(collect_errors, create_callback_program, module, main):
    assert collect_errors(create_callback_program(module, main, "")) == [
        "1:22: a.asm may call SQUARE from an interrupt handler that assembly installs; "
        "make the handler an INTER routine that CALLs the module"
    ]


def test_module_has_debug_information(compile_text, write_file, tmp_path):
    write_file("module.asm", "\n.proc entry\n rts\n.endp\n")
    program = compile_text("INCLUDE [ module.asm ]\nMAIN\nCALL(0,0,0,ENTRY)\nENDMAIN")
    assert program.span_at(program.symbols["ENTRY"]).location[:2] == (str(tmp_path / "module.asm"), 3)
    assert "ENTRY" in [routine.name for routine in program.routines]
    assert tmp_path / "module.asm" in program.files


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("entry\n lda MISSING", "", "2:6: MISSING is not defined"),
        (" org $600\nentry rts", " org $5FF\n .ds 2", "1:18: b.asm and a.asm both use $0600"),
        ("entry rts", "entry rts", "4:12: ENTRY is a label of several assembly modules"),
        ("entry rts\n run entry", "", "1:11: a.asm has a `run` line, but a program starts at MAIN"),
        (
            " org BUFFER\nentry rts",
            "",
            "1:11: the layout of a.asm depends on an address that the compiler chooses; give it an org",
        ),
    ],
)
def test_module_error_is_reported_once(collect_errors, write_file, first, second, expected):
    write_file("a.asm", first)
    write_file("b.asm", second)
    source = "INCLUDE [ a.asm, b.asm ]\nBYTE ARRAY [ BUFFER(9) ]\nMAIN\nCALL(0,0,0,ENTRY)\nENDMAIN"
    assert collect_errors(source) == [expected]


def create_rmt_module(origin):
    """Return a module with one used and one unused instrument and track, and a song that loops."""
    header = b"RMT4\x40\x06\x01\x01" + struct.pack("<4H", *(origin + offset for offset in (16, 20, 22, 26)))
    track = origin + 25
    tables = struct.pack("<2H4B", origin + 24, 0, track & 0xFF, 0, track >> 8, 0)
    return header + tables + b"IT\0\xff\xff\xff\xfe\0" + struct.pack("<H", origin + 26)


def create_rmt_file():
    module = create_rmt_module(0x4000)
    return struct.pack("<3H", 0xFFFF, 0x4000, 0x3FFF + len(module)) + module + b"\0\x50\x01\x50A\0"


def test_rmt_is_relocated_to_its_array(run_program, write_file):
    write_file("tune.rmt", create_rmt_file())
    atari = run_program("""
    BYTE ARRAY [ ONE=RMT("tune.rmt"), TWO=[ 0, RMT("tune.rmt") ] AT $60F0 ]
    WORD ARRAY [ TUNES=[ RMT("tune.rmt") ] ]
    MAIN
    ENDMAIN
    """)
    for address in (atari.memory.address("ONE"), 0x60F1, atari.memory["TUNES"][0]):
        expected = create_rmt_module(address)
        assert atari.memory[address : address + len(expected)] == expected


FIRST_FONT, SECOND_FONT = bytes(range(256)) * 4, bytes(range(255, -1, -1)) * 4
PROJECT = json.dumps({"Version": "2023", "Data": (FIRST_FONT + SECOND_FONT).hex().upper()})


@pytest.mark.parametrize(
    ("name", "content", "declaration", "expected"),
    [
        ("a.fnt", FIRST_FONT, 'F=FONT("a.fnt")', FIRST_FONT),
        ("A.FNT", b"\xff\xff\0\x40\xff\x43" + FIRST_FONT, 'F=FONT("a.fnt")', FIRST_FONT),
        ("a.fnt", FIRST_FONT, 'F(512)=FONT("a.fnt")', FIRST_FONT[:512]),
        ("a.fnt", FIRST_FONT[:512], 'F=FONT("a.fnt")', FIRST_FONT[:512] + bytes(512)),
        ("a.atrview", PROJECT.encode("utf-8-sig"), 'F=FONT("a.atrview")', FIRST_FONT),
        ("a.atrview", PROJECT, 'F=FONT("a.atrview",2,"solid.txt")', b"\xff" * 8 + SECOND_FONT[8:]),
    ],
    ids=["raw", "with a load header", "first half", "half a font", "project with a BOM", "second font and a drawing"],
)
def test_font_reads_binary_files(run_program, write_file, name, content, declaration, expected):
    write_file(name, content)
    write_file("solid.txt", "########\n" * 8)
    atari = run_program(f"BYTE ARRAY [ {declaration} ]\nMAIN\nENDMAIN")
    assert (atari.memory["F"], atari.memory.address("F") % len(expected)) == (expected, 0)


@pytest.mark.parametrize(
    ("name", "content", "call", "expected"),
    [
        ("a.fnt", bytes(1023), 'FONT("a.fnt")', "a.fnt has 1,023 bytes, but a font has 8 for each character"),
        ("a.fnt", FIRST_FONT, 'FONT("a.fnt") AT $6100', "F must start on a multiple of 1024"),
        ("a.atrview", "[]", 'FONT("a.atrview")', "a.atrview is not a FontMaker project"),
        ("a.atrview", PROJECT, 'FONT("a.atrview",3)', "the number of a font in a.atrview must be from 1 to 2, not 3"),
        ("a.rmt", "RMT4", 'RMT("a.rmt")', "a.rmt is not a Raster Music Tracker module"),
        ("a.rmt", create_rmt_file()[:30], 'RMT("a.rmt")', "a.rmt is truncated"),
    ],
    ids=["font size", "font address", "project", "font number", "no RMT header", "truncated RMT"],
)
def test_data_file_error_names_its_cause(collect_errors, write_file, name, content, call, expected):
    write_file(name, content)
    [error] = collect_errors(f"BYTE ARRAY [ F={call} ]\nMAIN\nENDMAIN")
    assert expected in error
