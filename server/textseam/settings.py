"""The server's settings. Each has one name: `max_streams` is also `--max-streams` and `TEXTSEAM_MAX_STREAMS`.

Only the standard library is imported, because the command line reads this module to print its help.
"""
# ruff: noqa: RUF009 (`_setting` returns a dataclass field)

import difflib
import math
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

from textseam.errors import SetupError

T = TypeVar("T")
_PREFIX = "TEXTSEAM_"
LOG_LEVELS = ("debug", "info", "warning", "error")
_SWITCH_WORDS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
_LARGEST_INT32 = 2**31 - 1


def _setting(default: T, metavar: str, about: str, *, least: float = 0, most: float = _LARGEST_INT32) -> T:
    return field(default=default, metadata={"metavar": metavar, "help": about, "least": least, "most": most})


@dataclass(frozen=True)
class Settings:
    """Raises SetupError, naming the flag and the variable, for a value that cannot work."""

    host: str = _setting("127.0.0.1", "ADDRESS", "Where both ports listen; 0.0.0.0 or :: opens them to the network")
    port: int = _setting(50051, "PORT", "The gRPC port; 0 picks a free one", most=65535)
    metrics_port: int = _setting(9464, "PORT", "The HTTP port of /metrics, /livez and /readyz", most=65535)

    repository: Path | None = _setting(None, "DIR", "A built model repository; unset builds one in the user's cache")
    weights: Path | None = _setting(None, "DIR", "Your own trained models, served in place of the shipped ones")
    tokenizer: str = _setting("", "NAME", "A hub name or file that counts max_segment_tokens; unset is the encoder's")
    thesaurus: Path | None = _setting(None, "PATH", "A thesaurus for the hybrid method, in place of its concept model")

    triton: str = _setting("", "HOST:PORT", "Run the models on Triton, in turn on every address of HOST")
    triton_tls: bool = _setting(False, "BOOL", "Use TLS towards Triton; any of the three files below implies it")
    triton_tls_ca: Path | None = _setting(None, "FILE", "The authority that signed Triton's certificate")
    triton_tls_cert: Path | None = _setting(None, "FILE", "The certificate to show to Triton, for mutual TLS")
    triton_tls_key: Path | None = _setting(None, "FILE", "The private key of that certificate")

    tls_cert: Path | None = _setting(None, "FILE", "Serve gRPC over TLS with this PEM certificate chain")
    tls_key: Path | None = _setting(None, "FILE", "The private key of that chain")
    tls_client_ca: Path | None = _setting(None, "FILE", "Require a client certificate signed by this authority")
    token_file: Path | None = _setting(
        None, "FILE", "Require one of these bearer tokens, one a line, except for health"
    )

    max_document_chars: int = _setting(2_000_000, "N", "Code points in one document", least=1)
    max_document_sentences: int = _setting(100_000, "N", "Sentences in one document", least=1)
    max_message_bytes: int = _setting(32 << 20, "N", "Bytes in one request", least=1024)
    max_streams: int = _setting(1000, "N", "Streams open at once", least=1)
    stream_idle_seconds: float = _setting(300.0, "SECONDS", "End a stream that stays silent this long", least=0.01)

    threads: int = _setting(0, "N", "Cores to use; 0 reads the container's CPU limit", most=1024)
    max_running_calls: int = _setting(
        0, "N", "Short calls run at once; 0 means two a core, and at least 4 (16 with Triton)", most=1024
    )
    max_wait_seconds: float = _setting(5.0, "SECONDS", "Refuse a call whose estimated wait is longer")
    max_queued_calls: int = _setting(2000, "N", "Refuse a call when this many wait in its lane")
    max_in_flight_bytes: int = _setting(
        64 << 20, "N", "Refuse a call when the requests of its lane would hold more bytes", least=1
    )

    max_connection_age_seconds: float = _setting(
        300.0, "SECONDS", "Ask callers to reconnect this often, so that they find new replicas; 0 never", most=2e6
    )
    drain_delay_seconds: float = _setting(0.0, "SECONDS", "After SIGTERM, keep taking calls this long while not ready")
    drain_seconds: float = _setting(300.0, "SECONDS", "Then give accepted calls this long to finish")

    log_level: str = _setting("info", "LEVEL", "debug, info, warning or error; info logs one line a call")
    otlp_endpoint: str = _setting("", "URL", "Send traces to this OTLP/HTTP collector, such as http://collector:4318")

    def __post_init__(self) -> None:
        for setting in SETTINGS:
            setting.check(getattr(self, setting.name))
        for name, needed in _NEEDS:
            if getattr(self, name) and not getattr(self, needed):
                raise setting_error(name, f"needs {_BY_NAME[needed].flag} as well")
        if self.repository and self.weights:
            raise setting_error("weights", "cannot change a built --repository; give it to `build-repository`")
        if self.port and self.port == self.metrics_port:
            raise setting_error("metrics_port", "must differ from --port")
        if self.triton and not re.fullmatch(r"([\w.-]+|\[[0-9a-fA-F:.]+\]):\d{1,5}", self.triton):
            raise setting_error("triton", "must be HOST:PORT, with Triton's gRPC port")
        if self.otlp_endpoint and not self.otlp_endpoint.startswith(("http://", "https://")):
            raise setting_error("otlp_endpoint", "must start with http:// or https://")
        if self.log_level.lower() not in LOG_LEVELS:
            raise setting_error("log_level", f"must be one of {', '.join(LOG_LEVELS)}")


_NEEDS = (
    ("tls_cert", "tls_key"),
    ("tls_key", "tls_cert"),
    ("tls_client_ca", "tls_cert"),
    ("triton_tls_cert", "triton_tls_key"),
    ("triton_tls_key", "triton_tls_cert"),
    ("triton_tls", "triton"),
    ("triton_tls_ca", "triton"),
    ("triton_tls_cert", "triton"),
)


@dataclass(frozen=True)
class Setting:
    """One field of `Settings`, as flags, variables and the manual see it."""

    name: str
    kind: type
    default: Any
    metavar: str
    help: str
    least: float
    most: float

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def variable(self) -> str:
        return _PREFIX + self.name.upper()

    def parse(self, text: str) -> Any:
        try:
            return _SWITCH_WORDS[text.lower()] if self.kind is bool else self.kind(text)
        except (KeyError, ValueError):
            wanted = {bool: "true or false", int: "a whole number", float: "a number"}[self.kind]
            raise setting_error(self.name, f"must be {wanted}, not {text!r}") from None

    def check(self, value: Any) -> None:
        if self.kind in (int, float) and not (math.isfinite(value) and self.least <= value <= self.most):
            raise setting_error(self.name, f"must be from {self.least:g} to {self.most:.0f}, not {value}")
        if self.kind is Path and value is not None:
            kind, exists = _PATH_KINDS[self.metavar]
            if not (exists(value) and os.access(value, os.R_OK)):
                raise setting_error(self.name, f"{value} is not a readable {kind}")


_PATH_KINDS = {
    "DIR": ("folder", os.path.isdir),
    "FILE": ("file", os.path.isfile),
    "PATH": ("file or folder", os.path.exists),
}
SETTINGS = tuple(
    Setting(each.name, Path if each.default is None else type(each.default), each.default, **each.metadata)
    for each in fields(Settings)
)
_BY_NAME = {setting.name: setting for setting in SETTINGS}


def setting_error(name: str, cause: str) -> SetupError:
    return SetupError(f"{_BY_NAME[name].flag} ({_BY_NAME[name].variable}): {cause}")


def load_settings(
    flags: Mapping[str, object], environment: Mapping[str, str] = os.environ, only: Iterable[str] = _BY_NAME
) -> Settings:
    """Flags, by setting name, win over variables. None, an empty value and keys that name no setting are ignored."""
    _refuse_misspelt(environment)
    values = {}
    for setting in (_BY_NAME[name] for name in only):
        given = flags.get(setting.name)
        if text := (environment.get(setting.variable, "") if given is None else str(given)).strip():
            values[setting.name] = setting.parse(text)
    return Settings(**values)


def _refuse_misspelt(environment: Mapping[str, str]) -> None:
    """A slip in TEXTSEAM_TOKEN_FILE would leave the server open. Unlike names pass: Kubernetes adds its own."""
    known = [name.upper() for name in _BY_NAME]
    for name in (variable.removeprefix(_PREFIX) for variable in environment if variable.startswith(_PREFIX)):
        if name not in known and (meant := difflib.get_close_matches(name.upper(), known, n=1, cutoff=0.85)):
            raise SetupError(f"{_PREFIX}{name} is not a setting; did you mean {_PREFIX}{meant[0]}?")
