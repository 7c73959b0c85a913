"""Compares the commands of 1989, at the boundary values of their arguments, with a Python model."""

import itertools
import random

import pytest

from tests.support.quick_fuzzer import SEEDS

BOUNDARY_VALUES = [0, 1, 2, 127, 128, 255, 256, 257, 32767, 32768, 65534, 65535]
LENGTHS = [0, 1, 3, 4, 127, 128, 200, 255, 256, 257, 511, 512, 700]
AREA, SIZE = 0x8000, 0x1000
MODES = ["UNSIGN", "SIGN"]
DECLARATIONS = (
    "BYTE [ B0,B1,B2,B3,H0=$600,H1=$601,H2=$602,H3=$603 ]\nWORD [ W0,W1,W2,W3,P0=$D0,P1=$D2,P2=$604,P3=$606 ]"
)


def to_signed(number, bit_count=16):
    return (number + (1 << bit_count - 1)) % (1 << bit_count) - (1 << bit_count - 1)


def generate_command(rng, name, *arguments):
    """Return lines that call `name`, passing each of `arguments` as a constant or in a random kind of variable."""
    lines, operands = [], []
    for index, number in enumerate(arguments):
        kind = rng.choice(["", "", "W", "P"] + ["B", "B", "H"] * (number < 256))
        lines += [f"{kind}{index}={number}"] * bool(kind)
        operands.append(f"{kind}{index}" if kind else str(number))
    return [*lines, f"{name}({','.join(operands)})"]


def generate_memory_command(rng, model):
    """Return the lines of a random memory command, and apply it to the bytes of `model`."""
    first, second = (rng.choice([0x400, 0x4FF, 0x500]) + rng.choice([0, 0, 1, -1, 255, -256]) for _ in "12")
    count, byte = rng.choice(LENGTHS), rng.randrange(256)
    match name := rng.choice(["BMOVE", "FMOVE", "FILL", "CLR", "PLAYER", "DATA", "DPOKE"]):
        case "BMOVE" | "FMOVE":
            model[second : second + count] = model[first : first + count]
            return generate_command(rng, name, AREA + first, AREA + second, count)
        case "FILL":
            model[first : first + count] = [byte] * count
            return generate_command(rng, name, AREA + first, count, byte)
        case "CLR":
            page, pages = rng.choice([9, 10, 11]), rng.choice([0, 1, 2])
            model[page * 256 : (page + pages) * 256] = bytes(pages * 256)
            return generate_command(rng, name, AREA // 256 + page, pages)
        case "PLAYER":
            target = rng.choice([second, 0xA00 + byte])
            for offset in range(count & 255):
                model[target + offset] = model[first + offset]
            return generate_command(rng, name, (AREA + target) >> 8, target & 255, count & 255, AREA + first)
        case "DATA":
            items = rng.choices([*BOUNDARY_VALUES, -1, -128, -129, -32768], k=count // 3 + 1)
            content = b"".join((item & 0xFFFF).to_bytes(2, "little")[: 2 - (-128 <= item < 256)] for item in items)
            model[first : first + len(content)] = content
            return [*generate_command(rng, name, AREA + first), "[", *map(str, items), "]"]
    model[first : first + 2] = (number := rng.choice(BOUNDARY_VALUES[6:])).to_bytes(2, "little")
    return generate_command(rng, name, AREA + first, number)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seed", SEEDS[::4])
def test_memory_commands_match_model(start_program, run_to_end, seed, mode):
    rng = random.Random(seed)
    model = bytearray(initial_bytes := rng.randbytes(SIZE))
    lines = [line for _ in range(12) for line in generate_memory_command(rng, model)]
    atari = start_program("\n".join([DECLARATIONS, "MAIN", mode, *lines, "ENDMAIN"]))
    atari.memory[AREA : AREA + SIZE] = initial_bytes
    assert bytes(run_to_end(atari).memory[AREA : AREA + SIZE]) == model


def divide_toward_zero(left, right):
    return int(left / right) if right else -1


ARITHMETIC = {"ADD": int.__add__, "SUB": int.__sub__, "MULT": int.__mul__, "DIV": divide_toward_zero}
ARITHMETIC |= {"AND": int.__and__, "OR": int.__or__, "EOR": int.__xor__}
COMPARISONS = {"=": int.__eq__, "<>": int.__ne__, "<": int.__lt__, ">": int.__gt__, "<=": int.__le__, ">=": int.__ge__}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seed", SEEDS[::4])
def test_binary_operations_match_model(run_program, seed, mode):
    rng = random.Random(seed)
    lines, cases = [], []
    convert = to_signed if mode == "SIGN" else lambda number, bits: number % (1 << bits)
    for index in range(120):
        name = rng.choice([*ARITHMETIC, "DIV", "MULT", *COMPARISONS])
        kinds = rng.choice([pair for pair in itertools.product(["", *"BHWP"], repeat=2) if any(pair)])
        numbers = [rng.choice([*BOUNDARY_VALUES, -1, -2, -128, -129, -32768, 10, 200, 1000]) for _ in kinds]
        setup_lines = [f"{kind}{side}={numbers[side]}" for side, kind in enumerate(kinds) if kind]
        left, right = (f"{kind}{side}" if kind else numbers[side] for side, kind in enumerate(kinds))
        sizes = [8 if kind in ("B", "H") else 16 for kind in kinds]
        if name in COMPARISONS:
            if all(kind in ("B", "H") or (not kind and -128 <= numbers[side] < 256) for side, kind in enumerate(kinds)):
                sizes = [8, 8]
            result, statements = "W2", ["W2=0", f"IF {left}{name}{right}", "W2=1", "ENDIF"]
        else:
            result = rng.choice("BHWP") + rng.choice("012")
            statements = [f"{name}({left},{right},{result})"]
        expected = int((ARITHMETIC | COMPARISONS)[name](*map(convert, numbers, sizes, strict=True)))
        lines += [*setup_lines, *statements, f"W3={result}", f"DPOKE({AREA + 2 * index},W3)"]
        cases.append((convert(expected, 8 if result[0] in "BH" else 16) & 0xFFFF, setup_lines + statements))
    memory = run_program("\n".join([DECLARATIONS, "MAIN", mode, *lines, "ENDMAIN"])).memory
    for index, (expected, statements) in enumerate(cases):
        assert memory.word(AREA + 2 * index) == expected, statements


def generate_array_statement(rng, arrays):
    """Return the lines of a random array assignment, and apply it to the model `arrays`."""
    name, source_name = rng.choices(list(arrays), k=2)
    target, source = arrays[name], arrays[source_name]
    offset, number = rng.choice([0, 1, len(target) - 2, rng.randrange(len(target) - 1)]), rng.choice(BOUNDARY_VALUES)
    index = rng.choice([str(offset), "B0", "H0", "W0"])
    setup_lines = [f"{index}={offset}"] * (not index.isdigit())
    match rng.choice(["word", "constant", "fetch", "literal", "literal", "array", "array"]):
        case "word":
            target[offset : offset + 2] = number.to_bytes(2, "little")
            return [*setup_lines, f"W1={number}", f"{name}({index})=W1"]
        case "constant":
            target[offset : offset + 1 + (number > 255)] = number.to_bytes(1 + (number > 255), "little")
            return [*setup_lines, f"{name}({index})={number}"]
        case "fetch":
            source[:2] = target[offset : offset + 2]
            return [*setup_lines, f"W0={name}({index})", f"{source_name}(0)=W0"]
        case "literal":
            text = bytes(rng.choices(b"ABCxyz *", k=rng.choice([0, 1, 2, 5, 39, 254, 255, 300])))
            source_text = f'"{text.decode()}"'
        case _:
            text, source_text = source.partition(b"\0")[0], source_name
    offset = rng.choice([offset, None])
    text = text[: len(target) - (offset or 0) - 1] + b"\0"
    target[offset or 0 : (offset or 0) + len(text)] = text
    return [*setup_lines, f"{name}={source_text}" if offset is None else f"{name}({index})={source_text}"]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seed", SEEDS[::4])
def test_array_assignments_match_model(run_program, seed, mode):
    rng = random.Random(seed)
    arrays = {name: bytearray(size) for name, size in {"T": 3, "U": 8, "V": 255, "X": 200, "Y": 40}.items()}
    lines, expected = [], b""
    for _ in range(30):
        lines += generate_array_statement(rng, arrays)
        name = next(name for name in arrays if lines[-1].startswith(name))
        lines.append(f"BMOVE({name},{AREA + len(expected)},{len(arrays[name])})")
        expected += arrays[name]
    declarations = "ARRAY [ T(3), U(8), V(255), X(200)=$70C0, Y(40)=$7188 ]"
    memory = run_program("\n".join([DECLARATIONS, declarations, "MAIN", mode, *lines, "ENDMAIN"])).memory
    assert bytes(memory[AREA : AREA + len(expected)]) == expected


@pytest.mark.parametrize("mode", MODES)
def test_block_io_round_trips_any_length(start_program, run_to_end, mode):
    rng, lines, total = random.Random(mode), [], 0
    for name, access, area in (("BPUT", 8, AREA), ("BGET", 4, AREA + SIZE)):
        lines, total = [*lines, f'OPEN(7,{access},0,"D:F")'], 0
        for count in [*LENGTHS, 129, 200, 255]:
            lines += generate_command(rng, name, 7, count, area + total)
            total += count
        lines += generate_command(rng, "CLOSE", 7)
    atari = start_program("\n".join([DECLARATIONS, "MAIN", mode, *lines, "ENDMAIN"]))
    atari.memory[AREA : AREA + total] = content = rng.randbytes(total)
    assert run_to_end(atari).memory[AREA + SIZE : AREA + SIZE + total + 1] == content + b"\0"
    assert (atari.folder / "F").read_bytes() == content


@pytest.mark.parametrize("mode", MODES)
def test_lpt_writes_boundary_values(run_program, mode):
    convert = to_signed if mode == "SIGN" else lambda number, bits: number % (1 << bits)
    numbers = [*BOUNDARY_VALUES, 9, 10, 99, 100, 9999, 10000, -1, -128, -32768]
    lines = [line for number in numbers for line in (f"W0={number}", "B0=W0", 'LPT(W0,"",E," ",B0)')]
    lines += ["FILL(A,255,65)", "LPT(A);", f'LPT("{"B" * 600}")', "LPT"]
    atari = run_program(
        "\n".join(
            [DECLARATIONS, "ARRAY [ A(255), E(1) ]", "MAIN", mode, 'OPEN(5,8,0,"D:F")', *lines, "CLOSE(5)", "ENDMAIN"]
        )
    )
    expected = [f"{convert(number, 16)} {convert(number, 8)}" for number in numbers] + ["A" * 255 + "B" * 600, "", ""]
    assert (atari.folder / "F").read_text("latin-1").split("\x9b") == expected


def test_input_parses_boundary_values(start_program, run_to_end):
    numbers_by_input = {
        "": 0,
        "0": 0,
        "255": 255,
        " 256 ": 256,
        "32768": 32768,
        "65535": 65535,
        "-32768": 32768,
        "-": 0,
        "1X": 1,
    }
    texts = ["", "AB", "ABC", "ABCD", "ABCDEFGH", "Z"]
    lines = [f'?("N? ");\nINPUT(W0)\nDPOKE({AREA + 2 * index},W0)' for index in range(len(numbers_by_input))]
    lines += [f"INPUT(A)\nBMOVE(A,{AREA + 256 + 4 * index},4)" for index in range(len(texts))]
    atari = start_program("\n".join([DECLARATIONS, "ARRAY [ A(4) ]", "MAIN", *lines, "ENDMAIN"]))
    atari.run(5)
    atari.keyboard.type("\n".join([*numbers_by_input, *texts, ""]))
    memory = run_to_end(atari).memory
    assert [memory.word(AREA + 2 * index) for index in range(len(numbers_by_input))] == list(numbers_by_input.values())
    for index, text in enumerate(texts):
        assert memory[AREA + 256 + 4 * index :][:4].startswith(text[:3].encode() + b"\0")


@pytest.mark.parametrize("mode", MODES)
def test_hardware_commands_accept_boundary_bytes(start_program, run_to_end, mode):
    rng = random.Random(mode)
    for voice, byte in enumerate([0, 127, 128, 255]):
        lines = [
            *generate_command(rng, "SETCOL", voice + 1, byte, byte ^ 1),
            *generate_command(rng, "SOUND", voice, byte, 7, 15),
        ]
        lines += ["DATA($680) [ $E8,$88,$C9,$80,$60 ]", *generate_command(rng, "CALL", byte, byte, byte, 0x680)]
        lines += ["REGA(W0)", "REGX(B0)", "REGY(B1)", "REGP(B2)"]
        lines += ["POKE(87,8)", f"DPOKE(88,{AREA})", "COLOR(1)", f"B3={byte}", "PLOT(B3,1)", "LOCATE(B3,1,W1)"]
        memory = run_to_end(atari := start_program("\n".join([DECLARATIONS, "MAIN", mode, *lines, "ENDMAIN"]))).memory
        pokey = atari.core.chip_registers()["pokey"]
        assert memory[709 + voice] == (byte & 15) * 16 + ((byte ^ 1) & 15)
        assert (pokey[f"audf{voice + 1}"], pokey[f"audc{voice + 1}"]) == (byte, 0xEF)
        assert (memory["W0"], memory["B0"], memory["B1"]) == (byte, byte + 1 & 255, byte - 1 & 255)
        assert memory["B2"] & 0x83 == (byte < 128) << 7 | (byte == 128) << 1 | (byte >= 128)
        assert (memory[AREA + 40 + byte // 8], memory["W1"]) == (0x80 >> byte % 8, 1)
