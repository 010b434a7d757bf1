"""PyGObject loads this on `from gi.repository import GGML`."""

from ggml_gobject import overrides

overrides.install()

from ggml_gobject.overrides.streams import ReplyStream

__all__ = ["ReplyStream"]
