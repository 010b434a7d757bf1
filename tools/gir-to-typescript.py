"""Prints TypeScript declarations for the GGML namespace, as GJS and the module ggml.js present it.

Usage: gir-to-typescript.py GIR MODULE
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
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

# What the module adds.
TYPES = """
type TypedArray = Float32Array | Int8Array | Int16Array | Int32Array | BigInt64Array
    | Uint8Array | Uint16Array | Uint32Array | BigUint64Array;
type Values = TypedArray | Float64Array | Uint8ClampedArray | Nested;
type Nested = number[] | Nested[];
/** What may stand for a tensor. Unless it is a typed array, it takes the type that it meets. */
type Operand = Tensor | Values | number | bigint | boolean;
/** A U8 tensor of [height, width, channels], or a GdkPixbuf. */
type Image = Tensor | {get_rowstride(): number};
/** A chat message as JSON has it. */
interface PlainMessage {
role: string;
content?: unknown;
images?: Image[];
[field: string]: unknown;
}
interface Function {
(...args: unknown[]): any;
}
/** A tool as JSON has it. */
type PlainTool = Record<string, unknown>;
/** One turn of a session, sent when the loop starts and stopped when it is left. */
interface ReplyStream extends AsyncIterable<string> {
/** Set if the loop reaches the end. */
readonly reply: Reply | null;
/** Ends the loop without an error. */
stop(): void;
}
"""
MEMBERS = {
    "ComputeGraph": """
constructor(outputs: Tensor | Tensor[]);
""",
    "ComputePlan": """
constructor(outputs: Tensor | Tensor[] | ComputeGraph, properties?: ComputePlan.Properties);
""",
    "Function": """
/** Gives a plain function. `code` builds its outputs once for each new set of shapes. */
constructor(code: (...args: any[]) => unknown, properties?: Function.Properties);
/** These take the arguments of `code`, and then a cancellable, if the function was made from it. */
compute(...args: unknown[]): any;
compute_async(...args: unknown[]): Promise<any>;
get_plan(...args: unknown[]): ComputePlan;
""",
    "ChatMessage": """
/** The message as plain data, which is what `JSON.stringify()` writes. */
toJSON(): PlainMessage;
/** Undoes `toJSON()`. */
static fromJSON(data: PlainMessage): ChatMessage;
""",
    "Reply": """
/** The answer, parsed. This throws unless it is whole and was held to a JSON schema. */
readonly value: any;
""",
    "Session": """
/** As `send_async()`, or with no message as `respond_async()`, for use in `for await`. */
stream(message?: string | ChatMessage | PlainMessage | null,
    options?: GenerateOptions | (GenerateOptions.Plain & {images?: Image[]}) | null,
    cancellable?: Gio.Cancellable | null): ReplyStream;
""",
    "Tensor": """
/** Copies an array into a constant of its type. One length of `shape` may be -1. */
static from_array(values: Values, shape?: number[]): Tensor;
/** The elements, row-major. Narrow floats and quantized types give a Float32Array. */
to_array(): TypedArray;
/** The only element. */
item(): number | bigint;
/** As `cast()`. */
astype(type: DataType): Tensor;
readonly T: Tensor;
readonly dtype: DataType;
readonly ndim: number;
readonly size: number;
""",
    "Tool": """
/** The tool as plain data, which is what `JSON.stringify()` writes. */
toJSON(): PlainTool;
""",
    "ToolCall": """
/** The arguments, parsed. */
readonly arguments: Record<string, any>;
""",
}


def visible(parent: Element, tag: str) -> Iterator[Element]:
    for child in parent.findall(tag):
        if child.get("introspectable") != "0" and "shadowed-by" not in child.attrib:
            yield child


def name_of(element: Element) -> str:
    return element.get("shadows", element.attrib["name"]).replace("-", "_")


def comment(element: Element) -> Iterator[str]:
    """The first paragraph of the documentation."""
    if text := element.findtext("doc"):
        summary = " ".join(text.partition("\n\n")[0].split()).replace("*/", "* /")
        summary = re.sub(r"\[\w+@([\w.:-]+)\]", r"`\1`", summary)
        yield "/** " + re.sub(r"[@%](\w+)", r"`\1`", summary) + " */"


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


def signature(function: Element) -> tuple[list[Element], str]:
    """The parameters that JavaScript passes, and the type that it gets back."""
    parameters = function.findall("parameters/parameter")
    implied = {array.get("length") for array in function.iter("array")}
    implied |= {p.get(role) for p in parameters for role in ("closure", "destroy")}
    passed = [p for index, p in enumerate(parameters) if str(index) not in implied]

    outputs = [type_of(value) for value in function.findall("return-value")]
    outputs += [type_of(p) for p in passed if p.get("direction") == "out"]
    outputs = [output for output in outputs if output != "void"] or ["void"]
    inputs = [p for p in passed if p.get("direction") != "out"]
    return inputs, outputs[0] if len(outputs) == 1 else f"[{', '.join(outputs)}]"


def spell_parameter(parameter: Element, call: str = "", optional: bool = False) -> str:
    """`call` names the function, as in "Session.send", if the module converts its arguments."""
    name, kind = name_of(parameter), type_of(parameter, True)
    if call and (options := re.match(r"\w+Options\b", kind)):
        kind += f" | {options[0]}.Plain" + " & {images?: Image[]}" * (call == "Session.send")
    elif call and name == "images":
        kind = kind.replace("Tensor", "Image")
    elif call and kind.startswith("ChatMessage"):
        kind += " | PlainMessage"
    elif call and parameter.get("takes-data"):
        kind += " | object | number | boolean"
    elif call and kind.startswith("Gio.File"):
        kind += " | string"
    elif call and kind.startswith("GLib.Bytes"):
        kind = kind.replace("Uint8Array", "ArrayBufferView | ArrayBuffer")
    elif call == "Tensor.slice" and name in ("start", "stop"):
        kind += " | null"
    elif call and re.match(r"Tensor\b|Array<Tensor>", kind):
        kind = kind.replace("Tensor", "Operand")
    elif call:
        kind = kind.replace("Record<string, Tensor>", "Record<string, Tensor | Values | number>")
        kind = kind.replace("Array<ChatMessage>", "Array<ChatMessage | PlainMessage>")
        kind = kind.replace("Array<Tool>", "Array<Tool | PlainTool>")
    return f"{name}{'_' * (name in RESERVED)}{'?' * optional}: {kind}"


def spell_parameters(
    inputs: list[Element], call: str, n_defaults: int, optional: bool
) -> list[str]:
    kinds = [type_of(parameter) for parameter in inputs]
    required = len(inputs)
    if optional and kinds:
        required -= kinds[-1].startswith("Gio.Cancellable")
        required -= n_defaults or (required > 0 and "Options" in kinds[required - 1])
    return [spell_parameter(p, call, i >= required) for i, p in enumerate(inputs)]


def declare(function: Element, owner: Element, prefix: str = "") -> Iterator[str]:
    name = name_of(function)
    stem = name.removesuffix("_async")
    inputs, output = signature(function)
    if function.tag == "constructor":
        output = name_of(owner)

    call = "" if function.tag == "virtual-method" else f"{name_of(owner)}.{stem}"
    twin = owner.find(f"*[@name='{stem}']")
    n_defaults = int(twin.get("n-defaults", 0)) if twin is not None else 0
    is_long = any(type_of(parameter).startswith("Gio.Cancellable") for parameter in inputs)
    optional = bool(call) and (is_long or n_defaults > 0 or name_of(owner) == "Tensor")

    finish = owner.find(f"*[@name='{stem}_finish']")
    if name != stem and finish is not None:
        parameters = spell_parameters(inputs[:-1], call, n_defaults, optional)
        yield from comment(function)
        yield f"{prefix}{name}({', '.join(parameters)}): Promise<{signature(finish)[1]}>;"
        optional = False
    parameters = spell_parameters(inputs, call, n_defaults, optional)
    yield from comment(function)
    yield f"{prefix}{name}({', '.join(parameters)}): {output};"
    if name_of(owner) == "Tensor" and inputs and type_of(inputs[0]).startswith("Array<number>"):
        first = f"{name_of(inputs[0])}: number"
        numbers = [first, *parameters[1:]] if len(inputs) > 1 else [f"...{first}[]"]
        yield f"{prefix}{name}({', '.join(numbers)}): {output};"


def declare_signals(cls: Element) -> Iterator[str]:
    for signal in visible(cls, "signal"):
        inputs, output = signature(signal)
        handler = f"({', '.join(['source: this', *map(spell_parameter, inputs)])}) => {output}"
        yield from comment(signal)
        yield f"connect(signal: '{signal.attrib['name']}', handler: {handler}): number;"
    yield "connect(signal: string, handler: (...args: any[]) => any): number;"


def spellings(name: str) -> list[str]:
    """GJS takes a property's name with underscores and in camel case."""
    return sorted({name, re.sub(r"_(\w)", lambda match: match[1].upper(), name)})


def declare_fields(fields: dict[str, str]) -> Iterator[str]:
    for name, kind in fields.items():
        yield from (f"{spelling}?: {kind};" for spelling in spellings(name))


def declare_properties(cls: Element) -> Iterator[str]:
    """What the constructor takes, and what a plain object holds in place of options."""
    name = name_of(cls)
    fields = {name_of(p): type_of(p, True) for p in visible(cls, "property") if p.get("writable")}
    if name == "Session":
        fields["tools"] = "Array<Tool | PlainTool>"
    elif name == "GenerateOptions":
        fields["json_schema"] += " | object | boolean"
    yield from (f"namespace {name} {{", "interface Properties {", *declare_fields(fields), "}")
    if name.endswith("Options"):
        for method in visible(cls, "method"):
            inputs = signature(method)[0]
            if name_of(method).startswith("set_") and inputs[0].find("array") is not None:
                fields[name_of(method).removeprefix("set_")] = type_of(inputs[0], True)
        fields |= {key: "string | object" for key in fields if key.endswith("variables")}
        base = ""
        if name == "GenerateOptions":
            fields["stop"] += " | string"
            fields |= {"regex": "string", "choices": "string[]"}
            fields["logit_bias"] = "Record<number, number> | Map<number, number>"
            base = "extends StandardSampler.Properties "
        yield from (f"interface Plain {base}{{", *declare_fields(fields), "}")
    yield "}"


def declare_accessors(cls: Element) -> Iterator[str]:
    """The module makes a property of each getter whose name is free."""
    taken = {name_of(child) for tag in ("property", "method") for child in visible(cls, tag)}
    taken |= set(re.findall(r"readonly (\w+):", MEMBERS.get(name_of(cls), "")))
    for method in visible(cls, "method"):
        name, (inputs, output) = name_of(method).removeprefix("get_"), signature(method)
        if name not in taken and not inputs:
            for spelling in spellings(name):
                yield from comment(method)
                yield f"{'' if f'set_{name}' in taken else 'readonly '}{spelling}: {output};"


def declare_class(cls: Element) -> Iterator[str]:
    name = name_of(cls)
    yield from declare_properties(cls)
    yield from comment(cls)
    yield f"class {name} extends {cls.get('parent', 'GObject.Object')} {{"
    yield f"static $gtype: GObject.GType<{name}>;"
    yield f"constructor(properties?: {name}.Properties);"
    for prop in visible(cls, "property"):
        fixed = not prop.get("writable") or prop.get("construct-only")
        # A property is never marked nullable, but its getter is.
        getter = cls.find(f"method[@name='get_{name_of(prop)}']/return-value[@nullable='1']")
        kind = type_of(prop) + " | null" * (getter is not None)
        for spelling in spellings(name_of(prop)):
            yield from comment(prop)
            yield f"{'readonly ' if fixed else ''}{spelling}: {kind};"

    yield from declare_accessors(cls)

    kinds = {"constructor": "static ", "function": "static ", "method": ""}
    for tag, prefix in (kinds | {"virtual-method": "vfunc_"}).items():
        for function in visible(cls, tag):
            yield from declare(function, cls, prefix)
    yield from MEMBERS.get(name, "").strip().splitlines()
    yield from declare_signals(cls)
    yield "}"


def declare_enum(enum: Element) -> Iterator[str]:
    name = name_of(enum)
    members = {name_of(member).upper(): member.attrib["value"] for member in enum.iter("member")}
    yield from comment(enum)
    if "error-domain" in enum.attrib:
        yield f"class {name} extends GLib.Error {{"
        yield f"static $gtype: GObject.GType<{name}>;"
        yield from (f"static readonly {key}: {value};" for key, value in members.items())
    else:
        yield f"enum {name} {{"
        yield from (f"{key} = {value}," for key, value in members.items())
    yield "}"


def declare_namespace(namespace: Element) -> Iterator[str]:
    yield from TYPES.strip().splitlines()
    for enum in [*visible(namespace, "enumeration"), *visible(namespace, "bitfield")]:
        yield from declare_enum(enum)
    for constant in visible(namespace, "constant"):
        yield f"const {name_of(constant)}: {type_of(constant)};"
    for cls in [*visible(namespace, "class"), *visible(namespace, "interface")]:
        yield from declare_class(cls)
    for function in visible(namespace, "function"):
        yield from declare(function, namespace, "function ")


def mark_defaults(namespace: Element, module: str) -> None:
    """Notes on each function how many arguments the module's table of defaults has for it."""
    for owner, name, values in re.findall(r"^    '(\w+)\.(\w+)': \[(.*)\],$", module, re.M):
        function = namespace.find(f"class[@name='{owner}']/*[@name='{name}']")
        if function is None:
            sys.exit(f"The module has defaults for {owner}.{name}, which does not exist")
        function.set("n-defaults", str(values.count(",") + 1))


def mark_json_parameters(namespace: Element, module: str) -> None:
    """Notes the parameters for which the module writes data as JSON."""
    for owner, name, parameter in re.findall(r"^    '(\w+)\.(\w+):(\w+)',$", module, re.M):
        for form in (name, f"{name}_async"):
            path = f"class[@name='{owner}']/*[@name='{form}']/parameters/*[@name='{parameter}']"
            for element in namespace.findall(path):
                element.set("takes-data", "1")


def indent(lines: list[str]) -> Iterator[str]:
    depth = 0
    for line in lines:
        depth -= line == "}"
        yield "    " * depth + line
        depth += line.endswith("{")


def main(gir: str, module: str) -> None:
    root = ElementTree.parse(gir).getroot()
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        # A plain attribute wins over a prefixed one: `name` over `glib:name`.
        element.attrib = {k.rpartition("}")[2]: v for k, v in element.items()} | element.attrib
    (namespace,) = root.findall("namespace")
    name, version = name_of(namespace), namespace.attrib["version"]

    source = Path(module).read_text(encoding="utf-8")
    mark_defaults(namespace, source)
    mark_json_parameters(namespace, source)

    uri = f"gi://{name}?version={version}"
    lines = [f"declare module '{uri}' {{"]
    lines += [f"import {other} from 'gi://{other}';" for other in ("Gio", "GLib", "GObject")]
    lines += [f"namespace {name} {{", *declare_namespace(namespace), "}"]
    lines += [f"export default {name};", "}"]
    for alias in (f"gi://{name}", f"*/{Path(module).name}"):
        lines += [f"declare module '{alias}' {{", f"export {{default}} from '{uri}';", "}"]
    sys.stdout.buffer.write("".join(f"{line}\n" for line in indent(lines)).encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
