import unicodedata

import numpy as np
import pytest

from textseam.coreference.korean_definitions import headword
from textseam.coreference.korean_gazetteer import known_names
from textseam.coreference.korean_short_forms import is_abridged
from textseam.coreference.proposals import rule_spans
from textseam.coreference.quotations import number_quotations
from textseam.coreference.types import EntityType
from textseam.coreference.windows import WINDOW, cut_windows
from textseam.coreference.words import split_words
from textseam.evaluation.coreference_metrics import ConllScorer
from textseam.text.parsing import parse_text


@pytest.mark.parametrize(
    ("text", "quotations"),
    [
        ('He said "go" and "stay".', ['"go"', '"stay"']),
        ("She said, ‘It’s the boys’ turn.’ Fine.", ["‘It’s the boys’ turn.’"]),
        ('A 5" nail and a 7" bolt.', []),
        ("The dogs' bowls, rock 'n roll.", []),
        ('"It never ends.\n\nThen it did.', ['"It never ends.']),
        ('그는"좋다"고 했다.', ['"좋다"']),
    ],
)
def test_quotations(text, quotations):
    words = split_words(parse_text(text))
    numbers = number_quotations(words)
    inside = [np.flatnonzero(numbers == number) for number in range(1, numbers.max() + 1)]
    assert [words.text((own[0], own[-1])) for own in inside] == quotations


def test_rules_find_korean_pronouns_and_demonstrative_phrases():
    words = split_words(parse_text("그는 이 회사를 떠났고 같은 해 그들은 자신의 길을 갔다."))
    found = {words.text(span) for span in rule_spans(words, entities_given=True)}
    assert found == {"그", "이 회사", "같은 해", "그들", "자신", "자신의 길"}


def test_a_demonstrative_takes_its_whole_noun():
    words = split_words(parse_text("이번 대형 산불은 이 대회 우승 뒤에 났다."))
    assert {words.text(span) for span in rule_spans(words, entities_given=True)} == {"이번 대형 산불", "이 대회"}


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_name_is_parted_from_its_particle_as_elsewhere_in_the_text(form):
    words = split_words(parse_text(unicodedata.normalize(form, "치로 페라라는 웃었다. 페라라가 왔다.")))
    assert [words.text((at, at)) for at, word in enumerate(words.forms) if word.startswith("페라")] == ["페라라"] * 2


def test_the_gazetteer_finds_the_longest_name_without_its_particle():
    words = split_words(parse_text("간무 천황은 비시 프랑스를 몰랐고 푸른 바다를 보았다."))
    found = {words.text(span): kind for span, kind in known_names(words).items()}
    assert found == {"간무 천황": EntityType.PERSON, "비시 프랑스": EntityType.LOCATION}


@pytest.mark.parametrize(
    ("text", "defined"),
    [
        ("솔바람(Solbaram)은 강릉의 관현악단이다.", ("솔바람", EntityType.ORGANIZATION)),
        ("마라 드 퀼(1902년 3월 1일 ~ 1980년)은 빵을 구웠다.", ("마라 드 퀼", EntityType.PERSON)),
        ("방조제는 바닷물을 막는 둑을 말한다.", ("방조제", None)),
        ("정부는 대책을 내놓았다.", None),
        ("한지우 대표는 성실한 사람이다.", None),
    ],
)
def test_the_headword_is_what_the_first_sentence_defines(text, defined):
    words = split_words(parse_text(text))
    found = headword(words)
    assert (found and (words.text(found[0]), found[1])) == defined


def test_short_forms():
    assert is_abridged("전경련", "전국경제인연합회")
    assert not is_abridged("금융위", "금융감독원")


def test_windows_cover_every_word_once_even_without_punctuation(models):
    words = split_words(parse_text("Short one. " * 90 + "on and " * 400, language="en"))
    windows = cut_windows(words, np.zeros(len(words), bool), models.tokenizer)
    assert [window.first_word for window in windows] == np.cumsum([0, *map(len, windows)])[:-1].tolist()
    assert sum(map(len, windows)) == len(words)
    assert max(window.size for window in windows) <= WINDOW


def test_scores_of_a_worked_example():
    scorer = ConllScorer()
    scorer.add(["abcd", "ef"], ["ab", "cde", "fx"])
    scores = scorer.scores()
    # Of the key's four links, a-b and c-d survive; two of the response's four are right.
    assert scores["muc"] == pytest.approx((2 / 4, 2 / 4, 1 / 2))
    assert scores["bcub"][:2] == pytest.approx(((8 / 4 + 2 / 2) / 6, (4 / 2 + 5 / 3 + 1 / 2) / 7))
    # The best alignment pairs abcd with ab, and ef with fx.
    assert scores["ceafe"][:2] == pytest.approx(((2 / 3 + 1 / 2) / 2, (2 / 3 + 1 / 2) / 3))
    assert scorer.mean().f1 == pytest.approx(np.mean([score.f1 for score in scores.values()]))


def test_counts_are_summed_over_documents_without_singletons():
    scorer = ConllScorer()
    scorer.add(["abcd", "z"], ["abcd", "y"])
    scorer.add(["ab"], [])
    assert scorer.scores()["muc"][:2] == pytest.approx((3 / 4, 1))
    assert scorer.scores()["bcub"][:2] == pytest.approx((4 / 6, 1))
