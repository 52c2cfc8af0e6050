"""Labelled text as the network needs it: windows, and labels on words instead of offsets."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np

from textseam.arrays import Ints
from textseam.coreference.mentions import GENDERS, ROLES, Discourse
from textseam.coreference.profiles import Kind
from textseam.coreference.proposals import Method, Origin, Supplied, rule_spans
from textseam.coreference.types import TYPES
from textseam.coreference.windows import Window, cut_windows
from textseam.coreference.words import Span, split_words
from textseam.evaluation.coreference_corpora import Offsets
from textseam.inference.tokens import Tokenizer
from textseam.networks.coreference import ROLE_SLOTS
from textseam.training.coreference.labels import LabelledText, Scope

UNLABELLED = -100
_PRONOUN_GENDERS = {Kind.HE: "male", Kind.SHE: "female", Kind.IT: "neuter", Kind.THEY: "plural", Kind.WE: "plural"}


@dataclass(frozen=True)
class Example:
    discourse: Discourse
    windows: list[Window]
    phrase_scope: Scope
    link_scope: Scope
    supplied: dict[Span, Supplied]
    detects: bool
    """Whether the detector adds candidates to those supplied."""
    phrases: set[Span]
    names: set[Span] | None
    marks_every_name: bool
    clusters: dict[Span, int]
    undecided: set[Span]
    types: dict[Span, int]
    genders: dict[Span, int]
    roles: Ints


def make_example(text: LabelledText, tokenizer: Tokenizer, method: Method) -> Example:
    words = split_words(text.document)
    discourse = Discourse(words)
    marked = {*text.phrases, *(text.names or ()), *text.types, *text.undecided, *text.given}
    marked |= {offsets for cluster in text.clusters for offsets in cluster}
    spans: dict[Offsets, Span] = {offsets: span for offsets in marked if (span := words.covering(*offsets))}

    clusters, genders = dict[Span, int](), dict[Span, int]()
    for number, cluster in enumerate(text.clusters):
        members = [spans[offsets] for offsets in cluster if offsets in spans]
        clusters |= dict.fromkeys(members, number)
        kinds = {discourse.profile(span, False).kind for span in members if span[0] == span[1]}
        if len(found := {_PRONOUN_GENDERS[kind] for kind in kinds & _PRONOUN_GENDERS.keys()}) == 1:
            genders |= dict.fromkeys(members, GENDERS.index(found.pop()))

    roles = np.full(len(words), UNLABELLED)
    for offsets, role in text.roles.items():
        if span := words.covering(*offsets):
            roles[span[0] : span[1] + 1] = _role_slot(role)

    supplied = rule_spans(words, bool(text.given)) if method.rules and text.link_scope is not Scope.NOTHING else {}
    supplied |= {
        spans[offsets]: Supplied(Origin.ENTITY, kind) for offsets, kind in text.given.items() if offsets in spans
    }
    return Example(
        discourse=discourse,
        windows=cut_windows(words, discourse.quotations > 0, tokenizer),
        phrase_scope=text.phrase_scope,
        link_scope=text.link_scope,
        supplied=supplied,
        detects=not text.given,
        phrases={spans[offsets] for offsets in text.phrases if offsets in spans},
        names=None if text.names is None else {spans[offsets] for offsets in text.names if offsets in spans},
        marks_every_name=text.marks_every_name,
        clusters=clusters,
        undecided={spans[offsets] for offsets in text.undecided if offsets in spans},
        types={spans[offsets]: TYPES.index(kind) for offsets, kind in text.types.items() if offsets in spans},
        genders=genders,
        roles=roles,
    )


def _role_slot(role: str) -> int:
    """The reported roles come first. The others only teach syntax, so they may share slots."""
    role = "nsubj" if role.startswith("nsubj") else role
    return ROLES.index(role) if role in ROLES else len(ROLES) + crc32(role.encode()) % (ROLE_SLOTS - len(ROLES))
