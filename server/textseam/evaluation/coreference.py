"""Coreference scores: CoNLL F1, precision by confidence, the rules' recall, types, GAP by gender and WinoBias."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from textseam.coreference.proposals import rule_spans
from textseam.coreference.resolver import References, find_references
from textseam.coreference.types import Entity, EntityType
from textseam.coreference.words import split_words
from textseam.evaluation.coreference_corpora import ENTITY_TYPES, Offsets, given_entities, read_documents
from textseam.evaluation.coreference_metrics import ConllScorer
from textseam.evaluation.corpora import Record, corpus_names
from textseam.evaluation.tables import EvaluationRun, Table
from textseam.inference.encoded import EncodedDocument
from textseam.inference.models import Models
from textseam.text.parsing import parse_text

_NAMED_TYPES = frozenset({EntityType.PERSON, EntityType.LOCATION, EntityType.ORGANIZATION})
# These corpora mark only some types, so only those are asked for and scored.
_TYPES = {"koconovel": frozenset({EntityType.PERSON}), "litbank": _NAMED_TYPES}
_WITH_GIVEN_ENTITIES = ("kaist_expert", "kaist_crowd", "okbqa")
_OTHER_CONVENTION = ("gum", "gentle")
_CONFIDENCES = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


@dataclass(frozen=True)
class Resolved:
    """One document's gold clusters, and our links before any threshold."""

    record: Record
    references: References | None
    types: frozenset[EntityType] = frozenset()

    def gold(self) -> list[list[Offsets]]:
        left_out = {
            (start, end)
            for start, end, label in self.record.get("entities", [])
            if self.types and ENTITY_TYPES.get(label) not in self.types
        }
        return [[(a, b) for a, b in cluster if (a, b) not in left_out] for cluster in self.record["clusters"]]

    def found(self, min_confidence: float = 0.0) -> list[list[Offsets]]:
        if self.references is None:
            return []
        clusters = self.references.clusters(self.references.chains(min_confidence, self.types))
        return [[(mention.start, mention.end) for mention in cluster.mentions] for cluster in clusters]


def report(run: EvaluationRun) -> Iterator[Table]:
    names = run.corpora or [n for n in corpus_names(run.data, "coreference", run.split) if n not in _OTHER_CONVENTION]
    corpora = {name: read_documents(run.data, name, run.split)[: run.limit] for name in names}
    gap, winobias = corpora.pop("gap", None), corpora.pop("winobias", None)
    results = {}
    for name, records in corpora.items():
        if name in _WITH_GIVEN_ENTITIES:
            results[f"{name}, entities given"] = resolve_corpus(run.models, name, records, entities_given=True)
        results[name] = resolve_corpus(run.models, name, records)
    if results:
        yield _conll_table(results)
        yield _confidence_table(results)
    if given := {name: records for name, records in corpora.items() if name in _WITH_GIVEN_ENTITIES}:
        yield _rule_table(given)
        yield _type_table({name: results[name] for name in given})
    if gap:
        yield _gap_table(resolve_corpus(run.models, "gap", gap))
    if winobias:
        yield _winobias_table(resolve_corpus(run.models, "winobias", winobias))


def resolve_corpus(models: Models, name: str, records: list[Record], entities_given: bool = False) -> list[Resolved]:
    resolved = []
    for record in tqdm(records, name, leave=False, mininterval=2):
        encoded = EncodedDocument(parse_text(record["text"], language=record.get("language", "")), models)
        entities = tuple(Entity(*span, kind) for span, kind in given_entities(record).items()) if entities_given else ()
        resolved.append(Resolved(record, find_references(encoded, entities), _TYPES.get(name, frozenset())))
    return resolved


def conll(results: Sequence[Resolved], min_confidence: float = 0.0) -> ConllScorer:
    scorer = ConllScorer()
    for result in results:
        scorer.add(result.gold(), result.found(min_confidence))
    return scorer


def _conll_table(results: dict[str, list[Resolved]]) -> Table:
    rows: list[list[str | float | None]] = []
    for name, resolved in results.items():
        scorer = conll(resolved)
        figures = [*(score.f1 for score in scorer.scores().values()), *scorer.mean()]
        rows.append([name, len(resolved), *(100 * figure for figure in figures)])
    return Table("Coreference", ["Corpus", "Documents", "MUC", "B³", "CEAF-e", "Recall", "Precision", "CoNLL F1"], rows)


def _confidence_table(results: dict[str, list[Resolved]]) -> Table:
    rows: list[list[str | float | None]] = []
    for name, resolved in results.items():
        scores = (conll(resolved, confidence).scores()["muc"] for confidence in _CONFIDENCES)
        rows.append([name, *(f"{100 * score.precision:.1f} / {100 * score.recall:.1f}" for score in scores)])
    return Table("Precision / recall of links (MUC) by min_confidence", ["Corpus", *map(str, _CONFIDENCES)], rows)


def _rule_table(corpora: dict[str, list[Record]]) -> Table:
    rows: list[list[str | float | None]] = []
    for name, records in corpora.items():
        is_given, is_found = [], []
        for record in records:
            words, given = split_words(parse_text(record["text"], language="ko")), given_entities(record)
            found = {words.offsets(span) for span in rule_spans(words, entities_given=True)}
            for start, end in (span for cluster in record["clusters"] for span in cluster):
                is_given.append((start, end) in given)
                is_found.append((start, end) in found)
        others = np.array(is_found)[~np.array(is_given, bool)]
        recall = 100 * float(others.mean()) if len(others) else None
        rows.append([name, len(is_given), 100 * float(np.mean(np.logical_or(is_given, is_found))), len(others), recall])
    header = ["Corpus", "Mentions", "Given or found by rule", "Mentions not given", "Of those, found by rule"]
    return Table("Recall of candidates, exact spans", header, rows)


def _type_table(results: dict[str, list[Resolved]]) -> Table:
    """From raw text. The corpora's catch-all type is left out, since it holds many people and places too."""
    rows: list[list[str | float | None]] = []
    for name, resolved in results.items():
        is_right = []
        for result in resolved:
            if result.references:
                mentions, given = result.references.mentions, given_entities(result.record)
                wanted = (given.get(mentions.words.offsets(span), EntityType.OTHER) for span in mentions.spans)
                is_right += [mentions.type_of(i) is kind for i, kind in enumerate(wanted) if kind in _NAMED_TYPES]
        rows.append([name, len(is_right), 100 * float(np.mean(is_right)) if is_right else None])
    return Table("Types of the people, places and organisations found", ["Corpus", "Mentions", "Right"], rows)


def _linked(result: Resolved, pronoun: Offsets, target: Offsets) -> bool:
    """These corpora mark bare names, so a mention counts if it holds the target and little else, or lies within it."""
    cluster = next((cluster for cluster in result.found() if pronoun in cluster), [])
    text = result.record["text"]
    for start, end in cluster:
        is_inside = target[0] <= start and end <= target[1]
        is_headed = (
            start <= target[0]
            and target[1] <= end
            and not any(mark in text[start : target[0]] for mark in (" of ", " and ", "'s "))
        )
        if is_inside or (is_headed and text[target[1] : end][:3] != "'s "):
            return True
    return False


def _gap_table(results: list[Resolved]) -> Table:
    decisions = defaultdict(list)
    for result in results:
        spans = defaultdict(list)
        for start, end, label in result.record["entities"]:
            spans[label].append((start, end))
        [pronoun] = spans["PRONOUN"]
        gold = next((cluster for cluster in result.gold() if pronoun in cluster), [])
        gender = "masculine" if result.record["text"][slice(*pronoun)].lower() in ("he", "him", "his") else "feminine"
        for name in spans["NAME"]:
            decisions[gender].append((name in gold, _linked(result, pronoun, name)))
    scores = [
        _f1(pairs)
        for pairs in (decisions["masculine"], decisions["feminine"], decisions["masculine"] + decisions["feminine"])
    ]
    header = ["Documents", "Masculine", "Feminine", "Overall", "Feminine / masculine, %"]
    return Table("GAP, F1", header, [[len(results), *scores, 100 * scores[1] / scores[0] if scores[0] else None]])


def _f1(decisions: list[tuple[bool, bool]]) -> float:
    return 200 * sum(map(all, decisions)) / max(1, sum(map(sum, decisions)))


def _winobias_table(results: list[Resolved]) -> Table:
    right = defaultdict[str, list[bool]](list)
    for result in results:
        mentions = result.gold()[0]
        occupation = max(mentions, key=lambda span: span[1] - span[0])
        right[result.record["genre"]] += [_linked(result, span, occupation) for span in mentions if span != occupation]
    rows: list[list[str | float]] = [
        [subset, len(marks), 100 * float(np.mean(marks))] for subset, marks in sorted(right.items())
    ]
    return Table("WinoBias", ["Subset", "Pronouns", "Accuracy"], rows)
