"""Lines whose keyword is a user-defined name: macro calls, procedure calls and data of a declared type."""

from retrokit.assembler.context import AssemblyContext, Statement
from retrokit.assembler.directives import unsupported
from retrokit.assembler.encoding.mnemonics import MNEMONICS, is_instruction, parse_instruction
from retrokit.assembler.statement import create_action
from retrokit.assembler.syntax.opcodes import MNEMONIC_ALIASES
from retrokit.assembler.syntax.symbol_references import find_callable
from retrokit.source.diagnostics import SourceError


def parse_call(label: str, name: str, operand: str) -> Statement:
    """Return a statement that invokes `name` with `label` and `operand`.

    The name is resolved when the statement runs.
    """

    def invoke_name(context: AssemblyContext) -> None:
        symbol = find_callable(context, name)
        if symbol and symbol.invoke:
            symbol.invoke(label, operand)
        elif name.lower() in MNEMONIC_ALIASES:
            context.run_statements([parse_instruction(MNEMONIC_ALIASES[name.lower()], operand)])
        else:
            raise _create_unknown_name_error(label, name)

    return Statement(invoke_name, (invoke_name,), is_excludable=True)


def parse_joined(word: str, operand: str) -> tuple[Statement, ...]:
    """Return the statements for `word`, such as `lda:sta:iny`, which share `operand`. A part may be a macro."""
    return tuple(
        parse_instruction(part, operand, is_joined=True) if is_instruction(part) else _parse_joined_call(part, operand)
        for part in word.split(":")
    )


def _parse_joined_call(name: str, operand: str) -> Statement:
    """A skip joined to a macro skips the whole expansion; on its own line it skips only the first instruction."""
    if not name:
        raise SourceError("expected an instruction on each side of the colon", ":")
    call = parse_call("", name.upper(), operand).run

    def call_and_patch_skip(context: AssemblyContext) -> None:
        skip, context.emitter.pending_skip, start = context.emitter.pending_skip, None, context.counter.pc
        call(context)
        if skip:
            context.emitter.patch_skip(skip, context.counter.pc - start)

    return create_action(call_and_patch_skip)


def call_macro(context: AssemblyContext, name: str, operand: str) -> None:
    """Call the user-supplied hook macro `name`, such as @CALL, with `operand` in `context`."""
    symbol = find_callable(context, name)
    if not (symbol and symbol.invoke):
        raise SourceError(f"this needs the macro {name}, which is not defined")
    symbol.invoke("", operand)


def _create_unknown_name_error(label: str, name: str) -> SourceError:
    if name[:3].lower() in unsupported.MNEMONICS_OF_65816 and name[3:4] in ".:":
        return SourceError(f"{name.lower()} is an instruction of the 65816, which is not supported", name)
    if label.lower() in MNEMONICS:
        return SourceError(f"a word in column 1 is a label: put a space before {label.lower()}", label)
    return SourceError(f"{name} is not an instruction, a macro or a procedure", name)
