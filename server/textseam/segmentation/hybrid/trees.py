"""Trees of content words whose edges carry case roles, and the paper's similarities between them."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from textseam.segmentation.hybrid.parser import Parse
from textseam.segmentation.hybrid.terms import AnalysedWord
from textseam.segmentation.hybrid.thesaurus import Attributes

# The paper's a, b and k, for which it gives no values.
ROOT_WEIGHT = 1.0
SUBTREE_WEIGHT = 1.0
GROWTH = 0.5

# These say too little without their particle or preposition. The Korean treebank has many obliques as `advmod`.
_MARKED_RELATIONS = frozenset({"obl", "nmod", "advmod"})


class Tree(NamedTuple):
    attributes: Attributes
    """Of the root word."""
    subtrees: dict[str, list["Tree"]]
    """By case role."""


def case_trees(words: Sequence[AnalysedWord], parse: Parse, attributes: Mapping[str, Attributes]) -> list[Tree]:
    """One tree for each root. Function words other than a root are left out, and their dependents move up."""
    nodes = {
        number: Tree(attributes[word.base] if word.terms else frozenset([word.base]), {})
        for number, (word, head) in enumerate(zip(words, parse.heads, strict=True), 1)
        if word.terms or not head
    }
    prepositions = {head: word.base for word, head, relation in zip(words, *parse, strict=True) if relation == "case"}
    for number, node in nodes.items():
        head, relation = parse.heads[number - 1], parse.relations[number - 1]
        while head and head not in nodes:
            head = parse.heads[head - 1]
        if head:
            marker = words[number - 1].particle or prepositions.get(number)
            role = f"obl:{marker}" if marker and relation in _MARKED_RELATIONS else relation
            nodes[head].subtrees.setdefault(role, []).append(node)
    return [node for number, node in nodes.items() if not parse.heads[number - 1]]


def joined(parts: Sequence[Tree]) -> Tree:
    """The tree of a sentence that was parsed in parts. Each part has its own role, so comparing stays linear."""
    first, *rest = parts
    return Tree(first.attributes, first.subtrees | {f"part {index}": [part] for index, part in enumerate(rest)})


def word_similarity(left: Attributes, right: Attributes) -> float:
    return 2 * len(left & right) / (len(left) + len(right))


def tree_similarity(left: Tree, right: Tree) -> float:
    roots = word_similarity(left.attributes, right.attributes)
    count = sum(map(len, left.subtrees.values())) + sum(map(len, right.subtrees.values()))
    if not count:
        return roots
    paired = sum(
        _best_pairing(own, right.subtrees[role]) for role, own in left.subtrees.items() if role in right.subtrees
    )
    weight = SUBTREE_WEIGHT * (1 - math.exp(-count * GROWTH))
    return (ROOT_WEIGHT * roots + weight * 2 * paired / count) / (ROOT_WEIGHT + weight)


def _best_pairing(left: list[Tree], right: list[Tree]) -> float:
    """Where a role repeats, each subtree has at most one partner, chosen to give the highest sum."""
    scores = [[tree_similarity(one, other) for other in right] for one in left]
    if len(left) == 1 or len(right) == 1:
        return max(map(max, scores))
    from scipy.optimize import linear_sum_assignment  # a fifth of the command line's start-up, and seldom needed

    return float(sum(scores[row][column] for row, column in zip(*linear_sum_assignment(scores, True), strict=True)))


def block_similarity(scores: Sequence[Sequence[float]]) -> float:
    """`scores[i][j]` compares tree i of one block with tree j of the other. Every tree takes its best match."""
    best = [*map(max, scores), *map(max, zip(*scores, strict=True))]
    return sum(best) / len(best)
