"""The segmentation tables: every figure comes from the served graphs, through the code that answers calls."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from textseam.arrays import Bools, Floats
from textseam.evaluation.boundary_metrics import boundary_f1, gaps_of, pk, window_diff
from textseam.evaluation.corpora import Record, corpus_names
from textseam.evaluation.segmented_corpora import TASK, encoded_record, read_segmented, utterances_of
from textseam.evaluation.tables import EvaluationRun, Table
from textseam.inference.cpus import available_cpus
from textseam.segmentation.lee import C99_METHODS, COSINE_METHODS
from textseam.segmentation.live import LiveSegmenter
from textseam.segmentation.segmenter import segment
from textseam.segmentation.types import Granularity, SegmentMethod, SegmentOptions, StreamOptions

_CHOI_SUBSETS = ("3-11", "3-5", "6-8", "9-11")
_LIVE_CORPORA = ("ami", "icsi", "tiage", "splice_ko", "wiki50")
_CONFIDENCE_BANDS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.001)


@dataclass(frozen=True)
class Outcome:
    subset: str
    gold: Bools
    found: Bools
    probabilities: Floats


Method = Callable[[Record], tuple[Bools, Floats]]


def report(run: EvaluationRun) -> Iterator[Table]:
    names = run.corpora or corpus_names(run.data, TASK, run.split)
    corpora = {name: read_segmented(run.data, name, run.split)[: run.limit] for name in names}
    default = {
        name: _outcomes(records, _one_shot(run, granularity=_granularity(name)), name)
        for name, records in corpora.items()
    }
    header = ["Corpus", "No cut, Pk", "Pk", "WindowDiff", "Boundary F1, %", "Cuts made / true cuts, %"]
    rows: list[list[str | float]] = [
        [name, _pk(_outcomes(corpora[name], _no_cut)), *_scores(outcomes)] for name, outcomes in default.items()
    ]
    yield Table("The default method", header, rows)
    yield _calibration_table([outcome for outcomes in default.values() for outcome in outcomes])
    if levelled := {name: _top_level(records) for name, records in corpora.items() if _has_levels(records)}:
        coarse = _one_shot(run, granularity=Granularity.COARSE)
        rows = [[name, _pk(_outcomes(r, _no_cut)), *_scores(_outcomes(r, coarse))] for name, r in levelled.items()]
        yield Table("The default, coarse, against top-level sections", header, rows)

    if live := [name for name in corpora if name in _LIVE_CORPORA or run.corpora]:
        rows = [[name, *_scores(_outcomes(corpora[name], _live(run, name), name))] for name in live]
        yield Table("The default for streams", [header[0], *header[2:]], rows)
    if "choi" in corpora:
        yield _choi_table(run, corpora["choi"])
    if "ami" in corpora:
        methods = {
            "Random cuts": _random_cuts,
            "Even cuts": _even_cuts,
            "Dialogue LSTM": _one_shot(run, SegmentMethod.DIALOGUE_LSTM),
        }
        rows = [[name, *_scores(_outcomes(corpora["ami"], method))] for name, method in methods.items()]
        yield Table("The dialogue paper on ami (both baselines are told the true count)", ["Method", *header[2:]], rows)


def _granularity(corpus: str) -> Granularity:
    """Wiki-50 marks only top-level sections."""
    return Granularity.COARSE if corpus == "wiki50" else Granularity.DEFAULT


def _has_levels(records: list[Record]) -> bool:
    return any("major_starts" in record for record in records)


def _top_level(records: list[Record]) -> list[Record]:
    return [{**record, "segment_starts": record.get("major_starts", record["segment_starts"])} for record in records]


def _choi_table(run: EvaluationRun, records: list[Record]) -> Table:
    rows: list[list[str | float]] = []
    for method in (*COSINE_METHODS, SegmentMethod.RELATION_CNN, *C99_METHODS):
        outcomes = _outcomes(records, _one_shot(run, method), method.name)
        subsets = [[outcome for outcome in outcomes if outcome.subset == subset] for subset in _CHOI_SUBSETS]
        rows.append([method.name, *(_pk(subset) if subset else "" for subset in subsets), _pk(outcomes)])
    return Table("The relation CNN paper on choi, Pk", ["Method", *_CHOI_SUBSETS, "Mean"], rows)


def _calibration_table(outcomes: list[Outcome]) -> Table:
    probabilities, gold = (
        np.concatenate([o.probabilities for o in outcomes]),
        np.concatenate([o.gold for o in outcomes]),
    )
    bands = np.digitize(probabilities, _CONFIDENCE_BANDS)
    rows = [
        [int(inside.sum()), 100 * float(probabilities[inside].mean()), 100 * float(gold[inside].mean())]
        for inside in (bands == band for band in np.unique(bands))
    ]
    return Table("The default's confidence, all corpora together", ["Gaps", "Mean confidence, %", "True cuts, %"], rows)


def _outcomes(records: list[Record], method: Method, label: str = "") -> list[Outcome]:
    records = [record for record in records if len(record["sentences"]) > 1]
    with ThreadPoolExecutor(available_cpus()) as pool:
        answers = list(tqdm(pool.map(method, records), label, len(records), leave=False, disable=not label))
    return [
        Outcome(record.get("subset", ""), _gold(record), *answer)
        for record, answer in zip(records, answers, strict=True)
    ]


def _mean(outcomes: list[Outcome], metric: Callable[[Bools, Bools], float]) -> float:
    """Choi's four subsets weigh the same, as in the paper. Elsewhere every document does."""
    groups: dict[str, list[float]] = {}
    for outcome in outcomes:
        groups.setdefault(outcome.subset * (outcome.subset in _CHOI_SUBSETS), []).append(
            metric(outcome.gold, outcome.found)
        )
    return float(np.mean([np.mean(group) for group in groups.values()]))


def _pk(outcomes: list[Outcome]) -> float:
    return _mean(outcomes, pk)


def _scores(outcomes: list[Outcome]) -> list[float]:
    made, true = (sum(int(getattr(outcome, side).sum()) for outcome in outcomes) for side in ("found", "gold"))
    f1 = boundary_f1((outcome.gold, outcome.found) for outcome in outcomes)
    return [_pk(outcomes), _mean(outcomes, window_diff), 100 * f1, 100 * made / max(1, true)]


def _gold(record: Record) -> Bools:
    return gaps_of(record["segment_starts"], len(record["sentences"]))


def _one_shot(
    run: EvaluationRun, method: SegmentMethod = SegmentMethod.DEFAULT, granularity: Granularity = Granularity.DEFAULT
) -> Method:
    options = SegmentOptions(method, granularity)

    def cut(record: Record) -> tuple[Bools, Floats]:
        found = segment(encoded_record(record, run.models), options)
        return gaps_of(
            [part.first_sentence for part in found.segments], len(record["sentences"])
        ), found.boundary_scores[1:]

    return cut


def _live(run: EvaluationRun, corpus: str) -> Method:
    def cut(record: Record) -> tuple[Bools, Floats]:
        stream = LiveSegmenter(run.models, StreamOptions(granularity=_granularity(corpus)))
        decisions = [
            decision for utterance in utterances_of(record) for decision in stream.push(utterance)
        ] + stream.flush()
        return np.array([d.starts_segment for d in decisions[1:]]), np.array([d.confidence for d in decisions[1:]])

    return cut


def _certain(cuts: Bools) -> tuple[Bools, Floats]:
    return cuts, cuts.astype(float)


def _no_cut(record: Record) -> tuple[Bools, Floats]:
    return _certain(np.zeros_like(_gold(record)))


def _even_cuts(record: Record) -> tuple[Bools, Floats]:
    count, parts = len(record["sentences"]), len(record["segment_starts"])
    return _certain(gaps_of([count * part // parts for part in range(parts)], count))


def _random_cuts(record: Record) -> tuple[Bools, Floats]:
    return _certain(np.random.default_rng(len(record["sentences"])).permutation(_gold(record)))
