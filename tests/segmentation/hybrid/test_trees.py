import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textseam.segmentation.hybrid.parser import Parse
from textseam.segmentation.hybrid.spanning_tree import best_heads
from textseam.segmentation.hybrid.terms import analyse, terms_of
from textseam.segmentation.hybrid.trees import Tree, block_similarity, case_trees, tree_similarity, word_similarity

DOG, CAT, FISH = {"dog", "mammal", "animal"}, {"cat", "mammal", "animal"}, {"fish", "animal"}
EAT, DRINK = {"eat", "consume"}, {"drink", "consume"}


def tree(attributes, **subtrees):
    return Tree(frozenset(attributes), subtrees)


def test_word_similarity():
    assert word_similarity(DOG, CAT) == pytest.approx(2 * 2 / (3 + 3))
    assert word_similarity(DOG, FISH) == pytest.approx(2 * 1 / (3 + 2))


def test_leaves_are_as_similar_as_their_words():
    assert tree_similarity(tree(DOG), tree(CAT)) == pytest.approx(2 / 3)


def test_subtrees_pair_by_case():
    # SL = 1/2, n = 3, g = 1 - e^-1.5, and the one pair has ST = 2/3.
    left, right = tree(EAT, nsubj=[tree(CAT)], obj=[tree(FISH)]), tree(DRINK, nsubj=[tree(DOG)])
    g = 1 - math.exp(-1.5)
    assert tree_similarity(left, right) == pytest.approx((1 / 2 + g * (2 * (2 / 3) / 3)) / (1 + g))


def test_the_same_words_in_other_cases_are_less_similar():
    # SL = 1, n = 4, and each of the two pairs has ST = 2/5.
    left, right = tree(EAT, nsubj=[tree(CAT)], obj=[tree(FISH)]), tree(EAT, nsubj=[tree(FISH)], obj=[tree(CAT)])
    g = 1 - math.exp(-2)
    assert tree_similarity(left, right) == pytest.approx((1 + g * (2 * (4 / 5) / 4)) / (1 + g))


def test_similarity_recurses():
    left, right = tree(EAT, nsubj=[tree(CAT, amod=[tree({"old"})])]), tree(EAT, nsubj=[tree(DOG)])
    subjects = (2 / 3) / (2 - math.exp(-0.5))
    g = 1 - math.exp(-1)
    assert tree_similarity(left, right) == pytest.approx((1 + g * subjects) / (1 + g))


def test_a_repeated_case_pairs_each_subtree_once():
    # The best pairing is cat with cat and fish with dog: 1 + 2/5.
    left, right = tree(EAT, conj=[tree(CAT), tree(FISH)]), tree(EAT, conj=[tree(DOG), tree(CAT)])
    g = 1 - math.exp(-2)
    assert tree_similarity(left, right) == pytest.approx((1 + g * (2 * (7 / 5) / 4)) / (1 + g))


def test_every_tree_of_either_block_takes_its_best_match():
    assert block_similarity([[0.2, 0.9, 0.1], [0.4, 0.5, 0.3]]) == pytest.approx((0.9 + 0.5 + 0.4 + 0.9 + 0.3) / 5)


attribute_sets = st.frozensets(st.sampled_from("abcde"), min_size=1)
trees = st.recursive(
    st.builds(Tree, attribute_sets, st.just({})),
    lambda subtrees: st.builds(
        Tree, attribute_sets, st.dictionaries(st.sampled_from("xy"), st.lists(subtrees, min_size=1, max_size=3))
    ),
    max_leaves=8,
)


@given(trees, trees)
def test_tree_similarity_is_a_similarity(left, right):
    assert tree_similarity(left, left) == pytest.approx(1)
    assert tree_similarity(left, right) == pytest.approx(tree_similarity(right, left))
    assert 0 <= tree_similarity(left, right) <= 1 + 1e-12


@pytest.mark.parametrize(
    ("sentence", "language", "parse", "expected"),
    [
        (
            "The cats slept in a barn.",
            "en",
            Parse([2, 3, 0, 6, 6, 3, 3], ["det", "nsubj", "root", "case", "det", "obl", "punct"]),
            tree({"sleep"}, **{"nsubj": [tree({"cat"})], "obl:in": [tree({"barn"})]}),
        ),
        (
            "학생이 학교에서 책을 읽었다.",
            "ko",
            Parse([4, 4, 4, 0, 4], ["nsubj", "advmod", "obj", "root", "punct"]),
            tree({"읽다"}, **{"nsubj": [tree({"학생"})], "obl:에서": [tree({"학교"})], "obj": [tree({"책"})]}),
        ),
    ],
)
def test_case_trees_hold_content_words_under_their_cases(sentence, language, parse, expected):
    words = analyse(sentence, language)
    assert case_trees(words, parse, {term: frozenset([term]) for term in terms_of(words)}) == [expected]


def is_tree(heads):
    def reaches_root(word):
        for _ in heads:
            word = word and heads[word - 1]
        return word == 0

    return heads.count(0) == 1 and all(reaches_root(word + 1) for word in range(len(heads)))


@given(st.integers(1, 4), st.integers(0, 10_000))
def test_the_spanning_tree_is_the_best_of_all_trees(size, seed):
    scores = np.random.default_rng(seed).normal(size=(size + 1, size + 1))
    candidates = filter(is_tree, product(range(size + 1), repeat=size))
    assert tuple(best_heads(scores)) == max(candidates, key=lambda heads: scores[range(1, size + 1), heads].sum())


@pytest.mark.parametrize("scale", [0, 1])
def test_long_sentences_and_ties_give_trees(scale):
    assert is_tree(best_heads(scale * np.random.default_rng(0).normal(size=(81, 81))).tolist())
