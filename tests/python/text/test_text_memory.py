"""A text within the limits, for which there is no memory, is an error and not GLib's abort."""

import json
import subprocess
import sys

import pytest

CHILD = """
import resource, sys, gi
gi.require_version("GGML", "1.0")
from gi.repository import GGML, GLib

tokenizer = GGML.Tokenizer.load(sys.argv[1])
text, ids = GLib.Bytes(sys.argv[2].encode() * (4 << 20)), [4] * 20_000
expected = tokenizer.encode("a a")
pages = int(open("/proc/self/statm").read().split()[0])
resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + (6 << 20),) * 2)
try:
    tokenizer.encode_bytes(text, 0, None) if sys.argv[2] else tokenizer.decode(ids)
except GLib.Error as error:
    print(error.matches(GGML.error_quark(), GGML.Error.NO_MEMORY), end="")
assert tokenizer.encode("a a") == expected
"""

VOCABULARY = {"a": 0, "?": 1, "Ġ": 2, "▁": 3, "b" * 1000: 4}
WORDS = {"pre_tokenizer": {"type": "WhitespaceSplit"}}
WORD_PIECE = {"model": {"type": "WordPiece", "vocab": VOCABULARY, "unk_token": "?"}}

# What grows: the parts of a tokenizer.json, and the text to repeat, or none to decode.
CASES = {
    "ids": (WORDS, "a "),
    "word pieces": (WORDS | WORD_PIECE, "a "),
    "added tokens": ({"added_tokens": [{"id": 5, "content": "c"}]}, "c"),
    "lower case": ({"normalizer": {"type": "Lowercase"}}, "AA"),
    "copied text": ({"normalizer": {"type": "Prepend", "prepend": "a"}}, "aa"),
    "combining marks": ({"normalizer": {"type": "NFD"}}, "\u0301"),
    "marked spaces": ({"pre_tokenizer": {"type": "Metaspace", "replacement": "▁"}}, " "),
    "mapped bytes": ({"pre_tokenizer": {"type": "ByteLevel", "use_regex": False}}, "é"),
    "decoded text": ({}, ""),
}


@pytest.mark.parametrize("name", CASES)
def test_no_memory(tmp_path, name):
    parts, text = CASES[name]
    model = {"type": "BPE", "vocab": VOCABULARY, "merges": [], "unk_token": "?"}
    (tmp_path / "tokenizer.json").write_text(json.dumps({"model": model} | parts))
    child = subprocess.run([sys.executable, "-c", CHILD, tmp_path, text], capture_output=True)
    assert (child.returncode, child.stdout, child.stderr) == (0, b"True", b"")
