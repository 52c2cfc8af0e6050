import unicodedata
from concurrent.futures import ThreadPoolExecutor

from hypothesis import given
from hypothesis import strategies as st

from textseam.text.cleaning import clean
from textseam.text.morphemes import morphemes
from textseam.text.words import content_words, english_words

KOREAN = "😀 학생이 학교에서 책을 읽었다."


def test_english_words_are_split_like_a_treebank():
    text = "O'Neil didn’t see Ann's well-known U.S. cafe\u0301 at 3.5 km..."
    words = english_words(text)
    assert " ".join(word.text for word in words) == "O'Neil did n’t see Ann 's well - known U.S. café at 3.5 km ..."
    assert all(clean(text[word.start : word.end]) == word.text for word in words)


def test_content_words():
    assert content_words(["The children weren't reading Ann's 3 books.", "Oh, yes!"], "en") == [
        ["child", "read", "ann", "book"],
        [],
    ]
    assert content_words([KOREAN, ""], "ko") == [["학생", "학교", "책", "읽"], []]
    assert content_words(["北京大学，好"], "zh") == [["北京", "京大", "大学", "好"]]


def test_morphemes_point_into_decomposed_text():
    decomposed = "\ufeff" + unicodedata.normalize("NFD", KOREAN)
    plain, found = morphemes([KOREAN, decomposed])
    assert [morpheme[:2] for morpheme in found] == [morpheme[:2] for morpheme in plain]
    assert [clean(decomposed[m.start : m.end]) for m in found] == [KOREAN[m.start : m.end] for m in plain]
    assert ("에서", "JKB", 8, 10) in plain


def test_a_long_text_is_analysed_to_its_end():
    text = "학생이 책을 읽었다. " * 200
    assert [text[m.start : m.end] for m in morphemes([text])[0] if m.form == "책"] == ["책"] * 200


@given(st.text("가힣 a.😀\u1112\u1161\u11ab\u0301\u200b\x00\n\ud800", max_size=20))
def test_morphemes_stay_inside_their_text(text):
    assert all(0 <= morpheme.start <= morpheme.end <= len(text) for morpheme in morphemes([text])[0])


def test_threads_share_the_analyser():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(morphemes, [[KOREAN] * 20] * 8)) == [morphemes([KOREAN]) * 20] * 8
