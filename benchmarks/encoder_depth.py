"""Compare trunk depths on speed and on a quick probe of each task: `python -m benchmarks.encoder_depth DATA`.

The probes are ridge regressions on frozen states, fitted on training documents and scored on dev documents.
"""

import sys
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.stats import rankdata, spearmanr

from textseam.arrays import Bools, Floats, bounds_of, unit_rows
from textseam.evaluation.corpora import Record, read_corpus
from textseam.inference.tokens import Tokenizer, Tokens, pack
from textseam.repository.public_encoder import WIDTH, PublicEncoder
from textseam.training.trunk_states import TrunkStates

DEPTHS = (0, 1, 2, 4, 6, 8, 12)
SPLITS = ("train", "dev")


class Probes:
    """Each method yields, for one document, features `[depth, example, feature]` and their targets."""

    def __init__(self, encoder: PublicEncoder) -> None:
        self.tokenizer = Tokenizer(encoder.tokenizer_file)
        self.trunk = TrunkStates(encoder, DEPTHS)

    def states(self, tokens: Tokens) -> Floats:
        rows = pack(tokens)
        return np.stack([layer.reshape(-1, WIDTH)[rows.token_cells] for layer in self.trunk(rows.token_ids)])

    def sentences(self, record: Record) -> tuple[Floats, Floats]:
        """The mean state and the first token's state of each sentence."""
        tokens = self.tokenizer.encode(record["sentences"][:40])
        states = self.states(tokens)
        means = np.add.reduceat(states, tokens.bounds[:-1], axis=1) / tokens.lengths[:, None]
        return means, states[:, tokens.bounds[:-1]]

    def boundaries(self, record: Record) -> tuple[Floats, Floats]:
        means, firsts = self.sentences(record)
        units = unit_rows(means - means.mean(1, keepdims=True))
        gaps = range(1, means.shape[1])
        cohesion = [
            [
                (unit_rows(units[:, max(0, i - k) : i].sum(1)) * unit_rows(units[:, i : i + k].sum(1))).sum(1)
                for i in gaps
            ]
            for k in (1, 2, 4)
        ]
        features = np.concatenate(
            [5 * np.transpose(cohesion, (2, 1, 0)), unit_rows(means[:, 1:]), unit_rows(firsts[:, 1:])], 2
        )
        return features, np.isin(gaps, record["segment_starts"]).astype(float)

    def salience(self, record: Record) -> tuple[Floats, Floats]:
        means = unit_rows(self.sentences(record)[0])
        summary = set(self.tokenizer.encode(record["summaries"]).ids.tolist())
        tokens = self.tokenizer.encode(record["sentences"][:40])
        own = [set(tokens[i].tolist()) for i in range(len(tokens))]
        overlap = np.array([len(words & summary) / (len(words) + len(summary)) for words in own])
        centrality = (means * unit_rows(means.mean(1, keepdims=True))).sum(2, keepdims=True)
        features = np.concatenate([10 * centrality, means], 2)
        return features - features.mean(1, keepdims=True), overlap - overlap.mean()

    def links(self, record: Record) -> tuple[Floats, Floats]:
        """Whether two nearby mentions with different spellings corefer, within one passage read whole."""
        tokens, offsets = self.tokenizer.encode_with_offsets([record["text"][:1000]])
        states = unit_rows(self.states(tokens))
        mentions = sorted(
            (int(np.searchsorted(offsets[:, 1], end)), cluster)
            for cluster, spans in enumerate(record["clusters"])
            for _, end in spans
            if end < offsets[-1, 1]
        )
        pairs = [
            (a, b)
            for i, a in enumerate(mentions)
            for b in mentions[i + 1 : i + 6]
            if tokens.ids[a[0]] != tokens.ids[b[0]]
        ]
        products = states[:, [a[0] for a, _ in pairs]] * states[:, [b[0] for _, b in pairs]]
        features = np.concatenate([5 * products.sum(2, keepdims=True), 10 * products], 2)
        return features, np.array([a[1] == b[1] for a, b in pairs], float)


def predictions(splits: list[list[tuple[Floats, Floats]]]) -> Iterator[tuple[Floats, Floats]]:
    (train, train_targets), (dev, dev_targets) = (
        (np.concatenate([x for x, _ in split], 1), np.concatenate([y for _, y in split])) for split in splits
    )
    for fitted, scored in zip(train - train.mean(1, keepdims=True), dev, strict=True):
        weights = np.linalg.solve(fitted.T @ fitted + 10 * np.eye(fitted.shape[1]), fitted.T @ train_targets)
        yield scored @ weights, dev_targets


def area_under_curve(scores: Floats, positive: Bools) -> float:
    hits = positive.sum()
    return float((rankdata(scores)[positive].sum() - hits * (hits + 1) / 2) / (hits * (~positive).sum()))


def main(data: Path) -> None:
    encoder = PublicEncoder.fetch()
    probes = Probes(encoder)

    def sample(task: str, names: list[str], count: int) -> list[list[Record]]:
        return [[record for name in names for record in read_corpus(data, task, name, s)[:count]] for s in SPLITS]

    wiki = sample("segmentation", ["wiki_en", "wiki_ko"], 35)
    news = sample("topic_sentences", ["wikinews_en", "korea_press"], 25)
    linked = sample("coreference", ["ontogum", "kaist_expert"], 30)
    columns = [
        [area_under_curve(p, y > 0) for p, y in predictions([[probes.boundaries(r) for r in s] for s in wiki])],
        [spearmanr(p, y)[0] for p, y in predictions([[probes.salience(r) for r in s] for s in news])],
        [area_under_curve(p, y > 0) for p, y in predictions([[probes.links(r) for r in s] for s in linked])],
    ]
    rows = pack(probes.tokenizer.encode(wiki[0][0]["sentences"] * 4)).token_ids[:16]
    print("| Layers | Tokens/s, one core | Boundary AUC | Salience rank correlation | Link AUC |\n" + "|---" * 5 + "|")
    for depth, *scores in zip(DEPTHS, *columns, strict=True):
        trunk, started = TrunkStates(encoder, [depth]), time.process_time()
        for start, end in pairwise(bounds_of(np.full(len(rows) // 4, 4))):
            trunk(rows[start:end])
        speed = rows.size / (time.process_time() - started)
        print(f"| {depth} | {speed:,.0f} | " + " | ".join(f"{score:.3f}" for score in scores) + " |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
