"""Cases for what the Python override adds to the typelib, in the manner of misuse_cases.py."""

import inspect
import re

import numpy as np
from gi.repository import GGML, GObject
from misuse_cases import OFF_LIMITS, each_replaced

from ggml_gobject.numpy_functions import FUNCTIONS
from ggml_gobject.numpy_ufuncs import UFUNCS

PRELUDE = """
import asyncio, inspect, itertools, numpy as np

def tool(a: int): ...

def settle(value):
    if inspect.iscoroutine(value):
        return asyncio.run(value)
    if hasattr(value, "__next__") or isinstance(value, GGML.ReplyStream):
        return list(itertools.islice(value, 2))
    return value
"""

SAMPLES = {
    "applied": "it.compute(Tensor())",
    "transcribed": "it.transcribe(row(4), 8000)",
    "classified": 'it.classify(["a"])',
    "Comparison": "Tracer().compare(saved())",
    "Function": "GGML.Function(lambda *inputs, **_: [GGML.Tensor.ones(2), inputs])",
    "heard": "SpeechModel().transcribe(voice(), 8000, options=it)",
    "LabeledSpan": 'tagger().find_spans("a")[0]',
    "TextSpan": 'Tokenizer().split("One. Two.", 16)[0]',
    "Tokenization": 'Tokenizer().tokenize("a b", "c")',
}

ANYTHING = ["None", "-1", "2**31", "2**64", "NaN", '""', "[]", "[None]", "[-2**63, 2**63 - 1]"]
ANYTHING += ['bare("Tensor")', "np.zeros((0, 2))", "np.array([None])", "foreign()"]
ARRAYS = ["np.ones((2, 2))[::-1].T", 'np.ones(2, ">f4")', "np.ones([1] * 9)", "np.ones(2, complex)"]
ARRAYS += ["np.broadcast_to(np.float32(1), (2**46, 2))", 'np.frombuffer(b"?" * 9, "f4", offset=1)']
IMAGES = ['np.ones((4, 4), "u1")', 'np.ones((4, 4, 3), "u1")[::-1]', 'np.ones((0, 4, 3), "u1")']
KEYS = ["(..., ...)", "(None,) * 9", "slice(None, None, 0)", "slice(2**70, -2**70, -2**70)"]

BY_NAME = {
    "array": ["np.ones((2, 2), 'f4')", *ARRAYS],
    "other": [None, *ARRAYS],
    "key": [None, *KEYS],
    "inputs": ["feed()", *(f'{{"x": {array}}}' for array in ARRAYS)],
    "pad_width": ["1"],
    "indices_or_sections": ["2"],
    "dimensions": ["4"],
    "order": ["(1, 0)"],
    "counts": ["2"],
    "repeats": ["2"],
    "tensors": ["[Tensor(), Tensor()]"],
    "ids": ["[1, 2]"],
    "message": ['"a"'],
    "images": ["[pixels()]", "pixels()", *(f"[{array}]" for array in ARRAYS + IMAGES)],
    "samples": [None, *ARRAYS],
    "dtype": ["None", '"f8"', '"U1"', "complex", "GGML.DataType.Q4_0", "GGML.DataType.INVALID"],
    "path": [None, '"a\\0b"', 'b"\\xff"'],
}
SPECIAL = {
    ("Dictation.push_bytes", "data"): 'b"????"',
    ("Session.send_message", "message"): "pictured()",
    ("Session.send_message_async", "message"): "pictured()",
    ("Tensor.__format__", "spec"): '""',
    ("Tensor.full", "fill_value"): "1",
    ("Tensor.arange", "start"): "4",
    ("Tensor.dot", "b"): "Tensor()",
    ("ChatMessage.from_dict", "data"): '{"role": "user", "content": "a"}',
    ("Session.stream", "self"): "asked(Session())",
    ("Tool.from_function", "function"): "tool",
    ("Tensor.__contains__", "value"): "1",
    ("Tensor.__getitem__", "key"): "0",
    ("Tensor.transpose", "axes"): "(1, 0)",
    ("Tensor.einsum", "tensors"): "Tensor(), Tensor()",
    ("Tensor.from_dlpack", "source"): "np.ones(2, 'f4')",
    ("Tensor.numpy", "tensor"): "Tensor()",
    ("Tracer.compare", "path"): "saved()",
    ("Tracer.compare_async", "path"): "saved()",
    ("WeightFile.__getitem__", "name"): '"pair"',
}
SPECIAL |= {
    (f"Tensor.{name}", "self"): "index()"
    for name in ("item", "__bool__", "__index__", "__int__", "__float__")
}
SPECIAL |= {
    (f"Tensor.__{side}{name}__", operand): "indices()"
    for name in ("and", "or", "xor", "lshift", "rshift", "invert")
    for side in ("", "r")
    for operand in ("self", "other")
}

CONSTRUCTORS = {
    "ComputeGraph": {"outputs": "[Tensor()]"},
    "ComputePlan": {"outputs": "[Tensor()]"},
    "Dictation": {"model": "SpeechModel()", "sample_rate": "8000"},
    "Download": {"repository": '"walk/tiny"'},
    "Function": {"function": "lambda x: x"},
    "ModelCache": {"folder": '"folder"'},
    "ModelConverter": {"file": '"llama"'},
    "ModelLoader": {"file": '"llama"'},
    "Session": {"model": "LanguageModel()"},
    "Tracer": {"plan": "ComputePlan()"},
}

# Python, NumPy or the other cases call these; assigning to an element never works.
NOT_CALLED = re.compile(".*_finish|__(new|get|setitem|array_ufunc|array_function)__")

# What no signature shows: a call with {} for each argument, and values for them that work.
CALLS = {
    "GGML.Function(lambda x: x)({})": ["Tensor()"],
    "GGML.Function(lambda x: {})(Tensor())": ["x + 1"],
    "GGML.Function(lambda x, y: [x, y]).compute_async(Tensor(), y={})": ["1"],
    "seeing().send('a', images=[{}], max_tokens=2)": ["pixels()"],
    "seeing().stream('a', images={}, max_tokens=2)": ["[pixels()]"],
    "seeing().send_message({{'role': 'user', 'images': {}}}, max_tokens=2)": ["[pixels()]"],
    "GGML.Tensor({})": ["[1, 2]"],
}

# The classes whose properties a function takes as keywords.
KEYWORDS = {
    "attention": ["AttentionOptions"],
    "conv": ["WindowOptions"],
    "generate": ["GenerateOptions", "StandardSampler"],
    "render": ["TemplateOptions"],
    "resize": ["ResizeOptions"],
    "transcribe": ["SpeechOptions"],
}


def get_parameters(function):
    """Those of the converter, for a function that wrap_call() made."""
    function = getattr(function, "convert", function)
    return inspect.signature(function).parameters.values()


def function_cases(api, owner, member, function):
    name = f"{owner}.{member}"
    kinds = dict(api.functions.get(name, [])) | {"self": owner}
    words, sound, keywords = [], [], []
    for p in get_parameters(function):
        is_needed = p.name in ("inputs", "shape", "values") and p.kind is not p.KEYWORD_ONLY
        if p.default is not p.empty and not is_needed:
            keywords.append(p.name)
        elif p.kind is not p.VAR_KEYWORD:
            kind = kinds.get(p.name, "Tensor" if p.name == "other" else "utf8")
            words.append(p.name)
            known = SPECIAL.get((name, p.name)) or BY_NAME.get(p.name, [None])[0]
            sound.append(known or api.sound(name, p.name, kind))
    if OFF_LIMITS.search(" ".join([name, *words])):
        return []
    for options in KEYWORDS.get(member, []):
        keywords += [p.name.replace("-", "_") for p in getattr(GGML, options).props]

    def unsound(i):
        if words[i] == "self":
            return api.unsound(owner, sound[i])[2:10]
        return ANYTHING + BY_NAME.get(words[i], [])[1:]

    calls = [sound]
    if not member.endswith("_async"):
        calls += each_replaced(sound, unsound)
        keywords = [word for word in keywords if not OFF_LIMITS.search(word)]
        calls += [
            [*sound, f"{word}={value}"]
            for word in keywords
            for value in ANYTHING + BY_NAME.get(word, [])[1:]
        ]
    return [f"settle(GGML.{name}({', '.join(arguments)}))" for arguments in calls]


def constructor_cases(owner, function):
    """The override's constructors take the properties, some of them under other rules."""
    sound = CONSTRUCTORS[owner]
    words = {p.name for p in get_parameters(function) if p.kind is not p.VAR_KEYWORD} - {"self"}
    properties = [p for p in getattr(GGML, owner).props if p.flags & GObject.ParamFlags.WRITABLE]
    words |= {p.name.replace("-", "_") for p in properties}
    calls = [sound, {}]
    for word in sorted(words):
        values = ANYTHING + BY_NAME["path"][1:]
        calls += [sound | {word: value} for value in values if not OFF_LIMITS.search(word)]
    return [f"GGML.{owner}({', '.join(map('='.join, call.items()))})" for call in calls]


def numpy_cases():
    """NumPy hands its arguments to the override unchecked."""
    groups = {}
    for name in sorted(UFUNCS.keys() & vars(np).keys()):
        ufunc = getattr(np, name)
        sound = ["Tensor()" if any("f" in t for t in ufunc.types) else "indices()"] * ufunc.nin
        calls = [sound, *each_replaced(sound, lambda _: ['bare("Tensor")', "None", "2**64"])]
        groups[f"np.{name}"] = [f"np.{name}({', '.join(arguments)})" for arguments in calls]
    groups["np"] = ["np.sum(placeholder())"] + [
        f"np.{name}({arguments})"
        for name in FUNCTIONS
        for value in ANYTHING
        for arguments in (f"placeholder(), {value}", f"[placeholder(), {value}]")
    ]
    return groups


def cases(api):
    groups = numpy_cases()
    for call, sound in CALLS.items():
        calls = [sound, *each_replaced(sound, lambda _: ANYTHING + ARRAYS + IMAGES)]
        groups[call] = [f"settle({call.format(*arguments)})" for arguments in calls]
    for owner in api.classes:
        cls = getattr(GGML, owner)
        for member in vars(cls):
            value = getattr(cls, member, None)
            if isinstance(value, property) and member != "parent_instance":
                objects = [f"{owner}()", *api.unsound(owner, f"{owner}()")[2:]]
                groups[f"{owner}.{member}"] = [f"{it}.{member}" for it in objects]
            elif inspect.isfunction(value) and member == "__init__":
                groups[owner] = constructor_cases(owner, value)
            elif inspect.isfunction(value) and not NOT_CALLED.fullmatch(member):
                groups[f"{owner}.{member}"] = function_cases(api, owner, member, value)
    return {name: group for name, group in groups.items() if group}
