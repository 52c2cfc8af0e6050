"""Whether `standalone_text` helps: how many references across a chunk boundary it repairs, and how often it errs."""

from collections import Counter
from collections.abc import Iterator

from tqdm import tqdm

from textseam.analysis.analyzer import analyze
from textseam.analysis.types import AnalysisOptions, Chunk
from textseam.coreference.english import PRONOUNS
from textseam.coreference.profiles import Kind
from textseam.evaluation.coreference_corpora import Offsets, read_documents
from textseam.evaluation.corpora import Record, corpus_names
from textseam.evaluation.tables import EvaluationRun, Table
from textseam.inference.encoded import EncodedDocument
from textseam.segmentation.types import SizeLimits
from textseam.text.parsing import parse_text
from textseam.text.words import STOP_WORDS, english_words

_CORPORA = ("ontogum", "litbank")
_MAXIMA = (0, 500)
_THIRD_PERSON = {form for form, (kind, _) in PRONOUNS.items() if kind in (Kind.HE, Kind.SHE, Kind.IT, Kind.THEY)}
# LitBank marks no things, so it cannot judge a replaced "it" that it leaves unmarked.
_MARKS_ONLY_ACTORS = ("litbank",)


def report(run: EvaluationRun) -> Iterator[Table]:
    rows = []
    for name in run.corpora or [name for name in _CORPORA if name in corpus_names(run.data, "coreference", run.split)]:
        counts = {maximum: Counter[str]() for maximum in _MAXIMA}
        for record in tqdm(read_documents(run.data, name, run.split)[: run.limit], name, leave=False, mininterval=2):
            encoded = EncodedDocument(parse_text(record["text"], language=record.get("language", "")), run.models)
            for maximum, total in counts.items():
                for chunk in analyze(encoded, AnalysisOptions(limits=SizeLimits(max_segment_chars=maximum))).chunks:
                    total.update(judge(record, chunk, name in _MARKS_ONLY_ACTORS))
        for maximum, total in counts.items():
            repaired, wrong = total["repaired"] / max(1, total["crossing"]), total["wrong"] / max(1, total["judged"])
            figures = [
                total["crossing"],
                total["repaired"],
                100 * repaired,
                total["judged"],
                total["wrong"],
                100 * wrong,
            ]
            rows.append([name, maximum or "none", total["chunks"], *figures, total["unjudged"]])
    header = [
        "Corpus",
        "max_segment_chars",
        "Chunks",
        "Crossing",
        "Repaired",
        "%",
        "Replacements",
        "Wrong",
        "%",
        "Not judged",
    ]
    yield Table("References across chunk boundaries", header, rows)


def judge(record: Record, chunk: Chunk, marks_only_actors: bool = False) -> Counter[str]:
    """A reference crosses when a chunk first mentions an earlier entity by a third-person pronoun.

    A replacement is right when its words name the pronoun's gold entity.
    """
    text, start, end = record["text"], chunk.segment.start, chunk.segment.end
    clusters = [sorted((a, b) for a, b in cluster) for cluster in record["clusters"]]
    counts, repaired = Counter(chunks=1), set()
    for edit in chunk.edits:
        pronoun = (edit.start, edit.start + english_words(text[edit.start : edit.end])[0].end)
        number = next((number for number, cluster in enumerate(clusters) if pronoun in cluster), None)
        if number is None and marks_only_actors and PRONOUNS[text[slice(*pronoun)].lower()][0] in (Kind.IT, Kind.THEY):
            counts["unjudged"] += 1
            continue
        counts["judged"] += 1
        if number is not None and _names(edit.replacement, text, clusters[number]):
            repaired.add(number)
        else:
            counts["wrong"] += 1
    for number, cluster in enumerate(clusters):
        inside = [span for span in cluster if start <= span[0] < end]
        if inside and cluster[0][0] < start and text[slice(*inside[0])].lower() in _THIRD_PERSON:
            counts["crossing"] += 1
            counts["repaired"] += number in repaired
    return counts


def _names(replacement: str, text: str, cluster: list[Offsets]) -> bool:
    """Whether one gold mention holds all its content words, leaving out any owner (Ada's mother)."""
    wanted = _content(replacement.rpartition("'s ")[2])
    return bool(wanted) and any(wanted <= _content(text[start:end]) for start, end in cluster)


def _content(phrase: str) -> set[str]:
    return {
        word for found in english_words(phrase) if (word := found.text.lower()).isalnum() and word not in STOP_WORDS
    }
