"""Failures that the override finds before the library can, in the library's domain."""

from gi.repository import GLib

from ggml_gobject.classes import GGML


class TensorIndexError(GLib.Error, IndexError):
    """Caught as the library's errors are, and as Python's sequences raise it."""


def error(code: GGML.Error, message: str, kind: type[GLib.Error] = GLib.Error) -> GLib.Error:
    return kind(message, GLib.quark_to_string(GGML.error_quark()), int(code))
