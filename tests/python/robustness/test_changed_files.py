"""A file that changes while it is open gives the old results or an error."""

import gc
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML
from onnx_tools import Net, noise
from tiny_models import get_logits, safetensors_numpy, write_bert, write_llama

CHANGED = GGML.Error.FILE_CHANGED
Flags = GGML.WeightFileFlags


def open_weights(folder, mapped=False, unmapped=False):
    flags = Flags.MAPPED if mapped else Flags.UNMAPPED if unmapped else Flags.NONE
    weights = GGML.WeightFile.load_full(folder / "model.safetensors", flags)
    return lambda: weights["model.embed_tokens.weight"].numpy().copy()


def open_language_model(folder, **options):
    model = GGML.ModelLoader(folder, **options).load_language_model()
    return lambda: get_logits(model, model.get_tokenizer().encode("Hello"))


def open_embedding_model(folder, **options):
    model = GGML.ModelLoader(folder, **options).load_embedding_model()
    return lambda: model.embed(["Hello", "Hello to all of you"]).numpy()


def open_tokenizer(folder, **_):
    tokenizer = GGML.Tokenizer.load(folder)
    return lambda: tokenizer.encode("Hello~~")


def open_onnx(folder, **options):
    model = GGML.ModelLoader(folder / "model.onnx", **options).load_onnx_model()
    return lambda: model.compute({"x": noise(2, 256)})[0].numpy()


def write_onnx(folder, **options):
    net = Net(x=[2, 256])
    net.save(folder / "model.onnx", net.op("MatMul", "x", net.weight(256, 256)), **options)


def write_external_onnx(folder):
    write_onnx(folder, save_as_external_data=True, location="weights")


def replace(path):
    other = path.with_name("other")
    other.write_bytes(bytes(path.stat().st_size))
    other.replace(path)


def rename(path):
    path.rename(path.with_name(f"{path.name}.old"))


def link(path):
    os.link(path, path.with_name(f"{path.name}.backup"))


def protect(path):
    path.chmod(0o400)


def back_up(path):
    """As tools do that take snapshots with hard links, and later delete them."""
    link(path)
    path.with_name(f"{path.name}.backup").unlink()


def overwrite_a_linked_file(path):
    link(path)
    overwrite_keeping_times(path)


def truncate(path):
    os.truncate(path, 0)


def overwrite(path):
    """As `cp` does, with a file of the same size."""
    path.write_bytes(bytes(path.stat().st_size))


def overwrite_keeping_times(path):
    """As `cp -p` does, where a packager gave all files one date."""
    old = path.stat()
    overwrite(path)
    os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))


HARMS = [truncate, overwrite, overwrite_keeping_times, overwrite_a_linked_file]
READ_WHEN_LOADED = [
    (write_llama, open_language_model),
    (write_llama, open_tokenizer),
    (write_bert, open_embedding_model),
]
READ_WHEN_USED = [
    (write_llama, open_weights),
    (write_onnx, open_onnx),
    (write_external_onnx, open_onnx),
]


def change_all(folder, change):
    for path in list(folder.iterdir()):
        change(path)


def check_old_results(folder, write, load, change, **options):
    write(folder)
    expected = load(folder, unmapped=True)()
    use = load(folder, **options)
    change_all(folder, change)
    np.testing.assert_array_equal(use(), expected)


@pytest.mark.parametrize("change", [replace, os.unlink, rename, link, back_up, protect])
@pytest.mark.parametrize(("write", "load"), READ_WHEN_USED)
def test_what_leaves_the_contents_alone_does_no_harm(tmp_path, write, load, change):
    check_old_results(tmp_path, write, load, change)


@pytest.mark.parametrize(("write", "load"), READ_WHEN_LOADED)
def test_a_loaded_model_needs_its_files_no_more(tmp_path, write, load):
    check_old_results(tmp_path, write, load, overwrite)


def test_a_real_model_goes_on_after_cp(tmp_path, hub_model):
    source = hub_model("sentence-transformers/all-MiniLM-L6-v2")
    folder = shutil.copytree(source, tmp_path / "model")
    use = open_embedding_model(folder)
    truncate(folder / "model.safetensors")
    np.testing.assert_array_equal(use(), open_embedding_model(source)())


@pytest.mark.parametrize(("option", "change"), [("unmapped", truncate), ("mapped", replace)])
@pytest.mark.parametrize(("write", "load"), READ_WHEN_LOADED + READ_WHEN_USED)
def test_the_other_ways_to_read(tmp_path, write, load, option, change):
    check_old_results(tmp_path, write, load, change, **{option: True})


def test_a_file_is_mapped_only_on_request(tmp_path):
    write_llama(tmp_path)
    for options in ({}, {"unmapped": True}, {"mapped": True}):
        _model = GGML.ModelLoader(tmp_path, **options).load_language_model()
        with open("/proc/self/maps") as maps:
            assert (str(tmp_path) in maps.read()) == ("mapped" in options)
    with fails(GGML.Error.INVALID_ARGUMENT, "both"):
        GGML.ModelLoader(tmp_path, mapped=True, unmapped=True).load_language_model()


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize(("write", "load"), READ_WHEN_USED)
def test_a_change_before_the_first_use_is_an_error(tmp_path, write, load, harm):
    write(tmp_path)
    use = load(tmp_path)
    change_all(tmp_path, harm)
    with fails(CHANGED, f"{tmp_path.name}/.*has changed"):
        use()


@pytest.mark.parametrize("write", [write_onnx, write_external_onnx])
def test_an_onnx_model_that_has_run_goes_on(tmp_path, write):
    write(tmp_path)
    use = open_onnx(tmp_path)
    expected = use()
    change_all(tmp_path, overwrite)
    np.testing.assert_array_equal(use(), expected)


@pytest.mark.parametrize("harm", HARMS)
def test_a_change_during_loading_is_an_error(tmp_path, harm):
    loader = GGML.ModelLoader(write_llama(tmp_path), weight_type=GGML.DataType.Q8_0)
    loader.connect("progress", lambda *_: harm(tmp_path / "model.safetensors"))
    with fails(CHANGED):
        loader.load_language_model()


READERS = {
    "bytes": lambda w, _: w.get_bytes(),
    "numbers": lambda w, _: w.to_doubles(),
    "expression": lambda w, _: (w * 2).numpy(),
    "slice": lambda w, _: w[3:5].numpy(),
    "product": lambda w, _: (GGML.Tensor.from_numpy(noise(2, 64)) @ w.T).numpy(),
    "input": lambda w, _: GGML.ComputePlan(
        graph=GGML.ComputeGraph.new([-GGML.Tensor.new_input("x", GGML.DataType.F32, [512, 64])])
    ).compute({"x": w}),
    "writer": lambda w, folder: save(folder / "copy.gguf", w=w),
}


def save(path, **tensors):
    writer = GGML.WeightWriter.new(GGML.WeightFormat.GGUF)
    for name, tensor in tensors.items():
        writer.add_tensor(name, tensor)
    writer.save(path)


@pytest.mark.parametrize("reader", READERS)
def test_every_reader_of_a_weight_notices(tmp_path, reader):
    save(tmp_path / "model.gguf", w=noise(512, 64))
    weight = GGML.WeightFile.load(tmp_path / "model.gguf")["w"]
    READERS[reader](weight, tmp_path)
    overwrite(tmp_path / "model.gguf")
    with fails(CHANGED):
        READERS[reader](weight, tmp_path)


@pytest.mark.parametrize("data_type", [GGML.DataType.F16, GGML.DataType.Q8_0])
def test_of_a_large_table_only_the_rows_in_use_are_read(tmp_path, data_type):
    rows = GGML.Tensor.from_numpy(noise(1001, 1024)).cast(data_type).evaluate()
    table = GGML.Tensor.new_from_bytes(data_type, [70070, 1024], rows.get_bytes().get_data() * 70)
    save(tmp_path / "model.gguf", table=table)
    table.release()
    expected = rows.cast(GGML.DataType.F32).numpy()

    before = GGML.get_allocated_bytes()
    table = GGML.WeightFile.load(tmp_path / "model.gguf")["table"]
    ids = GGML.Tensor.new_input("ids", GGML.DataType.I32, [3])
    outputs = [table.take(ids, 0), table[:, 64:512][::-1].take(ids, 0)]
    plan = GGML.ComputePlan(graph=GGML.ComputeGraph.new(outputs))
    inputs = {"ids": np.array([70069, 0, 2500], np.int32)}
    whole, parts = (result.numpy() for result in plan.compute(inputs))
    np.testing.assert_array_equal(whole, expected[[1000, 0, 498]])
    np.testing.assert_array_equal(parts, expected[[0, 1000, 502], 64:512])

    graph = GGML.ComputeGraph.new([table[2010:2002:-1]])
    with GGML.ComputePlan(graph=graph) as slicing:
        (part,) = slicing.compute()
        np.testing.assert_array_equal(part.cast(GGML.DataType.F32).numpy(), expected[8:0:-1])
        assert GGML.get_allocated_bytes() - before < 1 << 20

    truncate(tmp_path / "model.gguf")
    with fails(CHANGED):
        plan.compute(inputs)


def test_open_files_leave_the_host_its_descriptors(tmp_path):
    safetensors_numpy.save_file({"w": noise(512, 64)}, tmp_path / "a")
    shutil.copy(tmp_path / "a", tmp_path / "b")
    gc.collect()  # or a file of an earlier test may close midway, and leave `last` its descriptor
    before = len(os.listdir("/proc/self/fd"))
    files = [GGML.WeightFile.load(tmp_path / "a") for _ in range(300)]
    last = GGML.WeightFile.load(tmp_path / "b")
    assert len(os.listdir("/proc/self/fd")) - before <= 128
    np.testing.assert_array_equal(last["w"].numpy(), files[0]["w"].numpy())

    replace(tmp_path / "b")
    with fails(CHANGED):
        last["w"].numpy()
    for file in files:
        file.release()


PEAK = """
import gi, sys
import numpy as np
gi.require_version("GGML", "1.0")
from gi.repository import GGML

def peak():
    return next(int(line.split()[1]) for line in open("/proc/self/status") if "VmHWM" in line)

before = peak()
w = GGML.WeightFile.load(sys.argv[1])["w"]
x = GGML.Tensor.new_input("x", GGML.DataType.F32, [1, 4096])
graph = GGML.ComputeGraph.new([x @ w.T if sys.argv[2] == "rows" else x @ w])
GGML.ComputePlan(graph=graph, backends=["cpu"], n_threads=2).prepare()
print((peak() - before) << 10)
"""


def test_a_weight_is_in_memory_once_while_it_is_packed(tmp_path):
    weight = np.ones((4096, 4096), np.float32)
    safetensors_numpy.save_file({"w": weight}, tmp_path / "a")
    for layout in ("rows", "columns"):
        growth = int(subprocess.check_output([sys.executable, "-c", PEAK, tmp_path / "a", layout]))
        assert growth < 1.4 * weight.nbytes
