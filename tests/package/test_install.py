"""What a user gets from `pip install`, away from the checkout. `make test-package` runs this; it needs the network."""

import os
import re
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=1200, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("textseam-*.whl"))


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, with_pip=True)
    return folder / "bin"


def test_wheel_holds_both_packages_the_weights_and_the_licences(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    weights = {f"textseam/{path.relative_to(ROOT)}" for path in ROOT.glob("model_repository/*/*")}

    assert weights and weights <= names
    assert {"textseam/py.typed", "textseam_client/py.typed", "textseam_client/v1/discourse_pb2.pyi"} <= names
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"textseam", "textseam_client"}
    assert {Path(name).name for name in names if ".dist-info/licenses/" in name} == {"LICENSE", "NOTICE"}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_demo_runs_without_the_checkout_or_pytorch(source, wheel, programs, tmp_path):
    requirement = wheel if source == "wheel" else f"git+{ROOT.as_uri()}"
    run(programs / "pip", "uninstall", "--yes", "textseam")
    run(programs / "pip", "install", "--no-compile", "--constraint", ROOT / "constraints.txt", requirement)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("TEXTSEAM_", "PYTHON"))}

    output = run(programs / "textseam", "demo", cwd=tmp_path, env=environment | {"TEXTSEAM_CACHE": str(tmp_path)})

    assert re.search("[가-힣]", output)
    assert list(tmp_path.glob("*/manifest.json")), "the demo builds its repository from the installed weights"
    assert not re.search(r"^torch==", run(programs / "pip", "freeze"), re.MULTILINE)
