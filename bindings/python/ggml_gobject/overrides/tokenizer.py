"""Keywords in place of the tokenizer's flags, and any integers as its ids."""

import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex

from gi.repository import Gio, GLib

from ggml_gobject.calls import call_blocking, wrap_call
from ggml_gobject.classes import GGML, Releasable, extends, introspected

_raw = introspected("Tokenizer")


def _encode_arguments(
    self: Any, text: str, *, parse_special: bool = False, add_special: bool = False
) -> tuple[Any, str, Any]:
    """Gives the ids of a text.

    With `parse_special`, the spelling of a special token becomes that token. With `add_special`,
    the tokens that the model expects around a text are added.
    """
    if not isinstance(text, str):
        raise TypeError(f"Expected a str, not {type(text).__name__}")
    flags = GGML.EncodeFlags.NONE
    if parse_special:
        flags |= GGML.EncodeFlags.PARSE_SPECIAL
    if add_special:
        flags |= GGML.EncodeFlags.ADD_SPECIAL
    return self, text, flags


def _decode_arguments(
    self: Any, ids: Iterable[SupportsIndex], *, skip_special: bool = False
) -> tuple[Any, list[int], Any]:
    """Gives the text of a list or array of ids."""
    flags = GGML.DecodeFlags.SKIP_SPECIAL if skip_special else GGML.DecodeFlags.NONE
    return self, list(map(operator.index, ids)), flags


# The blocking form of encode() is replaced again below.
wrap_call("Tokenizer", "encode", _encode_arguments, "encode_full")
wrap_call("Tokenizer", "decode", _decode_arguments, "decode_full")


@extends("Tokenizer")
class _Tokenizer(Releasable):
    def encode(
        self,
        text: str,
        cancellable: Gio.Cancellable | None = None,
        *,
        parse_special: bool = False,
        add_special: bool = False,
    ) -> list[int]:
        *_, flags = _encode_arguments(
            self, text, parse_special=parse_special, add_special=add_special
        )
        # As bytes, since a C string would end at the first NUL.
        data = GLib.Bytes.new(text.encode())
        ids: list[int] = call_blocking(
            _raw.encode_bytes, self, data, flags, cancellable=cancellable
        )
        return ids

    encode.__doc__ = _encode_arguments.__doc__
