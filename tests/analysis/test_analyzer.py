import pytest

from textseam.analysis.analyzer import analyze
from textseam.analysis.types import AnalysisOptions
from textseam.errors import InvalidInputError
from textseam.evaluation.analysis import judge
from textseam.inference.encoded import EncodedDocument
from textseam.segmentation.sizes import TokenCounter
from textseam.segmentation.types import SizeLimits
from textseam.text.document import Utterance
from textseam.text.parsing import parse_text, parse_utterances

FIRST = "Margaret Okonkwo founded a small bakery in Leeds in 1998, and she ran it for twenty years."
SECOND = "She later studied astronomy, and her telescope found two comets."


def analysed(models, sentences, **options):
    document = parse_utterances([Utterance(sentence) for sentence in sentences])
    return analyze(EncodedDocument(document, models), AnalysisOptions(**options))


def test_only_the_first_pronoun_for_an_earlier_entity_is_replaced(models):
    analysis = analysed(models, [FIRST, SECOND], segment_count=2)
    first, second = analysis.chunks
    assert first.standalone_text.strip() == FIRST
    assert second.standalone_text == SECOND.replace("She", "Margaret Okonkwo")
    assert [analysis.clusters[index].name for index in second.cluster_indices] == ["Margaret Okonkwo"]
    assert [[topic.sentence_index for topic in chunk.topic_sentences] for chunk in analysis.chunks] == [[0], [1]]


def test_a_chunk_that_names_the_entity_first_is_left_alone(models):
    _, second = analysed(models, [FIRST, "Okonkwo later said that she missed it."], segment_count=2).chunks
    assert "that she missed" in second.standalone_text


def test_a_long_run_of_sure_links_still_gives_the_name(models):
    run = ["She studied in Leeds.", "She moved to York.", "She wrote two books.", "She taught for years."] * 4
    chunks = analysed(models, [FIRST, *run], segment_count=len(run) + 1).chunks
    assert chunks[-1].standalone_text == "Margaret Okonkwo taught for years."


def test_it_stays_unless_it_stands_for_a_named_body(models):
    thing = analysed(models, ["The bridge opened in May.", "It carries six lanes."], segment_count=2)
    assert thing.chunks[1].edits == []
    firm = analysed(models, ["Siemens reported a loss on Monday.", "It will close its Oslo office."], segment_count=2)
    assert firm.chunks[1].standalone_text == "Siemens will close its Oslo office."


def test_korean_particles_follow_the_name(models):
    chunks = analysed(
        models, ["최동훈 회장은 어제 공장을 찾았다.", "그는 주말마다 산에 오른다."], segment_count=2
    ).chunks
    assert chunks[1].standalone_text == "최동훈은 주말마다 산에 오른다."


def test_standalone_text_respects_the_size_maximum(models):
    sentences = ["Margaret Okonkwo founded a bakery.", SECOND]
    counter = TokenCounter.of_encoder(models)
    tokens = int(counter.count([SECOND])[0])
    for room, edits in ((0, 0), (14, 1)):
        for limits in (
            SizeLimits(max_segment_chars=len(SECOND) + room),
            SizeLimits(max_segment_tokens=tokens + room // 3),
        ):
            second = analysed(models, sentences, segment_count=2, limits=limits).chunks[1]
            assert len(second.edits) == edits
            assert (second.standalone_text == SECOND) == (not edits)


@pytest.mark.parametrize("text", ["", "  ", "One sentence."])
def test_chunks_of_short_text_are_that_text(models, text):
    chunks = analyze(EncodedDocument(parse_text(text), models), AnalysisOptions()).chunks
    assert "".join(chunk.standalone_text for chunk in chunks) == text


def test_bad_options_name_their_field(models):
    with pytest.raises(InvalidInputError, match="topic_sentence_count"):
        analysed(models, [FIRST], topic_sentence_count=-1)


def test_the_measurement_tells_a_repair_from_a_wrong_name(models):
    chunk = analysed(models, [FIRST, SECOND], segment_count=2).chunks[1]
    text, she = f"{FIRST}\n{SECOND}", [len(FIRST) + 1, len(FIRST) + 4]
    right = judge({"text": text, "clusters": [[[0, 16], she]]}, chunk)
    wrong = judge({"text": text, "clusters": [[[43, 48], she]]}, chunk)
    assert (right["crossing"], right["repaired"], right["wrong"]) == (1, 1, 0)
    assert (wrong["crossing"], wrong["repaired"], wrong["wrong"]) == (1, 0, 1)
