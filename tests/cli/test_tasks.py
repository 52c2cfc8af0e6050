"""The task commands against a real server, and in-process."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
import termios
from contextlib import suppress

import pytest

COMMAND = [sys.executable, "-m", "textseam.cli"]
CONTROLS = "\x1b]0;title\x07 \x9b2J \x08 \u202e"


@pytest.fixture
def remote(textseam, server):
    return lambda *words: textseam(*words, "--server", server.address)


def lines_of(outcome):
    return [json.loads(line) for line in outcome.out.splitlines()]


@pytest.mark.parametrize("command", ["segment", "topics", "coref", "analyze"])
def test_in_process_gives_the_servers_answer(textseam, remote, samples, command, tmp_path):
    words = (command, samples / "article.txt", "--html", tmp_path / "page.html")
    here = textseam(*words)
    assert (here.status, here.err) == (0, "") and "Okoro" in here.out
    assert here == remote(*words)
    assert "Okoro" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_json_segments_join_to_the_file(remote, samples):
    path = samples / "article.ko.txt"
    [result] = lines_of(remote("segment", path, "--json", "--segment-count", 3))
    assert (result["source"], result["language"], len(result["segments"])) == (str(path), "ko", 3)
    assert "".join(segment["text"] for segment in result["segments"]) == path.read_text(encoding="utf-8")
    assert result["segments"][0]["span"]["start"] == 0


def test_subtitles_and_tables_give_chapters_with_times(remote, samples):
    from_vtt, from_csv = lines_of(remote("segment", samples / "meeting.vtt", samples / "meeting.csv", "--json"))
    assert from_vtt["segments"] == from_csv["segments"]
    assert (from_vtt["segments"][0]["start_seconds"], from_vtt["segments"][-1]["end_seconds"]) == (0, 103.5)
    assert "00:00:00–00:01:43" in remote("segment", samples / "meeting.vtt", "--segment-count", 1).out


def test_markdown_code_and_tables_stay_whole(remote, samples):
    [result] = lines_of(remote("segment", samples / "guide.md", "--json", "--max-segment-chars", 120))
    texts = [segment["text"] for segment in result["segments"]]
    assert sorted(filter(None, (text.count("```") for text in texts))) == [2]
    assert sum("|" in text for text in texts) == 1


def test_bad_records_are_named_and_the_rest_go_on(remote, tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text('{"id": 1, "text": "One."}\n{oops\n{"text": "Un.", "language": "fr"}\n{"id": 4, "text": "Four."}\n')
    outcome = remote("coref", tmp_path / "missing.txt", path, tmp_path, "--json")
    assert outcome.status == 1
    assert [result["document_id"] for result in lines_of(outcome)] == ["1", "4"]
    causes = ["missing.txt: No such file", "a.jsonl:2: not JSON", "a.jsonl:3: document.language", "Is a directory"]
    assert all(cause in line for cause, line in zip(causes, outcome.err.splitlines(), strict=True))


@pytest.mark.parametrize("command", ["segment --full", "topics", "coref --rewrite", "analyze", "analyze --json"])
def test_control_characters_never_reach_the_terminal(remote, tmp_path, command):
    path = tmp_path / "\x1b[2J.jsonl"
    text = f"Laura Benn {CONTROLS} runs the [bold]ferry[/bold]. She likes it."
    path.write_text(
        json.dumps({"id": CONTROLS, "text": text}) + "\n" + json.dumps({"text": "A.", "language": CONTROLS})
    )
    outcome = remote(*command.split(), path)
    assert "[bold]ferry" in outcome.out and "\\x1b[2J" in outcome.err
    assert not re.search("[\x1b\x07\x9b\x08\u202e]", outcome.out + outcome.err)
    if "--json" in command:
        assert "".join(chunk["text"] for chunk in lines_of(outcome)[0]["chunks"]) == text


def test_a_terminal_gets_colour_and_a_progress_bar(server, samples):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    words = [*COMMAND, "topics", "--server", server.address, samples / "article.txt", samples / "article.ko.txt"]
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    with subprocess.Popen(words, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
        os.close(theirs)
        screen = b""
        with suppress(OSError):  # how Linux ends a closed terminal
            while piece := os.read(ours, 65536):
                screen += piece
    os.close(ours)
    assert process.returncode == 0 and b"0/2" in screen and b"\x1b[1;4m" in screen


def live(server, *words):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*COMMAND, "segment", "--live", "--server", server.address, *words], **pipes)


def test_live_answers_before_its_input_ends(server, samples):
    turns = (samples / "meeting.txt").read_bytes()
    with live(server, "--json") as process:
        process.stdin.write(turns)
        process.stdin.flush()
        first = json.loads(process.stdout.readline())
        process.stdin.write(b'\xff\n{"speaker": "Ben", "text": "Bye.", "start": 99}\n')
        process.stdin.close()
        rest, errors = [json.loads(line) for line in process.stdout], process.stderr.read()
    assert (first["starts_segment"], first["speaker"]) == (True, "Ana")
    assert [decision["sentence_index"] for decision in rest] == list(range(1, 17))
    assert (rest[-1]["text"], rest[-1]["start_seconds"]) == ("Bye.", 99)
    assert process.returncode == 1 and b"<stdin>:17: byte 0xFF" in errors


def test_live_stops_quietly_when_interrupted(server, samples):
    with live(server) as process:
        process.stdin.write((samples / "meeting.txt").read_bytes())
        process.stdin.flush()
        assert b"start" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"")


@pytest.mark.parametrize(("flags", "status"), [([], 141), (["--html", "page.html"], 0)])
def test_a_closed_pipe_ends_the_run_unless_a_page_is_wanted(server, tmp_path, flags, status):
    reading, writing = os.pipe()
    os.close(reading)
    words = [*COMMAND, "segment", "--server", server.address, *flags]
    done = subprocess.run(words, input=b"One. Two.", stdout=writing, stderr=subprocess.PIPE, cwd=tmp_path)
    os.close(writing)
    assert (done.returncode, done.stderr) == (status, b"")
    assert (tmp_path / "page.html").exists() == bool(flags)


def test_demo(textseam):
    outcome = textseam("demo")
    assert (outcome.status, outcome.err) == (0, "")
    for call in ("Segment", "ExtractTopicSentences", "ResolveCoreference", "Analyze"):
        assert re.findall(rf"^{call}, \d+ ms  (\w\w) · \d", outcome.out, re.MULTILINE) == ["ko", "en"]
