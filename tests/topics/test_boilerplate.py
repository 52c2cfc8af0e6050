import pytest

from tests.topics.articles import EN, EN_TITLE, KO, KO_TITLE
from textseam.text.document import Utterance
from textseam.text.parsing import parse_text, parse_utterances
from textseam.topics.boilerplate import Tier, screen
from textseam.topics.passage import Passage


def screened(sentence, *following):
    """What is left of a sentence in an article of its own language, and its tier."""
    article, title = (KO, KO_TITLE) if any("가" <= letter <= "힣" for letter in sentence) else (EN, EN_TITLE)
    document = parse_utterances([*map(Utterance, [sentence, *following, *article[1:]])], title=title)
    passage, tiers = screen(Passage.of(document))
    return document.text[slice(*passage.spans[0])], tiers[0]


@pytest.mark.parametrize(
    "sentence",
    [
        "By Ann Lee and Bo Chen, Alder Courier",
        "Reporting by Ann Lee; Editing by Bo Chen.",
        "Ann Lee in Alder contributed to this report.",
        "Photo: Cars cross the harbour bridge after it reopened on Monday.",
        "Cars cross the harbour bridge on Monday (AP Photo/Ann Lee).",
        "Figure 2: The harbour bridge before and after the flood.",
        "Write to ann.lee@courier.example with your bridge stories.",
        "Copyright 2031 Alder Courier Media Group.",
        "© Alder Courier. All rights reserved.",
        "Related article: Why the harbour bridge failed in the flood.",
        "READ MORE: Harbour bridge closes after flood damages piers.",
        "[Related] The harbour bridge flood in twenty pictures.",
        ". . . . .",
        "What the repairs mean for drivers",
        "Harbour bridge reopens after flood repairs.",
        "김가온 기자 gaon@hanul.example",
        "한울일보 사회부 김가온 기자",
        "한울방송 뉴스 김가온 기자입니다.",
        "재개통한 한울대교를 차들이 건너고 있다. (사진=한울시)",
        "▲ 홍수 복구를 마친 한울대교 위로 차량이 달리고 있다.",
        "이도윤 시장(왼쪽 두 번째)이 한울대교 복구 관계자들과 악수하고 있다.",
        "홍수 복구를 마치고 재개통한 한울대교 전경.",
        "[사진] 홍수 복구를 마친 한울대교가 다시 열렸다.",
        "저작권자 ⓒ 한울일보 무단전재 및 재배포 금지.",
        "▶ 한울대교 홍수 복구 공사, 왜 늦어졌나?",
        "[관련기사] 한울대교 홍수로 교각 두 개 무너졌다.",
        "한울대교 복구 과정은 3면에 관련기사.",
        "입력 2031.03.05 09:12",
        "180억 원 들여 교각 암반에 고정",
        "[종합] 한울대교, 홍수 복구 마치고 8개월 만에 재개통.",
    ],
)
def test_what_surrounds_an_article_is_not_prose(sentence):
    assert screened(sentence)[1] > Tier.PROSE


def test_a_credit_marks_the_caption_before_it():
    caption = "차량들이 한울대교를 줄지어 건너고 있다."
    assert screened(caption)[1] == Tier.PROSE
    assert screened(caption, "2031.3.5 photo@hanul.example")[1] == Tier.BOILERPLATE


@pytest.mark.parametrize(
    "sentence",
    [
        "By Monday, the harbour bridge had reopened to cars.",
        "By Christmas Eve the bridge was open.",
        "Copyright law protects the drawings of the bridge.",
        "Related species of mussel grow on the piers.",
        "Photos of the flood spread quickly online.",
        "Figure 2 shows that the piers moved.",
        "The Associated Press (AP) first reported the delay.",
        "The Associated Press (AP) Stylebook changed its advice.",
        "Harbour bridge reopens after flood repairs was the first headline that she ever wrote for the paper.",
        "The load is small (x = 3) on most days.",
        "5일 업계에 따르면 항구에서 화물 운송이 빠르게 늘고 있다.",
        "시는 ▶교각 보강 ▶도로 포장을 함께 추진한다.",
        "저작권자의 허락 없이 설계도를 쓴 업체가 적발됐다.",
        "시장은 기자 간담회에서 복구 비용을 공개했다.",
        "참문어(학명=Octopus sinensis)가 교각 주변에서 발견됐다.",
        "(주)한울건설은 공사를 예정보다 일찍 끝냈다.",
        "[한울대교]라는 이름은 시민 공모로 정했다.",
    ],
)
def test_prose_that_looks_like_it_is_kept_whole(sentence):
    assert screened(sentence) == (sentence, Tier.PROSE)


@pytest.mark.parametrize(
    ("before", "sentence", "after"),
    [
        ("(한울=한울뉴스) 김가온 이나래 기자 = ", KO[0], ""),
        ("[한울=뉴시스]김가온 기자 = ", KO[0], ""),
        ("【한울=한울신문】", KO[0], ""),
        ("[한울일보 김가온 기자] ", KO[0], ""),
        ("한울투데이 김가온 기자 | ", KO[0], ""),
        ("김가온 기자 gaon@hanul.example ", KO[0], ""),
        ("기사입력 2031-03-05 09:12 [단독] ", KO[0], ""),
        ("재개통한 한울대교 [사진=한울시] ", KO[0], ""),
        ("[사진 한울시 제공] ", KO[0], ""),
        (f"{KO_TITLE} ", KO[0], ""),
        ("", KO[0], " 김가온 기자"),
        ("", KO[0], "gaon.kim@hanul.example"),
        ("", KO[0], " [한울일보 김가온 기자]"),
        ("(한울=한울뉴스)  김가온 기자\u200b = ", KO[0].replace(" ", "\u00a0 "), " <관련기사 3면>"),
        ("ALDER, March 5 (Reuters) - ", EN[0], ""),
        ("(CNN)", EN[0], " Copyright 2031 Alder Courier."),
        (f"{EN_TITLE} ", EN[0], ""),
    ],
)
def test_glued_matter_is_trimmed(before, sentence, after):
    assert screened(before + sentence + after) == (sentence, Tier.PROSE)


def test_sentences_without_stops_are_no_headings_where_none_has_one():
    for article in (EN, KO):
        document = parse_utterances([Utterance(sentence.rstrip(".")) for sentence in article])
        assert not screen(Passage.of(document))[1].any()


def test_markdown_headings_code_and_tables_are_not_prose():
    text = f"# Is the bridge open again?\n\n{EN[0]}\n\n```\nprint(a, b, c, d).\nprint(e, f, g, h).\n```\n\n{EN[1]}"
    passage, tiers = screen(Passage.of(parse_text(text)))
    assert passage.where(tiers == Tier.PROSE).texts == EN[:2]
    assert passage.title == "Is the bridge open again?"
