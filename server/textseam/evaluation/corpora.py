"""Corpora on disk: `<data>/<task>/<name>.<split>.jsonl`, plain or compressed with xz."""

import json
import lzma
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from textseam.errors import SetupError

Record = dict[str, Any]


def corpus_names(data: Path, task: str, split: str, suffix: str = "jsonl") -> list[str]:
    return sorted({path.name.split(".")[0] for path in (data / task).glob(f"*.{split}.{suffix}*")})


def read_lines(data: Path, task: str, file_name: str) -> Iterator[str]:
    plain, packed = data / task / file_name, data / task / f"{file_name}.xz"
    if not plain.exists() and not packed.exists():
        raise SetupError(f"no corpus at {plain} or {packed.name}")
    try:
        with plain.open(encoding="utf-8-sig") if plain.exists() else lzma.open(packed, "rt", encoding="utf-8-sig") as f:
            yield from f
    except (UnicodeDecodeError, lzma.LZMAError) as error:
        raise SetupError(f"{task}/{file_name} is not UTF-8 text, plain or compressed with xz") from error


def read_corpus(data: Path, task: str, name: str, split: str, required: tuple[str, ...] = ()) -> list[Record]:
    """Every record of one split. Each must have the `required` fields."""
    file_name = f"{name}.{split}.jsonl"
    records = []
    for number, line in enumerate(read_lines(data, task, file_name), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except json.JSONDecodeError as error:
            raise SetupError(f"{task}/{file_name}, line {number}: not JSON ({error.msg})") from error
        if missing := [field for field in required if not isinstance(record, dict) or field not in record]:
            raise SetupError(f"{task}/{file_name}, line {number}: no field {', '.join(missing)}")
        records.append(record)
    return records
