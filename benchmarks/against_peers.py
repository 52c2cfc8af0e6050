"""Our throughput over the baseline's and the peers', on the same documents, with quality beside it."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.peers import Chunker, Peers, Summariser
from benchmarks.timing import timed, timed_in_turn
from benchmarks.workloads import DEFAULTS, LANGUAGES, Documents, Sample
from textseam.arrays import bounds_of
from textseam.evaluation.boundary_metrics import gaps_of, pk
from textseam.evaluation.rouge import rouge_1, rouge_units
from textseam.evaluation.tables import Table
from textseam_client import Client

_ARTICLES = 12


def over_baseline(client: Client, peers: Peers, documents: Documents) -> Iterator[Table]:
    rows: dict[str, list[str | float]] = {name: [name] for name in ["Baseline, sentences/s", *DEFAULTS]}
    for language in LANGUAGES:
        samples = documents.articles(language)[:_ARTICLES]
        peers.baseline(documents.notes(language)[-1])
        baseline = timed(peers.baseline, samples).sentences_a_second
        rows["Baseline, sentences/s"] += [baseline, ""]
        for name, job in DEFAULTS.items():
            rows[name] += [
                timed(partial(job, client), samples, n, at_least=1).sentences_a_second / baseline for n in (1, 8)
            ]
    header = [
        "Times the baseline",
        *(f"{language}, {callers}" for language in LANGUAGES for callers in ("1 caller", "8 callers")),
    ]
    yield Table("Throughput on articles, from raw text through gRPC", header, list(rows.values()))


def over_chunkers(client: Client, peers: Peers, documents: Documents) -> Iterator[Table]:
    def ours(name: str) -> Chunker:
        return lambda sample: [part.span.start for part in DEFAULTS[name](client, sample).segments]

    sets = {f"wiki_{language}": documents.articles(language) for language in LANGUAGES}
    choi = documents.corpus("segmentation", "choi")
    few = {name: samples[:6] for name, samples in sets.items()} | {"choi": choi[::175]}
    slow = {"textseam Segment": ours("Segment")} | peers.chunkers()
    yield _chunker_table("Chunkers, one caller", slow, few, documents, 1)
    # A few documents would be repeated many times, and chonkie's tokenizer keeps a cache of words.
    fast = {"textseam Segment, relation_cnn": ours("Segment, relation_cnn")} | peers.static_chunkers()
    for callers, label in ((1, "one caller"), (8, "eight callers")):
        yield _chunker_table(f"On static vectors, {label}", fast, sets, documents, callers)


def _chunker_table(
    title: str, chunkers: dict[str, Chunker], sets: dict[str, list[Sample]], documents: Documents, callers: int
) -> Table:
    rows: dict[str, list[str | float]] = {name: [name] for name in chunkers}
    for chunker in chunkers.values():
        chunker(documents.articles("en")[-1])
    for corpus, samples in sets.items():
        able = {
            name: each for name, each in chunkers.items() if not (name.startswith("NLTK") and corpus.endswith("ko"))
        }
        timings = dict(zip(able, timed_in_turn(list(able.values()), samples, callers), strict=True))
        for name, row in rows.items():
            if timing := timings.get(name):
                row += [round(timing.sentences_a_second), float(np.mean(list(map(_pk, samples, timing.answers))))]
            else:
                row += ["", ""]
    header = ["Chunker", *(f"{corpus}, {what}" for corpus in sets for what in ("sentences/s", "Pk"))]
    return Table(title, header, list(rows.values()))


def over_summarisers(client: Client, peers: Peers, documents: Documents) -> Iterator[Table]:
    sets = {name: documents.corpus("topic_sentences", name)[:20] for name in ("wikinews_en", "korea_press")}
    summarisers: dict[str, Summariser] = {
        "textseam": lambda s: [found.text for found in DEFAULTS["ExtractTopicSentences"](client, s).topic_sentences],
        **peers.summarisers(),
    }
    rows = []
    for name, summariser in summarisers.items():
        row: list[str | float] = [name]
        summariser(documents.articles("en")[-1])
        for samples in sets.values():
            timing = timed(summariser, samples, at_least=1)
            scores = list(map(_rouge, samples, timing.answers))
            row += [round(timing.sentences_a_second), 100 * float(np.mean(scores))]
        rows.append(row)
    header = ["Summariser", *(f"{corpus}, {what}" for corpus in sets for what in ("sentences/s", "ROUGE-1"))]
    yield Table("Three topic sentences, one caller", header, rows)


def _rouge(sample: Sample, chosen: list[str]) -> float:
    return rouge_1(rouge_units(" ".join(chosen)), [rouge_units(summary) for summary in sample.record["summaries"]])


def _pk(sample: Sample, chunk_starts: list[int]) -> float:
    """Each cut goes to the corpus's nearest sentence start."""
    starts = bounds_of(np.array([len(sentence) + 1 for sentence in sample.sentences]))[:-1]
    nearest = np.abs(starts - np.array(chunk_starts)[:, None]).argmin(1).tolist()
    return pk(gaps_of(sample.record["segment_starts"], len(starts)), gaps_of(nearest, len(starts)))
