"""The default segmenter for whole documents."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from textseam.arrays import Floats, Ints, unit_rows
from textseam.inference.encoded import SENTENCE_WIDTH
from textseam.networks.boundary_tagger import BoundaryTagger, TaggerEnsemble
from textseam.networks.export import export_model
from textseam.segmentation.cohesion import PARAGRAPH_WIDTH, SPEAKER_WIDTH, cohesion_features, paragraph_features
from textseam.segmentation.tagger import BOUNDARY_TAGGER, speaker_numbers
from textseam.segmentation.windows import windows
from textseam.training.fitting import platt_scaling
from textseam.training.run import TrainingRun
from textseam.training.sentence_pool import WIKIPEDIA
from textseam.training.tagger_examples import NEWS, Example, TaggerData
from textseam.training.tagger_loop import Forward, dev_sets, fit, padded

_EPOCHS, _MEMBERS = 6, 2
_HEADING_WEIGHT = 0.25
_SPEAKERS_HIDDEN = 0.2
# Most callers give no paragraphs, some give all, and some only a few.
_PARAGRAPHS_SHOWN = {0.0: 0.75, 1.0: 0.19, 0.3: 0.06}


def train(run: TrainingRun) -> None:
    data = TaggerData(run, "train")
    cohesion = {example: cohesion_of(data, example) for example in tqdm(data.examples, "Cohesion", leave=False)}
    members = []
    for member in (replace(run, seed=run.seed + number) for number in range(_MEMBERS)):
        members.append(trained_tagger(member, data, cohesion))
        finish(member, members[-1], data, cohesion)
    export(run, TaggerEnsemble(members), TaggerData(run, "dev"))


def cohesion_of(data: TaggerData, example: Example, window: Ints | None = None) -> Floats:
    window = np.arange(len(example.sentences)) if window is None else window
    sentences = example.sentences[window]
    return cohesion_features(
        data.pool.tokens.take(sentences),
        data.run.models.word_vectors,
        data.sentence_vectors[sentences, : SENTENCE_WIDTH // 2].astype(np.float32),
        speaker_numbers(example.speakers, window),
        np.zeros(len(window), bool),
    ).astype(np.float16)


def trained_tagger(run: TrainingRun, data: TaggerData, cohesion: dict[Example, Floats]) -> BoundaryTagger:
    random = run.seeded()
    model = BoundaryTagger(padded([data.content(random.integers(0, len(data.unit_sums), 20_000))])[0])
    fit(run, model, data.examples, _forward(model, data, cohesion, random), run.epochs or _EPOCHS)
    return model


def finish(run: TrainingRun, model: BoundaryTagger, data: TaggerData, cohesion: dict[Example, Floats]) -> None:
    """A gentle last pass adds topics that return. News items come twice, or a text on one topic would be cut more."""
    random = run.seeded()
    one_topic = [example for example in data.examples if example.group in NEWS]
    others = [example for example in data.examples if random.random() < 0.45]
    # Every Wikipedia article opens with a short lead, and other documents need not.
    others = [e.after_first_segment() if e.group in WIKIPEDIA and random.random() < 0.5 else e for e in others]
    examples = [*data.returning_topics(), *one_topic * 2, *others]
    cohesion = {
        example: cohesion[example] if example in cohesion else cohesion_of(data, example) for example in examples
    }
    fit(run, model, examples, _forward(model, data, cohesion, random), 1, rate=4e-4)


def _forward(
    model: BoundaryTagger, data: TaggerData, cohesion: dict[Example, Floats], random: np.random.Generator
) -> Forward:
    headings, heading_of = _headings(data)

    def varied(example: Example) -> Floats:
        features = cohesion[example].copy()
        if random.random() < _SPEAKERS_HIDDEN:
            features[:, -SPEAKER_WIDTH - PARAGRAPH_WIDTH : -PARAGRAPH_WIDTH] = 0
        if shown := random.choice(list(_PARAGRAPHS_SHOWN), p=list(_PARAGRAPHS_SHOWN.values())):
            features[:, -PARAGRAPH_WIDTH:] = paragraph_features(
                example.paragraphs & (random.random(len(features)) < shown)
            )
        return features

    def forward(batch: Sequence[Example], trust: Tensor) -> tuple[Tensor, Tensor]:
        lengths = torch.tensor([[len(example.sentences)] for example in batch])
        states = model.read(
            padded([data.content(e.sentences) for e in batch]), padded([varied(e) for e in batch]), lengths, trust
        )
        # Guessing its section's heading teaches every sentence something, where boundaries teach one in eight.
        wanted = headings[padded([heading_of[example.sentences] for example in batch])]
        likeness = (functional.normalize(model.heading(states), dim=2) * wanted * trust).sum(2)
        return model.verdicts(states), -_HEADING_WEIGHT * likeness.mean()

    return forward


def _headings(data: TaggerData) -> tuple[Tensor, Ints]:
    """The word vector of each segment's title after a row of zeros, and each sentence's row."""
    titles = [t for r in data.pool.records for t in r.get("segment_titles") or [""] * len(r["segment_starts"])]
    models = data.run.models
    vectors = unit_rows(models.word_vectors.sums(models.tokenizer.encode(["", *titles])))
    return torch.from_numpy(vectors), np.cumsum(data.pool.starts)


def dev_logits(model: TaggerEnsemble, dev: TaggerData, example: Example) -> Floats:
    parts = []
    for window, kept in windows(len(example.sentences)):
        inputs = padded([dev.content(example.sentences[window])]), padded([cohesion_of(dev, example, window)])
        parts.append(model(*inputs, torch.tensor([[len(window)]]))[0, kept].numpy())
    return np.concatenate(parts)


def export(run: TrainingRun, model: TaggerEnsemble, dev: TaggerData) -> None:
    scored = dev_sets(dev.examples, lambda example: dev_logits(model, dev, example))
    first, window = dev.examples[0], np.arange(min(4, len(dev.examples[0].sentences)))
    cohesion = cohesion_of(dev, first, window).astype(np.float32)
    content = np.random.default_rng(0).normal(0, 0.2, (len(window), dev.content(window).shape[1])).astype(np.float32)
    export_model(
        model,
        run.out / BOUNDARY_TAGGER,
        example={"content": content[None], "cohesion": cohesion[None], "length": np.array([[len(window)]])},
        outputs=["logits"],
        variable_axes={name: {1: "sentences"} for name in ("content", "cohesion", "logits")},
        max_batch_size=64,
        settings={kind: platt_scaling(list(groups.values())) for kind, groups in scored.items()},
    )
