"""Train the hybrid method's word-to-concepts model, and count the documents behind its idf weights."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from textseam.errors import SetupError
from textseam.evaluation.corpora import Record, corpus_names
from textseam.evaluation.lexicons import read_lexicon, split_of
from textseam.evaluation.segmented_corpora import TASK, read_segmented
from textseam.inference.tokens import Tokenizer
from textseam.networks.export import export_model
from textseam.networks.word_concepts import WordConcepts, word_vector
from textseam.repository.public_encoder import PublicEncoder
from textseam.repository.weights import shipped_weights
from textseam.segmentation.hybrid.concepts import CONCEPT_MODEL, chosen_concepts, word_rows
from textseam.segmentation.hybrid.frequencies import DocumentCounts, load_counts, save_counts
from textseam.segmentation.hybrid.terms import LANGUAGES, analyse, terms_of
from textseam.segmentation.hybrid.thesaurus import Attributes
from textseam.text.cleaning import clean
from textseam.text.language import resolve_language
from textseam.training.run import TrainingRun
from textseam.training.trunk_states import TrunkStates

_EPOCHS = 8
_BATCH = 256
_CONCEPTS = 1024
_IDF_CORPORA = ("wiki_ko", "wiki_en")
_IDF_CHARS = {"ko": 3_000_000, "en": 6_000_000}
_SECTIONS_PER_DOCUMENT = 2


def train(run: TrainingRun) -> None:
    run.seeded()
    encoder = PublicEncoder.fetch(None)
    tokenizer, trunk = Tokenizer(encoder.tokenizer_file), TrunkStates(encoder, [0], run.threads)

    def vectors(words: Sequence[str]) -> Tensor:
        batches = np.array_split(word_rows(tokenizer, words), len(words) // 1024 + 1)
        return torch.cat([word_vector(torch.from_numpy(trunk(rows)[0]), torch.from_numpy(rows)) for rows in batches])

    lexicon = read_lexicon(run.data, run.corpora)
    words = [word for word in lexicon if split_of(word) == "train"]
    if not words:
        raise SetupError(f"the lexicons in {run.data / 'concepts'} have too few single words to train on")
    # Texts mostly use common words, which have few tokens; a wordnet mostly lists rare ones.
    shares = 1 / np.maximum(1, tokenizer.encode(words).lengths) * [1 if word.isascii() else 4 for word in words]
    concepts = _commonest_concepts([lexicon[word] for word in words], shares.tolist())
    model = WordConcepts(len(concepts))
    _fit(model, vectors(words), _targets(words, lexicon, concepts), torch.from_numpy(shares), run.epochs or _EPOCHS)

    dev = [word for word in lexicon if split_of(word) == "dev"] or words
    with torch.no_grad():
        threshold = _best_threshold(model.logits(vectors(dev)), _targets(dev, lexicon, concepts))
    example = word_rows(tokenizer, ["river", "학교"])
    folder = run.out / CONCEPT_MODEL
    export_model(
        model,
        folder,
        example={"states_0": trunk(example)[0], "token_ids": example},
        outputs=["concept_logits"],
        variable_axes={"states_0": {1: "length"}, "token_ids": {1: "length"}},
        max_batch_size=2048,
        settings={"threshold": threshold, "concepts": concepts},
    )

    by_language = {}
    for language in LANGUAGES:
        counts = _count_words(run, language) or load_counts(shipped_weights() / CONCEPT_MODEL)[language]
        with torch.no_grad():
            logits = model.logits(vectors(list(counts.words))).numpy()
        by_language[language] = counts.with_concepts(chosen_concepts(logits, concepts, threshold))
    save_counts(folder, by_language)


def _commonest_concepts(attributes: Sequence[Attributes], shares: Sequence[float]) -> list[str]:
    totals: dict[str, float] = {}
    for concepts, share in zip(attributes, shares, strict=True):
        for concept in concepts:
            totals[concept] = totals.get(concept, 0) + share
    return sorted(totals, key=lambda concept: (-totals[concept], concept))[:_CONCEPTS]


def _targets(words: Sequence[str], lexicon: Mapping[str, Attributes], concepts: Sequence[str]) -> Tensor:
    columns = {concept: column for column, concept in enumerate(concepts)}
    targets = np.zeros((len(words), len(concepts)), bool)
    for row, word in enumerate(words):
        targets[row, [columns[concept] for concept in lexicon[word] if concept in columns]] = True
    return torch.from_numpy(targets)


def _fit(model: WordConcepts, vectors: Tensor, targets: Tensor, shares: Tensor, epochs: int) -> None:
    with torch.no_grad():
        model.concepts.bias.copy_(targets.sum(0).div(len(targets)).logit(1e-4))
    batches = torch.split(torch.multinomial(shares, epochs * len(vectors), replacement=True), _BATCH)
    optimiser = torch.optim.AdamW(model.parameters(), 3e-3, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, len(batches))
    for batch in tqdm(batches, "Training word_concepts", leave=False):
        optimiser.zero_grad()
        logits = model.logits(vectors[batch])
        loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, targets[batch].float(), reduction="sum")
        torch.autograd.backward(loss / len(batch))
        optimiser.step()
        schedule.step()
    model.eval()


def _best_threshold(logits: Tensor, targets: Tensor) -> float:
    def f1(threshold: float) -> float:
        found = logits > threshold
        return float(2 * (found & targets).sum() / (found.sum() + targets.sum() + 1))

    return max((step / 4 for step in range(-12, 5)), key=f1)


def _count_words(run: TrainingRun, language: str) -> DocumentCounts | None:
    """A document is one section of a segmentation corpus. None if there is no corpus in this language."""
    counts: Counter[str] = Counter()
    documents = chars = 0
    for sentences in tqdm(_sections(run, language), f"Counting words ({language})", leave=False):
        counts.update({term for sentence in sentences for term in terms_of(analyse(clean(sentence), language))})
        documents, chars = documents + 1, chars + sum(map(len, sentences))
        if chars >= _IDF_CHARS[language]:
            break
    repeated = {word: count for word, count in sorted(counts.items()) if count > 1}
    if not repeated:
        tqdm.write(f"{run.data / TASK} has too little training text in {language}: the shipped word counts stay")
    return DocumentCounts(documents, repeated, {}) if repeated else None


def _sections(run: TrainingRun, language: str) -> Iterator[list[str]]:
    """A few from each document, so that the count covers many subjects."""
    found = corpus_names(run.data, TASK, "train")
    random = np.random.default_rng(run.seed)
    for name in [name for name in _IDF_CORPORA if name in found] or found:
        for record in read_segmented(run.data, name, "train"):
            if _language(record) == language:
                spans = list(pairwise([*record["segment_starts"], len(record["sentences"])]))
                for start, end in random.permutation(spans)[:_SECTIONS_PER_DOCUMENT]:
                    yield record["sentences"][start:end]


def _language(record: Record) -> str:
    return resolve_language(record.get("language", ""), " ".join(record["sentences"]))
