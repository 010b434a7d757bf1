"""Prints TypeScript declarations for a GIR file, as GJS presents it.

Usage: gir-to-typescript.py GIR
"""

import re
import sys
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

NUMBERS = re.compile(r"g(u?int\d*|u?long|s?size|float|double)")
BASIC_TYPES = {
    "GLib.Quark": "number",
    "GType": "GObject.GType",
    "filename": "string",
    "gboolean": "boolean",
    "gpointer": "unknown",
    "gunichar": "string",
    "none": "void",
    "utf8": "string",
}
RESERVED = {"case", "class", "default", "delete", "function", "in", "new", "switch", "this", "var"}


def visible(parent: Element, tag: str) -> Iterator[Element]:
    for child in parent.findall(tag):
        if child.get("introspectable") != "0" and "shadowed-by" not in child.attrib:
            yield child


def name_of(element: Element) -> str:
    return element.get("shadows", element.attrib["name"]).replace("-", "_")


def spell(kind: Element, incoming: bool) -> str:
    name = kind.get("name", "")
    inner = [spell(child, incoming) for child in kind]
    if kind.tag == "array" and kind[0].get("name") == "guint8":
        return "Uint8Array | string" if incoming else "Uint8Array"
    if kind.tag == "array" or name in ("GLib.List", "GLib.SList"):
        return f"Array<{inner[0]}>"
    if name == "GLib.HashTable":
        return f"Record<{inner[0]}, {inner[1]}>"
    if name == "GLib.Bytes" and incoming:
        return "GLib.Bytes | Uint8Array"
    return "number" if NUMBERS.fullmatch(name) else BASIC_TYPES.get(name, name)


def type_of(value: Element, incoming: bool = False) -> str:
    kind = next(child for child in value if child.tag in ("type", "array"))
    return spell(kind, incoming) + (" | null" if value.get("nullable") == "1" else "")


def signature(function: Element) -> tuple[list[str], str]:
    """The parameters that JavaScript passes, and the type that it gets back."""
    parameters = function.findall("parameters/parameter")
    implied = {array.get("length") for array in function.iter("array")}
    implied |= {p.get(role) for p in parameters for role in ("closure", "destroy")}

    inputs, outputs = [], [type_of(value) for value in function.findall("return-value")]
    for index, parameter in enumerate(parameters):
        if str(index) in implied:
            continue
        if parameter.get("direction") == "out":
            outputs.append(type_of(parameter))
        else:
            name = name_of(parameter)
            inputs.append(f"{name}{'_' * (name in RESERVED)}: {type_of(parameter, True)}")

    outputs = [output for output in outputs if output != "void"] or ["void"]
    return inputs, outputs[0] if len(outputs) == 1 else f"[{', '.join(outputs)}]"


def declare(function: Element, owner: Element, prefix: str = "") -> Iterator[str]:
    name = name_of(function)
    inputs, output = signature(function)
    if function.tag == "constructor":
        output = name_of(owner)
    yield f"{prefix}{name}({', '.join(inputs)}): {output};"

    # The form that Gio._promisify() adds.
    finish = owner.find(f"*[@name='{name.removesuffix('_async')}_finish']")
    if name.endswith("_async") and finish is not None:
        yield f"{prefix}{name}({', '.join(inputs[:-1])}): Promise<{signature(finish)[1]}>;"


def declare_signals(cls: Element) -> Iterator[str]:
    for signal in visible(cls, "signal"):
        inputs, output = signature(signal)
        handler = f"({', '.join(['source: this', *inputs])}) => {output}"
        yield f"connect(signal: '{signal.attrib['name']}', handler: {handler}): number;"
    yield "connect(signal: string, handler: (...args: any[]) => any): number;"


def declare_class(cls: Element) -> Iterator[str]:
    name = name_of(cls)
    properties = list(visible(cls, "property"))
    yield f"class {name} extends {cls.get('parent', 'GObject.Object')} {{"

    options = [f"{name_of(p)}?: {type_of(p, True)}" for p in properties if p.get("writable")]
    yield f"constructor(properties?: {{{'; '.join(options)}}});"
    for prop in properties:
        fixed = not prop.get("writable") or prop.get("construct-only")
        yield f"{'readonly ' if fixed else ''}{name_of(prop)}: {type_of(prop)};"

    kinds = {"constructor": "static ", "function": "static ", "method": ""}
    for tag, prefix in (kinds | {"virtual-method": "vfunc_"}).items():
        for function in visible(cls, tag):
            yield from declare(function, cls, prefix)
    yield from declare_signals(cls)
    yield "}"


def declare_namespace(namespace: Element) -> Iterator[str]:
    for enum in [*visible(namespace, "enumeration"), *visible(namespace, "bitfield")]:
        members = [f"{name_of(m).upper()} = {m.attrib['value']}" for m in enum.iter("member")]
        yield f"enum {name_of(enum)} {{{', '.join(members)}}}"
    for constant in visible(namespace, "constant"):
        yield f"const {name_of(constant)}: {type_of(constant)};"
    for tag in ("class", "interface", "record"):
        for cls in visible(namespace, tag):
            if "is-gtype-struct-for" not in cls.attrib:
                yield from declare_class(cls)
    for function in visible(namespace, "function"):
        yield from declare(function, namespace, "function ")


def main(path: str) -> None:
    root = ElementTree.parse(path).getroot()
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        # A plain attribute wins over a prefixed one: `name` over `glib:name`.
        element.attrib = {k.rpartition("}")[2]: v for k, v in element.items()} | element.attrib
    (namespace,) = root.findall("namespace")
    name, version = name_of(namespace), namespace.attrib["version"]

    print(f"declare module 'gi://{name}?version={version}' {{")
    for dependency in ("Gio", "GLib", "GObject"):
        print(f"import {dependency} from 'gi://{dependency}';")
    print(f"namespace {name} {{", *declare_namespace(namespace), "}", sep="\n")
    print(f"export default {name};\n}}")


if __name__ == "__main__":
    main(sys.argv[1])
