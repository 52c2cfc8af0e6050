"""Balanced classes for the paper's classifiers, and the loop that trains either of them."""

import copy
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import trange

from textseam.arrays import Floats, Ints
from textseam.errors import SetupError
from textseam.evaluation.rouge import oracle, rouge_units
from textseam.evaluation.topic_corpora import TASK, Summarised, read_summarised
from textseam.topics.extractor import DEFAULT_COUNT
from textseam.topics.paper import is_scored, paper_clean
from textseam.training.run import TrainingRun

SHIPPED_CORPORA = ("korea_press", "wikinews_en")
_BATCH = 32
_HELD_OUT_SHARE = 0.1
_PATIENCE = 3


@dataclass(frozen=True)
class LabelledSentences:
    texts: list[str]
    languages: list[str]
    labels: Floats


def balanced_sentences(run: TrainingRun, most_documents: int) -> LabelledSentences:
    """Each document's topic sentences and as many of its others, cleaned. Documents come in random order."""
    random = np.random.default_rng(run.seed)
    names = run.corpus_names(TASK, SHIPPED_CORPORA)
    part = slice(None) if run.corpora else slice(-most_documents, None)
    items = [item for name in names for item in read_summarised(run.data, name, "train", part)]
    texts, languages, labels = [], [], []
    for item in (items[index] for index in random.permutation(len(items))):
        cleaned, topical = [paper_clean(text) for text in item.document.sentences], _topic_indices(item)
        scored = [index for index in random.permutation(len(cleaned)) if is_scored(cleaned[index])]
        for pair in zip([i for i in scored if i in topical], [i for i in scored if i not in topical], strict=False):
            texts += [cleaned[index] for index in pair]
            languages += 2 * [item.document.language]
            labels += [1, 0]
    if len(texts) < 4:
        raise SetupError(f"{', '.join(names)}: too few topic sentences, or too few others, to learn from")
    return LabelledSentences(texts, languages, np.array(labels, np.float32))


def _topic_indices(item: Summarised) -> list[int]:
    """The corpus's own marks. Without them the label is automatic: the set that best matches the summaries."""
    references = [rouge_units(summary) for summary in item.summaries]
    return item.marked or oracle([rouge_units(text) for text in item.document.sentences], references, DEFAULT_COUNT)


def fit_classifier(
    network: nn.Module,
    logits: Callable[[Ints], Tensor],
    labels: Floats,
    optimiser: torch.optim.Optimizer,
    *,
    epochs: int,
    decay: bool,
    seed: int,
) -> float:
    """Keep the epoch with the lowest loss on the last documents, and return its accuracy on them."""
    random, wanted = np.random.default_rng(seed), torch.from_numpy(labels)
    first_held_out = len(labels) - 2 * max(1, int(_HELD_OUT_SHARE * len(labels) / 2))
    held_out = np.arange(first_held_out, len(labels))
    steps = -(-first_held_out // _BATCH)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0 if decay else 1.0, epochs * steps)
    best_loss, best_epoch, best_weights, accuracy = np.inf, 0, network.state_dict(), 0.0
    for epoch in trange(epochs, desc="Training the classifier", leave=False):
        network.train()
        for batch in np.array_split(random.permutation(first_held_out), steps):
            optimiser.zero_grad()
            torch.autograd.backward(nn.functional.binary_cross_entropy_with_logits(logits(batch), wanted[batch]))
            optimiser.step()
            schedule.step()
        network.eval()
        with torch.no_grad():
            found = torch.cat([logits(batch) for batch in np.array_split(held_out, -(-len(held_out) // _BATCH))])
        if (loss := nn.functional.binary_cross_entropy_with_logits(found, wanted[held_out]).item()) < best_loss:
            best_loss, best_epoch, best_weights = loss, epoch, copy.deepcopy(network.state_dict())
            accuracy = ((found > 0) == wanted[held_out]).float().mean().item()
        elif epoch - best_epoch >= _PATIENCE:
            break
    network.load_state_dict(best_weights)
    return round(accuracy, 3)
