"""Reads a GIR file as PyGObject presents it."""

import dataclasses
import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

_INTEGERS = re.compile(r"g(u?int\d*|u?long|s?size|offset)|GLib\.Quark")
_BASIC_TYPES = {
    "GType": "GObject.GType",
    "filename": "str",
    "gboolean": "bool",
    "gdouble": "float",
    "gfloat": "float",
    "gpointer": "Any",
    "gunichar": "str",
    "none": "None",
    "utf8": "str",
}
_CONSTANTS = {"%NULL": "None", "%TRUE": "True", "%FALSE": "False"}


@dataclasses.dataclass
class Function:
    """A declaration. A parameter's name has its stars, and its default is "" if there is none."""

    name: str
    parameters: list[tuple[str, str, str]]
    result: str
    doc: str = ""
    decorators: tuple[str, ...] = ()


def load(path: str) -> Element:
    """The namespace, without XML's own namespaces in tags and attributes."""
    root = ElementTree.parse(path).getroot()
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {
            key.rpartition("}")[2]: value for key, value in reversed(element.attrib.items())
        }
    return next(root.iter("namespace"))


def visible(parent: Element, *tags: str) -> Iterator[Element]:
    for child in parent:
        hidden = child.get("introspectable") == "0" or "shadowed-by" in child.attrib
        if child.tag in tags and not hidden:
            yield child


def name_of(element: Element) -> str:
    return element.get("shadows", element.attrib["name"]).replace("-", "_")


def functions_of(parent: Element) -> dict[str, Element]:
    return {name_of(f): f for f in visible(parent, "constructor", "function", "method")}


def doc_of(element: Element) -> str:
    text = element.findtext("doc", "")
    text = re.sub(r"\[\w+@(?:GGML\.)?([\w.:-]+)\]", r"`\1`", text)
    text = re.sub(r"(?<![\w`])@(\w+)", r"`\1`", text)
    text = re.sub(r"%[A-Z][A-Z0-9_]+", lambda m: _CONSTANTS.get(m[0], f"`{m[0][1:]}`"), text)
    return text.strip()


def _spell(kind: Element, incoming: bool) -> str:
    name = kind.get("name", "")
    inner = [_spell(child, incoming) for child in kind]
    if kind.tag == "array" and kind[0].get("name") == "guint8":
        return "bytes"
    if kind.tag == "array" or name in ("GLib.List", "GLib.SList"):
        return f"{'Sequence' if incoming else 'list'}[{inner[0]}]"
    if name == "GLib.HashTable":
        return f"{'Mapping' if incoming else 'dict'}[{inner[0]}, {inner[1]}]"
    if name == "Gio.AsyncReadyCallback":
        return "Callable[..., object]"
    return "int" if _INTEGERS.fullmatch(name) else _BASIC_TYPES.get(name, name)


def type_of(value: Element, incoming: bool = False) -> str:
    kind = next(child for child in value if child.tag in ("type", "array"))
    return _spell(kind, incoming) + (" | None" if value.get("nullable") == "1" else "")


def declare(function: Element) -> Function:
    """The function with the parameters that Python passes, and the results that it gets."""
    listed = function.findall("parameters/parameter")
    lengths = {array.get("length") for array in function.iter("array")}
    closures = {p.get("closure") for p in listed}
    destroys = {p.get("destroy") for p in listed}

    is_method = function.find("parameters/instance-parameter") is not None
    parameters = [("self", "", "")] if is_method else []
    returned = next(function.iter("return-value"))
    results = [] if type_of(returned) == "None" else [type_of(returned)]
    notes = []
    for index, parameter in enumerate(listed):
        if str(index) in lengths | destroys:
            continue
        if str(index) in closures:
            parameters.append(("*user_data", "object", ""))
        elif parameter.get("direction") == "out":
            results.append(type_of(parameter))
        else:
            parameters.append((name_of(parameter), type_of(parameter, incoming=True), ""))
            notes.append(f":param {name_of(parameter)}: {doc_of(parameter)}")
    if doc_of(returned):
        notes.append(f":returns: {doc_of(returned)}")

    # PyGObject lets a caller leave out the last parameters, if they may be None.
    for index, (name, kind, _) in reversed(list(enumerate(parameters))):
        if kind.endswith("| None"):
            parameters[index] = (name, kind, "None")
        elif name != "*user_data":
            break

    result = f"tuple[{', '.join(results)}]" if len(results) > 1 else (results or ["None"])[0]
    doc = "\n\n".join(filter(None, [doc_of(function), "\n".join(notes)]))
    return Function(
        name_of(function), parameters, result, doc, () if is_method else ("staticmethod",)
    )
