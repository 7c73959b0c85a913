"""Generates random QUICK programs, each with a Python model that follows only docs/quick.md.

An expression is its text and a function that evaluates it in the model's state. A statement is a pair of its lines and
a function that executes it on that state.
"""

import copy
import itertools
import operator
import os
import random
import re
from typing import NamedTuple

BUFFER = 0xB000  # PEEK and POKE stay within the 1 KB from here
SCALARS = {"B": (1, False), "W": (2, False), "S": (1, True), "Z": (2, True)}
SEEDS = range(int(os.environ.get("QUICK_SEEDS", 12)))
TYPES = {"B": "BYTE", "W": "WORD", "S": "SIGNED BYTE", "Z": "SIGNED WORD"}
ARRAYS = {"BA": 16, "WA": 16, "SA": 8, "BIG": 1024, "WIDE": 256, "BODD": 512}  # the first letter gives the type
COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
NUMBERS = [
    0,
    1,
    1,
    2,
    3,
    4,
    5,
    7,
    8,
    10,
    15,
    16,
    40,
    127,
    128,
    200,
    255,
    256,
    257,
    1000,
    0x7FFF,
    0x8000,
    0xFF00,
    0xFFFF,
]
HELPERS = """PROC EXCHANGE
IN WORD [ FIRST ] BYTE [ SECOND ]
OUT SIGNED BYTE [ ONE ] WORD [ OTHER ]
BEGIN
ONE=SECOND
OTHER=FIRST
ENDPROC
PROC SAME
IN WORD [ N ]
OUT WORD [ RESULT ]
BEGIN
RETURN N
ENDPROC"""
OVERLAYS = f"""WORD ARRAY [ OVER_WORDS(4)={BUFFER + 2} ]
BYTE ARRAY [ OVER_BYTES(4)={BUFFER + 3} ]
WORD [ OVER_WORD={BUFFER + 3} ]
BYTE [ OVER_BYTE={BUFFER + 4} ]"""


class Expression(NamedTuple):
    text: str
    evaluate: object  # state -> 0..65535
    is_signed: bool = False
    is_constant: bool = False


def to_signed(number, bit_count=16):
    return number - (1 << bit_count) if number >> bit_count - 1 else number


def extend_to_word(name, stored):
    """Return the `stored` value of the variable `name` as a 16-bit word."""
    return to_signed(stored, 8) & 0xFFFF if name[0] == "S" else stored


def truncate_value(name, number):
    """Return `number` truncated to the width of the variable `name`."""
    return number & (0xFF if SCALARS[name[0]][0] == 1 else 0xFFFF)


def apply_operator(symbol, left, right, is_signed):
    """Return the 16-bit result of the operator `symbol` on `left` and `right`."""
    if symbol in ("/", "MOD"):
        if right == 0:
            return 0xFFFF if symbol == "/" else left
        dividend, divisor = (to_signed(left), to_signed(right)) if is_signed else (left, right)
        quotient = int(dividend / divisor)
        return (quotient if symbol == "/" else dividend - quotient * divisor) & 0xFFFF
    if symbol == ">>":
        return (to_signed(left) if is_signed else left) >> right & 0xFFFF
    if symbol == "<<":
        return left << min(right, 16) & 0xFFFF
    functions = {"+": operator.add, "-": operator.sub, "*": operator.mul}
    functions |= {"&": operator.and_, "|": operator.or_, "^": operator.xor}
    return functions[symbol](left, right) & 0xFFFF


class StatementSelection:
    """Numbers the generated statements, and drops those in `omitted`. The others stay the same."""

    def __init__(self, omitted=()):
        self.omitted = omitted
        self.statement_count = 0

    def keeps_next_statement(self):
        self.statement_count += 1
        return self.statement_count - 1 not in self.omitted


class CodeGenerator:
    """Generates random code over one set of variables, whose names end in `suffix`.

    A `depth` parameter is the remaining nesting depth.
    """

    def __init__(self, rng, suffix="", functions=(), has_arrays=True, selection=None):
        self.rng = rng
        self.selection = selection or StatementSelection()
        self.suffix = suffix
        self.functions = functions
        self.has_arrays = has_arrays
        self.names = [f"{kind}{number}{suffix}" for kind in "BBWWSZ" for number in rng.sample("012", 2)]
        self.names = sorted(set(self.names))
        self.counters = [f"{kind}C{number}{suffix}" for kind in "BWSZ" for number in "01"]
        self.active_counters = []
        self.recent_expressions = {}  # by the counters that are defined
        self.labels = itertools.count(1)
        self.loop_depth = 0

    def format_declarations(self):
        return [f"{TYPES[name[0]]} [ {name} ]" for name in self.names + self.counters]

    def generate_constant(self, number=None):
        if number is None:
            number = self.rng.choice(NUMBERS) if self.rng.random() < 0.8 else self.rng.randrange(0x10000)
        return Expression(str(number), lambda _: number, is_constant=True)

    def generate_variable(self, name=None):
        name = name or self.rng.choice(self.names + self.active_counters * 3)
        return Expression(name, lambda state: extend_to_word(name, state[name]), SCALARS[name[0]][1])

    def generate_masked_value(self, mask, depth):
        inner = self.generate_non_constant(depth)
        masked = Expression(f"({inner.text}&{mask})", lambda state: inner.evaluate(state) & mask, inner.is_signed)
        self.recent_expressions.setdefault(tuple(self.active_counters), []).append(masked)
        return masked

    def generate_index(self, length, depth):
        rng = self.rng
        if rng.random() < 0.2:
            return self.generate_constant(rng.randrange(length))
        counters = [name for name in self.active_counters if name[0] in "BW"]
        if length >= 256 and counters and rng.random() < 0.25:
            counter, factor = self.generate_variable(rng.choice(counters)), rng.choice([2, 3, 12, 40])
            return Expression(
                f"({counter.text}*{factor}+1)&{length - 1}",
                lambda state: counter.evaluate(state) * factor + 1 & length - 1,
            )
        if length >= 512 and counters and rng.random() < 0.6:
            return self.generate_variable(rng.choice(counters))
        if length >= 256 and rng.random() < 0.4:
            return self.generate_variable(rng.choice([name for name in self.names if name[0] == "B"]))
        inner, offset = self.generate_masked_value(length // 2 - 1, depth), rng.choice([0, 0, 1, length // 2])
        return Expression(f"{inner.text}+{offset}", lambda state: inner.evaluate(state) + offset)

    def generate_element(self, depth):
        """Return an array element's text, the array's name, and a function from the state to its list and index."""
        name = self.rng.choice(list(ARRAYS))
        index = self.generate_index(ARRAYS[name], depth)
        return f"{name}({index.text})", name, lambda state: (state[name], index.evaluate(state))

    def generate_address(self, depth):
        base, offset = self.rng.choice([("POINTER", 3), (str(BUFFER + 9), 9)]), self.generate_index(512, depth)
        return Expression(f"{base[0]}+({offset.text})", lambda state: base[1] + offset.evaluate(state))

    def generate_non_constant(self, depth):
        expression = self.generate_expression(depth)
        return self.generate_variable() if expression.is_constant else expression

    def generate_expression(self, depth):
        """Return a new expression, or a recent one again, which gives the compiler common subexpressions."""
        recent = self.recent_expressions.setdefault(tuple(self.active_counters), [])
        if recent and self.rng.random() < 0.15:
            return self.rng.choice(recent[-6:])
        expression = self.generate_new_expression(depth)
        recent += [expression] if len(expression.text) < 40 else []
        return expression

    def generate_new_expression(self, depth):
        rng = self.rng
        selector = rng.random()
        if depth <= 0 or selector < 0.15:
            return self.generate_constant() if rng.random() < 0.3 else self.generate_variable()
        if selector < 0.62:
            return self.generate_operation(depth - 1)
        if selector < 0.75 and self.has_arrays:
            text, name, locate = self.generate_element(depth - 1)
            return Expression(
                text, lambda state: extend_to_word(name, operator.getitem(*locate(state))), name[0] == "S"
            )
        if selector < 0.82 and self.has_arrays:
            address, width = self.generate_address(depth - 1), rng.choice([1, 1, 2])
            return Expression(
                f"{'D' * (width - 1)}PEEK({address.text})",
                lambda state: int.from_bytes(state["buffer"][address.evaluate(state) :][:width], "little"),
            )
        if selector < 0.87 and self.functions:
            name, model = rng.choice(self.functions)
            first, second = self.generate_expression(depth - 1), self.generate_expression(depth - 1)
            return Expression(
                f".{name}({first.text},{second.text})",
                lambda state: model(first.evaluate(state), second.evaluate(state)),
            )
        if selector < 0.9:
            condition = self.generate_condition(depth - 1)
            text = f"(({condition.text})+{self.names[0]})"  # so that it is never a constant
            return Expression(text, lambda state: condition.evaluate(state) + state[self.names[0]])
        return self.generate_function_call(depth - 1)

    def generate_operation(self, depth):
        symbol = self.rng.choice(["+", "+", "+", "-", "-", "*", "*", "/", "MOD", "&", "|", "^", "<<", ">>", ">>"])
        left = self.generate_expression(depth)
        right = self.generate_non_constant(depth) if left.is_constant else self.generate_expression(depth)
        is_shift = symbol in ("<<", ">>")
        if is_shift and not left.is_constant and self.rng.random() < 0.85:
            right = self.generate_constant(self.rng.choice([1, 1, 8, *range(18)]))
        is_signed = left.is_signed or (right.is_signed and not is_shift)
        return Expression(
            f"({left.text} {symbol} {right.text})",
            lambda state: apply_operator(symbol, left.evaluate(state), right.evaluate(state), is_signed),
            is_signed,
        )

    def generate_function_call(self, depth):
        name = self.rng.choice(["LO", "HI", "ABS", "MIN", "MAX", "-", "~"])
        first = self.generate_non_constant(depth)
        if name in ("MIN", "MAX"):
            second = self.generate_expression(depth)
            is_signed = first.is_signed or second.is_signed
            choose = min if name == "MIN" else max
            return Expression(
                f"{name}({first.text},{second.text})",
                lambda state: choose(
                    first.evaluate(state), second.evaluate(state), key=to_signed if is_signed else int
                ),
                is_signed,
            )
        model = {
            "LO": lambda number: number & 0xFF,
            "HI": lambda number: number >> 8,
            "ABS": lambda number: abs(to_signed(number)),
            "-": lambda number: -number & 0xFFFF,
            "~": lambda number: number ^ 0xFFFF,
        }[name]
        return Expression(
            f"{name}({first.text})",
            lambda state: model(first.evaluate(state)),
            first.is_signed and name not in ("LO", "HI"),
        )

    def generate_condition(self, depth):
        selector = self.rng.random()
        if depth > 0 and selector < 0.25:
            first, second = self.generate_condition(depth - 1), self.generate_condition(depth - 1)
            keyword, combine = self.rng.choice([("AND", all), ("OR", any)])
            text = f"({first.text}) {keyword} ({second.text})"
            return Expression(text, lambda state: combine((first.evaluate(state), second.evaluate(state))))
        left, right = self.generate_non_constant(depth), self.generate_expression(depth)
        if selector < 0.33:
            return Expression(f"NOT ({left.text})", lambda state: left.evaluate(state) == 0)
        symbol = self.rng.choice(list(COMPARISONS))
        convert = to_signed if left.is_signed or right.is_signed else int
        return Expression(
            f"{left.text}{symbol}{right.text}",
            lambda state: COMPARISONS[symbol](convert(left.evaluate(state)), convert(right.evaluate(state))),
        )

    def generate_block(self, statement_count, depth):
        statements = [self.generate_statement(depth) for _ in range(statement_count)]
        statements = [statement for statement in statements if self.selection.keeps_next_statement()]

        def execute_model(state):
            for _, step in statements:
                step(state)

        return [line for lines, _ in statements for line in lines], execute_model

    def generate_statement(self, depth):
        choices = (
            [self.generate_assignment] * 8
            + [self.generate_arithmetic_command] * 2
            + [self.generate_poke] * self.has_arrays
        )
        choices += [self.generate_shift, self.generate_exchange_call, self.generate_asm] + [
            self.generate_aliased_store,
            self.generate_block_command,
        ] * self.has_arrays
        if depth > 0:
            choices += [self.generate_forward_jump]
            choices += [self.generate_if, self.generate_if, self.generate_select]
            choices += [self.generate_for_loop, self.generate_for_loop, self.generate_conditional_loop] * (
                self.loop_depth < 2
            )
        return self.rng.choice(choices)(depth - 1)

    def generate_assignment(self, _):
        rng = self.rng
        if self.has_arrays and rng.random() < 0.35:
            text, name, locate = self.generate_element(1)
        else:
            text = name = rng.choice(self.names)
            locate = lambda state: (state, name)  # noqa: E731
        symbol = rng.choice(["", "", "", "", "", "+", "+", "-", "-", "&", "|", "^", "<<", ">>"])
        value = (
            self.generate_constant(1) if symbol and rng.random() < 0.4 else self.generate_expression(rng.randrange(4))
        )

        def execute_model(state):
            container, key = locate(state)
            number = value.evaluate(state)
            if symbol:
                number = apply_operator(symbol, extend_to_word(name, container[key]), number, SCALARS[name[0]][1])
            container[key] = truncate_value(name, number)

        return [
            f"{text}{symbol}" if value.text == "1" and symbol in ("+", "-") else f"{text}{symbol}={value.text}"
        ], execute_model

    def generate_arithmetic_command(self, _):
        commands = {"ADD": "+", "SUB": "-", "MULT": "*", "DIV": "/", "AND": "&", "OR": "|", "EOR": "^"}
        command, name = self.rng.choice(list(commands)), self.rng.choice(self.names)
        left, right = self.generate_expression(0), self.generate_expression(0)

        def execute_model(state):
            is_signed = left.is_signed or right.is_signed
            state[name] = truncate_value(
                name, apply_operator(commands[command], left.evaluate(state), right.evaluate(state), is_signed)
            )

        return [f"{command}({left.text},{right.text},{name})"], execute_model

    def generate_poke(self, _):
        address, value, width = self.generate_address(1), self.generate_expression(2), self.rng.choice([1, 1, 2])

        def execute_model(state):
            start = address.evaluate(state)
            state["buffer"][start : start + width] = value.evaluate(state).to_bytes(2, "little")[:width]

        return [f"{'D' * (width - 1)}POKE({address.text},{value.text})"], execute_model

    def generate_shift(self, _):
        name, command = self.rng.choice(self.names), self.rng.choice(["ASL", "LSR", "ASR"])
        bits = 8 * SCALARS[name[0]][0]

        def execute_model(state):
            number = to_signed(state[name], bits) if command == "ASR" else state[name]
            state[name] = truncate_value(name, number << 1 if command == "ASL" else number >> 1)

        return [f"{command}{'B' if bits == 8 else 'W'}({name})"], execute_model

    def generate_exchange_call(self, _):
        """Generate a call with two results, whose targets may be the variables that its arguments read."""
        first, second, (byte_target, word_target) = (
            self.generate_expression(1),
            self.generate_expression(1),
            self.rng.choices(self.names, k=2),
        )

        def execute_model(state):
            word, byte = first.evaluate(state), second.evaluate(state) & 0xFF
            state[byte_target] = truncate_value(byte_target, extend_to_word("S", byte))
            state[word_target] = truncate_value(word_target, word)

        return [f".EXCHANGE({first.text},{second.text},{byte_target},{word_target})"], execute_model

    def generate_asm(self, _):
        """Generate an ASM block that modifies a variable, all registers and the carry."""
        name = self.rng.choice(self.names)

        def execute_model(state):
            state[name] = state[name] & 0xFF00 | state[name] + 1 & 0xFF

        return [
            "ASM",
            f" inc {name}",
            " lda #77",
            " tax",
            " tay",
            self.rng.choice([" sec", " clc"]),
            "ENDASM",
        ], execute_model

    def generate_aliased_access(self):
        """Return the text of an access to the first bytes of the buffer, and a function from the state to its slice."""
        rng = self.rng
        index, width = (
            rng.choice([self.generate_constant(rng.randrange(3)), self.generate_masked_value(1, 0)]),
            rng.choice([1, 2, 2]),
        )
        peek = f"{'D' * (width - 1)}PEEK"
        text, start, scale, width = rng.choice(
            [
                (f"{peek}(POINTER+{index.text})", 3, 1, width),
                (f"{peek}({BUFFER + 2}+{index.text})", 2, 1, width),
                (f"OVER_WORDS({index.text})", 2, 2, 2),
                (f"OVER_BYTES({index.text})", 3, 1, 1),
                ("OVER_WORD", 3, 0, 2),
                ("OVER_BYTE", 4, 0, 1),
            ]
        )
        return text, lambda state: slice(first := start + scale * index.evaluate(state), first + width)

    def generate_aliased_store(self, _):
        """Generate a store whose target may overlap its operands."""
        (target, locate_target), (left, first), (right, second) = (self.generate_aliased_access() for _ in range(3))
        symbol, shifts = self.rng.choice("+-|^"), self.rng.choices([0, 0, 1, 8], k=2)
        added = self.rng.choice([0, 0, 257])
        value = f"(({left}<<{shifts[0]}){symbol}({right}>>{shifts[1]}))+{added}"

        def execute_model(state):
            buffer = state["buffer"]
            left_value, right_value = (int.from_bytes(buffer[side(state)], "little") for side in (first, second))
            number = (
                apply_operator(symbol, left_value << shifts[0] & 0xFFFF, right_value >> shifts[1], False) + added
                & 0xFFFF
            )
            target_slice = locate_target(state)
            buffer[target_slice] = number.to_bytes(2, "little")[: target_slice.stop - target_slice.start]

        if target.startswith(("PEEK", "DPEEK")):
            return [f"{target[:-1].replace('PEEK', 'POKE', 1)},{value})"], execute_model
        return [f"{target}={value}"], execute_model

    def generate_block_command(self, _):
        origin, target, value = self.generate_address(1), self.generate_address(1), self.generate_expression(1)
        count = self.rng.choice(
            [self.generate_constant(self.rng.choice([0, 1, 3, 4, 255, 256, 300])), self.generate_masked_value(0x107, 1)]
        )
        is_move = self.rng.random() < 0.5

        def execute_model(state):
            buffer, size, start = state["buffer"], count.evaluate(state), target.evaluate(state)
            filling = bytes([value.evaluate(state) & 0xFF]) * size
            buffer[start : start + size] = buffer[origin.evaluate(state) :][:size] if is_move else filling

        moving, filling = (
            f"BMOVE({origin.text},{target.text},{count.text})",
            f"FILL({target.text},{count.text},{value.text})",
        )
        return [moving if is_move else filling], execute_model

    def generate_forward_jump(self, depth):
        condition, label, (body, execute_model) = (
            self.generate_condition(1),
            next(self.labels),
            self.generate_block(2, depth),
        )
        lines = [f"IF {condition.text} THEN JUMP({label})", *body, f"-{label}"]
        return lines, lambda state: condition.evaluate(state) or execute_model(state)

    def generate_if(self, depth):
        branches = [
            (self.generate_condition(2), *self.generate_block(self.rng.randrange(3), depth))
            for _ in range(self.rng.randint(1, 3))
        ]
        lines = []
        for condition, body, _ in branches:
            lines += [f"{'ELSEIF' if lines else 'IF'} {condition.text}", *body]
        else_lines, run_else = self.generate_block(self.rng.randrange(2), depth)

        def execute_model(state):
            next((step for condition, _, step in branches if condition.evaluate(state)), run_else)(state)

        return [*lines, *["ELSE"] * bool(else_lines), *else_lines, "ENDIF"], execute_model

    def generate_select(self, depth):
        subject, shift = self.generate_masked_value(7, 2), self.rng.choice([0, 0, -5, 250])
        text = self.rng.choice(["{}+({})", "SIGNED({}+({}))"]).format(subject.text, shift) if shift else subject.text
        case_labels = ((f"{shift},{shift + 3}", (0, 3)), (f"{shift + 4} TO {shift + 6}", (4, 5, 6)))
        cases = [(case, values, *self.generate_block(1, depth)) for case, values in case_labels]
        else_lines, run_else = self.generate_block(1, depth)

        def execute_model(state):
            number = subject.evaluate(state)
            next((step for _, values, _, step in cases if number in values), run_else)(state)

        lines = [line for text, _, body, _ in cases for line in (f"CASE {text}", *body)]
        return [f"SELECT {text}", *lines, "ELSE", *else_lines, "ENDSELECT"], execute_model

    def generate_loop_body(self, counter, depth):
        """Return the lines of a loop body, and a function that runs one iteration and returns whether to continue."""
        self.active_counters.append(counter)
        self.loop_depth += 1
        before, after = (
            self.generate_block(self.rng.randint(1, 2), depth),
            self.generate_block(self.rng.randrange(2), depth),
        )
        keyword, condition = self.rng.choice(["", "", "EXIT", "CONTINUE"]), self.generate_condition(1)
        self.active_counters.pop()
        self.loop_depth -= 1

        def run_iteration(state):
            before[1](state)
            if keyword and condition.evaluate(state):
                return keyword == "CONTINUE"
            after[1](state)
            return True

        return [*before[0], *[f"IF {condition.text} THEN {keyword}"] * bool(keyword), *after[0]], run_iteration

    def choose_free_counter(self, kinds):
        return self.rng.choice(
            [name for name in self.counters if name[0] in kinds and name not in self.active_counters]
        )

    def generate_for_loop(self, depth):
        rng, counter = self.rng, self.choose_free_counter("BBWSZ")
        origin = {"B": rng.choice([0, 0, 122, 248]), "W": rng.choice([0, 250, 252]), "S": -4, "Z": -260}[counter[0]]
        bounds = []
        for start in (0, 4):
            low = origin + start
            if rng.random() < 0.5:
                number = low + rng.randrange(4)
                bounds.append((str(number), lambda _, number=number: number))
            else:
                part = self.generate_masked_value(3, 1)
                bounds.append((f"{part.text}+({low})", lambda state, part=part, low=low: part.evaluate(state) + low))
        if counter[0] == "W" and not self.loop_depth and rng.random() < 0.1:  # more than a page
            bounds[1] = (str(origin + 258), lambda _: origin + 258)
        elif origin == 0 and rng.random() < 0.3:
            count = self.generate_masked_value(3, 1)
            bounds[1] = (f"{count.text}-1", lambda state: count.evaluate(state) - 1)
        step = rng.choice([1, 1, 1, 1, -1, -1, 2, -2, 3])
        (first_text, first), (last_text, last) = bounds[:: 1 if step > 0 else -1]
        body, run_iteration = self.generate_loop_body(counter, depth)

        def execute_model(state):
            for number in range(first(state), last(state) + (1 if step > 0 else -1), step):
                state[counter] = truncate_value(counter, number)
                if not run_iteration(state):
                    break

        return [f"FOR {counter}={first_text} TO {last_text} STEP {step}", *body, "NEXT"], execute_model

    def generate_conditional_loop(self, depth):
        counter, iteration_count = self.choose_free_counter("BW"), self.rng.randint(1, 4)
        body, run_iteration = self.generate_loop_body(counter, depth)

        def execute_model(state):
            for state[counter] in range(1, iteration_count + 1):
                if not run_iteration(state):
                    break

        if self.rng.random() < 0.2 and not any(line.endswith(("EXIT", "CONTINUE")) for line in body):
            top, entry = next(self.labels), next(self.labels)  # a loop that is entered in the middle
            loop = [f"-{top}", f"{counter}+", *body, f"-{entry}", f"IF {counter}<{iteration_count} THEN JUMP({top})"]
            return [f"{counter}=0", f"IF {self.names[0]}&1 THEN JUMP({entry})", *loop], execute_model
        if self.rng.random() < 0.5:
            return [f"{counter}=0", f"WHILE {counter}<{iteration_count}", f"{counter}+", *body, "WEND"], execute_model
        exit_condition = self.rng.choice([f"{counter}={iteration_count}", f".SAME({counter})>={iteration_count}"])
        return [f"{counter}=0", "REPEAT", f"{counter}+", *body, f"UNTIL {exit_condition}"], execute_model


def make_function(rng, name, functions, selection):
    """Return the lines and the model of a PROC `name` that may call `functions` and depends only on its arguments."""
    generator = CodeGenerator(rng, "L", functions, has_arrays=False, selection=selection)
    body, execute_model = generator.generate_block(
        2, 1 if functions else 0
    )  # handlers call the first PROC, so it must be short
    result = generator.generate_expression(2)

    def evaluate_function(first, second):
        state = {
            local: truncate_value(local, (first, second)[index % 2]) for index, local in enumerate(generator.names)
        }
        execute_model(state)
        return result.evaluate(state)

    start = [f"{local}={('FIRST', 'SECOND')[index % 2]}" for index, local in enumerate(generator.names)]
    header_lines = [
        f"PROC {name}",
        "IN WORD [ FIRST, SECOND ]",
        "OUT WORD [ RESULT ]",
        "LOCAL",
        *generator.format_declarations(),
    ]
    return [*header_lines, "BEGIN", *start, *body, f"RETURN {result.text}", "ENDPROC"], evaluate_function


def remove_unused_parts(source):
    """Return `source` without the PROCs, arrays and counters that nothing refers to. They only slow the build."""
    for name in ("G", "F", "SAME", "EXCHANGE"):
        if f".{name}(" not in source:
            source = re.sub(rf"PROC {name}\n.*?ENDPROC\n", "", source, flags=re.DOTALL)
    declaration = re.compile(r"^[A-Z ]+ \[ (\wC\d\w?|[A-Z_]+(?=[=(]))[^\n]*\n", re.MULTILINE)
    used = set(re.findall(r"\w+", declaration.sub("", source))) | {"POINTER"}
    return declaration.sub(lambda match: match[0] * (match[1] in used), source)


class RandomProgram:
    """A program whose MAIN calls ROUND `round_count` times and sets FINISHED.

    With `has_handlers`, a VBI and two DLIs run random statements concurrently.
    """

    def __init__(self, seed, *, statement_count=20, round_count=1, has_handlers=False, depth=3, omitted=()):
        rng = random.Random(seed)
        self.selection = selection = StatementSelection(omitted)
        self.round_count = round_count
        routines, functions = [HELPERS], []
        for name in ("F", "G"):
            lines, model = make_function(rng, name, list(functions), selection)
            routines += lines
            functions.append((name, model))
        self.generators = {"": CodeGenerator(rng, "", functions, selection=selection)}
        if has_handlers:
            self.generators |= {suffix: CodeGenerator(rng, suffix, functions[:1], False, selection) for suffix in "VD"}
        self.initial_state = {"buffer": bytearray(1024)}
        declarations = [
            f"WORD [ POINTER=[{BUFFER + 3}], ROUNDS, TURNSV, TURNSD, DL=560 ]",
            "BYTE [ FINISHED, NMIEN=$D40E ]",
        ]
        for name, length in ARRAYS.items():
            factor = rng.randrange(1, 9999, 2)
            self.initial_state[name] = [truncate_value(name, factor * index) for index in range(length)]
            self.initial_state[name][16:] = self.initial_state[name][:16] * (length // 16 - 1)
            values = ",".join(map(str, self.initial_state[name][: length if name[0] == "W" else 16]))
            items = values if name[0] == "W" else f"{max(length // 16, 1)} OF [{values}]"
            declarations.append(f"{TYPES[name[0]]} ARRAY [ {name}=[ {items} ] ]")
        self.models = {}
        for suffix, generator in self.generators.items():
            self.initial_state |= {
                name: truncate_value(name, rng.choice(NUMBERS) + rng.randrange(3)) for name in generator.names
            }
            declarations += [f"{TYPES[name[0]]} [ {name}=[{self.initial_state[name]}] ]" for name in generator.names]
            declarations += [f"{TYPES[name[0]]} [ {name} ]" for name in generator.counters]
            body, self.models[suffix] = generator.generate_block(
                *{"": (statement_count, depth), "V": (1, 0), "D": (1, 0)}[suffix]
            )
            opener, closer = {"": ("PROC", "PROC"), "V": ("INTER", "VBI"), "D": ("INTER", "DLI")}[suffix]
            extra = [f"TURNS{suffix}+", f"POKE(LOG{suffix}+(TURNS{suffix}&63),.F(TURNS{suffix},9))"] if suffix else []
            declarations += [f"WORD [ LOG{suffix}=[{0x600 + 64 * (suffix == 'V')}] ]"] * bool(suffix)
            local_declarations = []
            if rng.random() < 0.6:  # the body works on locals, which the compiler keeps in registers
                local_declarations = ["LOCAL", *generator.format_declarations(), "WORD [ POINTER ]"]
                declarations += [f"{TYPES[name[0]]} [ G{name}=ADR({name}) ]" for name in generator.names]
                loads, stores = ([form.format(name) for name in generator.names] for form in ("{0}=G{0}", "G{0}={0}"))
                body = [f"POINTER={BUFFER + 3}+FINISHED", *loads, *body, *stores]
            routines += [f"{opener} ROUND{suffix}", *local_declarations, "BEGIN", *body, *extra, f"END{closer}"]
        self.first_function = functions[0][1]
        main = [f"FOR ROUNDS=1 TO {round_count}", ".ROUND", "NEXT"]
        if has_handlers:  # the first DLI interrupts a long VBI
            declarations.append("BYTE ARRAY [ DLIST=[ $80, 14 OF $70, $80, 14 OF $70, $41,DLIST ] WITHIN 1024 ]")
            main = ["DL=DLIST", "VBI(ROUNDV)", "DLI(ROUNDD)", *main, "NMIEN=0"]
        zero_page = "$80 TO $CA" if has_handlers else rng.choice(["$80 TO $CA", "$E8 TO $FF", "$80 TO $FF"])
        lines = [
            f"MEMORY [ $2000 TO $AFFF, {zero_page} ]",
            OVERLAYS,
            *declarations,
            "MAIN",
            *main,
            "FINISHED=1",
            "ENDMAIN",
            *routines,
        ]
        self.source = remove_unused_parts("\n".join(lines) + "\n")

    def compute_final_state(self, call_counts):
        """Return the final value of each variable, given the `call_counts` of the handlers by suffix."""
        state = copy.deepcopy(self.initial_state)
        for suffix, model in self.models.items():
            for _ in range(call_counts[suffix] if suffix else self.round_count):
                model(state)
        names = [name for generator in self.generators.values() for name in generator.names]
        arrays = [name for name in ARRAYS if f"[ {name}=" in self.source]
        return {name: state[name] for name in [*names, *arrays, "buffer"]}
