"""The entry point of the `retrokit` process: sets up its streams and signals, then runs the command line."""

import atexit
import gc
import os
import sys

_SIGNAL_EXIT_BASE = 128  # a shell reports a process that a signal ended as this plus the signal's number


def main() -> None:
    """Run the command line. A termination signal unwinds the stack as Ctrl-C does, so that outputs are saved."""
    atexit.register(gc.freeze)  # skips the final collection, which is a tenth of a short run
    try:
        import signal

        for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
            # Each platform lacks one of them, and `nohup` ignores SIGHUP.
            if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is not signal.SIG_IGN:
                signal.signal(getattr(signal, name), _exit_on_signal)
        for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
            if getattr(sys, name) is None:  # closed by the parent process
                setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115

        from retrokit import cli

        cli.main(prog_name="retrokit")
    except KeyboardInterrupt:  # before the command line handles it
        sys.exit(_SIGNAL_EXIT_BASE + 2)


def _exit_on_signal(signal_number: int, _frame: object) -> None:
    import signal

    signal.signal(signal_number, signal.SIG_IGN)  # a closing terminal sends SIGHUP twice
    sys.exit(_SIGNAL_EXIT_BASE + signal_number)


if __name__ == "__main__":
    main()
