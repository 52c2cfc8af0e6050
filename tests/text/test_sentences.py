import textwrap

import pytest

from textseam.text.parsing import parse_text
from textseam.text.run_ons import LONGEST_SENTENCE

# A bar marks each sentence boundary.
PUNCTUATED = [
    "Dr. J. K. Marsh met Mrs. Oh at 5 p.m. on Monday. |They spoke for 1.5 hours.",
    "See e.g. Fig. 3 and pp. 4-5. |It cost approx. ten dollars.",
    "She works for the U.S. Navy. |So do I. |Then we moved.",
    'The screen is 27" wide. |The desk is 30" high. |Both fit.',
    'He said "wait. |Nobody did. |She said "go" instead. |They went.',
    "The list (it is long. |Nobody closed the bracket. |That is fine.",
    'She said, "Stop. Go home." |He did.',
    '"Why?" he asked. |"Because!" |She left.',
    "The dam (built in 1931. Rebuilt later) holds. |It is old.",
    "It's Ann's. |The boys' isn't. |Fine.",
    "Write to ann@example.org or see example.org/a?b=1. |Yahoo! is a name.",
    "It waited... and waited. |Then... |Nothing came.",
    "It was built in 1931.[2] |It still stands.",
    "that was fun. |i liked it. |shall we go again? |sure",
    "We won! 🎉 |𝐀 new day began. |It was cut in the mid",
    "1. Open the lid. |Pour the water.",
    '그는 "비가 온다. 우산을 챙겨라."라고 말했다. |우리는 나갔다.',
    "그는 “정말 갈까?” 하고 물었다. |“가자!” |모두 일어섰다.",
    "'안전이 제일!' 캠페인이 열렸다. |많은 사람이 왔다.",
    "광합성(光合成, 빛으로 양분을 만든다. 영어: photosynthesis)은 중요하다. |잎에서 일어난다.",
    "행사는 2024. 3. 1. 서울에서 열렸다. |성장률은 3.5%였다.",
    "회의가 끝났다.|다음 회의는 내일이다.",
    '그는 "안녕이라고 했다. |아무도 답하지 않았다. |그는 떠났다.',
    "Dr. Kim은 Node.js를 쓴다. |It works well. |그래서 좋다.",
    "他说：“走吧。”|大家都走了！|你呢？|我不走。",
]

ENGLISH = [
    "The harbour was dredged in the spring, after a long quarrel between the council and Dr. Alvarez about the cost.",
    "Fishing boats came back within a week.",
    "By autumn the market had doubled in size, and the ferry to North Island ran twice a day for the first time.",
    "Nobody mentioned the quarrel again.",
]
KOREAN = [
    "항구는 비용을 둘러싼 오랜 다툼 끝에 지난봄에야 바닥을 파내는 공사를 마쳤다.",
    "어선들은 일주일 만에 돌아왔다.",
    "가을이 되자 시장은 두 배로 커졌고 섬으로 가는 배도 하루에 두 번씩 다니게 되었다.",
]


@pytest.mark.parametrize("marked", PUNCTUATED)
def test_punctuated_text(marked):
    assert parse_text(marked.replace("|", "")).sentences == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("sentences", "widths"), [(ENGLISH, range(30, 110, 3)), (KOREAN, range(22, 60, 3))])
def test_hard_wrapped_text_has_the_sentences_of_flowing_text(sentences, widths, newline):
    for width in widths:
        paragraph = newline.join(textwrap.wrap(" ".join(sentences), width))
        document = parse_text(paragraph + newline * 2 + paragraph)
        assert document.sentences == sentences * 2
        assert document.starts_paragraph.nonzero()[0].tolist() == [len(sentences)]


def test_a_wrapped_paragraph_of_many_lines():
    assert parse_text(textwrap.fill(" ".join(ENGLISH * 150), 70)).sentences == ENGLISH * 150


@pytest.mark.parametrize(
    "lines",
    [
        ENGLISH,
        KOREAN,
        ["the vote was close .", "dr. lee spoke last .", "it passed ."],
        ["okay shall we start", "yes", "the first item is the budget for next year", "right"],
        ["A short title", ENGLISH[0]],
        ["Shopping", "- two eggs", "- milk", "1. pay", "2) leave", "• rest"],
        ["Ann: shall we start with the budget for next year", "Bob: yes and then the plan for the new office."],
        ["회의록", "□ 예산 심의", "○ 내년 예산을 확정함", "가. 인건비", "나. 운영비"],
    ],
)
def test_one_sentence_a_line(lines):
    document = parse_text("\n".join(lines))
    assert document.sentences == lines
    assert not document.starts_paragraph.any()


def test_one_paragraph_a_line():
    document = parse_text("\n".join([" ".join(KOREAN)] * 3))
    assert document.starts_paragraph.nonzero()[0].tolist() == [3, 6]


def test_korean_without_punctuation_is_cut_at_its_endings():
    sentences = [
        "오늘 회의를 시작하겠습니다",
        "예산이 많이 부족해요",
        "그는 내일 온다고 말했다",
        "우리는 돈이 많이 필요하다",
    ]
    sentences.append("그래서 아껴야 한다")
    assert parse_text(" ".join(sentences)).sentences == sentences
    assert parse_text(" ".join(sentences) + ".").sentences[:2] == sentences[:2]


@pytest.mark.parametrize(
    ("speech", "shortest", "longest"),
    [
        (
            "so the plan is to move the office in spring and we think that it will save money okay what about rent ",
            25,
            240,
        ),
        ("예산 심의 결과 보고 및 향후 일정 논의 ", 10, 100),
        ("我们今天讨论明年的预算然后再看看新办公室的安排", 8, 80),
    ],
)
def test_speech_without_punctuation_comes_in_units_of_sentence_size(speech, shortest, longest):
    units = parse_text(speech * 40).sentences
    assert all(shortest <= len(unit) <= longest for unit in units)
    assert not any(unit.endswith((" the", " and", " to", " so")) for unit in units)


def test_a_long_sentence_with_commas_stays_whole():
    sentence = "The parties agree that " + "the tenant shall keep the garden in order, " * 18 + "and no more."
    assert parse_text(sentence).sentences == [sentence]


@pytest.mark.parametrize("prefix", ["", "# ", "| "])
def test_no_sentence_is_longer_than_the_limit(prefix):
    assert max(map(len, parse_text(prefix + "x" * 5000).sentences)) == LONGEST_SENTENCE
