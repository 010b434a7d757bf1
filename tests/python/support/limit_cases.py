"""An input just past each limit of docs/limits.md, and a process of 1 GB that tries them.

A case writes its files and gives the call that must be refused. Run as a script, this prints each
refusal as a line of JSON, with its CPU time.
"""

import json
import os
import resource
import struct
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import gi

gi.require_version("GGML", "1.0")
from gi.repository import GGML, GLib
from weight_files import ARRAY, STRING, array, entry, gguf_bytes, tensor_info

MEMORY_CAP = 10**9
MIB = 1 << 20
FUZZ = Path(__file__).parents[2] / "fuzz"

CASES = {}


def case(name, words, code="LIMIT"):
    def register(prepare):
        CASES[name] = (words, code, prepare)
        return prepare

    return register


def write(path, contents, size=None):
    """With `size`, zeros follow up to that, which take no room on disk."""
    if isinstance(contents, dict | list):
        contents = json.dumps(contents).encode()
    path.write_bytes(contents)
    if size:
        os.truncate(path, size)
    return path


def file_case(name, words, load, make, size=None, code="LIMIT"):
    case(name, words, code)(lambda folder: partial(load, write(folder / "file", make(), size)))


def with_length(header):
    return struct.pack("<Q", len(header)) + header


def numbered(template, count):
    return b",".join(template % i for i in range(count))


def one_array(value):
    return gguf_bytes([entry(b"k", ARRAY, value)])


def counts(n_tensors, n_keys):
    return b"GGUF" + struct.pack("<IQQ", 3, n_tensors, n_keys)


def nested_arrays():
    return one_array(array(ARRAY, 1) * 16 + array(0, 0))


def empty_tensors(count):
    tensors = numbered(b'"%x":{"dtype":"U8","shape":[0],"data_offsets":[0,0]}', count)
    return with_length(b"{%s}" % tensors)


def metadata(count):
    return with_length(b'{"__metadata__":{%s}}' % numbered(b'"%d":""', count))


def index(names):
    return {"weight_map": {str(i): name for i, name in enumerate(names)}}


for name, words, make, *size in [
    ("GGUF tensors", "1048577 tensors", lambda: counts(2**20 + 1, 0)),
    ("GGUF keys", "65537 metadata keys", lambda: counts(0, 65537)),
    ("GGUF name", "65535 bytes", lambda: gguf_bytes([], [tensor_info(b"a" * 65536, [])])),
    ("GGUF rank", "9 dimensions", lambda: gguf_bytes([], [tensor_info(b"a", [1] * 9)])),
    ("GGUF nesting", "16 deep", nested_arrays),
    ("GGUF arrays", "262144 arrays", lambda: one_array(array(ARRAY, 2**18, array(0, 0) * 2**18))),
    ("GGUF header", "header is larger", lambda: one_array(array(0, 256 * MIB)), 300 * MIB),
    ("GGUF strings", "header is larger", lambda: one_array(array(STRING, 2**25)), 300 * MIB),
    ("safetensors header", "100000000", lambda: struct.pack("<Q", 10**8 + 1) + b"{", 100 * MIB),
    ("safetensors tensors", "1048576 tensors", lambda: empty_tensors(2**20 + 1)),
    ("safetensors keys", "65536 metadata keys", lambda: metadata(65537)),
    ("shards", "16384 shards", lambda: index(map(str, range(16385)))),
    ("shard name", "1024 bytes", lambda: index(["a" * 1025])),
]:
    file_case(name, words, GGML.WeightFile.load, make, *size)


def tokenizer(vocab=None, merges=(), **stages):
    return {"model": {"vocab": vocab or {"a": 0, "b": 1, "ab": 2}, "merges": merges}} | stages


def many_merges():
    return json.dumps(tokenizer(merges=[0])).encode().replace(b"[0]", b"[%s0]" % (b"0," * 2**23))


def added_tokens():
    return [{"id": 3 + i, "content": f"{i:<1000}"} for i in range(4300)]


def sequence(key, name, count):
    return {"type": "Sequence", key: [{"type": name}] * count}


def replacing(pattern, content=""):
    return tokenizer(normalizer={"type": "Replace", "pattern": pattern, "content": content})


def mapping(table):
    return tokenizer(normalizer={"type": "Precompiled", "precompiled_charsmap": table})


def adding(count):
    single = [{"SpecialToken": {"id": "a"}}, {"Sequence": {"id": "A"}}]
    processor = {"type": "TemplateProcessing", "single": single}
    return tokenizer(post_processor=processor | {"special_tokens": {"a": {"ids": [0] * count}}})


NORMALIZERS = sequence("normalizers", "NFC", 33)
PRE_TOKENIZERS = sequence("pretokenizers", "Digits", 17)

for name, words, make, *size in [
    ("JSON size", "limit is 268435456", lambda: b"{", 256 * MIB + 1),
    ("JSON values", "16777216", lambda: b"[%s0]" % (b"0," * 2**24)),
    ("JSON nesting", "128", lambda: b"[" * 129 + b"]" * 129),
    ("JSON number", "1023", lambda: b"1" * 1024),
    ("vocabulary", "4194304 tokens", lambda: tokenizer({"a": 2**22})),
    ("token", "1024 bytes", lambda: tokenizer({"a" * 1025: 0})),
    ("added tokens", "4 MiB", lambda: tokenizer(added_tokens=added_tokens())),
    ("merges", "8388608 merges", many_merges),
    ("normalizers", "32 steps", lambda: tokenizer(normalizer=NORMALIZERS)),
    ("inserted text", "256 inserted", lambda: replacing({"String": "a"}, "b" * 257)),
    ("pre-tokenizers", "16 stages", lambda: tokenizer(pre_tokenizer=PRE_TOKENIZERS)),
    ("post-processor", "128 tokens", lambda: adding(129)),
    ("character map", "4 MiB", lambda: mapping("A" * 6 * MIB)),
]:
    file_case(name, words, GGML.Tokenizer.load, make, *size)

for name, words, regex in [
    ("pattern size", "4096 bytes", f"[{'a' * 4095}]"),
    ("pattern parts", "512 parts", "a" * 513),
    ("pattern nesting", "nested", "(" * 17 + "a" + ")" * 17),
]:
    make = partial(replacing, {"Regex": regex})
    file_case(name, words, GGML.Tokenizer.load, make, code="UNSUPPORTED")


def coding_case(name, words, document, make_call):
    case(name, words)(lambda folder: make_call(GGML.Tokenizer.load(write(folder / "t", document))))


def encoding(length):
    return lambda loaded: partial(loaded.encode, "a" * length)


coding_case("text", "64 MiB", tokenizer(), encoding(64 * MIB + 1))
coding_case("normalized text", "longer", replacing({"String": "a"}, "b" * 17), encoding(MIB))
coding_case(
    "longest normalized", "longer", replacing({"String": "a"}, "b" * 15), encoding(60 * MIB)
)
coding_case("pattern steps", "steps", replacing({"Regex": "a*" * 30 + "b"}), encoding(10000))
coding_case(
    "decoded text",
    "96 MiB",
    tokenizer({"a" * 1024: 0}),
    lambda loaded: partial(loaded.decode, [0] * 2**20),
)


@case("all tokens", "64 MiB in all")
def _(folder):
    with (folder / "tokenizer.json").open("wb") as file:
        file.write(b'{"model":{"merges":[],"vocab":{"a":0')
        file.writelines(b',"%-1024d":%d' % (i, i) for i in range(1, 2**16 + 1))
        file.write(b"}}}")
    return partial(GGML.Tokenizer.load, folder)


@case("template file", "limit is 4194304")
def _(folder):
    write(folder / "tokenizer.json", tokenizer())
    write(folder / "chat_template.jinja", b"a", 4 * MIB + 1)
    return partial(GGML.Tokenizer.load, folder)


def render(source):
    return GGML.ChatTemplate.new(source, None).render([])


def repeat(start, step, end=""):
    return (
        f"{{% set ns = namespace(v={start}) %}}{{% for i in range(20000) %}}"
        f"{{% set ns.v = {step} %}}{{% endfor %}}{end}"
    )


LONG_TEXT = "{% set t = 'abcdefgh' * 99999 %}"
LOOPS = "{% set r = range(9999) %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}"

for name, words, source in [
    ("source", "source", "x" * (512 * 1024 + 1)),
    ("name", "name", "{{ " + "x" * 257 + " }}"),
    ("brackets", "nesting", "{{" + "([" * 9999),
    ("blocks", "nesting", "{% if 1 %}" * 9999),
    ("targets", "nesting", "{% set " + "(" * 9999),
    ("filters", "deep", "{{ 1" + "|abs" * 9999 + "}}"),
    ("recursion", "deep", "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}"),
    ("deep value", "deep", repeat("[]", "[ns.v]", "{{ ns.v }}")),
    ("loops", "steps", LOOPS),
    ("searches", "steps", LONG_TEXT + repeat("0", "'z' in t")),
    ("string", "string", repeat("'a'", "ns.v + ns.v")),
    ("list", "list", "{{ range(10 ** 18) }}"),
    ("memory", "memory", LONG_TEXT + repeat("0", "t[1:-1] + 'a'")),
    ("integer", "64 bits", "{{ 2 ** 64 }}"),
    ("arguments", "arguments", "{{ dict(" + "a=1," * 25 + ") }}"),
]:
    case(f"template {name}", words)(lambda _, source=source: partial(render, source))


def write_model(folder, seed, **settings):
    """The fuzzers' tiny model, with the settings of one of their seeds."""
    config, *parts = (FUZZ / "corpus" / "config" / f"seed-{seed}").read_text().split("\n@@ ")
    for part in (FUZZ / "folder.txt").read_text().split("\n@@ ")[1:] + parts:
        name, contents = part.split("\n", 1)
        write(folder / name, contents.encode())
    header = (folder / "model.safetensors").read_bytes()
    weights = struct.pack("<13f", *(i / 13 - 0.5 for i in range(13))) * 1000
    write(folder / "model.safetensors", with_length(header) + weights)
    write(folder / "config.json", json.loads(config) | settings)
    return folder


@case("layers", "limit of 1024")
def _(folder):
    return partial(GGML.LanguageModel.load, write_model(folder, "llama", num_hidden_layers=1025))


@case("model's head size", "limit of 4096")
def _(folder):
    return partial(GGML.LanguageModel.load, write_model(folder, "llama", head_dim=2**24 - 1))


@case("setting", "16777216", "MALFORMED")
def _(folder):
    return partial(GGML.LanguageModel.load, write_model(folder, "llama", hidden_size=2**24 + 1))


@case("modules", "16 modules")
def _(folder):
    write(folder / "modules.json", [{"type": "st.Normalize"}] * 17)
    return partial(GGML.EmbeddingModel.load, write_model(folder, "bert"))


@case("context length", "between 1 and the model's 16", "INVALID_ARGUMENT")
def _(folder):
    session = GGML.Session(GGML.LanguageModel.load(write_model(folder, "llama")), context_length=17)
    return partial(session.generate, "a")


for name, words, length in [("tokens", "17 tokens", 17), ("bytes", "33554432 bytes", 32 * MIB)]:

    @case(f"prompt {name}", words, "CONTEXT_FULL")
    def _(folder, length=length):
        return partial(GGML.LanguageModel.load(write_model(folder, "llama")).generate, "a" * length)

    @case(f"embedded {name}", words, "CONTEXT_FULL")
    def _(folder, length=length):
        return partial(GGML.EmbeddingModel.load(write_model(folder, "bert")).embed, ["a" * length])


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number, value=b""):
    """One field of a protobuf message."""
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def onnx_model(graph):
    return field(7, graph + field(12, field(1, b"y"))) + field(8, field(2, 17))


def attributes(contents, each=1):
    return field(1, field(5, contents) * each)


BYTE = field(2, 2) + field(9, b"\0")

for name, words, make in [
    ("nodes", "1048576 nodes", lambda: field(1) * (2**20 + 1)),
    ("links", "4194304 inputs and outputs", lambda: field(1, field(1) * 8) * (2**19 + 1)),
    ("node attributes", "64 attributes", lambda: attributes(b"", 65)),
    ("attributes", "1048576 attributes", lambda: attributes(b"", 64) * 2**17),
    ("numbers", "4194304 numbers", lambda: attributes(field(8, bytes(2**16))) * 65),
    ("weights", "262144 weights", lambda: b"".join(weight(i) for i in range(2**18 + 1))),
    ("constants", "262144 weights", lambda: attributes(field(5, BYTE)) * (2**18 + 1)),
    ("inputs", "262144 inputs", lambda: field(11) * (2**18 + 1)),
    ("name", "65536 bytes", lambda: field(1, field(4, b"a" * 65537))),
    ("names", "128 MiB", lambda: field(1, field(4, b"a" * 65536)) * 2048),
]:
    file_case(f"ONNX {name}", words, GGML.OnnxModel.load, lambda make=make: onnx_model(make()))


def weight(number, contents=BYTE):
    return field(5, field(8, b"%d" % number) + contents)


@case("ONNX external files", "16384 external files")
def _(folder):
    write(folder / "data", b"\0")
    # Each spelling of a name counts.
    places = (f"{i}/../data".encode() for i in range(16385))
    entries = (field(13, field(1, b"location") + field(2, place)) for place in places)
    graph = b"".join(weight(i, field(2, 2) + field(14, 1) + e) for i, e in enumerate(entries))
    return partial(GGML.OnnxModel.load, write(folder / "file", onnx_model(graph)))


def new_input(*shape):
    return GGML.Tensor.new_input("x", GGML.DataType.F32, shape)


def attend(x):
    return x.attention(x, x)


for name, words, call in [
    ("elements", "2^48", lambda: new_input(2**24, 2**24 + 1)),
    ("head size", "4096", lambda: attend(new_input(1, 1, 4097))),
    ("resize taps", "taps", lambda: new_input(1, 1, 4).resize(2**22 + 1)),
]:
    case(name, words)(lambda _, call=call: call)


def try_all():
    """Runs this file. Gives, by name, each case's code, message and CPU seconds."""
    # Threads reserve address space, which the cap counts.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}
    child = subprocess.run(
        [sys.executable, __file__], env=environment, stdout=subprocess.PIPE, check=False
    )
    return {name: rest for name, *rest in map(json.loads, child.stdout.splitlines())}


def main():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    for name, (_, _, prepare) in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            call, code, message = prepare(Path(folder)), None, "It was not refused"
            start = time.process_time()
            try:
                call()
            except GLib.Error as error:
                is_ours = error.matches(GGML.error_quark(), error.code)
                code, message = error.code if is_ours else None, error.message[-300:]
            print(json.dumps([name, code, message, time.process_time() - start]), flush=True)


if __name__ == "__main__":
    main()
