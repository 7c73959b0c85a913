"""The console's commands, one module for each topic.

To add a command, decorate a function with `group.register_command`. It receives the console and the argument text,
and returns output lines. Its docstring is the text that `help` shows to users.
"""

from retrokit.debugger.console.commands import breakpoints, execution, general, hardware, inputs, inspection, search

COMMAND_GROUPS = (
    breakpoints.group,
    execution.forward_group,
    execution.reverse_group,
    inspection.group,
    search.group,
    hardware.group,
    inputs.group,
    general.group,
)
