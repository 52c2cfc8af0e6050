"""Joining a trained head to the public trunk, and saving the result for a CPU or a GPU."""

import re
from pathlib import Path

import numpy as np
import onnx
from onnx import compose, numpy_helper

from textseam.repository.public_encoder import PublicEncoder
from textseam.repository.trunk import trunk_graph
from textseam.repository.weights import HALF_SUFFIX

TRUNK_OUTPUT = re.compile(r"states_(\d+)|token_pieces|token_positions")


def whole_graph(head_file: Path, encoder: PublicEncoder, half_precision: bool) -> onnx.ModelProto:
    """A head's inputs that are named like the trunk's outputs are fed by the trunk, inside one graph."""
    head = onnx.load(head_file)
    _restore_float32(head.graph)
    fed = [match for value in head.graph.input if (match := TRUNK_OUTPUT.fullmatch(value.name))]
    if not fed:
        return head

    trunk = trunk_graph(encoder, max(int(match[1] or 0) for match in fed))
    if half_precision:
        trunk = _in_half_precision(trunk)
    compose.add_prefix(trunk, "trunk/", rename_inputs=False, rename_outputs=False, inplace=True)
    fed_names = {match[0] for match in fed} | {"token_ids"}
    graph = onnx.helper.make_graph(
        [*trunk.graph.node, *head.graph.node],
        head.graph.name,
        [*trunk.graph.input, *(value for value in head.graph.input if value.name not in fed_names)],
        head.graph.output,
        [*trunk.graph.initializer, *head.graph.initializer],
    )
    return onnx.helper.make_model(graph, ir_version=trunk.ir_version, opset_imports=trunk.opset_import)


def has_encoder_layers(model: onnx.ModelProto) -> bool:
    return any(node.op_type == "Attention" for node in model.graph.node)


def _restore_float32(graph: onnx.GraphProto) -> None:
    for weight in graph.initializer:
        if weight.name.endswith(HALF_SUFFIX):
            restored = numpy_helper.to_array(weight).astype(np.float32)
            weight.CopyFrom(numpy_helper.from_array(restored, weight.name.removesuffix(HALF_SUFFIX)))
    for node in [node for node in graph.node if node.op_type == "Cast" and node.input[0].endswith(HALF_SUFFIX)]:
        graph.node.remove(node)


def _in_half_precision(trunk: onnx.ModelProto) -> onnx.ModelProto:
    """Only the trunk: it is nearly all of the cost, and the heads' masks and LSTMs are not safe in float16."""
    from onnxruntime.transformers.float16 import convert_float_to_float16
    from onnxruntime.transformers.onnx_model import OnnxModel

    halved: onnx.ModelProto = convert_float_to_float16(trunk, keep_io_types=True)
    OnnxModel(halved).topological_sort()
    return halved


def save_graph(model: onnx.ModelProto, path: Path) -> None:
    path.parent.mkdir()
    # ONNX Runtime maps external weights into memory, so embedding rows that no text uses cost none.
    onnx.save(model, path, save_as_external_data=True, location="weights.data", size_threshold=1 << 16)
    for file in path.parent.iterdir():
        file.chmod(0o644)  # onnx leaves its data file private, and Triton may run as another user
