"""The span model of Shin, Han, Lee, Kim and Choi (2018), which extends Lee, He and Zettlemoyer (2018).

`MentionReader` reads one window and `PairScorer` compares mentions from any windows, so they are served apart.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from textseam.coreference import windows
from textseam.coreference.mentions import GENDERS
from textseam.coreference.pairs import FEATURE_SLOTS, NOTHING
from textseam.coreference.types import TYPES
from textseam.repository.public_encoder import WIDTH as TRUNK_WIDTH

WIDTH, MENTION_WIDTH, PAIR_WIDTH, COARSE_WIDTH = 256, 192, 96, 48
ROLE_SLOTS = 64
WIDEST_SPAN = 40
_DETECTOR_WIDTH = 64


def _drop_channels(values: Tensor, share: float, training: bool) -> Tensor:
    """Dropout with one mask for each row: it suits an LSTM, and drawing it costs almost nothing."""
    if not training:
        return values
    return values * functional.dropout(values.new_ones(len(values), 1, values.shape[2]), share)


def _take(values: Tensor, indices: Tensor) -> Tensor:
    """`values[row, indices[row, ...]]`, as one lookup of whole vectors."""
    shape = (-1,) + (1,) * (indices.dim() - 1)
    offsets = torch.arange(values.size(0)).view(shape) * values.size(1)
    return functional.embedding(indices.long() + offsets, values.flatten(0, 1))


class SpanDetector(nn.Module):
    """Scores every span of a window at once: a product of its two ends, its width, and a sum over its words."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(WIDTH, 2 * _DETECTOR_WIDTH)
        self.product = nn.Linear(_DETECTOR_WIDTH, _DETECTOR_WIDTH)
        self.edges = nn.Linear(WIDTH, 3)
        self.widths = nn.Parameter(-1.5 - 1.2 * torch.arange(1, WIDEST_SPAN + 1).log())

    def forward(self, states: Tensor, allowed: Tensor) -> Tensor:
        """Entry `[row, first, extra]` is the logit of the span from word `first` to word `first + extra`."""
        firsts, lasts = torch.split(functional.leaky_relu(self.hidden(states), 0.1), _DETECTOR_WIDTH, -1)
        opening, closing, inside = self.edges(states).unbind(-1)
        running = 0.2 * inside.cumsum(1)
        grid = self.product(firsts) @ lasts.transpose(1, 2) * 0.25
        ends = _last_words(states)
        band = grid.gather(2, ends.expand(states.size(0), -1, -1))
        logits: Tensor = (
            band + (opening - running + 0.2 * inside)[:, :, None] + (closing + running)[:, ends] + self.widths
        )
        return logits.masked_fill(~allowed, NOTHING)


def _last_words(words: Tensor) -> Tensor:
    positions = torch.arange(words.size(1))
    return torch.minimum(positions[:, None] + torch.arange(WIDEST_SPAN), positions[-1])


class MentionReader(nn.Module):
    def __init__(self, characters: bool = True) -> None:
        super().__init__()
        self.contextual = nn.Linear(2 * TRUNK_WIDTH, WIDTH)
        self.places = nn.Embedding(windows.PLACES, 8)
        self.tags = nn.Embedding(windows.TAG_SLOTS, 24)
        self.forms = nn.Embedding(windows.FORM_SLOTS, 32)
        self.characters = nn.Embedding(windows.CHARACTER_SLOTS, 8) if characters else None
        nn.init.normal_(self.forms.weight, std=0.1)
        self.static = nn.Linear(96 if characters else 64, WIDTH, bias=False)
        self.input_norm = nn.LayerNorm(WIDTH)
        self.lstms = nn.ModuleList(nn.LSTM(WIDTH, WIDTH // 2, batch_first=True, bidirectional=True) for _ in range(2))
        self.output_norm = nn.LayerNorm(WIDTH)
        self.phrases, self.names = SpanDetector(), SpanDetector()
        self.roles = nn.Linear(WIDTH, ROLE_SLOTS)
        self.attention = nn.Linear(WIDTH, 1)
        self.span_widths = nn.Embedding(12, 16)
        self.mention = nn.Linear(3 * WIDTH + 16, MENTION_WIDTH)
        self.mention_norm = nn.LayerNorm(MENTION_WIDTH)
        self.classes = nn.Linear(MENTION_WIDTH, len(TYPES) + len(GENDERS))
        self.coarse = nn.Linear(MENTION_WIDTH, 2 * COARSE_WIDTH + 3)

    def read(self, trunk_states: Tensor, word_features: Tensor) -> tuple[Tensor, Tensor]:
        """The vector of each word, and its state after the Bi-LSTM."""
        features = word_features.long()
        tokens = self.contextual(_drop_channels(trunk_states, 0.2, self.training))
        forms = features[..., windows.FORM]
        if self.training:
            forms = forms * (torch.rand(forms.shape) > 0.25)
        static = [self.places(features[..., windows.PLACE]), self.tags(features[..., windows.TAG]), self.forms(forms)]
        if self.characters is not None:
            static.append(self.characters(features[..., windows.CHARACTERS :]).flatten(2))
        ends = _take(tokens, features[..., windows.FIRST_TOKEN]) + _take(tokens, features[..., windows.LAST_TOKEN])
        vectors = self.input_norm(ends + 0.5 * self.static(torch.cat(static, -1)))
        vectors = vectors * (features[..., windows.TAG, None] > 0)
        states = 0.25 * vectors
        inputs = vectors
        for lstm in self.lstms:
            states = states + lstm(_drop_channels(inputs, 0.2, self.training))[0]
            inputs = 2 * states
        return vectors, _drop_channels(self.output_norm(states), 0.2, self.training)

    @staticmethod
    def allowed_spans(word_features: Tensor) -> Tensor:
        """Those that stay inside one sentence."""
        place, is_word = word_features[..., windows.PLACE], word_features[..., windows.TAG] > 0
        opens_sentence = (place - 4 * (place >= 4).int() >= 2) | ~is_word
        sentences = opens_sentence.int().cumsum(1)
        return (sentences[:, _last_words(word_features)] == sentences[:, :, None]) & is_word[:, :, None]

    def describe(self, vectors: Tensor, states: Tensor, spans: Tensor) -> Tensor:
        """A span is its first state, its last state, its attention-weighted head and its width."""
        firsts, lasts = spans.unbind(-1)
        positions = torch.arange(states.size(1))
        outside = (positions < firsts[..., None]) | (positions > lasts[..., None])
        weights = (self.attention(states).transpose(1, 2) + outside * NOTHING).softmax(-1)
        widths = self.span_widths((torch.log((lasts - firsts).float() + 1) * 3 + 0.01).long().clamp(max=11))
        parts = [_take(states, firsts), _take(states, lasts), weights @ (0.5 * (vectors + states)), widths]
        mentions = self.mention_norm(functional.gelu(self.mention(torch.cat(parts, -1))))
        return _drop_channels(mentions, 0.15, self.training)

    def classify(self, mentions: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of the entity types, and of the genders."""
        logits = self.classes(mentions)
        return logits[..., : len(TYPES)], logits[..., len(TYPES) :]

    def coarse_terms(self, mentions: Tensor) -> tuple[Tensor, Tensor]:
        """Queries and keys for `coarse_scores`. Their product includes both mention scores."""
        queries, keys, as_anaphor, as_antecedent, slope = self.coarse(mentions).split([COARSE_WIDTH] * 2 + [1] * 3, -1)
        one = torch.ones_like(slope)
        return (
            torch.cat([queries * 0.15, as_anaphor - 1, one, functional.softplus(0.3 * slope)], -1),
            torch.cat([keys, one, as_antecedent], -1),
        )

    def forward(
        self, states_3: Tensor, states_6: Tensor, word_features: Tensor, given_spans: Tensor
    ) -> tuple[Tensor, ...]:
        """Describes the best phrases (half the row's length), the best names (an eighth), and the given spans."""
        vectors, states = self.read(torch.cat([states_3, states_6], -1), word_features)
        allowed = self.allowed_spans(word_features)
        logits, found = [], []
        for detector, share in ((self.phrases, windows.PHRASE_SHARE), (self.names, windows.NAME_SHARE)):
            best, cells = detector(states, allowed).flatten(1).topk(word_features.size(1) // share)
            firsts = cells // WIDEST_SPAN
            lasts = torch.where(best > NOTHING / 2, firsts + cells - firsts * WIDEST_SPAN, firsts)
            logits.append(best)
            found.append(torch.stack([firsts, lasts], -1))
        spans = torch.cat([*found, given_spans.long()], 1)
        mentions = self.describe(vectors, states, spans)
        types, genders = self.classify(mentions)
        classes = torch.cat([types.softmax(-1), genders.softmax(-1), self.reported_roles(states, spans)], -1)
        # The vectors are most of the output, and are kept in half precision anyway.
        halved = (part.half() for part in (mentions, *self.coarse_terms(mentions)))
        return spans.int(), torch.cat(logits, 1), classes, *halved

    def reported_roles(self, states: Tensor, spans: Tensor) -> Tensor:
        """How likely a span opens with a possessor, opens with an expletive, and holds a subject."""
        roles = self.roles(states).softmax(-1)
        subjects = roles[..., 2:3].cumsum(1)
        held = _take(subjects, spans[..., 1]) - _take(subjects - roles[..., 2:3], spans[..., 0])
        return torch.cat([_take(roles[..., :2], spans[..., 0]), held], -1)


class PairScorer(nn.Module):
    """The fine score: a feed-forward network over both mentions, their product and the pair's features."""

    def __init__(self) -> None:
        super().__init__()
        self.as_anaphor = nn.Linear(MENTION_WIDTH, 2 * PAIR_WIDTH)
        self.as_antecedent = nn.Linear(MENTION_WIDTH, 2 * PAIR_WIDTH)
        self.product = nn.Linear(PAIR_WIDTH, PAIR_WIDTH, bias=False)
        self.features = nn.Embedding(FEATURE_SLOTS, PAIR_WIDTH)
        nn.init.normal_(self.features.weight, std=0.03)
        self.hidden = nn.Linear(PAIR_WIDTH, PAIR_WIDTH // 2)
        self.output = nn.Linear(PAIR_WIDTH // 2, 1)
        self.shortcut = nn.Linear(PAIR_WIDTH, 1)

    def forward(self, mentions: Tensor, anaphors: Tensor, antecedents: Tensor, pair_features: Tensor) -> Tensor:
        """`anaphors` is `(rows, n)` and `antecedents` `(rows, n, shortlist)`; both index `mentions`."""
        mentions = mentions.float()
        own, own_factor = self.as_anaphor(_take(mentions, anaphors))[:, :, None].split(PAIR_WIDTH, -1)
        other, other_factor = torch.split(_take(self.as_antecedent(mentions), antecedents), PAIR_WIDTH, -1)
        if self.training:  # the same sum, without the large tensor that its gradient would need
            bags = pair_features.flatten(0, 2).long()
            features = functional.embedding_bag(bags, self.features.weight, mode="sum").view(other.shape)
        else:
            features = self.features(pair_features.int()).sum(3)
        # The features are few and general, so they are scaled to learn faster than the vectors.
        first = functional.relu(0.5 * (own + other) + self.product(own_factor * other_factor) + 3 * features)
        scores: Tensor = self.output(functional.relu(self.hidden(first))) + self.shortcut(first)
        return scores.squeeze(-1)
