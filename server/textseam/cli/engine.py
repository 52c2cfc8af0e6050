"""The client that a task command calls: a server's, or the models in this process."""

from argparse import Namespace
from pathlib import Path

from textseam.cli.arguments import IN_PROCESS_SETTINGS
from textseam.errors import SetupError
from textseam_client import Client, ServiceError, Tls
from textseam_client.blocking import BlockingClient

_SERVER_FLAGS = ("tls", "tls_ca", "tls_cert", "tls_key", "token_file")
_FIRST_CONTACT_S = 3.0


def open_client(arguments: Namespace) -> BlockingClient:
    if arguments.server is not None:
        refuse_flags(arguments, IN_PROCESS_SETTINGS, "is the server's setting, and has no effect with --server")
        return _connect(arguments)
    refuse_flags(arguments, _SERVER_FLAGS, "needs --server")
    from textseam.local import LocalClient

    return LocalClient(**{name: getattr(arguments, name) for name in IN_PROCESS_SETTINGS})


def refuse_flags(arguments: Namespace, names: tuple[str, ...], cause: str) -> None:
    for name in names:
        if getattr(arguments, name):
            raise SetupError(f"--{name.replace('_', '-')} {cause}")


def _connect(arguments: Namespace) -> Client:
    files = (arguments.tls_ca, arguments.tls_cert, arguments.tls_key)
    try:
        token = _first_token(arguments.token_file) if arguments.token_file else ""
        tls = Tls(*files) if any(files) else arguments.tls
        client = Client(arguments.server, tls=tls, token=token, timeout=arguments.timeout)
    except ValueError as error:
        raise SetupError(f"--server: {error}") from None
    # A mistyped address should not cost the half minute that the client would wait for a restart.
    try:
        client.get_service_info(timeout=_FIRST_CONTACT_S)
    except ServiceError as error:
        client.close()
        advice = "Check --token-file" if error.code.name == "UNAUTHENTICATED" else "Check the address and the TLS flags"
        raise SetupError(f"cannot use the server at {arguments.server}. {advice}. ({error})") from None
    return client


def _first_token(token_file: Path) -> str:
    """The file may be the server's own, which can have comments."""
    for line in map(str.strip, token_file.read_text(encoding="utf-8-sig").splitlines()):
        if line and not line.startswith("#"):
            return line
    raise ValueError(f"{token_file} holds no token")
