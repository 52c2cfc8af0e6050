import unicodedata
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.coreference.marked import grouping, unmark
from textseam.coreference.types import Entity, EntityType
from textseam.errors import InvalidInputError

NEWS = Path(__file__).with_name("korean_news.txt").read_text(encoding="utf-8").splitlines()
STORY = "Maria Okafor joined Siemens in 2019. She now leads its Oslo office. Okafor says that it is growing."


def assert_grouped(resolved, marked):
    text, spans = unmark(marked)
    found, wanted = grouping(spans, resolved(text).clusters)
    assert found == wanted


def wordings(text, cluster):
    return [text[mention.start : mention.end] for mention in cluster.mentions]


@pytest.mark.parametrize("passage", NEWS, ids=range(len(NEWS)))
def test_korean_news(resolved, passage):
    assert_grouped(resolved, passage)


@pytest.mark.parametrize(
    "passage",
    [
        "[Tom Hale]a met [Anna Reyes]b at noon. [She]b handed [him]a the keys, and [he]a thanked [her]b.",
        "[John Smith]a is a baker. [Mary Smith]b is a pilot. [John Smith]a bakes rye. [Mary Smith]b flies north.",
        "[The World Health Organization]a issued a warning. [The WHO]a will send a team.",
        '[Lena Marsh]a met [Paul Dunn]b. "[I]a sold [my]a boat," said [Marsh]a. "[I]b kept mine," [Dunn]b replied.',
        '[한지우]a 대표를 [박서준]b 기자가 만났다. [한 대표]a는 "[나]a는 [내]a 결정을 믿는다"고 말했다.',
        "[The pilot]a thanked [the mechanic]b and gave [him]b a tip.",
        "[Anna Reyes]a phoned [Lena Marsh]b and told [her]b the news.",
        "[Anna Reyes]a opened the door and looked around [her]a.",
        "[한지우]a(1971년 3월 2일 ~ )는 대한민국의 가수이다. 본명은 [한말순]a이다.",
        "그는 [가온전자]a(현 [누리테크]a)에 들어갔다.",
        "솔바람은 《[해원의 밤]a》을 냈다. [이 음반]a은 잘 팔렸다.",
        "[2018년 동계 올림픽]a은 평창에서 열렸다. [2014년 동계 올림픽]b은 소치에서 열렸다. "
        "[2018년 동계 올림픽]a의 종목이 더 많았다.",
        "[김서윤]a은 [서울대학교]b에 입학했다. [그]a는 [서울대학교]b 졸업 후 유학을 떠났다.",
        "[일본]a은 항복했다. [일본군]b은 철수했고 [일본]a에는 새 정부가 섰다. [일본군]b은 해산되었다.",
    ],
)
def test_passages(resolved, passage):
    assert_grouped(resolved, passage)


def test_clusters_have_a_type_and_a_clean_name(resolved):
    named = {cluster.name: cluster.type for cluster in resolved(STORY).clusters}
    assert named["Maria Okafor"] is EntityType.PERSON
    assert named["Siemens"] is EntityType.ORGANIZATION
    [cluster] = resolved("한지우 대표가 말했다. 한 대표는 웃었다.").clusters
    assert (cluster.name, cluster.type) == ("한지우", EntityType.PERSON)


@pytest.mark.parametrize(
    ("text", "name", "kind"),
    [
        ("태풍이 해원항을 덮쳤다. 해원항은 이틀 동안 닫혔다.", "해원항", EntityType.LOCATION),
        ("그는 악단 솔바람에서 연주한다. 솔바람은 음반을 냈다.", "솔바람", EntityType.ORGANIZATION),
        ("솔바람은 강릉의 밴드이다. 솔바람은 음반을 냈다.", "솔바람", EntityType.ORGANIZATION),
        ("산림청(청장 한지우)은 단속에 나섰다. 산림청은 인력을 늘린다.", "산림청", EntityType.ORGANIZATION),
        ("동남아시아는 큰 시장이다. 기업들이 동남아시아로 향한다.", "동남아시아", EntityType.LOCATION),
        ("《김서윤》이 개봉했다. 《김서윤》은 흥행했다.", "김서윤", EntityType.OTHER),
    ],
)
def test_korean_names_without_a_title_are_typed(resolved, text, name, kind):
    assert {cluster.name: cluster.type for cluster in resolved(text).clusters}[name] is kind


def test_a_turn_of_several_sentences_is_read_as_those_sentences(resolved):
    sentences = ["다올식품은 적자를 냈다.", "은행은 이 회사와 협상한다.", "최동훈 회장이 입국했다.", "그는 웃었다."]
    whole, split = resolved([("", " ".join(sentences))]), resolved([("", sentence) for sentence in sentences])
    assert whole.clusters == split.clusters
    assert [cluster.name for cluster in whole.clusters] == ["다올식품", "최동훈"]


def test_whoever_is_called_stays_you_for_the_rest_of_the_turn(resolved):
    turns = [("Ann", "I am here."), ("Bob", "So am I."), ("Cy", "Thanks, Ann. We liked your plan.")]
    text = "\n".join(words for _, words in turns)
    found = {cluster.name: wordings(text, cluster) for cluster in resolved(turns).clusters}
    assert found["Ann"] == ["I", "Ann", "your"]


def test_types_choose_clusters_and_edits(resolved):
    result = resolved(STORY, types=frozenset({EntityType.PERSON}), rewrite=True)
    assert [cluster.name for cluster in result.clusters] == ["Maria Okafor"]
    assert {edit.cluster_index for edit in result.edits} == {0}


def test_min_confidence_drops_the_weaker_links(resolved):
    weakest = min(mention.confidence for cluster in resolved(STORY).clusters for mention in cluster.mentions)
    kept = [
        m.confidence for cluster in resolved(STORY, min_confidence=weakest + 1e-6).clusters for m in cluster.mentions
    ]
    assert kept and min(kept) > weakest


@pytest.mark.parametrize(
    ("turns", "ann", "bob"),
    [
        (["I fixed my script.", "I saw what you did.", "Did you run it?"], ["I", "my", "you"], ["I", "you"]),
        (
            ["저는 어제 제 보고서를 냈어요.", "나는 아직 못 냈어.", "저는 오늘 쉬어요.", "나는 내일 쉴게."],
            ["저", "제", "저"],
            ["나", "나"],
        ),
    ],
)
def test_first_and_second_person_follow_the_speakers(resolved, turns, ann, bob):
    clusters = resolved([(("Ann", "Bob")[index % 2], words) for index, words in enumerate(turns)]).clusters
    found = {cluster.name: wordings("\n".join(turns), cluster) for cluster in clusters}
    assert (found["Ann"], found["Bob"]) == (ann, bob)


def test_a_quoted_i_is_not_the_speaker(resolved):
    words = 'I met Paul Dunn.\nDunn said, "I lost my hat."\nI laughed.'
    found = {
        cluster.name: wordings(words, cluster)
        for cluster in resolved([("Ann", line) for line in words.splitlines()]).clusters
    }
    assert found["Ann"] == ["I", "I"]
    assert found["Paul Dunn"] == ["Paul Dunn", "Dunn", "I", "my"]


@pytest.mark.parametrize(
    ("opening", "filler", "closing"),
    [
        (
            "[Ida Brandt]a hired [Carl Brandt]b.",
            "Crate {} reached the dock.",
            "[Carl Brandt]b left. [Ida Brandt]a stayed.",
        ),
        ("[한지우]a 대표와 [한상민]b 교수가 왔다.", "{}월에는 비가 왔다.", "[한 교수]b는 떠났고 [한 대표]a는 남았다."),
    ],
)
def test_names_link_across_many_windows_and_stay_apart(resolved, opening, filler, closing):
    assert_grouped(resolved, " ".join([opening, *(filler.format(number) for number in range(260)), closing]))


def test_given_entities_are_the_only_names_and_keep_their_offsets(resolved):
    text = "한지우는 부산에서 자랐다. 한지우는 부산을 떠났다. 그는 서울에 산다."
    entities = (Entity(0, 3, EntityType.PERSON), Entity(15, 18))
    [cluster] = resolved(text, entities=entities).clusters
    assert wordings(text, cluster) == ["한지우", "한지우", "그"]
    assert cluster.type is EntityType.PERSON

    [cluster] = resolved(
        STORY, entities=(Entity(0, 12, EntityType.PERSON),), types=frozenset({EntityType.PERSON})
    ).clusters
    assert wordings(STORY, cluster) == ["Maria Okafor", "She"]


def test_decomposed_hangul_gives_the_same_answer(resolved):
    text = "최동훈 회장은 편지를 보냈다. 그는 직원들에게 고맙다고 했다."
    composed, decomposed = (resolved(unicodedata.normalize(form, text), rewrite=True) for form in ("NFC", "NFD"))
    assert "최동훈은 직원들에게" in composed.resolved_text
    assert unicodedata.normalize("NFC", decomposed.resolved_text) == composed.resolved_text


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"min_confidence": 1.5}, "min_confidence"),
        ({"min_confidence": float("nan")}, "min_confidence"),
        ({"entities": (Entity(0, 5), Entity(4, 400))}, "entities[1].span"),
        ({"entities": (Entity(3, 3),)}, "entities[0].span"),
        ({"entities": (Entity(5, 6),)}, "entities[0].span"),
        ({"language": "zh"}, "document.language"),
    ],
)
def test_bad_input_names_its_field(resolved, options, field):
    with pytest.raises(InvalidInputError) as raised:
        resolved(STORY, **options)
    assert raised.value.field == field


@pytest.mark.parametrize("language", ["en", "ko"])
@pytest.mark.parametrize("text", ["", " \n ", "?", "\u200b", "😀", "ﷺ" * 60, "a" * 3000, '"' * 300])
def test_text_without_mentions_comes_back_whole(resolved, text, language):
    result = resolved(text, language=language, rewrite=True)
    assert (result.edits, result.resolved_text) == ([], text)


PIECES = [
    "Ada Byrne",
    "she",
    "her",
    "He's",
    "it",
    "they",
    "the firm",
    "said",
    "I",
    "한지우 대표",
    "한 대표는",
    "그는",
    "그건",
]
PIECES += ["이 회사", "가온전자가", "(", ")", '"', "'", ".", ",", "\n\n", "😀", "\u1112\u1161\u11ab", "\ufeff"]
PIECES += [
    "《",
    "》",
    "본명은",
    "(현",
    "(이하",
    "2018년",
    "올림픽",
    "레알 마드리드",
    "페라라는",
    "페라라가",
    "악단이다",
]


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", " ", ""])), max_size=30),
    st.sampled_from(["en", "ko"]),
)
def test_any_text_gives_ordered_mentions_and_edits_that_make_the_resolved_text(resolved, pieces, language):
    text = "".join(piece + gap for piece, gap in pieces)
    result = resolved(text, language=language, rewrite=True)
    spans = [(mention.start, mention.end) for cluster in result.clusters for mention in cluster.mentions]
    assert len(set(spans)) == len(spans)
    assert all(0 <= start < end <= len(text) for start, end in spans)
    for cluster in result.clusters:
        assert len(cluster.mentions) > 1 and cluster.mentions[0].confidence == 1
        assert all(a.start <= b.start and 0 < b.confidence <= 1 for a, b in pairwise(cluster.mentions))
    assert all(a.end <= b.start for a, b in pairwise(result.edits))
    for edit in reversed(result.edits):
        text = text[: edit.start] + edit.replacement + text[edit.end :]
    assert text == result.resolved_text
