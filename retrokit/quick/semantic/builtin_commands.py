"""The table of all built-in commands, and the checkers of the control-flow and interrupt commands."""

from retrokit.errors import format_suggestion
from retrokit.quick.parser import ast
from retrokit.quick.parser.statements import KEYWORDS
from retrokit.quick.semantic import assignments, device_commands, expressions, media_commands, memory_commands
from retrokit.quick.semantic.context import CheckContext
from retrokit.quick.semantic.memory_commands import CommandChecker
from retrokit.quick.semantic.symbols import Label, Routine
from retrokit.quick.semantic.typed_tree import Address, Jump, PrimitiveName
from retrokit.source.diagnostics import SourceError

_UNKNOWN_COMMAND_HINTS = {
    "GOTO": "; QUICK has JUMP(10), which goes to the label -10",
    "PROCADR": "; the manual's PROCADR is PADR",
    "BREAK": "; EXIT leaves a loop",
    "GRAPHICS": "; write .GRAPHICS(mode), after INCLUDE [ GRAPH.LIB ]",
    "REM": "; a comment starts with *",
    "LET": "; an assignment is written A=1",
    "END": "; each block has its own terminator, such as ENDIF",
    **dict.fromkeys(("BYTE", "WORD", "ARRAY", "CONST", "LOCAL"), " here: declarations must precede BEGIN or MAIN"),
}


def check_command(context: CheckContext, statement: ast.Command) -> None:
    """Check the built-in command `statement`, and emit its typed statements."""
    location, name, arguments = statement.location, statement.name, statement.arguments
    if name not in _COMMANDS:
        raise SourceError.from_location(location, _format_unknown_command(context, name))
    parameters, checker_function = _COMMANDS[name]
    if parameters == "...":
        checker_function(context, statement)
    elif len(arguments) in (form.count(",") + bool(form) for form in parameters.split("|")):
        checker_function(context, *arguments)
    else:
        forms = " or ".join(f"{name}({form})" for form in parameters.split("|"))
        raise SourceError.from_location(
            location, f"{name} is written {forms}" if parameters else f"{name} takes no arguments"
        )


def get_command_parameters() -> dict[str, str]:
    """Return the parameter list of each command, which is "..." if the number of arguments varies."""
    return {name: parameters.partition("|")[0] for name, (parameters, _) in _COMMANDS.items()}


def _format_unknown_command(context: CheckContext, name: str) -> str:
    if context.program.has_routine(name):
        return f"{name} is not a command; a PROC is called with a dot: .{name}"
    if context.scope.find_entry(name):
        return f"{name} is not a command; to change the variable, write {name}=..., {name}+ or {name}-"
    return (
        f"{name} is not a command{_UNKNOWN_COMMAND_HINTS.get(name) or format_suggestion(name, [*_COMMANDS, *KEYWORDS])}"
    )


def _make_loop_jump_checker(keyword: str) -> CommandChecker:
    def check_loop_jump(context: CheckContext) -> None:
        if not context.loops:
            raise SourceError.from_location(context.location, f"{keyword} is outside any loop; RETURN exits a routine")
        context.block.append(
            Jump(
                context.location,
                context.loops[-1].break_label if keyword == "EXIT" else context.loops[-1].continue_label,
            )
        )

    return check_loop_jump


def _check_return(context: CheckContext, statement: ast.Command) -> None:
    assert context.routine
    if statement.arguments:
        if len(context.routine.outputs) != 1:
            raise SourceError.from_location(
                context.location, "RETURN takes a value only in a PROC with one OUT variable"
            )
        result = ast.Name(context.location, context.routine.outputs[0].name)
        assignments.emit_assignment(context, assignments.check_target(context, result), statement.arguments[0])
    context.block.append(Jump(context.location, None))


def resolve_jump_label(context: CheckContext, number: ast.Expression) -> Label:
    """Return the label of JUMP(`number`), and record the reference if it is in another routine."""
    label = context.program.resolve_label(
        context, expressions.evaluate_constant(context, number, "the number of a label", 0)
    )
    if label.owner is not context.routine:
        context.references.called[label.owner] = context.location
    return label


def _check_jump(context: CheckContext, number: ast.Expression) -> None:
    context.block.append(Jump(context.location, resolve_jump_label(context, number)))


def resolve_handler(context: CheckContext, name: ast.Expression, kind: str) -> Routine:
    """Return the INTER routine `name`, which must be of `kind`, and record that its address is taken."""
    if not isinstance(name, ast.Name | ast.ProcedureCall):
        raise SourceError.from_location(context.location, f"{kind.upper()} takes the name of an INTER routine")
    handler = context.program.resolve_routine(name.name, name.location)
    if handler.kind != kind:
        raise SourceError.from_location(
            name.location, f"{name.name} must be an INTER routine that ends with END{kind.upper()}"
        )
    context.references.addressed[handler] = name.location
    return handler


def _make_handler_install_checker(kind: PrimitiveName) -> CommandChecker:
    return lambda context, name: context.emit_primitive(kind, Address(resolve_handler(context, name, kind)))


def _make_sign_mode_checker(is_signed: bool) -> CommandChecker:
    return lambda context: setattr(context, "is_sign_mode", is_signed)


# Maps a name to its parameter list and checker. A "|" separates alternative lists.
# With "...", the checker receives the whole statement.
_COMMANDS: dict[str, tuple[str, CommandChecker]] = {
    "EXIT": ("", _make_loop_jump_checker("EXIT")),
    "CONTINUE": ("", _make_loop_jump_checker("CONTINUE")),
    "RETURN": ("...", _check_return),
    "JUMP": ("label", _check_jump),
    "SIGN": ("", _make_sign_mode_checker(True)),
    "UNSIGN": ("", _make_sign_mode_checker(False)),
    "VBI": ("name", _make_handler_install_checker("vbi")),
    "DLI": ("name", _make_handler_install_checker("dli")),
    # The linker preserves a handler's state, so these need no code.
    **dict.fromkeys(("PUSH", "PULL", "ZPUSH", "ZPULL", "IPUSH", "IPULL"), ("", lambda _: None)),
    **media_commands.COMMANDS,
    **memory_commands.COMMANDS,
    **device_commands.COMMANDS,
}
