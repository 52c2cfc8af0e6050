"""Trains `coref_bilstm`, which finds and describes mentions, together with `coref_pairs`, which compares them."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np
from tqdm import tqdm

from textseam.coreference.pairs import FEATURE_COUNT, SHORTLIST
from textseam.coreference.proposals import Method
from textseam.coreference.reading import READER, READER_OUTPUTS
from textseam.coreference.scoring import SCORER
from textseam.coreference.windows import cut_windows
from textseam.coreference.words import split_words
from textseam.errors import SetupError
from textseam.inference.tokens import Tokenizer
from textseam.networks.coreference import MENTION_WIDTH
from textseam.networks.export import export_model
from textseam.repository.public_encoder import PublicEncoder
from textseam.text.parsing import parse_text
from textseam.training.coreference import corpora, korean_texts
from textseam.training.coreference.examples import make_example
from textseam.training.coreference.fitting import Networks, Source, fit
from textseam.training.coreference.korean_headwords import headword_texts
from textseam.training.coreference.labels import LabelledText
from textseam.training.coreference.states import DEPTHS, StateCache
from textseam.training.coreference.treebank import treebank_texts
from textseam.training.run import TrainingRun
from textseam.training.trunk_states import TrunkStates

EPOCHS = 12
# How often an epoch sees each document of the shipped corpora.
_SHARES = {"ontogum": 1.75, "litbank": 0.9, "koconovel": 0.5, "gap": 0.4}


def train(run: TrainingRun) -> None:
    seed(run)
    method = Method()
    sources, states = training_sources(run, method), StateCache(run.cache, run.threads)
    checkpoint = run.cache / f"{READER}.safetensors"
    export(fit(Networks(method), sources, states, method, run.epochs or EPOCHS, checkpoint), run.out, method)


def seed(run: TrainingRun) -> None:
    run.seeded()
    random.seed(run.seed)


def training_sources(run: TrainingRun, method: Method) -> list[Source]:
    """The shipped recipe leaves out non-commercial documents, and adds corpora that teach mentions alone."""
    names = run.corpus_names("coreference", tuple(_SHARES))
    is_shipped = names == tuple(_SHARES)
    texts = {name: (corpora.coreference_texts(run.data, name, is_shipped), _SHARES.get(name, 1.0)) for name in names}
    if is_shipped:
        texts |= dict(_auxiliary_texts(run.data))
    sources = [make_source(name, labelled, method, share) for name, (labelled, share) in texts.items()]
    if not any(example.clusters for source in sources for example in source.examples):
        raise SetupError(f"no document of {', '.join(names)} has a cluster to learn from")
    return sources


def make_source(name: str, texts: Iterable[LabelledText], method: Method, share: float = 1.0) -> Source:
    tokenizer = Tokenizer(PublicEncoder.fetch().tokenizer_file)
    examples = (make_example(text, tokenizer, method) for text in tqdm(texts, f"Reading {name}", leave=False))
    return Source([example for example in examples if example.windows], share)


def _auxiliary_texts(data: Path) -> Iterator[tuple[str, tuple[Iterator[LabelledText], float]]]:
    label = korean_texts.label_automatically
    yield "ud_en_ewt", (treebank_texts(data, "ud_en_ewt"), 0.45)
    yield "klue_ner", (corpora.named_entity_texts(data, "klue_ner", "dev"), 0.5)
    yield "wiki_ko", (map(label, korean_texts.encyclopedia_openings(data, "wiki_ko")), 0.4)
    yield "wiki_ko headwords", (headword_texts(data, "wiki_ko"), 0.4)
    yield "korea_press", (map(label, korean_texts.press_releases(data, "korea_press")), 0.3)


def export(networks: Networks, out: Path, method: Method) -> None:
    encoder = PublicEncoder.fetch()
    words = split_words(parse_text("The tide came in, and it took the boat.", language="en"))
    [window] = cut_windows(words, np.zeros(len(words), bool), Tokenizer(encoder.tokenizer_file))
    token_ids, word_features = (row[None] for row in window.padded())
    states = dict(zip((f"states_{depth}" for depth in DEPTHS), TrunkStates(encoder, DEPTHS)(token_ids), strict=True))
    given_spans = np.array([[[0, 1], [6, 6], [8, 9]]], np.int32)
    export_model(
        networks.reader,
        out / READER,
        example={"token_ids": token_ids, **states, "word_features": word_features, "given_spans": given_spans},
        outputs=READER_OUTPUTS,
        variable_axes={name: {1: "length"} for name in (*states, "word_features")}
        | {"given_spans": {1: "given"}, "logits": {1: "detected"}}
        | {name: {1: "described"} for name in READER_OUTPUTS if name != "logits"},
        max_batch_size=64,
        settings={"method": asdict(method)},
    )
    generator = np.random.default_rng(0)
    export_model(
        networks.scorer,
        out / SCORER,
        example={
            "mentions": generator.standard_normal((1, 4, MENTION_WIDTH)).astype(np.float16),
            "anaphors": np.array([[2, 3]], np.int32),
            "antecedents": generator.integers(0, 2, (1, 2, SHORTLIST), np.int32),
            "pair_features": generator.integers(0, 90, (1, 2, SHORTLIST, FEATURE_COUNT), np.int16),
        },
        outputs=["scores"],
        variable_axes={"mentions": {1: "table"}}
        | {name: {1: "rows"} for name in ("anaphors", "antecedents", "pair_features", "scores")},
        max_batch_size=32,
    )
