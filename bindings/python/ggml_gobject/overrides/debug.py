"""Tracers, profiles and DOT: attributes, paths and default tolerances."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from gi.repository import GObject

from ggml_gobject.calls import Location, as_file, only_self, wrap_call
from ggml_gobject.classes import GGML, Releasable, expose, extends


def _as_globs(globs: str | Iterable[str] | None) -> list[str]:
    return [globs] if isinstance(globs, str) else list(globs or [])


class _Printable:
    def __str__(self: Any) -> str:
        return str(self.to_string()).rstrip("\n")


@extends("Tracer")
class _Tracer(Releasable, _Printable):
    def __init__(
        self: Any,
        plan: GGML.ComputePlan | None = None,
        globs: str | Iterable[str] | None = None,
        *,
        keep: str | Iterable[str] | None = None,
        stop_on_non_finite: bool = False,
    ) -> None:
        """`globs` and `keep` each take one glob or several."""
        GObject.Object.__init__(
            self,
            plan=plan,
            globs=_as_globs(globs),
            keep=_as_globs(keep),
            stop_on_non_finite=stop_on_non_finite,
        )

    def __iter__(self: Any) -> Iterator[GGML.TracedNode]:
        return iter(self.get_nodes())

    def __contains__(self: Any, name: object) -> bool:
        return isinstance(name, str) and self.find(name) is not None

    def __getitem__(self: Any, name: str) -> GGML.TracedNode:
        node = self.find(name)
        if node is None:
            raise KeyError(name)
        return node


@extends("TracedNode")
class _TracedNode(_Printable):
    @property
    def shape(self: Any) -> tuple[int, ...]:
        return tuple(self.get_shape())

    @property
    def inputs(self: Any) -> list[tuple[str, tuple[int, ...]]]:
        """The name and shape of each operand."""
        names = self.get_input_names()
        return [(name, tuple(self.get_input_shape(i))) for i, name in enumerate(names)]

    @property
    def value(self: Any) -> GGML.Tensor | None:
        """All the elements, if the tracer kept them."""
        return self.dup_value()


def _save(self: Any, path: Location) -> tuple[Any, ...]:
    """Takes a path or a Gio.File."""
    return self, as_file(path)


def _compare(
    self: Any, path: Location, *, rtol: float = 1e-3, atol: float = 1e-3
) -> tuple[Any, ...]:
    """Takes a path or a Gio.File, and tolerances as numpy.isclose does."""
    return self, as_file(path), rtol, atol


def _collect(plan: GGML.ComputePlan) -> tuple[Any, ...]:
    return (plan,)


for _name in ("Comparison", "Profile"):
    extends(_name)(_Printable)

expose("Tracer", "nodes")
expose("TracedNode", "name", "operation", "data_type", "elided_values")
expose("TracedNode", "sum", "minimum", "maximum", "n_non_finite")
expose("Comparison", "first_divergent", "difference", "compared", "missing")
expose("Profile", "nodes", "operations", "nanoseconds")
expose("ProfileEntry", "name", "operation", "nanoseconds", "n_tiles")

wrap_call("Tracer", "save", _save)
wrap_call("Tracer", "compare", _compare)
wrap_call("Profile", "collect", _collect)
wrap_call("Profile", "save", _save)
wrap_call("ComputeGraph", "to_dot", only_self)
