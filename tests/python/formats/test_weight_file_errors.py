"""Each kind of bad file gives an error that names its cause."""

import io
import json
import os
import random
import struct
import zipfile

import pytest
from common_tools import fails
from gi.repository import GGML, Gio, GLib
from weight_files import (
    ARRAY,
    F32,
    STRING,
    U32,
    array,
    entry,
    gguf_bytes,
    load_bytes,
    raw,
    safetensors_bytes,
    tensor_info,
    text,
)

MALFORMED, UNSUPPORTED, LIMIT = GGML.Error.MALFORMED, GGML.Error.UNSUPPORTED, GGML.Error.LIMIT


def zipped():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("archive/data.pkl", b"")
    return stream.getvalue()


def one_tensor(**changes):
    description = {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]} | changes
    return safetensors_bytes({"w": description}, bytes(8))


def one_value(code, value, key=b"k"):
    return gguf_bytes([entry(key, code, value)])


BAD_FILES = {
    "is empty": (MALFORMED, b""),
    "Git LFS pointer": (MALFORMED, b"version https://git-lfs.github.com/spec/v1\nsize 5\n"),
    "HTML page": (MALFORMED, b"\xef\xbb\xbf\n  <!DOCTYPE html><title>Sign in</title>"),
    "PyTorch pickle or ZIP": (UNSUPPORTED, zipped()),
    "PyTorch pickle": (UNSUPPORTED, b"\x80\x02\x8a\x0al\xfc\x9cF\xf9 j\xa8P\x19."),
    "before GGUF": (UNSUPPORTED, b"tjgg\x03\0\0\0"),
    "neither a GGUF nor": (MALFORMED, b"Entry not found"),
    "not an index": (MALFORMED, b'{"model_type": "llama"}'),
    "big-endian": (UNSUPPORTED, b"GGUF" + struct.pack(">IQQ", 3, 0, 0)),
    "version 1": (UNSUPPORTED, gguf_bytes(version=1)),
    "limits are": (LIMIT, b"GGUF" + struct.pack("<IQQ", 3, 2**60, 0)),
    "ends inside its header": (MALFORMED, one_value(ARRAY, array(F32, 2**62))),
    "truncated": (MALFORMED, one_value(STRING, struct.pack("<Q", 2**64 - 1))),
    "unknown type 13": (MALFORMED, one_value(13, b"")),
    "nests them": (LIMIT, one_value(ARRAY, array(ARRAY, 1) * 10000)),
    "not valid UTF-8": (MALFORMED, one_value(U32, bytes(4), b"\xff")),
    "not a positive integer": (MALFORMED, one_value(U32, bytes(4), b"general.alignment")),
    "“k” appears twice": (MALFORMED, gguf_bytes([entry(b"k", U32, bytes(4))] * 2)),
    "“w” appears twice": (MALFORMED, gguf_bytes([], [tensor_info(b"w", [0])] * 2)),
    "9 dimensions": (LIMIT, gguf_bytes([], [tensor_info(b"w", [1] * 9)])),
    "size of the tensor “w” overflows": (
        MALFORMED,
        gguf_bytes([], [tensor_info(b"w", [2**32] * 2)]),
    ),
    "offset of the": (MALFORMED, gguf_bytes([], [tensor_info(b"w", [1], 0, 2**64 - 8)])),
    "do not fill blocks": (MALFORMED, gguf_bytes([], [tensor_info(b"w", [33], 8)], bytes(99))),
    "header is larger": (LIMIT, struct.pack("<Q", 2**31) + b"{}"),
    "lacks a valid": (MALFORMED, one_tensor(data_offsets=[8, 0])),
    "invalid shape": (MALFORMED, one_tensor(shape=[-2])),
    "shape and type need 12": (MALFORMED, one_tensor(shape=[3])),
    "“w” ends at": (MALFORMED, one_tensor(data_offsets=[4, 12])),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_bad_file(tmp_path, cause):
    code, contents = BAD_FILES[cause]
    with fails(code, f"bad%s.bin: .*{cause}"):
        load_bytes(tmp_path, contents, "bad%s.bin")
    with fails(code, cause):
        GGML.WeightFile.load_full(tmp_path / "bad%s.bin", GGML.WeightFileFlags.UNMAPPED)


def test_a_huge_header_is_refused_unread(tmp_path):
    path = tmp_path / "sparse"
    path.write_bytes(one_value(ARRAY, array(F32, 2**28)))
    os.truncate(path, 2**31)
    with fails(LIMIT, "header is larger than 256 MiB"):
        GGML.WeightFile.load(path)


def test_what_is_no_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "link").symlink_to("gone")
    with fails(Gio.IOErrorEnum.NOT_REGULAR_FILE):
        GGML.WeightFile.load(tmp_path / "pipe")
    with fails(Gio.IOErrorEnum.NOT_FOUND, "link to a file that is missing"):
        GGML.WeightFile.load(tmp_path / "link")
    with fails(Gio.IOErrorEnum.NOT_FOUND, "gone"):
        GGML.WeightFile.load(tmp_path / "gone")


def test_choosing_in_a_folder(tmp_path):
    with fails(Gio.IOErrorEnum.NOT_FOUND, "holds no safetensors or GGUF"):
        GGML.WeightFile.load(tmp_path)
    (tmp_path / "pytorch_model.bin").write_bytes(zipped())
    with fails(UNSUPPORTED, "PyTorch pickle"):
        GGML.WeightFile.load(tmp_path)
    (tmp_path / "a.gguf").write_bytes(gguf_bytes())
    (tmp_path / "._a.gguf").write_bytes(b"a resource fork")
    assert GGML.WeightFile.load(tmp_path).props.format == GGML.WeightFormat.GGUF
    (tmp_path / "b.gguf").write_bytes(gguf_bytes())
    with fails(GGML.Error.INVALID_ARGUMENT, "several"):
        GGML.WeightFile.load(tmp_path)
    (tmp_path / "model.safetensors").write_bytes(one_tensor())
    assert list(GGML.WeightFile.load(tmp_path)) == ["w"]


def test_bad_indexes(tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    for path in (tmp_path / "outside", folder / "a", folder / "b"):
        path.write_bytes(one_tensor())

    def load(**weight_map):
        index = json.dumps({"weight_map": weight_map}).encode()
        return load_bytes(folder, index, "model.safetensors.index.json")

    assert list(load(w="a")) == ["w"]
    for name in ("../outside", "x/../../outside", str(tmp_path / "outside")):
        with fails(MALFORMED, "leaves the model's folder"):
            load(w=name)
    with fails(Gio.IOErrorEnum.NOT_FOUND, "shard “c” is missing"):
        load(w="c")
    with fails(MALFORMED, "“v” is in the index, but in no shard"):
        load(w="a", v="a")
    with fails(MALFORMED, "appears twice"):
        load(w="a", v="b")


SOUND_FILES = {
    "gguf": gguf_bytes(
        [
            entry(b"general.alignment", U32, struct.pack("<I", 32)),
            entry(b"tokens", ARRAY, array(STRING, 2, text(b"a") + text(b"bc"))),
            entry(b"nested", ARRAY, array(ARRAY, 1, array(F32, 2, bytes(8)))),
        ],
        [tensor_info(b"a", [4, 2]), tensor_info(b"q", [32, 1], 8, 32)],
        bytes(32 + 34),
    ),
    "safetensors": safetensors_bytes(
        {
            "__metadata__": {"a": "b"},
            "a": {"dtype": "F16", "shape": [2, 3], "data_offsets": [0, 12]},
            "b": {"dtype": "I64", "shape": [], "data_offsets": [12, 20]},
        },
        bytes(20),
    ),
}


@pytest.mark.parametrize("kind", SOUND_FILES)
def test_every_truncation_is_named(tmp_path, kind):
    contents = SOUND_FILES[kind]
    assert len(load_bytes(tmp_path, contents).get_tensor_names()) == 2
    for size in range(5, len(contents)):
        with fails(MALFORMED, "The file is truncated"):
            load_bytes(tmp_path, contents[:size])


@pytest.mark.parametrize("kind", SOUND_FILES)
def test_corruption_gives_an_error_or_a_readable_file(tmp_path, kind):
    rng = random.Random(0)
    outcomes = set()
    for _ in range(1500):
        contents = bytearray(SOUND_FILES[kind])
        for _ in range(rng.randint(1, 3)):
            byte = rng.choice([0, 1, 9, 0x7F, 0xFF, ord("9"), rng.randrange(256)])
            contents[rng.randrange(len(contents))] = byte
        try:
            weights = load_bytes(tmp_path, contents)
            assert None not in weights.metadata.values()
            for name in weights:
                assert raw(weights[name]) in contents
            outcomes.add("read")
        except GLib.Error as error:
            assert error.domain == GLib.quark_to_string(GGML.error_quark())
            outcomes.add(error.code)
    assert outcomes >= {"read", MALFORMED}


@pytest.mark.parametrize(
    "call",
    [
        GGML.WeightFile.load,
        GGML.Tokenizer.load,
        GGML.LanguageModel.load,
        GGML.EmbeddingModel.load,
        GGML.OnnxModel.load,
        GGML.WeightWriter(format=GGML.WeightFormat.GGUF).save,
    ],
)
def test_an_empty_path(call):
    with fails(Gio.IOErrorEnum.INVALID_FILENAME, "The path is empty"):
        call("")
