"""The default's network: how likely a summary is to use each term, as a sum of one part for each feature."""

import torch
from torch import Tensor, nn

from textseam.inference.encoded import SENTENCE_WIDTH
from textseam.topics.features import DOCUMENT_WIDTH, GROUPS, MEAN_WIDTH, SENTENCE_WIDTHS, TERM_BUCKETS, TERM_WIDTHS

_EMBEDDING, _HIDDEN, _CONTEXT, _CODE = 8, 48, 24, 16
_TYPICAL_LOG_RATES = (3.2, 2.0)


class TopicRanker(nn.Module):
    """A term's own statistics give a base rate, which the other features raise or lower.

    Each of those is read into a code, and the term and its document decide what the code is worth.
    The parts stay apart up to the output, so that a request can weigh them and see their shares.
    """

    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(TERM_BUCKETS, _EMBEDDING)
        nn.init.zeros_(self.embedding.weight)
        self.document_reader = nn.Sequential(nn.Dropout(0.2), nn.Linear(MEAN_WIDTH + SENTENCE_WIDTH, 12))
        self.context = nn.Sequential(nn.Linear(12 + DOCUMENT_WIDTH, _CONTEXT), nn.Tanh())
        self.term_reader = nn.Linear(TERM_WIDTHS[0] + _EMBEDDING, _CODE)
        self.phrase_reader = nn.Linear(TERM_WIDTHS[0] + _EMBEDDING + 4 * _CODE, _HIDDEN)
        self.surroundings = nn.Linear(_CONTEXT + SENTENCE_WIDTHS[0], _HIDDEN)
        self.mixer = nn.Linear(_HIDDEN, _HIDDEN)
        self.base = nn.Linear(_HIDDEN, 2)
        self.base.bias.data = torch.tensor(_TYPICAL_LOG_RATES)

        # No biases, so that a feature that is absent, as the title may be, adds exactly nothing.
        self.term_codes = nn.ModuleList(nn.Linear(width, _CODE, bias=False) for width in TERM_WIDTHS[1:-1])
        self.sentence_codes = nn.ModuleList(nn.Linear(width, _CODE, bias=False) for width in SENTENCE_WIDTHS[1:-1])
        self.classifier = nn.Sequential(nn.Dropout(0.2), nn.Linear(SENTENCE_WIDTH, _CODE))
        parts = len(GROUPS) - 1
        self.term_gates = nn.Linear(_HIDDEN, parts * _CODE)
        self.context_gates = nn.Linear(_CONTEXT, parts * _CODE)
        self.worths = nn.ModuleList(nn.Linear(_CODE, 2, bias=False) for _ in range(parts))

    def forward(
        self,
        term_buckets: Tensor,
        term_features: Tensor,
        sentence_features: Tensor,
        sentence_vector: Tensor,
        document_features: Tensor,
        document_vector: Tensor,
    ) -> Tensor:
        """`[rows, terms, 2, groups]`: log rates of a term's first use in a summary, and of each further use."""
        own, *of_terms = torch.split(term_features, list(TERM_WIDTHS[:-1]), 2)
        central, *of_sentences = torch.split(sentence_features, list(SENTENCE_WIDTHS[:-1]), 1)
        context = self.context(torch.cat([self.document_reader(document_vector), document_features], 1))

        terms = torch.cat([own, self.embedding(term_buckets)], 2)
        read = self.term_reader(terms).relu() * (term_buckets > 0)[..., None]
        edge = torch.zeros_like(read[:, :2])
        padded = torch.cat([edge, read, edge], 1)
        phrases = torch.cat([terms, padded[:, :-4], padded[:, 1:-3], padded[:, 3:-1], padded[:, 4:]], 2)
        hidden = (self.phrase_reader(phrases) + self.surroundings(torch.cat([context, central], 1))[:, None]).relu()
        hidden = hidden + self.mixer(hidden).relu()

        codes = [
            term_code(of_term) + sentence_code(of_sentence)[:, None]
            for term_code, sentence_code, of_term, of_sentence in zip(
                self.term_codes, self.sentence_codes, of_terms, of_sentences, strict=True
            )
        ]
        codes.append(self.classifier(sentence_vector)[:, None])
        gates = (self.term_gates(hidden) + self.context_gates(context)[:, None]).split(_CODE, 2)
        parts = [worth(code.tanh() * gate) for worth, code, gate in zip(self.worths, codes, gates, strict=True)]
        return torch.stack([self.base(hidden), *parts], 3)
