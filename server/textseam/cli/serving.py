"""`textseam serve`."""

from argparse import Namespace

from textseam.settings import load_settings


def run(arguments: Namespace) -> None:
    settings = load_settings(vars(arguments))
    # After the settings, so that a bad one is refused at once.
    from textseam.rpc.server import serve

    serve(settings)
