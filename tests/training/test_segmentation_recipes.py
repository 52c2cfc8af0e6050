import json

import numpy as np
import pytest

from tests.segmentation.texts import BANKS, BEES, FOOTBALL
from textseam.evaluation.segmented_corpora import read_segmented
from textseam.segmentation.agenda import weigh_divisions
from textseam.segmentation.agenda_evidence import Cells
from textseam.training import boundary_tagger, live_tagger, tagger_loop
from textseam.training.agenda import Meeting, fitted_weights
from textseam.training.run import TrainingRun


def meeting(seed, repeats=10):
    random = np.random.default_rng(seed)
    lengths = random.integers(5 * repeats, 8 * repeats, 3)
    topics = [(BEES, BANKS, FOOTBALL)[number] for number in random.permutation(3)]
    turns = [str(turn) for topic, n in zip(topics, lengths, strict=True) for turn in random.choice(topic, n)]
    speakers = ["AB"[turn % 2] for turn in range(len(turns))]
    return {"sentences": turns, "speakers": speakers, "segment_starts": [0, *np.cumsum(lengths)[:2].tolist()]}


def write_corpus(data, name, records):
    (data / "segmentation").mkdir(exist_ok=True)
    (data / "segmentation" / f"{name}.train.jsonl").write_text("\n".join(map(json.dumps, records)))


@pytest.mark.parametrize("recipe", [boundary_tagger, live_tagger])
@pytest.mark.parametrize("has_meetings", [False, True])
def test_a_tiny_corpus_gives_a_tagger_with_the_shipped_interface(models, tmp_path, monkeypatch, recipe, has_meetings):
    monkeypatch.setattr(tagger_loop, "_FEWEST_STEPS", 2)
    notes = {"sentences": BEES + BANKS + FOOTBALL, "segment_starts": [0, 6, 12], "major_starts": [0, 12]}
    write_corpus(tmp_path, "mine", [meeting(0, 12), meeting(1, 12)] if has_meetings else [notes] * 5)
    run = TrainingRun(tmp_path, tmp_path / "out", tmp_path / "cache", epochs=1)
    run.models = models
    recipe.train(run)
    [folder] = run.out.iterdir()
    shipped, settings = models.repository[folder.name], json.loads((folder / "settings.json").read_text())
    assert settings.keys() == shipped.settings.keys()
    assert all(f'"{tensor.name}"' in (folder / "config.pbtxt").read_text() for tensor in shipped.config.input)
    if recipe is boundary_tagger:
        assert len(settings["agenda"]) == len(shipped.settings["agenda"]) * has_meetings


def test_the_agenda_learns_to_divide_a_meeting_that_it_has_not_seen(models):
    def prepared(record):
        count = len(record["sentences"])
        cells = Cells(models.tokenizer.encode(record["sentences"]), np.arange(count) % 2, np.full(count - 1, 0.01))
        starts = np.isin(np.arange(count), record["segment_starts"])
        return Meeting.of("mine", cells, starts, models.word_vectors), cells.cell_of[starts]

    weights = fitted_weights([prepared(meeting(seed))[0] for seed in range(3)])
    unseen, true_cells = prepared(meeting(3))
    shares = weigh_divisions(unseen.evidence.scores(np.array(weights)))[0].sum(1)
    assert shares.sum() == pytest.approx(3, abs=0.3)
    assert all(shares[max(0, cell - 1) : cell + 2].sum() > 0.8 for cell in true_cells)


def test_a_labelled_article_gains_its_top_level_starts(tmp_path):
    article = {"id": "wiki-en-24218", "sentences": BEES, "segment_starts": [0, 1, 3, 5]}
    write_corpus(tmp_path, "mine", [article, {**article, "id": "other"}])
    labelled, other = read_segmented(tmp_path, "mine", "train")
    assert labelled["major_starts"] == [0, 1, 3]
    assert "major_starts" not in other
