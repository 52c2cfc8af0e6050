"""A user's own corpus, from files to a served model version."""

import json
import random
import subprocess
import sys

from textseam_client import Client

SUBJECTS = [
    "dough oven flour yeast bread crust",
    "ferry harbour pier tide sailor anchor",
    "loan bank interest mortgage credit debt",
    "도서관 사서 책 열람실 대출 서가",
    "축구 경기 선수 감독 골 우승",
]


def write_corpus(folder, documents):
    chance = random.Random(0)
    folder.mkdir(parents=True)
    for split, count in documents.items():
        with (folder / f"notes.{split}.jsonl").open("w", encoding="utf-8") as file:
            for _ in range(count):
                subjects = [subject.split() for subject in chance.sample(SUBJECTS, 3)]
                sentences = [" ".join(chance.sample(words, 4)) + "." for words in subjects for _ in range(4)]
                print(json.dumps({"sentences": sentences, "segment_starts": [0, 4, 8]}), file=file)


def test_train_evaluate_build_and_serve(textseam, repository, client, start_server, tmp_path, monkeypatch):
    data, weights, built = tmp_path / "data", tmp_path / "weights", tmp_path / "repository"
    write_corpus(data / "segmentation", {"train": 20, "dev": 6, "test": 3})
    # Keeps this model out of the user's cache, and still starts from the repository that is built there.
    monkeypatch.setenv("TEXTSEAM_CACHE", str(tmp_path))
    (tmp_path / repository.root.name).symlink_to(repository.root)

    words = ["train", "relation_cnn", "--data", data, "--out", weights, "--epochs", "3", "--threads", "1"]
    trained = subprocess.run([sys.executable, "-m", "textseam.cli", *words], capture_output=True, text=True)
    assert trained.returncode == 0, trained.stderr
    assert [path.name for path in weights.iterdir()] == ["relation_cnn"]
    assert textseam("build-repository", built, "--weights", weights).status == 0

    with Client(start_server(repository=built).address) as own:
        before, after = (
            {model.name: model.version for model in each.get_service_info().models} for each in (client, own)
        )
        shipped, retrained = (each.segment(SUBJECTS, method="relation_cnn") for each in (client, own))
    assert {name for name in before if before[name] != after[name]} == {"relation_cnn"}
    assert retrained.model_version != shipped.model_version and retrained.sentences != shipped.sentences

    scored = textseam("evaluate", "segmentation", "--data", data, "--repository", built)
    assert scored.status == 0 and "| notes |" in scored.out and retrained.model_version in scored.out
