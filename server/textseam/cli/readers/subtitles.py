"""WebVTT and SRT. Cues become timed sentences, so that segments are chapters."""

import html
import itertools
import re
from collections.abc import Iterator
from typing import TextIO

import srt
import webvtt

from textseam.cli.readers import transcripts
from textseam.cli.readers.records import Reading, Record, UnreadableError, all_decoded, conversation
from textseam_client import Sentence

SRT_OPENING = re.compile(r"(?:\d+\s+)?\d+:\d+:\d+(?:[,.:]\d+)? *-->")
_EXPECTED_CUE = "expected a cue: its number, then times such as 00:00:01,000 --> 00:00:04,000"
_SRT_STYLE = re.compile(r"</?(?:[biu]|font)\b[^<>]*>|\{\\[^{}]*\}", re.IGNORECASE)
_WORD_TIME = re.compile(r"<[\d:.]+><c>")
_SENTENCE_END = re.compile(r"""[.!?…。！？♪\])]["'”’]?$""")
_LEAST_PUNCTUATED_SHARE = 0.2
_LONGEST_PAUSE_IN_A_SENTENCE_S = 2.0
_LONGEST_JOINED_CHARS = 400


def read_vtt(file: TextIO) -> Reading:
    lines = all_decoded(file)
    # YouTube's automatic captions, known by their timed words, roll up the screen two rows at a time.
    rolls = any(_WORD_TIME.search(line) for line in lines)
    lines = [line.strip() for line in (_without_top_padding(lines) if rolls else lines)]
    try:
        captions = webvtt.from_string("\n".join(lines).lstrip()).captions
    except webvtt.errors.MalformedFileError:
        raise UnreadableError("a WebVTT file starts with the line WEBVTT", 1) from None
    except webvtt.errors.MalformedCaptionError as error:
        raise UnreadableError(f"a cue is malformed: {error}") from None
    for number in _skipped_blocks(lines, {line for caption in captions for line in caption.lines}):
        yield UnreadableError("these words are outside any cue, or their cue's times are malformed", number)
    if rolls:
        _drop_rolled_rows(captions)
    yield _record([cue for caption in captions for cue in _voices(caption)])


def _without_top_padding(lines: list[str]) -> Iterator[str]:
    """An empty top row is written as a space, which the parser would take for the end of the cue."""
    for before, line in itertools.pairwise(["", *lines]):
        yield "&nbsp;" if "-->" in before and line == " \n" else line


def _drop_rolled_rows(captions: list[webvtt.Caption]) -> None:
    """Each cue opens with the row that the cue before it ended on."""
    bottom = ""
    for caption in captions:
        rows = caption.text.split("\n")
        if rows[0] == bottom and not _WORD_TIME.search(caption.lines[0]):
            caption.lines = caption.lines[1:]
        bottom = rows[-1]


def read_srt(file: TextIO) -> Reading:
    text = "".join(line.strip() + "\n" for line in all_decoded(file))
    body = text.lstrip()
    # Checked first, because the parser backtracks for minutes on a long run of blanks or digits that is no cue.
    if not SRT_OPENING.match(body):
        raise UnreadableError(_EXPECTED_CUE, _line_at(text, len(text) - len(body)))
    if enormous := re.search(r"\d{60}", text):
        raise UnreadableError("a number this long is not part of a subtitle", _line_at(text, enormous.start()))
    try:
        subtitles = list(srt.parse(body))
    except srt.SRTParseError as error:
        raise UnreadableError(_EXPECTED_CUE, _line_at(text, len(text) - len(body) + error.expected_start)) from None
    except OverflowError:
        raise UnreadableError("a cue's time is out of range") from None
    cues = []
    for subtitle in subtitles:
        # It takes a cue with malformed times for more words of the cue before.
        if broken := re.search(r"^\d.*-->.*", subtitle.content, re.MULTILINE):
            raise UnreadableError(_EXPECTED_CUE, _line_at(text, text.find(broken[0])))
        words = " ".join(_SRT_STYLE.sub("", subtitle.content).split())
        start, end = subtitle.start.total_seconds(), subtitle.end.total_seconds()
        cues.append(Sentence(text=words, start_seconds=start, end_seconds=end))
    yield _record(cues)


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _skipped_blocks(lines: list[str], kept: set[str]) -> Iterator[int]:
    """The first line of each block of words that the parser passed over, as the WebVTT standard tells it to."""
    for _, block in itertools.groupby(enumerate(lines, 1), lambda numbered: bool(numbered[1])):
        (number, first), *rest = block
        if first and not first.startswith(("WEBVTT", "NOTE", "STYLE", "REGION")):
            own = [first, *(line for _, line in rest)]
            timing = next((index for index, line in enumerate(own[:2]) if "-->" in line), -1)
            if any(line not in kept for line in own[timing + 1 :] if "-->" not in line):
                yield number


def _voices(caption: webvtt.Caption) -> Iterator[Sentence]:
    start, end = caption.start_time.in_milliseconds() / 1000, caption.end_time.in_milliseconds() / 1000
    for raw in re.split(r"(?=<v[ .])", " ".join(caption.lines)):
        part = webvtt.Caption(text=raw)
        words, voice = " ".join(html.unescape(part.text).split()), html.unescape(part.voice or "")
        yield Sentence(text=words, speaker=voice, start_seconds=start, end_seconds=end)


def _record(cues: list[Sentence]) -> Record:
    cues = [cue for cue in cues if cue.text]
    if not any(cue.speaker for cue in cues) and transcripts.names_speakers([cue.text for cue in cues]):
        speaker = ""
        for cue in cues:
            if (turn := transcripts.parse_turn(cue.text)).speaker:
                speaker, cue.text = turn.speaker, turn.text
            cue.speaker = speaker
    return conversation(_whole_sentences(cues))


def _whole_sentences(cues: list[Sentence]) -> list[Sentence]:
    """Join the cues of one sentence, so that no chapter starts inside it. Unpunctuated captions stay as they are."""
    if sum(bool(_SENTENCE_END.search(cue.text)) for cue in cues) < _LEAST_PUNCTUATED_SHARE * len(cues):
        return cues
    sentences: list[Sentence] = []
    for cue in cues:
        if sentences and _continues(sentences[-1], cue):
            sentences[-1].text += " " + cue.text
            sentences[-1].end_seconds = cue.end_seconds
        else:
            sentences.append(cue)
    return sentences


def _continues(sentence: Sentence, cue: Sentence) -> bool:
    return (
        cue.speaker == sentence.speaker
        and not _SENTENCE_END.search(sentence.text)
        and cue.start_seconds - sentence.end_seconds <= _LONGEST_PAUSE_IN_A_SENTENCE_S
        and len(sentence.text) + len(cue.text) < _LONGEST_JOINED_CHARS
    )
