"""Shows PyGObject where the wheel's typelib and override are.

`gi.require_version()` comes before any code of ours, so a .pth file imports this module whenever
Python starts. Hence it imports nothing new, and only waits for `import gi`.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

_HERE = os.path.dirname(__file__)
_LIBRARIES = os.path.join(_HERE, ".ggml_gobject.mesonpy.libs")


def _add_paths(gi: "Any") -> None:
    folder = os.path.join(_HERE, "ggml_gobject", "gi")
    gi.__path__.append(folder)
    if "gi.overrides" in sys.modules:
        gi.overrides.__path__.append(os.path.join(folder, "overrides"))
    _add_typelib(gi)


def _add_typelib(gi: "Any") -> None:
    folder = os.path.join(_LIBRARIES, "girepository-1.0")
    if hasattr(gi.Repository, "prepend_search_path"):
        gi.Repository.get_default().prepend_search_path(folder)
        return

    # An older PyGObject has only the variable, which is read once, when the repository is made.
    before = os.environ.get("GI_TYPELIB_PATH")
    os.environ["GI_TYPELIB_PATH"] = folder + os.pathsep + before if before else folder
    try:
        gi.Repository.get_default()
    finally:
        if before is None:
            del os.environ["GI_TYPELIB_PATH"]
        else:
            os.environ["GI_TYPELIB_PATH"] = before


class _Loader:
    """Stands in for gi's own loader, until that is asked to run the package."""

    def __init__(self, loader: "Any") -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> "Any":
        return getattr(self._loader, name)

    def exec_module(self, gi: "Any") -> None:
        gi.__loader__ = gi.__spec__.loader = self._loader
        self._loader.exec_module(gi)
        if _Finder in sys.meta_path:
            sys.meta_path.remove(_Finder)
        if hasattr(gi, "Repository"):
            _add_paths(gi)


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: "Sequence[str] | None" = None, target: "ModuleType | None" = None
    ) -> "ModuleSpec | None":
        if name != "gi":
            return None
        for finder in sys.meta_path[sys.meta_path.index(_Finder) + 1 :]:
            spec: Any = hasattr(finder, "find_spec") and finder.find_spec(name, path, target)
            if spec and spec.loader:
                spec.loader = _Loader(spec.loader)
                return spec
        return None


def run_command() -> None:
    """The `ggml-gobject` command, which has to lie beside the library."""
    import signal

    # Python ignores these, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(os.path.join(_LIBRARIES, "ggml-gobject"), sys.argv)


if "gi" in sys.modules:
    _add_paths(sys.modules["gi"])
else:
    sys.meta_path.insert(0, _Finder)
