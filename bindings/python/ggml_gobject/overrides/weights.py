"""Weight files as mappings, and plain Python values as their metadata."""

import numbers
from collections.abc import Iterator, Mapping
from typing import Any

from gi.repository import Gio, GLib

from ggml_gobject.calls import Location, as_file, wrap_call
from ggml_gobject.classes import GGML, Releasable, extends, introspected
from ggml_gobject.errors import error
from ggml_gobject.operands import as_tensor

_NUMPY_TYPES = {"b1": "BOOL", "f2": "F32", "f4": "F32", "f8": "F64"} | {
    f"{kind}{size}": f"{kind.upper()}{8 * size}" for kind in "iu" for size in (1, 2, 4, 8)
}
_INTEGER_RANGES = {
    "u": range(2**32),
    "i": range(-(2**31), 2**31),
    "x": range(-(2**63), 2**63),
    "t": range(2**64),
}
_MAX_DEPTH = 16

_writer = introspected("WeightWriter")


class _Metadata(Mapping[str, Any]):
    """Unpacks a value only when it is asked for: a vocabulary is large."""

    def __init__(self, file: Any) -> None:
        self._file = file

    def __getitem__(self, key: str) -> Any:
        value = self._file.get_metadata(key)
        if value is None:
            raise KeyError(key)
        return value.get_strv() if value.get_type_string() == "as" else value.unpack()

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and self._file.get_metadata(key) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self._file.get_metadata_keys())

    def __len__(self) -> int:
        return len(self._file.get_metadata_keys())


@extends("WeightFile")
class _WeightFile:
    @property
    def metadata(self) -> Mapping[str, Any]:
        """The metadata as Python values."""
        return _Metadata(self)

    def keys(self: Any) -> list[str]:
        return self.get_tensor_names()

    def values(self: Any) -> list[GGML.Tensor]:
        return [self.get_tensor(name) for name in self]

    def items(self: Any) -> list[tuple[str, GGML.Tensor]]:
        return [(name, self.get_tensor(name)) for name in self]

    def __len__(self: Any) -> int:
        return len(self.get_tensor_names())

    def __bool__(self) -> bool:
        return True

    def __getitem__(self: Any, name: str) -> GGML.Tensor:
        # Listing the names first lets a released file raise its own error.
        if name not in self and name not in self.get_tensor_names():
            raise KeyError(name)
        return self.get_tensor(name)

    def __contains__(self: Any, name: object) -> bool:
        return isinstance(name, str) and self.has_tensor(name)

    def __iter__(self: Any) -> Iterator[str]:
        return iter(self.get_tensor_names())


def _element_type(values: list[Any], integer_types: str) -> str | None:
    """The variant type that holds all of `values`, if they are scalars of one kind."""
    if all(isinstance(value, str) for value in values):
        return "s"
    if all(isinstance(value, bool) for value in values):
        return "b"
    if all(isinstance(value, numbers.Integral) for value in values):
        ends = int(min(values)), int(max(values))
        return next((t for t in integer_types if all(n in _INTEGER_RANGES[t] for n in ends)), None)
    return "d" if all(isinstance(value, numbers.Real) for value in values) else None


def _as_variant(value: Any, depth: int = 0) -> GLib.Variant:
    """Integers get the types that llama.cpp expects: U32 alone, and I32 in a list."""
    if isinstance(value, GLib.Variant):
        return value
    if isinstance(value, bytes):
        return GLib.Variant("ay", value)
    if hasattr(value, "tolist"):
        value = value.tolist()

    is_list = isinstance(value, list | tuple)
    values = list(value) if is_list else [value]
    element = _element_type(values, "ixt" if is_list else "uixt")
    if element == "s" and any("\0" in text for text in values):
        raise error(GGML.Error.TYPE, "Give text with a NUL as bytes, with the type STRING")
    if element is not None:
        return GLib.Variant("a" + element, values) if is_list else GLib.Variant(element, value)
    if is_list and depth < _MAX_DEPTH:
        return GLib.Variant("av", [_as_variant(inner, depth + 1) for inner in values])
    raise error(GGML.Error.TYPE, f"This {type(value).__name__} cannot be stored as metadata")


@extends("WeightWriter")
class _WeightWriter(Releasable):
    def add_tensor(self, name: str, tensor: Any) -> None:
        """Takes a tensor or an array."""
        _writer.add_tensor(self, name, as_tensor(tensor))

    def set_metadata(self, key: str, value: Any, type: Any = None) -> None:
        """Takes a GLib.Variant, a Python value, or a NumPy one, which keeps its type."""
        if type is None:
            dtype = value.dtype.str[1:] if hasattr(value, "dtype") else ""
            type = getattr(GGML.MetadataType, _NUMPY_TYPES.get(dtype, "NONE"))
        _writer.set_metadata_as(self, key, _as_variant(value), type)


def _load_full(path: Location, flags: Any) -> tuple[Gio.File, Any]:
    """Takes a path or a Gio.File, and GGML.WeightFileFlags."""
    return as_file(path), flags


def _save(self: Any, path: Location) -> tuple[Any, Gio.File]:
    """Takes a path or a Gio.File."""
    return self, as_file(path)


wrap_call("WeightFile", "load_full", _load_full)
wrap_call("WeightWriter", "save", _save)
