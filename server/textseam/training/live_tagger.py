"""The default segmenter for streams."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from textseam.arrays import Bools, Floats
from textseam.inference.backend import Tensors
from textseam.networks.export import export_model
from textseam.networks.live_tagger import LiveTagger
from textseam.segmentation import live_tagger as live
from textseam.segmentation.live_tagger import LIVE_COHESION_WIDTH, LIVE_STATE_WIDTH, LIVE_TAGGER, LOOK_AHEAD
from textseam.segmentation.speakers import speaker_codes
from textseam.segmentation.tagger import CONTENT_WIDTH
from textseam.training.fitting import causal_settings
from textseam.training.run import TrainingRun
from textseam.training.tagger_examples import Example, TaggerData
from textseam.training.tagger_loop import dev_sets, fit, padded

_EPOCHS = 3
_SPEAKERS_HIDDEN = 0.2
_PAST_THE_END = ((0, LOOK_AHEAD), (0, 0))


def train(run: TrainingRun) -> None:
    random = run.seeded()
    data = TaggerData(run, "train")
    examples = data.draw()
    cohesion = {example: _cohesion(data, example) for example in tqdm(examples, "Cohesion", leave=False)}
    model = LiveTagger(padded([data.content(random.integers(0, len(data.unit_sums), 20_000))])[0])

    def forward(batch: Sequence[Example], trust: Tensor) -> tuple[Tensor, float]:
        content, speakers = _sentences(data, batch)
        speakers *= torch.rand(len(batch), 1) > _SPEAKERS_HIDDEN
        state = torch.zeros(len(batch), LIVE_STATE_WIDTH)
        return model.verdicts(content, speakers, padded([cohesion[example] for example in batch]), state, trust)[0], 0.0

    fit(run, model, [examples], forward, run.epochs or _EPOCHS)
    dev = TaggerData(run, "dev")

    def judged(example: Example) -> tuple[Floats, Bools]:
        inputs = *_sentences(dev, [example]), padded([_cohesion(dev, example)]), torch.zeros(1, LIVE_STATE_WIDTH)
        return model(*inputs)[0][0, 1:].numpy(), example.starts[1:]

    scored = dev_sets(dev.draw(), judged)
    example: Tensors = {
        "content": random.normal(0, 0.2, (1, LOOK_AHEAD + 1, CONTENT_WIDTH)).astype(np.float32),
        "speakers": np.arange(LOOK_AHEAD + 1)[None],
        "cohesion": random.random((1, 1, LIVE_COHESION_WIDTH), np.float32),
        "state": np.zeros((1, LIVE_STATE_WIDTH), np.float32),
    }
    settings = {kind: causal_settings(groups, (0.3, 0.6, 0.8)) for kind, groups in scored.items()}
    export_model(
        model,
        run.out / LIVE_TAGGER,
        example=example,
        outputs=["logits", "next_state"],
        max_batch_size=256,
        settings=settings,
    )


def _sentences(data: TaggerData, batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
    content = padded([np.pad(data.content(example.sentences), _PAST_THE_END) for example in batch])
    return content, padded([speaker_codes(example.speakers, len(example.sentences) + LOOK_AHEAD) for example in batch])


def _cohesion(data: TaggerData, example: Example) -> Floats:
    unit_sums = data.unit_sums[example.sentences].astype(np.float32)
    contexts = np.zeros((len(unit_sums), *live.CONTEXT_SHAPE), np.float16)
    for index in range(1, len(unit_sums)):
        contexts[index] = live.context_after(contexts[index - 1], unit_sums[index - 1])
    bounds = data.pool.tokens.bounds
    lengths = np.pad(bounds[example.sentences + 1] - bounds[example.sentences], _PAST_THE_END[0])
    return live.live_cohesion(contexts, np.pad(unit_sums, _PAST_THE_END), lengths).astype(np.float16)
