"""Train the paper's LSTM classifier of topic sentences."""

import numpy as np
import torch
from torch import Tensor

from textseam.arrays import Ints
from textseam.inference.word_vectors import WORD_VECTOR_WIDTH
from textseam.networks.export import export_model
from textseam.networks.topic_classifiers import LstmClassifier
from textseam.topics.paper import LSTM_CLASSIFIER, noun_vectors
from textseam.training.run import TrainingRun
from textseam.training.topic_labels import balanced_sentences, fit_classifier

DOCUMENTS_A_CORPUS = 1500
EPOCHS = 15


def train(run: TrainingRun) -> None:
    run.seeded()
    sentences, network = balanced_sentences(run, DOCUMENTS_A_CORPUS), LstmClassifier()
    vectors = np.empty((len(sentences.texts), WORD_VECTOR_WIDTH), np.float32)
    for language in set(sentences.languages):
        members = np.flatnonzero(np.array(sentences.languages) == language)
        vectors[members] = noun_vectors(run.models, [sentences.texts[index] for index in members], language)

    def logits(batch: Ints) -> Tensor:
        return network.logits(torch.from_numpy(vectors[batch]))[:, 0]

    optimiser, epochs = torch.optim.Adam(network.parameters()), run.epochs or EPOCHS
    accuracy = fit_classifier(network, logits, sentences.labels, optimiser, epochs=epochs, decay=False, seed=run.seed)
    export_model(
        network,
        run.out / LSTM_CLASSIFIER,
        example={"sentence_vector": noun_vectors(run.models, ["The harbour reopened."], "en")},
        outputs=["probability"],
        max_batch_size=512,
        settings={"held_out_accuracy": accuracy},
    )
