"""Cutting a document into the windows that the Bi-LSTM reads, and the tensors that describe each."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np

from textseam.arrays import Bools, Ints
from textseam.coreference.words import Words
from textseam.inference.call import current_call
from textseam.inference.tokens import CLOSE, OPEN, PAD, Tokenizer
from textseam.text.cleaning import code_points

WINDOW = 256
PHRASE_SHARE, NAME_SHARE = 2, 8
"""The network proposes one phrase, and one name, for this many cells of a row."""
_ROOM = WINDOW - 2
_ROW_STEP = 32
"""Finer than the encoder's buckets: windows end at sentences, so they would leave much padding."""
_SENTENCES_A_STEP = 256

TAG_SLOTS, FORM_SLOTS, CHARACTER_SLOTS, PLACES = 1024, 16_384, 2048, 8
# The columns of a word's features. Padding is all zeros.
FIRST_TOKEN, LAST_TOKEN, PLACE, TAG, FORM, CHARACTERS, WORD_FEATURES = 0, 1, 2, 3, 4, 5, 9


@dataclass(frozen=True)
class Window:
    first_word: int
    token_ids: Ints
    word_features: Ints

    def __len__(self) -> int:
        return len(self.word_features)

    @property
    def size(self) -> int:
        """The length of its row."""
        return -(-max(len(self.token_ids), len(self) + 2) // _ROW_STEP) * _ROW_STEP

    def padded(self) -> tuple[Ints, Ints]:
        token_ids = np.full(self.size, PAD, np.int32)
        token_ids[: len(self.token_ids)] = self.token_ids
        features = np.zeros((self.size, WORD_FEATURES), np.int32)
        features[: len(self)] = self.word_features
        return token_ids, features


def cut_windows(words: Words, quoted: Bools, tokenizer: Tokenizer) -> list[Window]:
    """Each window takes as many whole sentences as fit. Only a sentence too long for one is cut."""
    if not len(words):
        return []
    token_ids, first_tokens, last_tokens = _align(words, tokenizer)
    opens_sentence = np.diff(words.sentences, prepend=-1) > 0
    sentence_starts = np.append(np.flatnonzero(opens_sentence), len(words))
    opens_paragraph = opens_sentence & words.document.starts_paragraph[words.sentences]
    places = words.spaced.astype(np.int32) + opens_sentence + opens_paragraph + 4 * quoted
    features = np.column_stack([first_tokens, last_tokens, places, _spelling_features(words)]).astype(np.int32)

    windows, start = [], 0
    while start < len(words):
        offset = first_tokens[start]
        end = min(start + _ROOM, max(start + 1, int(np.searchsorted(last_tokens, offset + _ROOM))))
        sentence_end = int(sentence_starts[np.searchsorted(sentence_starts, end, "right") - 1])
        if sentence_end > start:
            end = sentence_end
        ids = token_ids[offset : min(last_tokens[end - 1] + 1, offset + _ROOM)]
        part = features[start:end]
        part[:, :PLACE] = np.minimum(part[:, :PLACE] - offset + 1, len(ids))
        windows.append(Window(start, np.concatenate([[OPEN], ids, [CLOSE]]).astype(np.int32), part))
        start = end
    return windows


def _align(words: Words, tokenizer: Tokenizer) -> tuple[Ints, Ints, Ints]:
    """The document's subword tokens, and the first and last of them that each word touches."""
    document, ids, ends = words.document, [], []
    for first in range(0, len(document), _SENTENCES_A_STEP):
        current_call().check()
        spans = document.spans[first : first + _SENTENCES_A_STEP]
        tokens, offsets = tokenizer.encode_with_offsets([document.text[start:end] for start, end in spans.tolist()])
        ids.append(tokens.ids)
        ends.append(offsets[:, 1] + np.repeat(spans[:, 0], tokens.lengths))
    token_ends = np.maximum.accumulate(np.concatenate(ends))
    final = max(len(token_ends) - 1, 0)
    first_tokens = np.minimum(np.searchsorted(token_ends, words.starts, "right"), final)
    last_tokens = np.clip(np.searchsorted(token_ends, words.ends, "left"), first_tokens, final)
    return np.concatenate(ids), first_tokens, last_tokens


def _spelling_features(words: Words) -> Ints:
    """Hashes of each word's tag, of its form with its tag, and of its first two and last two characters."""
    kinds: dict[tuple[str, str], int] = {}
    indices = [kinds.setdefault(pair, len(kinds)) for pair in zip(words.forms, words.tags, strict=True)]
    tag_slots = {tag: _slot(tag, TAG_SLOTS) for tag in set(words.tags)}
    slots = np.array([(tag_slots[tag], _slot(f"{form}/{tag}", FORM_SLOTS)) for form, tag in kinds], np.int32)
    letters = code_points("".join([form[:2].ljust(2) + form[-2:].rjust(2) for form, _ in kinds])).reshape(-1, 4)
    features: Ints = np.hstack([slots, (letters % CHARACTER_SLOTS).astype(np.int32)])[indices]
    return features


def _slot(text: str, slots: int) -> int:
    return 1 + crc32(text.encode(errors="replace")) % (slots - 1)
