"""PyGObject loads this on `from gi.repository import GGML`."""

from ggml_gobject import overrides

overrides.install()

__all__: list[str] = []
