"""Writes small ONNX models, and compares them with onnxruntime."""

import numpy as np
import pytest
from gi.repository import GGML

onnx = pytest.importorskip("onnx")


class Net:
    def __init__(self, opset=17, **inputs):
        """Each input is a shape, which is F32, or a NumPy type and a shape."""
        self.opset = opset
        self.nodes = []
        self.weights = []
        self.random = np.random.default_rng(0)
        self.inputs = []
        for name, spec in inputs.items():
            dtype, shape = spec if isinstance(spec, tuple) else (np.float32, spec)
            code = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
            self.inputs.append(onnx.helper.make_tensor_value_info(name, code, shape))

    def constant(self, values, dtype=np.float32):
        name = f"weight{len(self.weights)}"
        self.weights.append(onnx.numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def ints(self, values):
        return self.constant(values, np.int64)

    def weight(self, *shape):
        return self.constant(self.random.normal(size=shape) / np.prod(shape[1:]) ** 0.5)

    def op(self, operator, *inputs, **attributes):
        name = f"{operator}{len(self.nodes)}"
        self.nodes.append(onnx.helper.make_node(operator, inputs, [name], **attributes))
        return name

    def save(self, path, *outputs, **options):
        ports = [onnx.helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = onnx.helper.make_graph(self.nodes, "net", self.inputs, ports, self.weights)
        opsets = [onnx.helper.make_opsetid("", self.opset)]
        domains = {node.domain for node in self.nodes} & {"com.microsoft"}
        opsets += [onnx.helper.make_opsetid(domain, 1) for domain in domains]
        onnx.save(
            onnx.helper.make_model(graph, opset_imports=opsets, ir_version=8), path, **options
        )
        return path


def noise(*shape):
    return np.random.default_rng(1).normal(size=shape).astype(np.float32)


def agree(path, *input_sets, tolerance=1e-4):
    """Checks each set of inputs against onnxruntime, and gives the operations of the last plan."""
    runtime = pytest.importorskip("onnxruntime")
    options = runtime.SessionOptions()
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = runtime.InferenceSession(str(path), options)
    with GGML.OnnxModel.load(path) as model:
        for inputs in input_sets:
            for result, wanted in zip(
                model.compute(inputs), session.run(None, inputs), strict=True
            ):
                np.testing.assert_allclose(
                    result.numpy(), wanted, tolerance, tolerance, strict=True
                )
        graph = model.prepare_plan(input_sets[-1]).get_graph()
        return [node.get_operation() for node in graph.get_nodes()]
