import json

import pytest

from textseam.errors import SetupError
from textseam.evaluation import hybrid
from textseam.evaluation.tables import EvaluationRun
from textseam.evaluation.treebanks import read_treebank
from textseam.segmentation.hybrid.frequencies import load_counts
from textseam.training import dependency_parser, word_concepts
from textseam.training.run import TrainingRun

TREE = "# text = Bees fly\n1\tBees\t_\t_\t_\t_\t2\tnsubj\t_\t_\n2\tfly\t_\t_\t_\t_\t0\troot\t_\t_\n\n"
RECORD = {"sentences": ["Bees make honey.", "Bees fly."] * 2 + ["Banks lend money."] * 4, "segment_starts": [0, 4]}


@pytest.fixture
def data(tmp_path):
    files = {
        "concepts/lemmas_own.tsv": "lemma\tconcepts\nbee\tinsect\nwasp\tinsect\nbank\tfirm\n",
        "concepts/hypernyms.tsv": "concept\thypernyms\ninsect\tanimal\n",
    }
    for split in ("train", "test"):
        files[f"syntax/own.{split}.conllu"] = TREE * 2
        files[f"segmentation/own.{split}.jsonl"] = f"{json.dumps(RECORD)}\n" * 2
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    return tmp_path


def test_both_models_train_on_a_tiny_corpus(data):
    run = TrainingRun(data, data / "out", data / "cache", epochs=1)
    dependency_parser.train(run)
    word_concepts.train(run)
    assert json.loads((run.out / "dependency_parser/settings.json").read_text())["relations"] == ["nsubj", "root"]
    assert "animal" in json.loads((run.out / "word_concepts/settings.json").read_text())["concepts"]
    counts = load_counts(run.out / "word_concepts")["en"]
    assert (counts.documents, counts.words["bee"]) == (4, 2)


def test_the_report(data, models):
    parts, sweeps, parser, _ = hybrid.report(EvaluationRun(models, data))
    assert parts.rows[-1][:2] == ["all three, 8:1:1", 1.0]
    assert len(sweeps.rows) == 10
    assert parser.rows[0][:2] == ["own.test", 4]


def test_a_broken_treebank_names_the_sentence(data):
    (data / "syntax/own.train.conllu").write_text(TREE + TREE.replace("\t2\t", "\t9\t"))
    with pytest.raises(SetupError, match="sentence 2"):
        read_treebank(data, "own", "train")
