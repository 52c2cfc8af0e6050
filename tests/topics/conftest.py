import pytest

from textseam.inference.encoded import EncodedDocument
from textseam.text.document import Utterance
from textseam.text.parsing import parse_text, parse_utterances
from textseam.topics.extractor import extract_topic_sentences
from textseam.topics.types import TopicOptions


@pytest.fixture(scope="session")
def encode(models):
    def encoded(source, title="", language=""):
        if isinstance(source, str):
            return EncodedDocument(parse_text(source, title=title, language=language), models)
        utterances = [Utterance(item) if isinstance(item, str) else Utterance(item[1], item[0]) for item in source]
        return EncodedDocument(parse_utterances(utterances, title=title, language=language), models)

    return encoded


@pytest.fixture(scope="session")
def extract(encode):
    def extracted(source, title="", language="", **options):
        return extract_topic_sentences(encode(source, title, language), TopicOptions(**options))

    return extracted
