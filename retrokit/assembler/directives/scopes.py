"""`.proc`, `.local` and `.using`, and the directives that close an open block."""

import re
from functools import partial

from retrokit.assembler.context import AssemblyContext, Statement
from retrokit.assembler.directives.macros import split_definition_name
from retrokit.assembler.directives.procedures import Procedure
from retrokit.assembler.directives.variables import allocate_pending_variables
from retrokit.assembler.state import OpenBlock
from retrokit.assembler.statement import Directive, create_action
from retrokit.assembler.symbols import CALLABLE_SUFFIX, Symbol
from retrokit.assembler.syntax import expressions
from retrokit.assembler.syntax.evaluation import Expression
from retrokit.assembler.syntax.lexer import NAME, split_words
from retrokit.program import RoutineInfo
from retrokit.source.diagnostics import SourceError

_LOCAL = re.compile(rf"(\+?)({NAME})?\s*(?:,\s*(.+))?", re.S)
_PROCEDURE = re.compile(r"(?:,\s*(.+?))?\s*(?:\(\s*(\.(?:byte|word|long|dword)\b.*|)\)\s*)?(\.reg|\.var)?", re.I | re.S)


def _open_scope(
    context: AssemblyContext, kind: str, name: str, address: Expression | None, is_global: bool = False
) -> Symbol:
    outer_scope = context.scope
    load_start, outer_offset = context.counter.pc + context.counter.load_offset, context.counter.load_offset
    if address:
        context.counter.pc = address(context)
        context.counter.load_offset = load_start - context.counter.pc
    start = context.counter.pc
    parent_scope = context.symbol_table.root if is_global else outer_scope
    symbol = parent_scope.declare(name)
    is_reopened = kind == ".local" and symbol.definition_pass == context.symbol_table.pass_number
    if is_reopened:
        symbol.value = symbol.value if is_global else start
    else:
        context.define_label(name, parent_scope)
    context.scope = parent_scope.get_child_scope(name)
    outer_variables, outer_frame_size = context.state.pending_variables, context.state.stack_frame_size
    was_excluded = context.state.is_excluded
    if kind == ".proc":
        symbol.is_procedure = True
        context.state.is_excluded = context.is_excluded(symbol) and context.symbol_table.pass_number > 1
    has_storage = kind == ".proc" or not any(open_block.kind == ".proc" for open_block in context.state.open_blocks)
    if has_storage:
        context.state.pending_variables = []

    def close_scope() -> None:
        if has_storage:
            allocate_pending_variables(context)
        symbol.size = context.counter.pc - start
        if kind == ".proc" and context.is_final_pass and not context.state.is_excluded:
            context.metadata.routines.append(RoutineInfo(symbol.name, start, context.counter.pc))
        if address:
            context.counter.pc += context.counter.load_offset - outer_offset
            context.counter.load_offset = outer_offset
        context.scope, context.state.is_excluded = outer_scope, was_excluded
        context.state.pending_variables, context.state.stack_frame_size = outer_variables, outer_frame_size

    context.push_open_block(OpenBlock(kind, context.location, close_scope))
    return symbol


def _parse_local(label: str, operand: str) -> Statement:
    match = _LOCAL.fullmatch(operand)
    if match is None:
        raise SourceError("expected .local NAME, optionally with a comma and an address", operand)
    name = label or (match[2] or "").upper()
    address = expressions.parse_expression(match[3]) if match[3] else None

    def open_local(context: AssemblyContext) -> None:
        scope_name = name or f"@{context.state.allocate_serial_number('.local')}@"
        _open_scope(context, ".local", scope_name, address, is_global=bool(match[1]))

    return create_action(open_local)


def _parse_procedure(label: str, operand: str) -> Statement:
    name, rest = split_definition_name(".proc", label, operand)
    match = _PROCEDURE.fullmatch(rest)
    if match is None:
        raise SourceError("expected .proc NAME[,ADDRESS] [(PARAMETERS) [.reg|.var]]", rest)
    address = expressions.parse_expression(match[1]) if match[1] else None
    procedure = Procedure(match[2] or "", (match[3] or "").lower())

    def open_procedure(context: AssemblyContext) -> None:
        entry = context.scope.declare(name + CALLABLE_SUFFIX)
        symbol = _open_scope(context, ".proc", name, address)
        entry.invoke = partial(procedure.emit_call, symbol.name, context)
        procedure.emit_prologue(context)

    return create_action(open_procedure)


def _parse_using(_: str, operand: str) -> Statement:
    prefixes = dict.fromkeys(f"{name.upper()}." for name in split_words(operand))

    def add_prefixes(context: AssemblyContext) -> None:
        context.scope.non_macro_scope.used_prefixes |= prefixes

    return create_action(add_prefixes)


def _close_block(word: str, kinds: tuple[str, ...], context: AssemblyContext) -> None:
    """Close the innermost open block whose kind is in `kinds`."""
    open_blocks = context.state.open_blocks
    index = next((index for index in reversed(range(len(open_blocks))) if open_blocks[index].kind in kinds), None)
    if index is None:
        raise SourceError(f"{word} has no {kinds[0]} before it", word)
    if kinds[0] in _NAMESPACES and (
        inner_scopes := [item for item in open_blocks[index + 1 :] if item.kind in _NAMESPACES]
    ):
        raise SourceError(f"the {inner_scopes[-1].kind} at {inner_scopes[-1].location} has to be closed first", word)
    open_blocks.pop(index).close()


def _parse_closer(word: str, kinds: tuple[str, ...], _: str, __: str) -> Statement:
    return create_action(partial(_close_block, word, kinds))


_NAMESPACES = (".proc", ".local")
_CLOSERS = {
    ".endp": (".proc",),
    ".pend": (".proc",),
    ".endl": (".local",),
    ".lend": (".local",),
    ".endpg": (".pages",),
    ".pgend": (".pages",),
    ".end": (".proc", ".local", ".pages", "#if", "#while"),
    "#end": ("#if", "#while"),
    ".endt": ("#if",),
    ".tend": ("#if",),
    ".endw": ("#while",),
    ".wend": ("#while",),
}
DIRECTIVES: dict[str, Directive] = {
    ".local": _parse_local,
    ".proc": _parse_procedure,
    ".using": _parse_using,
    ".use": _parse_using,
    **{word: partial(_parse_closer, word, kinds) for word, kinds in _CLOSERS.items()},
}
