import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textseam.coreference.turns import split_turns
from textseam.errors import AbandonedError, InvalidInputError
from textseam.text.cleaning import BLANKS, clean
from textseam.text.document import Utterance
from textseam.text.parsing import parse_text, parse_utterances

FRAGMENTS = [
    *(
        "The river rose",
        "Dr.",
        "it fell",
        "U.S.",
        "3.5",
        "비가 왔다",
        "라고",
        "좋아요",
        "你好",
        "café",
        "😀",
        "👩‍🔬",
        "𠀀",
    ),
    *(" ", " ", ". ", ".", "? ", "。", "…", ",", '"', "“", "”", "(", ")", "'", "\t", "\xa0"),
    *("\n", "\n\n", "# ", "- ", "1. ", "```", "|", "---"),
]
ODD = ["\r\n", "\r", "\ufeff", "\u200b", "\x00", "\u0301", "\u1112\u1161", "\u11ab", "\u2028", "\ud800", "\ufe0f"]
ordinary_texts = st.lists(st.sampled_from(FRAGMENTS), max_size=60).map("".join)
any_texts = st.lists(st.sampled_from(FRAGMENTS + ODD) | st.text(max_size=3), max_size=60).map("".join)


def assert_covers(document):
    end = 0
    for index, (start, next_end) in enumerate(document.spans.tolist()):
        assert end <= start < next_end
        assert not document.text[end:start].strip(BLANKS)
        verbatim = document.verbatim(index)
        assert verbatim == verbatim.strip(BLANKS)
        assert document.sentences[index] == clean(verbatim) != ""
        end = next_end
    assert not document.text[end:].strip(BLANKS)
    assert len(document.starts_paragraph) == len(document.is_heading) == len(document.is_glued) == len(document)
    assert not document.starts_paragraph[:1].any()
    assert not document.is_glued[:1].any()


@settings(max_examples=300)
@given(any_texts)
def test_sentences_cover_all_that_is_visible_and_slice_to_their_text(text):
    assert_covers(parse_text(text))


@settings(max_examples=200)
@given(ordinary_texts)
def test_how_a_file_was_saved_changes_nothing(text):
    plain = parse_text(text)
    saved = parse_text("\ufeff" + unicodedata.normalize("NFD", text).replace("\n", "\r\n"))
    assert (saved.language, saved.sentences) == (plain.language, plain.sentences)
    for flags in ("starts_paragraph", "is_heading", "is_glued"):
        assert getattr(saved, flags).tolist() == getattr(plain, flags).tolist()


@given(any_texts)
def test_cleaning_is_final(text):
    cleaned = clean(text)
    assert clean(cleaned) == cleaned == " ".join(cleaned.split())
    assert unicodedata.is_normalized("NFC", cleaned.encode().decode())


@pytest.mark.parametrize("unit", [" ", "\r\n", "\ufeff", ".", '"', "(", "a", "가", "`", "|", "\u0301\u0316"])
def test_a_megabyte_of_one_thing(unit):
    """Anything quadratic would not finish."""
    assert_covers(parse_text("Start. " + unit * (1_000_000 // len(unit)) + " End."))


def test_the_sentence_limit():
    assert len(parse_text("Go on. " * 5, max_sentences=5)) == 5
    with pytest.raises(InvalidInputError, match=r"document\.text: .* 5 sentences"):
        parse_text("Go on. " * 6, max_sentences=5)


def test_the_sentence_limit_counts_those_inside_turns():
    turns = [Utterance("Go on. " * 3), Utterance("Stop it. Sit down.")]
    assert len(split_turns(parse_utterances(turns, max_sentences=5))) == 5
    with pytest.raises(InvalidInputError, match=r"document\.sentences: .* 4 sentences"):
        split_turns(parse_utterances(turns, max_sentences=4))


def test_work_can_be_abandoned():
    def give_up():
        raise AbandonedError

    with pytest.raises(AbandonedError):
        parse_text("Go on. " * 1000, check=give_up)


@given(st.lists(any_texts, max_size=5))
def test_utterances_are_kept_whole(texts):
    document = parse_utterances([Utterance(text) for text in texts])
    assert document.text == "\n".join(texts)
    assert [document.verbatim(index) for index in range(len(document))] == texts
    assert document.speakers is None


def test_speakers_and_title():
    document = parse_utterances([Utterance("Hi. All  here?", "Ann"), Utterance("")], title="\ufeffA\nday ")
    assert (document.sentences, document.speakers, document.title) == (["Hi. All here?", ""], ["Ann", ""], "A day")
