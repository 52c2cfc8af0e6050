"""Generate the Python client's typed stubs from protos/, or with --check fail if the committed ones are stale."""

import argparse
import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROTOS = ROOT / "protos"
STUBS = ROOT / "clients/python/textseam_client/v1"

# protoc derives the Python package from the proto's path, which is also the file name that reflection reports.
# We keep that name and move only the modules, so that the client never imports the server's package.
PROTO_PACKAGE, PYTHON_PACKAGE = "textseam.v1", "textseam_client.v1"


def relocate(source: str) -> str:
    for pattern in ("from {} import ", "'{}.discourse_pb2'"):
        source = source.replace(pattern.format(PROTO_PACKAGE), pattern.format(PYTHON_PACKAGE))
    return source


def generate() -> dict[str, str]:
    """The content of each stub file, by name."""
    plugins = sysconfig.get_path("scripts")
    with tempfile.TemporaryDirectory() as output:
        subprocess.run(
            [
                *(sys.executable, "-m", "grpc_tools.protoc", f"--proto_path={PROTOS}"),
                *(f"--{kind}_out={output}" for kind in ("python", "grpc_python")),
                *(f"--{kind}_out=quiet:{output}" for kind in ("mypy", "mypy_grpc")),
                *map(str, sorted(PROTOS.rglob("*.proto"))),
            ],
            env=os.environ | {"PATH": plugins + os.pathsep + os.environ["PATH"]},
            check=True,
        )
        return {path.name: relocate(path.read_text("utf-8")) for path in Path(output).rglob("*_pb2*")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if any stub would change")
    check = parser.parse_args().check

    fresh = generate()
    present = {path.name: path.read_text("utf-8") for path in STUBS.glob("*_pb2*")}
    stale = sorted(name for name in fresh.keys() | present.keys() if fresh.get(name) != present.get(name))
    if check and stale:
        sys.exit(f"Stale stubs: {', '.join(stale)}. Run `make stubs` and commit the result.")
    for name in stale:
        if name in fresh:
            (STUBS / name).write_text(fresh[name], "utf-8")
        else:
            (STUBS / name).unlink()


if __name__ == "__main__":
    main()
