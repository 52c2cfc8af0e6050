"""The `textseam` command. A command's module is imported only when it runs, so that `--help` is instant."""

import os
import pkgutil
import sys
from collections.abc import Sequence

from textseam.cli.arguments import build_parser
from textseam.cli.messages import complain, discard_output
from textseam.errors import TextseamError

_COULD_NOT_RUN, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Return 0 on success, 1 if some input was bad and the rest was done, and 2 if the command could not run."""
    arguments = build_parser().parse_args(argv)
    # gRPC's own log would repeat, at length, what the one line of an error says.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    try:
        status: int | None = pkgutil.resolve_name(f"textseam.cli.{arguments.run}")(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        discard_output()
        return _PIPE_CLOSED
    except Exception as error:
        if os.environ.get("TEXTSEAM_TRACEBACK"):
            raise
        complain(_one_line(error))
        return _COULD_NOT_RUN
    return status or 0


def _one_line(error: Exception) -> str:
    from textseam_client import ServiceError

    if isinstance(error, TextseamError | ServiceError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"unexpected {type(error).__name__}: {error} (TEXTSEAM_TRACEBACK=1 shows where)"
