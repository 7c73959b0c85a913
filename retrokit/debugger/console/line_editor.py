"""Terminal input with line editing, history and completion, which processes window events while it waits."""

from collections.abc import Callable, Iterator

from platformdirs import user_state_path
from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.eventloop import InputHookContext
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.shortcuts import CompleteStyle

from retrokit.debugger.console.completion import complete_command
from retrokit.debugger.console.interpreter import Console


class _Completer(Completer):
    def __init__(self, console: Console) -> None:
        self._console = console

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        prefix, candidates = complete_command(self._console, document.text_before_cursor)
        return (Completion(word, -len(prefix)) for word in candidates)


def _open_history() -> History:
    path = user_state_path("retrokit", appauthor=False) / "debugger-history"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.open("a+b").close()
    except OSError:  # keep the history for this session only
        return InMemoryHistory()
    return FileHistory(path)


def create_terminal_reader(console: Console, prompt: str) -> Callable[[], str | None]:
    """Return a function that shows `prompt` and reads one command for `console`, or None at the end of input."""
    editor: PromptSession[str | None] = PromptSession(
        [("bold", prompt)],
        history=_open_history(),
        completer=_Completer(console),
        complete_while_typing=False,
        auto_suggest=AutoSuggestFromHistory(),
        complete_style=CompleteStyle.READLINE_LIKE,
    )

    def poll_window(context: InputHookContext) -> None:
        while console.window and not context.input_is_ready():
            window_command = console.window.poll_events()
            if window_command and editor.app.is_running and not editor.app.is_done:
                editor.default_buffer.text = window_command
                editor.app.exit(result=window_command)
                return

    def read_line() -> str | None:
        while True:
            try:
                return editor.prompt(inputhook=poll_window if console.window else None)
            except KeyboardInterrupt:
                continue
            except EOFError:
                return None

    return read_line
