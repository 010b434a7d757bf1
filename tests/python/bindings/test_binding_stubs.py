"""The generated stubs against the typelib, the running override and mypy."""

import ast
import inspect
import subprocess
import sys
from pathlib import Path

import gi
import pytest
from gi.module import get_introspection_module
from gi.repository import GGML, GObject

STUB = next(
    path for folder in sys.path if (path := Path(folder, "gi-stubs/repository/GGML.pyi")).exists()
)
TREE = ast.parse(STUB.read_text("utf-8"))
CLASSES = {n.name: n for n in TREE.body if isinstance(n, ast.ClassDef) and n.name[0] != "_"}
ENUMS = [name for name, node in CLASSES.items() if "enum." in ast.unparse(node).split("\n")[0]]
OBJECTS = [name for name in CLASSES if issubclass(getattr(GGML, name), GObject.Object)]


def declared(node):
    """Each public or special name in a body, with its first declaration."""
    names = {}
    for child in node.body:
        if isinstance(child, ast.FunctionDef | ast.ClassDef):
            names.setdefault(child.name, child)
        elif isinstance(child, ast.AnnAssign):
            names[child.target.id] = child
    return {name: child for name, child in names.items() if name[0] != "_" or name[:2] == "__"}


def parameters_of(node):
    """Each parameter's name and whether it may be left out."""
    arguments = node.args
    n_required = len(arguments.args) - len(arguments.defaults)
    found = {a.arg: i >= n_required for i, a in enumerate(arguments.args)}
    keywords = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    return found | {a.arg: default is not None for a, default in keywords}


def test_the_module_has_the_names_of_the_typelib():
    infos = gi.Repository.get_default().get_infos("GGML")
    names = {i.get_name() for i in infos if not isinstance(i, gi._gi.CallbackInfo)}
    names -= {f"{name}Class" for name in names}
    assert declared(TREE).keys() == names | {"ReplyStream"}


@pytest.mark.parametrize("name", ENUMS)
def test_enums_have_their_values(name):
    enum = getattr(get_introspection_module("GGML"), name)
    assigned = [node for node in CLASSES[name].body if isinstance(node, ast.Assign)]
    assert {node.targets[0].id: ast.literal_eval(node.value) for node in assigned} == {
        value.get_name().upper(): value.get_value() for value in enum.__info__.get_values()
    }


@pytest.mark.parametrize("name", OBJECTS)
def test_classes_have_their_members(name):
    cls, members = getattr(GGML, name), declared(CLASSES[name])
    assert [key for key in members if not hasattr(cls, key)] == []
    own = {key for key in vars(cls) if key[0] != "_"} - set(dir(GObject.Object))
    assert own - members.keys() - {"parent_instance"} == set()

    props = [node for node in CLASSES[name].body if getattr(node, "name", "") == "_Props"]
    properties = declared(props[0]).keys() - {"__getattr__"} if props else set()
    assert properties == {spec.name.replace("-", "_") for spec in cls.list_properties()}


@pytest.mark.parametrize("name", OBJECTS)
def test_functions_have_their_parameters(name):
    cls = getattr(GGML, name)
    for key, node in declared(CLASSES[name]).items():
        member = getattr(cls, key)
        if not isinstance(node, ast.FunctionDef) or key.startswith("do_") or key not in vars(cls):
            continue
        stated = parameters_of(node)
        stated.pop("self", None)

        if inspect.isfunction(member):
            listed = inspect.signature(member).parameters.values()
            assert all(p.kind is not p.POSITIONAL_ONLY for p in listed), key
            actual = {p.name: p.default is not p.empty for p in listed if "*" not in str(p)[0]}
            actual = {k: v for k, v in actual.items() if k not in ("self", "tensor", "callback")}
            if any(p.kind is p.VAR_KEYWORD for p in listed):
                assert stated.items() >= actual.items(), key
            else:
                assert {k: v for k, v in stated.items() if k != "tensor"} == actual, key
        elif isinstance(member, gi._gi.FunctionInfo):
            # The typelib also lists lengths and results.
            inputs = [a.get_name() for a in member.get_arguments()]
            assert [k for k in inputs if k in stated] == list(stated), key


def test_each_async_function_can_be_awaited():
    for name in OBJECTS:
        cls = getattr(GGML, name)
        for key in (key for key in vars(cls) if key.endswith("_async")):
            assert inspect.isfunction(getattr(cls, key.replace("_full", ""))), (name, key)


def test_the_docstrings_come_from_both_sources():
    from_numpy, gelu = (declared(CLASSES["Tensor"])[name] for name in ("from_numpy", "gelu"))
    assert "float64 becomes F32" in ast.get_docstring(from_numpy)
    assert "GELU" in ast.get_docstring(gelu)


def test_mypy_finds_and_applies_the_stubs(tmp_path):
    pytest.importorskip("mypy")
    program = Path(__file__).parents[2] / "installs/typed.py"
    command = [sys.executable, "-m", "mypy", "--strict", "--ignore-missing-imports", program]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout
