import pytest

from textseam.coreference.korean_rewriting import Ending, ending_of, reselect


@pytest.mark.parametrize(
    ("opening", "sentence", "rewritten"),
    [
        (
            "Ada Byrne is a pilot.",
            "Her plane is red, and we admire her.",
            "Ada Byrne's plane is red, and we admire Ada Byrne.",
        ),
        ("Ada Byrne is a pilot.", "We gave her a medal.", "We gave Ada Byrne a medal."),
        ("Tom Hale is a pilot.", "The red plane is his.", "The red plane is Tom Hale's."),
        ("Tom Hale is a baker.", "He's very tall and he'll win.", "Tom Hale is very tall and Tom Hale will win."),
        ("Tom Hale is a baker.", "He’s been ill.", "Tom Hale has been ill."),
        ("Tom Hale is a baker.", "He'd left, but he'd be back.", "Tom Hale had left, but Tom Hale would be back."),
        ("Tom Hale is a baker.", "He'd never run a shop.", "He'd never run a shop."),
        (
            "The students arrived late.",
            "They're sorry about their noise.",
            "The students are sorry about the students' noise.",
        ),
        ("A woman opened the door.", "She smiled.", "The woman smiled."),
        ("Tom Hale called his mother.", "She was out.", "Tom Hale's mother was out."),
        ("Tom Hale is a baker.", "He hurt himself.", "Tom Hale hurt himself."),
        ("Tom Hale is a baker.", "He is kind, isn't he?", "Tom Hale is kind, isn't he?"),
        ("Tom Hale is a baker.", 'Ada said, "He is my friend."', 'Ada said, "He is my friend."'),
        ("Tom Hale is a baker.", "In his book, Peter Voss praises rye.", "In his book, Peter Voss praises rye."),
        (
            "Ada Byrne is a pilot.",
            "Before she retired, Mary Voss flew jets.",
            "Before she retired, Mary Voss flew jets.",
        ),
        ("Tom Hale is a baker.", "In his shop, the ovens are hot.", "In Tom Hale's shop, the ovens are hot."),
        ("The bridge opened in May.", "It is hard to say why it rains.", "It is hard to say why it rains."),
        ("최동훈 회장이 입국했다.", "그는 기자들을 만났다.", "최동훈은 기자들을 만났다."),
        (
            "최동훈 회장이 입국했다.",
            "기자들은 그를 기다렸고 그가 나타났다.",
            "기자들은 최동훈을 기다렸고 최동훈이 나타났다.",
        ),
        ("한지우 대표가 입국했다.", "그녀는 기자들을 만났다.", "한지우는 기자들을 만났다."),
        ("다올식품은 적자를 냈다.", "은행은 이 회사와 협상한다.", "은행은 다올식품과 협상한다."),
        ("새봄재단은 장학생을 뽑았다.", "후원금은 이 재단으로 간다.", "후원금은 새봄재단으로 간다."),
        (
            "누리전자는 공장을 짓는다.",
            "투자금은 이 회사로 들어간다. 정부는 이 회사와 협약을 맺었다.",
            "투자금은 누리전자로 들어간다. 정부는 누리전자와 협약을 맺었다.",
        ),
        ("최동훈 회장이 입국했다.", "그에 따라 일정이 바뀌었다.", "그에 따라 일정이 바뀌었다."),
        ("최동훈 회장이 입국했다.", "그로 인해 길이 막혔다.", "그로 인해 길이 막혔다."),
        ("최동훈 회장이 입국했다.", '직원들은 "그가 옳다"고 했다.', '직원들은 "그가 옳다"고 했다.'),
    ],
)
def test_rewrites(resolved, opening, sentence, rewritten):
    assert resolved(f"{opening} {sentence}", rewrite=True).resolved_text.endswith(f". {rewritten}")


@pytest.mark.parametrize(
    "text",
    [
        "핵심은 결국 사람이다. 그는 이렇게 말했다.",
        "목표는 대통령이다. 그는 내년에 출마한다.",
        "문제는 회사이다. 이 회사는 적자를 냈다.",
    ],
)
def test_an_opening_common_noun_is_not_a_name(resolved, text):
    assert resolved(text, rewrite=True).resolved_text.count(text[:2]) == 1


def test_they_never_becomes_a_singular_subject(resolved):
    text = "The company raised prices. They are losing customers."
    assert resolved(text, rewrite=True).resolved_text == text


def test_code_blocks_keep_their_wording(resolved):
    text = "Tom Hale wrote a script.\n\n```\n# he wrote this line\nrun()\n```\n"
    assert resolved(text, rewrite=True).resolved_text == text


@pytest.mark.parametrize(
    ("noun", "tail", "written"),
    [
        ("민준", "는 ", "민준은 "),
        ("지우", "은 ", "지우는 "),
        ("민준", "를", "민준을"),
        ("지우", "과의", "지우와의"),
        ("부산", "로부터", "부산으로부터"),
        ("서울", "으로", "서울로"),
        ("제주", "으로서", "제주로서"),
        ("민준", "였다", "민준이었다"),
        ("지우", "이라고", "지우라고"),
        ("민준", "다.", "민준이다."),
        ("민준", "에게는", "민준에게는"),
        ("IBM", "는", "IBM은"),
        ("LG", "을", "LG를"),
        ("Google", "으로", "Google로"),
        ("갤럭시 S20", "는", "갤럭시 S20은"),
        ("누리(주)", "은", "누리(주)는"),
    ],
)
def test_particles_follow_the_new_noun(noun, tail, written):
    old, new = reselect(tail, ending_of(noun), is_subject=False)
    assert noun + new + tail.removeprefix(old) == written


def test_the_subject_particle_is_not_taken_for_the_copula():
    assert reselect("이 ", Ending.VOWEL, is_subject=True) == ("이", "가")
    assert reselect("가 ", Ending.RIEUL, is_subject=True) == ("가", "이")


def test_a_script_that_hides_the_sound_has_no_ending():
    assert ending_of("平城京") is None
