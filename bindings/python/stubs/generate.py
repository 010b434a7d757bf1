"""Writes the type stubs of gi.repository.GGML from its GIR and the override.

Where the override says Any, the type comes from the C function of the same name.

Usage: generate.py GIR STUB DEPFILE
"""

import ast
import itertools
import re
import sys
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import gir
import override
from gir import Function

HEADER = '''"""Tensor graphs and neural models. Generated from GGML-1.0.gir and the override."""

# GObject's classes have types only where PyGObject-stubs is installed.
# mypy: disable-error-code="misc, override"

import builtins
import enum
import os
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Iterator
from collections.abc import Mapping, Sequence
from typing import Any, Self, SupportsIndex, TypeAlias, TypedDict, Unpack, overload

import gi.repository.Gio as Gio
import gi.repository.GLib as GLib
import gi.repository.GObject as GObject
from numpy.typing import ArrayLike, DTypeLike, NDArray

_TensorLike: TypeAlias = Tensor | ArrayLike
'''
ASYNC_DOC = "Without a callback this gives a coroutine, and cancelling its task cancels the call."
SELF = ("self", "", "")

Parameters = list[tuple[str, str, str]]


def indent(blocks: Iterable[str]) -> str:
    return textwrap.indent("\n".join(filter(None, blocks)) or "...", "    ")


def docstring(text: str) -> str:
    text = text.replace("\\", "\\\\").replace('"', '\\"')
    end = "\n" if "\n" in text else ""
    return text and f'"""{text}{end}"""'


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def optional(kind: str) -> str:
    return kind if kind == "Any" or kind.endswith("None") else f"{kind} | None"


def write_function(function: Function) -> str:
    parameters = ", ".join(
        name + (kind and f": {kind}") + (default and f" = {default}")
        for name, kind, default in function.parameters
    )
    head = f"def {function.name}({parameters}) -> {function.result}:"
    decorators = [f"@{decorator}" for decorator in function.decorators]
    return "\n".join([*decorators, head, indent([docstring(function.doc)])])


def write_enum(element: Element) -> str:
    base = "IntFlag" if element.tag == "bitfield" else "IntEnum"
    body = [docstring(gir.doc_of(element))]
    for member in gir.visible(element, "member"):
        body += [f"{gir.name_of(member).upper()} = {member.get('value')}"]
        body += [docstring(gir.doc_of(member))]
    body += [write_function(gir.declare(f)) for f in gir.functions_of(element).values()]
    return f"class {gir.name_of(element)}(enum.{base}):\n{indent(body)}"


def write_python_class(name: str, cls: type) -> str:
    body = [docstring(ast.get_docstring(override.parse(cls)) or "")]
    body += [ast.unparse(n) for n in override.parse(cls).body if isinstance(n, ast.AnnAssign)]
    for key, member in vars(cls).items():
        if callable(member) and not re.fullmatch("_[^_].*|__init__|__annotate.*", key):
            body.append(write_function(override.declare(key, member)))
    return f"class {name}:\n{indent(body)}"


def with_keywords(parameters: Parameters, keywords: Parameters) -> Parameters:
    """Puts keyword-only parameters after the others, and before any `**`."""
    plain = [p for p in parameters if not p[0].startswith("**")]
    names = [name for name, _, _ in plain]
    keywords = [keyword for keyword in keywords if keyword[0] not in names]
    if keywords and not any(name.startswith("*") for name in names):
        keywords.insert(0, ("*", "", ""))
    return plain + keywords + parameters[len(plain) :]


def long_call_forms(function: Function) -> list[Function]:
    """What wrap_call() makes of a declaration."""
    positional = list(itertools.takewhile(lambda p: p[0][0] != "*", function.parameters))
    rest = function.parameters[len(positional) :]
    cancellable = ("cancellable", "Gio.Cancellable | None", "None")
    function = replace(function, parameters=[*positional, cancellable, *rest])
    if not function.name.endswith("_async"):
        return [function]

    callback = ("callback", "Callable[..., object] | None", "")
    required = [(name, kind, "") for name, kind, _ in [*positional, cancellable]]
    keywords = [parameter for parameter in rest if parameter[0] != "*"]
    form = replace(
        function,
        result="None",
        doc=paragraphs(ASYNC_DOC, function.doc),
        decorators=("overload", *function.decorators),
    )
    return [
        replace(form, result=f"Coroutine[Any, Any, {function.result}]"),
        replace(form, parameters=[*required, callback, ("*user_data", "object", ""), *keywords]),
        replace(form, parameters=with_keywords(form.parameters, [callback])),
    ]


class ClassWriter:
    def __init__(self, namespace: Element, element: Element, extended: type) -> None:
        self._classes = {gir.name_of(c): c for c in gir.visible(namespace, "class", "interface")}
        self._element = element
        self._name = gir.name_of(element)
        self._members = {k: v for k, v in vars(extended).items() if k not in vars(type("", (), {}))}
        self._functions = gir.functions_of(element)

    def write(self) -> str:
        bases = [self._element.get("parent", "GObject.GInterface")]
        bases += [gir.name_of(interface) for interface in self._element.findall("implements")]
        body = [docstring(paragraphs(gir.doc_of(self._element), *self._describe_signals()))]
        if self._element.tag == "record":
            bases = []
        else:
            body += self._write_properties()
        for name, member in self._members.items():
            body += self._write_member(name, member)
        for vfunc in gir.visible(self._element, "virtual-method"):
            function = gir.declare(vfunc)
            parameters = [(name, kind, "") for name, kind, _ in function.parameters]
            result = function.result
            if "__init_subclass__" in self._members:
                result = result.replace("Tensor", "_TensorLike")
            parameters = [(n, kind.replace("Sequence", "list"), d) for n, kind, d in parameters]
            body.append(
                write_function(Function(f"do_{function.name}", parameters, result, function.doc))
            )

        text = indent(body)
        if "list" in self._members:
            text = text.replace(" list[", " builtins.list[")
        return f"class {self._name}({', '.join(bases)}):\n{text}"

    def _describe_signals(self) -> Iterator[str]:
        for signal in gir.visible(self._element, "signal"):
            parameters = [f"{name}: {kind}" for name, kind, _ in gir.declare(signal).parameters]
            parameters = ["self", *(p.removesuffix(" | None") for p in parameters)]
            yield f"Signal `{signal.get('name')}({', '.join(parameters)})`: {gir.doc_of(signal)}"

    def _properties(self, class_name: str) -> Iterator[tuple[Element, str]]:
        """Each property, inherited too, with its type. Only a getter tells if it is nullable."""
        element = self._classes.get(class_name)
        if element is None:
            return
        for prop in gir.visible(element, "property"):
            kind = gir.type_of(prop)
            getter = gir.functions_of(element).get(f"get_{gir.name_of(prop)}")
            if getter is not None and gir.declare(getter).result == optional(kind):
                kind = optional(kind)
            yield prop, kind
        yield from self._properties(element.get("parent", ""))

    def _keywords(self, class_name: str) -> Parameters:
        """What can be given to the constructor."""
        return [
            (gir.name_of(prop), self._for_construction(prop), "...")
            for prop, _ in self._properties(class_name)
            if prop.get("writable") == "1"
        ]

    def _for_construction(self, prop: Element) -> str:
        kind = gir.type_of(prop, incoming=True)
        is_pointer = kind in self._classes or re.match(r"str|Sequence|Gio\.", kind)
        return optional(kind) if is_pointer else kind

    def _list_keywords(self, class_name: str) -> Parameters:
        """The lists of an options class, which cannot be properties and have only a setter."""
        properties = {name for name, _, _ in self._keywords(class_name)}
        return [
            (name.removeprefix("set_"), gir.declare(setter).parameters[1][1], "...")
            for name, setter in gir.functions_of(self._classes[class_name]).items()
            if name.startswith("set_") and name.removeprefix("set_") not in properties
        ]

    def _write_properties(self) -> Iterator[str]:
        fields = []
        for prop, kind in self._properties(self._name):
            name, doc = gir.name_of(prop), gir.doc_of(prop)
            if prop.get("writable") == "1" and prop.get("construct-only") != "1":
                fields += [f"{name}: {kind}", docstring(doc)]
            else:
                fields.append(write_function(Function(name, [SELF], kind, doc, ("property",))))
        # A subclass in Python has properties of its own.
        if fields and self._element.get("final") != "1":
            fields.append("def __getattr__(self, name: str) -> Any: ...")
        if fields:
            yield f"class _Props:\n{indent(fields)}"
            yield write_function(Function("props", [SELF], "_Props", "", ("property",)))
        if "__init__" not in self._members:
            parameters = with_keywords([SELF], self._keywords(self._name))
            yield write_function(Function("__init__", parameters, "None"))

    def _write_member(self, name: str, member: Any) -> list[str]:
        if isinstance(member, Element):
            return [write_function(gir.declare(member))]
        if isinstance(member, property):
            getter = self._declare(name, member.fget)
            return [write_function(replace(getter, name=name, decorators=("property",)))]
        if name in ("__init_subclass__", "__new__"):
            return []
        if name == "__hash__":
            return ["def __hash__(self) -> int: ..."]
        if not callable(member):
            return [f"{name}: {type(member).__name__}"]

        is_static = isinstance(member, staticmethod)
        member = member.__func__ if is_static else member
        function = self._declare(name, member)
        if is_static:
            function.decorators = ("staticmethod",)
        else:
            function.parameters[0] = SELF
        forms = long_call_forms(function) if hasattr(member, "convert") else [function]
        return [write_function(form) for form in forms]

    def _declare(self, name: str, member: Any) -> Function:
        """Joins the override's declaration with that of the C function behind it."""
        if isinstance(member, Element):
            return gir.declare(member)

        function = override.declare(name, getattr(member, "convert", member))
        element = self._functions.get(getattr(member, "c_name", name))
        if name == "__init__":
            original = Function(name, self._keywords(self._name), "None")
        elif element is not None:
            original = gir.declare(element)
        else:
            return function

        kinds = {key: kind for key, kind, _ in original.parameters}
        options = kinds.get("options", "").removesuffix(" | None")
        keywords = self._keywords(self._name if name == "__init__" else options)
        parameters: Parameters = []
        for key, kind, default in function.parameters:
            if key.startswith("**") and kind == "Any" and keywords:
                lists = self._list_keywords(options) if options else []
                parameters = with_keywords(parameters, keywords + lists)
                continue
            if kind == "Any" and key in kinds and "GLib." not in kinds[key]:
                kind = re.sub(r"\bTensor\b", "_TensorLike", kinds[key])
            parameters.append((key, optional(kind) if default == "None" else kind, default))

        function.parameters = parameters
        if function.result == "Any" or hasattr(member, "convert"):
            function.result = original.result
        names = {key for key, _, _ in parameters}
        summary, *notes = re.split(r"\n+(?=:param |:returns:)", original.doc)
        notes = [n for n in notes if n.startswith(":r") or n.split()[1].rstrip(":") in names]
        function.doc = paragraphs(summary, function.doc, "\n".join(notes))
        return function


def write_module(namespace: Element) -> str:
    ggml, python_classes = override.run(namespace)
    helpers = dict(override.helper_types())

    blocks = [ast.unparse(node) for node in helpers.values()]
    blocks += [f"{gir.name_of(c)}: {gir.type_of(c)}" for c in gir.visible(namespace, "constant")]
    blocks += [write_enum(e) for e in gir.visible(namespace, "enumeration", "bitfield")]
    for element in gir.visible(namespace, "class", "interface", "record"):
        if "is-gtype-struct-for" not in element.attrib:
            extended = getattr(ggml, gir.name_of(element))
            blocks.append(ClassWriter(namespace, element, extended).write())
    blocks += [write_python_class(name, cls) for name, cls in python_classes.items()]
    for function in gir.functions_of(namespace).values():
        blocks.append(write_function(replace(gir.declare(function), decorators=())))

    # The odd parts are docstrings.
    parts = "\n\n".join(blocks).split('"""')
    for index in range(0, len(parts), 2):
        code = parts[index].replace("GGML.", "")
        parts[index] = re.sub(rf"\b({'|'.join(helpers)})\b", r"_\1", code)
    return HEADER + "\n" + '"""'.join(parts) + "\n"


def main() -> None:
    gir_path, stub, depfile = sys.argv[1:]
    Path(stub).write_text(write_module(gir.load(gir_path)), "utf-8")

    # The folder stands for the modules that are yet to be added.
    inputs = [*override.sources(), *Path(__file__).resolve().parent.glob("*.py")]
    inputs.append(override.FOLDER / "ggml_gobject/overrides")
    names = [str(path).replace(" ", "\\ ") for path in [stub, *inputs]]
    Path(depfile).write_text(f"{names[0]}: {' '.join(names[1:])}\n", "utf-8")


if __name__ == "__main__":
    main()
