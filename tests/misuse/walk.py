"""Evaluates the cases of tests/python/support/misuse_cases.py: walk.py SCRIPT FIRST_CASE.

Each case is announced on stderr, so that a crash or a warning can be put down to it.
"""

import contextlib
import functools
import json
import math
import os
import sys
import warnings
from pathlib import Path

import gi

gi.require_version("GGML", "1.0")
from gi.repository import GGML, Gio, GLib, GObject

PATIENCE_MS = 20

# One line each, without the source.
warnings.formatwarning = lambda message, *_: f"Warning: {message}\n"


class Identity(GGML.Operator):
    def do_compute(self, inputs, cancellable):
        return inputs[0]


class Rectifier(GGML.Function):
    def do_build(self, inputs, variant):
        return GGML.ComputeGraph.new([x.relu() for x in inputs])


def touch(path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).touch()


def find(name):
    owner, function = name.split(".")
    return getattr(getattr(GGML, owner) if owner else GGML, function)


def start(name, *arguments):
    results = []
    find(name)(*arguments, lambda _, result: results.append(result))
    while not results:
        GLib.MainContext.default().iteration(True)
    return results[0]


def finish(name, result):
    source = result.get_source_object()
    return find(name.removesuffix("async") + "finish")(*[source] * (source is not None), result)


def call(name, *arguments):
    if name.endswith("_async"):
        return finish(name, start(name, *arguments))
    return find(name)(*arguments)


def twice(name, *arguments):
    result = start(name, *arguments)
    finish(name, result)
    return finish(name, result)


def attempt(name, *arguments):
    with contextlib.suppress(GLib.Error):
        return call(name, *arguments)


def briefly(name, *arguments):
    """What was built may be a year's work."""
    cancellable = Gio.Cancellable()
    timer = GLib.timeout_add(PATIENCE_MS, lambda: cancellable.cancel() or True)
    try:
        attempt(name, *arguments, cancellable)
    finally:
        GLib.source_remove(timer)


def bare(name):
    cls = getattr(GGML, name)
    return GObject.new(type("Bare", (cls,), {}) if cls.__gtype__.is_abstract() else cls)


def after(method):
    return lambda it: (getattr(it, method)(), it)[1]


def use(value):
    if isinstance(value, list | tuple):
        for item in value[:4]:
            use(item)
    elif isinstance(value, GObject.Object) and value.__gtype__.name[3:] in uses:
        with contextlib.suppress(GLib.Error):
            use(uses[value.__gtype__.name[3:]](value))


# Some cases remove models from the default cache.
if not GGML.ModelCache.new(None).get_folder().has_prefix(Gio.File.new_for_path(".")):
    sys.exit("The default cache is outside the walk's folder")

script = json.loads(Path(sys.argv[1]).read_text())
words = {"null": None, "true": True, "false": False, "NaN": math.nan, "Infinity": math.inf}
words |= {f.__name__: f for f in (attempt, bare, briefly, call, start, touch, twice)}
words |= {
    "GGML": GGML,
    "big": int,
    "bytes": lambda size: GLib.Bytes(b"?" * size),
    "cancelled": lambda: after("cancel")(Gio.Cancellable()),
    "change": lambda name, *arguments: [call(name, *arguments), arguments[0]],
    "disposed": after("run_dispose"),
    "either": lambda first, second: first or second,
    "file": Gio.File.new_for_path,
    "first": lambda *values: values[0],
    "flags": lambda name, value: getattr(GGML, name)(value),
    "foreign": Gio.Menu,
    "get": lambda it, name: it.get_property(name),
    "identity": Identity,
    "kept": functools.cache(lambda sample: sample()),
    "make": lambda name, properties: GObject.new(getattr(GGML, name), **properties),
    "member": lambda enum, name: getattr(getattr(GGML, enum), name),
    "put": lambda it, name, value: (it.set_property(name, value), it),
    "rectifier": Rectifier,
    "released": after("release"),
    "repeat": lambda text, count: text * count,
    "resource": lambda: Gio.File.new_for_uri("resource:///missing"),
    "task": lambda: Gio.Task.new(None, None, None),
    "variant": lambda text: GLib.Variant.parse(None, text),
}
exec(script["prelude"], words)
words |= {name: eval(f"lambda it=0: {text}", words) for name, text in script["samples"].items()}
uses = {name: eval(f"lambda it: {text}", words) for name, text in script["uses"].items()}

for number in range(int(sys.argv[2]), len(script["cases"])):
    os.write(2, f"\n@case {number}\n".encode())
    try:
        value = eval(script["cases"][number], words)
    except Exception as error:
        os.write(2, f"@refused {ascii(f'{type(error).__name__}: {error}')[:200]}\n".encode())
    else:
        use(value)
