"""Checks that each layer includes only those below it, as docs/architecture.md lays them out."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ENGINE = Path("subprojects/engine")
LIBRARY = Path("ggml-gobject")

# Each row may use the rows before it. Layers in one row may not use each other.
ENGINE_ROWS = [["base"], ["runtime"], ["graph"], ["kernels"], ["ops"], ["backends"], ["plan"]]
LIBRARY_ROWS = [["core"], ["formats"], ["text"], ["models", "debug", "hub"]]
CLIENTS = [LIBRARY / "cli", Path("bindings"), Path("examples")]

RANKS = {
    folder: rank
    for rank, row in enumerate(
        [[ENGINE / name for name in row] for row in ENGINE_ROWS]
        + [[LIBRARY / name for name in row] for row in LIBRARY_ROWS]
        + [CLIENTS]
    )
    for folder in row
}


def find_layer(path: Path) -> Path | None:
    return next((folder for folder in path.parents if folder in RANKS), None)


def resolve(source: Path, name: str) -> Path | None:
    """The project's file that an #include names, or None for a generated or a foreign one."""
    places = (Path(os.path.normpath(base / name)) for base in (source.parent, Path(), ENGINE))
    return next((place for place in places if place.is_file()), None)


def judge(source: Path, layer: Path, name: str) -> str | None:
    if ENGINE in layer.parents and re.match(r"glib|gio|gmodule", name):
        return "the engine has no GLib"
    if name.startswith("libsoup") and LIBRARY / "hub/module" not in source.parents:
        return "only the download module may use libsoup"
    if re.match(r"gtk|gdk", name) and layer != Path("examples"):
        return "only the examples may use GTK"

    header = resolve(source, name)
    other = header and find_layer(header)
    if other is None or other == layer:
        return None
    if layer in CLIENTS:
        return "it may use only <ggml-gobject/ggml-gobject.h>"
    if RANKS[other] >= RANKS[layer]:
        return f"{other.name} is not below {layer.name}"
    if ENGINE in other.parents and LIBRARY in layer.parents and layer.name != "core":
        return "only core may use the engine"
    return None


def find_faults() -> Iterator[str]:
    for top in (ENGINE, LIBRARY, *CLIENTS[1:]):
        for source in sorted(top.rglob("*.[ch]")):
            layer = find_layer(source)
            if layer is None:
                if ENGINE / "tests" not in source.parents:
                    yield f"{source}: belongs to no layer"
                continue
            for name in re.findall(r'^#\s*include [<"](.*)[>"]', source.read_text(), re.M):
                if reason := judge(source, layer, name):
                    yield f"{source}: includes {name}, but {reason}"


if __name__ == "__main__":
    sys.exit("\n".join(find_faults()) or None)
