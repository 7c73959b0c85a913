"""BASIC's expressions, statements and errors. In a case, `|` separates the lines that are typed."""

import math
import operator
import random
from decimal import ROUND_DOWN, Context, Decimal

import pytest

MANY_VARIABLES = "|".join(f"V{index}={index}" for index in range(100))


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("1+2*3-4/2", "5"),
        ("1-2-3", "-4"),
        ("2*(3+4)^2", "98"),
        ("-2^2", "4"),
        ("2^3^2", "64"),
        ("(-2)^3", "-8"),
        ("3^20", "3486784401"),
        ("2^-2", "0.25"),
        ("0^0;0^2.5", "10"),
        ("NOT 1=2;NOT 0 AND 0;1 OR 0 AND 0", "101"),
        ("1<2;2<1;-1<-2;-2<-1;0<-1;-1<0;1<>1;1<=1;2>=3;100>99.5", "1001010101"),
        ('"A"<"B";"A"<"AB";"B">"AB";""="";"A"<>"A"', "11110"),
        ('1+"A"="A"', "2"),
        ("INT(-1.5);INT(1.5);INT(-.001);INT(1E12)", "-21-11E+12"),
        ("ABS(-2);SGN(-3);SGN(0);-0", "2-100"),
        ('LEN(STR$(-1.5));CHR$(65);ASC("A");VAL(" 12X")', "4A6512"),
        ("SQR(144);SQR(.25);SQR(0)", "120.50"),
        ("STICK(0);STRIG(1);PADDLE(0);PTRIG(0)", "1512281"),
        ("1+(" * 12 + "1" + ")" * 12, "13"),
    ],
)
def test_expression_has_value(run_basic, expression, expected):
    assert run_basic("?" + expression) == expected


def generate_expression(rng, depth):
    """Return a random expression over A to D, which is valid in both BASIC and Python."""
    if not depth:
        return rng.choice(["A", "B", "C", "D", str(rng.randrange(9))])
    left, right = (generate_expression(rng, rng.randrange(depth)) for _ in range(2))
    return rng.choice(["{}+{}", "{}-{}", "{}*{}", "({}+{})", "-({}-{})", "ABS({}-{})"]).format(left, right)


@pytest.mark.parametrize("earlier_lines", [[], MANY_VARIABLES.split("|")], ids=["near", "far"])
def test_random_expressions_match_python(run_basic, earlier_lines):
    rng = random.Random(1)
    expressions = [generate_expression(rng, 5) for _ in range(40)]
    values = {"A": 3, "B": -7, "C": 12, "D": 100, "ABS": abs}
    lines = [f'X={expression}:?X;" ";' for expression in expressions]
    output = run_basic(*earlier_lines, "10 A=3:B=-7:C=12:D=100", *(f"{20 + n} {s}" for n, s in enumerate(lines)), "RUN")
    assert output.replace(" ", "") == "".join(str(eval(expression, values)) for expression in expressions)


def truncate_number(number):
    """Return `number` with the nine or ten digits that five bytes hold."""
    return Context(prec=9 + number.adjusted() % 2, rounding=ROUND_DOWN).plus(number)


@pytest.mark.parametrize(("symbol", "function"), [("*", operator.mul), ("/", operator.truediv)])
def test_product_truncates_the_exact_result(run_basic, symbol, function):
    rng = random.Random(4)
    for _ in range(10):
        numbers = [Decimal(rng.randrange(-(10**digits), 10**digits)).scaleb(-3) for digits in range(1, 10)] * 2
        pairs = [(number, rng.randrange(1, rng.choice([10, 100, 9999]))) for number in numbers]
        output = run_basic(*(f"{index} ?{a}{symbol}{b}" for index, (a, b) in enumerate(pairs)), "RUN")
        assert list(map(Decimal, output.split())) == [truncate_number(function(*pair)) for pair in pairs]


def test_sqr_truncates_the_exact_root(run_basic):
    rng = random.Random(2)
    for _ in range(30):
        number = Decimal(rng.randrange(10**8)).scaleb(rng.randrange(-30, 20))
        assert Decimal(run_basic(f"?SQR({number})", frames=5)) == truncate_number(number.sqrt())


@pytest.mark.parametrize(
    ("name", "function"),
    [("SIN", math.sin), ("COS", math.cos), ("ATN", math.atan), ("EXP", math.exp), ("1.5^", lambda x: 1.5**x)],
)
def test_function_is_accurate(run_basic, name, function):
    arguments = [index * 0.73 for index in range(-10, 11)]
    output = run_basic(f"FOR I=-10 TO 10:?{name}(I*.73):NEXT I", frames=100)
    assert list(map(float, output.split())) == pytest.approx(list(map(function, arguments)), rel=1e-7, abs=1e-7)


def test_rnd_is_spread_below_one(run_basic):
    output = run_basic(
        "DIM N(4):FOR I=1 TO 400:R=INT(RND(0)*4):N(R)=N(R)+1:NEXT I:FOR I=0 TO 3:?N(I):NEXT I", frames=200
    )
    counts = list(map(int, output.split()))
    assert sum(counts) == 400
    assert min(counts) > 65


def test_peek_returns_every_byte(run_basic):
    assert run_basic("FOR I=0 TO 255:POKE 1536,I:N=N+(PEEK(1536)=I):NEXT I:?N", frames=60) == "256"


@pytest.mark.parametrize(
    ("start", "limit", "step"),
    [(98, 102, 1), (3, -3, -2), (-2, 2, 1), (0.5, 3, 1), (9950, 10100, 60), (1, 2, 0.25), (5, 1, 1), (1, -1, 1)],
)
def test_for_visits_each_value_and_at_least_one(run_basic, start, limit, step):
    is_in_range = operator.le if step > 0 else operator.ge
    expected = [start, *(value for index in range(1, 9) if is_in_range(value := start + index * step, limit))]
    output = run_basic(f"FOR I={start} TO {limit} STEP {step}:?I:NEXT I")
    assert list(map(float, output.split())) == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("DEG:?SIN(90);COS(90);ATN(1):RAD:?COS(0)", "1045 1"),
        ('DIM A$(5):A$="ABCDEFG":?A$,A$(2),A$(2,3)', "ABCDE BCDE BC"),
        ('DIM A$(5):A$="ABCDE":A$(3,3)="XY":?A$:A$(2)="Z":?A$', "ABXDE AZ"),
        ('DIM A$(300):A$="X":A$(300)="X":A$(2)=A$:?A$(298);LEN(A$)', "XXX300"),
        ('DIM A$(300),B$(300):A$(300)="X":B$=A$:?A$=B$:B$(300)="Y":?A$<B$', "1 1"),
        ("DIM B(2,3):FOR I=0 TO 11:B(INT(I/4),I-4*INT(I/4))=I:NEXT I:?B(2,3),B(1,2),B(1)", "11 6 4"),
        ("A=1:DIM B(1):CLR:DIM B(2):?A", "0"),
        ("10 GOSUB 30:?2:END|30 FOR I=1 TO 5:IF I=2 THEN RETURN|40 ?1:NEXT I|RUN", "1 2"),
        ("10 GOSUB 20:?2:END|20 GOSUB 30:?1|30 POP:RETURN|RUN", "2"),
        ("10 ON 0 GOTO 1:ON 3 GOTO 1,2:ON 1.6 GOSUB 1,30:?9:END|30 ?2:RETURN|RUN", "2 9"),
        ("10 A=30:GOTO A|20 ?1|30 IF 0 THEN ?3:?4|40 IF 1 THEN 60:?5|60 ?6|RUN", "6"),
        ("1 GOTO 129|128 ?2:GOTO 257|129 ?1:GOTO 128|257 ?3|RUN", "1 2 3"),
        ("10 FOR I=1 TO 2:FOR J=1 TO 9:NEXT I:?I;J|RUN", "31"),
        ("10 FOR I=1 TO 2:N=N+1:IF N<99 THEN 10|20 ?PEEK(144)-PEEK(142)|RUN", "16"),
        ("10 TRAP 20:?1/0|20 ?PEEK(195),PEEK(186):?1/0|RUN", "11 10 ERROR- 11 AT LINE 20"),
        ("10 STOP:?1|20 ?2|RUN|CONT", "STOPPED AT LINE 10 2"),
        ("10 GOSUB 20:?1:END|20 STOP|RUN|5 X=1|RETURN", "STOPPED AT LINE 20 1"),
        ("10 DATA 1,A B,|20 ?:DATA 2|DIM A$(9):READ A,A$:?A;A$:READ A$,B:?LEN(A$);B", "1A B 02"),
        ("10 DATA 1|20 DATA 2|RESTORE 15:READ A:RESTORE:READ B:?A;B", "21"),
        ("10 DIM A$(9):INPUT A,B,A$,:?A+B;A$|RUN|1,2|X,Y", "??3X,Y"),
        ("10 INPUT #16,A:?A|RUN|7", "7"),
        ('OPEN #1,8,0,"D:X":?#1;12:PUT #1,65:CLOSE #1|OPEN #1,4,0,"D:X":INPUT #1,A:GET #1,B:?A;B', "1265"),
        ('OPEN #1,8,0,"D:X":?#1;"AB":CLOSE #1|OPEN #1,4,0,"D:X":POINT #1,0,1:GET #1,C:NOTE #1,A,B:?C;A;B', "6602"),
        ('OPEN #1,4,0,"K:":STATUS #1,A:?A', "1"),
        ("GR.7:C.2:PL.9,9:DR.9,0:LOC.9,5,A:LOC.8,5,B:GR.0:?A;B", "20"),
        ("SETCOLOR 1,3,6:?PEEK(709)", "54"),
        ('?USR(ADR("hh\x85\xd5h\x85\xd4hh`"),1000,USR(ADR("h`")))+1', "1001"),
        ('10 POSITION 2,4:?"30 ?7":?"CONT":POSITION 2,0:POKE 842,13:STOP|20 POKE 842,12:?CHR$(125)|RUN', "7"),
    ],
)
def test_statements_print(run_basic, lines, expected):
    assert run_basic(*lines.split("|")) == expected


def test_print_comma_leaves_at_least_two_spaces(start_basic, read_output):
    rows = read_output(start_basic('?1,2:?"12345678",1:?"123456789",1:POKE 201,4:?1,2'))
    assert rows == ["1         2", "12345678  1", "123456789           1", "1   2"]


def test_sound_writes_pokey(start_basic):
    memory = start_basic("SOUND 1,121,10,8").memory
    assert (memory.get_written("AUDF2"), memory.get_written("AUDC2")) == (121, 0xA8)


@pytest.mark.parametrize(
    ("lines", "number"),
    [
        ("DIM A$(30000),B$(30000)", 2),
        ("10 GOSUB 10|RUN", 2),
        ("POKE 1536,256", 3),
        ("?SQR(-1)", 3),
        ("?(-2)^.5", 3),
        ("SOUND 4,0,0,0", 3),
        ("|".join(f"1 V{index}=0" for index in range(129)), 4),
        ('DIM A$(5):A$="AB":?A$(1,3)', 5),
        ('DIM A$(5):A$(0)="X"', 5),
        ("READ A", 6),
        ("GOTO 40000", 7),
        ("DIM A$(40000)", 7),
        ("10 DATA X|READ A", 8),
        ("DIM A(2):?A(3)", 9),
        ("DIM A(2,2):?A(0,3)", 9),
        ("DIM A(2),A(2)", 9),
        ("DIM A(200,200)", 9),
        ("?A$", 9),
        ("?" + "A+(" * 20 + "A" + ")" * 20, 10),
        ("?1E97*100", 11),
        ("GOTO 5", 12),
        ("10 FOR I=1 TO 2:GOSUB 20|20 NEXT I|RUN", 13),
        ("A=" + "1+" * 40 + "1", 14),
        ("10 GOSUB 20|20 STOP|RUN|10|RETURN", 15),
        ("RETURN", 16),
        ("10 PRINT 1+|RUN", 17),
        ('?VAL("A")', 18),
        ("CLOSE #0", 20),
        ('10 REM LONGER THAN A HEADER|LIST "D:A"|LOAD "D:A"', 21),
        ("PRINT #1;1", 133),
        ('LOAD "D:NONE"', 170),
    ],
    ids=lambda value: str(value)[:40],
)
def test_error_has_atari_number(start_basic, read_output, lines, number):
    atari = start_basic(*lines.split("|"), frames=200)
    assert read_output(atari)[-1].split()[:2] == ["ERROR-", str(number)]
    assert atari.memory[195] == number


def test_break_stops_the_program(start_basic, read_output):
    atari = start_basic("10 GOTO 10", "RUN")
    atari.keyboard.press("break")
    assert read_output(atari) == ["STOPPED AT LINE 10"]


def test_reset_keeps_the_program(start_basic, read_output):
    atari = start_basic("10 GOTO 10", "RUN")
    atari.keyboard.press("reset")
    atari.run(20)
    atari.keyboard.type("L.\n")
    atari.run(10)
    assert read_output(atari) == ["L.", "10 GOTO 10"]
