"""Train the default topic sentence model to forecast which of a text's terms its summary uses."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from textseam.arrays import bounds_of
from textseam.errors import SetupError
from textseam.evaluation.topic_corpora import TASK, read_summarised
from textseam.networks.export import export_model
from textseam.networks.topic_ranker import TopicRanker
from textseam.topics.extractor import LANGUAGES
from textseam.topics.ranker import RANKER, RARITY_FILE, ROWS_A_REQUEST
from textseam.training.run import TrainingRun
from textseam.training.topic_examples import Example, examples_of, rarity_table

SHIPPED_DOCUMENTS = {
    "korea_press": 3500,
    "wikinews_en": 3100,
    "scitldr": 1000,
    "gum": 100,
    "wikipedia_ko": 700,
    "wikipedia_en": 400,
}
"""The most to take from the end of each corpus. Encoding them is most of the cost of training."""
EPOCHS = 4
SHIPPED_LENGTH_COSTS = {"en": [(0.0, 1.15)], "ko": [(0.38, 0.9), (0.44, 0.4)]}
"""Multipliers of the price of length by the mean rarity of a text's vocabulary, chosen on dev data.

Most Korean training summaries are terse sub-headlines, which short sentences match best. A text whose
vocabulary is unlike the training texts' gives no reason to expect that, so there length costs less.
"""
_DOCUMENTS_A_STEP = 12
_LEARNING_RATE = 4e-3


def train(run: TrainingRun) -> None:
    torch.set_num_threads(run.threads)
    random = np.random.default_rng(run.seed)
    names = run.corpus_names(TASK, tuple(SHIPPED_DOCUMENTS))
    corpora = [read_summarised(run.data, name, "train", slice(-SHIPPED_DOCUMENTS.get(name, 0), None)) for name in names]
    rarity = rarity_table(corpora)
    examples = [
        example
        for name, corpus in zip(names, corpora, strict=True)
        for example in examples_of(run, name, corpus, rarity, random)
    ]
    if not examples:
        raise SetupError(f"{', '.join(names)}: no document has a whole sentence to learn from")
    plain_costs = {language: [(0.0, 1.0)] for language in LANGUAGES}
    export_model(
        fit(examples, run.epochs or EPOCHS, run.seed),
        run.out / RANKER,
        example={name: np.ones_like(value) for name, value in examples[0].features.rows(0, 1).items()},
        outputs=["log_rates"],
        max_batch_size=ROWS_A_REQUEST,
        settings={"length_costs": SHIPPED_LENGTH_COSTS if names == tuple(SHIPPED_DOCUMENTS) else plain_costs},
    )
    np.save(run.out / RANKER / RARITY_FILE, rarity)


def fit(examples: Sequence[Example], epochs: int, seed: int) -> TopicRanker:
    torch.manual_seed(seed)
    random, network = np.random.default_rng(seed), TopicRanker()
    steps_an_epoch = -(-len(examples) // _DOCUMENTS_A_STEP)
    steps = [step for _ in range(epochs) for step in np.array_split(random.permutation(len(examples)), steps_an_epoch)]
    dense = [weight for weight in network.parameters() if weight is not network.embedding.weight]
    # A large epsilon lets a term's embedding move only as far as its evidence pushes it.
    groups: list[dict[str, Any]] = [{"params": dense}, {"params": [network.embedding.weight], "eps": 1e-3}]
    optimiser = torch.optim.AdamW(groups, _LEARNING_RATE, weight_decay=0.05, fused=True)
    for number, step in enumerate(tqdm(steps, "Training the topic ranker", leave=False)):
        for group in optimiser.param_groups:
            group["lr"] = _LEARNING_RATE * min((number + 1) / 50, 1 - number / len(steps))
        batch = [examples[index] for index in step]
        optimiser.zero_grad()
        torch.autograd.backward(loss(batch, log_rates(network, batch)))
        torch.nn.utils.clip_grad_norm_(dense, 20.0)
        optimiser.step()
    return network.eval()


def log_rates(network: TopicRanker, batch: Sequence[Example]) -> Tensor:
    """For every term of every example, end to end."""
    rows = [example.features.rows(0, len(example.features.row_lengths)) for example in batch]
    inputs = {name: torch.from_numpy(np.concatenate([part[name] for part in rows])) for name in rows[0]}
    padded: Tensor = network(**inputs)
    return padded[inputs["term_buckets"] > 0]


def loss(batch: Sequence[Example], predicted: Tensor) -> Tensor:
    """The negative log likelihood of a summary's term counts, under the law that `coverage.Forecast` states."""
    counts = [example.features.counts for example in batch]
    offsets = bounds_of(np.array([len(table.vocabulary) for table in counts]))
    term_of = torch.from_numpy(np.concatenate([t.term_of + at for t, at in zip(counts, offsets[:-1], strict=True)]))
    sizes = torch.tensor([len(table.term_of) for table in counts])
    rates = predicted.sum(2).clamp(max=12).exp() / sizes.repeat_interleave(sizes)[:, None]
    once, again = (torch.zeros(int(offsets[-1]), 2).index_add(0, term_of, rates) + 1e-7).T
    used, reused, stopped = torch.from_numpy(np.concatenate([example.outcomes for example in batch])).T
    first_uses = used * (-torch.expm1(-once)).log() - (1 - used) * once
    further_uses = reused * (-torch.expm1(-again)).log() - stopped * again
    mean: Tensor = -(first_uses + further_uses).sum() / len(batch)
    return mean
