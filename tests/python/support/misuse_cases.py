"""Turns the API into calls that work, and those into calls with one bad argument.

A case is an expression that Python and JavaScript read alike. The functions in it are those of
tests/misuse/walk.py and walk.js, and the SAMPLES below. See docs/robustness.md.
"""

import json
import re
from xml.etree import ElementTree

CORE = "{http://www.gtk.org/introspection/core/1.0}"

# What could send a download to another host is never set.
OFF_LIMITS = re.compile("endpoint|offline|proxy|url|uri|host")

F32 = 'member("DataType", "F32")'
I32 = 'member("DataType", "I32")'
U8 = 'member("DataType", "U8")'

COMMIT = "0" * 40
REMOVED = f"walk/gone@{COMMIT}/model.onnx"

CALL = {"id": "a", "function": {"name": "a", "arguments": {}}}
CALLING = json.dumps({"role": "assistant", "content": "", "tool_calls": [CALL]})


def floats(*shape):
    return f'call("Tensor.broadcast_to", row({shape[-1]}), {list(shape)})'


# Each is a function of `it` that makes a sound object. Other classes are made by new(), or bare.
SAMPLES = {
    "row": f'call("Tensor.new_from_bytes", {F32}, [it], bytes(4 * it))',
    "index": f'call("Tensor.new_from_ints", {I32}, [], [0])',
    "indices": f'call("Tensor.new_from_ints", {I32}, [2, 2], [0, 1, 1, 0])',
    "pair": f'call("Tensor.new_from_ints", {I32}, [2], [0, 1])',
    "truth": 'call("Tensor.cast", indices(), member("DataType", "BOOL"))',
    "image": floats(1, 4, 4, 4),
    "placeholder": f'call("Tensor.new_input", "x", {F32}, [2, 2])',
    "state": f'call("Tensor.new_state", {F32}, [4, 2])',
    "feed": '{"x": Tensor()}',
    "ran": 'first(it, call("ComputePlan.compute", it, feed(), null))',
    "traced": 'first(it, ran(either(get(it, "plan"), ComputePlan())))',
    "saved": 'first(file("trace.gguf"), call("Tracer.save", Tracer(), file("trace.gguf"), null))',
    "brief": 'make("GenerateOptions", {"max-tokens": 2})',
    "asked": 'first(it, call("Session.set_messages", it, [ChatMessage()]))',
    "judged": 'make("GenerateOptions", {"json-schema": \'{"const": 1}\', "n-top-tokens": 2})',
    "classified": 'call("TextClassifier.classify", it, ["a"], null, null)',
    "tagger": 'call("TextClassifier.load", file("tagger"), null)',
    "pixels": f'call("Tensor.new_from_bytes", {U8}, [4, 4, 3], bytes(48))',
    "pictured": 'call("ChatMessage.new_with_images", "user", "a", [pixels()])',
    "seer": 'call("LanguageModel.load", file("smolvlm"), null)',
    "seeing": 'call("Session.new", seer())',
    "voice": 'call("WeightFile.get_tensor", WeightFile(), "voice")',
    "heard": 'call("SpeechModel.transcribe", SpeechModel(), voice(), 8000, it, null)',
    "transcribed": 'call("SpeechModel.transcribe", it, row(4), 8000, null, null)',
    "applied": 'call("Function.compute", it, [Tensor()], null, null)',
    "closed": 'first(it, call("Dictation.close", it))',
    "stocked": 'first(call("ModelCache.new", file("hub")), '
    f'touch("hub/models--walk--gone/snapshots/{COMMIT}/model.onnx"))',
    "calling": f'call("ChatMessage.new_from_json", {json.dumps(CALLING)})',
    "called": 'first(it, call("Session.set_messages", it, [ChatMessage(), calling()]))',
    "Adapter": 'call("Adapter.load", kept(LanguageModel), file("adapter"), null)',
    "AudioFile": 'call("AudioFile.open", file("voice.wav"), null)',
    "Backend": 'call("Backend.list")[0]',
    "CachedModel": 'call("ModelCache.list", ModelCache(), null)[0]',
    "ChatMessage": 'call("ChatMessage.new", "user", "a")',
    "ChatTemplate": 'call("ChatTemplate.new_for_tokenizer", Tokenizer())',
    "Classification": "classified(TextClassifier())[0]",
    "Comparison": 'call("Tracer.compare", Tracer(), saved(), 0, 0, null)',
    "ComputeGraph": 'call("ComputeGraph.new", [call("Tensor.named", '
    'call("Tensor.relu", placeholder()), "a")])',
    "ComputePlan": 'make("ComputePlan", {"graph": ComputeGraph(), "profiling": true})',
    "Download": 'call("Download.new", "walk/tiny")',
    "EmbeddingModel": 'call("EmbeddingModel.load", file("bert"), null)',
    "Function": "rectifier()",
    "GenerateOptions": "brief()",
    "Grammar": 'call("Grammar.new_from_regex", "a+")',
    "LabeledSpan": 'call("TextClassifier.find_spans", tagger(), "a", null, 1, null)[0]',
    "LanguageModel": 'call("LanguageModel.load", file("llama"), null)',
    "ModelCache": 'call("ModelCache.new", file("home/hub"))',
    "ModelLoader": 'call("ModelLoader.new", file("llama"))',
    "OnnxModel": 'call("OnnxModel.load", file("net.onnx"), null)',
    "Operator": "identity()",
    "PlanStep": 'call("ComputePlan.list_steps", ComputePlan(), null)[0]',
    "Profile": 'call("Profile.collect", ran(ComputePlan()), null)',
    "ProfileEntry": 'call("Profile.get_nodes", Profile())[0]',
    "Reply": 'call("LanguageModel.generate", LanguageModel(), "a", judged(), null)',
    "Sampler": 'make("StandardSampler", {})',
    "Session": 'call("Session.new", LanguageModel())',
    "SpeechModel": 'call("SpeechModel.load", file("whisper"), null)',
    "SpeechSegment": 'call("Transcript.get_segments", heard(SpeechOptions()))[0]',
    "Tensor": f'call("Tensor.new_from_doubles", {F32}, [2, 2], [1, 2, 3, 4])',
    "TextClassifier": 'call("TextClassifier.load", file("classifier"), null)',
    "TextSpan": 'call("Tokenizer.split", Tokenizer(), "One. Two.", 16, -1, 1, null)[0]',
    "Tokenization": 'call("Tokenizer.tokenize", Tokenizer(), "a b", "c", 0, '
    'flags("EncodeFlags", 0), 1, null)',
    "Tokenizer": 'call("Tokenizer.load", file("llama"), null)',
    "ToolCall": 'call("ChatMessage.get_tool_calls", calling())[0]',
    "TracedNode": 'call("Tracer.find", Tracer(), "a")',
    "Tracer": 'traced(make("Tracer", {"plan": ComputePlan(), "keep": ["*"]}))',
    "Transcript": "transcribed(SpeechModel())",
    "WeightFile": 'call("WeightFile.load", file("pair.gguf"), null)',
    "WeightWriter": 'call("WeightWriter.new", member("WeightFormat", "GGUF"))',
}

# Puts an object to work after a call has made or changed it.
USES = {
    "AttentionOptions": 'call("Tensor.attention", image(), image(), image(), it)',
    "AudioFile": 'call("AudioFile.read", it, 2, null)',
    "ChatMessage": """[
        attempt("ChatTemplate.encode", ChatTemplate(), [it], null, null),
        attempt("Session.send_message", seeing(), it, brief(), null)]""",
    "ChatTemplate": 'call("ChatTemplate.encode", it, [ChatMessage()], null, null)',
    "ComputeGraph": 'make("ComputePlan", {"graph": it})',
    "ComputePlan": 'briefly("ComputePlan.compute_async", it, feed())',
    "Dictation": 'call("Dictation.listen", closed(it), null)',
    "Download": 'call("Download.fetch", it, null)',
    "EmbeddingModel": 'call("EmbeddingModel.embed", it, ["a"], null)',
    "Function": "applied(it)",
    "GenerateOptions": 'briefly("Session.send_async", Session(), "a", it)',
    "Grammar": 'call("Grammar.matches", it, "a")',
    "LanguageModel": 'call("LanguageModel.generate", it, "a", brief(), null)',
    "ModelCache": 'call("ModelCache.list", it, null)',
    "ModelConverter": 'call("ModelConverter.save", it, file("out.gguf"), null)',
    "ModelLoader": 'call("ModelLoader.load_language_model", it, null)',
    "OnnxModel": 'call("OnnxModel.compute", it, feed(), null)',
    "Operator": 'call("Operator.apply", it, [Tensor()])',
    "ResizeOptions": 'call("Tensor.resize", image(), [3, 7], it)',
    # A draft model is asked from the third token on.
    "Session": """[
        attempt("Session.send", it, "a", make("GenerateOptions", {"max-tokens": 6}), null),
        attempt("Session.send_message", it, pictured(), brief(), null)]""",
    "SpeechModel": "transcribed(it)",
    "SpeechOptions": "heard(it)",
    "StandardSampler": 'call("Sampler.sample", it, row(4), [1], null)',
    "TemplateOptions": 'call("ChatTemplate.render", ChatTemplate(), [ChatMessage()], it, null)',
    "Tensor": 'first(null, call("Tensor.to_string", it), briefly("Tensor.evaluate_async", it))',
    "TextClassifier": "classified(it)",
    "TextOptions": 'call("EmbeddingModel.embed_full", EmbeddingModel(), ["a"], it, null)',
    "Tracer": 'call("Tracer.to_string", traced(it))',
    "WeightWriter": 'call("WeightWriter.save", it, file("out.gguf"), null)',
    "WindowOptions": f"""[
        attempt("Tensor.conv", image(), {floats(4, 4, 3, 3)}, null, it),
        attempt("Tensor.conv_transpose", image(), {floats(4, 4, 3, 3)}, null, it),
        attempt("Tensor.max_pool", image(), [2, 2], it),
        attempt("Tensor.average_pool", image(), [2, 2], it)]""",
}

BITS = "bitwise_.*|.*_shift"
PICTURES = "conv.*|.*_pool.*|(batch|group|instance|local_response)_norm|.*_to_(space|depth)|resize"

# (function, parameter, an argument that works); the first match counts, or else the type does.
ARGUMENTS = [
    (f"Tensor.({BITS}|one_hot)", "self|other", "indices()"),
    ("Tensor.(logical_.*|where)", "self|other", "truth()"),
    (f"Tensor.({PICTURES}|attention)", "self|key|value", "image()"),
    ("Tensor.linear_attention", "self|key|value|state", floats(2, 2, 2)),
    ("Tensor.linear_attention", "log_decay|beta", floats(2, 2)),
    ("Tensor.indexed_matmul", "weights", floats(4, 2, 2)),
    ("AttentionOptions.*", "sinks", "row(4)"),
    ("Tensor.conv.*", "weight", floats(4, 4, 3, 3)),
    (f"Tensor.({PICTURES})", "weight|bias|mean|variance", {"Tensor": "row(4)"}),
    ("Tensor.(layer|rms)_norm", "weight|bias", "row(2)"),
    ("Tensor.rope", "self", floats(2, 2, 4)),
    ("Tensor.rope", "frequencies", "row(2)"),
    ("Tensor.scatter_nd", "updates", "row(2)"),
    ("Tensor.write.*", "self", "state()"),
    ("Tensor.squeeze", "self", floats(1, 2)),
    ("Tensor.pad", "value", f'call("Tensor.new_scalar", {F32}, 1)'),
    ("Tensor.permute", "axes", "[1, 0]"),
    ("Tensor.split_sizes", "sizes", "[1, 1]"),
    ("Tensor.slice", "start", "0"),
    ("Tensor.einsum", "operands", "[Tensor(), Tensor()]"),
    ("Tensor.new_from_pixels", "width|height", "2"),
    ("Tensor.new_from.*", "values", "[1, 2, 3, 4]"),
    ("Tensor.resample_piece", "position|start", "0"),
    ("Tensor.*", "index|position", "index()"),
    ("Tensor.*", "indices", "indices()"),
    ("Tensor.*", "positions", "pair()"),
    ("AttentionOptions.*", "length", "index()"),
    ("AttentionOptions.*", "mask", floats(4, 4)),
    ("ResizeOptions.set_region", "values", "[0, 0, 1, 1]"),
    ("WindowOptions.set_padding", "values", "[1, 1, 1, 1]"),
    ("WindowOptions.set_output_padding", "values", "[0, 0]"),
    ("WindowOptions.*", "values", "[1, 1]"),
    ("SpeechModel.transcribe", "samples", "voice()"),
    ("SpeechModel.build_logits", "tokens", "pair()"),
    ("SpeechModel.*|Dictation.*", "samples", "row(640)"),
    ("SpeechModel.load.*", "file|path", 'file("whisper")'),
    ("SpeechModel.*|AudioFile.*", "file|path", 'file("voice.wav")'),
    ("ModelLoader.load_speech.*", "self", 'call("ModelLoader.new", file("whisper"))'),
    ("Dictation.listen.*", "self", "closed(Dictation())"),
    ("Tensor.resample.*", "to_rate", "12000"),
    ("Tensor.log_mel.*", "self", "row(640)"),
    ("Tensor.log_mel.*", "window|hop|n_mels", "8"),
    (".*", ".*_rate", "8000"),
    ("SpeechOptions.*", "language", '"de"'),
    ("Session.send_message.*", "self", "seeing()"),
    ("Session.send_message.*", "message", "pictured()"),
    (".*", "images", "[pixels()]"),
    ("ModelCache.remove.*", "self", "stocked()"),
    ("ModelCache.remove.*", "name", json.dumps(REMOVED)),
    ("Profile.collect.*", "plan", "ran(ComputePlan())"),
    ("Tracer.compare.*", "file", "saved()"),
    (".*save.*", "file|path", 'file("out.gguf")'),
    ("Adapter.*", "file|path", 'file("adapter")'),
    ("Session.(add|remove)_adapter", "self", 'call("Session.new", kept(LanguageModel))'),
    ("Session.add_tool_result", "self", "called(Session())"),
    ("Session.respond.*", "self", "asked(Session())"),
    ("Session.load.*", "file|path", 'file("session.gguf")'),
    ("TextClassifier.*", "file|path", 'file("classifier")'),
    ("TextClassifier.find_spans.*", "self", "tagger()"),
    ("ModelLoader.load_text.*", "self", 'call("ModelLoader.new", file("classifier"))'),
    (".*(split|tokenize).*", "max_tokens", "16"),
    (".*", "(json_)?schema|parameters", '"{}"'),
    ("Grammar.*", "rules|source", json.dumps('root ::= "a"')),
    ("ChatMessage.*", "json", json.dumps(CALLING)),
    ("Tool.*", "json", json.dumps('{"name": "a"}')),
    ("EmbeddingModel.*", "file|path", 'file("bert")'),
    ("WeightFile.*", "file|path", 'file("pair.gguf")'),
    ("Tensor.to_ints", "self", "indices()"),
    ("ModelLoader.load_embedding.*", "self", 'call("ModelLoader.new", file("bert"))'),
    ("ModelLoader.load_onnx.*", "self", 'call("ModelLoader.new", file("net.onnx"))'),
    ("OnnxModel.*", "file|path", 'file("net.onnx")'),
    ("OnnxModel.*", "name", '"x"'),
    ("WeightFile.*", "name", '"pair"'),
    ("WeightFile.*", "key", '"general.architecture"'),
    ("WeightWriter.set_metadata_as", "type", 'member("MetadataType", "I32")'),
    ("Download.*", "repository", '"walk/tiny"'),
    ("Download.*", "revision", '"main"'),
    (".*", "path", 'file("llama")'),
    (".*", ".*(folder|directory|cache)", {"Gio.File": 'file("folder")'}),
    (".*", "axis|index|n_batch_axes", "0"),
    (".*", "axes", "[0]"),
    (".*", "block", "2"),
    (".*", "row_stride", "8"),
    (".*", "layout", '"RGBA"'),
    (".*", "equation", '"ij,jk->ik"'),
    (".*", "logits", "row(4)"),
    (".*", "backend", '"cpu"'),
    (".*", "backends", '["cpu"]'),
    (".*", "context_length", "64"),
    (".*", "fields|.*variables", '"{}"'),
]

NEEDED_PROPERTIES = ("file", "format", "graph", "model", "plan", "repository", "sample-rate")

BY_TYPE = {
    "gboolean": "true",
    "utf8": '"a"',
    "filename": '"a"',
    "DataType": F32,
    "GLib.Bytes": "bytes(16)",
    "GLib.HashTable": "feed()",
    "GLib.Variant": 'variant("1")',
    "Gio.Cancellable": "null",
    "Gio.File": 'file("llama")',
}

INT32 = ["0", "-1", "2", "9", "257", "65537", "2147483647", "-2147483648"]
INT64 = INT32 + [f'big("{n}")' for n in (2**32, 2**47, 2**62, 2**63 - 1, -(2**63))]
REALS = ["0", "-1", "NaN", "Infinity", "-Infinity", "1e308", "-1e308", "5e-324", "1e30"]
NUMBERS = {"gint": INT32, "gint32": INT32, "guint": INT32, "gdouble": REALS, "gfloat": REALS}
NUMBERS |= {"gint64": INT64, "guint64": [*INT64, f'big("{2**64 - 1}")']}
TEXTS = ["null", '""', '"%s%n{{ *"', '"\\u00e9\\n\\u202e"', 'repeat("a", 5000)']
FILES = ["missing", "missing/below", "folder", "empty", "text", "pipe"]
ODD_TENSORS = [
    "index()",
    "indices()",
    "truth()",
    "placeholder()",
    "state()",
    f'call("Tensor.new_state", {F32}, [0, 2])',
    f'call("Tensor.new_state", {F32}, [2, 0])',
    f'call("Tensor.broadcast_to", row(2), [big("{2**46}"), 2])',
    floats(1, 1, 1, 1, 1, 1, 2, 2),
    f'call("Tensor.cast", {floats(2, 32)}, member("DataType", "Q4_0"))',
    'call("Tensor.multiply_scalar", Tensor(), NaN)',
    'call("Tensor.multiply_scalar", indices(), -2147483647)',
]
ODD_IMAGES = [
    f'call("Tensor.new_state", {U8}, {shape})'
    for shape in ([], [4], [4, 4], [0, 4, 3], [4, 4, 0], [1, 1, 1], [1, 65537, 2], [4, 4, 5])
]
ODD_IMAGES += [
    f'call("Tensor.new_input", "x", {U8}, [4, 4, 3])',
    f'call("Tensor.broadcast_to", call("Tensor.new_scalar", {U8}, 1), [{2**23}, {2**23}, 3])',
]


def type_of(element):
    """A name, or a list of the element type for an array."""
    array = element.find(CORE + "array")
    return [type_of(array)] if array is not None else element.find(CORE + "type").get("name")


def get_parameters(function):
    """The (name, type) of each argument that a binding takes, the callback aside."""
    arrays = [a for a in function.iter(CORE + "array") if a.get("length")]
    lengths = {int(array.get("length")) for array in arrays}
    return [
        (parameter.get("name"), type_of(parameter))
        for i, parameter in enumerate(function.iter(CORE + "parameter"))
        if i not in lengths
        and parameter.get("direction") != "out"
        and type_of(parameter) not in ("gpointer", "Gio.AsyncReadyCallback")
    ]


def each_replaced(values, alternatives):
    """`values` with one of them replaced by each of alternatives(its index)."""
    for i in range(len(values)):
        for other in alternatives(i):
            yield [*values[:i], other, *values[i + 1 :]]


class Api:
    def __init__(self, gir):
        namespace = ElementTree.parse(gir).find(CORE + "namespace")
        self.classes = {c.get("name"): c for c in namespace.findall(CORE + "class")}
        self.enums = {
            e.get("name"): [m.get("value") for m in e.findall(CORE + "member")]
            for kind in ("enumeration", "bitfield")
            for e in namespace.findall(CORE + kind)
        }
        self.flags = {e.get("name") for e in namespace.findall(CORE + "bitfield")}
        self.functions = {}
        for owner in (namespace, *self.classes.values()):
            for f in owner:
                if f.tag[len(CORE) :] in ("function", "method", "constructor"):
                    self._add_function("" if owner is namespace else owner.get("name"), f)
        self.samples = {name: self._make_sample(name) for name in self.classes} | SAMPLES

    def _make_sample(self, name):
        if f"{name}.new" in self.functions:
            return self.function_cases(f"{name}.new")[0]
        return f'make("{name}", {{}})'

    def _add_function(self, owner, function):
        name = f"{owner}.{function.get('name')}"
        parameters = [("self", owner)] * (function.tag == CORE + "method")
        parameters += get_parameters(function)
        words = " ".join([name, *(word for word, _ in parameters)])
        if function.get("introspectable") != "0" and not OFF_LIMITS.search(words):
            self.functions[name] = parameters

    def sound(self, function, name, kind):
        """An argument that works."""
        for functions, names, value in ARGUMENTS:
            if re.fullmatch(functions, function) and re.fullmatch(names, name.replace("-", "_")):
                if not isinstance(value, dict):
                    return value
                if str(kind) in value:
                    return value[kind]
        if isinstance(kind, list):
            return "[2, 2]" if kind[0] in NUMBERS else f"[{self.sound('', '', kind[0])}]"
        if kind in BY_TYPE:
            return BY_TYPE[kind]
        if kind in self.classes:
            return f"{kind}()"
        if kind in self.flags:
            return f'flags("{kind}", 0)'
        return self.enums[kind][-1] if kind in self.enums else "1"

    def unsound(self, kind, sound):
        """What a careless or unlucky caller might pass in place of `sound`."""
        if isinstance(kind, list):
            return self._unsound_arrays(kind[0], sound)
        if kind in NUMBERS:
            return NUMBERS[kind]
        if kind in self.enums:
            values = sorted({*self.enums[kind], "0", "-1", "999", "2147483647"})
            return [f'flags("{kind}", {n})' for n in values] if kind in self.flags else values
        if kind in self.classes:
            values = ["null", "foreign()", f'bare("{kind}")', f"disposed({sound})"]
            values += [f"released({sound})"] * (f"{kind}.release" in self.functions)
            return values + ODD_TENSORS * (kind == "Tensor")
        if kind == "GLib.HashTable":
            tables = [f'{{"x": {value}}}' for value in self.unsound("Tensor", "Tensor()")]
            return [*tables, "null", "{}", '{"": Tensor()}']
        return {
            "gboolean": ["false"],
            "utf8": TEXTS,
            "filename": TEXTS,
            "GLib.Bytes": ["null", "bytes(0)", "bytes(15)"],
            "GLib.Variant": ["null"]
            + [f'variant("{text}")' for text in ("()", "@as []", "<1>", "@mi nothing", "[[1.5]]")],
            "Gio.Cancellable": ["cancelled()", "foreign()"],
            "Gio.File": ["null", "resource()"] + [f'file("{name}")' for name in FILES],
        }.get(kind, ["null"])

    def _unsound_arrays(self, kind, sound):
        if sound == "[pixels()]":
            arrays = [f"[{image}]" for image in ODD_IMAGES] + [f"[{'pixels(), ' * 65}]"]
            return arrays + self._unsound_arrays(kind, "")
        items = sound[1:-1].split(", ") if kind in NUMBERS else [self.sound("", "", kind)]
        others = self.unsound(kind, items[0])
        arrays = [[], items * 9, *each_replaced(items[:2], lambda _: others)]
        arrays[2:] = [array + items[2:] for array in arrays[2:]]
        arrays += [[other] * len(items) if len(items) > 1 else [*items, other] for other in others]
        return ["null"] + [f"[{', '.join(array)}]" for array in arrays]

    def function_cases(self, name):
        """The first case works."""
        if name.endswith("_finish"):
            return self._finish_cases(name)
        kinds = [kind for _, kind in self.functions[name]]
        sound = [self.sound(name, *parameter) for parameter in self.functions[name]]
        calls = [sound, *each_replaced(sound, lambda i: self.unsound(kinds[i], sound[i]))]
        verb = "change" if re.search(r"\.(set|add|copy|observe|push|stop)", name) else "call"
        return [f'{verb}("{name}", {", ".join(arguments)})' for arguments in calls]

    def _finish_cases(self, name):
        sound = self.function_cases(name.removesuffix("finish") + "async")[0]
        owner = [f"{kind}()" for word, kind in self.functions[name] if word == "self"]
        results = ["null", "foreign()", "task()", 'start("Tensor.evaluate_async", Tensor(), null)']
        cases = [f'call("{name}", {", ".join([*owner, result])})' for result in results]
        return [sound, "twice" + sound.removeprefix("call"), *cases]

    def property_cases(self, owner):
        """Each property of a class, with cases of which the first works."""
        properties = self.classes[owner].findall(CORE + "property")
        needed = {
            p.get("name"): self.sound(f"{owner}.new", p.get("name"), type_of(p))
            for p in properties
            if p.get("construct-only") and p.get("name") in NEEDED_PROPERTIES
        }
        for p in properties:
            name, kind = p.get("name"), type_of(p)
            objects = [f"{owner}()", *self.unsound(owner, f"{owner}()")[2:5]]
            cases = [f'get({it}, "{name}")' for it in objects if p.get("readable") != "0"]
            if p.get("writable") and not OFF_LIMITS.search(name):
                sound = self.sound(f"{owner}.new", name, kind)
                values = [sound, *self.unsound(kind, sound)]
                if not p.get("construct-only"):
                    cases += [f'put({it}, "{name}", {sound})' for it in objects]
                    cases += [f'put({owner}(), "{name}", {value})' for value in values]
                for value in values:
                    table = ", ".join(f'"{k}": {v}' for k, v in (needed | {name: value}).items())
                    cases.append(f'make("{owner}", {{{table}}})')
            if "image" in name:
                cases = [case.replace("Session()", "seeing()") for case in cases]
                cases = [case.replace("LanguageModel()", "seer()") for case in cases]
            if cases:
                yield f"{owner}:{name}", cases

    def cases(self):
        groups = {name: self.function_cases(name) for name in self.functions}
        for owner in self.classes:
            groups.update(self.property_cases(owner))
        return groups
