import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textseam.errors import InvalidInputError
from textseam.text.language import _plain_case, _weigh, detect_language, require_language, resolve_language

FRENCH = "Le conseil a voté hier un nouveau budget pour réparer les routes et les écoles de la ville. "
ENGLISH = "The council voted yesterday for a new budget to repair the roads and the schools of the town. "


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", ENGLISH),
        ("en", "The word 김치 names a dish, and 北京 is a city."),
        ("en", FRENCH * 5 + ENGLISH * 100),
        ("ko", "네"),
        ("ko", unicodedata.normalize("NFD", "시의회는 어제 새 예산을 통과시켰다.")),
        ("ko", "Kubernetes Pod는 container runtime 위에서 실행된다."),
        ("ko", "大韓民國의 主權은 國民에게 있고, 모든 權力은 國民으로부터 나온다."),
        ("zh", "市议会昨天通过了新的预算，用来修理道路和学校。"),
        ("ja", "市議会は昨日、道路と学校を直すための新しい予算を可決した。"),
        ("fr", FRENCH),
        ("fr", FRENCH * 100),
        ("de", "Der Rat hat gestern einen neuen Haushalt beschlossen, um die Straßen und Schulen zu reparieren."),
        ("es", "El consejo aprobó ayer un nuevo presupuesto para reparar las calles y las escuelas."),
        ("ru", "Вчера совет утвердил новый бюджет, чтобы отремонтировать дороги и школы в городе."),
        ("th", "สภาเมืองอนุมัติงบประมาณใหม่เมื่อวานนี้เพื่อซ่อมแซมถนนและโรงเรียน"),
    ],
)
def test_detection(language, text):
    assert detect_language(text) == language


@pytest.mark.parametrize(
    "text",
    [
        *("", " \n", "Bonjour", "你好", "😀😀", "12,5 13,7 2024-01-01 " * 50),
        "Jean Dupont, María García, Hans Müller, Giulia Rossi, Pierre Martin, João Silva",
        "pizza pasta risotto lasagna gelato tiramisu taco burrito salsa sushi ramen tofu miso",
        "def f(x_val):\n    buf = np.zeros((n, 3))\n    ptr->len += idx; ret = os.path.join(tmp, dst)\n" * 20,
        "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor incididunt ut labore.",
    ],
)
def test_unclear_text_is_never_refused(text):
    assert detect_language(text) == "en"


@pytest.mark.parametrize(("tag", "language"), [("en-GB", "en"), ("KO_kr", "ko"), ("zh-Hant-TW", "zh"), ("und", "fr")])
def test_tags(tag, language):
    assert resolve_language(tag, FRENCH) == language


def test_bad_and_unsupported_tags_name_the_field():
    with pytest.raises(InvalidInputError, match=r"document\.language: must be a BCP-47 tag"):
        resolve_language("Korean please", "")
    with pytest.raises(InvalidInputError, match=r'document\.language: language "fr" .* en, ko'):
        require_language("fr", ("ko", "en"))


_PIECES = ["the", "The", "it", "of", "with", "road", "(and)", "a", "été", "12", "길을", "가", "北京", "です", "ㅋ"]


@given(st.lists(st.tuples(st.sampled_from(_PIECES), st.sampled_from([" ", "", "\n"]), st.integers(1, 12)), max_size=8))
def test_the_shortcut_for_plain_texts_agrees_with_the_full_weighing(runs):
    text = "".join((piece + gap) * count for piece, gap, count in runs)
    if plain := _plain_case(text):
        assert plain == _weigh(text)
