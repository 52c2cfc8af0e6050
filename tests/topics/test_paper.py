import numpy as np
import pytest

from tests.topics.articles import EN, EN_TITLE, KO, KO_TITLE
from textseam.topics.baselines import textrank_scores
from textseam.topics.paper import noun_vectors, paper_clean, position_weights
from textseam.topics.types import FeatureWeights, TopicMethod

both_classifiers = pytest.mark.parametrize("method", [TopicMethod.PAPER_BERT, TopicMethod.PAPER_LSTM])


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("시(시장 이도윤)는 [속보] 3.5% 올렸다.", "시는 3.5% 올렸다."),
        ("문의는 02-555-0100 또는 1588-0100으로", "문의는 또는 으로"),
        ("자세한 내용은 3면에 관련기사", ""),
        ("See related article on page 3.", ""),
    ],
)
def test_cleaning(text, cleaned):
    assert paper_clean(text) == cleaned


def test_position_weights_follow_the_papers_table():
    assert position_weights(3).tolist() == [0.063, 0.086, 0.039]
    assert position_weights(21)[[2, 4, 18]].tolist() == [0.168, 0.151, 0.069]
    assert position_weights(1).tolist() == [0.063]


def test_korean_sentence_vectors_hold_only_nouns(models):
    first, second = noun_vectors(models, ["홍수가 교각을 무너뜨렸다", "홍수와 교각은 무섭다"], "ko")
    assert first == pytest.approx(second)


@both_classifiers
@pytest.mark.parametrize(("article", "title", "language"), [(EN, EN_TITLE, "en"), (KO, KO_TITLE, "ko")])
def test_the_score_is_the_weighted_sum_of_four_features(models, extract, method, article, title, language):
    vectors = noun_vectors(models, [paper_clean(text) for text in [title, *article]], language)
    found = extract(article, title, method=method, count=99, weights=FeatureWeights(2, 3, 0.5, 1))
    for index, sentence in enumerate(found):
        own, shares = vectors[index + 1], sentence.features
        assert shares["title"] == pytest.approx(2 * own @ vectors[0], abs=1e-5)
        assert shares["position"] == pytest.approx(3 * position_weights(len(article))[index])
        assert shares["neighbours"] == pytest.approx(0.5 * (vectors[index + 2 : index + 4] @ own).sum(), abs=1e-5)
        assert 0 < shares["classifier"] < 1


@both_classifiers
def test_a_classifier_judges_a_sentence_alone(extract, method):
    together = [sentence.features["classifier"] for sentence in extract(EN, method=method, count=99)]
    alone = [extract([text], method=method)[0].features["classifier"] for text in EN]
    assert together == pytest.approx(alone, abs=1e-4)
    assert np.ptp(together) > 0.05


def test_sentences_under_3_or_from_60_words_come_last(extract):
    sentences = ["bridge reopens", "bridge " * 60, "bridge " * 59, "a brass band"]
    found = extract(sentences, "bridge reopens", method=TopicMethod.PAPER_LSTM, count=2)
    assert [sentence.sentence_index for sentence in found] == [2, 3]


def test_textrank_solves_the_pagerank_equation():
    # A star: the hub h and each leaf l satisfy h = 0.15 + 0.85 * 2 l and l = 0.15 + 0.85 * h / 2.
    scores = textrank_scores(np.array([[1, 0], [0.5**0.5, 0.5**0.5], [0, 1], [0, 0]]))
    hub = (0.15 + 0.85 * 0.3) / (1 - 0.85**2)
    assert scores == pytest.approx([0.15 + 0.425 * hub, hub, 0.15 + 0.425 * hub, 0.15])
