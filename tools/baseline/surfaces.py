"""Lists what programs can rely on, a promise a line."""

import ast
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

CALLABLES = {"function", "method", "constructor", "virtual-method", "signal", "callback"}
VALUE_MARKS = (
    "direction",
    "transfer-ownership",
    "nullable",
    "optional",
    "scope",
    "zero-terminated",
)
NODE_MARKS = (
    "identifier",
    "type",
    "parent",
    "abstract",
    "throws",
    "value",
    "writable",
    "readable",
    "construct-only",
    "error-domain",
)


def _marks(node: Element, names: tuple[str, ...]) -> list[str]:
    pairs = ((name, node.get(name)) for name in names)
    return [
        name if value == "1" and name != "value" else f"{name}={value}"
        for name, value in pairs
        if value not in (None, "none")
    ]


def _type(node: Element) -> str:
    inner = next((child for child in node if child.tag in ("type", "array")), None)
    if inner is None:
        return "callback"
    elements = [_type_name(child) for child in inner]
    return _type_name(inner) + (f"<{', '.join(elements)}>" if elements else "")


def _type_name(node: Element) -> str:
    return " ".join([node.get("name", node.tag), *_marks(node, ("zero-terminated", "fixed-size"))])


def _value(node: Element) -> str:
    return " ".join([_type(node), *_marks(node, VALUE_MARKS)])


def _describe(node: Element, name: str) -> str:
    text = f"{node.tag} {name}"
    if node.tag in CALLABLES:
        parameters = (f"{p.get('name')}: {_value(p)}" for p in node.findall("parameters/parameter"))
        text += f" ({', '.join(parameters)}) -> {_value(node.findall('return-value')[0])}"
    elif node.tag in ("property", "field", "constant"):
        text += f": {_type(node)}"
    return " ".join([text, *_marks(node, NODE_MARKS)])


def list_gir(gir: Path) -> Iterator[str]:
    # Without XML's namespaces, whose prefixes only get in the way here.
    text = re.sub(r'xmlns(:\w+)?="[^"]*"', "", gir.read_text())
    text = re.sub(
        r"(?<=[<\s/])(c|glib|doc):(?=[a-z])", "", text.replace("glib:name=", "glib-name=")
    )
    for top in ElementTree.fromstring(text).findall("namespace/*[@name]"):
        owner = top.attrib["name"]
        if top.tag not in ("docsection", "function-macro"):
            yield _describe(top, owner)
        for node in top:
            if node.tag in CALLABLES or node.tag in ("property", "member"):
                yield _describe(node, f"{owner}.{node.get('name')}")

        fields = top.findall("field")
        if top.get("is-gtype-struct-for") and len(fields) > 1:
            padding = (int(array.get("fixed-size", 1)) - 1 for array in top.findall("field/array"))
            yield f"slots {owner} {len(fields) + sum(padding)}"
        for index, field in enumerate(fields):
            if len(fields) > 1 and not field.get("private"):
                yield _describe(field, f"{owner}.{index}.{field.get('name')}")


def _python_parameters(arguments: ast.arguments) -> Iterator[str]:
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults: list[ast.expr | None] = [None] * (len(positional) - len(arguments.defaults))
    for argument, default in zip(positional, [*defaults, *arguments.defaults], strict=True):
        if argument.arg != "self":
            yield argument.arg + (f"={ast.unparse(default)}" if default else "")
    if arguments.vararg:
        yield "*"
    for argument, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        yield f"*{argument.arg}" + (f"={ast.unparse(default)}" if default else "")
    if arguments.kwarg:
        yield "**"


def list_python(stub: Path) -> Iterator[str]:
    """A star marks what can only be given by keyword."""

    def walk(body: list[ast.stmt], owner: str) -> Iterator[str]:
        for node in body:
            if isinstance(node, ast.ClassDef) and node.name.endswith("Keywords"):
                yield from walk(node.body, f"{node.name.lstrip('_')}.")
            elif isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                yield from walk(node.body, f"{owner}{node.name}.")
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                if "property" in map(ast.unparse, node.decorator_list):
                    yield owner + node.name
                else:
                    yield f"{owner}{node.name}({'; '.join(_python_parameters(node.args))})"
            elif isinstance(node, ast.AnnAssign):
                yield owner + ast.unparse(node.target)

    return (
        line
        for line in walk(ast.parse(stub.read_text()).body, "")
        if not re.search(r"(^|\.)_[^_]", line.partition("(")[0])
    )


def list_gjs(declarations: Path) -> Iterator[str]:
    """The calls, with the number of their arguments, and the keys of plain option objects."""
    owner = namespace = ""
    for line in map(str.strip, declarations.read_text().splitlines()):
        if found := re.match(r"(?:export |abstract )*(class|interface|namespace) (\w+)", line):
            namespace = found[2] if found[1] == "namespace" else namespace
            owner = f"{namespace}.Plain" if found[2] == "Plain" else found[2]
        elif found := re.match(r"(static )?([\w.\[\]]+)\((.*)\): .*;", line):
            outer = found[3]
            while (simpler := re.sub(r"\([^()]*\)|\{[^{}]*\}", "", outer)) != outer:
                outer = simpler
            names = re.findall(r"(?:^|, )(\w+\??):", outer)
            if found[2] not in ("connect", "connect_after", "emit"):
                yield f"{owner}.{found[2]}({'; '.join(names).replace('?', '=')})"
        elif owner.endswith((".Plain", "ReplyStream")) and (
            found := re.match(r"(?:readonly )?(\w+)\??:", line)
        ):
            yield f"{owner}.{found[1]}"


def list_command(program: Path) -> Iterator[str]:
    def read_help(*words: str) -> str:
        return subprocess.check_output([program, *words, "--help"], text=True)

    commands = re.findall(r"^  (\w+)  ", read_help().partition("Commands:")[2], re.M)
    for words in [[], *([command] for command in commands)]:
        for short, long, value in re.findall(
            r"^  (?:(-\w), )?(--[\w-]+)(=?)", read_help(*words), re.M
        ):
            yield from (" ".join([*words, flag + value]) for flag in (short, long) if flag)


def list_defaults() -> Iterator[str]:
    """The default of each property that can be set, from the library that Python finds."""
    import gi

    gi.require_version("GGML", "1.0")
    from gi.repository import GGML, GObject

    for name in dir(GGML):
        owner = getattr(GGML, name)
        if isinstance(owner, type) and issubclass(owner, GObject.Object):
            for spec in GObject.list_properties(owner):
                if spec.flags & GObject.ParamFlags.WRITABLE:
                    value = spec.default_value
                    plain = int(value) if isinstance(value, int) else value
                    yield f"default {name}.{spec.name} {plain}"
