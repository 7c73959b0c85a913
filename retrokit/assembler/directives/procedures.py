"""Argument passing for `.proc`: in registers, in variables or on MADS's software stack."""

from functools import lru_cache
from typing import NamedTuple

from retrokit.assembler.context import AssemblyContext, Statement
from retrokit.assembler.directives.invocations import call_macro
from retrokit.assembler.encoding.encoder import encode_implied, encode_instruction
from retrokit.assembler.encoding.pseudo_instructions import encode_move
from retrokit.assembler.statement import create_code_statement
from retrokit.assembler.syntax import expressions, symbol_references
from retrokit.assembler.syntax.expressions import CACHE_SIZE, TYPE_SIZES
from retrokit.assembler.syntax.lexer import split_fields, split_words
from retrokit.assembler.syntax.operands import Operand, parse_operand
from retrokit.isa import Mode
from retrokit.source.diagnostics import SourceError

_STACK_DEFAULTS = {"@STACK_POINTER": 0xFE, "@STACK_ADDRESS": 0x500, "@PROC_VARS_ADR": 0x600}


class ProcedureParameter(NamedTuple):
    """A parameter's variable name or register letters, and its size in bytes."""

    name: str
    size: int


class Procedure:
    """The parameters and the calling convention of a `.proc`."""

    def __init__(self, declaration: str, convention: str) -> None:
        parameters = []
        size = 0
        for word in split_words(declaration):
            if word.lower() in TYPE_SIZES:
                size = TYPE_SIZES[word.lower()]
                continue
            if not size:
                raise SourceError(f"expected a type such as .byte, not '{word}'", word)
            if convention == ".reg" and (len(word) != size or word.lower().strip("axy")):
                raise SourceError(f"{word} has to name {size} of the registers a, x and y", word)
            parameters.append(ProcedureParameter(word.upper(), size))
        self._parameters = tuple(parameters)
        self._convention = convention
        self._frame_size = 0 if convention else sum(parameter.size for parameter in parameters)

    def emit_prologue(self, context: AssemblyContext) -> None:
        """Define the stack parameters in `context`, and emit the code that pulls them.

        Other conventions need no code.
        """
        context.state.stack_frame_size = self._frame_size
        if not self._frame_size:
            return
        root = context.symbol_table.root
        for name, default in _STACK_DEFAULTS.items():
            if root.find(name) is None:
                root.declare(name).value = default
        address = root["@PROC_VARS_ADR"].value
        for name, size in self._parameters:
            context.define_symbol(name, address)
            address += size
        call_macro(context, "@PULL", f"'I',{self._frame_size}")

    def emit_call(self, name: str, context: AssemblyContext, _: str, operand: str) -> None:
        """Emit in `context` a call to the procedure `name`, with the arguments in `operand`."""
        arguments = _split_arguments(operand)
        if len(arguments) > len(self._parameters) or (self._frame_size and len(arguments) < len(self._parameters)):
            raise SourceError(f"{name} takes {len(self._parameters)} argument(s), not {len(arguments)}", operand)
        if self._frame_size:
            self._call_on_stack(name, context, arguments)
        else:
            context.run_statements(_create_direct_call(name, self._parameters, self._convention, arguments))

    def _call_on_stack(self, name: str, context: AssemblyContext, arguments: tuple[str, ...]) -> None:
        if caller_frame_size := context.state.stack_frame_size:
            call_macro(context, "@PUSH", f"'I',{caller_frame_size}")
        call_macro(context, "@CALL", f"'I',{self._frame_size}")
        for parameter, argument in zip(self._parameters, arguments, strict=True):
            mode, value = (
                ("@", "0") if argument == "@" else ("#", argument[1:]) if argument[:1] == "#" else (" ", argument)
            )
            if argument[:1] in ("<", ">"):
                mode = "#"
            call_macro(context, "@CALL", f"'{mode}','{'BWLD'[parameter.size - 1]}',\"{value}\"")
        call_macro(context, "@CALL", f"'X',:{name}")
        call_macro(context, "@EXIT", str(self._frame_size))
        if caller_frame_size:
            call_macro(context, "@PULL", f"'J',{caller_frame_size}")


@lru_cache(CACHE_SIZE)
def _split_arguments(operand: str) -> tuple[str, ...]:
    """An empty field between commas denotes an argument that is already in its register or variable."""
    fields = split_fields(operand, ",") if operand else []
    words = [word for field in fields for word in split_words(field, " \t") or [""]]
    return tuple(word[1:-1] if word[:1] == '"' == word[-1:] else word for word in words)


@lru_cache(CACHE_SIZE)
def _create_direct_call(
    name: str, parameters: tuple[ProcedureParameter, ...], convention: str, arguments: tuple[str, ...]
) -> tuple[Statement, ...]:
    fragments = []
    for (parameter_name, size), argument in zip(parameters, arguments, strict=False):
        if not argument:
            continue
        source = parse_operand(argument)
        if source.mode == Mode.ACCUMULATOR and size > 1:
            raise SourceError("the accumulator can only be passed as a byte", argument)
        if convention == ".var":
            target = Operand(
                Mode.ABSOLUTE,
                symbol_references.create_scoped_expression(name, expressions.parse_expression(parameter_name)),
                parameter_name,
            )
            fragments.append(
                encode_instruction("sta", target) if argument == "@" else encode_move("a", size, source, target)
            )
        elif argument == "@":
            fragments += [encode_implied(f"ta{parameter_name.lower()}")] if parameter_name != "A" else []
        else:
            for register, index in zip(parameter_name.lower(), reversed(range(size)), strict=True):
                fragments.append(encode_instruction(f"ld{register}", source.select_byte(index, size)))
    return tuple(
        map(
            create_code_statement,
            [
                *fragments,
                encode_instruction(
                    "jsr", Operand(Mode.ABSOLUTE, symbol_references.create_value_reference(f":{name}"), name)
                ),
            ],
        )
    )
