"""The run-control commands that have a key, a menu item and, for most, a toolbar button."""

from typing import NamedTuple

from imgui_bundle import icons_fontawesome_4 as icons


class Action(NamedTuple):
    """A console `command` and its `key`. An action without a `button` label is only in the menu."""

    key: str
    command: str
    description: str
    button: str = ""


CONTINUE = Action("F5", "continue", "Continue, or pause (also F8)", f"{icons.ICON_FA_PLAY} Continue")
PAUSE_BUTTON = f"{icons.ICON_FA_PAUSE} Pause"
FORWARD_ACTIONS = (
    CONTINUE,
    Action("F10", "next", "Step over calls", f"{icons.ICON_FA_ARROW_DOWN} Over"),
    Action("F11", "step", "Step into calls", f"{icons.ICON_FA_ARROW_RIGHT} Into"),
    Action("Shift+F11", "finish", "Step out of the routine or handler", f"{icons.ICON_FA_ARROW_LEFT} Out"),
    Action("F7", "stepi", "Step one instruction", "Instr"),
    Action("Shift+F7", "run", "Run to the end of the frame", f"{icons.ICON_FA_STEP_FORWARD} Frame"),
)
REVERSE_ACTIONS = (
    Action("Shift+F10", "back", "Undo the last step", f"{icons.ICON_FA_UNDO} Back"),
    Action("Ctrl+F10", "reverse-next", "Step backwards over calls", f"{icons.ICON_FA_ARROW_UP} Previous"),
    Action("Ctrl+F11", "reverse-step", "Step backwards into calls"),
    Action("Ctrl+Shift+F11", "reverse-finish", "Go back to the call or interrupt"),
    Action("Ctrl+F7", "reverse-stepi", "Step back one instruction"),
    Action("Ctrl+F5", "reverse-continue", "Run backwards to a breakpoint", f"{icons.ICON_FA_BACKWARD} Reverse"),
)
BUILD_ACTIONS = (
    Action("Shift+F8", "replay", "Rebuild, and replay your input to here", f"{icons.ICON_FA_REDO} Replay"),
    Action("Shift+F5", "restart", "Rebuild, and start again"),
)
ACTION_GROUPS = (FORWARD_ACTIONS, REVERSE_ACTIONS, BUILD_ACTIONS)
ACTIONS_BY_KEY = {action.key: action for group in ACTION_GROUPS for action in group} | {"F8": CONTINUE}
