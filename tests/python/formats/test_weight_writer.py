"""PyPI's gguf and safetensors, and ggml itself, read what we write."""

import asyncio
import resource
import threading

import numpy as np
import pytest
import weight_files as files
from common_tools import fails
from gi.repository import GGML, Gio, GLib
from weight_files import raw

gguf = pytest.importorskip("gguf")
pytest.importorskip("safetensors")
import safetensors.numpy

pytest_plugins = ["llama_tools"]

GGUF, SAFETENSORS = GGML.WeightFormat.GGUF, GGML.WeightFormat.SAFETENSORS
Type = GGML.MetadataType
RAMP = np.arange(3 * 256, dtype="f4").reshape(3, 256) / 100


def make_writer(kind=GGUF, **tensors):
    writer = GGML.WeightWriter.new(kind)
    for name, tensor in tensors.items():
        writer.add_tensor(name, tensor)
    return writer


def lazy_megabytes(count):
    return GGML.Tensor.from_numpy(RAMP[0]).broadcast_to([1024 * count, 256])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.gguf"


@pytest.fixture
def mixed():
    ramp = GGML.Tensor.from_numpy(RAMP)
    names = ["F32", "F16", "BF16", "I8", "I16", "I32", "I64", "Q4_0", "Q8_0", "Q6_K"]
    return {"odd": ramp.T[:5], **{name: ramp.cast(getattr(GGML.DataType, name)) for name in names}}


@pytest.mark.parametrize("alignment", [None, 8, 4096])
def test_gguf_tensors(path, mixed, alignment):
    writer = make_writer(**mixed)
    if alignment:
        writer.set_metadata("general.alignment", alignment)
    writer.save(path)

    reader = gguf.GGUFReader(path)
    assert [tensor.name for tensor in reader.tensors] == list(mixed)
    np.testing.assert_array_equal(reader.tensors[0].data, RAMP.T[:5])
    for tensor in reader.tensors[1:]:
        assert tensor.tensor_type.name == tensor.name
        assert list(tensor.shape) == [256, 3]
        assert tensor.data_offset % (alignment or 32) == 0
        assert tensor.data.tobytes() == raw(mixed[tensor.name])


def test_ggml_reads_it(path, mixed, llama):
    writer = make_writer(**mixed, scalar=np.float32(2))
    writer.set_metadata("general.alignment", 64)
    writer.set_metadata("tokens", ["a", "é"])
    writer.save(path)
    expected = {name: raw(tensor) for name, tensor in mixed.items()}
    assert llama.read_tensors(path) == expected | {"scalar": np.float32(2).tobytes()}


def test_gguf_metadata(path):
    values = {"BOOL": True, "STRING": "é\n", "FLOAT32": np.float32(0.1), "FLOAT64": np.float64(0.1)}
    for bits in (8, 16, 32, 64):
        values[f"UINT{bits}"] = np.dtype(f"uint{bits}").type(2**bits - 1)
        values[f"INT{bits}"] = np.dtype(f"int{bits}").type(-(2 ** (bits - 1)))
    writer = make_writer()
    for name, value in values.items():
        writer.set_metadata(name, "to be replaced")
        writer.set_metadata(name, value)
        writer.set_metadata(f"{name}s", np.array([value] * 3))
    writer.save(path)

    fields = gguf.GGUFReader(path).fields
    for name, value in values.items():
        assert [kind.name for kind in fields[name].types] == [name]
        assert [kind.name for kind in fields[f"{name}s"].types] == ["ARRAY", name]
        assert (fields[name].contents(), fields[f"{name}s"].contents()) == (value, [value] * 3)


def test_python_values_are_written_as_gguf_writes_them(tmp_path, path):
    theirs = gguf.GGUFWriter(tmp_path / "theirs", "test")
    theirs.add_uint32("count", 7)
    theirs.add_float32("epsilon", 1e-5)
    theirs.add_array("nested", [[1, -2], ["a"], [[0.5], [True]]])
    theirs.write_header_to_file()
    theirs.write_kv_data_to_file()
    theirs.write_tensors_to_file()
    theirs.close()

    writer = make_writer()
    writer.set_metadata("general.architecture", "test")
    writer.set_metadata("count", 7)
    writer.set_metadata("epsilon", 1e-5)
    writer.set_metadata("nested", [[1, -2], ["a"], [[0.5], [True]]])
    writer.save(path)
    assert path.read_bytes() == (tmp_path / "theirs").read_bytes()


def test_copied_metadata_keeps_every_byte(tmp_path, path):
    strings = files.text(b"\0") + files.text(b"") + files.text(b"a\xff")
    contents = files.gguf_bytes(
        [
            files.entry(b"tokens", files.ARRAY, files.array(files.STRING, 3, strings)),
            files.entry(b"none", files.ARRAY, files.array(files.STRING, 0)),
            files.entry(b"bytes", files.ARRAY, files.array(0, 2, b"ab")),
            files.entry(b"text", files.STRING, files.text(b"\xfe")),
            files.entry(b"i8", 1, b"\x80"),
            files.entry(b"f64", 12, np.float64(0.1).tobytes()),
        ]
    )
    writer = make_writer()
    writer.copy_metadata(files.load_bytes(tmp_path, contents))
    writer.save(path)
    assert path.read_bytes() == contents


def test_split_gguf(tmp_path, path, mixed):
    writer = make_writer(**mixed)
    writer.props.split_size = 6000
    writer.set_metadata("general.alignment", 128)
    writer.save(path)

    parts = sorted(tmp_path.iterdir())
    assert [p.name for p in parts] == [f"model-0000{i}-of-00005.gguf" for i in range(1, 6)]
    expected = {name: raw(tensor) for name, tensor in mixed.items()}
    assert {t.name: t.data.tobytes() for p in parts for t in gguf.GGUFReader(p).tensors} == expected
    weights = GGML.WeightFile.load(tmp_path)
    assert {name: raw(weights[name]) for name in weights} == expected


def test_safetensors(path):
    dtypes = ["u1", "f2", "?", "i8", "f4", "i1", "i2", "u2", "i4", "u4", "u8"]
    arrays = {dtype: RAMP[:, :7].astype(dtype) for dtype in dtypes}
    arrays |= {'"\\\né': np.array(1, "f4"), "empty": np.zeros((2, 0), "f4")}
    writer = make_writer(SAFETENSORS, **arrays)
    writer.set_metadata("note", '"é"')
    writer.set_metadata("format", "np")
    writer.save(path)

    loaded = safetensors.numpy.load_file(path)
    assert loaded.keys() == arrays.keys()
    for name, expected in arrays.items():
        np.testing.assert_array_equal(loaded[name], expected, strict=True)
    assert safetensors.safe_open(path, "np").metadata() == {"note": '"é"', "format": "np"}

    make_writer(SAFETENSORS).save(path)
    assert safetensors.numpy.load_file(path) == {}


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        (256, Type.U8),
        (-1, Type.U64),
        (-129, Type.I8),
        ([0, 2**63], Type.I64),
        (0.5, Type.I32),
        (1e39, Type.F32),
        ("1", Type.U32),
        ([[1], 2], None),
        (["a", 2], None),
        (2**64, None),
        ("a\0b", None),
        (GLib.Variant("(ii)", (1, 2)), None),
        (GLib.Variant("a{ss}", {}), None),
    ],
)
def test_metadata_that_does_not_fit(value, kind):
    with fails(GGML.Error.TYPE):
        make_writer().set_metadata("key", value, kind)


def test_refusals(path):
    quantized = GGML.Tensor.from_numpy(RAMP).cast(GGML.DataType.Q8_0)
    with fails(GGML.Error.TYPE, "safetensors cannot store"):
        make_writer(SAFETENSORS, w=quantized)
    with fails(GGML.Error.TYPE, "only strings"):
        make_writer(SAFETENSORS).set_metadata("key", 1)
    with fails(GGML.Error.INVALID_ARGUMENT, "reserves"):
        make_writer(SAFETENSORS, __metadata__=RAMP)
    with fails(GGML.Error.TYPE, "GGUF cannot store"):
        make_writer(w=RAMP > 0)
    with fails(GGML.Error.LIMIT, "4 dimensions"):
        make_writer(w=RAMP[None, None, None])
    with fails(GGML.Error.LIMIT, "63 bytes"):
        make_writer(**{"w" * 64: RAMP})
    with fails(GGML.Error.INVALID_ARGUMENT, "already"):
        make_writer(w=RAMP).add_tensor("w", RAMP)
    with fails(GGML.Error.INVALID_ARGUMENT, "power of two"):
        make_writer().set_metadata("general.alignment", 24)
    with fails(GGML.Error.INVALID_OBJECT):
        make_writer(w=GGML.Tensor())
    with fails(Gio.IOErrorEnum.IS_DIRECTORY):
        make_writer().save(path.parent)
    with fails(Gio.IOErrorEnum.NOT_FOUND):
        make_writer().save(path / "below")

    with make_writer() as released:
        pass
    for writer in (released, GGML.WeightWriter()):
        with fails(GGML.Error.INVALID_OBJECT):
            writer.add_tensor("w", RAMP)
        with fails(GGML.Error.INVALID_OBJECT):
            writer.save(path)


@pytest.fixture(params=[b"the old file", None])
def untouched(request, path):
    """Checks afterwards that the folder is as it was."""
    if request.param:
        path.write_bytes(request.param)
    yield
    assert [p.read_bytes() for p in path.parent.iterdir()] == [request.param] * bool(request.param)


@pytest.mark.usefixtures("untouched")
def test_a_cancel_changes_nothing(path):
    writer, cancellable = make_writer(w=lazy_megabytes(2)), Gio.Cancellable()
    writer.connect("progress", lambda *_: cancellable.cancel())
    with fails(Gio.IOErrorEnum.CANCELLED):
        writer.save(path, cancellable)


@pytest.mark.usefixtures("untouched")
@pytest.mark.parametrize("split_size", [0, 1])
def test_a_write_that_fails_changes_nothing(path, split_size):
    writer = make_writer(small=RAMP, large=lazy_megabytes(8))
    writer.props.split_size = split_size
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4 << 20, limits[1]))
    try:
        with pytest.raises(GLib.Error, match="Could not write .*model"):
            writer.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.usefixtures("untouched")
def test_a_tensor_that_fails_changes_nothing(path):
    writer = make_writer(w=RAMP, open=GGML.Tensor.new_input("x", GGML.DataType.F32, [1]))
    with fails(GGML.Error.INPUT, "“open”"):
        writer.save(path)


def test_saving_over_the_source(tmp_path, path):
    make_writer(w=RAMP).save(path)
    path.chmod(0o600)
    (tmp_path / "link").hardlink_to(path)
    old = GGML.WeightFile.load(path)["w"]
    make_writer(w=-old).save(path)

    np.testing.assert_array_equal(old.numpy(), RAMP)
    np.testing.assert_array_equal(gguf.GGUFReader(tmp_path / "link").tensors[0].data, RAMP)
    np.testing.assert_array_equal(gguf.GGUFReader(path).tensors[0].data, -RAMP)
    assert path.stat().st_mode & 0o777 == 0o600


def test_async_progress_and_memory(path):
    writer = make_writer(**{f"w{i}": lazy_megabytes(1) for i in range(24)})
    before, reports = GGML.get_allocated_bytes(), []

    def on_progress(_, fraction):
        reports.append((fraction, threading.current_thread(), GGML.get_allocated_bytes() - before))

    writer.connect("progress", on_progress)
    asyncio.run(writer.save_async(path))

    fractions, threads, sizes = zip(*reports, strict=True)
    assert (fractions[0], fractions[-1]) == (0, 1)
    assert list(fractions) == sorted(fractions)
    assert set(threads) == {threading.current_thread()}
    assert max(sizes) < 4 << 20
    assert len(gguf.GGUFReader(path).tensors) == 24
