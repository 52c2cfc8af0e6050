"""The training loop that the two default taggers share."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from scipy.ndimage import maximum_filter1d
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from textseam.arrays import Array, Bools, Floats
from textseam.training.fitting import Scored
from textseam.training.run import TrainingRun
from textseam.training.tagger_examples import Example

_SENTENCES_A_STEP = 1400
_FEWEST_STEPS = 60
_RATE = 2.5e-3
_VERDICT_WEIGHTS = torch.tensor([1.0, 0.7, 0.5, 0.15])
_CONTENT_HIDDEN = 0.12

Forward = Callable[[Sequence[Example], Tensor], tuple[Tensor, Tensor | float]]
"""From a batch and its trust in content: the verdicts of each sentence, and any further loss."""


def padded(rows: Sequence[Array]) -> Tensor:
    batch = nn.utils.rnn.pad_sequence([torch.from_numpy(row) for row in rows], batch_first=True)
    return batch.float() if batch.is_floating_point() else batch


def fit(run: TrainingRun, model: nn.Module, draws: Sequence[list[Example]], forward: Forward, epochs: int) -> None:
    """The epochs take turns through `draws`."""
    random = np.random.default_rng(run.seed)
    # Meetings have few boundaries for their length, so they come twice and their loss counts double.
    draws = [[*examples, *(e for e in examples if e.is_meeting)] for examples in draws]
    steps = [batch for epoch in range(epochs) for batch in _batches(draws[(run.seed + epoch) % len(draws)], random)]
    steps *= -(-_FEWEST_STEPS // len(steps))
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, total_steps=len(steps) + 20, pct_start=0.08)
    average = 0.5
    model.train()
    for batch in (progress := tqdm(steps, desc=type(model).__name__)):
        trust = torch.from_numpy(random.random((len(batch), 1, 1)) > _CONTENT_HIDDEN).float()
        verdicts, loss = forward(batch, trust)
        weights = padded([(np.arange(len(e.starts)) > 0) * (2.0 if e.is_meeting else 1.0) for e in batch])
        errors = functional.binary_cross_entropy_with_logits(
            verdicts, padded([_targets(e) for e in batch]), reduction="none"
        )
        total = loss + (errors @ _VERDICT_WEIGHTS * weights).sum() / _SENTENCES_A_STEP
        optimiser.zero_grad()
        total.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        average += 0.01 * (total.item() - average)
        progress.set_postfix(loss=f"{average:.3f}", refresh=False)
    model.eval()


def _targets(example: Example) -> Floats:
    chances = example.chances * (np.arange(len(example.chances)) > 0)
    nearby = maximum_filter1d(chances, 13 if example.is_meeting else 3)
    verdicts = [chances, example.major_starts, example.finer_starts | example.starts, nearby]
    return np.column_stack(verdicts).astype(np.float32)


def _batches(examples: list[Example], random: np.random.Generator) -> Iterator[list[Example]]:
    """Documents of about one length go together, so that little is padding."""
    batches: list[list[Example]] = [[]]
    for example in sorted(examples, key=lambda example: len(example.sentences) * random.uniform(0.93, 1.07)):
        if len(batches[-1]) * len(example.sentences) >= _SENTENCES_A_STEP:
            batches.append([])
        batches[-1].append(example)
    yield from (batches[index] for index in random.permutation(len(batches)))


def dev_sets(examples: list[Example], scored: Callable[[Example], tuple[Floats, Bools]]) -> dict[str, list[Scored]]:
    """A dev set for each group of documents, under `prose` and `dialogue`. A kind that has none borrows the other's."""
    kinds: dict[str, dict[str, list[tuple[Floats, Bools]]]] = {
        "prose": defaultdict(list),
        "dialogue": defaultdict(list),
    }
    with torch.no_grad():
        for example in examples:
            if len(example.sentences) > 1:
                kinds["dialogue" if example.speakers else "prose"][example.group].append(scored(example))
    return {kind: list((groups or kinds["prose"] or kinds["dialogue"]).values()) for kind, groups in kinds.items()}
