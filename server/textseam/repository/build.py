"""Building a servable model repository from trained weights and the public encoder."""

import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Literal

import numpy as np
from filelock import FileLock
from google.protobuf import text_format
from safetensors.numpy import load_file, save
from tqdm import tqdm
from tritonclient.grpc.model_config_pb2 import ModelInstanceGroup

from textseam import __version__
from textseam.errors import SetupError
from textseam.inference import repository as layout
from textseam.inference.embedded import open_session, run_session
from textseam.inference.repository import Repository
from textseam.repository.public_encoder import PublicEncoder
from textseam.repository.weights import WORD_VECTORS, digest, stored_files, weight_folders
from textseam.repository.word_table import word_table

Device = Literal["cpu", "gpu"]
# Small requests spread a document over the cores; a GPU needs large ones to be busy.
_REQUEST_TOKENS = {"cpu": 512, "gpu": 16_384}
# On a CPU a larger batch is no faster. One instance would take the whole queue, and leave the other idle.
_CPU_ENCODER_ROWS = 4


def cached_repository(weights: Path | None = None) -> Repository:
    """The repository in the user's cache, built now if this is the first run."""
    home = os.environ.get("TEXTSEAM_CACHE") or Path(
        os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "textseam"
    )
    root = Path(home, f"{__version__}-{_overall_version(_versions(weight_folders(weights)))}")
    return Repository.open(root) if root.exists() else build_repository(root, weights=weights)


def build_repository(
    root: Path, *, device: Device = "cpu", weights: Path | None = None, encoder: str | None = None
) -> Repository:
    """Build beside `root` and rename, so that it appears whole or not at all. An equal build is kept."""
    root = root.resolve()
    folders = weight_folders(weights)
    versions = _versions(folders)
    try:
        root.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(root.with_name(f".{root.name}.lock")):
            if not root.exists() or not any(root.iterdir()):
                for interrupted in root.parent.glob(f".{root.name}.building-*"):
                    shutil.rmtree(interrupted)
                with tempfile.TemporaryDirectory(prefix=f".{root.name}.building-", dir=root.parent) as scratch:
                    _write(Path(scratch, "repository"), folders, versions, device, PublicEncoder.fetch(encoder))
                    Path(scratch, "repository").replace(root)
    except OSError as error:
        raise SetupError(f"cannot write the model repository {root}: {error.strerror}") from error

    built = Repository.open(root) if (root / layout.MANIFEST).exists() else None
    if built is None or (built.version, built.device) != (_overall_version(versions), device):
        raise SetupError(f"{root} already holds other files, which were left alone; name a new or empty folder")
    return built


def _versions(folders: dict[str, Path]) -> dict[str, str]:
    return {name: digest([file.read_bytes() for file in stored_files(folder)]) for name, folder in folders.items()}


def _overall_version(versions: dict[str, str]) -> str:
    return digest([f"{name} {version}".encode() for name, version in sorted(versions.items())])


def _write(
    root: Path, folders: dict[str, Path], versions: dict[str, str], device: Device, encoder: PublicEncoder
) -> None:
    root.mkdir()
    shutil.copyfile(encoder.tokenizer_file, root / layout.TOKENIZER)
    for name, folder in tqdm(folders.items(), "Building the model repository", unit="model", leave=False):
        if name == WORD_VECTORS:
            codes, scales = word_table(folder, encoder)
            np.save(root / layout.WORD_VECTOR_CODES, codes)
            np.save(root / layout.WORD_VECTOR_SCALES, scales)
        else:
            _write_model(root / name, folder, versions[name], device, encoder)
    manifest = {
        "format": layout.REPOSITORY_FORMAT,
        "version": _overall_version(versions),
        "device": device,
        "request_tokens": _REQUEST_TOKENS[device],
        "models": {name: version for name, version in versions.items() if name != WORD_VECTORS},
    }
    (root / layout.MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def _write_model(target: Path, source: Path, version: str, device: Device, encoder: PublicEncoder) -> None:
    from textseam.repository.graphs import has_encoder_layers, save_graph, whole_graph  # only a build needs onnx

    target.mkdir()
    for file in stored_files(source):
        if file.name not in (layout.GRAPH, layout.CONFIG):
            shutil.copyfile(file, target / file.name)

    graph = whole_graph(source / layout.GRAPH, encoder, device == "gpu")
    config = layout.read_config(source)
    config.parameters[layout.VERSION_PARAMETER].string_value = version
    if device == "gpu":
        config.instance_group.add(kind=ModelInstanceGroup.KIND_GPU, count=2)
        config.dynamic_batching.max_queue_delay_microseconds = 500
    else:
        config.instance_group.add(kind=ModelInstanceGroup.KIND_CPU, count=2)
        if has_encoder_layers(graph):
            config.dynamic_batching.preferred_batch_size.append(_CPU_ENCODER_ROWS)
    (target / layout.CONFIG).write_text(text_format.MessageToString(config), encoding="utf-8")

    graph_file = layout.StoredModel(target, version).graph_file
    save_graph(graph, graph_file)
    answer = run_session(open_session(graph_file), load_file(source / layout.EXAMPLE))
    (target / layout.KNOWN_ANSWER).write_bytes(save(dict(answer)))
