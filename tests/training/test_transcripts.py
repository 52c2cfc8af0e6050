import numpy as np
import pytest

from textseam.training.second_reading import with_second_reading
from textseam.training.transcripts import as_speech, as_turns, run_together

MEETING = {
    "sentences": ["Hello.", "First, the budget.", "It's fine.", "Good.", "Now hiring.", "Two posts?"],
    "speakers": ["Ann", "Ann", "Bo", "Ann", "Ann", "Bo"],
    "segment_starts": [0, 1, 4],
    "subtopic_starts": [0, 1, 4, 5],
    "meeting_number": 7,
}


def test_a_topic_that_starts_inside_a_turn_starts_with_it():
    assert as_turns(MEETING) == {
        "sentences": ["Hello. First, the budget.", "It's fine.", "Good. Now hiring.", "Two posts?"],
        "speakers": ["Ann", "Bo", "Ann", "Bo"],
        "segment_starts": [0, 2],
        "subtopic_starts": [0, 2, 3],
        "meeting_number": 7,
    }


def test_speech_keeps_the_labels_and_loses_the_speakers():
    spoken = as_speech(MEETING)
    assert spoken["sentences"][1:3] == ["first the budget", "it's fine"]
    assert spoken["segment_starts"] == [0, 1, 4]
    assert "speakers" not in spoken


@pytest.mark.parametrize("seed", range(5))
def test_text_run_together_keeps_its_words_and_cuts_at_the_nearest_piece(seed):
    record = {"sentences": ["old " * 7] * 20 + ["new " * 7] * 20, "segment_starts": [0, 20]}
    copy = run_together(record, np.random.default_rng(seed))
    assert " ".join(copy["sentences"]).split() == ["old"] * 140 + ["new"] * 140
    _, cut = copy["segment_starts"]
    assert abs(len(" ".join(copy["sentences"][:cut]).split()) - 140) <= 14


def test_a_second_reading_softens_the_labels_of_its_own_meeting_only():
    record = {"id": "icsi-Bro007", "sentences": ["Yes."] * 351, "segment_starts": [0, 107, 208]}
    read = with_second_reading(record)
    assert read["segment_starts"] == [0, 107, 208]
    assert len(read["subtopic_starts"]) > 15
    assert all((chance >= 0.5) == (start in (0, 107, 208)) for start, chance in read["start_chances"].items())
    shortened = {**record, "sentences": ["Yes."] * 300}
    assert with_second_reading(shortened) == shortened
