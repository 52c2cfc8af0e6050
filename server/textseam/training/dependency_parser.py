"""Train the hybrid method's dependency parser on `<data>/syntax/<name>.train.conllu`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from textseam.errors import SetupError
from textseam.evaluation.corpora import corpus_names
from textseam.evaluation.treebanks import GoldSentence, read_treebank, treebank_names
from textseam.inference.tokens import Tokenizer
from textseam.networks.dependency_parser import TRUNK_DEPTH, DependencyParser, pool_words
from textseam.networks.export import export_model
from textseam.repository.public_encoder import PublicEncoder
from textseam.segmentation.hybrid.parser import LONGEST_PART, PARSER, encode_rows, stack_rows
from textseam.training.run import TrainingRun
from textseam.training.trunk_states import TrunkStates

_EPOCHS = 10
_BATCH_WORDS = 700
_LEARNING_RATE = 2.5e-3
_DEV_SENTENCES = 500
_IGNORED = -100


class _Example(NamedTuple):
    word_states: Tensor
    word_features: Tensor
    heads: Tensor
    relations: Tensor


def train(run: TrainingRun) -> None:
    names = run.corpora or treebank_names(run.data, "train")
    if not names:
        raise SetupError(f"{run.data / 'syntax'} has no file named <corpus>.train.conllu")
    run.seeded()
    encoder = PublicEncoder.fetch(None)
    tokenizer, trunk = Tokenizer(encoder.tokenizer_file), TrunkStates(encoder, [TRUNK_DEPTH], run.threads)

    treebanks = [read_treebank(run.data, name, "train") for name in names]
    relations = sorted({relation for gold in treebanks for sentence in gold for relation in sentence.parse.relations})
    corpora = [_examples(gold, relations, tokenizer, trunk) for gold in treebanks]
    dev = {
        name: _examples(read_treebank(run.data, name, "dev", _DEV_SENTENCES), relations, tokenizer, trunk)
        for name in names
        if name in corpus_names(run.data, "syntax", "dev", "conllu")
    }
    # A treebank with under half the sentences of the largest is read twice an epoch.
    largest = max(map(len, corpora))
    examples = [example for corpus in corpora for example in corpus * (2 if 2 * len(corpus) < largest else 1)]
    if not examples:
        raise SetupError(f"the treebanks have no sentence of at most {LONGEST_PART} words")
    parser = DependencyParser(len(relations))
    _fit(parser, examples, dev, run)

    inputs = stack_rows(encode_rows(tokenizer, [treebanks[0][0].words[:5], treebanks[-1][-1].words[:3]]), 32, 16)
    words = {1: "words"}
    export_model(
        parser,
        run.out / PARSER,
        example={f"states_{TRUNK_DEPTH}": trunk(inputs["token_ids"])[0], **inputs},
        outputs=["arc_scores", "dependent_scores", "head_scores"],
        variable_axes={
            f"states_{TRUNK_DEPTH}": {1: "length"},
            "token_words": {1: "length"},
            "word_features": words,
            "arc_scores": {**words, 2: "words"},
            "dependent_scores": words,
            "head_scores": words,
        },
        max_batch_size=256,
        settings={"relations": relations},
    )


def _examples(
    gold: list[GoldSentence], relations: list[str], tokenizer: Tokenizer, trunk: TrunkStates
) -> list[_Example]:
    gold = [sentence for sentence in gold if len(sentence.words) <= LONGEST_PART]
    rows = encode_rows(tokenizer, [sentence.words for sentence in gold])
    order = sorted(range(len(rows)), key=lambda index: len(rows[index].token_ids))
    examples = []
    for start in tqdm(range(0, len(order), 16), "Encoding a treebank", leave=False):
        batch = order[start : start + 16]
        sizes = [len(rows[index].word_features) for index in batch]
        inputs = stack_rows([rows[index] for index in batch], len(rows[batch[-1]].token_ids), max(sizes))
        states = torch.from_numpy(trunk(inputs["token_ids"])[0])
        pooled = pool_words(states, torch.from_numpy(inputs["token_words"]), max(sizes)).half()
        for index, size, word_states in zip(batch, sizes, pooled, strict=True):
            heads, names = gold[index].parse
            labels = [relations.index(name) if name in relations else _IGNORED for name in names]
            features = torch.from_numpy(rows[index].word_features)
            targets = torch.tensor([_IGNORED, *heads]), torch.tensor([_IGNORED, *labels])
            examples.append(_Example(word_states[:size].clone(), features, *targets))
    return examples


def _batches(examples: Sequence[_Example], random: np.random.Generator) -> list[list[_Example]]:
    """Sentences of about one length together, in random order."""
    lengths = np.array([len(example.heads) for example in examples])
    order = np.argsort(lengths + random.random(len(examples)))
    cuts = np.flatnonzero(np.diff(np.cumsum(lengths[order]) // _BATCH_WORDS)) + 1
    batches = [[examples[index] for index in batch] for batch in np.split(order, cuts)]
    return [batches[index] for index in random.permutation(len(batches))]


def _loss_and_hits(parser: DependencyParser, batch: list[_Example]) -> tuple[Tensor, int]:
    states, features, heads, relations = (
        pad_sequence(list(column), batch_first=True, padding_value=padding)
        for column, padding in zip(zip(*batch, strict=True), (0, 0, _IGNORED, _IGNORED), strict=True)
    )
    arcs, as_dependent, as_head = parser.score(states.float(), features)
    labels = as_dependent + as_head.gather(1, heads.clamp(min=0)[:, :, None].expand_as(as_head))
    loss = cross_entropy(arcs.flatten(0, 1), heads.flatten()) + cross_entropy(labels.flatten(0, 1), relations.flatten())
    return loss, int((arcs.argmax(-1) == heads).sum())


def _fit(parser: DependencyParser, examples: list[_Example], dev: dict[str, list[_Example]], run: TrainingRun) -> None:
    random = np.random.default_rng(run.seed)
    epochs = [_batches(examples, random) for _ in range(run.epochs or _EPOCHS)]
    steps = sum(map(len, epochs))
    optimiser = torch.optim.AdamW(parser.parameters(), _LEARNING_RATE, (0.9, 0.95), weight_decay=0.08, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 100, 1, 1.4 * (1 - step / steps))
    )
    for number, batches in enumerate(epochs, 1):
        parser.train()
        for batch in tqdm(batches, f"Epoch {number}", leave=False):
            optimiser.zero_grad()
            torch.autograd.backward(_loss_and_hits(parser, batch)[0])
            torch.nn.utils.clip_grad_norm_(parser.parameters(), 2.0)
            optimiser.step()
            schedule.step()
        parser.eval()
        for name, held_out in dev.items():
            with torch.no_grad():
                hits = sum(_loss_and_hits(parser, batch)[1] for batch in _batches(held_out, random))
            share = hits / max(1, sum(len(example.heads) - 1 for example in held_out))
            tqdm.write(f"epoch {number}: {share:.1%} of heads right on {name}.dev")
