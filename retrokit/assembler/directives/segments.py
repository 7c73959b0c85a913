"""Address control: `org`, `.ds`, `.align`, `run`, `ini`, `blk`, named segments and `.pages`."""

from functools import partial

from retrokit.assembler.context import AssemblyContext, Statement
from retrokit.assembler.directives import arrays, unsupported
from retrokit.assembler.directives.data_values import parse_values
from retrokit.assembler.directives.variables import allocate_at_segment_end
from retrokit.assembler.state import OpenBlock
from retrokit.assembler.statement import Directive, create_action, create_literal
from retrokit.assembler.syntax import expressions
from retrokit.assembler.syntax.lexer import find_closing_bracket, split_fields, split_words
from retrokit.formats import xex
from retrokit.source.diagnostics import SourceError


def _validate_address(address: int, context: AssemblyContext) -> int:
    if not 0 <= address <= 0xFFFF and (address < 0 or context.emitter.writer.has_headers):
        raise SourceError(f"{address} is not an address from 0 to $FFFF")
    return address


def _set_origin(context: AssemblyContext, address: int, load_address: int | None = None) -> None:
    if load_address is not None:
        if (address, load_address) != (
            context.counter.pc,
            context.counter.pc + context.counter.load_offset,
        ) or not context.emitter.writer.has_origin:
            context.emitter.writer.start_segment()
        context.counter.pc, context.counter.load_offset = address, load_address - address
        context.counter.has_load_address = True
    else:
        if context.counter.has_load_address and address != context.counter.pc:
            context.counter.load_offset, context.counter.has_load_address = 0, False
        context.emitter.move_to(address)


def _parse_origin(_: str, operand: str) -> Statement:
    magic = None
    if (
        operand.startswith("[")
        and (end := find_closing_bracket(operand, 0)) > 0
        and operand[end + 1 :].lstrip()[:1] in ","
    ):
        magic, operand = parse_values(operand[1:end]), operand[end + 1 :].lstrip(", \t")
    if operand[:2].lower() == "r:":
        operand = f"{operand[2:]},*"
    addresses = (
        [expressions.parse_expression(field) for field in split_fields(operand, ",")] if operand or not magic else []
    )
    if len(addresses) > 2:
        raise SourceError("org takes an address, and optionally a load address", operand)

    def apply_origin(context: AssemblyContext) -> None:
        allocate_at_segment_end(context)
        values = [_validate_address(address(context), context) for address in addresses]
        if operand.startswith("*"):
            context.emitter.reserved_ranges.append(range(context.counter.pc, values[0]))
        if values:
            _set_origin(context, *values)
        if magic:
            header_prefix = context.encode_fragment(magic)
            if values:
                context.emitter.writer.set_header_prefix(header_prefix)
            else:
                context.emitter.writer.write_raw(header_prefix)

    return create_action(apply_origin)


def _parse_reserve(label: str, operand: str) -> Statement:
    if operand.lower().startswith(".array"):
        return arrays.parse_reserved_array(label, operand)
    if operand.startswith("[") and operand.lower().endswith(tuple(expressions.TYPE_SIZES)):
        return arrays.parse_reserved_array(label, f".array {operand}")
    size = expressions.parse_expression(operand)

    def reserve_space(context: AssemblyContext) -> None:
        context.emitter.reserve_bytes(size(context))

    return create_action(reserve_space)


def _parse_align(_: str, operand: str) -> Statement:
    boundary, *fill = map(expressions.parse_expression, split_fields(operand or "$100", ","))

    def align_address(context: AssemblyContext) -> None:
        size = boundary(context)
        if not 0 < size <= 0x10000:
            raise SourceError(f"the alignment must be from 1 to 65,536, got {size}", operand)
        gap = -context.counter.pc % size
        if fill:
            context.emit_fragment(create_literal(bytes([fill[0](context) & 0xFF]) * gap))
        else:
            _set_origin(context, context.counter.pc + gap)

    return create_action(align_address)


def _parse_vector(word: str, vector: int, _: str, operand: str) -> Statement:
    entry = expressions.parse_expression(operand)

    def emit_vector(context: AssemblyContext) -> None:
        allocate_at_segment_end(context)
        writer = context.emitter.writer
        if not writer.has_headers:
            raise SourceError(f"{word} needs file headers, and opt h- has turned them off", word)
        address, resume_address = _validate_address(entry(context), context), context.counter.pc
        for destination, data in ((vector, address.to_bytes(2, "little")), (resume_address, b"")):
            if destination != context.counter.pc or not writer.has_origin:
                writer.start_segment(may_fill=False)
            context.counter.pc, context.counter.load_offset, context.counter.has_load_address = destination, 0, False
            context.emit_fragment(create_literal(data))

    return create_action(emit_vector)


def _parse_blk(label: str, operand: str) -> Statement:
    kind, address = (*operand.split(None, 1), "", "")[:2]
    if kind[:1].lower() == "d":
        return _parse_origin(label, address)
    if kind[:1].lower() != "n":
        raise unsupported.create_unsupported_error("blk", "relocatable and SpartaDOS X output")
    origin = _parse_origin(label, address).run

    def set_headerless_origin(context: AssemblyContext) -> None:
        context.state.options.discard("h")
        context.emitter.writer.set_options(False, context.emitter.writer.fills_gaps, context.emitter.writer.is_enabled)
        origin(context)

    return create_action(set_headerless_origin)


def _parse_segment_definition(label: str, operand: str) -> Statement:
    name, *numbers = [word for word in split_words(operand) if word.lower() not in ("r", "w", "rw")] or [""]
    if len(numbers) not in (2, 3):
        raise SourceError(".segdef takes a name, an address and a length", operand)
    start, length = map(expressions.parse_expression, numbers[:2])

    def define_segment(context: AssemblyContext) -> None:
        context.state.named_segments[name.upper()] = start(context), start(context) + length(context)

    return create_action(define_segment)


def _leave_segment(context: AssemblyContext) -> None:
    leave_segment, context.state.leave_segment = context.state.leave_segment, None
    if leave_segment:
        leave_segment()


def _parse_segment(_: str, operand: str) -> Statement:
    name = operand.upper()

    def enter_segment(context: AssemblyContext) -> None:
        if name not in context.state.named_segments:
            raise SourceError(f"no .segdef has defined {name}", operand)
        _leave_segment(context)
        resume_address = context.counter.pc
        start, end = context.state.named_segments[name]

        def leave_segment() -> None:
            context.state.named_segments[name] = context.counter.pc, end
            if context.counter.pc > end:
                context.report_error(f"the segment {name} exceeds its length by {context.counter.pc - end} byte(s)")
            _set_origin(context, resume_address)

        context.state.leave_segment = leave_segment
        _set_origin(context, start)

    return create_action(enter_segment)


def _parse_pages(_: str, operand: str) -> Statement:
    count = expressions.parse_expression(operand or "1")

    def open_pages(context: AssemblyContext) -> None:
        start, page_count = context.counter.pc, count(context)

        def check_page_count() -> None:
            if (context.counter.pc - 1 >> 8) - (start >> 8) >= page_count:
                context.report_error(
                    f"${start:04X}-${context.counter.pc - 1:04X} does not lie within {page_count} page(s)"
                )

        context.push_open_block(OpenBlock(".pages", context.location, check_page_count))

    return create_action(open_pages)


DIRECTIVES: dict[str, Directive] = {
    "org": _parse_origin,
    ".or": _parse_origin,
    ".ds": _parse_reserve,
    ".align": _parse_align,
    "run": partial(_parse_vector, "run", xex.RUNAD),
    "ini": partial(_parse_vector, "ini", xex.INITAD),
    "blk": _parse_blk,
    ".segdef": _parse_segment_definition,
    ".segment": _parse_segment,
    ".endseg": lambda _, __: create_action(_leave_segment),
    ".pages": _parse_pages,
}
