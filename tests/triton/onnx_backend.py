"""Stands in for Triton's native onnxruntime backend, which the pip wheel of Triton lacks.

It runs inside Triton, in Triton's own Python environment, and refuses the configs that the native one would.
"""

import json
from pathlib import Path

import numpy as np
import onnxruntime
import triton_python_backend_utils as triton

ONNX_TYPES = {
    "TYPE_FP16": "float16",
    "TYPE_FP32": "float",
    "TYPE_INT16": "int16",
    "TYPE_INT32": "int32",
    "TYPE_INT64": "int64",
    "TYPE_BOOL": "bool",
}


def check_tensors(specs, nodes):
    by_name = {node.name: node for node in nodes}
    if {spec["name"] for spec in specs} != set(by_name):
        raise ValueError(f"the config's tensors are not the graph's, {sorted(by_name)}")
    for spec in specs:
        name, node = spec["name"], by_name[spec["name"]]
        if spec.get("allow_ragged_batch"):
            raise ValueError(f"{name}: ragged batches need the native backend")
        if node.type != f"tensor({ONNX_TYPES[spec['data_type']]})":
            raise ValueError(f"{name}: the config has {spec['data_type']}, the graph {node.type}")
        configured = [-1, *map(int, spec["dims"])]
        actual = [size if isinstance(size, int) else -1 for size in node.shape]
        if len(configured) != len(actual) or any(a not in (-1, c) for c, a in zip(configured, actual, strict=True)):
            raise ValueError(f"{name}: the config has the shape {configured}, the graph {actual}")


class TritonPythonModel:
    def initialize(self, args):
        if int(np.__version__.split(".")[0]) >= 2:
            raise RuntimeError("this Triton's Python stub returns empty tensors under NumPy 2")
        config = json.loads(args["model_config"])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        graph = Path(triton.get_model_dir(), "model.onnx")
        self.session = onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
        check_tensors(config["input"], self.session.get_inputs())
        check_tensors(config["output"], self.session.get_outputs())
        self.inputs = [spec["name"] for spec in config["input"]]
        self.outputs = [spec["name"] for spec in config["output"]]

    def execute(self, requests):
        parts = {
            name: [triton.get_input_tensor_by_name(request, name).as_numpy() for request in requests]
            for name in self.inputs
        }
        try:
            results = self.session.run(self.outputs, {name: np.concatenate(rows) for name, rows in parts.items()})
        except Exception as error:  # as in the native backend, the whole batch fails
            return [triton.InferenceResponse(error=triton.TritonError(str(error))) for _ in requests]
        cuts = np.cumsum([len(rows) for rows in parts[self.inputs[0]]])[:-1]
        return [
            triton.InferenceResponse([triton.Tensor(*named) for named in zip(self.outputs, tensors, strict=True)])
            for tensors in zip(*(np.split(result, cuts) for result in results), strict=True)
        ]
