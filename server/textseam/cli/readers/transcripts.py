"""Transcripts in which a turn is written "Name: words", perhaps with a time before or after the name."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TextIO

from textseam.cli.readers.records import Reading, all_decoded, conversation
from textseam_client import Sentence

CLOCK = r"(?:\d{1,3}:)?\d{1,3}:\d\d(?:[.,]\d+)?"
_NAME_WORD = r"""[^\s:：!?"“”<>{}\[\]=|#*]{1,30}?"""
_TURN = re.compile(
    rf"(?:[\[(]?(?P<before>{CLOCK})[\])]?\s{{0,9}})?"
    rf"(?P<name>(?=[^\W\d]){_NAME_WORD}(?:\s{_NAME_WORD}){{0,4}}?)"
    rf"(?:\s{{0,9}}[\[(](?P<after>{CLOCK})[\])])?"
    # Not the colon of a link or of a time of day.
    r"\s{0,9}[:：](?!//|(?<=\d:)\d)\s*"
)
_MOST_SPEAKERS_FOR_EACH_TURN = 0.75


def clock_seconds(clock: str) -> float:
    parts = clock.replace(",", ".").split(":")
    return round(sum(float(part) * 60.0**power for power, part in enumerate(reversed(parts))), 6)


def parse_turn(line: str) -> Sentence:
    """The line as a turn. It has no speaker if it names none."""
    line = line.strip()
    if not (turn := _TURN.match(line)):
        return Sentence(text=line)
    clock = turn["before"] or turn["after"]
    return Sentence(
        text=line[turn.end() :], speaker=turn["name"], start_seconds=clock_seconds(clock) if clock else None
    )


def names_speakers(lines: Sequence[str]) -> bool:
    """Whether these lines, or the paragraphs they form, mostly open with one of a few names.

    Prose with a few labels ("Note:"), and a list of fields that never repeat, are not transcripts.
    """
    speakers = [parse_turn(line).speaker if line.strip() else None for line in lines]
    turns = Counter(filter(None, speakers))
    if not 2 <= len(turns) <= _MOST_SPEAKERS_FOR_EACH_TURN * turns.total():
        return False
    openings = [now for before, now in zip([None, *speakers], speakers, strict=False) if before is None]
    opens_paragraphs = sum(map(bool, openings))
    return turns.total() > speakers.count("") or opens_paragraphs > 3 * openings.count("") + 2


def read(file: TextIO) -> Reading:
    """A line without a name continues the turn before it."""
    turns: list[tuple[Sentence, list[str]]] = []
    for turn in (parse_turn(line) for line in all_decoded(file) if line.strip()):
        if turn.speaker or not turns or not turns[-1][0].speaker:
            turns.append((turn, []))
        turns[-1][1].append(turn.text)
    for turn, lines in turns:
        turn.text = " ".join(filter(None, lines))
    yield conversation(turn for turn, _ in turns)
