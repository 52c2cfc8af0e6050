"""The default method: forecast which terms a summary would use, then cover them with few words."""

from dataclasses import asdict
from functools import lru_cache
from pathlib import Path

import numpy as np

from textseam.arrays import Array, Floats
from textseam.inference.encoded import EncodedDocument
from textseam.inference.models import Models
from textseam.topics.choice import Pick, Room, Shares, choose_highest, steered
from textseam.topics.coverage import Forecast, choose_set
from textseam.topics.features import GROUPS, Features, describe
from textseam.topics.passage import Passage
from textseam.topics.terms import find_terms
from textseam.topics.types import FeatureWeights

RANKER = "topic_ranker"
RARITY_FILE = "rarity.npy"
ROWS_A_REQUEST = 256
_MOST_AGAIN = 0.9
_LONE_WORD_DISCOUNT = 0.8


def choose_by_ranker(
    encoded: EncodedDocument, passage: Passage, weights: FeatureWeights, relevance: Floats | None, room: Room
) -> list[Pick]:
    terms = find_terms(passage.texts)
    if not len(terms):  # only symbols
        return choose_highest({"centrality": np.zeros(len(passage))}, passage.characters, room)
    models = encoded.models
    features = describe(terms, passage.title, encoded.sentence_vectors[passage.indices], rarity_table(models))
    rarities, costs = np.transpose(models.repository[RANKER].settings["length_costs"][passage.document.language])
    length_cost = 1.0 if passage.is_speech else np.interp(features.rarity.mean(), rarities, costs)
    forecast, shares = explain(features, _log_rates(models, features), weights, passage.is_speech)
    count = min(room.sentences, max(1, room.characters / passage.characters.mean()))
    shares["length"] = -length_cost * forecast.length_price(int(count)) * features.counts.sentence_lengths
    return choose_set(forecast, steered(shares, relevance), features.rarity, passage.characters, room)


def explain(features: Features, log_rates: Floats, weights: FeatureWeights, is_speech: bool) -> tuple[Forecast, Shares]:
    """The forecast from `[terms, 2, groups]` log rates, and how many of each sentence's matches each group brings."""
    counts, multipliers, worth = features.counts, {"centrality": 1.0, **asdict(weights)}, np.ones(1)
    if is_speech:
        # A meeting opens with greetings, and its notes keep the words that recur but not its turns of phrase.
        multipliers["position"] = 0.0
        worth = features.rarity * (1 - _LONE_WORD_DISCOUNT / np.bincount(counts.cell_terms))

    def forecast_from(summed: Floats) -> Forecast:
        # Each use of a term in the text is a separate chance for it to reach the summary.
        rates = np.exp(summed.clip(-30, 30)) / len(summed)
        once, again = (-np.expm1(-np.bincount(counts.term_of, rate)) for rate in rates.T)
        return Forecast(counts, worth * once, again.clip(max=_MOST_AGAIN))

    # A multiplier scales how far a group sets terms apart, and leaves its level over the document alone.
    levels = log_rates.mean(0)
    effects = (log_rates - levels) * np.array([multipliers[group] for group in GROUPS], np.float32)
    combined = effects.sum(2) + levels.sum(1)
    forecast = forecast_from(combined)
    matches = forecast.matches()
    shares = {
        group: matches - forecast_from(combined - effects[..., column]).matches()
        for column, group in enumerate(GROUPS)
        if group != "centrality"
    }
    return forecast, {"centrality": matches - sum(shares.values()), **shares}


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
