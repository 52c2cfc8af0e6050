"""The default segmenter for whole documents."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from textseam.arrays import Floats, Ints, unit_rows
from textseam.inference.encoded import SENTENCE_WIDTH
from textseam.networks.boundary_tagger import BoundaryTagger, TaggerEnsemble
from textseam.networks.export import export_model
from textseam.segmentation.agenda import FEWEST_CELLS, LONG_CONVERSATION_TOKENS
from textseam.segmentation.agenda_evidence import Cells
from textseam.segmentation.boundaries import calibrated
from textseam.segmentation.cohesion import PARAGRAPH_WIDTH, SPEAKER_WIDTH, cohesion_features, paragraph_features
from textseam.segmentation.tagger import BOUNDARY_TAGGER, speaker_numbers
from textseam.segmentation.windows import windows
from textseam.training.agenda import Meeting, fitted_weights
from textseam.training.fitting import platt_scaling
from textseam.training.run import TrainingRun
from textseam.training.tagger_examples import Example, TaggerData
from textseam.training.tagger_loop import Forward, dev_sets, fit, padded

_EPOCHS, _MEMBERS, _DRAWS = 10, 3, 3
_HEADING_WEIGHT, _HEADING_SHARPNESS = 0.12, 12
_SPEAKERS_HIDDEN = 0.2
# Most callers give no paragraphs, some give all, and some only a few.
_PARAGRAPHS_SHOWN = {0.0: 0.75, 1.0: 0.19, 0.3: 0.06}


def train(run: TrainingRun) -> None:
    data = TaggerData(run, "train")
    members = trained_members(run, data)
    export(run, members, data, TaggerData(run, "dev"))


def trained_members(run: TrainingRun, data: TaggerData) -> list[BoundaryTagger]:
    draws = [data.draw() for _ in range(_DRAWS)]
    # Most real documents are the same in every draw.
    distinct = {_identity(example): example for examples in draws for example in examples}
    cohesion = {key: cohesion_of(data, example) for key, example in tqdm(distinct.items(), "Cohesion", leave=False)}
    members = []
    for number in range(_MEMBERS):
        own_run = replace(run, seed=run.seed + number)
        random = own_run.seeded()
        model = BoundaryTagger(padded([data.content(random.integers(0, len(data.unit_sums), 20_000))])[0])
        seen = [[e for e in examples if _member_without(e) != number] or examples for examples in draws]
        fit(own_run, model, seen, _forward(model, data, cohesion, random), run.epochs or _EPOCHS)
        members.append(model)
    return members


def _identity(example: Example) -> Hashable:
    return example.sentences.tobytes(), tuple(example.speakers or ())


def _member_without(example: Example) -> int | None:
    """One member never sees each meeting, so that the agenda can learn how far to trust a tagger on a new one."""
    return None if example.meeting_number is None else example.meeting_number % _MEMBERS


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


def _forward(
    model: BoundaryTagger, data: TaggerData, cohesion: dict[Hashable, Floats], random: np.random.Generator
) -> Forward:
    headings, heading_of = _headings(data)
    has_heading = headings.any(1)

    def varied(example: Example) -> Floats:
        features = cohesion[_identity(example)].copy()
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
        wanted = padded([heading_of[example.sentences] for example in batch])
        titled = has_heading[wanted] & (trust[:, :, 0] > 0)
        choices, right = torch.unique(wanted[titled], return_inverse=True)
        guesses = _HEADING_SHARPNESS * functional.normalize(model.heading(states[titled])) @ headings[choices].T
        error = functional.cross_entropy(guesses, right, reduction="sum") / wanted.numel()
        return model.verdicts(states), _HEADING_WEIGHT * error

    return forward


def _headings(data: TaggerData) -> tuple[Tensor, Ints]:
    """The word vector of each segment's title after a row of zeros, and each sentence's row."""
    titles = [t for r in data.pool.records for t in r.get("segment_titles") or [""] * len(r["segment_starts"])]
    models = data.run.models
    vectors = unit_rows(models.word_vectors.sums(models.tokenizer.encode(["", *titles])))
    titled = vectors.any(1, keepdims=True)
    vectors = unit_rows((vectors - vectors.mean(0)) * titled)
    return torch.from_numpy(vectors), np.cumsum(data.pool.starts)


@torch.no_grad()
def _logits(model: nn.Module, data: TaggerData, example: Example) -> Floats:
    """As `tagger.tagger_logits`, for the gaps."""
    parts = []
    for window, kept in windows(len(example.sentences)):
        inputs = padded([data.content(example.sentences[window])]), padded([cohesion_of(data, example, window)])
        parts.append(model(*inputs, torch.tensor([[len(window)]]))[0, kept].numpy())
    return np.concatenate(parts)[1:]


def _unseen_meetings(members: list[BoundaryTagger], data: TaggerData, calibration: list[float]) -> Iterator[Meeting]:
    for example in _agenda_examples(data):
        speakers = speaker_numbers(example.speakers, np.arange(len(example.sentences)))
        if speakers is not None and (number := _member_without(example)) is not None:
            model = members[number] if data.split == "train" else TaggerEnsemble(members)
            by_tagger = calibrated(_logits(model, data, example)[:, 0], calibration)
            cells = Cells(data.pool.tokens.take(example.sentences), speakers, by_tagger)
            if len(cells) >= FEWEST_CELLS:
                yield Meeting.of(example.group, cells, example.starts, data.run.models.word_vectors)


def _agenda_examples(data: TaggerData) -> Iterator[Example]:
    """Long meetings, and one long item of every second one. Else it would learn that all talk has several items."""
    lengths, corpora = data.pool.tokens.lengths, {source.name for source in data.real}

    def is_long(example: Example) -> bool:
        return len(example.sentences) > 1 and int(lengths[example.sentences].sum()) >= LONG_CONVERSATION_TOKENS

    meetings = [e for e in data.natural() if e.is_meeting and e.group in corpora and is_long(e)]
    yield from meetings
    for meeting in meetings[::2]:
        items = np.split(np.arange(len(meeting.starts)), np.flatnonzero(meeting.starts)[1:])
        yield from islice(filter(is_long, map(meeting.part, items)), 1)


def export(run: TrainingRun, members: list[BoundaryTagger], data: TaggerData, dev: TaggerData) -> None:
    model, examples = TaggerEnsemble(members).eval(), dev.draw()
    logits = {example: _logits(model, dev, example) for example in examples}
    scored = dev_sets(examples, lambda e: (logits[e][:, 0], e.starts[1:]))
    scored["major"] = dev_sets(examples, lambda e: (logits[e][:, 1], e.major_starts[1:]))["prose"]
    settings = {kind: platt_scaling(groups) for kind, groups in scored.items()}
    meetings = [meeting for split in (data, dev) for meeting in _unseen_meetings(members, split, settings["dialogue"])]
    settings["agenda"] = fitted_weights(meetings) if meetings else []

    first, window = examples[0], np.arange(min(4, len(examples[0].sentences)))
    cohesion = cohesion_of(dev, first, window).astype(np.float32)
    content = np.random.default_rng(0).normal(0, 0.2, (len(window), dev.content(window).shape[1])).astype(np.float32)
    export_model(
        model,
        run.out / BOUNDARY_TAGGER,
        example={"content": content[None], "cohesion": cohesion[None], "length": np.array([[len(window)]])},
        outputs=["logits"],
        variable_axes={name: {1: "sentences"} for name in ("content", "cohesion", "logits")},
        max_batch_size=64,
        settings=settings,
    )
