"""`.rept` blocks, and the `:count` prefix of a single statement."""

import re
from collections.abc import Callable, Iterator

from retrokit.assembler import limits
from retrokit.assembler.context import AssemblyContext, Block, BlockParser, LineSyntax, Statement
from retrokit.assembler.statement import create_action
from retrokit.assembler.syntax import expressions, symbol_references
from retrokit.assembler.syntax.evaluation import Expression
from retrokit.assembler.syntax.lexer import Line, split_fields, split_words
from retrokit.source.diagnostics import ExpansionFrame, SourceError

_PARAMETER = re.compile(r"(?::|%%)([0-9]{1,9})")
_ITERATION_DEPENDENT = re.compile(r"[#*]|\.r", re.I)  # the repeat counter, the address or .rnd
_REPEAT_DELIMITER = re.compile(r"\.rept\b(.*)|\.(?:endr|rend)\b", re.I)


class Repeat:
    """A repeated body, in which `:1`, `:2` and so on are replaced by the parameters' values in each iteration."""

    def __init__(
        self, parse: Callable[[list[Line]], Block], count: Expression, parameters: list[Expression], body: list[Line]
    ) -> None:
        self._parse = parse
        self._count = count
        self._body = body
        self._template_indices = set(_find_template_lines(body)) if parameters else set()
        self._parameters = parameters if self._template_indices else []
        self._block_cache: dict[tuple[int, ...], Block] = {}

    def run(self, context: AssemblyContext) -> None:
        """Run all iterations in `context`."""
        count = self._count(context)
        if count < 0:
            raise SourceError(f"the repeat count must not be negative, got {count}")
        block = None if self._parameters else self._get_block(context, ())
        if block and self._is_fill(block) and count * block.layout.trailing_size <= limits.MAX_OUTPUT_SIZE:
            _emit_fill(context, count, block)
            return
        if count * max(len(self._body), 1) > context.expansion.remaining_budget:
            context.abort_build(
                f"{count:,} iterations of this repeat exceed the limit of {limits.MAX_STATEMENT_COUNT:,} statements"
            )
        if block and not (context.is_final_pass or context.excludes_unreferenced or block.layout.steps):
            context.expansion.consume_budget(count * len(block.statements))
            context.counter.pc += count * block.layout.trailing_size
            return
        outer_index = context.expansion.repeat_index
        frame = ExpansionFrame(context.location, "in this repeat") if len(self._body) > 1 else None
        try:
            for context.expansion.repeat_index in range(count):
                iteration_block = block or self._get_block(context, tuple(value(context) for value in self._parameters))
                context.run_nested_block(iteration_block, frame)
        finally:
            context.expansion.repeat_index = outer_index

    def _is_fill(self, block: Block) -> bool:
        """Return whether `block` is one line of data that is identical in every iteration."""
        return (
            len(block.statements) == len(self._body) == 1
            and not (
                block.layout.steps or block.statements[0][0].is_code or _ITERATION_DEPENDENT.search(self._body[0][0])
            )
            and block.layout.trailing_size > 0
        )

    def _get_block(self, context: AssemblyContext, values: tuple[int, ...]) -> Block:
        if values not in self._block_cache:
            texts = {number: str(value) for number, value in enumerate((len(values), *values))} if values else {}
            lines = list(self._body)
            for index in self._template_indices:
                code, location = lines[index]
                lines[index] = _PARAMETER.sub(lambda match: texts.get(int(match[1]), match[0]), code), location
            context.expansion.consume_budget(limits.EXPANSION_COST * len(lines))
            self._block_cache[values] = self._parse(lines)
        return self._block_cache[values]


def _emit_fill(context: AssemblyContext, count: int, block: Block) -> None:
    (statement, location), size = block.statements[0], count * block.layout.trailing_size

    def encode_fill(context: AssemblyContext) -> bytes:
        start = context.counter.pc
        data = statement.run(context) or b""
        context.counter.pc = start + size
        return data * count

    if count:
        context.expansion.consume_budget(size >> 10)
        context.run_nested_block(Block([(statement._replace(run=encode_fill, layout=(size,)), location)]))


def _find_template_lines(body: list[Line]) -> Iterator[int]:
    """Yield the indices of the lines of `body` that use a parameter, except in inner repeats that have their own."""
    inner_repeats: list[bool] = []
    for index, (code, _) in enumerate(body):
        if not any(inner_repeats) and _PARAMETER.search(code):
            yield index
        if delimiter := _REPEAT_DELIMITER.search(code):
            if delimiter[1] is not None:
                inner_repeats.append("," in delimiter[1])
            elif inner_repeats:
                inner_repeats.pop()


def parse_repeat(parser: BlockParser, operand: str, body: list[Line], syntax: LineSyntax | None) -> Statement:
    """Return the statement for `.rept operand`, whose `body` is parsed by `parser` with `syntax`."""
    try:
        count, *parameters = map(expressions.parse_expression, split_fields(operand, ","))
    except SourceError:
        count, *parameters = map(expressions.parse_expression, split_words(operand) or [""])
    return create_action(Repeat(lambda lines: parser.parse_block(lines, syntax), count, parameters, body).run)


def parse_repeat_count(operand: str) -> tuple[Expression, str]:
    """Split `operand` at the first space outside brackets, and return the parsed count and the remaining text."""
    count = (split_words(operand, " \t") or [""])[0]
    return expressions.parse_expression(count), operand[len(count) :]


def parse_repeated_line(_: str, operand: str) -> Statement:
    """Return the statement for a line that starts with ":". `operand` is the count and the repeated statement."""
    if not operand:
        return create_action(lambda _: None)  # MADS ignores a lone colon, a common typo for ";"
    count, code = parse_repeat_count(operand)
    if not code:
        raise SourceError("there is nothing after the count to repeat", operand)

    def run_repeat(context: AssemblyContext) -> None:
        key = (operand, context.location)
        repeats = context.parser.line_repeat_cache
        if key not in repeats:
            repeats[key] = Repeat(
                context.parser.parse_block, count, [symbol_references.get_repeat_index], [(code, context.location)]
            ).run
        repeats[key](context)

    return create_action(run_repeat)
