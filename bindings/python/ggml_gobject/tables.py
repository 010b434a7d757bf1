"""Passes a mapping as a GHashTable without leaking it."""

from collections.abc import Iterable
from typing import Any

from ggml_gobject.nul import check_texts

_spare_lists: list[tuple[list[Any], list[Any]]] = []


class Table:
    """Use this in place of a dict wherever the library takes a GHashTable.

    PyGObject never drops the lists that it gets from keys() and values(), so a dict would keep
    every input of every run alive. These lists are emptied after the call, and used again.
    """

    def __init__(self, keys: Iterable[Any], values: Iterable[Any]) -> None:
        self._spare_lists = _spare_lists  # __del__ may run after the module is gone.
        try:
            self._keys, self._values = _spare_lists.pop()
        except IndexError:
            self._keys, self._values = [], []
        self._keys.extend(keys)
        self._values.extend(values)
        check_texts(self._keys)

    def __del__(self) -> None:
        self._keys.clear()
        self._values.clear()
        self._spare_lists.append((self._keys, self._values))

    def __len__(self) -> int:
        return len(self._keys)

    def keys(self) -> list[Any]:
        return self._keys

    def values(self) -> list[Any]:
        return self._values
