"""`--json`: responses with the contract's field names, one a line, always in UTF-8."""

import json
import sys
from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from textseam.cli.findings import Findings
from textseam.cli.messages import UNSAFE


def as_dict(message: Message) -> dict[str, Any]:
    return MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)


def print_findings(findings: Findings) -> None:
    """Sections gain their `text`, as the spans of a transcript point into its joined turns, not into the file."""
    fields = {"source": findings.source, **as_dict(findings.response)}
    for section, entry in zip(findings.sections, fields.get("chunks") or fields.get("segments", ()), strict=True):
        entry["text"] = findings.at(section.span)
    print_line(fields)


def print_line(fields: dict[str, Any]) -> None:
    line = UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(fields, ensure_ascii=False))
    sys.stdout.buffer.write(line.encode() + b"\n")
    sys.stdout.buffer.flush()
