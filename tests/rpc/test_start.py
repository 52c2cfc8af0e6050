"""Settings and repositories that cannot work are refused at start, with the cause."""

import json
import shutil
from pathlib import Path

import pytest
from safetensors.numpy import load_file, save_file

from textseam.errors import InvalidInputError, SetupError
from textseam.inference.models import Models
from textseam.inference.repository import KNOWN_ANSWER, MANIFEST, Repository
from textseam.rpc.handlers import Handlers, open_repository
from textseam.rpc.readiness import check_known_answers
from textseam.rpc.warm_up import warm_up
from textseam.settings import SETTINGS, Settings, load_settings
from textseam_client.v1 import discourse_pb2 as pb


def test_a_flag_wins_over_a_variable_and_an_empty_variable_is_unset(tmp_path):
    environment = {"TEXTSEAM_PORT": "1", "TEXTSEAM_MAX_WAIT_SECONDS": " 2.5\n", "TEXTSEAM_TLS_CERT": ""}
    flags = {"port": "2", "repository": str(tmp_path), "max_wait_seconds": None, "command": "serve"}
    assert load_settings(flags, environment) == Settings(port=2, max_wait_seconds=2.5, repository=tmp_path)
    assert load_settings({}, {"TEXTSEAM_TRITON": "triton:8001", "TEXTSEAM_TRITON_TLS": "True"}).triton_tls


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"port": "http"}, r"--port \(TEXTSEAM_PORT\): must be a whole number"),
        ({"port": 70000}, "--port .*from 0 to 65535"),
        ({"port": 9464}, "--metrics-port .*must differ"),
        ({"max_streams": 0}, "--max-streams .*from 1"),
        ({"max_wait_seconds": "nan"}, "--max-wait-seconds"),
        ({"triton": "http://triton:8001"}, "HOST:PORT"),
        ({"triton_tls": "maybe"}, "true or false"),
        ({"tls_cert": __file__}, "needs --tls-key"),
        ({"tls_client_ca": __file__}, "needs --tls-cert"),
        ({"token_file": "no-such-file"}, "not a readable file"),
        ({"repository": __file__}, "not a readable folder"),
        ({"repository": ".", "weights": "."}, "--weights"),
        ({"log_level": "loud"}, "one of debug"),
        ({"otlp_endpoint": "collector:4318"}, "http://"),
    ],
)
def test_a_bad_setting_is_named(flags, message):
    with pytest.raises(SetupError, match=message):
        load_settings(flags, {})


def test_a_misspelt_variable_is_refused_and_others_pass():
    with pytest.raises(SetupError, match="did you mean TEXTSEAM_TOKEN_FILE"):
        load_settings({}, {"TEXTSEAM_TOKENS_FILE": "tokens"})
    others = ["CACHE", "ENCODER", "TOKEN", "TRACEBACK", "SERVICE_HOST", "PORT_50051_TCP", "TRITON_PORT"]
    assert load_settings({}, {f"TEXTSEAM_{name}": "x" for name in others}) == Settings()


def test_the_manual_lists_every_setting():
    manual = (Path(__file__).parents[2] / "docs/operations.md").read_text(encoding="utf-8")
    assert [setting.flag for setting in SETTINGS if f"| `{setting.flag}` |" not in manual] == []


@pytest.mark.parametrize("taken", ["port", "metrics_port"])
def test_a_port_in_use_is_named(server, start_server, taken):
    with pytest.raises(SetupError, match=f"TEXTSEAM_{taken.upper()}\\): cannot listen") as caught:
        start_server(**{taken: getattr(server, taken)})
    assert "Traceback" not in str(caught.value)


@pytest.fixture
def copy(repository, tmp_path):
    """The repository with small files of its own, and links to the large ones."""

    def link_or_copy(source, target):
        return Path(target).symlink_to(source) if Path(source).stat().st_size > 1 << 20 else shutil.copy(source, target)

    return shutil.copytree(repository.root, tmp_path / "repository", copy_function=link_or_copy)


def test_a_repository_of_another_version_is_refused(copy):
    manifest = json.loads((copy / MANIFEST).read_text())
    (copy / MANIFEST).write_text(json.dumps(manifest | {"format": 0}))
    with pytest.raises(SetupError, match="has format 0"):
        open_repository(Settings(repository=copy))
    del manifest["models"]["encoder"]
    (copy / MANIFEST).write_text(json.dumps(manifest))
    with pytest.raises(SetupError, match="lacks encoder"):
        open_repository(Settings(repository=copy))


def test_a_model_must_give_its_known_answer(copy, models):
    file = copy / "encoder" / KNOWN_ANSWER
    wrong = {name: value + 0.5 for name, value in load_file(file).items()}
    file.unlink()
    save_file(wrong, file)
    with pytest.raises(SetupError, match="encoder does not give its known answer"):
        check_known_answers(Models(Repository.open(copy), models.backend))


def test_the_warm_up_is_not_held_to_the_limits_on_callers(models):
    handlers = Handlers(models, Settings(max_document_sentences=1, max_document_chars=1))
    warm_up(handlers)
    with pytest.raises(InvalidInputError, match="limit of 1 sentences"):
        handlers.segment(pb.SegmentRequest(document=pb.Document(text="It rained. We left.")))
