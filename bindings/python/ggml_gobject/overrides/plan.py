"""GGML.ComputePlan: arrays and numbers as inputs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from gi.repository import Gio

from ggml_gobject import arrays
from ggml_gobject.calls import call_blocking, only_self, wrap_call
from ggml_gobject.classes import GGML, Releasable, extends, introspected
from ggml_gobject.operands import is_untyped
from ggml_gobject.tables import Table

_c = introspected("ComputePlan")


@extends("ComputePlan")
class _ComputePlan(Releasable):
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
    inputs = inputs or {}
    return self, Table(inputs, [_as_input(self, name, value) for name, value in inputs.items()])


wrap_call("ComputePlan", "compute", _with_inputs)
wrap_call("ComputePlan", "prepare", only_self)
wrap_call("ComputePlan", "explain", only_self, "explain_full")
wrap_call("ComputePlan", "list_steps", only_self)
