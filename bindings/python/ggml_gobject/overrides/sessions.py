"""Paths for saved sessions and adapters."""

from typing import Any

from ggml_gobject.calls import Location, as_file, only_self, wrap_call
from ggml_gobject.classes import GGML, Releasable, extend, extends, introspected


def _load(model: GGML.LanguageModel, path: Location) -> tuple[Any, ...]:
    """Takes a path or a Gio.File."""
    return model, as_file(path)


def _save(self: Any, path: Location) -> tuple[Any, ...]:
    """Takes a path or a Gio.File."""
    return self, as_file(path)


def _add_adapter(self: Any, adapter: GGML.Adapter, scale: float = 1) -> Any:
    """At the strength that it was trained with, unless told otherwise."""
    return introspected("Session").add_adapter(self, adapter, scale)


extends("Adapter")(Releasable)
extend("Session", add_adapter=_add_adapter)
wrap_call("Adapter", "load", _load)
wrap_call("Session", "load", _load)
wrap_call("Session", "save", _save)
wrap_call("Session", "copy", only_self)
