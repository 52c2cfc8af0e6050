import struct
import zlib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.segmentation.texts import KIMCHI, THREE_TOPICS, first_sentences, from_sentences
from textseam.errors import InvalidInputError
from textseam.inference.models import Models
from textseam.segmentation.live import LiveSegmenter
from textseam.segmentation.segmenter import segment
from textseam.segmentation.types import Granularity, SegmentMethod, SegmentOptions, SizeLimits, StreamOptions
from textseam.text.document import Utterance

LOOK_AHEAD = {SegmentMethod.DEFAULT: 3, SegmentMethod.RELATION_CNN: 1, SegmentMethod.DIALOGUE_LSTM: 0}
CHAT = ["Yeah.", "Mm-hmm.", "", "Right."] * 6 + ["Okay, so let's move on to the next item on the agenda."]
TURNS = [Utterance(text, "ABAC"[turn % 4]) for turn, text in enumerate(THREE_TOPICS + CHAT + KIMCHI)]


def decide(models, options, turns, token=b""):
    stream = LiveSegmenter(models, options, token)
    return [decision for turn in turns for decision in stream.push(turn)] + stream.flush()


def starts(decisions):
    return [decision.sentence_index for decision in decisions if decision.starts_segment]


@pytest.fixture(scope="module")
def token(models):
    return decide(models, StreamOptions(), TURNS[:5])[1].resume_token


@pytest.mark.parametrize(("method", "delay"), LOOK_AHEAD.items())
def test_each_sentence_is_decided_after_the_stated_delay(models, method, delay):
    stream = LiveSegmenter(models, StreamOptions(method))
    assert [len(stream.push(turn)) for turn in TURNS[:6]] == [0] * delay + [1] * (6 - delay)
    assert [decision.sentence_index for decision in stream.flush()] == list(range(6 - delay, 6))


def test_the_default_finds_topic_changes_live(models):
    assert starts(decide(models, StreamOptions(), [Utterance(text) for text in THREE_TOPICS])) == [0, 6, 12]


@pytest.mark.parametrize("granularity", list(Granularity))
@pytest.mark.parametrize("method", [SegmentMethod.RELATION_CNN, SegmentMethod.DIALOGUE_LSTM])
def test_the_papers_methods_cut_as_the_one_shot_call_does(models, method, granularity):
    turns = [Utterance(" "), *TURNS * 3]
    encoded = from_sentences(models, [turn.text for turn in turns], [turn.speaker for turn in turns])
    whole = segment(encoded, SegmentOptions(method, granularity))
    decisions = decide(models, StreamOptions(method, granularity=granularity), turns)
    assert starts(decisions) == first_sentences(whole)
    assert [decision.confidence for decision in decisions] == pytest.approx(whole.boundary_scores, abs=1e-4)


@pytest.mark.parametrize("method", LOOK_AHEAD)
def test_a_resumed_stream_goes_on_exactly_alike(models, method):
    decisions = decide(models, StreamOptions(method, "en", Granularity.FINE, 150), TURNS)
    for last in (0, 6, len(TURNS) - 2):
        assert decide(models, StreamOptions(), TURNS[last + 1 :], decisions[last].resume_token) == decisions[last + 1 :]
    assert max(len(decision.resume_token) for decision in decisions) < 3000


def test_no_segment_but_the_last_is_under_the_minimum(models):
    turns = TURNS[:18]
    first, second = starts(decide(models, StreamOptions(SegmentMethod.RELATION_CNN, min_segment_chars=500), turns))
    assert (first, second) == (0, 12)


def test_another_model_version_refuses_the_token(models, token):
    other = Models(replace(models.repository, version="0" * 12), models.backend)
    with pytest.raises(InvalidInputError, match="resume_token: is from another model version"):
        LiveSegmenter(other, StreamOptions(), token)


def test_options_that_contradict_the_token_are_refused(models, token):
    with pytest.raises(InvalidInputError, match="method: differs"):
        LiveSegmenter(models, StreamOptions(SegmentMethod.RELATION_CNN), token)


@given(st.data())
def test_a_damaged_token_is_refused(models, token, data):
    at = data.draw(st.integers(1, len(token) - 1))
    for damaged in (token[:at], token + b"\0", token[:at] + bytes([token[at] ^ 1]) + token[at + 1 :]):
        with pytest.raises(InvalidInputError, match="resume_token"):
            LiveSegmenter(models, StreamOptions(), damaged)


def test_a_token_with_a_good_checksum_is_still_checked(models, token):
    body = token[:-8] + struct.pack("<f", float("nan"))
    with pytest.raises(InvalidInputError, match="resume_token: is damaged"):
        LiveSegmenter(models, StreamOptions(), body + struct.pack("<I", zlib.crc32(body)))


@pytest.mark.parametrize(
    ("options", "field"),
    [
        (StreamOptions(SegmentMethod.C99_TF), "method"),
        (StreamOptions(language="fr"), "language"),
        (StreamOptions(min_segment_chars=-1), "min_segment_chars"),
    ],
)
def test_bad_options_name_their_field(models, options, field):
    with pytest.raises(InvalidInputError) as refusal:
        LiveSegmenter(models, options)
    assert refusal.value.field == field


def test_a_minimum_length_gives_the_one_shot_cuts(models):
    sentences = THREE_TOPICS * 3 + THREE_TOPICS[12:] * 2
    whole = SegmentOptions(SegmentMethod.RELATION_CNN, limits=SizeLimits(min_segment_chars=400))
    live = decide(models, StreamOptions(whole.method, min_segment_chars=400), map(Utterance, sentences))
    assert starts(live)[:4] == first_sentences(segment(from_sentences(models, sentences), whole))[:4]
