import csv
import io
import json
import unicodedata

import pytest
from google.protobuf.json_format import MessageToDict
from hypothesis import given
from hypothesis import strategies as st

from textseam.cli.arguments import FORMATS
from textseam.cli.readers import read_file
from textseam.cli.readers.records import Record, UnreadableError
from textseam_client import Document, Sentence

KOREAN = "서림시가 다음 달부터 도서관을 밤 10시까지 연다.\n퇴근한 뒤에는 가기 어렵다는 민원이 많았다.\n"
TURNS = [
    Sentence(speaker="김민지", text="예산부터 볼까요, 여러분?", start_seconds=1.5, end_seconds=4),
    Sentence(speaker="Ben Ito", text="네, 서버 비용이 늘었습니다.", start_seconds=4, end_seconds=65.25),
    Sentence(speaker="김민지", text="얼마나 늘었나요?", start_seconds=66, end_seconds=67),
]
CSV = 'start,end,speaker,text\n1.5,4,김민지,"예산부터 볼까요, 여러분?"\n4,65.25,Ben Ito,"네, 서버 비용이 늘었습니다."\n66,67,김민지,얼마나 늘었나요?\n'  # noqa: E501
SRT = """1
00:00:01,500 --> 00:00:03,000
{\\an8}김민지: 예산부터

2
00:00:03,000 --> 00:00:04,000
<i>볼까요,
여러분?</i>

3
00:00:04,000 --> 00:01:05,250
Ben Ito: 네, 서버 비용이 늘었습니다.

4
00:01:06,000 --> 00:01:07,000
김민지: 얼마나 늘었나요?
"""
VTT = """WEBVTT
Kind: captions

NOTE written by a recorder

opening
00:01.500 --> 00:04.000 align:start
<v 김민지>예산부터 <b>볼까요,</b>&nbsp;여러분?</v>

0:0:4.000 --> 0:1:5.250
<v.loud Ben Ito>네, 서버 비용이
늘었습니다.

01:06.000 --> 01:07.000
<v 김민지>얼마나 늘었나요?
"""
JSONL = json.dumps(
    {"sentences": [MessageToDict(turn) for turn in TURNS]},
    ensure_ascii=False,
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def documents_and_problems(name, content, **options):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        items = list(read_file(str(folder / name), **options))
        problems = [f"{item.line}: {item}" for item in items if isinstance(item, UnreadableError)]
        return [item.document for item in items if isinstance(item, Record)], problems

    return documents_and_problems


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp949"])
def test_every_format_reads_alike_however_it_was_saved(read, encoding, newline):
    meeting = Document(sentences=TURNS)
    for name, content, document in [
        ("a.txt", KOREAN, Document(text=KOREAN)),
        ("a.CSV", CSV, meeting),
        ("a.srt", SRT, meeting),
        ("a.vtt", VTT, meeting),
        ("a.jsonl", JSONL, meeting),
        ("a.json", JSONL, meeting),
        *(("no-suffix", content, meeting) for content in (SRT, VTT, JSONL)),
    ]:
        assert read(name, content.replace("\n", newline).encode(encoding)) == ([document], []), name


def test_an_encoding_that_cannot_be_told_is_asked_for(read):
    text = "First line.\nThe café isn’t open, and the owner’s note doesn’t say why.\n"
    for content in (text.encode("cp1252"), text.encode().replace(b"why", b"why\x92")):
        documents, [problem] = read("a.txt", content)
        assert not documents and problem.startswith("2: byte 0x") and "--encoding cp1252" in problem
    assert read("a.txt", text.encode("cp1252"), encoding="cp1252") == ([Document(text=text)], [])
    assert read("a.txt", text.encode("utf-8-sig"), encoding="utf-8") == ([Document(text=text)], [])


@pytest.mark.parametrize(
    "content",
    [
        CSV.replace("start,end,speaker,text", " Start Time (s), END ,Speaker,Utterance"),
        CSV.replace("start,end,speaker,text", "시작,종료,화자,발화 내용"),
        "Weekly meeting\n\n" + CSV.replace("\n", "\n\n,,,\n"),
        CSV.replace("\n", ",,\n") + "start,end,speaker,text,,\n",
        CSV.replace("67,김민지", unicodedata.normalize("NFD", "67,김민지.")).replace("1.5", "1.5E+00"),
        CSV.replace("65.25", "00:01:05.250").replace("66,", "1:06,"),
        "sep=;\ntext;speaker;start;end\n예산부터 볼까요, 여러분?;김민지;1,5;4\n"
        "네, 서버 비용이 늘었습니다.;Ben Ito;4;65,25\n얼마나 늘었나요?;김민지;66;67",
    ],
)
def test_tables_as_spreadsheets_save_them(read, content):
    assert read("a.csv", content) == ([Document(sentences=TURNS)], [])


CELL = st.text(st.characters(codec="utf-8", exclude_categories=["Cc"], exclude_characters="\ufeff") | st.just("\n"))


@given(
    st.lists(st.tuples(st.sampled_from(["", "Ana", 'B, "b"; c']), CELL.map(lambda text: f"<{text}>"))),
    st.sampled_from(",;\t|"),
)
def test_any_table_that_a_csv_writer_makes_is_read_back(read, rows, delimiter):
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter).writerows([("speaker", "text"), *rows])
    turns = [Sentence(speaker=speaker, text=text) for speaker, text in rows]
    assert read("a.csv", written.getvalue(), encoding="utf-8") == ([Document(sentences=turns)], [])


def test_a_table_with_titles_holds_a_document_in_each_row(read):
    documents, _ = read("a.csv", "ID,Title,Body\n1,Ferry,It sailed.\n2,Bank,It closed.\n")
    assert documents == [
        Document(id="1", title="Ferry", text="It sailed."),
        Document(id="2", title="Bank", text="It closed."),
    ]


def test_transcripts_take_times_and_wrapped_lines(read):
    content = """Weekly call
[00:05] Dr. Ana Ruiz: Shall we meet at 10:30?
Speaker 2 (1:00:07): Yes. The room is at
https://example.invalid/room
Dr. Ana Ruiz :
Thanks.
김민지：네.
"""
    assert list(read("a.txt", content)[0][0].sentences) == [
        Sentence(text="Weekly call"),
        Sentence(speaker="Dr. Ana Ruiz", text="Shall we meet at 10:30?", start_seconds=5),
        Sentence(speaker="Speaker 2", text="Yes. The room is at https://example.invalid/room", start_seconds=3607),
        Sentence(speaker="Dr. Ana Ruiz", text="Thanks."),
        Sentence(speaker="김민지", text="네."),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "From: Ana\nTo: Ben\nSubject: Budget\nDate: Monday\n\nPlease read it.\n",
        "Note: it is hot.\nFeed it daily.\nKeep it warm.\nTip: use rye.\nBake it.\nNote: wait.\nEat it.\n",
        "Note: one.\nNote: two.\nNote: three.\n",
        "",
    ],
)
def test_prose_with_labels_is_not_a_transcript(read, content):
    assert read("a.txt", content) == ([Document(text=content)], [])


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        CSV.replace(", ", "\0").replace(",", "\t").replace("\0", ", "),
        f"[{JSONL}]",
        json.dumps(json.loads(JSONL), indent=2),
    ],
    ids=["csv", "tsv", "list", "indented"],
)
def test_tables_and_json_are_told_by_their_content(tmp_path, content):
    """As when they are piped in, or saved by Excel as Unicode Text."""
    (path := tmp_path / "export.txt").write_text(content, encoding="utf-16")
    (record,) = read_file(str(path))
    assert list(record.document.sentences) == TURNS


@pytest.mark.parametrize("content", ["Transcript\nIt rained.\n", "[1] A note.\n", "Name, rank and text matter.\n"])
def test_prose_is_not_taken_for_a_table_or_json(tmp_path, content):
    (path := tmp_path / "notes.txt").write_text(content, encoding="utf-8")
    assert list(read_file(str(path))) == [Record(Document(text=content))]


def test_rolling_captions_give_each_word_once(tmp_path):
    cues = [
        "00:00.000 --> 00:02.000 align:start\n \nhello<00:00:00.500><c> all</c>",
        "00:02.000 --> 00:02.010\nhello all\n ",
        "00:02.010 --> 00:04.000\nhello all\nwe<00:00:02.500><c> bake</c>",
        "00:04.000 --> 00:04.010\nwe bake\n ",
        "00:04.010 --> 00:06.000\nwe bake\nwe<00:00:04.500><c> bake</c>",
        "00:06.000 --> 00:06.010\n \n ",
        "00:06.010 --> 00:08.000\n \nbread",
    ]
    (path := tmp_path / "talk.vtt").write_text("\n\n".join(["WEBVTT", *cues]), encoding="utf-8")
    (record,) = read_file(str(path))
    said = [(cue.text, cue.start_seconds) for cue in record.document.sentences]
    assert said == [("hello all", 0), ("we bake", 2.01), ("we bake", 4.01), ("bread", 6.01)]


def test_indented_json_named_as_lines_gets_one_error(read):
    documents, [error] = read("a.jsonl", json.dumps([{"text": "One."}], indent=2))
    assert not documents and "--format json" in str(error)


def test_a_bad_json_line_is_named_and_the_rest_go_on(read):
    lines = [
        b'{"ID": 1, "Text": "One.", "title": null}',
        b'{"text": "cut off',
        b"",
        b'{"body": "Two."}',
        b'{"text": 3}',
        b'{"text": "\\ud83d"}',
        '{"text": "도서관을 밤 늦게까지 연다'.encode() + b'\xff"}',
        b"[" * 100_000,
        b'{"sentences": ["Hi.", "Hello."], "speakers": ["A", "B"]}',
    ]
    documents, problems = read("a.jsonl", b"\n".join(lines))
    turns = [Sentence(text="Hi.", speaker="A"), Sentence(text="Hello.", speaker="B")]
    assert documents == [Document(id="1", text="One."), Document(sentences=turns)]
    causes = ["2: not JSON", "4: a document needs", '5: "text" must', "6: a \\u escape", "7: byte 0xFF", "8: the JSON"]
    assert [problem[: len(cause)] for problem, cause in zip(problems, causes, strict=True)] == causes


@pytest.mark.parametrize(
    ("name", "content", "cause", "turns_left"),
    [
        ("a.csv", "Ana,Hello\nBen,Hi\n", "1: no header", None),
        ("a.csv", "speaker,text\nAna,Hello, Ben\nBen,Hi\n", "2: the row has 3 cells", 1),
        ("a.csv", "speaker,text\nAna,Hello\nBen\n", "3: the row ends", 1),
        ("a.csv", 'speaker,text\nAna,Hi\nBen,"Hello\nAna,Bye\n', "3: a quoted cell", None),
        ("a.csv", 'start,text\nnoon,Hello\n"1,234",Hi\n', "2: the time 'noon'", 2),
        ("a.vtt", SRT, "1: a WebVTT file starts", None),
        ("a.vtt", VTT.replace("01:06.000", "01:06,000"), "14: these words are outside", 2),
        ("a.vtt", VTT + "\nStray words.\n", "17: these words are outside", 3),
        ("a.srt", SRT.replace("00:01:06,000", "1 minute"), "15: expected a cue", None),
        pytest.param("a.srt", SRT + "1" * 200_000, "17: a number this long", None, id="digits"),
        pytest.param("a.srt", "\n" * 200_000 + "x", "200001: expected a cue", None, id="blanks"),
        ("a.srt", KOREAN, "1: expected a cue", None),
        ("a.txt", b"%PDF-1.4\n\x00\x01\xff", "None: looks like application/pdf", None),
        ("a.txt", KOREAN.encode("utf-16")[:-1], "None: is not whole utf-16", None),
    ],
)
def test_no_words_are_lost_in_silence(read, name, content, cause, turns_left):
    documents, [problem] = read(name, content)
    assert problem.startswith(cause)
    assert [len(document.sentences) for document in documents] == ([] if turns_left is None else [turns_left])


@given(st.sampled_from([CSV, SRT, VTT, JSONL]), st.integers(0, 200), st.integers(0, 9), st.binary(max_size=4))
def test_damage_never_raises(read, content, at, dropped, inserted):
    damaged = content.encode()[:at] + inserted + content.encode()[at + dropped :]
    for file_format in (None, *FORMATS):
        assert any(read("damaged", damaged, file_format=file_format, encoding="utf-8"))
