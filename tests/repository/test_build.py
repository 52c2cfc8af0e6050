import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
from tritonclient.grpc.model_config_pb2 import ModelInstanceGroup

from textseam.errors import SetupError
from textseam.inference.repository import Repository
from textseam.repository import build, graphs, weights
from textseam.repository.public_encoder import PublicEncoder


@pytest.fixture
def few_models(tmp_path, monkeypatch):
    """Only two of the shipped models, so that a build is quick."""
    for name in ("encoder", "relation_cnn"):
        shutil.copytree(weights.shipped_weights() / name, tmp_path / "weights" / name)
    monkeypatch.setattr(weights, "shipped_weights", lambda: tmp_path / "weights")
    return tmp_path / "weights"


def test_an_interrupted_build_leaves_nothing_and_concurrent_ones_agree(few_models, tmp_path, monkeypatch):
    root = tmp_path / "repository"
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(graphs, "whole_graph", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        build.build_repository(root)
    assert not root.exists()
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: build.build_repository(root), range(2))
    assert first == second
    assert set(first.models) == {"encoder", "relation_cnn"}
    assert not list(tmp_path.glob(".repository.building-*"))


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(SetupError, match="already holds other files"):
        build.build_repository(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_every_gpu_graph_loads_and_is_close_to_the_cpu_one(repository, tmp_path):
    built = build.build_repository(tmp_path / "gpu", device="gpu")
    assert built.models.keys() == repository.models.keys()
    graph = onnx.load(built["encoder"].graph_file, load_external_data=False).graph
    assert any(weight.data_type == onnx.TensorProto.FLOAT16 for weight in graph.initializer)
    for name, model in built.models.items():
        assert model.config.instance_group[0].kind == ModelInstanceGroup.KIND_GPU
        for output, value in model.known_answer()[1].items():
            wanted = repository[name].known_answer()[1][output].astype(float)
            assert np.linalg.norm(value - wanted) <= 0.02 * np.linalg.norm(wanted), (name, output)


def test_a_cpu_triton_is_asked_for_small_batches_of_encoder_layers_only(few_models, tmp_path):
    built = build.build_repository(tmp_path / "repository")
    sizes = {name: list(model.config.dynamic_batching.preferred_batch_size) for name, model in built.models.items()}
    assert sizes == {"encoder": [4], "relation_cnn": []}


def test_unknown_formats_are_refused(few_models, tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(SetupError, match="has format 99"):
        Repository.open(tmp_path)
    (few_models / "encoder" / "settings.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(SetupError, match="has weights format 99"):
        build.build_repository(tmp_path / "repository")


def test_a_failed_download_says_what_to_do(monkeypatch, tmp_path):
    def offline(*_):
        raise OSError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    with pytest.raises(SetupError, match="set TEXTSEAM_ENCODER"):
        PublicEncoder.fetch("some/model")
    with pytest.raises(SetupError, match=r"has no model\.safetensors"):
        PublicEncoder.fetch(str(tmp_path))
