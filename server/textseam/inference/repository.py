"""Reading a built model repository: the files that Triton and the embedded backend share."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from google.protobuf import text_format
from safetensors.numpy import load_file
from tritonclient.grpc.model_config_pb2 import ModelConfig

from textseam.errors import SetupError
from textseam.inference.backend import Tensors

REPOSITORY_FORMAT = 1
MANIFEST = "manifest.json"
TOKENIZER = "tokenizer.model"
WORD_VECTOR_CODES = "word_vector_codes.npy"
WORD_VECTOR_SCALES = "word_vector_scales.npy"
CONFIG = "config.pbtxt"
SETTINGS = "settings.json"
GRAPH = "model.onnx"
EXAMPLE = "example.safetensors"
KNOWN_ANSWER = "known_answer.safetensors"
VERSION_PARAMETER = "textseam_version"


def read_config(folder: Path) -> ModelConfig:
    return text_format.Parse((folder / CONFIG).read_text(encoding="utf-8"), ModelConfig())


@dataclass(frozen=True)
class StoredModel:
    folder: Path
    version: str
    """A digest of the trained weights. Triton's copy carries it as the parameter `textseam_version`."""

    @cached_property
    def config(self) -> ModelConfig:
        return read_config(self.folder)

    @cached_property
    def settings(self) -> dict[str, Any]:
        """What training chose on dev data, such as thresholds."""
        return dict(json.loads((self.folder / SETTINGS).read_text(encoding="utf-8")))

    @property
    def graph_file(self) -> Path:
        return self.folder / "1" / GRAPH

    @cached_property
    def _sequence_input(self) -> str | None:
        return next((spec.name for spec in self.config.input if spec.dims[0] == -1), None)

    def row_tokens(self, inputs: Tensors) -> int:
        """What one row costs against a token budget: its length, or 1 for a model of fixed shapes."""
        return inputs[self._sequence_input].shape[1] if self._sequence_input else 1

    def known_answer(self) -> tuple[Tensors, Tensors]:
        """Example inputs, and the outputs that they gave when the repository was built."""
        return load_file(self.folder / EXAMPLE), load_file(self.folder / KNOWN_ANSWER)


@dataclass(frozen=True)
class Repository:
    root: Path
    version: str
    device: str
    request_tokens: int
    """The most tokens that one request to the backend should carry."""
    models: dict[str, StoredModel]

    @staticmethod
    def open(root: Path) -> "Repository":
        try:
            manifest = json.loads((root / MANIFEST).read_text(encoding="utf-8"))
            stored_format = manifest["format"]
        except (OSError, ValueError, KeyError) as error:
            raise SetupError(
                f"{root} is not a built model repository; make one with `textseam build-repository DIR`"
            ) from error
        if stored_format != REPOSITORY_FORMAT:
            raise SetupError(
                f"the model repository {root} has format {stored_format}, and this textseam reads format "
                f"{REPOSITORY_FORMAT}; use the textseam that built it, or run `textseam build-repository` again"
            )
        models = {name: StoredModel(root / name, version) for name, version in manifest["models"].items()}
        if broken := [name for name, model in models.items() if not model.graph_file.is_file()]:
            raise SetupError(f"the model repository {root} lacks {', '.join(broken)}; build it again")
        return Repository(root, manifest["version"], manifest["device"], manifest["request_tokens"], models)

    def __getitem__(self, name: str) -> StoredModel:
        if name not in self.models:
            raise SetupError(f"the model repository {self.root} has no model {name}; build it again")
        return self.models[name]
