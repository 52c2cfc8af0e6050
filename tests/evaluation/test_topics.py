import json

import pytest

from tests.topics.articles import EN, EN_TITLE
from textseam.errors import SetupError
from textseam.evaluation.rouge import oracle, rouge_1, rouge_units
from textseam.evaluation.tables import EvaluationRun
from textseam.evaluation.topics import report


def run_on(models, folder, record):
    (folder / "topic_sentences").mkdir()
    (folder / "topic_sentences" / "mine.test.jsonl").write_text(json.dumps(record), encoding="utf-8")
    return [dict(table.rows) for table in report(EvaluationRun(models, folder))]


def test_units_are_words_and_syllable_pairs():
    assert rouge_units("The 한울대교, the 5일") == {"the": 2, "한울": 1, "울대": 1, "대교": 1, "5": 1, "일": 1}


def test_matches_are_clipped_and_references_averaged():
    references = [rouge_units("the cat"), rouge_units("a dog")]
    assert rouge_1(rouge_units("the the cat sat"), references) == pytest.approx((2 * 2 / 6 + 0) / 2)


def test_the_oracle_completes_its_set():
    assert oracle([rouge_units(text) for text in ("a b", "a b", "c x")], [rouge_units("a b c")], 2) == [0, 2]


def test_the_report_scores_every_method_and_the_ablation(models, tmp_path):
    rouge, agreement, ablation, _ = run_on(
        models, tmp_path, {"title": EN_TITLE, "sentences": EN, "topic_indices": [0, 1, 8]}
    )
    assert rouge["Oracle (greedy)"] == agreement["Oracle (greedy)"] == 100
    assert agreement["Lead-3"] == pytest.approx(200 / 3)
    assert {"title", "BERT", "title + position + neighbours + LSTM"} < ablation.keys()


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"sentences": EN}, "needs summaries or topic_indices"),
        ({"sentences": EN, "summaries": "one string"}, "summaries: must be a list"),
        ({"sentences": EN, "topic_indices": [99]}, "topic_indices"),
        ({"sentences": EN, "topic_indices": [0], "language": "fr"}, "not supported"),
    ],
)
def test_a_bad_corpus_is_named_with_its_fault(models, tmp_path, record, cause):
    with pytest.raises(SetupError, match=f"mine.test.*{cause}"):
        run_on(models, tmp_path, record)
