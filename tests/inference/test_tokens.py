import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from textseam.arrays import bounds_of
from textseam.inference.call import Call
from textseam.inference.cpus import available_cpus
from textseam.inference.encoded import encode_sentences
from textseam.inference.tokens import CLOSE, LENGTH_BUCKETS, OPEN, PACKED_ROW_PIECES, PAD, Tokens, pack


@given(st.lists(st.integers(0, 400) | st.integers(0, 4), max_size=60))
def test_packing_keeps_every_token(lengths):
    tokens = Tokens(np.arange(sum(lengths)) + 10, bounds_of(np.array(lengths, int)))
    rows = pack(tokens)
    assert rows.token_ids.shape[1] in LENGTH_BUCKETS
    assert rows.token_ids.ravel()[rows.token_cells].tolist() == tokens.ids.tolist()
    assert (rows.token_ids == OPEN).sum() == (rows.token_ids == CLOSE).sum() == len(rows.piece_text)
    assert (rows.token_ids != PAD).sum() == sum(lengths) + 2 * len(rows.piece_text)
    assert ((rows.token_ids == OPEN).sum(1) <= PACKED_ROW_PIECES).all()


def test_a_sentence_has_one_vector_whatever_it_is_packed_with(models):
    texts = ["The ferry left at dawn.", "", "배는 새벽에 떠났다.", "on and " * 150, "Ok."] * 8
    together = encode_sentences(models, models.tokenizer.encode(texts))
    for index, text in enumerate(texts[:5]):
        alone = encode_sentences(models, models.tokenizer.encode([text]))
        np.testing.assert_allclose(together[index::5], np.tile(alone, (8, 1)), atol=1e-5)


def test_the_end_of_a_long_sentence_is_read(models):
    first, second = encode_sentences(models, models.tokenizer.encode(["on " * 600 + end for end in ("fire", "water")]))
    assert np.abs(first - second).max() > 1e-4


def test_threads_follow_the_containers_limit(tmp_path):
    unlimited = available_cpus(tmp_path)
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert available_cpus(tmp_path) == unlimited
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    assert available_cpus(tmp_path) == 1


@given(st.lists(st.text(max_size=30) | st.sampled_from(["The ferry left.", "배는 새벽에 떠났다."]), max_size=6))
def test_tokens_are_the_same_alone_and_in_a_crowd(models, texts):
    alone = models.tokenizer.encode(texts)
    with Call(crowded=True).active():
        crowded = models.tokenizer.encode(texts)
    assert (alone.ids.tolist(), alone.bounds.tolist()) == (crowded.ids.tolist(), crowded.bounds.tolist())
