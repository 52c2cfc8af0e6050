"""Training examples for the topic ranker. Every label is automatic: it counts a text's terms in a summary."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from textseam.arrays import Array, Floats, Ints, bounds_of
from textseam.evaluation.topic_corpora import Summarised
from textseam.text.document import Document, Utterance
from textseam.text.parsing import parse_utterances
from textseam.text.words import STOP_WORDS
from textseam.topics.boilerplate import Tier, screen
from textseam.topics.features import RARITY_BUCKETS, Features, describe
from textseam.topics.passage import Passage
from textseam.topics.terms import TermCounts, Terms, find_terms
from textseam.training.features import cached_sentence_vectors
from textseam.training.run import TrainingRun

SUMMARY_IS_OPENING = ("wikinews_en", "wikipedia_en", "wikipedia_ko")
"""Corpora that cut the opening out of each text. Alone, they would teach that first sentences do not matter."""

_RESTORED_SHARE = 0.5
_UNTITLED_SHARE = 0.3
_SIMULATED_SUMMARIES = 6
_SIMULATED_SENTENCES = 1.5
"""How long a simulated summary is, beside its title."""
_OPENING_DECAY = 0.75
_CENTRAL_SHARE = 0.4

# No corpus here is speech, where these are as common as any function word.
_SPOKEN_FILLERS = """
    like know think mean guess kind sort thing things stuff right alright actually basically going go want see say said
    good yeah ve ll re don didn doesn isn t s d m bit lot probably sure thanks thank please hello hi
    어 음 아 네 예 뭐 좀 막 그냥 이제 인제 근데 그럼 그래서 그러니까 그니까 그러면 약간 진짜 되게 일단 이거 그거 저거
    이게 그게 저는 제가 저희 같아요 같은데요 같습니다 있어요 해요 맞아요 맞습니다 거든요 잖아요 네요
    하겠습니다 감사합니다 안녕하세요 거예요
"""


@dataclass(frozen=True, eq=False)
class Example:
    features: Features
    passage: Passage
    summaries: list[str]
    outcomes: Floats
    """For each distinct term, averaged over summaries: whether it is used, how many more times, and whether
    its uses stopped short of the text's own count."""


def rarity_table(corpora: Sequence[Sequence[Summarised]]) -> Array:
    """Inverse document frequency, from 0 to 255. A term is as common as it is in the language where it is commonest."""
    common = np.zeros(RARITY_BUCKETS)
    documents = [item.document for corpus in corpora for item in corpus]
    for language in {document.language for document in documents}:
        found = [np.unique(_buckets(" ".join(d.sentences))) for d in documents if d.language == language]
        frequency = np.bincount(np.concatenate(found), minlength=RARITY_BUCKETS)
        common = np.maximum(common, np.log1p(frequency) / np.log1p(len(found)))
    function_words = _buckets(" ".join([*STOP_WORDS, _SPOKEN_FILLERS]))
    common[function_words] = common[function_words].clip(min=0.95)
    table: Array = np.rint(255 * (1 - common)).astype(np.uint8)
    return table


def examples_of(
    run: TrainingRun, name: str, corpus: Sequence[Summarised], rarity: Array, random: np.random.Generator | None
) -> Iterator[Example]:
    """Each document as it stands. With `random`, also variants that have no title or have their opening back."""
    openings = [item.summaries[0].split("\n") if name in SUMMARY_IS_OPENING else [] for item in corpus]
    wholes = [[*opening, *item.document.sentences] for opening, item in zip(openings, corpus, strict=True)]
    all_vectors = cached_sentence_vectors(run, run.models.tokenizer.encode([s for whole in wholes for s in whole]))
    bounds = bounds_of(np.array([len(whole) for whole in wholes]))

    for item, opening, whole, start, end in zip(corpus, openings, wholes, bounds[:-1], bounds[1:], strict=True):
        document, vectors = item.document, all_vectors[start:end]
        # A summary that was written to stand under a title avoids its words, which are no less important for that.
        headed = [] if opening else [f"{document.title}\n{summary}" for summary in item.summaries]
        yield from _example(document, vectors[len(opening) :], rarity, [*item.summaries, *headed])
        if random is None:
            continue
        if opening and random.random() < _RESTORED_SHARE:
            title = document.title if random.random() < 0.5 else ""
            restored = parse_utterances([*map(Utterance, whole)], title=title, language=document.language)
            yield from _example(restored, vectors, rarity, [document.title], random)
        elif not opening and document.title and random.random() < _UNTITLED_SHARE:
            yield from _example(replace(document, title=""), vectors, rarity, headed)


def _example(
    document: Document,
    vectors: Floats,
    rarity: Array,
    summaries: list[str],
    simulate: np.random.Generator | None = None,
) -> Iterator[Example]:
    passage, tiers = screen(Passage.of(document))
    passage = passage.where(tiers == Tier.PROSE)
    terms = find_terms(passage.texts)
    if not len(terms):
        return
    features = describe(terms, passage.title, vectors[passage.indices], rarity)
    counts = features.counts
    uses = np.array([_uses(counts, summary) for summary in summaries])
    if simulate is not None:
        uses = uses + _simulated_uses(terms, features, simulate)
    in_text = counts.by_term(counts.cell_counts)
    uses = np.minimum(uses, in_text)
    outcomes = np.stack([uses > 0, (uses - 1).clip(0), (uses > 0) & (uses < in_text)], 2).mean(0, np.float32)
    compact = replace(features, term_features=np.ascontiguousarray(features.term_features, np.float16))
    yield Example(compact, passage, summaries, outcomes)


def _simulated_uses(terms: Terms, features: Features, random: np.random.Generator) -> Ints:
    """Stand-ins for the summary of a text with its opening, which no open English corpus has.

    They draw terms from the first sentences, and from those that share most with the rest of the text,
    and half as often from quotations and asides.
    """
    counts, lengths = features.counts, terms.counts
    keyness = np.log(np.bincount(counts.cell_terms)) * features.rarity
    central = (counts.by_sentence(keyness[counts.cell_terms]) / lengths.clip(1) ** 0.7) ** 3 + 1e-9
    opening = _OPENING_DECAY ** np.arange(len(lengths))
    chances = (1 - _CENTRAL_SHARE) * opening / opening.sum() + _CENTRAL_SHARE * central / central.sum()
    term_chances = _SIMULATED_SENTENCES * chances[terms.texts] * np.where(terms.in_quotes | terms.in_brackets, 0.5, 1)
    drawn = random.random((_SIMULATED_SUMMARIES, len(terms))) < term_chances
    return np.array([np.bincount(counts.term_of[row], minlength=len(counts.vocabulary)) for row in drawn])


def _uses(counts: TermCounts, summary: str) -> Ints:
    used = np.sort(find_terms([summary]).hashes)
    uses: Ints = np.searchsorted(used, counts.vocabulary, "right") - np.searchsorted(used, counts.vocabulary)
    return uses


def _buckets(text: str) -> Ints:
    return (find_terms([text]).hashes % RARITY_BUCKETS).astype(np.int64)
