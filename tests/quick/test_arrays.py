"""Arrays of several dimensions, array parameters, SIN and COS, and data at a fixed address."""

import math
import random

import pytest


@pytest.mark.parametrize("shape", [(3, 5), (16, 16), (24, 40), (2, 300), (8, 16), (4, 3, 7)], ids=str)
@pytest.mark.parametrize("element_type", ["BYTE", "SIGNED WORD"])
def test_array_of_several_dimensions_is_row_major(run_program, shape, element_type):
    counters, dimensions = "IJK"[: len(shape)], ",".join(map(str, shape))
    loops = "\n".join(f"FOR {counter}=0 TO {length - 1}" for counter, length in zip(counters, shape, strict=True))
    indexes, ends = ",".join(counters), "NEXT\n" * len(shape)
    atari = run_program(f"""
    {element_type} ARRAY [ A({dimensions}), B({dimensions}) ]
    WORD [ I, J, K, N ]
    MAIN
      {loops}
        N+
        A({indexes})=N
      {ends}
      .COPY(A,B)
    ENDMAIN
    PROC COPY
    IN {element_type} ARRAY [ FROM(,{dimensions.partition(",")[2]}), INTO(,{dimensions.partition(",")[2]}) ]
    BEGIN
      {loops}
        INTO({indexes})=FROM({indexes})
      {ends}
    ENDPROC
    """)
    expected = [(number + 1) % (256 if element_type == "BYTE" else 65536) for number in range(math.prod(shape))]
    assert list(atari.memory["A"]) == list(atari.memory["B"]) == expected


def test_array_rows_are_padded_in_initializers(run_program):
    atari = run_program("""
    BYTE ARRAY [ A(3,3)=[ [1], 2 OF [2,3] ], B(,3)=[ "A", "BCD" ], C(,2)=[1,2,3] ]
    WORD ARRAY [ W(,2)=[ [ (Y*1000)+X FOR X=0 TO 1 ] FOR Y=1 TO 2 ] ]
    MAIN
    ENDMAIN
    """)
    assert atari.memory["A"] == bytes([1, 0, 0, 2, 3, 0, 2, 3, 0])
    assert (atari.memory["B"], atari.memory["C"]) == (b"A\0\0BCD", bytes([1, 2, 3, 0]))
    assert atari.memory["W"] == [1000, 1001, 2000, 2001]


def test_array_row_acts_as_an_array(capture_output):
    source = """
    BYTE ARRAY [ NAMES(3,4)=[ "ABCD", "EF" ] ]
    BYTE [ I=[2] ]
    MAIN
      NAMES(I)=NAMES(I-2)
      FILL(NAMES(1),3,'*')
      ?(NAMES(0)," ",NAMES(1)," ",NAMES(I)," ",LEN(NAMES),LEN(NAMES(0)),SIZEOF(NAMES))
    ENDMAIN
    """
    assert capture_output(source) == "ABCD *** ABC 3412"


@pytest.mark.parametrize("element_type", ["BYTE", "SIGNED BYTE", "WORD", "SIGNED WORD"])
def test_array_parameter_sorts_the_arrays_of_the_caller(run_program, element_type):
    rng, limit = random.Random(1), 1 << (8 if "BYTE" in element_type else 16)
    minimum = -limit // 2 if "SIGNED" in element_type else 0
    arrays = {name: [minimum + rng.randrange(limit) for _ in range(count)] for name, count in (("A", 5), ("B", 270))}
    atari = run_program(f"""
    {element_type} ARRAY [ A={arrays["A"]}, B={arrays["B"]} ]
    MAIN
      .SORT(A)
      .FORWARD(B)
    ENDMAIN
    PROC FORWARD
    IN {element_type} ARRAY [ ITEMS() ]
    BEGIN
      .SORT(ITEMS)
    ENDPROC
    PROC SORT
    IN {element_type} ARRAY [ ITEMS() ]
    LOCAL WORD [ I, J ]
          {element_type} [ ITEM ]
    BEGIN
      FOR I=1 TO LEN(ITEMS)-1
        ITEM=ITEMS(I)
        J=I
        WHILE J>0 AND ITEMS(J-1)>ITEM
          ITEMS(J)=ITEMS(J-1)
          J-
        WEND
        ITEMS(J)=ITEM
      NEXT
    ENDPROC
    """)
    assert {name: list(atari.memory[name]) for name in arrays} == {name: sorted(arrays[name]) for name in arrays}


def test_array_parameter_takes_text_and_rows(capture_output):
    source = """
    BYTE ARRAY [ NAMES(2,5), AFTER=[7] ]
    MAIN
      .STORE(NAMES(1),"TOO LONG")
      .STORE(NAMES(0),NAMES(1))
      .STORE(NAMES,"")
      ?(NAMES(1),AFTER(0))
    ENDMAIN
    PROC STORE
    IN BYTE ARRAY [ TARGET(), TEXT() ]
    BEGIN
      TARGET=TEXT
      ?(TARGET,LEN(TARGET)," ",LEN(TEXT))
    ENDPROC
    """
    assert capture_output(source) == "TOO 5 8|TOO 5 5|10 0|TOO 7"


def test_array_parameter_and_rows_work_in_the_original_dialect(start_program):
    source = """
    ARRAY [ PLAIN(3) ]
    BYTE ARRAY [ MAP(2,2) ]
    MAIN
      .MARK(PLAIN)
      .MARK(MAP(1))
      MAP(0,1)=PLAIN(1)
    ENDMAIN
    PROC MARK
    IN BYTE ARRAY [ A() ]
    BEGIN
      A(1)=LEN(A)
      A(0)=9
    ENDPROC
    """
    atari = start_program(source, classic=True)
    atari.run(5)
    assert (atari.memory["PLAIN"], atari.memory["MAP"]) == (bytes([9, 3, 0]), bytes([0, 3, 9, 2]))


def test_array_parameter_aliases_the_global_that_it_receives(capture_output):
    source = """
    WORD ARRAY [ A(4) ]
    MAIN
      ?(.SUM(A))
    ENDMAIN
    PROC SUM
    IN WORD ARRAY [ P() ]
    OUT WORD [ S ]
    LOCAL BYTE [ I ]
    BEGIN
      S=0
      FOR I=0 TO 3
        A(I)=1000
        P(I)+=I
        S+=A(I)
      NEXT
    ENDPROC
    """
    assert capture_output(source) == "4006"


def test_sin_and_cos_match_in_tables_and_at_run_time(run_program):
    atari = run_program("""
    SIGNED BYTE ARRAY [ TABLE=[ SIN(A,127) FOR A=0 TO 255 ], DEGREES=[ SIN(A,127,360) FOR A=-30 TO 90 STEP 60 ] ]
    BYTE ARRAY [ OFFSET=[ 100+COS(A,50,4) FOR A=0 TO 3 ] ]
    SIGNED WORD ARRAY [ SMALL(256), LARGE(256) ]
    BYTE [ I ]
    MAIN
      FOR I=0 TO 255
        SMALL(I)=SIN(I,127)
        LARGE(I)=COS(I-64,1000,64)
      NEXT
    ENDMAIN
    """)
    expected = [round(127 * math.sin(step * math.pi / 128)) for step in range(256)]
    assert atari.memory["TABLE"] == atari.memory["SMALL"] == expected
    assert atari.memory["LARGE"] == [round(1000 * math.cos(step * math.pi / 32)) for step in range(256)]
    assert (atari.memory["DEGREES"], list(atari.memory["OFFSET"])) == ([-64, 64, 127], [150, 100, 50, 100])


@pytest.mark.parametrize("address", [0x80, 0x600, 0x2000, 0x2010, 0x6FFE, 0xA000], ids=hex)
def test_at_loads_contents_and_the_program_avoids_them(run_program, address):
    atari = run_program(f"""
    BYTE ARRAY [ TABLE(6)=[ 1, 2, TABLE ] AT {address}, OTHER=[ 300 OF 9 ] ]
    WORD [ SUM ]
    MAIN
      SUM=TABLE(1)+OTHER(299)
    ENDMAIN
    """)
    assert atari.memory[address : address + 6] == bytes([1, 2, address & 0xFF, address >> 8, 0, 0])
    assert (atari.memory["SUM"], atari.program.warnings) == (11, ())


@pytest.mark.parametrize(
    ("declarations", "statement", "expected"),
    [
        ("BYTE ARRAY [ A(2,2) ]", "?(A(1)+1)", "A takes 2 indexes, not 1"),
        ("BYTE ARRAY [ A(2) ]", "A(1,1)=0", "A takes one index, not 2"),
        ("BYTE ARRAY [ A(2,2)=[[1,2,3]] ]", "", "this row has 3 elements, but the array's rows have 2"),
        ("BYTE ARRAY [ A(2,2)=[1,[2]] ]", "", "this row follows an incomplete one"),
        ("WORD ARRAY [ A(200,200) ]", "", "A has 80,000 bytes, more than the Atari's memory"),
        ("ARRAY [ A(2,2) ]", "", "a plain ARRAY takes one length; make A a BYTE ARRAY"),
        ("WORD ARRAY [ A(2,4) ]", ".P(A)", "M takes a BYTE ARRAY(,4), not a WORD ARRAY(,4)"),
        ("BYTE ARRAY [ A(2,5) ]", ".P(A)", "M takes a BYTE ARRAY(,4), not a BYTE ARRAY(,5)"),
        ("", ".P(5)", "M takes a BYTE ARRAY(,4)"),
        ("", ".P", ".P takes 1 argument (M), not 0"),
        ("", "?(SIN(1))", "as a function, SIN takes an angle, an amplitude and optionally a period"),
        (
            "BYTE [ A ]",
            "?(SIN(A,9,360))",
            "for an angle that is not constant, the period must be a power of two up to 256, not 360",
        ),
        ("BYTE ARRAY [ A=[1,2] AT $600, B=[3] AT $601 ]", "", "B and A both use $0601"),
        ("BYTE ARRAY [ A=[1,2] AT $BFFF ]", "", "A runs past the end of RAM at $BFFF"),
        ("BYTE [ A=$600 AT $601 ]", "", "A already has an address"),
    ],
)
def test_array_error_is_reported_once(collect_errors, declarations, statement, expected):
    errors = collect_errors(
        f"{declarations}\nMAIN\n{statement}\nENDMAIN\nPROC P\nIN BYTE ARRAY [ M(,4) ]\nBEGIN\nENDPROC"
    )
    assert [error.partition(": ")[2] for error in errors] == [expected]


def test_at_is_rejected_in_the_runtime_of_the_original_dialect(collect_errors):
    errors = collect_errors("BYTE [ A=[1] AT $4200 ]\nMAIN\nENDMAIN", classic=True)
    assert errors == ["1:8: A and the original dialect's runtime both use $4200"]


@pytest.mark.parametrize(
    ("declarations", "expected"),
    [
        ("BYTE [ LIVES=3 ]", "3 is the address of LIVES; an initial value is LIVES=[3], and this address is LIVES=$03"),
        ("WORD [ SCORE=0 ]", "0 is the address of SCORE"),
        ("SIGNED BYTE [ DX=-1 ]", "-1 is the address of DX; an initial value is DX=[-1]"),
        ("CONST [ FULL=200 ]\nBYTE [ FUEL=FULL ]", "200 is the address of FUEL"),
        ("BYTE [ LIVES=[3], FLAG=$03, TIMER=20, POINTER=203, BORDER=712 ]", None),
        ("CONST [ A ]\nBYTE [ ATRACT=77 ]", None),
    ],
)
def test_address_that_looks_like_a_value_gets_a_warning(compile_text, declarations, expected):
    warnings = compile_text(f"{declarations}\nMAIN\nENDMAIN").warnings
    assert [warning.message[: len(expected or "")] for warning in warnings] == [expected] * bool(expected)
