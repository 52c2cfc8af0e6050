"""The method of Kim (2021): a sentence's importance is the sum of four features."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import compress

import numpy as np

from textseam.arrays import Bools, Floats, Ints, unit_rows
from textseam.inference.call import current_call
from textseam.inference.models import Models
from textseam.inference.tokens import pack
from textseam.text.morphemes import morphemes
from textseam.text.words import content_words
from textseam.topics.choice import Pick, Room, Shares, choose_highest, choose_in_tiers, steered
from textseam.topics.passage import Passage
from textseam.topics.types import FeatureWeights, TopicMethod

BERT_CLASSIFIER = "topic_classifier"
LSTM_CLASSIFIER = "topic_lstm"
POSITION_WEIGHTS = np.array([0.063, 0.168, 0.151, 0.103, 0.089, 0.086, 0.082, 0.079, 0.071, 0.069, 0.039])
SCORED_WORDS = range(3, 60)

_NOUN_TAGS = frozenset({"NNG", "NNP", "SL", "SH"})
_ASIDE_OR_TELEPHONE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|(?<![\d-])(?:\d{2,3}-)?\d{3,4}-\d{4}(?![\d-])")
_SYMBOLS = re.compile(r"[^\w.%]+")
_CROSS_REFERENCE = re.compile(
    r"관련 ?기사[ .\d면]{0,8}$|^(?:관련 ?기사 |(?:see )?related (?:article|stor))", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class PaperReading:
    """A passage as the paper prepares it."""

    passage: Passage
    scored: Bools
    texts: list[str]
    """Of the scored sentences, cleaned."""
    vectors: Floats
    """Of the scored sentences: summed noun vectors, at length one."""
    title_vector: Floats

    @staticmethod
    def of(models: Models, passage: Passage) -> "PaperReading":
        cleaned = [paper_clean(text) for text in passage.texts]
        scored = np.array([is_scored(text) for text in cleaned], bool)
        texts = list(compress(cleaned, scored))
        vectors = noun_vectors(models, [paper_clean(passage.title), *texts], passage.document.language)
        return PaperReading(passage, scored, texts, vectors[1:], vectors[0])

    def classify(self, models: Models, method: TopicMethod) -> Floats:
        """Each scored sentence's probability of being a topic sentence."""
        if not self.texts:
            return np.zeros(0)
        if method is TopicMethod.PAPER_LSTM:
            return models.run(LSTM_CLASSIFIER, {"sentence_vector": self.vectors})["probability"][:, 0]
        rows = pack(models.tokenizer.encode(self.texts))
        pieces = models.run(BERT_CLASSIFIER, {"token_ids": rows.token_ids})["probabilities"]
        return np.bincount(rows.piece_text, pieces[rows.piece_row, rows.piece_slot]) / np.bincount(rows.piece_text)

    def features(self, probabilities: Floats) -> Shares:
        """For every sentence of the passage. One that is not scored has only its position."""
        neighbours = np.zeros(len(self.vectors))
        for step in (1, 2):
            neighbours[:-step] += np.einsum("ij,ij->i", self.vectors[:-step], self.vectors[step:])
        features = np.zeros((3, len(self.passage)))
        features[:, self.scored] = self.vectors @ self.title_vector, neighbours, probabilities
        return {
            "title": features[0],
            "position": position_weights(len(self.passage)),
            "neighbours": features[1],
            "classifier": features[2],
        }

    def choose(self, features: Shares, weights: FeatureWeights, relevance: Floats | None, room: Room) -> list[Pick]:
        shares = steered({name: weight * features[name] for name, weight in asdict(weights).items()}, relevance)

        def among(members: Bools) -> list[Pick]:
            theirs = {name: values[members] for name, values in shares.items()}
            return choose_highest(theirs, self.passage.characters[members], room)

        tiers: Ints = np.where(self.scored, 0, 1)
        return choose_in_tiers(tiers, room, among)


def paper_clean(text: str) -> str:
    """Drop bracketed asides, telephone numbers and symbols. A pointer to a related article goes altogether."""
    text = _SYMBOLS.sub(" ", _ASIDE_OR_TELEPHONE.sub("", text)).strip()
    return "" if _CROSS_REFERENCE.search(text) else text


def is_scored(cleaned: str) -> bool:
    return cleaned.count(" ") + 1 in SCORED_WORDS


def position_weights(count: int) -> Floats:
    weights: Floats = POSITION_WEIGHTS[np.rint(10 * np.arange(count) / max(count - 1, 1)).astype(int)]
    return weights


def noun_vectors(models: Models, texts: Sequence[str], language: str) -> Floats:
    """Summed word vectors at length one. English has no tagger here, so all its content words count."""
    call, nouns = current_call(), []
    for text in texts:
        call.check()
        if language == "ko":
            nouns.append(" ".join(found.form for found in morphemes([text])[0] if found.tag in _NOUN_TAGS))
        else:
            nouns.append(" ".join(content_words([text], language)[0]))
    return unit_rows(models.word_vectors.sums(models.tokenizer.encode(nouns))).astype(np.float32, copy=False)
