"""The default method: forecast which terms a summary would use, then cover them with few words."""

from dataclasses import asdict
from functools import lru_cache
from pathlib import Path

import numpy as np

from textseam.arrays import Array, Floats, Ints
from textseam.inference.encoded import EncodedDocument
from textseam.inference.models import Models
from textseam.topics.choice import Pick, Room, Shares, choose_highest, steered
from textseam.topics.coverage import Forecast, choose_set
from textseam.topics.features import GROUPS, Features, describe
from textseam.topics.passage import Passage
from textseam.topics.terms import TermCounts, find_terms
from textseam.topics.types import FeatureWeights

RANKER = "topic_ranker"
RARITY_FILE = "rarity.npy"
ROWS_A_REQUEST = 256
MOST_AGAIN = 0.9


def choose_by_ranker(
    encoded: EncodedDocument, passage: Passage, weights: FeatureWeights, relevance: Floats | None, room: Room
) -> list[Pick]:
    terms = find_terms(passage.texts)
    if not len(terms):  # only symbols
        return choose_highest({"centrality": np.zeros(len(passage))}, passage.characters, room)
    models = encoded.models
    features = describe(terms, passage.title, encoded.sentence_vectors[passage.indices], rarity_table(models))
    multipliers = {"centrality": 1.0, **asdict(weights)}
    if passage.is_speech:  # a meeting opens with greetings, not with a lead
        multipliers["position"] = 0.0
    return choose_by_log_rates(
        features,
        _log_rates(models, features),
        np.array([multipliers[group] for group in GROUPS], np.float32),
        models.repository[RANKER].settings["length_cost"],
        relevance,
        passage.characters,
        room,
    )


def choose_by_log_rates(
    features: Features,
    log_rates: Floats,
    multipliers: Floats,
    length_cost: float,
    relevance: Floats | None,
    characters: Ints,
    room: Room,
) -> list[Pick]:
    """`log_rates` is the model's output for each term: `[terms, 2, groups]`."""
    counts = features.counts
    # A multiplier scales how far a group sets terms apart, and leaves its level over the document alone.
    levels = log_rates.mean(0)
    effects = (log_rates - levels) * multipliers
    combined = effects.sum(2) + levels.sum(1)
    forecast = _forecast(counts, combined)
    matches = forecast.matches()

    shares: Shares = {
        group: matches - _forecast(counts, combined - effects[..., column]).matches()
        for column, group in enumerate(GROUPS)
        if group != "centrality"
    }
    shares["centrality"] = matches - sum(shares.values())
    count = min(room.sentences, max(1, room.characters / characters.mean()))
    shares["length"] = -length_cost * forecast.length_price(int(count)) * counts.sentence_lengths
    return choose_set(forecast, steered(shares, relevance), features.rarity, characters, room)


def rarity_table(models: Models) -> Array:
    return _load_table(models.repository[RANKER].folder / RARITY_FILE)


@lru_cache(maxsize=4)
def _load_table(path: Path) -> Array:
    table: Array = np.load(path)
    return table


def _log_rates(models: Models, features: Features) -> Floats:
    rows = len(features.row_lengths)
    starts = range(0, rows, ROWS_A_REQUEST)
    requests = (features.rows(start, min(start + ROWS_A_REQUEST, rows)) for start in starts)
    padded = np.concatenate([output["log_rates"] for output in models.run_each(RANKER, requests)])
    log_rates: Floats = padded[np.arange(padded.shape[1]) < features.row_lengths[:, None]]
    return log_rates


def _forecast(counts: TermCounts, log_rates: Floats) -> Forecast:
    """Each use of a term in the text is a separate chance for it to reach the summary."""
    rates = np.exp(log_rates.clip(-30, 30)) / len(log_rates)
    once, again = (-np.expm1(-np.bincount(counts.term_of, rate)) for rate in rates.T)
    return Forecast(counts, once, again.clip(max=MOST_AGAIN))
