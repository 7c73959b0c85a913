"""The debugger's exception type."""

from retrokit.errors import RetrokitError


class DebuggerError(RetrokitError):
    """A debugger request is invalid or cannot be carried out. The session is unchanged."""


class GuiUnavailableError(RetrokitError):
    """The graphical debugger cannot open on this computer."""
