"""A program that has the wheel installed, and does not use it."""

import os
import sys


def find_traces():
    with open("/proc/self/maps") as maps:
        files = [line for line in maps if "ggml" in os.path.basename(line).lower()]
    modules = [name for name in sys.modules if "ggml" in name.lower()]
    return files + modules


assert "gi" not in sys.modules
assert find_traces() == ["_ggml_gobject_wheel"]

import gi
from gi.repository import Gio

assert Gio.File.new_for_path("/a/b").get_basename() == "b"
assert find_traces() == ["_ggml_gobject_wheel"]
assert "ggml" not in repr([sys.meta_path, gi.__loader__, gi.__spec__.loader])
assert "GI_TYPELIB_PATH" not in os.environ
