"""Exporting a trained module as stored weights: its ONNX graph, Triton config, settings and an example."""

import io
import json
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from google.protobuf import text_format
from onnx import numpy_helper
from safetensors.numpy import save
from tritonclient.grpc.model_config_pb2 import DataType, ModelConfig

from textseam.arrays import Array
from textseam.inference.backend import Tensors
from textseam.inference.repository import CONFIG, EXAMPLE, GRAPH, SETTINGS
from textseam.repository.graphs import TRUNK_OUTPUT
from textseam.repository.weights import HALF_SUFFIX, WEIGHTS_FORMAT

PARITY_TOLERANCE = 1e-3
_TRITON_TYPES = {
    "float16": "TYPE_FP16",
    "float32": "TYPE_FP32",
    "int16": "TYPE_INT16",
    "int32": "TYPE_INT32",
    "int64": "TYPE_INT64",
    "bool": "TYPE_BOOL",
}
_SMALLEST_HALVED = 256
_MAX_QUEUED_REQUESTS = 1024

VariableAxes = Mapping[str, Mapping[int, str]]


def write_settings(folder: Path, settings: Mapping[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / SETTINGS).write_text(
        json.dumps({**settings, "format": WEIGHTS_FORMAT}, indent=2) + "\n", encoding="utf-8"
    )


def export_model(
    module: torch.nn.Module,
    folder: Path,
    *,
    example: Tensors,
    outputs: Sequence[str],
    variable_axes: VariableAxes | None = None,
    max_batch_size: int,
    settings: Mapping[str, Any] | None = None,
) -> None:
    """Write `folder`, whose name is the model's, and check that the graph agrees with the module.

    `example` holds the arguments of `forward` in order, with few rows because it is stored. Those named
    like outputs of the trunk (`states_4`, `token_pieces`, `token_positions`) are fed by the trunk once the
    repository is built; such a model must also have `token_ids` in its example, whether it takes them or not.
    Axis 0 of every tensor is the batch, and the graph must accept all-zero inputs, which warm it up.
    """
    axes = variable_axes or {}
    module.eval()
    with torch.no_grad():  # weights are stored as float16, so round them before comparing
        for weight in module.state_dict().values():
            if weight.is_floating_point() and weight.numel() >= _SMALLEST_HALVED:
                weight.copy_(weight.half())
    graph, results = _trace(module, example, outputs, axes)
    served = {name: np.ascontiguousarray(value) for name, value in example.items() if not TRUNK_OUTPUT.fullmatch(name)}
    if len(served) < len(example):
        axes = {**axes, "token_ids": {1: "length"}}

    folder.mkdir(parents=True, exist_ok=True)
    (folder / GRAPH).write_bytes(graph)
    (folder / EXAMPLE).write_bytes(save(served))
    config = _config(folder.name, served, results, axes, max_batch_size)
    (folder / CONFIG).write_text(
        text_format.MessageToString(config, use_short_repeated_primitives=True), encoding="utf-8"
    )
    write_settings(folder, settings or {})


def _trace(
    module: torch.nn.Module, example: Tensors, outputs: Sequence[str], axes: VariableAxes
) -> tuple[bytes, Tensors]:
    code = module.forward.__code__
    names = [name for name in example if name != "token_ids" or name in code.co_varnames[: code.co_argcount]]
    arguments = tuple(torch.from_numpy(np.array(example[name])) for name in names)
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        # The tracing exporter keeps ONNX's fused LSTM operator, and sequences of any length.
        torch.onnx.export(
            module,
            arguments,
            buffer,  # type: ignore[arg-type]
            input_names=names,
            output_names=list(outputs),
            dynamic_axes={name: {0: "batch", **axes.get(name, {})} for name in [*names, *outputs]},
            opset_version=17,
            dynamo=False,
        )
        expected = module(*arguments)
    model = onnx.load_from_string(buffer.getvalue())
    _store_as_float16(model.graph)
    graph = model.SerializeToString()

    session = onnxruntime.InferenceSession(graph)
    if unused := set(names) - {value.name for value in session.get_inputs()} - {"token_ids"}:
        raise ValueError(f"the graph ignores its inputs {sorted(unused)}")
    results = session.run(list(outputs), {value.name: example[value.name] for value in session.get_inputs()})
    for result, wanted in zip(results, expected if isinstance(expected, tuple) else [expected], strict=True):
        np.testing.assert_allclose(result, wanted.numpy(), rtol=PARITY_TOLERANCE, atol=PARITY_TOLERANCE)
    return graph, dict(zip(outputs, results, strict=True))


def _store_as_float16(graph: onnx.GraphProto) -> None:
    for weight in graph.initializer:
        value = numpy_helper.to_array(weight)
        if value.dtype == np.float32 and value.size >= _SMALLEST_HALVED:
            stored_name = weight.name + HALF_SUFFIX
            graph.node.insert(0, onnx.helper.make_node("Cast", [stored_name], [weight.name], to=onnx.TensorProto.FLOAT))
            weight.CopyFrom(numpy_helper.from_array(value.astype(np.float16), stored_name))
    for node in graph.node:
        node.doc_string = ""  # the tracer's stack traces hold paths of the training machine


def _config(name: str, inputs: Tensors, outputs: Tensors, axes: VariableAxes, max_batch_size: int) -> ModelConfig:
    def spec(tensor: str, value: Array) -> dict[str, Any]:
        if value.ndim < 2:
            raise ValueError(f"{tensor} needs an axis besides the batch")
        dims = [-1 if axis in axes.get(tensor, {}) else value.shape[axis] for axis in range(1, value.ndim)]
        return {"name": tensor, "data_type": DataType.Value(_TRITON_TYPES[value.dtype.name]), "dims": dims}

    config = ModelConfig(
        name=name,
        backend="onnxruntime",
        max_batch_size=max_batch_size,
        input=[spec(*item) for item in inputs.items()],
        output=[spec(*item) for item in outputs.items()],
    )
    # Level 1 is for live streams and health checks.
    config.dynamic_batching.priority_levels = config.dynamic_batching.default_priority_level = 2
    config.dynamic_batching.default_queue_policy.max_queue_size = _MAX_QUEUED_REQUESTS
    warm_up = config.model_warmup.add(name="example_shape", batch_size=1)
    for tensor in config.input:
        warm_up.inputs[tensor.name].data_type = tensor.data_type
        warm_up.inputs[tensor.name].dims.extend(inputs[tensor.name].shape[1:])
        warm_up.inputs[tensor.name].zero_data = True
    return config
