"""Refuses text with a NUL character, at which PyGObject would silently cut it off.

The typelib tells which functions and properties take text, so only those pay for the check.
"""

import types
from collections.abc import Iterable, Iterator
from typing import Any

from gi.repository import GObject

from ggml_gobject.classes import GGML


def check_texts(values: Iterable[object]) -> None:
    """Looks at the strings among `values`, and in their lists of strings."""
    for value in values:
        if isinstance(value, str):
            if "\0" in value:
                raise ValueError("The text holds a NUL character, at which it would be cut off")
        elif isinstance(value, list | tuple) and value and isinstance(value[0], str):
            check_texts(value)


class _Checked:
    """Stands for a function or method, and checks its arguments first."""

    def __init__(self, function: Any, is_method: bool) -> None:
        self.__wrapped__ = function
        self._is_method = is_method

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        is_bound = self._is_method and instance is not None
        return types.MethodType(self, instance) if is_bound else self

    def __call__(self, /, *args: object, **keywords: object) -> Any:
        check_texts((*args, *keywords.values()))
        return self.__wrapped__(*args, **keywords)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    @property
    def __doc__(self) -> str | None:  # type: ignore[override]
        return self.__wrapped__.__doc__


class _CheckedProps:
    """Stands for `props`, of a class or of an object."""

    def __init__(self, props: Any) -> None:
        vars(self)["_props"] = props

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        props = self._props.__get__(instance, owner)
        return props if instance is None else _CheckedProps(props)

    def __setattr__(self, name: str, value: object) -> None:
        check_texts([value])
        setattr(self._props, name, value)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._props, name)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._props)

    def __len__(self) -> int:
        return len(self._props)

    def __dir__(self) -> list[str]:
        return dir(self._props)


def _takes_text(function: Any) -> bool:
    for argument in function.get_arguments():
        # PyGObject 3.52 renamed the method.
        kind = (getattr(argument, "get_type_info", None) or argument.get_type)()
        if kind.get_tag_as_string() == "array":
            kind = kind.get_param_type(0)
        if kind.get_tag_as_string() == "utf8":
            return True
    return False


def _object_classes() -> list[Any]:
    members = (getattr(GGML, name) for name in dir(GGML) if name[0].isupper())
    return [cls for cls in members if isinstance(cls, type) and issubclass(cls, GObject.Object)]


def _inherited(cls: type, name: str) -> Any:
    return next(vars(base)[name] for base in cls.__mro__ if name in vars(base))


def guard_functions() -> None:
    """Call this before the overrides, which then build on the guarded functions."""
    for cls in _object_classes():
        for function in filter(_takes_text, cls.__info__.get_methods()):
            name = function.__name__
            setattr(cls, name, _Checked(getattr(cls, name), function.is_method()))


def guard_properties() -> None:
    """Call this after the overrides, some of which replace a constructor."""
    for cls in _object_classes():
        if any(
            spec.owner_type == cls.__gtype__
            and spec.value_type in (GObject.TYPE_STRING, GObject.TYPE_STRV)
            and spec.flags & GObject.ParamFlags.WRITABLE
            for spec in cls.list_properties()
        ):
            for name in ("__init__", "set_property", "set_properties"):
                setattr(cls, name, _Checked(getattr(cls, name), is_method=True))
            cls.props = _CheckedProps(_inherited(cls, "props"))
