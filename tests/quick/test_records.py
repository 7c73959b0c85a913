"""Records, and arrays of them."""

import pytest

TYPES = """
TYPE POINT
  SIGNED BYTE [ X, Y ]
ENDTYPE
TYPE ACTOR
  BYTE [ KIND ]
  RECORD POINT [ SPEED ]
  WORD [ SCORE ]
  BYTE ARRAY [ NAME(6) ]
ENDTYPE
"""


def test_record_fields_are_read_and_written(capture_output):
    source = """
    RECORD ACTOR [ HERO, ENEMY(200) ]
    BYTE [ I ]
    MAIN
      HERO.SPEED.X=-3
      FOR I=0 TO LEN(ENEMY)-1
        ENEMY(I).SCORE=(I*300)
        ENEMY(I).KIND+
        ENEMY(I).SPEED.Y+=HERO.SPEED.X
      NEXT
      ENEMY(I-I+7).NAME="GHOSTLY"
      ENEMY(7).NAME(1)='-'
      ?(ENEMY(199).SCORE," ",ENEMY.KIND(5)," ",ENEMY(9).SPEED.Y," ",ENEMY(7).NAME,ENEMY(8).NAME)
    ENDMAIN
    """
    assert capture_output(TYPES + source) == "59700 1 -3 G-OST"


def test_record_array_is_stored_as_parallel_arrays(run_program):
    atari = run_program(f"""{TYPES}
    RECORD ACTOR [ ENEMY(4)=[ [1,[-1,2],1000,"AB"], 2 OF [7] ], GRID(,2)=[ [[R],[R+10]] FOR R=1 TO 2 ] ]
    MAIN
    ENDMAIN
    """)
    assert atari.memory["ENEMY.KIND"] == bytes([1, 7, 7, 0])
    assert atari.memory["ENEMY.SPEED.X"] == [-1, 0, 0, 0]
    assert atari.memory["ENEMY.SCORE"] == [1000, 0, 0, 0]
    assert atari.memory["ENEMY.NAME"] == b"AB".ljust(24, b"\0")
    assert atari.memory["GRID.KIND"] == bytes([1, 11, 2, 12])


def test_record_assignment_copies_every_field_and_evaluates_indexes_once(capture_output):
    source = """
    RECORD ACTOR [ HERO=[5,[1,-2],999,[65,0,66]], ENEMY(3) ]
    BYTE [ CALLS ]
    MAIN
      ENEMY(.ADVANCE)=HERO
      ENEMY(ENEMY(2).KIND+2)=ENEMY(1)
      ENEMY(0).SPEED=ENEMY(2).SPEED
      ?(CALLS," ",ENEMY(2).SCORE," ",ENEMY(2).NAME(2)," ",ENEMY(0).SPEED.Y," ",ENEMY(0).KIND)
    ENDMAIN
    PROC ADVANCE
    OUT BYTE [ R ]
    BEGIN
      CALLS+
      R=CALLS
    ENDPROC
    """
    assert capture_output(TYPES + source) == "1 999 66 -2 0"


@pytest.mark.parametrize("classic", [False, True])
def test_record_parameters_are_copied_and_record_arrays_shared(start_program, classic):
    source = """
    RECORD POINT [ P(3)=[[1,2],[3,4]] ]
    MAIN
      .FLIP(P(1),P(2))
      .MOVE_ALL(P,10)
    ENDMAIN
    PROC FLIP
    IN RECORD POINT [ A ]
    OUT RECORD POINT [ B ]
    BEGIN
      B.X=-A.Y
      B.Y=A.X
      A.X=99
    ENDPROC
    PROC MOVE_ALL
    IN RECORD POINT [ ALL() ]
       BYTE [ DISTANCE ]
    LOCAL BYTE [ I ]
    BEGIN
      FOR I=0 TO LEN(ALL)-1
        ALL(I).X+=DISTANCE
      NEXT
    ENDPROC
    """
    atari = start_program(TYPES + source, classic=classic)
    atari.run(5)
    assert (atari.memory["P.X"], atari.memory["P.Y"]) == ([11, 13, 6], [2, 4, 3])


def test_record_field_is_a_name_in_inline_assembly(capture_output):
    source = "RECORD ACTOR [ E(3) ]\nMAIN\nASM\n ldx #2\n inc E.KIND,x\nENDASM\n?(E(2).KIND)\nENDMAIN"
    assert capture_output(TYPES + source) == "1"


def test_record_syntax_reserves_no_words(capture_output):
    source = """
    BYTE [ TYPE, RECORD, AT, SIN ]
    MAIN
      TYPE=1
      IF.ONE=TYPE AND.ONE THEN.SHOW
    ENDMAIN
    PROC ONE
    OUT BYTE [ R ]
    BEGIN
      RETURN 1
    ENDPROC
    PROC SHOW
    BEGIN
      ?(TYPE+RECORD+AT+SIN)
    ENDPROC
    """
    assert capture_output(source) == "1"


@pytest.mark.parametrize(
    ("declarations", "statement", "expected"),
    [
        ("RECORD ACTR [ A ]", "A.KIND=1", "there is no TYPE ACTR; did you mean ACTOR?"),
        ("RECORD ACTOR [ A ]", "A.KINF=1", "A.KINF is not declared; did you mean A.KIND?"),
        ("RECORD ACTOR [ A(2) ]", "?(A(1))", "A is a record; name a field, as in A(0).KIND"),
        ("RECORD ACTOR [ A ]", "A=A.SPEED", "expected one record of the TYPE ACTOR"),
        ("RECORD ACTOR [ A(2) ]", "A=A", "expected one record of the TYPE ACTOR"),
        ("RECORD POINT [ A=[1,2,3] ]", "", "the initial values of each POINT are a list: [X,Y]"),
        ("RECORD POINT [ A=$600 ]", "", "the initial values of each POINT are a list: [X,Y]"),
        ('RECORD POINT [ A(2)=[["AB"]] ]', "", "this value has 2 bytes, but its field has 1"),
        ("RECORD POINT [ A AT $600 ]", "", "the fields of A are not adjacent, so it has no address"),
        ("TYPE T\nRECORD T [ A ]\nENDTYPE\nRECORD T [ B ]", "", "the TYPE T contains itself"),
        ("TYPE T\nBYTE [ A=[1] ]\nENDTYPE", "", "the field A takes no address or initial value"),
        ("TYPE T\nBYTE [ A ]", "", "expected a block of fields, such as BYTE [ X, Y ], or ENDTYPE, found MAIN"),
        (
            "PROC P\nIN RECORD ACTOR [ A ]\nBEGIN\nENDPROC",
            "",
            "a record parameter is copied, so A.NAME cannot be an array; use IN and NAME()",
        ),
        (
            "RECORD POINT [ P ]\nPROC P\nLOCAL BYTE [ X ]\nBEGIN\nENDPROC",
            "",
            "P.X names both this variable and a record's field; rename the routine",
        ),
    ],
)
def test_record_error_is_reported_once(collect_errors, declarations, statement, expected):
    errors = collect_errors(f"{TYPES}{declarations}\nMAIN\n{statement}\nENDMAIN")
    assert [error.partition(": ")[2] for error in errors] == [expected]
