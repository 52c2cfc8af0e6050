"""Model-labelled topic changes in meetings whose own labels are few and arguable."""

from functools import cache
from pathlib import Path

from textseam.evaluation.corpora import Record


def with_second_reading(record: Record) -> Record:
    """Adds `start_chances`, by sentence: the mean of the two readings. Every change found is a subtopic's start."""
    if not (chances := _readings().get((str(record.get("id")), len(record["sentences"])))):
        return record
    own = set(record["segment_starts"])
    starts = sorted({*own, *chances})
    mean = {start: ((start in own) + chances.get(start, 0)) / 2 for start in starts}
    return {**record, "subtopic_starts": starts, "start_chances": mean}


@cache
def _readings() -> dict[tuple[str, int], dict[int, float]]:
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    return {
        (name, int(length)): {int(start): int(percent) / 100 for start, percent in (mark.split(":") for mark in marks)}
        for name, length, *marks in (line.split() for line in lines if not line.startswith("#"))
    }
