"""The standard streams, and keeping users' text from steering the terminal."""

import os
import re
import sys

# Controls but tab and line feed, line separators, direction overrides, and the undecodable bytes of file names.
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def complain(message: str) -> None:
    print(f"textseam: {one_line(message)}", file=sys.stderr)


def discard_output() -> None:
    """For a closed pipe, which would otherwise raise again when Python flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
