"""The floating-point package, against Python's decimal module."""

import math
import random
from decimal import Decimal

import pytest

FR0, FR1, TEXT = 0xD4, 0xE0, 0x4000
EXPONENTS = range(-20, 20)


def pack_float(number):
    """Return the six bytes of `number`, truncated to the available digits."""
    number = Decimal(number)
    if not number:
        return bytes(6)
    exponent = number.adjusted() // 2
    digits = int(abs(number).scaleb(8 - 2 * exponent))
    return bytes([(number < 0) << 7 | exponent + 64]) + bytes.fromhex(f"{digits:010}")


def unpack_float(data):
    number = Decimal(data[1:].hex()).scaleb(2 * ((data[0] & 0x7F) - 64) - 8)
    return -number if data[0] & 0x80 else number


def generate_numbers(seed, count, exponents=EXPONENTS, signs=(1, -1)):
    rng = random.Random(seed)
    for _ in range(count):
        digits = rng.choice([1, 3, 10, 10])
        number = Decimal(rng.randrange(1, 10**digits)).scaleb(rng.choice(exponents) - digits)
        yield unpack_float(pack_float(number * rng.choice(signs)))


@pytest.fixture(scope="module")
def system(make_system):
    return make_system()


def compute_float(system, routine, first, second=0, **registers):
    """The result, or None for an error."""
    system.memory[FR0], system.memory[FR1] = pack_float(first), pack_float(second)
    return call_float_routine(system, routine, **registers)


def call_float_routine(system, routine, **registers):
    result = system.call(routine, **registers)
    assert not result.p & 0x08, "decimal mode is left on"
    if result.carry:
        return None
    data = system.read_bytes(FR0, 6)
    assert data == pack_float(unpack_float(data)), "the result is not normalised"
    return unpack_float(data)


def parse_float(system, text):
    system.memory[TEXT] = text.encode() + b"\x9b"
    system.set(INBUFF=TEXT, CIX=0)
    return call_float_routine(system, "AFP")


def format_float(system, number):
    system.memory[FR0] = pack_float(number)
    system.call("FASC")
    text = system.read_bytes(system["INBUFF"], 20)
    end = next(index for index, byte in enumerate(text) if byte & 0x80)
    return (text[:end] + bytes([text[end] & 0x7F])).decode()


@pytest.mark.parametrize(("routine", "exact"), [("FMUL", Decimal.__mul__), ("FDIV", Decimal.__truediv__)])
def test_fmul_fdiv_truncate_exact_result(system, routine, exact):
    for first, second in zip(generate_numbers(1, 300), generate_numbers(2, 300), strict=True):
        assert compute_float(system, routine, first, second) == unpack_float(pack_float(exact(first, second))), (
            first,
            second,
        )


@pytest.mark.parametrize(("routine", "exact"), [("FADD", Decimal.__add__), ("FSUB", Decimal.__sub__)])
def test_fadd_fsub_are_accurate_to_last_digit(system, routine, exact):
    for first, second in zip(
        generate_numbers(3, 300, range(-6, 6)), generate_numbers(4, 300, range(-6, 6)), strict=True
    ):
        expected = exact(first, second)
        last_digit = Decimal(100) ** (max(abs(first), abs(second), abs(expected)).adjusted() // 2 - 4)
        assert abs(compute_float(system, routine, first, second) - expected) < last_digit, (first, second)


@pytest.mark.parametrize(
    ("routine", "first", "second", "expected"),
    [
        ("FADD", "0", "0", "0"),
        ("FADD", "0", "-1E-90", "-1E-90"),
        ("FADD", "99.99999999", "0.00000001", "100"),
        ("FADD", "9E97", "9E97", None),
        ("FSUB", "1.5", "1.5", "0"),
        ("FSUB", "7", "0", "7"),
        ("FSUB", "0", "7", "-7"),
        ("FMUL", "0", "-1E90", "0"),
        ("FMUL", "1E90", "0", "0"),
        ("FMUL", "1E90", "1E90", None),
        ("FMUL", "1E-90", "1E-90", "0"),
        ("FDIV", "0", "3", "0"),
        ("FDIV", "1", "0", None),
        ("FDIV", "1E90", "1E-90", None),
        ("FDIV", "1E-90", "1E90", "0"),
        ("LOG", "1", "0", "0"),
        ("LOG", "0", "0", None),
        ("LOG10", "-1", "0", None),
        ("LOG10", "1000", "0", "3"),
        ("EXP", "0", "0", "1"),
        ("EXP", "300", "0", None),
        ("EXP10", "3", "0", "1000"),
        ("EXP10", "98", "0", None),
        ("EXP10", "-500", "0", "0"),
    ],
)
def test_arithmetic_handles_edge_cases(system, routine, first, second, expected):
    assert compute_float(system, routine, first, second) == (expected and Decimal(expected))


@pytest.mark.parametrize(
    ("routine", "exact", "tolerance"), [("EXP", Decimal.exp, "3E-7"), ("EXP10", Decimal(10).__pow__, "6E-8")]
)
def test_exp_is_within_tolerance(system, routine, exact, tolerance):
    for number in generate_numbers(5, 60, range(-3, 3)):
        if abs(number) < 97:
            assert abs(compute_float(system, routine, number) / exact(number) - 1) < Decimal(tolerance), number


@pytest.mark.parametrize(("routine", "exact"), [("LOG", Decimal.ln), ("LOG10", Decimal.log10)])
def test_log_is_within_tolerance(system, routine, exact):
    for number in [*generate_numbers(6, 30, range(-80, 90), [1]), *generate_numbers(7, 30, range(2), [1])]:
        error = abs(compute_float(system, routine, number) - exact(number))
        assert error < Decimal("3E-8") * max(1, abs(exact(number))), number


def test_plyevl_evaluates_polynomial(system):
    system.memory[TEXT] = pack_float(2) + pack_float(-3) + pack_float("0.5")
    assert compute_float(system, "PLYEVL", 4, a=3, x=TEXT & 0xFF, y=TEXT >> 8) == Decimal("20.5")


def test_coefficient_tables_are_at_unofficial_addresses(system):
    def evaluate_polynomial(address, count, argument):
        return compute_float(system, "PLYEVL", argument, a=count, x=address & 0xFF, y=address >> 8)

    constants = [unpack_float(system.read_bytes(address, 6)) for address in (0xDE89, 0xDF66, 0xDF6C, 0xDFEA, 0xDFF0)]
    assert list(map(float, constants)) == pytest.approx([math.log10(math.e), 10**0.5, 0.5, 1, math.pi / 4], abs=1e-9)
    for x in (0.0625, 0.25, 0.5, 0.96875):
        z = x / 2
        found = [
            evaluate_polynomial(0xDE4D, 10, x),
            evaluate_polynomial(0xDF72, 10, z * z),
            evaluate_polynomial(0xDFAE, 11, x * x),
        ]
        expected = [10 ** (x / 2), math.log10((1 + z) / (1 - z)) / z, math.atan(x) / x]
        assert list(map(float, found)) == pytest.approx(expected, abs=3e-8)
    assert compute_float(system, 0xDE95, 3, x=0xEA, y=0xDF) == Decimal("0.5")


def test_integers_convert_both_ways(system):
    for integer in [0, 1, 99, 100, 255, 256, 9999, 10000, 65535, *random.Random(8).sample(range(65536), 100)]:
        system.memory.set_word(FR0, integer)
        system.call("IFP")
        assert system.read_bytes(FR0, 6) == pack_float(integer)
        assert (system.call("FPI").carry, system.memory.word(FR0)) == (False, integer)


@pytest.mark.parametrize(
    ("number", "expected"),
    [("0.004", 0), ("0.49", 0), ("0.5", 1), ("255.5", 256), ("65535.4", 65535), ("65535.5", None), ("1E6", None)],
)
def test_fpi_rounds(system, number, expected):
    system.memory[FR0] = pack_float(number)
    assert (None if system.call("FPI").carry else system.memory.word(FR0)) == expected


@pytest.mark.parametrize(
    "text", ["0", "1", "-12.5", "100", "0.5", "0.01", "1234567890", "1E+10", "1.0E+11", "1.0E-03", "-1.23456789E-20"]
)
def test_numbers_are_written_as_basic_prints_them(system, text):
    assert format_float(system, text) == text


@pytest.mark.parametrize(
    ("text", "expected", "length"),
    [
        ("  +007.50,", "7.5", 9),
        (".001", "0.001", 4),
        ("5.", "5", 2),
        ("-0", "0", 2),
        ("1.2.3", "1.2", 3),
        ("2E3X", "2000", 3),
        ("2E-3", "0.002", 4),
        ("2END", "2", 1),
        ("123456789012345", "123456789000000", 15),
    ],
)
def test_afp_parses_longest_numeric_prefix(system, text, expected, length):
    assert (parse_float(system, text), system["CIX"]) == (Decimal(expected), length)


@pytest.mark.parametrize("text", ["", "X", "-", ".", "1E99"])
def test_afp_rejects_invalid_text(system, text):
    assert parse_float(system, text) is None


def test_text_survives_the_round_trip(system):
    for number in generate_numbers(9, 150, range(-85, 97)):
        text = format_float(system, number)
        assert Decimal(text) == parse_float(system, text) == number


def test_load_store_routines_copy_floats(system):
    number, address = pack_float("-3.14159265"), {"x": TEXT & 0xFF, "y": TEXT >> 8}
    system.memory[TEXT] = number + bytes(12)
    for routine, register in (("FLD0R", FR0), ("FLD1R", FR1)):
        system.call(routine, **address)
        assert system.read_bytes(register, 6) == number
    system.call("FST0R", x=6, y=TEXT >> 8)
    system.set(FLPTR=TEXT + 12)
    system.call("FST0P")
    assert system.read_bytes(TEXT, 18) == number * 3
    system.call("ZFR0")
    system.call("ZF1", x=FR1)
    assert system.read_bytes(FR0, 6) == system.read_bytes(FR1, 6) == bytes(6)
    for routines, register in ((["FLD1P"], FR1), (["FLD0P"], FR0), (["ZF1", "FMOVE"], FR1)):
        for routine in routines:
            system.call(routine, x=FR1)
        assert system.read_bytes(register, 6) == number
