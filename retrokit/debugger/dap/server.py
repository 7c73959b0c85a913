"""The DAP server: handles requests in order, and runs the session between them.

A second thread reads the requests, so that a request can interrupt a run. Everything else, including the window, runs
on the main thread.
"""

import queue
import threading
from collections.abc import Callable
from functools import partial
from typing import BinaryIO

from click import unstyle

from retrokit.debugger.console.commands import COMMAND_GROUPS
from retrokit.debugger.console.completion import complete_command
from retrokit.debugger.console.interpreter import Console
from retrokit.debugger.dap.breakpoints import BREAKPOINT_REQUESTS, EXCEPTION_FILTERS, EditorBreakpoints
from retrokit.debugger.dap.inspection_requests import InspectionHandler
from retrokit.debugger.dap.locations import ClientNumbering
from retrokit.debugger.dap.transport import DapRequest, JsonBody, MessageSender, read_requests
from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.session import Session
from retrokit.debugger.stop_events import StopCause
from retrokit.debugger.structs import StepMode
from retrokit.debugger.views.messages import format_stop_events, format_timestamp
from retrokit.debugger.window_protocol import DebugWindow, WindowCommand
from retrokit.errors import RetrokitError
from retrokit.formats.json_object import JsonObject

type Launcher = Callable[[JsonObject, Callable[[str], None]], tuple[Session, DebugWindow | None]]

_STEP_GRACE_SECONDS = 0.2
_THREAD_ID = 1
_THREADS_BODY = {"threads": [{"id": _THREAD_ID, "name": "6502"}]}
_FEATURES = """
    ConfigurationDoneRequest ConditionalBreakpoints FunctionBreakpoints DataBreakpoints InstructionBreakpoints
    BreakpointLocationsRequest ExceptionFilterOptions StepBack SteppingGranularity EvaluateForHovers SetVariable
    SetExpression CompletionsRequest ReadMemoryRequest WriteMemoryRequest DisassembleRequest TerminateRequest
    HitConditionalBreakpoints LogPoints
"""
_STOP_REASONS = {
    StopCause.ENTRY: "entry",
    StopCause.STEP: "step",
    StopCause.BREAKPOINT: "breakpoint",
    StopCause.WATCHPOINT: "data breakpoint",
    StopCause.FINDING: "exception",
    StopCause.JAM: "exception",
    StopCause.SEEK: "goto",
}
_STEP_MODES = {"next": StepMode.OVER, "stepIn": StepMode.INTO, "stepOut": StepMode.OUT}
_STEP_ENDING_REQUESTS = ("pause", "terminate", "disconnect")


class DapServer:
    """Serves one client on the streams `requests` and `responses`.

    `launch` creates the session and its window from the arguments of a launch request. Its second parameter sends a
    diagnostic to the client.
    """

    def __init__(self, requests: BinaryIO, responses: BinaryIO, launch: Launcher) -> None:
        self._request_stream, self._sender, self._launcher = requests, MessageSender(responses), launch
        self._request_queue: queue.Queue[DapRequest | None] = queue.Queue()
        self._lock = threading.RLock()  # makes queueing a request and starting execution mutually exclusive
        self._numbering = ClientNumbering()
        self._breakpoints = EditorBreakpoints(self._numbering)
        self._launched_console: Console | None = None
        self._inspection: InspectionHandler | None = None
        self._deferred_actions: list[Callable[[], object]] = []  # run after the response is sent
        self._is_configured = self._stops_on_entry = self._ignores_breakpoints = False
        self._is_running = self._is_executing = self._is_disconnected = False
        self._client_supports_invalidated = False
        self._sent_notice_count = 0

    def serve(self) -> None:
        """Handle requests until the client disconnects or closes the stream."""
        threading.Thread(target=self._read_requests, daemon=True).start()
        while not self._is_disconnected:
            if not self._request_queue.empty() or not (self._is_running or self._window):
                self._handle_request(self._request_queue.get())
            elif self._is_running:
                self._continue_run()
            elif self._window and self._window.poll_events() is WindowCommand.CONTINUE:
                self._resume_unprompted()
            if self._window and self._window.is_closed:
                self._terminate_session()

    def _read_requests(self) -> None:
        for request in read_requests(self._request_stream):
            self._enqueue_request(request)
        self._enqueue_request(None)

    def _enqueue_request(self, request: DapRequest | None) -> None:
        with self._lock:
            # Editors wait for this response before they send `pause`.
            if request and request.command == "threads" and self._is_executing:
                self._sender.send_response(request, _THREADS_BODY)
                return
            self._request_queue.put(request)
            if self._is_running:
                self._interrupt_execution()
            elif _should_end_step(request):
                self._schedule_interrupt()

    def _interrupt_execution(self) -> None:
        with self._lock:
            if self._launched_console and self._is_executing and not self._request_queue.empty():
                self._launched_console.session.pause()

    def _schedule_interrupt(self) -> None:
        """Interrupt after a grace period, so that a short step still completes if the client disconnects after it."""
        timer = threading.Timer(_STEP_GRACE_SECONDS, self._interrupt_execution)
        timer.daemon = True
        timer.start()

    @property
    def _console(self) -> Console:
        if not self._launched_console:
            raise DebuggerError("no program has been launched")
        return self._launched_console

    @property
    def _window(self) -> DebugWindow | None:
        return self._launched_console.window if self._launched_console else None

    # Requests

    def _handle_request(self, request: DapRequest | None) -> None:
        if request is None:
            self._is_disconnected = True
            return
        try:
            if request.error:
                raise DebuggerError(request.error)
            body = self._dispatch_request(request.command, request.parse_arguments())
        except BrokenPipeError:
            raise
        except (RetrokitError, OSError) as error:
            self._sender.send_error(request, str(error))
        else:
            self._sender.send_response(request, body)
        while self._deferred_actions:
            self._deferred_actions.pop(0)()

    def _dispatch_request(self, command: str, arguments: JsonObject) -> JsonBody | None:
        handlers: dict[str, Callable[[JsonObject], JsonBody | None]] = {
            "initialize": self._on_initialize,
            "launch": self._on_launch,
            "configurationDone": self._on_configuration_done,
            "threads": lambda _: _THREADS_BODY,
            "continue": self._on_continue,
            "pause": self._on_pause,
            "evaluate": self._on_evaluate,
            "completions": self._on_completions,
            "terminate": lambda _: self._deferred_actions.append(self._terminate_session),
            "disconnect": lambda _: self._deferred_actions.append(partial(self._handle_request, None)),
            **{name: partial(self._breakpoints.replace_list, name) for name in BREAKPOINT_REQUESTS},
            **{name: partial(self._on_step, name) for name in (*_STEP_MODES, "stepBack", "reverseContinue")},
        }
        if handler := handlers.get(command) or self._get_inspection_handler().handlers.get(command):
            return handler(arguments)
        raise DebuggerError(f"the request {command[:40]} is not supported")

    def _get_inspection_handler(self) -> InspectionHandler:
        self._inspection = self._inspection or InspectionHandler(self._console.session, self._numbering)
        return self._inspection

    def _on_initialize(self, arguments: JsonObject) -> JsonBody:
        if not self._launched_console:
            self._numbering = ClientNumbering(
                *(arguments.get(f"{unit}StartAt1", bool, True) + 0 for unit in ("lines", "columns"))
            )
            self._breakpoints = EditorBreakpoints(self._numbering)
        self._client_supports_invalidated = arguments.get("supportsInvalidatedEvent", bool, False)
        self._deferred_actions.append(partial(self._sender.send_event, "initialized"))
        capabilities = {f"supports{feature}": True for feature in _FEATURES.split()}
        return capabilities | {"exceptionBreakpointFilters": EXCEPTION_FILTERS}

    def _on_launch(self, arguments: JsonObject) -> None:
        if self._launched_console:
            raise DebuggerError("a program has been launched already")
        self._ignores_breakpoints = arguments.get("noDebug", bool, False)
        self._stops_on_entry = arguments.get("stopOnEntry", bool, False)
        session, window = self._launcher(arguments, partial(self._sender.send_output, category="stderr"))
        self._stops_on_entry |= session.stop.cause is StopCause.SEEK
        self._launched_console = Console(session, COMMAND_GROUPS, self._sender.send_output, window)
        for breakpoint_state in () if self._ignores_breakpoints else self._breakpoints.attach_session(session):
            self._deferred_actions.append(
                partial(self._sender.send_event, "breakpoint", reason="changed", breakpoint=breakpoint_state)
            )
        if self._is_configured:
            self._deferred_actions.append(self._start_program)

    def _on_configuration_done(self, _: JsonObject) -> None:
        if self._launched_console and not self._is_configured:
            self._deferred_actions.append(self._start_program)
        self._is_configured = True

    def _on_continue(self, _: JsonObject) -> JsonBody:
        self._console.session.require_unjammed_cpu()
        self._is_running = True
        return {"allThreadsContinued": True}

    def _on_pause(self, _: JsonObject) -> None:
        if self._is_running:  # The run may not have started yet, so produce its stop here.
            session = self._console.session
            self._deferred_actions += [session.pause, partial(self._execute_and_report, session.resume)]

    def _on_step(self, command: str, arguments: JsonObject) -> None:
        session = self._console.session
        is_instruction_step = arguments.get("granularity", str, "") == "instruction" and command != "stepOut"
        if command == "reverseContinue":
            action = session.reverse_continue
        elif command == "stepBack":
            action = partial(session.step_back, StepMode.INSTRUCTION) if is_instruction_step else session.undo_step
        else:
            action = partial(session.step, StepMode.INSTRUCTION if is_instruction_step else _STEP_MODES[command])
        self._deferred_actions.append(partial(self._execute_and_report, action))

    def _on_evaluate(self, arguments: JsonObject) -> JsonBody:
        """Evaluate an expression or, in the debug console, execute a console command."""
        console, text = self._console, arguments.get("expression", str).strip()
        try:
            return self._get_inspection_handler().evaluate(arguments)
        except DebuggerError:
            if arguments.get("context", str, "") != "repl" or text.partition(" ")[0].lower() not in console.commands:
                raise
        lines: list[str] = []
        command = console.find_command(text.partition(" ")[0])
        if command is console.find_command("continue") and " " not in text:
            console.session.require_unjammed_cpu()
            self._deferred_actions.append(self._resume_unprompted)
        elif command.moves_machine:
            self._deferred_actions += [
                self._send_continued_event,
                partial(self._execute_and_report, partial(console.execute_command, text, shows_stop=False)),
            ]
        else:
            console.execute_command(text, write_line=lines.append)
            if console.has_quit:
                self._deferred_actions.append(self._terminate_session)
            elif self._client_supports_invalidated:
                self._deferred_actions.append(partial(self._sender.send_event, "invalidated"))
        return {"result": unstyle("\n".join(lines)), "variablesReference": 0}

    def _on_completions(self, arguments: JsonObject) -> JsonBody:
        text = arguments.get("text", str)[: max(arguments.get("column", int) - self._numbering.first_column, 0)][:1000]
        prefix, candidates = complete_command(self._console, text)
        if prefix == text:
            candidates |= complete_command(self._console, f"print {text}")[1]
        return {
            "targets": [{"label": word, "length": len(prefix), "detail": detail} for word, detail in candidates.items()]
        }

    # Execution

    def _start_program(self) -> None:
        if self._stops_on_entry:
            self._report_stop()
        else:
            self._is_running = True

    def _resume_unprompted(self) -> None:
        """Start a run that the client did not request with `continue`."""
        self._send_continued_event()
        self._is_running = True

    def _send_continued_event(self) -> None:
        self._sender.send_event("continued", threadId=_THREAD_ID, allThreadsContinued=True)

    def _continue_run(self) -> None:
        """Run until a stop or a request. After a request is handled, the run resumes without a `stopped` event."""
        session = self._console.session
        error_message = self._execute_action(session.resume)
        if session.stop.cause is not StopCause.PAUSE or self._request_queue.empty():
            self._report_stop(error_message)

    def _execute_and_report(self, action: Callable[[], object]) -> None:
        self._is_running = False
        self._report_stop(self._execute_action(action))

    def _execute_action(self, action: Callable[[], object]) -> str | None:
        """Call `action`, which a new request can interrupt. Return its error message if it fails."""
        session, error_message = self._console.session, None
        with self._lock:
            self._is_executing = True
            # Enqueue the waiting requests again, so that they interrupt the action as new ones would.
            for request in [self._request_queue.get() for _ in range(self._request_queue.qsize())]:
                self._enqueue_request(request)
        try:
            action()
        except DebuggerError as error:
            error_message = str(error)
        with self._lock:
            self._is_executing = False
            session.cancel_pause()
        self._inspection = None
        return error_message

    def _report_stop(self, error_message: str | None = None) -> None:
        """Send the `stopped` event. `error_message` is reported instead of the stop's events if the action failed."""
        session, self._is_running = self._console.session, False
        if self._window and self._window.is_closed:
            return
        messages = [error_message] if error_message else format_stop_events(session)
        breakpoints = () if error_message else session.stop.breakpoints
        for message in (*session.atari.notices[self._sent_notice_count :], *messages):
            self._sender.send_output(message)
        self._sent_notice_count = len(session.atari.notices)
        self._sender.send_event(
            "stopped",
            reason=_STOP_REASONS.get(session.stop.cause, "pause"),
            description=f"Stopped at {format_timestamp(session.atari)}",
            text="\n".join(messages),
            threadId=_THREAD_ID,
            allThreadsStopped=True,
            hitBreakpointIds=[hit_breakpoint.number for hit_breakpoint in breakpoints],
        )

    def _terminate_session(self) -> None:
        self._launched_console = self._inspection = None
        self._is_running = False
        self._sender.send_event("terminated")


def _should_end_step(request: DapRequest | None) -> bool:
    return request is None or request.command in _STEP_ENDING_REQUESTS
