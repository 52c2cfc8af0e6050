import math

import numpy as np
import pytest

from textseam.errors import InvalidInputError
from textseam.inference.encoded import EncodedDocument
from textseam.segmentation.hybrid import Thesaurus, hybrid_gaps, similarities
from textseam.segmentation.hybrid.concepts import word_attributes
from textseam.segmentation.hybrid.parser import encode_rows, parse, stack_rows
from textseam.segmentation.hybrid.terms import analyse
from textseam.segmentation.hybrid.trees import word_similarity
from textseam.segmentation.types import HybridOptions
from textseam.text.document import Utterance
from textseam.text.parsing import parse_utterances
from textseam_client.v1 import discourse_pb2 as pb

ENGLISH = [
    "Bees collect nectar from flowers.",
    "In the hive the bees turn the nectar into honey.",
    "A hive stores its honey in combs of wax.",
    "The bees eat that honey when no flowers bloom.",
    "The central bank raised its interest rate.",
    "A higher rate makes loans more expensive.",
    "Banks expect fewer loans this year.",
    "The bank may cut the rate if inflation falls.",
]
KOREAN = [
    "꿀벌은 꽃에서 꿀을 모은다.",
    "꿀벌은 모은 꿀을 벌집에 저장한다.",
    "벌집은 꿀벌이 만든 밀랍으로 되어 있다.",
    "꽃이 없는 겨울에 꿀벌은 그 꿀을 먹는다.",
    "중앙은행이 기준 금리를 올렸다.",
    "금리가 오르면 대출 이자가 늘어난다.",
    "은행들은 올해 대출이 줄어들 것으로 본다.",
    "물가가 내리면 은행은 금리를 낮출 수 있다.",
]


@pytest.fixture
def run(models):
    def run(sentences, language="", thesaurus=None, **options):
        document = parse_utterances([Utterance(text) for text in sentences], language=language)
        return hybrid_gaps(EncodedDocument(document, models), HybridOptions(**options), thesaurus)

    return run


@pytest.mark.parametrize("sentences", [ENGLISH, KOREAN])
def test_the_cut_is_where_words_and_concepts_change(run, sentences):
    gaps, cuts, probabilities = run(sentences)
    assert np.flatnonzero(cuts).tolist() == [3]
    assert gaps.words.argmin() == gaps.concepts.argmin() == probabilities.argmax() == 3
    assert gaps.separation == pytest.approx(1 - (8 * gaps.words + gaps.concepts + gaps.trees) / 10)
    assert not run(sentences[:4])[1].any()


def test_a_server_explains_its_cuts(stub):
    options = pb.HybridOptions(word_weight=1, concept_weight=0, tree_weight=1, window=2, explain=True)
    document = pb.Document(text=" ".join(KOREAN))
    response = stub.Segment(pb.SegmentRequest(document=document, method=pb.SEGMENT_METHOD_HYBRID, hybrid=options))
    assert [segment.first_sentence for segment in response.segments] == [0, 4]
    assert len(response.gaps) == 7
    for gap in response.gaps:
        assert gap.separation == pytest.approx(1 - (gap.word_similarity + gap.tree_similarity) / 2)


def test_equal_sentences_are_not_separated(run):
    gaps, cuts, _ = run(ENGLISH[:1] * 7)
    assert gaps.separation == pytest.approx(0)
    assert not cuts.any()


def test_sentences_without_content_stay_with_the_one_before(run):
    gaps, cuts, _ = run([*ENGLISH[:2], "", "Oh, yes!", "* * *", *ENGLISH[2:4], "Well.", *ENGLISH[4:]])
    assert np.flatnonzero(cuts).tolist() == [7]
    assert gaps.separation[gaps.separation > 0] == pytest.approx(run(ENGLISH)[0].separation)


@pytest.mark.parametrize("language", ["en", "ko"])
@pytest.mark.parametrize("sentences", [[], [""], ["Bees."], ["...", "?", ""], ["Bees.", "꿀벌."], ["😀", "x" * 3000]])
def test_documents_too_small_to_cut(run, sentences, language):
    gaps, cuts, probabilities = run(sentences, language)
    assert len(cuts) == len(probabilities) == len(gaps.trees) == max(0, len(sentences) - 1)
    assert np.isfinite(gaps.separation).all()
    assert not cuts.any()


def test_a_very_long_sentence_is_read_to_its_end(run):
    long = "bees make honey and " * 80
    assert run([long, long])[0].trees == pytest.approx([1])
    assert run([long + "banks lend", "Banks lend."])[0].words[0] > 0


def test_working_in_batches_changes_nothing(run, monkeypatch):
    whole = run(ENGLISH * 2)[0]
    monkeypatch.setattr(similarities, "_PIECES_AT_ONCE", 3)
    monkeypatch.setattr(similarities, "_GAPS_AT_ONCE", 4)
    assert run(ENGLISH * 2)[0].separation == pytest.approx(whole.separation)


def test_a_thesaurus_takes_the_place_of_the_concept_model(run):
    thesaurus = Thesaurus({"zorp": ["gadget"], "blick": ["gadget"], "dog": ["pet"], "cat": ["pest"]})
    gaps = run(["Zorp.", "Blick.", "Dog.", "Cat."], thesaurus=thesaurus, window=1)[0]
    assert gaps.words == pytest.approx([0, 0, 0])
    assert gaps.concepts == pytest.approx([1, 0, 0])
    assert gaps.trees == pytest.approx([1, 0, 0])


@pytest.mark.parametrize(
    "words", [["doctor", "teacher", "river"], ["의사", "교사", "강물"], ["doctor", "교사", "강물"]]
)
def test_the_concept_model_finds_kindred_words(models, words):
    word, kindred, other = word_attributes(models, words, None)
    assert word_similarity(word, kindred) > word_similarity(word, other)


@pytest.mark.parametrize(
    ("sentence", "language", "heads", "relations"),
    [
        ("The old farmer sold his horse.", "en", [3, 3, 4, 0, 6, 4, 4], {2: "nsubj", 5: "obj"}),
        ("늙은 농부가 작은 집을 팔았다.", "ko", [2, 5, 4, 5, 0, 5], {1: "nsubj", 3: "obj"}),
    ],
)
def test_the_parser(models, sentence, language, heads, relations):
    (found,) = parse(models, [analyse(sentence, language)])
    assert found.heads == heads
    assert {index: found.relations[index] for index in relations} == relations


def test_padding_does_not_change_the_parsers_scores(models):
    rows = encode_rows(models.tokenizer, [analyse(sentence, "en") for sentence in ENGLISH[:2]])
    alone = models.run("dependency_parser", stack_rows(rows[:1], 16, 16))["arc_scores"]
    padded = models.run("dependency_parser", stack_rows(rows, 64, 32))["arc_scores"]
    assert padded[0, :7, :7] == pytest.approx(alone[0, :7, :7], abs=1e-3)


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"word_weight": -1}, "hybrid.word_weight"),
        ({"tree_weight": math.nan}, "hybrid.tree_weight"),
        ({"word_weight": 0, "concept_weight": 0, "tree_weight": 0}, "hybrid.word_weight"),
        ({"window": 0}, "hybrid.window"),
        ({"range": 21}, "hybrid.range"),
        ({"threshold": math.inf}, "hybrid.threshold"),
        ({"language": "zh"}, "document.language"),
    ],
)
def test_bad_options_name_their_field(run, options, field):
    with pytest.raises(InvalidInputError) as raised:
        run(ENGLISH, **options)
    assert raised.value.field == field
