"""Noun phrases and word roles, read off an English dependency treebank."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from textseam.evaluation.coreference_corpora import Offsets
from textseam.evaluation.corpora import read_lines
from textseam.text.parsing import parse_text
from textseam.training.coreference.labels import LabelledText, Scope

_SENTENCES_A_TEXT = 50
_MODIFIERS = {"det", "amod", "compound", "flat", "nummod", "nmod", "acl", "goeswith", "fixed"}
_NOT_HEADS = {"flat", "fixed", "goeswith", "expl", "reparandum", "nummod", "det"}
_RELATIVES = {"who", "whom", "whose", "which", "what"}
_CLOSERS = {")": "(", "]": "[", "”": "“"}


class _Node(NamedTuple):
    form: str
    tag: str
    features: str
    head: int
    relation: str
    start: int
    end: int

    @property
    def base_relation(self) -> str:
        return self.relation.partition(":")[0]


def treebank_texts(data: Path, name: str) -> Iterator[LabelledText]:
    sentences = list(_sentences(data, name))
    for first in range(0, len(sentences), _SENTENCES_A_TEXT):
        text, phrases, roles = "", set[Offsets](), dict[Offsets, str]()
        for sentence, nodes in sentences[first : first + _SENTENCES_A_TEXT]:
            phrases |= {(len(text) + start, len(text) + end) for start, end in _noun_phrases(nodes)}
            roles |= {(len(text) + node.start, len(text) + node.end): node.relation for node in nodes}
            text += sentence + (" " if sentence[-1] in ".?!" else "\n\n")
        yield LabelledText(parse_text(text, language="en"), Scope.EVERYTHING, phrases=phrases, roles=roles)


def _sentences(data: Path, name: str) -> Iterator[tuple[str, list[_Node]]]:
    text, nodes = "", list[_Node]()
    for line in read_lines(data, "syntax", f"{name}.train.conllu"):
        fields = line.rstrip("\n").split("\t")
        if line.startswith("# text = "):
            text, nodes = line.removeprefix("# text = ").rstrip("\n"), []
        elif fields[0].isdigit():
            start = text.find(fields[1], nodes[-1].end if nodes else 0)
            nodes.append(
                _Node(fields[1], fields[3], fields[5], int(fields[6]) - 1, fields[7], start, start + len(fields[1]))
            )
        elif not line.strip() and nodes and all(node.start >= 0 for node in nodes):
            yield text, nodes


def _noun_phrases(nodes: list[_Node]) -> Iterator[Offsets]:
    """Each nominal with its modifiers; then again with its appositions, and with its conjuncts."""
    children = defaultdict(list)
    for index, node in enumerate(nodes):
        children[node.head].append(index)

    def subtree(index: int) -> list[int]:
        return [index, *(below for child in children[index] for below in subtree(child))]

    for index, node in enumerate(nodes):
        if not _heads_phrase(node):
            continue
        own = _MODIFIERS | ({"case"} if node.relation == "nmod:poss" else set())
        for relations in (own, own | {"appos"}, own | {"conj"}):
            kept = [child for child in children[index] if nodes[child].base_relation in relations]
            kept = [child for child in kept if nodes[child].base_relation != "conj" or _heads_phrase(nodes[child])]
            inside = [index, *(below for child in kept for below in subtree(child) if nodes[below].tag != "PUNCT")]
            first, last = min(inside), max(inside)
            forms = [other.form for other in nodes[first : last + 1]]
            following = nodes[last + 1].form if last + 1 < len(nodes) else ""
            if _CLOSERS.get(following) in forms or (following == '"' and forms.count('"') % 2):
                last += 1
            yield nodes[first].start, nodes[last].end


def _heads_phrase(node: _Node) -> bool:
    if node.base_relation in _NOT_HEADS or node.relation == "nmod:desc":
        return False
    if node.tag == "PRON":
        return "PronType=Rel" not in node.features and node.form.lower() not in _RELATIVES
    if node.tag in ("NUM", "DET"):
        return node.base_relation in ("nsubj", "obj", "obl", "nmod")
    return node.tag == "PROPN" or (node.tag == "NOUN" and node.relation != "compound")
