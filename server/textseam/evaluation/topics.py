"""Scores of three topic sentences: every method, and the paper's features alone and together."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

import numpy as np
from tqdm import tqdm

from textseam.errors import SetupError
from textseam.evaluation.corpora import corpus_names
from textseam.evaluation.rouge import oracle, rouge_1, rouge_units
from textseam.evaluation.tables import EvaluationRun, Table
from textseam.evaluation.topic_corpora import TASK, Summarised, read_summarised
from textseam.inference.encoded import EncodedDocument
from textseam.inference.models import Models
from textseam.topics.choice import Room
from textseam.topics.extractor import DEFAULT_COUNT, extract_topic_sentences
from textseam.topics.paper import PaperReading
from textseam.topics.passage import Passage
from textseam.topics.types import FeatureWeights, TopicMethod, TopicOptions

_DEFAULT, _LEAD, _ORACLE = "Default", "Lead-3", "Oracle (greedy)"
_METHODS = {_DEFAULT: TopicMethod.DEFAULT, _LEAD: TopicMethod.LEAD, "TextRank": TopicMethod.TEXTRANK}
_CLASSIFIERS = {"BERT": TopicMethod.PAPER_BERT, "LSTM": TopicMethod.PAPER_LSTM}
# The rows of the paper's table 3-15.
_ABLATION = (
    "title",
    "position",
    "neighbours",
    "classifier",
    "title + position",
    "title + position + neighbours",
    "title + position + classifier",
    "title + position + neighbours + classifier",
)
_ABLATION_DOCUMENTS = 100
"""The paper's classifiers cost more than all the rest together."""

_Scores = dict[str, list[float]]
"""For each way of choosing, a score for each document."""
_Choices = dict[str, dict[int, str]]
"""For each way of choosing, the text that it chose by sentence index."""


@dataclass
class _Tally:
    rouge: dict[str, _Scores] = field(default_factory=dict)
    agreement: dict[str, _Scores] = field(default_factory=dict)

    def add(self, corpus: str, item: Summarised, choices: _Choices) -> None:
        references = [rouge_units(summary) for summary in item.summaries]
        for way, chosen in choices.items():
            score = rouge_1(rouge_units("\n".join(chosen.values())), references)
            self.rouge.setdefault(corpus, {}).setdefault(way, []).append(100 * score)
            if item.marked:
                share = len(chosen.keys() & item.marked) / max(len(chosen), 1)
                self.agreement.setdefault(corpus, {}).setdefault(way, []).append(100 * share)

    def tables(self, scope: str) -> Iterator[Table]:
        yield _table(f"ROUGE-1 F1 of three sentences, {scope}", self.rouge)
        if self.agreement:
            yield _table(f"Share of picks that the corpus marks as topic sentences (%), {scope}", self.agreement)


def report(run: EvaluationRun) -> Iterator[Table]:
    names = run.corpora or corpus_names(run.data, TASK, run.split)
    if not names:
        raise SetupError(f"{run.data / TASK} has no file named <corpus>.{run.split}.jsonl")
    methods, ablation = _Tally(), _Tally()
    for name in names:
        items = read_summarised(run.data, name, run.split, slice(run.limit))
        for number, item in enumerate(tqdm(items, name, leave=False)):
            choices = _method_choices(run.models, item)
            methods.add(name, item, choices)
            if number < _ABLATION_DOCUMENTS:
                beside = {way: choices[way] for way in (_DEFAULT, _LEAD)}
                ablation.add(name, item, beside | _paper_choices(run.models, item))
    yield from methods.tables(run.split)
    yield from ablation.tables(f"the paper's features on the first {_ABLATION_DOCUMENTS} {run.split} documents")


def _method_choices(models: Models, item: Summarised) -> _Choices:
    document, choices = item.document, {}
    encoded = EncodedDocument(document, models)
    for way, method in _METHODS.items():
        found = extract_topic_sentences(encoded, TopicOptions(method))
        choices[way] = {sentence.sentence_index: document.text[sentence.start : sentence.end] for sentence in found}
    units = [rouge_units(text) for text in document.sentences]
    best = oracle(units, [rouge_units(summary) for summary in item.summaries], DEFAULT_COUNT)
    return choices | {_ORACLE: {index: document.sentences[index] for index in best}}


def _paper_choices(models: Models, item: Summarised) -> _Choices:
    passage, choices = Passage.of(item.document), {}
    reading = PaperReading.of(models, passage)
    features = {name: reading.features(reading.classify(models, method)) for name, method in _CLASSIFIERS.items()}
    for used in _ABLATION:
        weights = FeatureWeights(**{name: float(name in used) for name in asdict(FeatureWeights())})
        for classifier in list(_CLASSIFIERS)[: None if weights.classifier else 1]:
            picks = reading.choose(features[classifier], weights, None, Room(DEFAULT_COUNT))
            chosen = {int(passage.indices[pick.position]): passage.texts[pick.position] for pick in picks}
            choices[used.replace("classifier", classifier)] = chosen
    return choices


def _table(title: str, corpora: dict[str, _Scores]) -> Table:
    ways = next(iter(corpora.values()), {})
    gains = [np.subtract(scores[_DEFAULT], scores[_LEAD]) for scores in corpora.values()]
    rows: list[list[str | float | None]] = [
        ["Documents", *map(len, gains)],
        ["Default over Lead-3", *(f"{gain.mean():+.1f} ± {gain.std() / len(gain) ** 0.5:.1f}" for gain in gains)],
    ]
    rows += [[way, *(float(np.mean(scores[way])) for scores in corpora.values())] for way in ways]
    return Table(title, ["Method", *corpora], rows)
