import inspect
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import get_args

import pytest

import textseam
from textseam_client import AsyncClient, Client, Document, InvalidRequestError, Sentence, calls, options, text_of
from textseam_client.v1 import discourse_pb2 as pb

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", ["SegmentMethod", "TopicMethod", "Granularity", "EntityType", "OffsetUnit"])
def test_the_short_names_are_the_contracts(name):
    assert list(get_args(getattr(options, name))) == list(options.short_names(getattr(pb, name).DESCRIPTOR).values())


@pytest.mark.parametrize("name", ["segment", "extract_topic_sentences", "resolve_coreference", "analyze"])
def test_every_field_of_a_request_is_a_parameter_of_both_clients(name):
    fields = set(getattr(calls, name)("").request.DESCRIPTOR.fields_by_name)
    for client in (Client, AsyncClient):
        assert set(inspect.signature(getattr(client, name)).parameters) == fields | {
            "self",
            "title",
            "language",
            "timeout",
        }


def test_documents_come_in_three_shapes():
    turns = calls.segment(iter(["Hi.", Sentence(text="Hello.", speaker="Ben")]), title="Call").request.document
    assert (text_of(turns), turns.sentences[1].speaker, turns.title) == ("Hi.\nHello.", "Ben", "Call")
    own = Document(id="7", title="Kept", text="Words.")
    assert calls.segment(own, language="en").request.document == Document(
        id="7", title="Kept", text="Words.", language="en"
    )
    assert own.language == ""


def test_entities_and_types_are_plain_values():
    request = calls.resolve_coreference("Ann", entities=[(0, 3, "person")], types=["time"]).request
    assert request.entities[0] == pb.Entity(span=pb.Span(end=3), type=pb.ENTITY_TYPE_PERSON)
    assert request.types == [pb.ENTITY_TYPE_TIME]


@pytest.mark.parametrize(
    ("document", "given", "error", "cause"),
    [
        ("Words.", {"method": "c99"}, InvalidRequestError, "method: 'c99' is not one of relation_cnn"),
        ("Words.", {"segment_count": 2**40}, InvalidRequestError, "range"),
        ("\ud83d", {}, InvalidRequestError, "surrogate"),
        (["\ud83d"], {}, InvalidRequestError, "surrogate"),
        (b"Words.", {}, TypeError, "not bytes"),
        ({"text": "Words."}, {}, TypeError, "not dict"),
        (None, {}, TypeError, "not NoneType"),
    ],
)
def test_bad_values_are_refused_before_any_call(scripted, connect, document, given, error, cause):
    server = scripted()
    with pytest.raises(error, match=cause):
        connect(server.address).segment(document, **given)
    assert not server.calls


def test_the_client_stands_alone():
    own, main = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"] for folder in (ROOT / "clients/python", ROOT)
    )
    assert own["version"] == textseam.__version__
    assert set(own["dependencies"]) <= set(main["dependencies"])
    script = "import sys, textseam_client; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"textseam", "numpy"} & set(loaded)
