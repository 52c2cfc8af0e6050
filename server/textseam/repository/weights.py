"""Trained weights as they are stored: one folder a model, holding only what we trained."""

import hashlib
import json
from pathlib import Path

from textseam.errors import SetupError
from textseam.inference.repository import SETTINGS

WEIGHTS_FORMAT = 1
WORD_VECTORS = "word_vectors"
MODEL_CARD = "README.md"
HALF_SUFFIX = "__half"
"""Marks a float32 weight that is stored as float16, behind a Cast."""


def shipped_weights() -> Path:
    package = Path(__file__).resolve().parents[1]
    in_wheel = package / "model_repository"
    return in_wheel if in_wheel.is_dir() else package.parents[1] / "model_repository"


def weight_folders(own: Path | None = None) -> dict[str, Path]:
    """The shipped models by name, with those under `own` in their place."""
    if own is not None and not any(own.glob(f"*/{SETTINGS}")):
        raise SetupError(f"{own} holds no trained model; give the folder that `textseam train --out` wrote")
    roots = [shipped_weights()] if own is None else [shipped_weights(), own]
    folders = {path.parent.name: path.parent for root in roots for path in sorted(root.glob(f"*/{SETTINGS}"))}
    for folder in folders.values():
        stored_format = json.loads((folder / SETTINGS).read_text(encoding="utf-8")).get("format")
        if stored_format != WEIGHTS_FORMAT:
            raise SetupError(f"{folder} has weights format {stored_format}; this textseam reads {WEIGHTS_FORMAT}")
    return folders


def stored_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_file() and path.name != MODEL_CARD)


def digest(parts: list[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:12]
