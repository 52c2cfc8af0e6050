"""Fine-tune the paper's BERT classifier of topic sentences."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from tqdm import trange

from textseam.arrays import Floats, Ints
from textseam.inference.tokens import PackedRows, pack
from textseam.networks.export import export_model
from textseam.networks.topic_classifiers import FROZEN_LAYERS, BertClassifier
from textseam.repository.public_encoder import WIDTH, PublicEncoder
from textseam.topics.paper import BERT_CLASSIFIER
from textseam.training.run import TrainingRun
from textseam.training.topic_labels import balanced_sentences, fit_classifier
from textseam.training.trunk_states import TrunkStates

DOCUMENTS_A_CORPUS = 900
EPOCHS = 5
_LEARNING_RATE = 2e-5
_NEW_WEIGHTS_LEARNING_RATE = 1e-3
_ROWS_A_STEP = 8


def train(run: TrainingRun) -> None:
    run.seeded()
    sentences, encoder = balanced_sentences(run, DOCUMENTS_A_CORPUS), PublicEncoder.fetch()
    trunk, network = TrunkStates(encoder, [FROZEN_LAYERS], run.threads), BertClassifier(encoder)
    rows = pack(run.models.tokenizer.encode(sentences.texts))
    states = _frozen_states(trunk, rows)
    starts = rows.token_cells[np.cumsum(rows.piece_length) - rows.piece_length] - 1

    def logits(batch: Ints) -> Tensor:
        lengths = rows.piece_length[batch] + 2
        places = np.arange(lengths.max())
        tokens = torch.from_numpy(states.take(starts[batch, None] + places, 0, mode="clip")).float()
        return network.logits(tokens[:, :1], tokens, torch.from_numpy(places < lengths[:, None])[:, None])[:, 0]

    public = [weight for name, weight in network.named_parameters() if not name.startswith("head.")]
    groups: list[dict[str, Any]] = [
        {"params": public},
        {"params": list(network.head.parameters()), "lr": _NEW_WEIGHTS_LEARNING_RATE},
    ]
    optimiser = torch.optim.AdamW(groups, _LEARNING_RATE, fused=True)
    labels = sentences.labels[rows.piece_text]
    accuracy = fit_classifier(
        network, logits, labels, optimiser, epochs=run.epochs or EPOCHS, decay=True, seed=run.seed
    )

    token_ids = pack(run.models.tokenizer.encode(["The harbour reopened.", "항구가 다시 열렸다."])).token_ids
    inputs = trunk.named(token_ids)
    export_model(
        network,
        run.out / BERT_CLASSIFIER,
        example={"token_ids": token_ids, **inputs},
        outputs=["probabilities"],
        variable_axes={name: {1: "length"} for name in inputs},
        max_batch_size=128,
        settings={"held_out_accuracy": accuracy},
    )


def _frozen_states(trunk: TrunkStates, rows: PackedRows) -> Floats:
    """One state for each cell of the packed rows."""
    states = np.empty((*rows.token_ids.shape, WIDTH), np.float16)
    for start in trange(0, len(states), _ROWS_A_STEP, desc="Encoding", leave=False):
        states[start : start + _ROWS_A_STEP] = trunk(rows.token_ids[start : start + _ROWS_A_STEP])[0]
    return states.reshape(-1, WIDTH)
