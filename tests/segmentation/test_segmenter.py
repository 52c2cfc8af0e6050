import unicodedata
from itertools import cycle, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, pre_tokenizers
from tokenizers import models as tokenizer_models

from tests.segmentation.texts import (
    BANKS,
    BEES,
    KIMCHI,
    ROCKETS,
    THREE_TOPICS,
    first_sentences,
    from_sentences,
    from_text,
)
from textseam.errors import InvalidInputError, SetupError
from textseam.segmentation import relation
from textseam.segmentation.segmenter import segment
from textseam.segmentation.sizes import TokenCounter
from textseam.segmentation.types import CutReason, Granularity, SegmentMethod, SegmentOptions, SizeLimits
from textseam.segmentation.windows import windows

TEXT = " ".join(THREE_TOPICS)
TOPICAL_METHODS = [method for method in SegmentMethod if method.name not in ("DIALOGUE_LSTM", "COSINE_TF")]


def pieces(text, segmentation):
    return [text[part.start : part.end] for part in segmentation.segments]


def test_the_default_finds_topic_changes_in_both_languages(models):
    assert first_sentences(segment(from_text(models, TEXT), SegmentOptions())) == [0, 6, 12]
    assert first_sentences(segment(from_sentences(models, KIMCHI + ROCKETS), SegmentOptions())) == [0, 5]


def test_a_topic_that_returns_is_a_new_segment(models):
    assert first_sentences(segment(from_sentences(models, THREE_TOPICS * 3), SegmentOptions())) == list(range(0, 54, 6))


def test_term_frequencies_cut_where_no_word_is_shared(models):
    sentences = ["Bees make honey.", "Honey feeds bees.", "Bees swarm.", "Banks lend money.", "Money leaves banks."]
    assert first_sentences(segment(from_sentences(models, sentences), SegmentOptions(SegmentMethod.COSINE_TF))) == [
        0,
        3,
    ]


@pytest.mark.parametrize("method", TOPICAL_METHODS)
def test_the_other_methods_rank_the_true_gaps_first(models, method):
    found = first_sentences(segment(from_text(models, TEXT), SegmentOptions(method, segment_count=3)))
    assert np.abs(np.array(found) - [0, 6, 12]).max() <= 1


@pytest.mark.parametrize("sentences", [BEES, BANKS, KIMCHI])
def test_one_topic_stays_one_segment(models, sentences):
    assert first_sentences(segment(from_sentences(models, sentences), SegmentOptions())) == [0]


@pytest.mark.parametrize("method", list(SegmentMethod))
@pytest.mark.parametrize("sentences", [[], [""], ["One."], ["", ""], ["A b.", "", "..."], ["Same again."] * 9])
def test_degenerate_documents_are_tiled(models, method, sentences):
    found = segment(from_sentences(models, sentences), SegmentOptions(method))
    text = "\n".join(sentences)
    assert "".join(pieces(text, found)) == text
    assert sum(part.sentence_count for part in found.segments) == len(sentences) * bool(text)
    assert len(found.boundary_scores) == len(sentences)
    assert ((found.boundary_scores >= 0) & (found.boundary_scores <= 1)).all()


def test_granularity_halves_and_doubles_the_cuts(models):
    encoded = from_sentences(models, THREE_TOPICS + BEES + BANKS)
    coarse, usual, fine = (
        set(first_sentences(segment(encoded, SegmentOptions(granularity=granularity)))[1:])
        for granularity in (Granularity.COARSE, Granularity.DEFAULT, Granularity.FINE)
    )
    assert coarse < usual < fine
    assert (len(coarse), len(usual), len(fine)) in ((2, 4, 8), (3, 4, 8))


@pytest.mark.parametrize(("part_count", "subsection_count"), [(2, 8), (4, 1)])
def test_coarse_cuts_follow_the_top_level_headings(models, part_count, subsection_count):
    topics = cycle(" ".join(topic) for topic in (BEES, BANKS, THREE_TOPICS[12:]))
    text = "# Notes\n\n"
    for part in range(part_count):
        text += f"## Part {part}\n\n{next(topics)}\n\n"
        text += "".join(f"### Detail {number}\n\n{next(topics)}\n\n" for number in range(subsection_count))
    found = segment(from_text(models, text), SegmentOptions(granularity=Granularity.COARSE))
    openings = [piece.splitlines()[0] for piece in pieces(text, found)]
    assert openings == ["# Notes", *(f"## Part {part}" for part in range(1, part_count))]


def coarse_openings(models, blocks):
    text = "\n\n".join(blocks)
    found = segment(from_text(models, text), SegmentOptions(granularity=Granularity.COARSE))
    return [piece.splitlines()[0] for piece in pieces(text, found)]


def outlined(section="## {}", subsection="### {}"):
    topics = cycle(" ".join(topic) for topic in (BEES, BANKS, THREE_TOPICS[12:]))
    headings = [form.format(name) for name in ("One", "Two", "Three") for form in (section, subsection)]
    return [block for heading in headings for block in (heading, next(topics))]


@pytest.mark.parametrize("preamble", ["---\ndate: 2020-01-01\n---", "[![build](badge.svg)](builds)", "<!-- draft -->"])
def test_a_title_need_not_be_the_first_line(models, preamble):
    openings = coarse_openings(models, [preamble, "# Notes", " ".join(KIMCHI), *outlined()])
    assert openings[-3:] == ["## One", "## Two", "## Three"]


def test_the_first_of_several_chapters_is_no_title(models):
    openings = coarse_openings(models, [" ".join(KIMCHI), *outlined("# {}", "## {}")])
    assert openings[1:] == ["# One", "# Two", "# Three"]


@pytest.mark.parametrize(
    ("section", "subsection"), [("{}\n===", "More {}\n---"), ("{}\r\n---", "### {}"), ("# {}", "More {}\n---")]
)
def test_underlined_headings_have_levels_too(models, section, subsection):
    wanted = [section.format(name).splitlines()[0] for name in ("One", "Two", "Three")]
    assert coarse_openings(models, outlined(section, subsection)) == wanted


def test_a_subtitle_is_no_level_of_the_outline(models):
    openings = coarse_openings(models, ["# Notes", "## From a long year", *outlined("### {}", "#### {}")])
    assert openings == ["# Notes", "### Two", "### Three"]


@pytest.mark.parametrize("form", ["{}\n\n", "{}\n", "2.1 {}\n", "**{}**\n\n", "Part 2\n\n{}\n\n"])
def test_an_unmarked_heading_opens_its_section(models, form):
    topics = {"Life in the hive": BEES, "Interest rates": BANKS, "김치 담그기": KIMCHI}
    sections = [f"{form.format(heading)}{' '.join(topic)}\n\n" for heading, topic in topics.items()]
    text = "".join(sections)
    assert pieces(text, segment(from_text(models, text), SegmentOptions())) == sections


@pytest.mark.parametrize("header", ["Page {}", "Annual report of the society {}"])
def test_the_header_of_a_page_forces_no_cut(models, header):
    text = "".join(f"{header.format(page)}\n\n{' '.join(BEES[2 * page :][:2])}\n\n" for page in range(3))
    assert len(segment(from_text(models, text), SegmentOptions()).segments) == 1


def test_a_name_above_each_turn_stays_with_it_and_forces_no_cut(models):
    text = "".join(f"{name}\n{turn}\n\n" for name, turn in zip(cycle(["Ann Lee", "Bo Park"]), BEES + BANKS))
    found = pieces(text, segment(from_text(models, text), SegmentOptions()))
    assert 2 <= len(found) <= 3
    assert all(piece.startswith(("Ann Lee", "Bo Park")) for piece in found)


def test_an_empty_subsection_does_not_hide_the_next_section(models):
    blocks = outlined()
    blocks.insert(blocks.index("## Two"), "### To do")
    assert coarse_openings(models, blocks) == ["## One", "### To do", "## Three"]


@pytest.mark.parametrize("ending", ["", "```\nimport bees\nbees.count()\n```\n\n"])
def test_fine_cuts_part_neither_a_heading_nor_code_from_its_text(models, ending):
    sections = [f"## Question {number}\n\n{answer}\n\n{ending}" for number, answer in enumerate(BEES)]
    text = "".join(sections)
    assert pieces(text, segment(from_text(models, text), SegmentOptions(granularity=Granularity.FINE))) == sections


@pytest.mark.parametrize("seed", range(3))
def test_every_heading_opens_a_segment_however_uneven_the_sections(models, seed):
    lengths = np.random.default_rng(seed).choice([1, 1, 2, 30], 12)
    topics = cycle([BEES, BANKS, KIMCHI])
    text = "".join(f"## Part\n\n{' '.join((next(topics) * 10)[:length])}\n\n" for length in lengths)
    found = pieces(text, segment(from_text(models, text), SegmentOptions()))
    assert sum(piece.startswith("## Part") for piece in found) == len(lengths)


def test_a_heading_opens_its_section(models):
    text = f"# Colonies\n\n{' '.join(BEES[:3])}\n\n# Honey\n\n{' '.join(BEES[3:])}"
    assert [piece[:7] for piece in pieces(text, segment(from_text(models, text), SegmentOptions()))] == [
        "# Colon",
        "# Honey",
    ]


def test_a_code_block_is_cut_only_when_it_cannot_fit(models):
    code = "```\n" + "\n".join(BEES[:2] + BANKS[:2]) + "\n```"
    text = f"{' '.join(BEES)}\n\n{code}\n\n{' '.join(BANKS)}"
    roomy = segment(from_text(models, text), SegmentOptions(limits=SizeLimits(max_segment_chars=len(code) + 5)))
    assert any(code in piece for piece in pieces(text, roomy))


def test_cuts_say_whether_topic_or_size_caused_them(models):
    found = segment(from_text(models, TEXT), SegmentOptions(limits=SizeLimits(max_segment_chars=260)))
    reasons = {part.first_sentence: part.reason for part in found.segments}
    assert (reasons.pop(0), reasons.pop(6), reasons.pop(12)) == (CutReason.START, CutReason.TOPIC, CutReason.TOPIC)
    assert set(reasons.values()) == {CutReason.SIZE}


def test_a_sentence_over_the_maximum_is_cut_between_words_and_counts_in_both_pieces(models):
    found = segment(from_sentences(models, [BANKS[0]]), SegmentOptions(limits=SizeLimits(max_segment_chars=40)))
    first, second = pieces(BANKS[0], found)
    assert first.endswith(" ") and first + second == BANKS[0]
    assert [(part.first_sentence, part.sentence_count) for part in found.segments] == [(0, 1), (0, 1)]


def test_a_forced_cut_keeps_decomposed_syllables_whole(models):
    text = unicodedata.normalize("NFD", "한글날" * 20)
    found = segment(from_sentences(models, [text]), SegmentOptions(limits=SizeLimits(max_segment_chars=20)))
    assert "".join(unicodedata.normalize("NFC", piece) for piece in pieces(text, found)) == "한글날" * 20


@given(
    st.lists(
        st.sampled_from([*BEES[:2], *KIMCHI[:2], "x" * 90, " " * 70, "😀😀", "\n\n", "Ok."]), min_size=1, max_size=9
    ),
    st.integers(0, 40),
    st.integers(1, 120),
    st.sampled_from([0, 8, 30]),
)
def test_limits_always_hold(models, parts, shortest, slack, tokens):
    text = " ".join(parts)
    limits = SizeLimits(0 if tokens else shortest, 2 * shortest + slack, tokens)
    found = segment(from_text(models, text), SegmentOptions(SegmentMethod.COSINE_EMBEDDING, limits=limits))
    cut = pieces(text, found)
    assert "".join(cut) == text
    assert all(min(limits.min_segment_chars, len(text)) <= len(piece) <= limits.max_segment_chars for piece in cut)
    assert not tokens or models.tokenizer.encode(cut).lengths.max() + 2 <= tokens


@pytest.mark.parametrize("count", [4, 5, 9])
def test_an_exact_count_holds_together_with_sizes(models, count):
    found = segment(from_text(models, TEXT), SegmentOptions(segment_count=count, limits=SizeLimits(100, 330)))
    assert len(found.segments) == count
    assert all(100 <= len(piece) <= 330 for piece in pieces(TEXT, found))


def test_the_operators_tokenizer_counts_tokens(models, tmp_path):
    tokenizer = Tokenizer(tokenizer_models.WordLevel({"?": 0}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.enable_truncation(5)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    options = SegmentOptions(limits=SizeLimits(max_segment_tokens=25))
    found = segment(from_text(models, TEXT), options, TokenCounter.load(str(tmp_path)))
    assert 20 < max(len(piece.split()) for piece in pieces(TEXT, found)) <= 25
    with pytest.raises(SetupError, match="could not load the tokenizer"):
        TokenCounter.load(str(tmp_path.parent))


@pytest.mark.parametrize(
    ("options", "field"),
    [
        (SegmentOptions(segment_count=-1), "segment_count"),
        (SegmentOptions(segment_count=19), "segment_count"),
        (SegmentOptions(segment_count=2, limits=SizeLimits(max_segment_chars=100)), "segment_count"),
        (SegmentOptions(segment_count=9, limits=SizeLimits(min_segment_chars=300)), "segment_count"),
        (SegmentOptions(segment_count=2, limits=SizeLimits(max_segment_tokens=20)), "segment_count"),
        (SegmentOptions(limits=SizeLimits(50, 40)), "min_segment_chars"),
        (SegmentOptions(limits=SizeLimits(700, 800)), "min_segment_chars"),
        (SegmentOptions(limits=SizeLimits(max_segment_tokens=2)), "max_segment_tokens"),
        (SegmentOptions(threshold=float("nan")), "threshold"),
        (SegmentOptions(c99_mask=4), "c99_mask"),
    ],
)
def test_contradictions_name_their_field(models, options, field):
    with pytest.raises(InvalidInputError) as refusal:
        segment(from_text(models, TEXT), options)
    assert refusal.value.field == field


@pytest.mark.parametrize("method", [SegmentMethod.DEFAULT, SegmentMethod.DIALOGUE_LSTM])
def test_renaming_speakers_changes_nothing(models, method):
    first, second = (
        segment(
            from_sentences(models, THREE_TOPICS, [names[turn * turn % 3] for turn in range(18)]), SegmentOptions(method)
        )
        for names in (["Ann", "Bo", "Cy"], ["화자 2", "Project Manager", "Ann"])
    )
    np.testing.assert_array_equal(first.boundary_scores, second.boundary_scores)


def test_the_pair_matrix_holds_the_on_line_scores_beside_its_diagonal(models):
    sentences = relation.relation_inputs(from_sentences(models, THREE_TOPICS * 4).word_sums)
    matrix = relation.pair_logits(models, sentences, 0, len(sentences))
    np.testing.assert_allclose(matrix.diagonal(1), relation.gap_logits(models, sentences), atol=1e-4)
    window = sentences[[30, 31, 63, 64]]
    assert matrix[31, 63] == matrix[63, 31] == pytest.approx(relation.window_logit(models, window), abs=1e-4)
    np.testing.assert_allclose(relation.pair_logits(models, sentences, 5, 50), matrix[5:50, 5:50], atol=1e-4)
    assert np.isnan(matrix.diagonal(relation.BAND + 1)).all()


@given(st.integers(1, 5000))
def test_windows_judge_every_sentence_once(count):
    spans = list(windows(count))
    assert np.concatenate([window[kept] for window, kept in spans]).tolist() == list(range(count))
    assert max(len(window) for window, _ in spans) <= 512
    assert all(a[-1] > b[0] for (a, _), (b, _) in pairwise(spans))


@pytest.mark.parametrize("method", list(SegmentMethod))
def test_blank_sentences_change_no_cut(models, method):
    plain = first_sentences(segment(from_sentences(models, THREE_TOPICS), SegmentOptions(method)))
    spaced = from_sentences(models, [part for sentence in THREE_TOPICS for part in (sentence, " ")])
    assert first_sentences(segment(spaced, SegmentOptions(method))) == [2 * index for index in plain]


def test_a_sentence_that_just_fits_the_token_limit_stays_whole(models):
    sentences = ["河流在春天泛滥。", "农民把水引到田里。", "秋天他们收割稻子。"] * 5
    limit = int(models.tokenizer.encode(sentences).lengths.max()) + 2
    found = segment(from_sentences(models, sentences), SegmentOptions(limits=SizeLimits(max_segment_tokens=limit)))
    assert [piece.strip() for piece in pieces("\n".join(sentences), found)] == sentences


def test_a_forced_cut_keeps_flags_whole(models):
    text = "a" + "🇰🇷" * 60
    found = segment(from_sentences(models, [text]), SegmentOptions(limits=SizeLimits(max_segment_chars=7)))
    assert all(part.start % 2 for part in found.segments[1:])


def test_a_long_log_of_clear_topics_is_not_held_to_an_agenda(models):
    turns = THREE_TOPICS * 12
    found = segment(from_sentences(models, turns, ["AB"[turn % 2] for turn in range(len(turns))]), SegmentOptions())
    assert len(found.segments) > 18  # of 36 topics; an agenda would have about 8
