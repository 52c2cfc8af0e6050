import pytest

from textseam.coreference.resolver import resolve
from textseam.coreference.types import CoreferenceOptions
from textseam.inference.encoded import EncodedDocument
from textseam.text.document import Utterance
from textseam.text.parsing import parse_text, parse_utterances


@pytest.fixture(scope="session")
def resolved(models):
    """Takes text, or a list of (speaker, words)."""

    def run(text, language="", **options):
        if isinstance(text, str):
            document = parse_text(text, language=language)
        else:
            document = parse_utterances([Utterance(words, speaker) for speaker, words in text], language=language)
        return resolve(EncodedDocument(document, models), CoreferenceOptions(**options))

    return run
