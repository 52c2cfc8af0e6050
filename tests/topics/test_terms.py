from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from textseam.evaluation.rouge import rouge_units
from textseam.topics.terms import find_terms


@given(st.lists(st.text("abAÉé19가나다 .-_(\n😀", max_size=14), max_size=4))
def test_terms_are_the_units_that_rouge_counts(texts):
    terms = find_terms(texts)
    for text, start, end in zip(texts, terms.bounds[:-1], terms.bounds[1:], strict=True):
        wanted = {find_terms([unit]).hashes.item(): count for unit, count in rouge_units(text).items()}
        assert Counter(terms.hashes[start:end].tolist()) == wanted


def test_hashes_are_those_that_index_the_stored_tables():
    assert find_terms(["Hello 대한"]).hashes.tolist() == [13276527839812631252, 8817334426925641744]


def test_inflected_forms_share_a_stem():
    stems = find_terms(["reopens reopened repairs 교각을 교각이"]).stem_hashes
    assert stems[0] == stems[1] != stems[2]
    assert len(set(stems[3:])) == 1


def test_an_unclosed_bracket_or_quote_ends_with_its_sentence():
    terms = find_terms(['a (b "c', "d (e) f"])
    assert terms.in_brackets.tolist() == [False, True, True, False, True, False]
    assert terms.in_quotes.tolist() == [False, False, True, False, False, False]
