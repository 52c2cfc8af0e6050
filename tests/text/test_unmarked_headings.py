import pytest
from hypothesis import given
from hypothesis import strategies as st

from textseam.text.parsing import parse_text

BODY = "The tide rises twice a day along this coast. Boats leave the harbour an hour before it turns."
KOREAN_BODY = "이 해안에서는 하루에 두 번 밀물이 든다. 배들은 물때가 바뀌기 한 시간 전에 항구를 떠난다."


def guessed(text):
    document = parse_text(text)
    return [line for line, guess in zip(document.sentences, document.looks_like_heading, strict=True) if guess]


@pytest.mark.parametrize("line_break", ["\n", "\n\n", "\r\n\r\n"])
@pytest.mark.parametrize(
    "lines", [["Tides"], ["2.1 Spring tides"], ["**Why tides?**"], ["Chapter 2: Tides", "The moon"], ["제2장 조류"]]
)
def test_short_lines_between_prose(lines, line_break):
    assert guessed(line_break.join([BODY * 3, *lines, BODY * 3])) == lines


@pytest.mark.parametrize("lines", ["Ⅱ. 과학\n1. 발사체", "1. 음식\n가. 김치", "Chapter 2. Tides", "(2) Tides"])
def test_numbering_is_part_of_a_heading(lines):
    assert " ".join(guessed(f"{BODY}\n{lines}\n{BODY}")) == lines.replace("\n", " ")


@pytest.mark.parametrize("above", ["\n\n1. Rope\n2. Tar", "\n\nRope\nTar\nOars", "\nAnn Lee"])
@pytest.mark.parametrize("below", [BODY, f"- {BODY}", "The harbour master gave these reasons:"])
def test_a_heading_leaves_the_short_lines_above_it_alone(above, below):
    assert guessed(f"{BODY}{above}\n\nTides\n\n{below}") == ["Tides"]


@pytest.mark.parametrize(
    "text",
    [
        f"{BODY}\n\n- rope\n- Tar\n\n{BODY}",
        f"{BODY}\n\n1. Rope\n2. Tar\n\n{BODY}",
        f"Bring these:\nRope\nTar\n\n{BODY}",
        f"{BODY}\n\nRope\nTar\nOars\nBait\n\n{BODY}",
        f"{BODY}\nSource: Nature\n\n{BODY}",
        f"{BODY}\nRope\nTar\n\n{BODY}",
        f"{BODY}\n\nRope\nTar\nOars\n\n{BODY}",
        f"Ann: Well\n\nBo: {BODY}",
        f"{BODY}\n\n**Neaps** are weak and **springs are not.**\n\n{BODY}",
        f"{KOREAN_BODY}\n\n어획량은 해마다 줄어든다\n\n{KOREAN_BODY}",
        f"Yours,\nAnn\n\n{BODY}",
        f"{BODY}\n\nAnd then we —\n\n{BODY}",
        f"{BODY}\n\nDid it turn?\n\n{BODY}",
        f"{BODY}\n\n17\n\n{BODY}",
        f"{BODY}\n\nThe end",
        f"{BODY}\n\n## Tides\n\n{BODY}",
        f"```\nTides\n{BODY}\n```",
        "So anyway\nWe went down to the harbour and the tide was already out\nRight",
        f"{KOREAN_BODY}\n\n물때를 확인했다\n\n{KOREAN_BODY}",
        f'{KOREAN_BODY}\n선장은 돌아서며\n"오늘은 물때가 맞지 않으니 내일 새벽에 떠납시다."',
    ],
)
def test_other_short_lines_are_no_headings(text):
    assert guessed(text) == []


@given(st.lists(st.sampled_from([BODY, "Tides", "", "# Moon", "1. Rope", "```", "**", "?", "\u200b"]), max_size=12))
def test_a_guess_is_unmarked_and_has_text_below_it(lines):
    document = parse_text("\n".join(lines))
    assert not (document.looks_like_heading & (document.is_heading | document.is_glued)).any()
    assert not document.looks_like_heading[-1:].any()
