"""The loss of one batch: spans, word roles, types and genders, and the marginal likelihood of antecedents."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from textseam.arrays import bounds_of
from textseam.coreference import windows
from textseam.coreference.mentions import CERTAIN, Candidates, Mentions
from textseam.coreference.pairs import NOTHING, Pairs, coarse_scores, log_distances
from textseam.coreference.proposals import PHRASE_THRESHOLD, Method, Origin, Supplied
from textseam.coreference.types import TYPES, EntityType
from textseam.coreference.words import Span
from textseam.networks.coreference import WIDEST_SPAN, MentionReader, PairScorer
from textseam.repository.public_encoder import WIDTH
from textseam.training.coreference.examples import UNLABELLED, Example
from textseam.training.coreference.labels import Scope
from textseam.training.coreference.states import StateCache

_WEIGHTS = {"phrases": 1.0, "names": 1.0, "roles": 0.3, "types": 0.5, "genders": 0.3, "coarse": 0.3, "links": 2.0}
_SCOPE_TYPES = {
    Scope.PEOPLE: [TYPES.index(EntityType.PERSON)],
    Scope.ACTORS: [TYPES.index(kind) for kind in (EntityType.PERSON, EntityType.LOCATION, EntityType.ORGANIZATION)],
}
_NAME_TAGS = ("NNP", "SL", "SH", "SN")
_NOT_SUPPLIED = Supplied(Origin.PHRASE)


@dataclass
class _Placed:
    """An example, and where its windows are in the batch."""

    example: Example
    first_row: int

    def __post_init__(self) -> None:
        self.first_words = [window.first_word for window in self.example.windows]
        self.rows = slice(self.first_row, self.first_row + len(self.first_words))

    def cell(self, span: Span) -> tuple[int, int, int]:
        """The row, and the first and last word in it. A span is cut at its window's end."""
        index = bisect_right(self.first_words, span[0]) - 1
        start, length = self.first_words[index], len(self.example.windows[index])
        return self.first_row + index, span[0] - start, min(span[1] - start, length - 1)


class BatchLoss:
    def __init__(self, reader: MentionReader, scorer: PairScorer, states: StateCache, method: Method) -> None:
        self._reader, self._scorer, self._states, self._method = reader, scorer, states, method
        self.parts: defaultdict[str, Tensor] = defaultdict(lambda: torch.zeros(()))

    def __call__(self, examples: list[Example]) -> Tensor:
        self.parts.clear()
        first_rows = bounds_of(np.array([len(example.windows) for example in examples])).tolist()
        batch = [_Placed(*pair) for pair in zip(examples, first_rows, strict=False)]
        trunk_states, features = self._inputs([window for example in examples for window in example.windows])
        vectors, states = self._reader.read(trunk_states, features)
        allowed = self._reader.allowed_spans(features)
        logits = self._reader.phrases(states, allowed)
        for placed in batch:
            self._add_word_losses(placed, states[placed.rows], allowed[placed.rows], logits[placed.rows])

        chosen = [self._candidates(placed, logits.detach()[placed.rows]) for placed in batch]
        cells = np.array([placed.cell(span) for placed, spans in zip(batch, chosen, strict=True) for span in spans])
        if len(cells):
            rows = cells[:, 0]
            slots = np.arange(len(rows)) - np.searchsorted(rows, rows)
            spans = np.zeros((len(states), slots.max() + 1, 2), np.int64)
            spans[rows, slots] = cells[:, 1:]
            mentions = self._reader.describe(vectors, states, torch.from_numpy(spans))[rows, slots]
            with torch.no_grad():
                roles = self._reader.reported_roles(states, torch.from_numpy(spans))[rows, slots]
            span_logits = logits[rows, cells[:, 1], np.minimum(cells[:, 2] - cells[:, 1], WIDEST_SPAN - 1)]
            sizes = [len(spans) for spans in chosen]
            for placed, own, *tensors in zip(
                batch, chosen, *(torch.split(part, sizes) for part in (mentions, span_logits, roles)), strict=True
            ):
                if own:
                    self._add_mention_losses(placed.example, own, *tensors)
        return sum((_WEIGHTS[name] * part for name, part in self.parts.items()), torch.zeros(()))

    def _inputs(self, rows: list[windows.Window]) -> tuple[Tensor, Tensor]:
        """Tokens and words are padded apart, since the Bi-LSTM's cost follows the words."""
        trunk_states = torch.zeros(len(rows), max(len(row.token_ids) for row in rows), 2, WIDTH)
        features = torch.zeros(len(rows), max(map(len, rows)) + 2, windows.WORD_FEATURES, dtype=torch.int32)
        for index, row in enumerate(rows):
            trunk_states[index, : len(row.token_ids)] = torch.from_numpy(self._states[row.token_ids]).transpose(0, 1)
            features[index, : len(row)] = torch.from_numpy(row.word_features)
        return trunk_states.flatten(2), features

    def _add_word_losses(self, placed: _Placed, states: Tensor, allowed: Tensor, logits: Tensor) -> None:
        example = placed.example
        if example.phrase_scope is not Scope.NOTHING:
            gold = _marked(placed, example.phrases, logits)
            # Where only some phrases are marked, the negative examples come from `_add_mention_losses`.
            counted = allowed if example.phrase_scope is Scope.EVERYTHING else allowed & gold
            self.parts["phrases"] += _binary_loss(logits, gold, counted)
        if example.names is not None:
            name_logits = self._reader.names(states, allowed)
            counted = allowed if example.marks_every_name else allowed & _decided(example, example.names, allowed)
            self.parts["names"] += _binary_loss(name_logits, _marked(placed, example.names, name_logits), counted)
        if (example.roles != UNLABELLED).any():
            roles = self._reader.roles(states[allowed[:, :, 0]])
            self.parts["roles"] += functional.cross_entropy(roles, torch.from_numpy(example.roles), reduction="sum")

    def _candidates(self, placed: _Placed, logits: Tensor) -> dict[Span, float]:
        """Each span with the logit that the pair scorer will see, in text order."""
        example, chosen = placed.example, {}
        if example.link_scope is not Scope.NOTHING and example.detects:
            best, cells = logits.flatten(1).topk(max(1, logits.size(1) // windows.PHRASE_SHARE))
            for first_word, row_logits, row_cells in zip(
                placed.first_words, best.tolist(), cells.tolist(), strict=True
            ):
                for logit, cell in zip(row_logits, row_cells, strict=True):
                    if logit > PHRASE_THRESHOLD:
                        first = first_word + cell // WIDEST_SPAN
                        chosen[first, first + cell % WIDEST_SPAN] = logit
        # A gold span that the detector missed looks like a supplied one, so that its logit gives nothing away.
        chosen = dict.fromkeys([*example.clusters, *example.types], CERTAIN) | chosen
        chosen |= dict.fromkeys(example.supplied, CERTAIN)
        return {span: chosen[span] for span in sorted(chosen, key=lambda span: (span[0], -span[1]))}

    def _add_mention_losses(
        self, example: Example, chosen: dict[Span, float], mentions: Tensor, logits: Tensor, roles: Tensor
    ) -> None:
        type_logits, gender_logits = self._reader.classify(mentions)
        for name, scores, labels in (
            ("types", type_logits, example.types),
            ("genders", gender_logits, example.genders),
        ):
            targets = torch.tensor([labels.get(span, UNLABELLED) for span in chosen])
            self.parts[name] += functional.cross_entropy(scores, targets, reduction="sum", label_smoothing=0.05)
        if example.link_scope is Scope.NOTHING:
            return

        types = type_logits.softmax(-1)
        clusters = np.array([example.clusters.get(span, -1) for span in chosen])
        marked = torch.from_numpy(clusters >= 0)
        weights = torch.tensor([float(span not in example.undecided) for span in chosen])
        known = weights > 0
        if example.link_scope is Scope.MARKED:
            known = marked
        elif example.link_scope in _SCOPE_TYPES:
            # An unmarked span is either no mention or of a type that this corpus leaves out.
            in_scope = types[:, _SCOPE_TYPES[example.link_scope]].sum(1)
            weights = torch.where(marked, 1.0, in_scope.detach())
            if example.phrase_scope is not Scope.EVERYTHING:
                self.parts["phrases"] -= torch.log(1.0001 - (logits.sigmoid() * in_scope)[~marked]).sum()

        supplied = [example.supplied.get(span, _NOT_SUPPLIED) for span in chosen]
        candidates = Candidates(
            spans=np.array(list(chosen)),
            is_name=np.array([entry.is_name for entry in supplied]),
            given_types=np.array([entry.type_index for entry in supplied]),
            logits=np.array(list(chosen.values())),
            types=types.detach().numpy(),
            genders=gender_logits.detach().softmax(-1).numpy(),
            roles=roles.numpy(),
        )
        pairs = Pairs(Mentions(example.discourse, candidates), self._method.entity_types)
        self._add_link_losses(example.link_scope, pairs, mentions, torch.from_numpy(clusters), weights, known)

    def _add_link_losses(
        self, scope: Scope, pairs: Pairs, mentions: Tensor, clusters: Tensor, weights: Tensor, known: Tensor
    ) -> None:
        everyone = np.arange(len(mentions))
        gold = ((clusters[:, None] == clusters) & (clusters >= 0)).tril(-1)
        if scope is Scope.MARKED:  # a mention with no marked antecedent may have an unmarked one
            weights = gold.any(1).float()
        rows = np.flatnonzero(weights > 0.1)
        if not len(rows):
            return
        gold, weights = gold[rows], weights[rows]
        queries, keys = self._reader.coarse_terms(mentions)
        distances, reachable = map(torch.from_numpy, log_distances(rows, everyone))
        coarse = coarse_scores(queries[rows], keys, distances)
        self.parts["coarse"] += _marginal_loss(coarse, gold, reachable & known, weights)

        shortlist = pairs.shortlist(rows, everyone, coarse.detach().masked_fill(~reachable, NOTHING).numpy())
        features, antecedents = torch.from_numpy(pairs.features(rows, shortlist)), torch.from_numpy(shortlist)
        listed, antecedents = antecedents >= 0, antecedents.clamp(min=0)
        fine = self._scorer(mentions[None], torch.from_numpy(rows)[None], antecedents[None], features[None])[0]
        scores = fine + coarse.gather(1, antecedents)
        self.parts["links"] += _marginal_loss(scores, gold.gather(1, antecedents), listed & known[antecedents], weights)


def _marked(placed: _Placed, spans: Iterable[Span], like: Tensor) -> Tensor:
    marked = np.zeros(like.shape, bool)
    for span in spans:
        if span[1] - span[0] < WIDEST_SPAN:
            row, first, _ = placed.cell(span)
            marked[row - placed.first_row, first, span[1] - span[0]] = True
    return torch.from_numpy(marked)


def _decided(example: Example, names: Iterable[Span], like: Tensor) -> Tensor:
    """The spans that touch a marked name, or hold no word that could be an unmarked one."""
    tags = example.discourse.words.tags
    is_marked = np.zeros(len(tags), bool)
    for first, last in names:
        is_marked[first : last + 1] = True
    firsts = (
        np.array([window.first_word for window in example.windows])[:, None, None] + np.arange(like.size(1))[:, None]
    )
    firsts, ends = np.minimum(firsts, len(tags)), np.minimum(firsts + np.arange(WIDEST_SPAN) + 1, len(tags))
    marked, proper = (bounds_of(flags.astype(np.int64)) for flags in (is_marked, np.isin(tags, _NAME_TAGS)))
    return torch.from_numpy((marked[ends] > marked[firsts]) | (proper[ends] == proper[firsts]))


def _binary_loss(logits: Tensor, gold: Tensor, counted: Tensor) -> Tensor:
    # The floor keeps gradients out of the denormal range, where a CPU is slow.
    losses = functional.binary_cross_entropy_with_logits(logits.clamp(min=-20), gold.float(), reduction="none")
    return (losses * counted).sum()


def _marginal_loss(scores: Tensor, gold: Tensor, counted: Tensor, weights: Tensor) -> Tensor:
    """Any gold antecedent is right. With none in view, the right choice is no antecedent, which scores zero."""
    scores = functional.pad(scores.masked_fill(~counted, NOTHING), (1, 0))
    gold = gold & counted
    right = torch.cat([~gold.any(1, keepdim=True), gold], 1)
    return -(torch.log((scores.softmax(1) * right).sum(1) + 1e-20) * weights).sum()
