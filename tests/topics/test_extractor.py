import math
import random
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.topics.articles import EN, EN_TITLE, KO, KO_TITLE, MEETING
from textseam.errors import AbandonedError, InvalidInputError
from textseam.inference.call import Call
from textseam.text.cleaning import clean
from textseam.topics.extractor import extract_topic_sentences, topic_sentences_within
from textseam.topics.types import FeatureWeights, TopicMethod, TopicOptions

every_method = pytest.mark.parametrize("method", TopicMethod)
both_languages = pytest.mark.parametrize(("article", "title"), [(EN, EN_TITLE), (KO, KO_TITLE)], ids=["en", "ko"])
ODD = [
    "",
    " \u200b",
    "?!",
    "😀",
    "Yes.",
    "By Ann Lee",
    "ⓒ 한울일보",
    "(서울=한울뉴스) 김가온 기자 =",
    "a@b.org",
    "\x00가",
]
documents = st.lists(st.sampled_from([*EN, *KO[:3], *ODD, EN_TITLE]) | st.text(max_size=12), max_size=9)


def indices(found):
    return [sentence.sentence_index for sentence in found]


def assert_well_formed(found, document):
    assert indices(found) == sorted(set(indices(found)))
    ranked = sorted(found, key=lambda sentence: sentence.rank)
    assert [sentence.rank for sentence in ranked] == list(range(1, len(found) + 1))
    assert [sentence.score for sentence in ranked] == sorted((sentence.score for sentence in found), reverse=True)
    for sentence in found:
        start, end = document.spans[sentence.sentence_index]
        assert start <= sentence.start < sentence.end <= end
        assert clean(document.text[sentence.start : sentence.end])
        assert math.isfinite(sentence.score)
        assert sum(sentence.features.values()) == pytest.approx(sentence.score)


@every_method
@given(documents, st.integers(1, 10), st.sampled_from(["", EN_TITLE]), st.sampled_from(["", "ferry", "?"]))
def test_the_count_is_met_whatever_the_sentences(encode, method, sentences, count, title, query):
    encoded = encode(sentences, title, "ko" if count % 2 else "en")
    found = extract_topic_sentences(encoded, TopicOptions(method, count=count, query=query))
    assert len(found) == min(count, sum(map(bool, encoded.document.sentences)))
    assert_well_formed(found, encoded.document)


@given(documents, st.integers(1, 400), st.sampled_from(TopicMethod))
def test_a_budget_is_kept_and_used(encode, sentences, budget, method):
    encoded = encode(sentences, language="en")
    found = extract_topic_sentences(encoded, TopicOptions(method, max_chars=budget))
    assert sum(sentence.end - sentence.start for sentence in found) <= budget
    assert found or not any(clean(sentence) and len(sentence) <= budget for sentence in sentences)
    assert_well_formed(found, encoded.document)


def test_a_large_budget_takes_all_the_prose_and_nothing_else(extract):
    assert indices(extract([*EN, "By Ann Lee", EN[0]], max_chars=5000)) == list(range(len(EN)))


@both_languages
@pytest.mark.parametrize("titled", [True, False])
def test_the_default_takes_the_lead_and_leaves_the_colour(extract, article, title, titled):
    found = extract(" ".join(article), title if titled else "")
    assert len(found) == 3
    assert found[0].sentence_index == 0
    assert len(article) - 1 not in indices(found)
    assert (found[0].features["title"] > 0) if titled else (found[0].features["title"] == 0)


@both_languages
def test_near_repeats_are_not_chosen_together(extract, article, title):
    words = article[0].split()
    repeats = [article[0], " ".join(words[1:]), " ".join([*words[:3], *words[4:]])]
    assert sum(index < 3 for index in indices(extract([*repeats, *article[1:]], title))) == 1


@pytest.mark.parametrize("speakers", [True, False])
def test_a_meeting_gives_its_substance(extract, speakers):
    assert indices(extract(MEETING if speakers else [text for _, text in MEETING])) == [3, 5, 7]


@every_method
@pytest.mark.parametrize(
    ("article", "query", "wanted"), [(EN, "ferry auction", 6), (EN, "lanes for cyclists", 7), (KO, "자전거 도로", 6)]
)
def test_a_query_steers_every_method(extract, method, article, query, wanted):
    [found] = extract(article, method=method, count=1, query=query)
    assert found.sentence_index == wanted
    assert found.features["query"] > 0


@pytest.mark.parametrize("feature", ["title", "position", "neighbours", "classifier"])
def test_a_weight_of_zero_removes_a_share_from_the_default(extract, feature):
    assert any(sentence.features[feature] for sentence in extract(EN, EN_TITLE))
    assert not any(s.features[feature] for s in extract(EN, EN_TITLE, weights=FeatureWeights(**{feature: 0})))


@pytest.mark.parametrize(
    ("article", "title", "wanted"), [(EN, "Council to sell ferry at auction", 6), (KO, "시의회, 여객선 경매 계획", 5)]
)
def test_a_heavy_title_weight_follows_the_title(extract, article, title, wanted):
    [found] = extract(article, title, count=1, weights=FeatureWeights(title=5, position=0))
    assert found.sentence_index == wanted


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("joint", [" ", "\r\n"])
def test_a_scraped_wire_story_gives_only_its_prose(encode, form, joint):
    parts = [
        f"{KO_TITLE} 😀 (한울=한울뉴스) 김가온 기자 = {KO[0]}",
        "5일 오전 한울대교에서 열린 재개통식에서 시장이 홍수 복구 공사를 설명하고 있다.",
        KO[1],
        f"{KO[2]}김가온 기자 gaon@hanul.example",
        "<저작권자(c) 한울뉴스, 무단 전재-재배포 금지>",
    ]
    text = unicodedata.normalize(form, joint.join(parts))
    found = extract_topic_sentences(encode(text, KO_TITLE), TopicOptions())
    assert [text[s.start : s.end] for s in found] == [unicodedata.normalize(form, sentence) for sentence in KO[:3]]


def test_filtered_sentences_fill_a_short_answer_last(extract):
    found = extract(["By Ann Lee", EN[0], "Related: Harbour bridge closes after flood"])
    assert [sentence.rank == 1 for sentence in found] == [False, True, False]
    assert ["filtered" in sentence.features for sentence in found] == [True, False, True]


def test_lead_skips_only_blanks(extract):
    assert indices(extract(["", "By Ann Lee", *EN], method=TopicMethod.LEAD)) == [1, 2, 3]


def test_thousands_are_chosen_from_ten_thousand_sentences(encode):
    chooser, words = random.Random(0), " ".join(EN).split()
    encoded = encode([" ".join(chooser.choices(words, k=4)) + "." for _ in range(10_000)])
    for options in (TopicOptions(count=3000), TopicOptions(TopicMethod.TEXTRANK, count=3000)):
        found = extract_topic_sentences(encoded, options)
        assert len(found) == 3000
        assert_well_formed(found, encoded.document)


def test_work_stops_when_the_caller_has_left(extract):
    with Call(cancelled=True).active(), pytest.raises(AbandonedError):
        extract(EN)


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"count": -1}, "count"),
        ({"max_chars": -1}, "max_chars"),
        ({"count": 2, "max_chars": 100}, "max_chars"),
        ({"query": "x" * 10_001}, "query"),
        ({"weights": FeatureWeights(title=math.nan)}, "weights.title"),
        ({"weights": FeatureWeights(position=-1)}, "weights.position"),
        ({"weights": FeatureWeights(classifier=math.inf)}, "weights.classifier"),
        ({"weights": FeatureWeights(title=2), "method": TopicMethod.LEAD}, "weights"),
        ({"language": "zh"}, "document.language"),
    ],
)
def test_bad_options_name_their_field(extract, options, field):
    with pytest.raises(InvalidInputError) as raised:
        extract(EN, **options)
    assert raised.value.field == field


def test_one_span_over_everything_is_the_whole_document(encode):
    encoded = encode(" ".join(EN), EN_TITLE)
    whole = extract_topic_sentences(encoded, TopicOptions())
    assert topic_sentences_within(encoded, [(0, len(encoded.document.text))], 3) == [whole]


@given(st.lists(st.integers(0, len(" ".join(KO))), max_size=4))
def test_picks_stay_inside_spans_that_cut_sentences(encode, cuts):
    encoded = encode(" ".join(KO), KO_TITLE)
    text = encoded.document.text
    spans = list(zip([0, *sorted(cuts)], [*sorted(cuts), len(text)], strict=True))
    for (start, end), found in zip(spans, topic_sentences_within(encoded, spans, 2), strict=True):
        assert bool(found) == bool(text[start:end].strip())
        assert all(start <= sentence.start and sentence.end <= end for sentence in found)
        assert_well_formed(found, encoded.document)
