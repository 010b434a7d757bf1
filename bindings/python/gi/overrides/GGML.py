"""PyGObject loads this on `from gi.repository import GGML`."""

# This loads the library from its run path, where introspection alone might not find it.
import _ggml_gobject  # noqa: F401
from ggml_gobject import overrides

overrides.install()

from ggml_gobject.overrides.streams import ReplyStream

__all__ = ["ReplyStream"]
