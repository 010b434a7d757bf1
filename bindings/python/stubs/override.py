"""Finds out what the override declares, by running it on stand-ins for PyGObject.

The real one would need the library to run where it is built, and pip hides it from a build.
"""

import ast
import functools
import importlib
import inspect
import sys
import textwrap
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import gir

FOLDER = Path(__file__).resolve().parents[1]


class _Module(types.ModuleType):
    """Has a class of any name."""

    def __getattr__(self, name: str) -> type:
        if name.startswith("__"):
            raise AttributeError(name)
        setattr(self, name, type(name, (Exception,), {}))
        return getattr(self, name)


def run(namespace: Element) -> tuple[Any, dict[str, type]]:
    """Gives the extended namespace, and the override's own public classes.

    What the override has left alone is still its element of the GIR.
    """
    ggml = types.SimpleNamespace(**gir.functions_of(namespace))
    for element in gir.visible(namespace, "class", "interface", "record"):
        name = gir.name_of(element)
        setattr(ggml, name, type(name, (), gir.functions_of(element)))
    for element in gir.visible(namespace, "enumeration", "bitfield"):
        members = {gir.name_of(m).upper(): m for m in gir.visible(element, "member")}
        setattr(ggml, gir.name_of(element), type(gir.name_of(element), (), members))

    modules = {name: _Module(name) for name in ("gi", "gi.module", "gi.overrides", "gi.repository")}
    vars(modules["gi.module"]).update(get_introspection_module=lambda _: ggml)
    vars(modules["gi.repository"]).update(
        GGML=ggml, **{name: _Module(name) for name in ("Gio", "GLib", "GObject")}
    )
    vars(modules["gi.overrides"]).update(__path__=[str(FOLDER / "gi/overrides")])
    sys.modules.update(modules, _ggml_gobject=_Module("_ggml_gobject"))
    sys.path.insert(0, str(FOLDER))

    override = importlib.import_module("gi.overrides.GGML")
    return ggml, {name: getattr(override, name) for name in override.__all__}


def sources() -> list[Path]:
    return sorted([*FOLDER.glob("ggml_gobject/**/*.py"), FOLDER / "gi/overrides/GGML.py"])


def helper_types() -> Iterator[tuple[str, ast.stmt]]:
    """The aliases and TypedDicts that annotations may name."""
    for path in sources():
        for node in ast.parse(path.read_text("utf-8")).body:
            if isinstance(node, ast.AnnAssign) and ast.unparse(node.annotation) == "TypeAlias":
                yield ast.unparse(node.target), node
            elif isinstance(node, ast.ClassDef) and "TypedDict" in map(ast.unparse, node.bases):
                yield node.name, node


@functools.cache
def parse(definition: Any) -> Any:
    return ast.parse(textwrap.dedent(inspect.getsource(definition))).body[0]


def _default(node: ast.expr | None) -> str:
    if node is None:
        return ""
    return ast.unparse(node) if isinstance(node, ast.Constant | ast.UnaryOp) else "..."


def declare(name: str, function: Any) -> gir.Function:
    """The function as its source declares it."""
    node = parse(function)
    arguments = node.args
    defaults = [None] * (len(arguments.args) - len(arguments.defaults)) + arguments.defaults

    def read(argument: Any, default: Any = None, stars: str = "") -> tuple[str, str, str]:
        kind = "" if argument.arg == "self" else ast.unparse(argument.annotation)
        return stars + argument.arg, kind, _default(default)

    parameters = list(map(read, arguments.args, defaults))
    if arguments.vararg:
        parameters.append(read(arguments.vararg, stars="*"))
    elif arguments.kwonlyargs:
        parameters.append(("*", "", ""))
    parameters += map(read, arguments.kwonlyargs, arguments.kw_defaults)
    if arguments.kwarg:
        parameters.append(read(arguments.kwarg, stars="**"))
    doc = inspect.cleandoc(function.__doc__ or "")
    return gir.Function(name, parameters, ast.unparse(node.returns), doc)
