"""GGML.ComputePlan: outputs in place of a graph, and arrays and numbers as inputs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from gi.repository import Gio, GObject

from ggml_gobject import arrays
from ggml_gobject.calls import call_blocking, only_self, wrap_call
from ggml_gobject.classes import GGML, Releasable, extends, introspected
from ggml_gobject.operands import as_tensor, is_untyped
from ggml_gobject.tables import Table

_c = introspected("ComputePlan")


def _as_graph(outputs: Any) -> GGML.ComputeGraph | None:
    if outputs is None or isinstance(outputs, GGML.ComputeGraph):
        return outputs
    if isinstance(outputs, GGML.Tensor):
        outputs = [outputs]
    if not isinstance(outputs, list | tuple):
        raise TypeError(f"Expected a graph, a tensor or a list of tensors, not {outputs!r}")
    return GGML.ComputeGraph.new([as_tensor(output) for output in outputs])


@extends("ComputeGraph")
class _ComputeGraph:
    def __new__(
        cls, outputs: GGML.Tensor | Sequence[GGML.Tensor] | None = None
    ) -> GGML.ComputeGraph:
        return _as_graph(outputs) or GObject.Object.__new__(cls)

    def __init__(self: Any, outputs: GGML.Tensor | Sequence[GGML.Tensor] | None = None) -> None:
        if outputs is None:
            super(GGML.ComputeGraph, self).__init__()


@extends("ComputePlan")
class _ComputePlan(Releasable):
    def __init__(
        self: Any,
        outputs: GGML.ComputeGraph | GGML.Tensor | Sequence[GGML.Tensor] | None = None,
        **properties: Any,
    ) -> None:
        """Takes a graph, or the outputs to make one from."""
        if outputs is not None and "graph" in properties:
            raise TypeError("Give either outputs or a graph, not both")
        properties["graph"] = _as_graph(properties.get("graph", outputs))
        super(GGML.ComputePlan, self).__init__(**properties)

    def count_computed_nodes(
        self, backend: str | None = None, cancellable: Gio.Cancellable | None = None
    ) -> int:
        return call_blocking(_c.count_computed_nodes, self, backend, cancellable=cancellable)


def _as_input(plan: GGML.ComputePlan, name: str, value: Any) -> GGML.Tensor:
    if value is None or isinstance(value, GGML.Tensor):
        return value
    if not hasattr(value, "__array__") and is_untyped(value):
        graph = plan.props.graph
        for declared in graph.get_inputs() if graph else []:
            if declared.get_name() == name:
                return arrays.from_python(value, declared.get_data_type())
    return arrays.from_numpy(value, copy=False)


def _with_inputs(
    self: GGML.ComputePlan, inputs: Mapping[str, Any] | None = None
) -> tuple[GGML.ComputePlan, Table]:
    """Runs the plan and gives its results.

    Inputs are tensors, arrays, which are borrowed until the run ends, or numbers and lists, which
    take the input's type.
    """
    inputs = {} if inputs is None else inputs
    if not isinstance(inputs, Mapping):
        raise TypeError(f"Expected a dict of inputs by name, not {type(inputs).__name__}")
    return self, Table(inputs, [_as_input(self, name, value) for name, value in inputs.items()])


wrap_call("ComputePlan", "compute", _with_inputs)
wrap_call("ComputePlan", "prepare", only_self)
wrap_call("ComputePlan", "explain", only_self, "explain_full")
wrap_call("ComputePlan", "list_steps", only_self)
