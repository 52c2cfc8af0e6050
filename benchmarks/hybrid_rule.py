"""Fit the constants of the hybrid method's default rule on dev documents: `python -m benchmarks.hybrid_rule DATA`.

The documents are `splice_ko.dev`, and English ones spliced in the same way from `wiki_en.dev`.
"""

import random
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from textseam.arrays import Bools, Floats
from textseam.evaluation.boundary_metrics import boundary_f1, gaps_of
from textseam.evaluation.corpora import Record
from textseam.evaluation.segmented_corpora import encoded_record, read_segmented
from textseam.inference.embedded import EmbeddedBackend
from textseam.inference.models import Models
from textseam.repository.build import cached_repository
from textseam.segmentation.hybrid.rules import Calibration, decide, part_weights, peak_features
from textseam.segmentation.hybrid.similarities import gap_similarities, read_content
from textseam.segmentation.types import HybridOptions

ENGLISH_DOCUMENTS = 16
OPTIONS = HybridOptions()


def splices(articles: list[Record]) -> list[Record]:
    chooser = random.Random(0)
    documents = []
    for _ in range(ENGLISH_DOCUMENTS):
        sentences: list[str] = []
        starts = []
        for article in chooser.sample(articles, 8):
            count = chooser.randint(3, 11)
            first = chooser.randint(0, max(0, len(article["sentences"]) - count))
            starts.append(len(sentences))
            sentences += article["sentences"][first : first + count]
        documents.append({"sentences": sentences, "segment_starts": starts})
    return documents


def read_samples(data: Path, models: Models) -> list[tuple[Bools, Floats]]:
    """Each document's gold cuts, and its three similarities."""
    samples = []
    for record in read_segmented(data, "splice_ko", "dev") + splices(read_segmented(data, "wiki_en", "dev")):
        content = read_content(encoded_record(record, models), None)
        gold = gaps_of(record["segment_starts"], len(record["sentences"]))[content.sentence_indices[1:] - 1]
        samples.append((gold, gap_similarities(content, OPTIONS.window)))
    return samples


def fit(samples: list[tuple[Bools, Floats]]) -> Calibration:
    gold = np.concatenate([cuts for cuts, _ in samples])
    similarities = np.hstack([parts for _, parts in samples])
    unrelated, related = (tuple(np.median(similarities[:, mask], axis=1).round(3).tolist()) for mask in (gold, ~gold))
    calibration = Calibration(unrelated, related, (), 0.0)

    separations = [1 - part_weights(OPTIONS) @ parts for _, parts in samples]
    features = np.vstack([peak_features(separation, OPTIONS, calibration) for separation in separations])
    signs = np.where(gold, 1.0, -1.0)
    best = minimize(lambda weights: np.logaddexp(0, -signs * (features @ weights)).sum(), np.zeros(features.shape[1]))
    calibration = calibration._replace(coefficients=tuple(best.x.round(2).tolist()))

    def f1(candidate: Calibration) -> float:
        found = [decide(separation, OPTIONS, candidate)[0] for separation in separations]
        return boundary_f1(zip((cuts for cuts, _ in samples), found, strict=True))

    return max((calibration._replace(smallest_probability=step / 20) for step in range(1, 20)), key=f1)


def main() -> None:
    repository = cached_repository()
    backend = EmbeddedBackend(repository)
    print(fit(read_samples(Path(sys.argv[1]), Models(repository, backend))))
    backend.close()


if __name__ == "__main__":
    main()
