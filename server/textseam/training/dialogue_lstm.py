"""The dialogue LSTM, and its paper's ablations, which are scored but not shipped."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from textseam.arrays import Ints
from textseam.evaluation.segmented_corpora import TASK
from textseam.networks.dialogue_lstm import WORD_WIDTH, DialogueLstm, UtteranceLstm
from textseam.networks.export import export_model
from textseam.repository.public_encoder import WIDTH, PublicEncoder
from textseam.segmentation.dialogue import (
    DIALOGUE_LSTM,
    DIALOGUE_STATE_WIDTH,
    UTTERANCE_LSTM,
    UTTERANCE_WIDTH,
    utterance_rows,
)
from textseam.segmentation.speakers import speaker_codes
from textseam.training.fitting import Scored, causal_settings
from textseam.training.run import TrainingRun
from textseam.training.sentence_pool import SentencePool, Source
from textseam.training.trunk_states import TrunkStates

_EPOCHS = 8
_RECOVERIES = (0.8, 0.9, 0.95)
_UTTERANCES_A_STEP = 256
# An opening of a subtopic sounds like one of a topic, so it counts as a part of one.
_SUBTOPIC_TARGET = 0.3


@dataclass(frozen=True)
class Stretch:
    """Part of a meeting: for each row length, the utterances that have it, their token ids and reduced embeddings."""

    rows: list[tuple[Ints, Tensor, Tensor]]
    speakers: Tensor
    targets: Tensor


class DialogueTrainer:
    def __init__(self, run: TrainingRun) -> None:
        self.run = run
        self.trunk = TrunkStates(PublicEncoder.fetch(), [0], run.threads)
        pool = self._pool("train")
        sample = self.trunk(np.resize(pool.tokens.ids, (1024, 16)))[0].reshape(-1, WIDTH)
        variances, axes = np.linalg.eigh(np.cov(sample.T))
        self.reduction = torch.tensor(
            axes[:, -WORD_WIDTH:] / np.sqrt(variances[-WORD_WIDTH:] + 1e-3) / 2, dtype=torch.float32
        )
        self.training, self.dev = self._meetings(pool), self.meetings("dev")

    def meetings(self, split: str) -> list[list[Stretch]]:
        return self._meetings(self._pool(split))

    def _pool(self, split: str) -> SentencePool:
        return SentencePool([Source.segmented(self.run, name, split) for name in self.run.corpus_names(TASK, ("ami",))])

    def _meetings(self, pool: SentencePool) -> list[list[Stretch]]:
        targets = torch.tensor(
            np.maximum(pool.starts, _SUBTOPIC_TARGET * pool.marks("subtopic_starts")), dtype=torch.float32
        )
        meetings = []
        for index, record in enumerate(pool.records):
            own = pool.document(index)
            codes = torch.from_numpy(speaker_codes(record.get("speakers"), len(own)))
            stretches = []
            for part in np.array_split(np.arange(len(own)), -(-len(own) // _UTTERANCES_A_STEP)):
                rows = [
                    (members, torch.from_numpy(ids), torch.from_numpy(self.trunk(ids)[0]) @ self.reduction)
                    for members, ids in utterance_rows(pool.tokens.take(own[part]))
                ]
                stretches.append(Stretch(rows, codes[part], targets[own[part]]))
            meetings.append(stretches)
        return meetings

    def fit(self, *, reverse: bool = True, train_words: bool = True, use_speakers: bool = True) -> nn.ModuleList:
        """Both levels, as they were after the epoch with the lowest dev loss."""
        self.run.seeded()
        model = nn.ModuleList(
            [
                UtteranceLstm(self.reduction, reverse=reverse, train_words=train_words),
                DialogueLstm(use_speakers=use_speakers),
            ]
        )
        epochs = self.run.epochs or _EPOCHS
        optimiser = torch.optim.AdamW(
            [weight for weight in model.parameters() if weight.requires_grad], 3e-3, fused=True
        )
        schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.1, epochs)
        candidates = []
        for _ in trange(epochs, desc=DIALOGUE_LSTM):
            model.train()
            for index in torch.randperm(len(self.training)).tolist():
                state = torch.zeros(1, DIALOGUE_STATE_WIDTH)
                for stretch in self.training[index]:
                    logits, state = _advance(model, stretch, state.detach())
                    optimiser.zero_grad()
                    functional.binary_cross_entropy_with_logits(logits, stretch.targets).backward()  # type: ignore[no-untyped-call]
                    nn.utils.clip_grad_norm_(model.parameters(), 0.5)
                    optimiser.step()
            schedule.step()
            loss = sum(
                np.logaddexp(0, np.where(gold, -logits, logits)).sum() for logits, gold in scored(model, self.dev)
            )
            candidates.append((loss, deepcopy(model)))
        return min(candidates, key=lambda candidate: candidate[0])[1]

    def settings(self, model: nn.ModuleList) -> dict[str, Any]:
        return causal_settings([scored(model, self.dev)], _RECOVERIES)


def _advance(model: nn.ModuleList, stretch: Stretch, state: Tensor) -> tuple[Tensor, Tensor]:
    utterance_level, dialogue_level = model
    assert isinstance(utterance_level, UtteranceLstm)
    vectors = torch.cat([utterance_level.read(ids, reduced) for _, ids, reduced in stretch.rows])
    in_order = vectors[np.argsort(np.concatenate([members for members, _, _ in stretch.rows]))]
    logits, state = dialogue_level(in_order[None], stretch.speakers[None], state)
    return logits[0], state


@torch.no_grad()
def scored(model: nn.ModuleList, meetings: list[list[Stretch]]) -> Scored:
    model.eval()
    results = []
    for meeting in meetings:
        state, parts = torch.zeros(1, DIALOGUE_STATE_WIDTH), []
        for stretch in meeting:
            logits, state = _advance(model, stretch, state)
            parts.append(logits)
        results.append(
            (torch.cat(parts)[1:].numpy(), torch.cat([stretch.targets for stretch in meeting])[1:].numpy() == 1)
        )
    return [(logits, gold) for logits, gold in results if len(gold)]


def train(run: TrainingRun) -> None:
    trainer = DialogueTrainer(run)
    model = trainer.fit()
    _, token_ids = next(utterance_rows(run.models.tokenizer.encode(["Right, on to the next item."])))
    export_model(
        model[0],
        run.out / UTTERANCE_LSTM,
        example={"token_ids": token_ids, "states_0": trainer.trunk(token_ids)[0]},
        outputs=["utterances"],
        variable_axes={"token_ids": {1: "length"}, "states_0": {1: "length"}},
        max_batch_size=1024,
    )
    utterances = np.random.default_rng(0).normal(0, 0.3, (1, 3, UTTERANCE_WIDTH)).astype(np.float32)
    export_model(
        model[1],
        run.out / DIALOGUE_LSTM,
        example={
            "utterances": utterances,
            "speakers": np.array([[1, 2, 3]]),
            "state": np.zeros((1, DIALOGUE_STATE_WIDTH), np.float32),
        },
        outputs=["logits", "next_state"],
        variable_axes={name: {1: "utterance_count"} for name in ("utterances", "speakers", "logits")},
        max_batch_size=256,
        settings={"live": trainer.settings(model)},
    )
