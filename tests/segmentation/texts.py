"""Short passages on unrelated subjects."""

from textseam.inference.encoded import EncodedDocument
from textseam.text.document import Utterance
from textseam.text.parsing import parse_text, parse_utterances

BEES = [
    "Honey bees live in colonies of many thousands of insects.",
    "A single queen bee lays all the eggs of the hive.",
    "Worker bees gather nectar and pollen from flowers.",
    "They turn the nectar into honey and store it in wax combs.",
    "In winter the bees cluster around the queen and eat the honey.",
    "Beekeepers open the hive again when the first flowers bloom.",
]
BANKS = [
    "The central bank raised its interest rate by half a point on Tuesday.",
    "Inflation has stayed above the bank's target for two years.",
    "Higher rates make mortgages and business loans more expensive.",
    "Bond markets had expected a smaller rise, and share prices fell.",
    "The governor said that rates would stay high until inflation eased.",
    "Most economists now expect the economy to slow next year.",
]
FOOTBALL = [
    "The football final was decided by a goal in extra time.",
    "The home team had led the match since the first half.",
    "Their goalkeeper saved a penalty just after the break.",
    "The visiting striker then scored twice in ten minutes.",
    "His coach called it the best match of the season.",
    "It is the club's first championship in twenty years.",
]
KIMCHI = [
    "김치는 배추를 소금에 절여 만드는 발효 음식이다.",
    "절인 배추에 고춧가루와 마늘, 젓갈로 만든 양념을 바른다.",
    "양념한 배추는 항아리에 담아 서늘한 곳에서 익힌다.",
    "발효가 진행되면 유산균이 늘어 김치에 신맛이 난다.",
    "잘 익은 김치는 찌개나 볶음밥의 재료로도 쓰인다.",
]
ROCKETS = [
    "우주 발사체가 어제 오후 위성을 싣고 발사대를 떠났다.",
    "발사체는 이륙 2분 뒤 1단 엔진을 분리했다.",
    "위성은 고도 550킬로미터의 궤도에 진입했다.",
    "지상국은 위성과의 첫 교신에 성공했다고 밝혔다.",
    "연구진은 내년에 더 무거운 위성을 발사할 계획이다.",
]
THREE_TOPICS = BEES + BANKS + FOOTBALL


def from_sentences(models, sentences, speakers=None):
    utterances = [Utterance(*pair) for pair in zip(sentences, speakers or [""] * len(sentences), strict=True)]
    return EncodedDocument(parse_utterances(utterances), models)


def from_text(models, text):
    return EncodedDocument(parse_text(text, language="en"), models)


def first_sentences(segmentation):
    return [segment.first_sentence for segment in segmentation.segments]
