"""Score the hybrid method: its parts alone and together, the paper's sweeps, the parser and the concept model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from tqdm import tqdm

from textseam.arrays import Bools, Floats
from textseam.evaluation.boundary_metrics import boundary_f1, gaps_of, pk
from textseam.evaluation.corpora import Record, corpus_names
from textseam.evaluation.lexicons import read_lexicon, split_of
from textseam.evaluation.segmented_corpora import TASK, encoded_record, read_segmented
from textseam.evaluation.tables import EvaluationRun, Table
from textseam.evaluation.treebanks import read_treebank, treebank_names
from textseam.inference.models import Models
from textseam.segmentation.hybrid.concepts import CONCEPT_MODEL, predicted_concepts
from textseam.segmentation.hybrid.method import judge_gaps
from textseam.segmentation.hybrid.parser import parse
from textseam.segmentation.hybrid.similarities import gap_similarities, read_content
from textseam.segmentation.hybrid.terms import LANGUAGES
from textseam.segmentation.hybrid.thesaurus import Attributes
from textseam.segmentation.types import HybridOptions, HybridRule
from textseam.text.language import require_language

_DEFAULT_CORPUS = "splice_ko"
_PARTS = {
    "words": (1, 0, 0),
    "concepts": (0, 1, 0),
    "trees": (0, 0, 1),
    "words and concepts, 8:1": (8, 1, 0),
    "words and trees, 8:1": (8, 0, 1),
    "all three, 8:1:1": (8, 1, 1),
}
_SWEEPS = {"window": (2, 3, 4), "range": (1, 2, 3), "threshold": (0.3, 0.5, 0.7, 0.9)}


class _Sample:
    """A document that is read once, however many settings are tried on it."""

    def __init__(self, record: Record, models: Models) -> None:
        encoded = encoded_record(record, models)
        require_language(encoded.document.language, LANGUAGES, "the corpus")
        self.gold = gaps_of(record["segment_starts"], len(encoded))
        self._content = read_content(encoded, None)
        self._by_window: dict[int, Floats] = {}

    def cuts(self, options: HybridOptions) -> Bools:
        if options.window not in self._by_window:
            self._by_window[options.window] = gap_similarities(self._content, options.window)
        similarities = self._by_window[options.window]
        return judge_gaps(similarities, self._content.sentence_indices, len(self.gold) + 1, options)[1]


def report(run: EvaluationRun) -> Iterator[Table]:
    """With `--corpus`, only those segmentation corpora. Without, also the parser and the concept model."""
    found = corpus_names(run.data, TASK, run.split)
    for name in run.corpora or ([_DEFAULT_CORPUS] if _DEFAULT_CORPUS in found else found):
        records = [record for record in read_segmented(run.data, name, run.split) if len(record["sentences"]) > 1]
        samples = [_Sample(record, run.models) for record in tqdm(records[: run.limit], name, leave=False)]
        if samples:
            yield _parts_table(f"{name}.{run.split}, {len(samples)} documents", samples)
            yield _sweeps_table(f"{name}.{run.split}", samples)
    if not run.corpora and treebank_names(run.data, run.split):
        yield _parser_table(run)
    if not run.corpora and (run.data / "concepts").is_dir():
        yield _concepts_table(run)


def _parts_table(title: str, samples: Sequence[_Sample]) -> Table:
    rows: list[list[str | float]] = []
    for name, weights in _PARTS.items():
        options = HybridOptions(*weights)
        pairs = [(sample.gold, sample.cuts(options)) for sample in samples]
        hits, gold, found = np.sum([[(gold & cuts).sum(), gold.sum(), cuts.sum()] for gold, cuts in pairs], axis=0)
        mean_pk = float(np.mean([pk(*pair) for pair in pairs])) / 100
        paper = _f1(samples, replace(options, rule=HybridRule.PAPER))
        rows.append([name, boundary_f1(pairs), hits / max(1, found), hits / max(1, gold), mean_pk, paper])
    header = ["Similarity", "F1", "Precision", "Recall", "Pk", "F1, the paper's rule"]
    return Table(f"Hybrid method on {title}", header, rows, decimals=3)


def _sweeps_table(title: str, samples: Sequence[_Sample]) -> Table:
    rows: list[list[str | float]] = []
    for option, values in _SWEEPS.items():
        for value in values:
            options = replace(HybridOptions(), **{option: value})  # type: ignore[arg-type]
            rows.append([f"{option} {value}", *(_f1(samples, replace(options, rule=rule)) for rule in HybridRule)])
    return Table(f"The paper's sweeps on {title}", ["Option", "F1", "F1, the paper's rule"], rows, decimals=3)


def _f1(samples: Sequence[_Sample], options: HybridOptions) -> float:
    return boundary_f1((sample.gold, sample.cuts(options)) for sample in samples)


def _parser_table(run: EvaluationRun) -> Table:
    rows: list[list[str | float]] = []
    for name in treebank_names(run.data, run.split):
        gold = read_treebank(run.data, name, run.split, run.limit)
        parses = parse(run.models, [sentence.words for sentence in gold])
        arcs = [
            (head == gold_head, head == gold_head and relation == gold_relation)
            for found, sentence in zip(parses, gold, strict=True)
            for head, relation, gold_head, gold_relation in zip(*found, *sentence.parse, strict=True)
        ]
        rows.append([f"{name}.{run.split}", len(arcs), *(100 * np.mean(arcs, axis=0))])
    return Table("Parser, on the treebank's words, punctuation included", ["Treebank", "Words", "UAS", "LAS"], rows)


def _concepts_table(run: EvaluationRun) -> Table:
    lexicon = read_lexicon(run.data)
    known = frozenset(run.models.repository[CONCEPT_MODEL].settings["concepts"])
    rows: list[list[str | float]] = []
    for language, is_english in (("Korean", False), ("English", True)):
        own = {word: concepts & known for word, concepts in lexicon.items() if word.isascii() == is_english}
        if words := [word for word in own if split_of(word) == run.split][: run.limit]:
            gold = [own[word] for word in words]
            scores = _overlap(gold, predicted_concepts(run.models, words))
            rows.append([language, len(words), *scores, _best_fixed_answer(gold)])
    header = ["Words", "Count", "Precision", "Recall", "F1", "F1 of the best fixed answer"]
    return Table(f"Concept model, on its {len(known)} concepts and the {run.split} words", header, rows)


def _overlap(gold: Sequence[Attributes], found: Sequence[Attributes]) -> tuple[float, float, float]:
    hits = 100 * sum(len(one & other) for one, other in zip(gold, found, strict=True))
    gold_count, found_count = max(1, sum(map(len, gold))), max(1, sum(map(len, found)))
    return hits / found_count, hits / gold_count, 2 * hits / (gold_count + found_count)


def _best_fixed_answer(gold: Sequence[Attributes]) -> float:
    """The most that giving every word the same concepts can score."""
    commonest = [concept for concept, _ in Counter(concept for found in gold for concept in found).most_common(20)]
    return max(_overlap(gold, [frozenset(commonest[:count])] * len(gold))[2] for count in range(21))
