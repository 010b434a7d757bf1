"""For tests that change each field of an oracle's class in turn, and expect it to be obeyed."""

import dataclasses
import inspect
import re

from gi.repository import GGML, GLib

SAMPLES = {"bool": [True, False], "int": [3], "float": [0.5], "str": ["other"]}


def vary(value, annotation=None):
    """Other values for a field that has `value`. The type's `annotation` may allow more kinds."""
    if isinstance(value, bool):
        others = [not value]
    elif isinstance(value, int):
        others = [value // 2 if value > 1 else value + 1]
    elif isinstance(value, float):
        others = [value * 4 or 0.5]
    else:
        kinds = re.findall(r"(?<![\[\w])(bool|int|float|str)\b", str(annotation or "str"))
        others = [sample for kind in kinds for sample in SAMPLES[kind]]
    if "None" in str(annotation):
        others.append(None)
    return [other for other in dict.fromkeys(others) if other != value]


def list_fields(config, *modules):
    """The type of each field of the dataclass `config`, and of each that `modules` ask it for."""
    source = "".join(map(inspect.getsource, modules))
    asked = re.findall(r'(?:get|has)attr\((?:self\.)?config, "([a-z]\w+)"', source)
    return dict.fromkeys(asked, "bool | int") | {f.name: f.type for f in dataclasses.fields(config)}


def attempt(compute):
    """What `compute` gives and None, or None and the message with which the library refuses."""
    try:
        return compute(), None
    except GLib.Error as error:
        assert error.domain == GLib.quark_to_string(GGML.error_quark()), error
        return None, error.message
