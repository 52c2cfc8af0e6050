"""A server in a child process on free loopback ports, for the demo, the tests and the benchmarks."""

import json
import os
import subprocess
import sys
import threading
from collections import deque
from typing import Self

from textseam.errors import SetupError
from textseam.settings import SETTINGS

_KEPT_LOG_LINES = 5000
# Which models to serve is the user's choice. Their ports, TLS and tokens belong to another server.
_INHERITED = ("repository", "weights", "tokenizer", "thesaurus", "threads")


class ServerProcess:
    """Takes any setting by name. Entering starts it and waits until it listens; leaving drains it."""

    def __init__(self, **settings: object) -> None:
        self.port = self.metrics_port = 0
        self.log: deque[str] = deque(maxlen=_KEPT_LOG_LINES)
        self._listening_or_gone = threading.Event()
        variables = {setting.name: setting.variable for setting in SETTINGS}
        dropped = {variable for name, variable in variables.items() if name not in _INHERITED}
        self._environment = {name: value for name, value in os.environ.items() if name not in dropped}
        for name, value in {"port": 0, "metrics_port": 0, **settings}.items():
            self._environment[variables[name]] = "" if value is None else str(value)

    @property
    def address(self) -> str:
        return f"127.0.0.1:{self.port}"

    @property
    def metrics_url(self) -> str:
        return f"http://127.0.0.1:{self.metrics_port}/metrics"

    def start(self) -> Self:
        self.process = subprocess.Popen(
            [sys.executable, "-m", "textseam.cli", "serve"],
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
        self._reader = threading.Thread(target=self._read_log, daemon=True)
        self._reader.start()
        return self

    def wait_until_listening(self, timeout: float | None = None) -> Self:
        if not (self._listening_or_gone.wait(timeout) and self.port):
            self.stop()
            raise SetupError("the server did not start:\n" + "".join(list(self.log)[-20:]))
        return self

    def stop(self, timeout: float = 60.0) -> int:
        """Send SIGTERM, and give the exit status."""
        self.process.terminate()
        try:
            self.process.wait(timeout)
        except subprocess.TimeoutExpired:
            self.process.kill()
        self._reader.join()
        return self.process.wait()

    def __enter__(self) -> Self:
        self.start()
        try:
            return self.wait_until_listening()
        except KeyboardInterrupt:
            self.stop()
            raise

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def _read_log(self) -> None:
        assert self.process.stderr is not None
        with self.process.stderr as lines:
            for line in lines:
                self.log.append(line)
                if not self.port and '"event": "listening"' in line:
                    entry = json.loads(line[line.index("{") :])
                    self.port, self.metrics_port = entry["port"], entry["metrics_port"]
                    self._listening_or_gone.set()
        self._listening_or_gone.set()
