"""Paths and keywords for downloads and their cache."""

from collections.abc import Iterable
from typing import Any

from ggml_gobject.calls import Location, as_file, only_self, wrap_call
from ggml_gobject.classes import GGML, extend


def _init_download(
    self: Any,
    repository: str | None = None,
    *,
    revision: str | None = None,
    file_name: str | None = None,
    patterns: str | Iterable[str] | None = None,
    endpoint: str | None = None,
    token: str | None = None,
    cache_dir: Location | None = None,
    offline: bool | None = None,
) -> None:
    """What is left out comes from the environment."""
    properties = {
        "repository": repository,
        "revision": revision,
        "file_name": file_name,
        "patterns": [patterns] if isinstance(patterns, str) else patterns and list(patterns),
        "endpoint": endpoint,
        "token": token,
        "cache_dir": None if cache_dir is None else as_file(cache_dir),
        "offline": offline,
    }
    given = {name: value for name, value in properties.items() if value is not None}
    super(GGML.Download, self).__init__(**given)


def _init_cache(self: Any, folder: Location | None = None) -> None:
    """Without a folder, the cache that downloads use by default."""
    super(GGML.ModelCache, self).__init__(folder=None if folder is None else as_file(folder))


def _remove(self: Any, name: str) -> tuple[Any, str]:
    return (self, name)


extend("ModelCache", __init__=_init_cache)
wrap_call("ModelLoader", "detect_vision", only_self)
wrap_call("ModelCache", "list", only_self)
wrap_call("ModelCache", "remove", _remove)
extend("Download", __init__=_init_download)
wrap_call("Download", "fetch", only_self)
