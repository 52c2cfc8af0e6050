"""A real Triton server on loopback, without Docker or a GPU, for the tests, the soak and the benchmarks.

    with LocalTriton(repository.root) as triton:
        ...  # triton.address is what `--triton` takes

It installs itself into `.triton/` at first use. `python -m tests.triton.launcher [DIR]` runs one until Ctrl-C.
"""

import os
import platform
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from google.protobuf import text_format
from tritonclient.grpc import InferenceServerClient
from tritonclient.utils import InferenceServerException

from textseam.inference.repository import CONFIG, Repository, read_config

HOME = Path(__file__).resolve().parents[2] / ".triton"
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
SERVER = HOME / f"lib/python{PYTHON}/site-packages/pytriton/tritonserver"
# NVIDIA's wheel holds Triton 2.51.0. Its Python stub silently returns empty tensors under NumPy 2.
TRITON_WHEEL = "nvidia-pytriton==0.7.0"
BACKEND_PACKAGES = ["numpy==1.26.4", "onnxruntime==1.27.0"]


def why_unsupported():
    """Why this machine cannot run the wheel's Triton, or None if it can."""
    libc, version = platform.libc_ver()
    if (sys.platform, platform.machine(), libc) != ("linux", "x86_64", "glibc"):
        return "the local Triton needs Linux on x86-64"
    if tuple(map(int, version.split("."))) < (2, 35):
        return "the local Triton needs glibc 2.35"
    if PYTHON not in ("3.11", "3.12"):
        return "the local Triton needs Python 3.11 or 3.12"
    return None


def install():
    HOME.mkdir(exist_ok=True)
    stamp, wanted = HOME / "installed", " ".join([PYTHON, TRITON_WHEEL, *BACKEND_PACKAGES])
    with FileLock(HOME / "lock"):
        if not (stamp.exists() and stamp.read_text() == wanted):
            print(f"Installing Triton into {HOME} (about 100 MB, once)", file=sys.stderr)
            subprocess.run([sys.executable, "-m", "venv", HOME], check=True)
            pip = [HOME / "bin/python", "-m", "pip", "install", "--quiet", "--no-compile"]
            subprocess.run([*pip, *BACKEND_PACKAGES], check=True)
            subprocess.run([*pip, "--no-deps", TRITON_WHEEL], check=True)
            shutil.copy(
                SERVER / f"python_backend_stubs/{PYTHON}/triton_python_backend_stub", SERVER / "backends/python"
            )
            stamp.write_text(wanted)
        backend = SERVER / "backends/onnxruntime/model.py"
        source = Path(__file__).with_name("onnx_backend.py").read_bytes()
        if not (backend.exists() and backend.read_bytes() == source):
            backend.parent.mkdir(exist_ok=True)
            backend.write_bytes(source)


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


class LocalTriton:
    """Serves a built repository. `instances` overrides each model's count: every instance is a process here."""

    def __init__(self, repository_root, *, models=None, instances=None, flags=(), client_options=None):
        self._repository = Repository.open(Path(repository_root))
        self._models = list(models or self._repository.models)
        self._instances = instances
        self._flags = flags
        self._client_options = client_options or {}
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.process = None

    def client(self):
        """A new blocking client, for statistics and model control."""
        return InferenceServerClient(self.address, **self._client_options)

    def config(self, model):
        config = read_config(self._repository[model].folder)
        if self._instances:
            config.instance_group[0].count = self._instances
        return config

    def start(self, timeout=600):
        """Also starts it again, on the same port, after `kill`."""
        install()
        self._scratch = tempfile.TemporaryDirectory(prefix="textseam-triton-")
        root = Path(self._scratch.name, "models")
        for model in self._models:
            (root / model).mkdir(parents=True)
            (root / model / "1").symlink_to(self._repository[model].graph_file.parent.resolve())
            (root / model / CONFIG).write_text(text_format.MessageToString(self.config(model)))
        with Path(self._scratch.name, "log").open("wb") as output:
            self.process = subprocess.Popen(self._command(root), env=_environment(), stdout=output, stderr=output)
        try:
            give_up = time.monotonic() + timeout
            while not self._ready():
                if self.process.poll() is not None or time.monotonic() > give_up:
                    raise RuntimeError(f"Triton did not start. {self.last_words()}")
                time.sleep(0.2)
        except BaseException:
            self.kill()
            raise
        return self

    def last_words(self):
        if self.process is None:
            return "It is not running."
        log = Path(self._scratch.name, "log").read_text(errors="replace")
        return f"Its exit status is {self.process.poll()}, and its log ends:\n{log[-4000:]}"

    def kill(self):
        """SIGKILL, which is also the quick way to be rid of it."""
        if self.process is None:
            return
        self.process.kill()
        self.process.wait()
        # Most of its model processes notice and exit, but some hang. Their command lines name our private folder.
        for command_line in Path("/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):
                program, _, arguments = command_line.read_bytes().partition(b"\0")
                if program.endswith(b"_backend_stub") and arguments.startswith(os.fsencode(f"{self._scratch.name}/")):
                    os.kill(int(command_line.parent.name), signal.SIGKILL)
        for region in Path("/dev/shm").glob(f"{Path(self._scratch.name).name}*"):  # it had no time to free them
            region.unlink(missing_ok=True)
        self._scratch.cleanup()
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.kill()

    def _command(self, root):
        return [
            SERVER / "bin/tritonserver",
            f"--model-repository={root}",
            f"--backend-directory={SERVER / 'backends'}",
            f"--backend-config=python,shm-region-prefix-name={Path(self._scratch.name).name}",
            "--backend-config=python,stub-timeout-seconds=300",
            "--disable-auto-complete-config",
            "--model-control-mode=explicit",
            "--load-model=*",
            "--grpc-address=127.0.0.1",
            f"--grpc-port={self.port}",
            "--allow-http=false",
            "--allow-metrics=false",
            *self._flags,
        ]

    def _ready(self):
        with self.client() as client, suppress(InferenceServerException):
            return all(client.is_model_ready(model, client_timeout=5) for model in self._models)
        return False


def _environment():
    # The stub takes its packages from the first python3 on PATH, and links against the shared libpython.
    return os.environ | {
        "PATH": f"{HOME / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "LD_LIBRARY_PATH": sysconfig.get_config_var("LIBDIR"),
        "OPENBLAS_NUM_THREADS": "1",
    }


if __name__ == "__main__":
    from textseam.repository.build import cached_repository

    with LocalTriton(sys.argv[1] if sys.argv[1:] else cached_repository().root) as triton:
        print(f"Triton is ready: textseam serve --triton {triton.address}", flush=True)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            triton.process.wait()
