"""JSON logs on standard error, one object a line, that never hold a caller's text and never block a call."""

import json
import logging
import os
import queue
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from textseam.errors import TextseamError

_LOGGER = logging.getLogger("textseam")
_MOST_WAITING_LINES = 10_000
_STANDARD_ERROR = 2


def log(level: int, event: str, error: BaseException | None = None, **fields: object) -> None:
    if _LOGGER.isEnabledFor(level):
        _emit(level, event, error, fields)


def announce(event: str, **fields: object) -> None:
    """Log at any level setting: whoever started the server on port 0 has no other way to learn the port."""
    _emit(logging.INFO, event, None, fields)


def _emit(level: int, event: str, error: BaseException | None, fields: dict[str, object]) -> None:
    raised = (type(error), error, error.__traceback__) if error else None
    _LOGGER.handle(_LOGGER.makeRecord(_LOGGER.name, level, "", 0, event, (), raised, extra={"fields": fields}))


def json_line(record: logging.LogRecord) -> str:
    entry: dict[str, object] = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
    }
    if record.name == _LOGGER.name:
        entry |= {"event": record.msg, **getattr(record, "fields", {})}
    else:  # a library's arguments, and the objects that asyncio prints after its first line, may hold text
        entry |= {"event": "library", "logger": record.name, "message": str(record.msg).partition("\n")[0]}
    if record.exc_info and (error := record.exc_info[1]):
        entry["error"] = type(error).__name__
        if isinstance(error, TextseamError):  # only our own messages are known to quote nobody
            entry["message"] = str(error)
        frames = traceback.walk_tb(error.__traceback__)
        entry["stack"] = [f"{frame.f_code.co_filename}:{line} {frame.f_code.co_name}" for frame, line in frames]
    return json.dumps(entry) + "\n"


class _BackgroundHandler(logging.Handler):
    """Drops lines, and says how many, when whatever reads the log has stalled."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: queue.Queue[str | None] = queue.Queue(_MOST_WAITING_LINES)
        self._dropped = 0
        self._writer = threading.Thread(target=self._write, name="log", daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        if self._dropped:
            record.__dict__.setdefault("fields", {})["lines_dropped_before"] = self._dropped
        try:
            self._lines.put_nowait(json_line(record))
            self._dropped = 0
        except queue.Full:
            self._dropped += 1

    def close(self) -> None:
        with suppress(queue.Full):
            self._lines.put_nowait(None)
        self._writer.join(2)
        super().close()

    def _write(self) -> None:
        # Not through sys.stderr: a thread stalled inside it holds a lock that the interpreter needs to exit.
        with suppress(OSError):
            for line in iter(self._lines.get, None):
                os.write(_STANDARD_ERROR, line.encode())


@contextmanager
def json_logs(level: str) -> Iterator[None]:
    handler = _BackgroundHandler()
    logging.root.addHandler(handler)
    _LOGGER.setLevel(level.upper())
    logging.captureWarnings(True)
    try:
        yield
    finally:
        logging.captureWarnings(False)
        logging.root.removeHandler(handler)
        handler.close()
