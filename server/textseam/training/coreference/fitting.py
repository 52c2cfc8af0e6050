"""The training loop, with a running average of the weights and a checkpoint after every epoch."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from torch import nn
from tqdm import tqdm

from textseam.coreference.proposals import Method
from textseam.networks.coreference import MentionReader, PairScorer
from textseam.training.coreference.examples import Example
from textseam.training.coreference.losses import BatchLoss
from textseam.training.coreference.states import StateCache

_BATCH_WORDS = 1100
_LEARNING_RATE, _WEIGHT_DECAY, _WARM_UP_STEPS, _AVERAGED_STEPS = 2e-3, 0.05, 100, 300


@dataclass(frozen=True)
class Source:
    examples: list[Example]
    share: float = 1.0
    """How many times an epoch sees each example, on average."""


class Networks(nn.Module):
    def __init__(self, method: Method) -> None:
        super().__init__()
        self.reader, self.scorer = MentionReader(method.characters), PairScorer()


def fit(
    networks: Networks,
    sources: Sequence[Source],
    states: StateCache,
    method: Method,
    epochs: int,
    checkpoint: Path,
    after_epoch: Callable[[int, Networks], None] | None = None,
) -> Networks:
    torch.set_flush_denormal(True)
    streams = [_endless(source.examples) for source in sources]
    plan = [_epoch(sources, streams) for _ in range(epochs)]
    total = sum(map(len, plan))
    matrices = [weight for weight in networks.parameters() if weight.dim() > 1]
    others = [weight for weight in networks.parameters() if weight.dim() <= 1]
    groups: list[dict[str, Any]] = [{"params": matrices}, {"params": others, "weight_decay": 0.0}]
    optimiser = torch.optim.AdamW(groups, _LEARNING_RATE, (0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True)
    warm_up = min(_WARM_UP_STEPS, total / 10)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / warm_up, 1.0, 0.05 + 1.5 * (1 - step / total))
    )
    averaged, loss, step = deepcopy(networks).eval(), BatchLoss(networks.reader, networks.scorer, states, method), 0
    networks.train()
    for epoch, batches in enumerate(plan, 1):
        totals = Counter[str]()
        for batch in tqdm(batches, f"Epoch {epoch} of {epochs}", leave=False, mininterval=5):
            optimiser.zero_grad()
            value = loss(batch) / _BATCH_WORDS
            if value.requires_grad:
                value.backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(networks.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            step += 1
            with torch.no_grad():
                for mean, weight in zip(averaged.parameters(), networks.parameters(), strict=True):
                    mean.lerp_(weight, max(1 / _AVERAGED_STEPS, min(1.0, 10 / step)))
            totals.update({name: round(part.item()) for name, part in loss.parts.items()})
        tqdm.write(f"Epoch {epoch}: " + ", ".join(f"{name} {total}" for name, total in sorted(totals.items())))
        save_file(averaged.state_dict(), checkpoint)
        if after_epoch:
            after_epoch(epoch, averaged)
    return averaged


def _endless(examples: list[Example]) -> Iterator[Example]:
    while examples:
        yield from random.sample(examples, len(examples))


def _epoch(sources: Sequence[Source], streams: list[Iterator[Example]]) -> list[list[Example]]:
    """A batch holds one source's examples, whose windows are alike in length."""
    batches: list[list[Example]] = []
    for source, stream in zip(sources, streams, strict=True):
        drawn = [next(stream) for _ in range(round(source.share * len(source.examples)))]
        if all(len(example.windows) == 1 for example in drawn[:8]):
            drawn.sort(key=lambda example: len(example.windows[0]))
        size = _BATCH_WORDS
        for example in drawn:
            if size >= 0.7 * _BATCH_WORDS:
                batches.append([])
                size = 0
            batches[-1].append(example)
            size += len(example.discourse.words)
    random.shuffle(batches)
    return batches
