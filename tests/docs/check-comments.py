"""Checks that all of the API is in the GIR and documented, and that what comments name exists.

Usage: check-comments.py GIR LIBRARY FOLDER_OF_OTHER_GIRS
"""

import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

CORE = "{http://www.gtk.org/introspection/core/1.0}"
C = "{http://www.gtk.org/introspection/c/1.0}"
GLIB = "{http://www.gtk.org/introspection/glib/1.0}"

# Each kind of symbol, with its name in a link and what joins it to its parent there.
KINDS = {
    "alias": ("alias", "."),
    "bitfield": ("flags", "."),
    "callback": ("callback", "."),
    "class": ("class", "."),
    "constant": ("const", "."),
    "constructor": ("ctor", "."),
    "enumeration": ("enum", "."),
    "field": (None, "."),
    "function": ("func", "."),
    "function-macro": ("func", "."),
    "interface": ("iface", "."),
    "member": (None, "."),
    "method": ("method", "."),
    "property": ("property", ":"),
    "record": ("struct", "."),
    "signal": ("signal", "::"),
    "virtual-method": ("vfunc", "."),
}
# GObject's own boilerplate, which gi-docgen describes by itself or leaves out.
BOILERPLATE = ("parent_class", "parent_instance", "error_quark")


def kind_of(element):
    return element.tag.rpartition("}")[2]


def walk(parent, path):
    """Each symbol below `parent`, with its full name."""
    for element in parent:
        if kind_of(element) in KINDS:
            name = path + KINDS[kind_of(element)][1] + element.get("name", "")
            yield name, element
            if kind_of(element) != "field":
                yield from walk(element, name)


def read(gir):
    namespace = ElementTree.parse(gir).find(CORE + "namespace")
    return list(walk(namespace, namespace.get("name")))


def has_doc(element):
    return bool(element.findtext(CORE + "doc", "").strip())


def find_undocumented(symbols):
    class_structs = {name for name, e in symbols if e.get(GLIB + "is-gtype-struct-for")}
    for name, element in symbols:
        if class_structs & {name, name.rpartition(".")[0]} or element.get("private"):
            continue
        if name.endswith(BOILERPLATE):
            continue
        if not has_doc(element):
            yield f"{name} has no documentation"
        for parameter in element.findall(CORE + "parameters/*"):
            if not has_doc(parameter):
                yield f"{name}: the parameter {parameter.get('name')} has no documentation"
        for result in element.findall(CORE + "return-value"):
            if result.find(CORE + "type[@name='none']") is None and not has_doc(result):
                yield f"{name}: the return value has no documentation"


def c_names(symbols):
    keys = (C + "identifier", C + "type", GLIB + "get-type")
    return {element.get(key) for _, element in symbols for key in keys}


def find_dead_links(symbols, others):
    known = c_names(symbols + others)
    links = {f"id@{name}" for name in known}
    for name, element in symbols + others:
        kind = "error" if element.get(GLIB + "error-domain") else KINDS[kind_of(element)][0]
        links |= {f"{kind}@{name}", f"type@{name}"}

    for name, element in symbols:
        parts = [element, *element.findall(CORE + "parameters/*")]
        parts += element.findall(CORE + "return-value")
        text = " ".join(part.findtext(CORE + "doc", "") for part in parts)
        for link in re.findall(r"\[`?(\w+@[^\]`]+)`?\]", text):
            if link not in links:
                yield f"{name}: [{link}] leads nowhere"
        for word in re.findall(r"\bggo_\w+(?= ?\()|(?<=%)GGO_\w+|(?<=%)G_IO_ERROR_\w+", text):
            if word not in known and word != "GGO_ERROR":
                yield f"{name}: there is no {word}"


def find_unlisted(symbols, library):
    command = ["nm", "--dynamic", "--defined-only", library]
    exported = re.findall(r" (ggo_\w+)", subprocess.check_output(command, text=True))
    if not exported:
        yield f"{library} exports nothing"
    for name in sorted(set(exported) - c_names(symbols)):
        yield f"{name} is exported, but not in the GIR"


def main(gir, library, folder):
    symbols = read(gir)
    others = [s for n in ("GLib", "GObject", "Gio") for s in read(Path(folder, f"{n}-2.0.gir"))]
    faults = [
        *find_undocumented(symbols),
        *find_dead_links(symbols, others),
        *find_unlisted(symbols, library),
    ]
    print(*faults, f"{len(symbols)} symbols, {len(faults)} faults", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
