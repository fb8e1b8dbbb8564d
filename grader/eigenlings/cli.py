"""The `eigenlings` command."""

import argparse
import atexit
import gc
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from eigencheck.runtime.threads import ONE_THREAD
from eigenlings.errors import KitError, UsageError
from eigenlings.text.printable import one_line

COMMANDS = (
    *("handout", "grade", "review", "resolve", "sent", "totals", "quiz"),
    *("course", "gradescope", "new", "copy", "audit", "demo"),
)
INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    os.environ.update(ONE_THREAD)  # the kit spreads whole submissions over the cores instead
    gc.set_threshold(200_000)  # avoids hundreds of collections when scikit-learn loads
    atexit.register(gc.freeze)  # skip the garbage collection at exit, which takes 0.3 seconds
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    return run(arguments)


def run(arguments: Sequence[str] | None) -> int:
    """Run a command, report any failure in one line, and return the exit status."""
    try:
        options = _parser().parse_args(arguments)
        for line in options.command(options):
            print(line)
    except KitError as error:
        return _fail(str(error), error.exit_status)
    except BrokenPipeError:  # the reader of the output, such as `head`, has closed it
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        return _fail(f"{where}{error.strerror or error}; fix that, and run this again", 1)
    except KeyboardInterrupt:
        return _fail("interrupted; run the same command again to finish", INTERRUPTED)
    return 0


def _fail(message: str, status: int) -> int:
    print(f"eigenlings: {one_line(message)}", file=sys.stderr)
    return status


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} --help`")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="eigenlings", description="Auto-graded programming exercises.")
    parser.add_argument("--version", action="version", version=version("eigenlings"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = importlib.import_module(f"eigenlings.commands.{name}")
        does = (module.__doc__ or "").partition("\n")[0]
        command = commands.add_parser(name, help=does, description=does)
        command.set_defaults(command=module.run)
        module.add_options(command)
    return parser
