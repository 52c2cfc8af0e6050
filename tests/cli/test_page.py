from html.parser import HTMLParser
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from textseam.cli.findings import Findings
from textseam.cli.page import writing_page
from textseam_client.v1 import discourse_pb2 as pb

MARKUP = '</title></style></p><script>alert(1)</script><img src=x onerror="alert(1)"> &amp; \'"'


class Page(HTMLParser):
    """Fails on tags that do not nest, and keeps each piece of text with the tags around it."""

    def __init__(self, path, *documents):
        super().__init__()
        self.open, self.tags, self.pieces = [], [], []
        with writing_page(path) as add:
            for findings in documents:
                add(findings)
        self.feed(path.read_text(encoding="utf-8"))
        assert not self.open

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag != "meta":
            self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.pieces.append((set(self.open), data))

    def text_in(self, *tags):
        return "".join(data for around, data in self.pieces if set(tags) <= around)


def test_users_text_stays_text_everywhere(tmp_path):
    whole = pb.Span(end=len(MARKUP))
    response = pb.AnalyzeResponse(
        language=MARKUP,
        model_version=MARKUP,
        sentences=[pb.SentenceSpan(span=whole)] * 2,
        chunks=[
            pb.Chunk(span=whole, topic_sentences=[{"span": whole}], edits=[{"span": whole, "replacement": MARKUP}])
        ],
        clusters=[pb.Cluster(name=MARKUP, mentions=[{"span": whole}])],
    )
    document = pb.Document(id=MARKUP, title=MARKUP, sentences=[{"text": MARKUP, "speaker": MARKUP}])
    page = Page(tmp_path / "page.html", Findings(MARKUP, document, response))

    assert not {"script", "img"} & {tag for tag, _ in page.tags}
    assert not {"onerror", "src"} & {name for _, attributes in page.tags for name in attributes}
    assert all(attributes["href"].startswith("#") for tag, attributes in page.tags if tag == "a")
    assert page.text_in("h1") == page.text_in("section", "mark", "span") == page.text_in("section", "ins") == MARKUP


SPANS = st.lists(st.lists(st.integers(0, 20), min_size=2, max_size=2, unique=True).map(sorted), max_size=8)


@given(SPANS, SPANS, st.sets(st.integers(1, 19), max_size=3))
def test_marks_that_cross_each_other_or_a_cut_lose_no_text(tmp_path_factory, mentions, topics, cuts):
    text, edges = "a<한>&😀bcdefghijklmno", [0, *sorted(cuts), 20]

    def spanning(pairs):
        return [{"span": {"start": start, "end": end}} for start, end in pairs]

    chunks = spanning(pairwise(edges))
    chunks[0]["topic_sentences"] = spanning(topics)
    response = pb.AnalyzeResponse(chunks=chunks, clusters=[{"mentions": spanning(mentions)}])
    page = Page(tmp_path_factory.getbasetemp() / "page.html", Findings("a.txt", pb.Document(text=text), response))

    assert page.text_in("section", "p") == text
    assert sum("title" in attributes for _, attributes in page.tags) == len(mentions)


def test_a_run_without_results_keeps_the_earlier_page(tmp_path):
    path = tmp_path / "page.html"
    path.write_text("earlier")
    with writing_page(path):
        pass
    assert path.read_text() == "earlier"
