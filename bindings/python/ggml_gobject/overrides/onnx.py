"""GGML.OnnxModel: paths, and arrays and lists as inputs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ggml_gobject import arrays
from ggml_gobject.calls import from_path, wrap_call
from ggml_gobject.classes import GGML, Releasable, extends
from ggml_gobject.operands import is_untyped
from ggml_gobject.tables import Table


@extends("OnnxModel")
class _OnnxModel(Releasable):
    pass


def _as_input(model: GGML.OnnxModel, name: str, value: Any) -> GGML.Tensor:
    if value is None or isinstance(value, GGML.Tensor):
        return value
    if not hasattr(value, "__array__") and is_untyped(value) and name in model.get_input_names():
        data_type = model.get_data_type(name)
        if data_type != GGML.DataType.INVALID:
            return arrays.from_python(value, data_type)
    return arrays.from_numpy(value, copy=False)


def _with_inputs(
    self: GGML.OnnxModel, inputs: Mapping[str, Any] | None = None
) -> tuple[GGML.OnnxModel, Table]:
    """Inputs are tensors, arrays, which are borrowed until the call ends, or numbers and lists,
    which take the input's type.
    """
    inputs = inputs or {}
    return self, Table(inputs, [_as_input(self, name, value) for name, value in inputs.items()])


wrap_call("OnnxModel", "load", from_path)
wrap_call("OnnxModel", "compute", _with_inputs)
wrap_call("OnnxModel", "prepare_plan", _with_inputs)
