"""The shared encoder has no trained weights, so its recipe only exports the pooling head."""

from textseam.inference.encoded import ENCODER
from textseam.inference.tokens import Tokenizer, pack
from textseam.networks.export import export_model
from textseam.networks.sentence_pooling import SentencePooling
from textseam.repository.public_encoder import PublicEncoder
from textseam.training.run import TrainingRun
from textseam.training.trunk_states import TrunkStates


def train(run: TrainingRun) -> None:
    encoder = PublicEncoder.fetch()
    token_ids = pack(Tokenizer(encoder.tokenizer_file).encode(["The tide came in.", "물이 들어왔다."])).token_ids
    export_model(
        SentencePooling(),
        run.out / ENCODER,
        example={"token_ids": token_ids, **TrunkStates(encoder, [1]).named(token_ids)},
        outputs=["piece_vectors"],
        variable_axes={name: {1: "length"} for name in ("states_1", "token_pieces", "token_positions")},
        max_batch_size=128,
    )
