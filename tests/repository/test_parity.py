"""The graphs that we write by hand against the public model in PyTorch."""

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from textseam.inference.tokens import pack
from textseam.repository.public_encoder import DEFAULT_ENCODER, WIDTH, PublicEncoder
from textseam.training.trunk_states import TrunkStates

TEXTS = ["Dr. Okafor didn't sign the 2nd draft.", "계약서는 내일 서울에서 검토한다.", "会议推迟了。 😀"]
# All of this comes from storing the embedding table as int8.
RELATIVE_TOLERANCE = 0.02


def test_packed_trunk_states_match_transformers(models):
    depths = [0, 1, 6]
    tokens = models.tokenizer.encode(TEXTS)
    rows = pack(tokens)
    ours = TrunkStates(PublicEncoder.fetch(), depths)(rows.token_ids)
    tokenizer, reference = AutoTokenizer.from_pretrained(DEFAULT_ENCODER), AutoModel.from_pretrained(DEFAULT_ENCODER)
    for index, text in enumerate(TEXTS):
        ids = tokenizer(text, return_tensors="pt").input_ids
        assert ids[0, 1:-1].tolist() == tokens[index].tolist()
        with torch.no_grad():
            theirs = reference(ids, output_hidden_states=True).hidden_states
        cells = rows.token_cells[tokens.bounds[index] : tokens.bounds[index + 1]]
        for depth, states in zip(depths, ours, strict=True):
            wanted = theirs[depth][0, 1:-1].numpy()
            assert np.linalg.norm(states.reshape(-1, WIDTH)[cells] - wanted) < RELATIVE_TOLERANCE * np.linalg.norm(
                wanted
            )
