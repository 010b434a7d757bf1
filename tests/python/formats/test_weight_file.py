"""Reading what PyPI's gguf and safetensors write."""

import asyncio
import json
import os
import struct

import numpy as np
import pytest
import weight_files as files
from common_tools import fails
from gi.repository import GGML, Gio
from weight_files import load_bytes, raw

gguf = pytest.importorskip("gguf")
safetensors = pytest.importorskip("safetensors.numpy")

Value = gguf.GGUFValueType
SCALARS = {
    "U8": (Value.UINT8, "y", 255),
    "I8": (Value.INT8, "n", -128),
    "U16": (Value.UINT16, "q", 65535),
    "I16": (Value.INT16, "n", -32768),
    "U32": (Value.UINT32, "u", 2**32 - 1),
    "I32": (Value.INT32, "i", -(2**31)),
    "U64": (Value.UINT64, "t", 2**64 - 1),
    "I64": (Value.INT64, "x", -(2**63)),
    "F32": (Value.FLOAT32, "d", 0.15625),
    "F64": (Value.FLOAT64, "d", 0.1),
    "BOOL": (Value.BOOL, "b", True),
    "STRING": (Value.STRING, "s", "naïve 模型 %s"),
}


def make_arrays(*dtypes):
    rng = np.random.default_rng(0)
    shapes = [(3, 5), (7,), (2, 1, 3, 3)]
    return {
        f"{dtype}.{len(shape)}": rng.uniform(0, 100, shape).astype(dtype)
        for dtype in dtypes
        for shape in shapes
    }


def write_gguf(path, arrays=None, fill=lambda writer: None, **options):
    writer = gguf.GGUFWriter(path, "test", **options)
    fill(writer)
    for name, array in (arrays or {}).items():
        writer.add_tensor(name, array)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def write_shards(folder, arrays):
    names = {name: f"model-0000{i % 2 + 1}-of-00002.safetensors" for i, name in enumerate(arrays)}
    for shard in set(names.values()):
        part = {name: array for name, array in arrays.items() if names[name] == shard}
        safetensors.save_file(part, folder / shard, {"format": "pt"})
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": names}))


def assert_holds(weights, arrays):
    assert sorted(weights) == sorted(arrays)
    assert weights.props.byte_size == sum(array.nbytes for array in arrays.values())
    for name, expected in arrays.items():
        assert weights[name].props.name == name
        np.testing.assert_array_equal(weights[name].numpy(), expected, strict=True)


@pytest.mark.parametrize("alignment", [8, 32, 4096])
def test_gguf_tensors(tmp_path, alignment):
    arrays = make_arrays("f4", "f2", "i1", "i2", "i4", "i8")
    path = write_gguf(tmp_path / "a.gguf", arrays, lambda w: w.add_custom_alignment(alignment))
    weights = GGML.WeightFile.load(path)
    assert weights.props.format == GGML.WeightFormat.GGUF
    assert weights.get_tensor_names() == list(arrays)
    assert_holds(weights, arrays)


@pytest.mark.parametrize(("version", "alignment"), [(2, 32), (3, 1), (3, 24)])
def test_gguf_version_2_and_odd_alignments(tmp_path, version, alignment):
    values = np.arange(6, dtype="f4").reshape(2, 3)
    entries = [files.entry(b"general.alignment", files.U32, struct.pack("<I", alignment))]
    tensors = [files.tensor_info(b"ab", [3, 2])]
    contents = files.gguf_bytes(entries, tensors, values.tobytes(), version, alignment)
    assert_holds(load_bytes(tmp_path, contents), {"ab": values})


@pytest.mark.parametrize("name", SCALARS)
def test_gguf_metadata(tmp_path, name):
    kind, variant_type, value = SCALARS[name]
    values = [value, type(value)(), value]

    def fill(writer):
        writer.add_key_value("one", value, kind)
        writer.add_key_value("many", values, Value.ARRAY, sub_type=kind)

    weights = GGML.WeightFile.load(write_gguf(tmp_path / "a.gguf", fill=fill))
    assert dict(weights.metadata) == {"general.architecture": "test", "one": value, "many": values}
    assert weights.get_metadata("one").get_type_string() == variant_type
    assert weights.get_metadata("many").get_type_string() == "a" + variant_type
    assert weights.get_metadata_type("many") == getattr(GGML.MetadataType, name)
    assert weights.get_metadata("missing") is None


def test_gguf_nested_and_empty_arrays(tmp_path):
    nested = [[1, 2], ["a"], [[0.5], [True]]]
    path = write_gguf(tmp_path / "a.gguf", fill=lambda w: w.add_array("nested", nested))
    assert GGML.WeightFile.load(path).metadata["nested"] == nested

    entries = [files.entry(b"%d" % code, files.ARRAY, files.array(code, 0)) for code in (6, 8, 9)]
    weights = load_bytes(tmp_path, files.gguf_bytes(entries))
    assert dict(weights.metadata) == {"6": [], "8": [], "9": []}


# The sizes straddle those at which a variant's offsets grow from 1 byte to 2, and to 4.
@pytest.mark.parametrize("length", [*range(248, 255), *range(65526, 65533)])
def test_string_arrays_are_normal_variants(tmp_path, length):
    strings = ["x" * length, ""]
    path = write_gguf(tmp_path / "a.gguf", fill=lambda w: w.add_array("a", strings))
    value = GGML.WeightFile.load(path).get_metadata("a")
    untrusted = type(value).new_from_bytes(value.get_type(), value.get_data_as_bytes(), False)
    assert untrusted.is_normal_form()
    assert untrusted.unpack() == strings


def test_a_large_vocabulary_is_compact(tmp_path):
    tokens = [f"▁t{i}" for i in range(262144)]
    strings = b"".join(files.text(token.encode()) for token in tokens)
    entries = [files.entry(b"v", files.ARRAY, files.array(files.STRING, len(tokens), strings))]
    weights = load_bytes(tmp_path, files.gguf_bytes(entries))
    assert weights.metadata["v"] == tokens
    assert weights.get_metadata("v").get_size() < len(strings)


def test_strings_that_are_no_text_are_repaired(tmp_path):
    strings = b"".join(map(files.text, [b"a\0b", b"\xff", b"ok"]))
    entries = [files.entry(b"v", files.ARRAY, files.array(files.STRING, 3, strings))]
    weights = load_bytes(tmp_path, files.gguf_bytes(entries))
    assert weights.metadata["v"] == ["a\ufffdb", "\ufffd", "ok"]


def test_split_gguf_opens_from_any_part(tmp_path):
    arrays = make_arrays("f4", "i2")
    write_gguf(tmp_path / "m.gguf", arrays, split_max_tensors=2)
    parts = sorted(tmp_path.iterdir())
    assert len(parts) == 3
    for path in [*parts, tmp_path]:
        weights = GGML.WeightFile.load(path)
        assert weights.get_tensor_names() == list(arrays)
        assert dict(weights.metadata) == {"general.architecture": "test"}
        assert_holds(weights, arrays)

    parts[1].rename(tmp_path / "renamed")
    with fails(Gio.IOErrorEnum.NOT_FOUND, "shard “m-00002-of-00003.gguf” is missing"):
        GGML.WeightFile.load(parts[0])
    with fails(GGML.Error.MALFORMED, "one of 3 shards"):
        GGML.WeightFile.load(tmp_path / "renamed")


def test_safetensors(tmp_path):
    arrays = make_arrays("f4", "f2", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?")
    arrays |= {
        "scalar": np.array(2, "f4"),
        "empty": np.zeros((0, 3), "f4"),
        '"\né': np.ones(1, "i1"),
    }
    safetensors.save_file(arrays, tmp_path / "any.name", {"note": "é"})
    weights = GGML.WeightFile.load(tmp_path / "any.name")
    assert weights.props.format == GGML.WeightFormat.SAFETENSORS
    assert dict(weights.metadata) == {"note": "é"}
    assert_holds(weights, arrays)


@pytest.mark.parametrize("padding", range(4))
def test_unaligned_data_computes(tmp_path, run, padding):
    w = np.random.default_rng(0).normal(size=(16, 24)).astype("f4")
    header = {"w": {"dtype": "F32", "shape": w.shape, "data_offsets": [0, w.nbytes]}}
    tensor = load_bytes(tmp_path, files.safetensors_bytes(header, w.tobytes(), padding))["w"]
    x = GGML.Tensor.new_input("x", GGML.DataType.F32, w.shape)
    np.testing.assert_array_equal(run([x * tensor], {"x": w})[0], w * w)


@pytest.mark.parametrize("length", [ord("{"), 0x0280, 0x3C3C, 0x7B20])
def test_a_header_length_is_not_mistaken_for_another_format(tmp_path, length):
    assert list(load_bytes(tmp_path, files.safetensors_bytes({}, padding=length - 2))) == []


def test_shards_behind_the_links_of_a_hub_cache(tmp_path):
    arrays = make_arrays("f4", "f2")
    blobs, snapshot = tmp_path / "blobs", tmp_path / "snapshots" / "0123"
    blobs.mkdir()
    snapshot.mkdir(parents=True)
    write_shards(blobs, arrays)
    for i, path in enumerate(sorted(blobs.iterdir())):
        (snapshot / path.name).symlink_to(f"../../blobs/{i}")
        path.rename(blobs / str(i))

    for path in (snapshot, snapshot / "model.safetensors.index.json"):
        assert_holds(GGML.WeightFile.load(path), arrays)
    assert GGML.WeightFile.load(snapshot).metadata["format"] == "pt"

    (blobs / "1").unlink()
    with fails(Gio.IOErrorEnum.NOT_FOUND, "00002-of-00002.safetensors.* missing"):
        GGML.WeightFile.load(snapshot)


def test_a_real_model(hub_model):
    folder = hub_model("sentence-transformers/all-MiniLM-L6-v2")
    assert_holds(GGML.WeightFile.load(folder), safetensors.load_file(folder / "model.safetensors"))


def test_a_type_that_we_lack_is_named_when_asked_for(tmp_path):
    arrays = {"ok": np.ones(3, "f4"), "wide": np.ones(3, "f8")}
    safetensors.save_file(arrays, tmp_path / "a")

    def fill(writer):
        writer.add_tensor("q", np.zeros(292, "u1"), raw_dtype=gguf.GGMLQuantizationType.Q8_K)

    for path in (tmp_path / "a", write_gguf(tmp_path / "b", arrays, fill)):
        weights = GGML.WeightFile.load(path)
        assert weights["ok"].to_doubles() == [1, 1, 1]
        with fails(GGML.Error.UNSUPPORTED, "“wide” has the unsupported type F64"):
            weights.get_tensor("wide")
    with fails(GGML.Error.UNSUPPORTED, "Q8_K"):
        weights.get_tensor("q")
    with fails(GGML.Error.NOT_FOUND, "“other”"):
        weights.get_tensor("other")
    with pytest.raises(KeyError):
        weights["other"]


@pytest.fixture
def ramp(tmp_path):
    safetensors.save_file({"w": np.arange(50000, dtype="f4")}, tmp_path / "ramp")
    return tmp_path / "ramp"


def test_tensors_share_one_constant_and_outlive_everything(ramp):
    with GGML.WeightFile.load(ramp) as weights:
        first, second = weights["w"], weights["w"]
        assert first.get_id() == second.get_id()
        first.release()
        assert weights["w"].get_id() == second.get_id()
    ramp.unlink()
    assert raw(second) == np.arange(50000, dtype="f4").tobytes()


def test_released_and_bare_files(ramp):
    released = GGML.WeightFile.load(ramp)
    released.release()
    released.release()
    for weights in (released, GGML.WeightFile()):
        assert "w" not in weights
        for call in (weights.get_tensor_names, weights.get_metadata_keys):
            with fails(GGML.Error.INVALID_OBJECT):
                call()
        for call in (weights.get_tensor, weights.get_metadata, weights.__getitem__):
            with fails(GGML.Error.INVALID_OBJECT):
                call("w")


def test_an_unmapped_file_may_be_truncated(ramp):
    weights = GGML.WeightFile.load_full(ramp, GGML.WeightFileFlags.UNMAPPED)
    os.truncate(ramp, 0)
    assert_holds(weights, {"w": np.arange(50000, dtype="f4")})


def test_async_and_cancelled_loads(ramp):
    assert list(asyncio.run(GGML.WeightFile.load_async(ramp))) == ["w"]
    cancellable = Gio.Cancellable()
    cancellable.cancel()
    with fails(Gio.IOErrorEnum.CANCELLED):
        GGML.WeightFile.load(ramp, cancellable)
    with fails(Gio.IOErrorEnum.CANCELLED):
        asyncio.run(GGML.WeightFile.load_async(ramp, cancellable))
