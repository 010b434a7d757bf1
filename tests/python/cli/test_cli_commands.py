"""The results of the commands, against the formats' own packages and other runtimes."""

import json
import os
import signal
from pathlib import Path

import numpy as np
import pytest
from cli_tools import TIMEOUT, fail, run, run_json, run_json_lines, start
from download_tools import empty_hub
from fake_hub import Request, read_folder
from gi.repository import GGML
from tiny_models import BOS, safetensors_numpy, tokenizers, write_llama

gguf = pytest.importorskip("gguf")
onnx = pytest.importorskip("onnx")

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
WEIGHT = np.arange(-6, 6, dtype=np.float32).reshape(4, 3)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_llama(tmp_path_factory.mktemp("llama"))


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    """y = log(x @ WEIGHT), in a folder."""
    helper = onnx.helper
    graph = helper.make_graph(
        [
            helper.make_node("MatMul", ["x", "w"], ["product"]),
            helper.make_node("Log", ["product"], ["y"]),
        ],
        "network",
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, ["batch", 4])],
        [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, ["batch", 3])],
        [onnx.numpy_helper.from_array(WEIGHT, "w")],
    )
    folder = tmp_path_factory.mktemp("onnx")
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), folder / "model.onnx"
    )
    return folder


def test_inspect_gguf(tmp_path):
    path = tmp_path / os.fsdecode(b"-odd \xff name")
    text = 'a\x1b[31m\n"é😀\\' + "x" * 100
    writer = gguf.GGUFWriter(path, "unheard-of")
    writer.add_string("text\x07", text)
    writer.add_uint8("byte", 200)
    writer.add_uint64("large", 2**64 - 1)
    writer.add_float64("third", 1 / 3)
    writer.add_bool("flag", True)
    writer.add_array("floats", [0.1, np.nan, np.inf, -np.inf])
    writer.add_array("nested", [[1, -2], [3]])
    writer.add_array("many", list(range(100)))
    kinds = gguf.GGMLQuantizationType
    writer.add_tensor(
        "q\r", gguf.quantize(np.ones((3, 64), np.float32), kinds.Q8_0), raw_dtype=kinds.Q8_0
    )
    writer.add_tensor("double", np.ones(4, np.float64))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()

    report = run_json("inspect", path)
    assert report["metadata"] == {
        "general.architecture": "unheard-of",
        "text\x07": text,
        "byte": 200,
        "large": 2**64 - 1,
        "third": 1 / 3,
        "flag": True,
        "floats": [0.1, "NaN", "Infinity", "-Infinity"],
        "nested": [[1, -2], [3]],
        "many": list(range(100)),
    }
    assert report["tensors"] == [
        {"name": "q\r", "type": "Q8_0", "shape": [3, 64], "bytes": 3 * 2 * 34},
        {"name": "double", "type": None, "shape": None, "bytes": None},
    ]
    assert (report["format"], report["memory_bytes"]) == ("GGUF", None)
    assert "unheard-of" in report["memory_error"]

    shown = run("inspect", path).stdout.decode()
    assert not any(character in shown for character in "\x1b\x07\r")
    for part in ('"a\\u001b[31m\\n', "… 100 in all]", "q\\r     Q8_0  [3, 64]", "unsupported type"):
        assert part in shown


def test_inspect_folder(model):
    weights = safetensors_numpy.load_file(model / "model.safetensors")
    report = run_json("inspect", model, "-c", 1000)
    assert {t["name"]: tuple(t["shape"]) for t in report["tensors"]} == {
        name: value.shape for name, value in weights.items()
    }
    assert report["n_parameters"] == sum(value.size for value in weights.values())
    assert report["tensor_bytes"] == 4 * report["n_parameters"] < report["memory_bytes"]

    # Keys and values of two heads of 16 floats, in two layers.
    larger = run_json("inspect", model / "model.safetensors", "-c", 3000)
    assert larger["memory_bytes"] - report["memory_bytes"] == 2000 * 2 * 2 * 16 * 4 * 2
    assert "131072" in fail(2, "inspect", model, "-c", 200000)


def test_inspect_onnx(network):
    report = run_json("inspect", network)
    assert report["inputs"] == [
        {"name": "x", "type": "F32", "shape": [-1, 4], "axis_names": ["batch", ""]}
    ]
    assert report["outputs"][0]["shape"] == [-1, 3]
    assert report["tensors"] == [{"name": "w", "type": "F32", "shape": [4, 3], "bytes": 48}]
    assert report["memory_bytes"] >= 48
    assert "x  F32  [batch, 4]" in run("inspect", network / "model.onnx").stdout.decode()


def test_inspect_lists_all_that_an_onnx_model_lacks(network, tmp_path):
    model = onnx.load(network / "model.onnx")
    model.graph.node[0].op_type, model.graph.node[1].op_type = "LSTM", "NonZero"
    model.graph.input[0].type.tensor_type.elem_type = onnx.TensorProto.DOUBLE
    onnx.save(model, tmp_path / "model.onnx")
    assert fail(4, "inspect", tmp_path).endswith("not supported: LSTM, NonZero, type DOUBLE\n")


def test_generate_gives_the_tokens_of_transformers(hub_model):
    reference = json.loads(
        (Path(__file__).parents[1] / "support/references/gpt2.json").read_text()
    )["short"]
    folder = hub_model("openai-community/gpt2")
    decode = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")).decode
    expected = reference["tokens"][:8]
    reply = run_json(
        "generate", folder, decode(reference["ids"]), "--temperature", 0, "-n", len(expected)
    )
    assert (reply["tokens"], reply["text"]) == (expected, decode(expected))


def test_embed_agrees_with_onnxruntime(hub_model):
    onnxruntime = pytest.importorskip("onnxruntime")
    folder = hub_model(MINILM)
    exported = hub_model("Xenova/all-MiniLM-L6-v2", ["onnx/model.onnx"]) / "onnx/model.onnx"
    session = onnxruntime.InferenceSession(exported)
    tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()

    def expect(text):
        ids = np.array([tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean = session.run(None, inputs)[0][0].mean(0)
        return mean / np.linalg.norm(mean)

    texts = ["A cat sits.", "", "Crème brûlée, 中文"]
    expected = [expect(text) for text in texts]
    np.testing.assert_allclose(
        np.loadtxt(run("embed", folder, *texts).stdout.splitlines()), expected, atol=1e-5
    )

    # More lines than one batch, with blank ones between.
    lines = ["a"] * 512 + [text for text in texts if text]
    rows = run_json_lines("embed", folder, stdin="\r\n\r\n \t\r\n".join(lines).encode("utf-8-sig"))
    assert [row["text"] for row in rows] == lines
    np.testing.assert_allclose([row["embedding"] for row in rows[-2:]], expected[::2], atol=1e-5)

    assert (
        "Text 2 has 5 tokens, but the model takes 4 at most; split it, or set --truncate"
        in fail(5, "embed", folder, "-c", 4, "a", "a b c")
    )
    late = b"a\n\n" * 600 + b"a b c"
    assert b"Text 1201 has" in run("embed", folder, "-c", 4, stdin=late, status=5).stderr
    (row,) = run_json_lines("embed", folder, "-c", 4, "--truncate", "a b c")
    np.testing.assert_allclose(row["embedding"], expect("a b"), atol=1e-5)


@pytest.mark.parametrize("length", [3, 300])
def test_trace_a_language_model(model, tmp_path, length):
    text = ("abc" * 100)[:length]
    table = safetensors_numpy.load_file(model / "model.safetensors")["model.embed_tokens.weight"]
    expected = table[[BOS, *text.encode()][-256:]]

    saved = tmp_path / "values.safetensors"
    (node,) = run_json("trace", model, text, "--node", "embed_*", "--save", saved)["nodes"]
    assert (node["name"], node["shape"]) == ("embed_tokens", list(expected.shape))
    assert node["sum"] == pytest.approx(expected.sum(dtype=float))
    assert np.float32(node["maximum"]) == expected.max()
    np.testing.assert_array_equal(safetensors_numpy.load_file(saved)["embed_tokens"], expected)

    run("trace", model, text, "--compare", saved)
    safetensors_numpy.save_file({"embed_tokens": expected + 0.5}, saved)
    comparison = run_json("trace", model, text, "--compare", saved, status=7)["comparison"]
    assert comparison["first_divergent"] == "embed_tokens"
    assert comparison["difference"] == pytest.approx(0.5, abs=1e-6)
    run("trace", model, text, "--compare", saved, "--atol", 0.6)


def test_trace_onnx_finds_a_nan(network, tmp_path):
    inputs = tmp_path / "inputs.safetensors"
    safetensors_numpy.save_file({"x": np.ones((1, 4), np.float32)}, inputs)
    shown = run("trace", network, "--inputs", inputs).stdout.decode()
    assert "product: F32 [1, 3] = matmul(" in shown
    assert "[[-6, -2, 2]]" in shown

    nodes = run_json("trace", network, "--inputs", inputs, "--stop-on-non-finite", status=7)[
        "nodes"
    ]
    assert (nodes[-1]["name"], nodes[-1]["sum"], nodes[-1]["n_non_finite"]) == ("y", "NaN", 2)

    (node,) = run_json("trace", network, "--axis", "batch=5", "--node", "y")["nodes"]
    assert (node["shape"], node["minimum"]) == ([5, 3], "-Infinity")
    assert "bacth" in fail(2, "trace", network, "--axis", "bacth=5")
    assert "--inputs" in fail(2, "trace", network, "text")


def test_trace_explain_and_bench_an_embedding_model(hub_model):
    folder = hub_model(MINILM)
    (node,) = run_json("trace", folder, "A cat", "--node", "embeddings.LayerNorm")["nodes"]
    assert node["shape"] == [1, 4, 384]
    steps = run_json("explain", folder, "-p", 10)["steps"]
    assert sum(step["operation"] == "attention" for step in steps) == 6
    assert run_json("bench", folder, "-p", 10, "-r", 1)["embed"]["n_tokens"] == 10


def test_explain(model, network):
    steps = run_json("explain", model, "-p", 5)["steps"]
    (step,) = (step for step in steps if "layers.0.self_attn.k_proj" in step["node_names"])
    assert (step["backend"], step["result_bytes"]) == ("cpu", 5 * 32 * 4)
    assert b"layers.1.mlp.down_proj" in run("explain", model).stdout
    assert run("explain", network, "--dot").stdout.startswith(b"digraph")


def test_bench(model, network):
    result = run_json("bench", model, "-p", 20, "-n", 3, "-r", 4)
    assert {name: phase["n_tokens"] for name, phase in result.items()} == {
        "prompt": 20,
        "decode": 3,
    }
    for phase in result.values():
        assert len(phase["seconds"]) == 4
        assert phase["median_seconds"] == pytest.approx(np.median(phase["seconds"]))
        assert phase["tokens_per_second"] == pytest.approx(
            phase["n_tokens"] / phase["median_seconds"]
        )
    assert run("bench", network, "-r", 1).stdout.startswith(b"compute ")


@pytest.fixture
def hub(model, tmp_path, monkeypatch):
    with empty_hub(tmp_path, monkeypatch) as server:
        server.publish("org/tiny", read_folder(model))
        yield server


def test_download(hub, model, tmp_path):
    fail(3, "download", "org/tiny", "--offline")
    fail(3, "generate", "org/tiny", "x")
    assert not hub.requests

    path = run("download", "org/tiny").stdout.decode().removesuffix("\n")
    assert read_folder(path) == read_folder(model)
    assert run_json("download", "hf:org/tiny", "--offline") == {"path": path}
    assert run_json("download", "org/tiny/config.json") == {"path": f"{path}/config.json"}
    assert run("inspect", "hf:org/tiny").stdout == run("inspect", model).stdout
    fail(3, "download", "org/tiny", "--revision", "v9")

    other = run_json("download", "org/tiny", "--cache-dir", tmp_path / "b", "--include", "tok*")
    assert other["path"].startswith(str(tmp_path / "b"))
    assert sorted(os.listdir(other["path"])) == ["tokenizer.json", "tokenizer_config.json"]


def test_ctrl_c_in_a_download(hub, model, tmp_path):
    hub.faults["model.safetensors"] = iter([Request.stall])
    with start("download", "org/tiny") as process:
        assert hub.stalled.wait(TIMEOUT)
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT) == -signal.SIGINT
    assert not list(tmp_path.rglob("model.safetensors"))
    assert read_folder(run_json("download", "org/tiny")["path"]) == read_folder(model)


def test_an_embedding_plan_stays_until_it_is_released(hub_model):
    model = GGML.EmbeddingModel.load(hub_model(MINILM))
    plan = model.prepare_plan("a b")
    shapes = []
    plan.observe("embeddings.LayerNorm")
    plan.connect("node-computed", lambda _, tensor: shapes.append(tensor.shape))
    for length in (3, 4, 5, 6, 7, 2):
        observed = model.embed(["c " * length]).numpy()
    assert shapes == [(1, 4, 384)]
    assert model.prepare_plan("d e") is plan

    plan.release()
    np.testing.assert_allclose(model.embed(["c c"]).numpy(), observed, atol=1e-6)
    assert model.prepare_plan("a b") is not plan
