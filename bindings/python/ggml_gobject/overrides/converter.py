"""Paths for the model converter."""

from typing import Any

from gi.repository import GGML, Gio

from ggml_gobject.calls import Location, as_file, wrap_call
from ggml_gobject.classes import extend


def _init(
    self: Any,
    file: Location | None = None,
    weight_type: Any = None,
    weight_mix: Any = None,
    *,
    text_only: bool = False,
) -> None:
    if isinstance(weight_type, GGML.WeightMix):
        weight_type, weight_mix = None, weight_type
    super(GGML.ModelConverter, self).__init__(
        file=file and as_file(file),
        weight_type=weight_type or GGML.DataType.INVALID,
        weight_mix=weight_mix or GGML.WeightMix.NONE,
        text_only=text_only,
    )


def _save(self: Any, file: Location) -> tuple[Any, Gio.File]:
    """Takes a path or a Gio.File."""
    return self, as_file(file)


extend("ModelConverter", __init__=_init)
wrap_call("ModelConverter", "save", _save)
