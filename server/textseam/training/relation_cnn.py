"""The relation CNN, and the thresholds and calibration of all six methods of its paper."""

import shutil
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from scipy.special import expit, logit
from torch.nn import functional
from tqdm import trange

from textseam.arrays import Bools, Floats, Ints
from textseam.evaluation.boundary_metrics import gaps_of
from textseam.evaluation.segmented_corpora import TASK, encoded_record
from textseam.networks.export import export_model, write_settings
from textseam.networks.relation_cnn import RelationCnn
from textseam.segmentation import lee
from textseam.segmentation.causal import CausalRule
from textseam.segmentation.relation import RELATION_CNN, relation_inputs
from textseam.segmentation.types import SegmentOptions
from textseam.training.fitting import lowest_pk, platt_scaling, rules_around, threshold_candidates
from textseam.training.run import TrainingRun
from textseam.training.sentence_pool import WIKIPEDIA, SentencePool, Source, article_sources

PAPER_THRESHOLD = 0.7
_EPOCHS = 6
_RECOVERIES = (0.0, 0.25, 0.5)
_WINDOWS_A_STEP = 512
_DEV_DOCUMENTS = 200


def train(run: TrainingRun) -> None:
    random = run.seeded()
    names = run.corpus_names(TASK, WIKIPEDIA)
    pool, dev = (
        SentencePool([*(Source.segmented(run, name, split) for name in names), *article_sources(run, split)])
        for split in ("train", "dev")
    )
    model = fit(run, pool, random)
    example = {"sentences": relation_inputs(random.normal(size=(1, 4, 300))), "pairs": np.array([[[0, 2]]])}
    axes = {"sentences": {1: "sentences"}, "pairs": {1: "pairs"}, "logits": {1: "pairs"}}
    folder = run.out / RELATION_CNN
    export_model(model, folder, example=example, outputs=["logits"], variable_axes=axes, max_batch_size=256)
    try:  # a copy of the run has no models yet, so it builds them with the graph just exported
        write_settings(folder, calibrate(replace(run), dev, random))
    except BaseException:  # without its thresholds the model would build, and then fail every call
        shutil.rmtree(folder)
        raise


def fit(run: TrainingRun, pool: SentencePool, random: np.random.Generator) -> RelationCnn:
    vectors = torch.from_numpy(pool.word_sums(run.models.word_vectors, relation_inputs))
    model = RelationCnn()
    steps = (run.epochs or _EPOCHS) * -(-len(vectors) // _WINDOWS_A_STEP)
    optimiser = torch.optim.AdamW(model.parameters(), 1e-3, weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1.5e-3, total_steps=steps + 50, pct_start=0.04)
    pairs = torch.from_numpy(np.arange(_WINDOWS_A_STEP)[None, :, None] + [0, 2])
    average = 0.7
    for _ in (progress := trange(steps, desc=RELATION_CNN)):
        sentences, starts = _spliced_run(pool, random)
        logits = model(vectors[sentences][None].float(), pairs)[0]
        loss = functional.binary_cross_entropy_with_logits(logits, torch.from_numpy(starts[2:-1]).float())
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
        average += 0.01 * (loss.item() - average)
        progress.set_postfix(loss=f"{average:.3f}", refresh=False)
    return model


def _spliced_run(pool: SentencePool, random: np.random.Generator) -> tuple[Ints, Bools]:
    """Short passages, so that every pattern of change over a window's three gaps is common."""
    count = _WINDOWS_A_STEP + 3
    lengths = random.choice([1, 2, 3, 4, 5, 6, 8], count, p=[0.08, 0.12, 0.2, 0.2, 0.15, 0.15, 0.1])
    sentences, starts = pool.spliced(pool.random_documents(count, random), lengths, random)
    return sentences[:count], starts[:count]


def calibrate(run: TrainingRun, dev: SentencePool, random: np.random.Generator) -> dict[str, Any]:
    """Fit on dev documents of ten passages, each of 3 to 11 sentences."""
    records = [
        dev.spliced_record(dev.random_documents(10, random), random.integers(3, 12, 10), random)
        for _ in range(min(_DEV_DOCUMENTS, 10 * len(dev.records)))
    ]
    documents = [(encoded_record(r, run.models), gaps_of(r["segment_starts"], len(r["sentences"]))) for r in records]

    def at_least(threshold: float, scores: Floats) -> Bools:
        return scores >= threshold

    settings: dict[str, Any] = {}
    for method in lee.COSINE_METHODS:
        scored = [[(lee.cosine_distances(encoded, method), gold) for encoded, gold in documents]]
        threshold = lowest_pk(scored, threshold_candidates(scored), at_least)
        settings[method.name] = {"threshold": threshold, "calibration": platt_scaling(scored)}
    for method in lee.C99_METHODS:
        scored = [[(lee.c99_margins(encoded, SegmentOptions(method))[1], gold) for encoded, gold in documents]]
        settings[method.name] = {"calibration": platt_scaling(scored)}

    scored = [[(lee.relation_logits(encoded), gold) for encoded, gold in documents]]
    # The output is shifted so that the paper's threshold is the best one on dev data.
    candidates = [(threshold, recovery) for threshold in threshold_candidates(scored) for recovery in _RECOVERIES]
    best, recovery = lowest_pk(
        scored, candidates, lambda c, z: CausalRule(PAPER_THRESHOLD, c[1]).cuts(_shifted(z, c[0]))
    )
    shift = round(float(logit(PAPER_THRESHOLD)) - best, 4)
    shifted = [[(_shifted(logits, best), gold) for logits, gold in scored[0]]]
    rules = rules_around(CausalRule(PAPER_THRESHOLD, recovery), shifted)
    return settings | {"live": {"output": [1.0, shift], "calibration": platt_scaling(scored), "rules": rules}}


def _shifted(logits: Floats, threshold: float) -> Floats:
    scores: Floats = expit(logits - threshold + logit(PAPER_THRESHOLD))
    return scores
