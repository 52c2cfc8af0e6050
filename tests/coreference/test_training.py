import json

import pytest

from tests.coreference.marked import unmark
from textseam.errors import SetupError
from textseam.evaluation.coreference import report
from textseam.evaluation.tables import EvaluationRun
from textseam.training.run import TrainingRun

PASSAGES = ["[Ada]a met [Tom]b. [She]a likes [him]b.", "[지우]a는 왔다. [그]a는 웃었다.", "Rain.", ""]


def write_corpus(data, passages):
    (data / "coreference").mkdir()
    lines = []
    for text, spans in map(unmark, passages):
        clusters = [[[start, end] for start, end, own in spans if own == letter] for letter in "ab"]
        lines.append(json.dumps({"text": text, "clusters": [cluster for cluster in clusters if cluster]}))
    for split in ("train", "test"):
        (data / "coreference" / f"own.{split}.jsonl").write_text("\n".join(lines))


def test_a_tiny_corpus_trains_a_model_that_learns_it(tmp_path):
    recipe = pytest.importorskip("textseam.training.coref_bilstm")
    write_corpus(tmp_path, PASSAGES)
    run = TrainingRun(tmp_path, tmp_path / "out", tmp_path / "cache", epochs=40)
    recipe.train(run)
    scores = next(report(EvaluationRun(run.models, tmp_path)))
    run.models.backend.close()
    assert scores.rows[0][-1] == pytest.approx(100)


def test_a_span_outside_its_text_is_refused(tmp_path, models):
    (tmp_path / "coreference").mkdir()
    (tmp_path / "coreference" / "own.test.jsonl").write_text('{"text": "Hi", "clusters": [[[0, 9]]]}')
    with pytest.raises(SetupError, match="document 1"):
        next(report(EvaluationRun(models, tmp_path)))
