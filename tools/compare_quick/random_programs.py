"""Generates programs in V2.0's syntax, and compares the values that they compute under both compilers."""

import random
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from retrokit import Atari, build
from tools.compare_quick.original import OriginalCompiler, convert_to_editor_file

_BYTES, _WORDS, _ARRAYS = ("A", "B", "C", "D"), ("U", "V", "W"), ("F", "G")
_DECLARATIONS = ["BYTE", "[", "A,B,C,D,I,N1,N2,N3", "DONE=1536", "]", "WORD", "[", "U,V,W,P", "]"]
_DECLARATIONS += ["ARRAY", "[", "F(12),G(9),SPARE(40)", "]"]
_VARIABLE_MEMORY = slice(0xB080, 0xB100)
_BUFFER = slice(0x8000, 0x8300)
_DONE_ADDRESS = 1536
_BOUNDARY_VALUES = (0, 1, 2, 127, 128, 129, 200, 255, 256, 257, 1000, 32767, 32768, 40000, 65407)
_MAX_DEPTH = 2
_MAX_FRAMES = 3000


class Outcome(NamedTuple):
    variables: bytes
    buffer: bytes
    screen: list[str]


class _Generator:
    """Writes the statements of one program. Each method returns source lines, or one operand."""

    def __init__(self, seed: int) -> None:
        self._rng = random.Random(seed)
        self._label_count = 0

    def generate_program(self) -> list[str]:
        choose = self._rng.choice
        lines = [*choose([[], [], ["OLD"]]), *_DECLARATIONS, "MAIN"]
        lines += [f"{name}={self._choose_number(1)}" for name in _BYTES]
        lines += [f"{name}={self._choose_number(2)}" for name in _WORDS]
        for _ in range(25):
            is_call = self._rng.random() < 0.1
            lines += [self._generate_call()] if is_call else self._generate_statement(0)
        lines += ["DONE=1", "ENDMAIN", "PROC MIX", "IN", "BYTE", "[", "B", "]", "WORD", "[", "V", "]"]
        lines += ["ARRAY", "[", "G(9)", "]", "OUT", "BYTE", "[", "C", "]", "WORD", "[", "W", "]", "BEGIN"]
        return [*lines, *self._generate_block(1), *self._generate_block(1), "ENDPROC"]

    def _choose_number(self, width: int, *, may_be_short_negative: bool = True) -> str:
        """Return a constant that fits `width`. As an operand of ADD, V2.0 extends a short negative one at random."""
        rng = self._rng
        value = rng.choice([rng.choice(_BOUNDARY_VALUES), rng.randrange(65408), rng.randrange(20)]) % 256**width
        digits = rng.choice([str(value), f"${value:X}"])
        if rng.random() < 0.15:
            sign = "-" if may_be_short_negative else "-!"
            return f"{sign}{rng.randint(1, 128 if width == 1 else 400)}" if width == 2 or sign == "-" else digits
        return f"!{digits}" if width == 2 and rng.random() < 0.1 else digits

    def _choose_byte(self) -> str:
        return self._rng.choice([*_BYTES, *_BYTES, *(f"/{name}" for name in _WORDS)])

    def _choose_scalar(self) -> str:
        return self._rng.choice([self._choose_byte(), self._rng.choice(_WORDS)])

    def _choose_value(self, width: int = 2, *, may_be_short_negative: bool = True) -> str:
        number = self._choose_number(self._rng.randint(1, width), may_be_short_negative=may_be_short_negative)
        return self._rng.choice([number, self._choose_scalar(), self._choose_scalar()])

    def _choose_element(self) -> str:
        return f"{self._rng.choice(_ARRAYS)}({self._rng.choice(['I', self._rng.randrange(8)])})"

    def _choose_operand(self, width: int = 2) -> str:
        return self._choose_element() if self._rng.random() < 0.2 else self._choose_value(width)

    def _choose_target(self) -> str:
        return self._choose_element() if self._rng.random() < 0.2 else self._choose_scalar()

    def _generate_call(self) -> str:
        array = self._rng.choice([*_ARRAYS, '"TEXT"'])
        targets = f"{self._choose_target()},{self._choose_target()}"
        return f".MIX({self._choose_byte()},{self._choose_operand()},{array},{targets})"

    def _generate_condition(self) -> str:
        operator = self._rng.choice(["=", "<>", "<", ">", "<=", ">=", "=<", "=>", "><"])
        return f"{self._choose_operand()}{operator}{self._choose_operand()}"

    def _generate_block(self, depth: int) -> list[str]:
        return [line for _ in range(self._rng.randint(1, 3)) for line in self._generate_statement(depth)]

    def _generate_statement(self, depth: int) -> list[str]:
        generators: list[Callable[[], list[str]]] = [self._generate_assignment, self._generate_arithmetic] * 2
        generators += [self._generate_memory_access, self._generate_output]
        generators += [lambda: self._generate_control_flow(depth + 1)] * 2 * (depth < _MAX_DEPTH)
        return self._rng.choice(generators)()

    def _generate_assignment(self) -> list[str]:
        choose, (first, second) = self._rng.choice, self._rng.sample(_ARRAYS, 2)
        text = "".join(self._rng.choices("AB C*;1", k=self._rng.randrange(14)))
        return choose(
            [
                [f"{self._choose_byte()}={self._choose_operand(1)}"],
                [f"{choose(_WORDS)}={self._choose_operand()}"],
                [f"{self._choose_element()}={self._choose_operand()}"],
                [f"{self._choose_byte()}={self._choose_operand(1)}", f"REGA({self._choose_scalar()})"],
                [f"AND({self._choose_scalar()},7,I)"],
                [choose([f"{first}={second}", f'{first}="{text}"', "F(I)=G"])],
            ]
        )

    def _generate_arithmetic(self) -> list[str]:
        choose = self._rng.choice
        left, right = (self._choose_value(may_be_short_negative=False) for _ in range(2))
        factors = f"{self._choose_operand()},{self._choose_operand()}"
        statements = [
            f"{choose(['ADD', 'SUB', 'AND', 'OR', 'EOR'])}({left},{right},{self._choose_scalar()})",
            f"{choose(['ADD', 'SUB'])}({left},{right},{self._choose_scalar()})",
            f"{choose(['MULT', 'DIV'])}({factors},{self._choose_target()})",
            choose(["ASL", "LSR", "ASR"]) + choose([f"B({self._choose_scalar()})", f"W({choose(_WORDS)})"]),
            self._choose_byte() + choose("+-"),
            choose(["SIGN", "UNSIGN"]),
        ]
        return [choose(statements)]

    def _generate_memory_access(self) -> list[str]:
        rng, value = self._rng, self._choose_value(may_be_short_negative=False)
        other_address, count = _BUFFER.start + rng.randrange(40), rng.randint(1, 255)
        items = ",".join(self._choose_number(rng.randint(1, 2)) for _ in range(4))
        access = rng.choice(
            [
                [f"{rng.choice(['POKE', 'DPOKE'])}(P,{value})"],
                [f"PEEK(P,{self._choose_scalar()})"],
                [f"DPEEK(P,{rng.choice(_WORDS)})"],
                [f"{rng.choice(['BMOVE', 'FMOVE'])}(P,{other_address},{count})"],
                [f"PLAYER($81,{self._choose_byte()},{count},P)"],
                [f"DATA({rng.choice([other_address, *_ARRAYS])})", "[", items, "]"],
                [f"VADR({self._choose_scalar()})", "DPEEK(208,P)", f"PEEK(P,{self._choose_byte()})"],
            ]
        )
        return [f"AND({self._choose_scalar()},31,P)", f"ADD(P,{_BUFFER.start},P)", *access]

    def _generate_output(self) -> list[str]:
        items = (
            self._rng.choice([self._choose_value(), self._choose_value(), '"X"'])
            for _ in range(self._rng.randint(1, 3))
        )
        return [f"?({','.join(items)}){self._rng.choice(['', ';', ';'])}"]

    def _generate_control_flow(self, depth: int) -> list[str]:
        counter, count, body = f"N{depth}", self._rng.randint(1, 3), self._generate_block(depth)
        self._label_count += 1
        test = f"IF {self._generate_condition()}"
        return self._rng.choice(
            [
                [test, *body, "ENDIF"],
                [test, *body, "ELSE", *self._generate_block(depth), "ENDIF"],
                [test, f"JUMP({self._label_count})", "ENDIF", *body, f"-{self._label_count}"],
                [f"{counter}=0", "REPEAT", *body, f"{counter}+", f"UNTIL {counter}={count}"],
                [f"{counter}={count}", f"WHILE {counter}>0", *body, f"{counter}-", "WEND"],
            ]
        )


def generate_source(seed: int) -> str:
    """Return the text of the random program `seed`."""
    return "\n".join(_Generator(seed).generate_program())


def run_program(binary: bytes) -> tuple[Outcome, int]:
    """Return what the random program `binary` computes, and the cycles that it takes."""
    atari = Atari(binary, notify=lambda _: None)
    start_cycle = atari.cycles
    while not atari.memory[_DONE_ADDRESS] and atari.frame < _MAX_FRAMES:
        atari.run_to(atari.cycles + 1000)
    cycle_count = atari.cycles - start_cycle
    return Outcome(atari.memory[_VARIABLE_MEMORY], atari.memory[_BUFFER], atari.screen.text()), cycle_count


def compare_seed(seed: int, compiler: OriginalCompiler) -> tuple[bool, float]:
    """Return whether program `seed` has the same outcome under `compiler` and ours, and our time divided by its."""
    source = convert_to_editor_file(generate_source(seed))
    expected, expected_cycles = run_program(compiler.compile_source(source, {}))
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "RANDOM.QIK"
        path.write_bytes(source)
        actual, actual_cycles = run_program(build(path, classic=seed % 2 == 1).xex)
    return actual == expected, actual_cycles / expected_cycles
