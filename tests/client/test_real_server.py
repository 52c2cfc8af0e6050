"""The clients, the framework adapters and the examples, against a real server."""

import asyncio
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from textseam_client import InvalidRequestError

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "clients/examples"
ARTICLE = (EXAMPLES / "samples/article.txt").read_text(encoding="utf-8")
TURNS = (EXAMPLES / "samples/meeting.txt").read_text(encoding="utf-8").splitlines()


def test_every_call(server, connect):
    client = connect(server.address)
    assert len(client.segment(ARTICLE, method="c99_tf", segment_count=3).segments) == 3
    assert client.extract_topic_sentences(ARTICLE, method="lead", count=1).topic_sentences[0].sentence_index == 0
    assert client.resolve_coreference(ARTICLE, types=["person"]).clusters[0].mentions[0].text == "Daniel Okoro"
    assert max(len(chunk.standalone_text) for chunk in client.analyze(ARTICLE, max_segment_chars=300).chunks) <= 300
    assert client.get_service_info().backend == "embedded"
    with pytest.raises(InvalidRequestError, match=r"document\.language"):
        client.resolve_coreference(ARTICLE, language="fr")


def test_a_stream_goes_on_from_a_saved_token(server, connect):
    client = connect(server.address)
    whole = list(client.segment_stream(TURNS, granularity="fine"))
    rest = list(client.segment_stream(TURNS[8:], resume_token=whole[7].resume_token))
    assert [(each.sentence_index, each.starts_segment) for each in rest] == [
        (each.sentence_index, each.starts_segment) for each in whole[8:]
    ]
    with pytest.raises(InvalidRequestError, match="resume_token"):
        list(client.segment_stream(TURNS, resume_token=b"damaged"))


def test_langchain_splitter(client):
    from langchain_core.documents import Document

    from textseam_client.langchain import TextseamSplitter

    sources = [Document(ARTICLE, metadata={"source": "a.txt"}), Document(" \n")]
    parts = TextseamSplitter(client, chunk_size=300, add_start_index=True).transform_documents(sources)
    assert " ".join(part.page_content for part in parts).split() == ARTICLE.split()
    for part in parts:
        assert ARTICLE.startswith(part.page_content, part.metadata["start_index"])
        assert len(part.page_content) <= 300 and part.metadata["source"] == "a.txt"

    standalone = TextseamSplitter(client, chunk_size=300, standalone=True)
    chunks = client.analyze(ARTICLE, max_segment_chars=300).chunks
    assert standalone.split_text(ARTICLE) == [chunk.standalone_text.strip() for chunk in chunks]
    assert "Okoro" in standalone.create_documents([ARTICLE])[0].metadata["entities"]


def test_llamaindex_node_parser(client):
    from llama_index.core import Document
    from llama_index.core.ingestion import IngestionPipeline
    from llama_index.core.schema import MetadataMode

    from textseam_client.llamaindex import TextseamNodeParser

    echo = Document(text="The tide came in. " * 12, metadata={"source": "a.txt"})
    nodes = IngestionPipeline(transformations=[TextseamNodeParser(client=client, chunk_size=60)]).run(documents=[echo])
    assert nodes[-1].end_char_idx == len(echo.text.rstrip())
    assert nodes[1].prev_node.node_id == nodes[0].node_id
    for node in nodes:
        assert echo.text[node.start_char_idx : node.end_char_idx] == node.text
        assert (node.ref_doc_id, node.metadata) == (echo.id_, {"source": "a.txt"})

    parser = TextseamNodeParser(client=client, chunk_size=300, standalone=True)
    first = asyncio.run(parser.aget_nodes_from_documents([Document(text=ARTICLE)]))[0]
    assert first.metadata["topic_sentence"] in ARTICLE
    assert first.get_content(MetadataMode.EMBED) == first.text


def test_grpcurl_example(server):
    path = f"{ROOT / '.tools/bin'}{os.pathsep}{os.environ['PATH']}"
    if not shutil.which("grpcurl", path=path):
        pytest.skip("grpcurl is not installed; `make lint-proto` installs it")
    words = [EXAMPLES / "grpcurl.sh", server.address]
    output = subprocess.check_output(words, env=os.environ | {"PATH": path}, encoding="utf-8")
    assert output.count('"starts') == 3 and '"standalone' in output and "도서관" in output


def test_node_example(server):
    folder = EXAMPLES / "node"
    if not shutil.which("npm"):
        pytest.skip("Node.js is not installed")
    if not (folder / "node_modules").exists():
        subprocess.run(["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=folder, check=True)
    output = subprocess.check_output(["node", folder / "analyze.js", server.address], encoding="utf-8")
    assert "Daniel Okoro, He" in output
