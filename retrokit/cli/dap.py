"""`retrokit dap`: the debugger on standard input and output, for editors."""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from retrokit.cli.debug import open_session, open_viewer
from retrokit.cli.options import BuildOptions, MachineOptions
from retrokit.errors import BuildError, InputError

if TYPE_CHECKING:
    from retrokit.debugger.session import Session
    from retrokit.debugger.window_protocol import DebugWindow
    from retrokit.formats.json_object import JsonObject


@click.command("dap")
def command() -> None:
    """Serve the Debug Adapter Protocol on standard input and output. An editor starts this command."""
    request_stream, response_stream = open_protocol_streams()

    from retrokit.debugger.dap.server import DapServer

    with ExitStack() as stack:
        DapServer(request_stream, response_stream, partial(_launch_session, stack)).serve()


def open_protocol_streams() -> tuple[BinaryIO, BinaryIO]:
    """Return duplicates of standard input and output, and redirect `sys.stdout` so that it cannot corrupt them."""
    response_stream = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    request_stream = os.fdopen(os.dup(sys.stdin.fileno()), "rb")  # Python cannot exit while a thread reads sys.stdin
    return request_stream, response_stream


def _launch_session(
    stack: ExitStack, arguments: JsonObject, show_message: Callable[[str], None]
) -> tuple[Session, DebugWindow | None]:
    """Open the session and window that the launch request's `arguments` describe."""
    is_headless, start_time = arguments.get("headless", bool, False), arguments.get_optional("at", str)
    try:
        session = open_session(
            _validate_file_name(arguments.get("program", str)), _parse_machine_options(arguments), start_time=start_time
        )
    except BuildError as error:
        show_message(str(error))
        raise
    for warning in session.atari.program.warnings:
        show_message(str(warning))
    return session, open_viewer(session, is_headless, stack, show_message)


def parse_build_options(arguments: JsonObject) -> BuildOptions:
    """Return the build options among `arguments`, a launch configuration."""
    defines: dict[str, object] = arguments.get("defines", dict, {})
    debug_info = arguments.get_optional("debugInfo", str)
    return BuildOptions(
        tuple((name, arguments.get_object("defines").get(name, int)) for name in defines),
        tuple(Path(_validate_file_name(text)) for text in arguments.get_list("includeDirs", str)),
        arguments.get("classic", bool, False),
        exclude_unreferenced=arguments.get("excludeUnreferenced", bool, False),
        debug_info=Path(_validate_file_name(debug_info)) if debug_info else None,
    )


def _parse_machine_options(arguments: JsonObject) -> MachineOptions:
    from retrokit.harness.config import MEMORY_SIZES_KB, VIDEO_STANDARDS

    def get_path(name: str) -> Path | None:
        text = arguments.get_optional(name, str)
        return Path(_validate_file_name(text)) if text else None

    def get_choice(name: str, value_type: type, allowed_values: tuple[object, ...]) -> Any:
        if (value := arguments.get_optional(name, value_type)) not in (None, *allowed_values):
            raise InputError(f"{name} must be {' or '.join(map(str, allowed_values))}, got {value!r}")
        return value

    build_options = parse_build_options(arguments)
    if (seed := arguments.get_optional("seed", int)) and not 0 <= seed < 1 << 32:
        raise InputError(f"seed must be from 0 to 4294967295, got {seed}")
    tv, memory = get_choice("tv", str, VIDEO_STANDARDS), get_choice("memory", int, MEMORY_SIZES_KB)
    return MachineOptions(
        build_options,
        tv=tv,
        memory=memory,
        stereo=bool(arguments.get_optional("stereo", bool)),
        artifacts=bool(arguments.get_optional("artifacts", bool)),
        seed=seed,
        os_rom=get_path("os"),
        basic_rom=get_path("basic"),
        host_directory=get_path("folder"),
        replay=get_path("replay"),
    )


def _validate_file_name(text: str) -> str:
    if not text.isprintable():
        raise InputError(f"{text!r} is not a valid file name")
    return text
