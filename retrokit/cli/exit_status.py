"""Converts the exceptions of a command to an error message and an exit status."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

import click

from retrokit.errors import BuildError, InputError, RetrokitError


class ExitStatus(IntEnum):
    """Exit statuses. The last two match what a shell reports for a process ended by SIGINT or SIGPIPE."""

    PROGRAM_ERROR = 1
    BAD_INPUT = 2
    INTERRUPTED = 130
    PIPE_CLOSED = 141


def format_error(error: RetrokitError | OSError) -> str:
    """Return the message that the user sees for `error`."""
    if isinstance(error, BuildError):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"error: {error.filename}: {error.strerror}"
    return f"error: {error}"


@contextmanager
def exit_on_error() -> Iterator[None]:
    """On an expected exception in the block, print its message and exit with the matching `ExitStatus`."""
    try:
        yield
        sys.stdout.flush()  # detect a closed pipe or a full disk here, not during interpreter shutdown
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(ExitStatus.PIPE_CLOSED)
    except KeyboardInterrupt:
        click.echo("\nInterrupted.", err=True)
        sys.exit(ExitStatus.INTERRUPTED)
    except (RetrokitError, OSError) as error:
        click.echo(format_error(error), err=True)
        sys.exit(ExitStatus.BAD_INPUT if isinstance(error, InputError | OSError) else ExitStatus.PROGRAM_ERROR)
