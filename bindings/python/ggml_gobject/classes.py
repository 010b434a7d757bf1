"""Adds members to introspected classes.

PyGObject's own `override` replaces a class by one subclass. Extending in place lets several
topics share a class, and reaches the subclasses that are written in C.
"""

import functools
import types
from collections.abc import Callable
from typing import Any, Self, TypeVar

from gi.module import get_introspection_module

GGML: Any = get_introspection_module("GGML")

_T = TypeVar("_T", bound=type)

_CLASS_BOOKKEEPING = {
    "__dict__",
    "__doc__",
    "__firstlineno__",
    "__module__",
    "__static_attributes__",
    "__weakref__",
}


@functools.cache
def introspected(class_name: str) -> Any:
    """The functions of a class as the typelib has them, whatever has replaced them since."""
    cls = getattr(GGML, class_name, object)
    return types.SimpleNamespace(
        **{name: getattr(cls, name) for name in vars(cls) if name[0] != "_"}
    )


def extend(class_name: str, **members: object) -> None:
    """Sets members of a class, unless the library was built without it."""
    if hasattr(GGML, class_name):
        introspected(class_name)
        for name, member in members.items():
            setattr(getattr(GGML, class_name), name, member)
            # Python's own errors about arguments give this name.
            function = member.__func__ if isinstance(member, staticmethod) else member
            if isinstance(function, types.FunctionType):
                function.__name__, function.__qualname__ = name, f"{class_name}.{name}"


def extends(class_name: str) -> Callable[[_T], _T]:
    """A class decorator that gives the members of the class and its bases to GGML.class_name."""

    def decorate(mixin: _T) -> _T:
        for base in reversed(mixin.__mro__[:-1]):
            members = {k: v for k, v in vars(base).items() if k not in _CLASS_BOOKKEEPING}
            extend(class_name, **members)
        return mixin

    return decorate


def expose(class_name: str, *names: str) -> None:
    """Makes `get_name()` readable as `name`."""
    functions = introspected(class_name)
    extend(class_name, **{name: property(getattr(functions, f"get_{name}")) for name in names})


def wrap_vfunc(cls: type, name: str, wrap: Callable[..., Any], *arguments: Any) -> None:
    """For `__init_subclass__`: replaces the virtual function `name`, if the subclass has one."""
    # The classes that PyGObject makes for subclasses in C have an __info__ of their own.
    if name in vars(cls) and "__info__" not in vars(cls):
        setattr(cls, name, wrap(vars(cls)[name], *arguments))


class Releasable:
    """A base for `extends`: the end of a `with` block calls `release()`."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self: Any, *exception: object) -> None:
        self.release()
