"""Dispatches a statement to its emitter."""

from retrokit.quick.parser import ast
from retrokit.quick.semantic.classic import control_flow, device_commands, memory_commands, transfers
from retrokit.quick.semantic.classic.operands import ExtensionSyntaxError
from retrokit.quick.semantic.classic.template import Template
from retrokit.quick.semantic.context import CheckContext

_COMMANDS = memory_commands.COMMANDS | device_commands.COMMANDS


def try_check_statement(
    context: CheckContext, statement: ast.Statement, check_block: control_flow.BlockChecker
) -> bool:
    """Emit `statement` and return True if V2.0 accepts it. `check_block` checks the blocks that it contains."""
    template = Template(context)
    try:
        match statement:
            case ast.Assignment():
                transfers.emit_assignment(template, statement)
            case ast.ProcedureCall():
                transfers.emit_procedure_call(template, statement)
            case ast.Command(name=name) if name in _COMMANDS:
                _emit_command(template, statement)
            case ast.Command(name=name) if (
                prefix := _find_command_prefix(name)
            ) and not context.program.uses_extensions:
                context.diagnostics.add_warning(statement.location, f"{name} is read as {prefix}, as in V2.0")
                _emit_command(template, statement._replace(name=prefix))
            case ast.IfStatement():
                control_flow.check_if(context, statement, check_block)
            case ast.WhileStatement():
                control_flow.check_while(context, statement, check_block)
            case ast.RepeatStatement():
                control_flow.check_repeat(context, statement, check_block)
            case _:
                return False
    except ExtensionSyntaxError:
        context.start_statement(statement.location)
        return False
    template.finish()
    return True


def _find_command_prefix(name: str) -> str | None:
    """Return the command that the unknown command `name` starts with: V2.0 reads SETCOLOR as SETCOL."""
    return next((command for command in _COMMANDS if name.startswith(command)), None)


def _emit_command(template: Template, statement: ast.Command) -> None:
    argument_count, emit_command = _COMMANDS[statement.name]
    if argument_count is None:
        emit_command(template, statement)
    elif argument_count == len(statement.arguments):
        emit_command(template, *statement.arguments)
    else:
        raise ExtensionSyntaxError
