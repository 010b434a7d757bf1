"""Keywords in place of the tokenizer's flags, any integers as its ids, and offsets into a str."""

import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex

from gi.repository import Gio, GLib

from ggml_gobject.calls import call_blocking, wrap_call
from ggml_gobject.classes import GGML, Releasable, expose, extends, introspected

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


def _tokenize_arguments(
    self: Any,
    text: str,
    pair: str | None = None,
    *,
    max_tokens: int | None = None,
    parse_special: bool = False,
    add_special: bool = False,
    unit: GGML.TextUnit = GGML.TextUnit.CHARACTER,
) -> tuple[Any, str, str | None, int, Any, Any]:
    """Gives the tokens of a text or a pair of texts, with their types and offsets.

    Tokens past `max_tokens` are taken from the longer text first.
    """
    *_, flags = _encode_arguments(self, text, parse_special=parse_special, add_special=add_special)
    if max_tokens is not None and max_tokens < 1:
        raise ValueError(f"max_tokens must be positive or None, not {max_tokens}")
    return self, text, pair, max_tokens or 0, flags, unit


def _split_arguments(
    self: Any,
    text: str,
    max_tokens: int,
    *,
    overlap: int | None = None,
    unit: GGML.TextUnit = GGML.TextUnit.CHARACTER,
) -> tuple[Any, str, int, int, Any]:
    """Cuts a text into pieces of at most `max_tokens`, special tokens included.

    Each piece repeats up to `overlap` tokens of the one before it, by default an eighth.
    """
    return self, text, max_tokens, -1 if overlap is None else overlap, unit


wrap_call("Tokenizer", "tokenize", _tokenize_arguments)
wrap_call("Tokenizer", "split", _split_arguments)
expose("Tokenization", "ids", "type_ids", "sequence_ids", "word_ids", "n_truncated")
expose("TextSpan", "text", "start", "end")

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


@extends("Tokenization")
class _Tokenization:
    @property
    def offsets(self: Any) -> list[tuple[int, int]]:
        """The start and end of each token, which slice its text."""
        flat = self.get_offsets()
        return list(zip(flat[::2], flat[1::2], strict=True))
