"""The error and speed of Tensor.cast to the quantized types, beside ggml's quantizer."""

from collections.abc import Callable
from typing import Any

import gguf
import gi
import harness
import numpy as np
import peers
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

gi.require_version("GGML", "1.0")
from gi.repository import GGML

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TENSOR = "model.layers.11.mlp.down_proj.weight"


def make_quantizer(values: NDArray[np.float32], name: str) -> Callable[[], Any]:
    source = GGML.Tensor.new_input("x", GGML.DataType.F32, values.shape)
    graph = GGML.ComputeGraph.new([source.cast(getattr(GGML.DataType, name))])
    plan = GGML.ComputePlan(graph=graph, n_threads=1)
    return lambda: plan.compute({"x": values})[0]


def error_ratio(values: NDArray[np.float32], name: str) -> str:
    ours = make_quantizer(values, name)().numpy()
    theirs = gguf.dequantize(peers.quantize(values, name), gguf.GGMLQuantizationType[name])
    return f"{np.linalg.norm(ours - values) / np.linalg.norm(theirs - values):.3f}"


def speed(values: NDArray[np.float32], name: str) -> harness.Ratio:
    calls = {"ours": make_quantizer(values, name), "ggml": lambda: peers.quantize(values, name)}
    samples = harness.interleave(calls, rounds=7, seconds=0.01, warm_up=False)
    return harness.speedup(samples["ours"], samples["ggml"])


def main() -> None:
    weights = GGML.WeightFile.load(hf_hub_download(MODEL, "model.safetensors"))
    real = weights[TENSOR].cast(GGML.DataType.F32).numpy()
    gaussian = np.random.default_rng(0).normal(0, 0.02, real.shape).astype(np.float32)

    print(f"{harness.get_cpu_name()}, 1 thread; {peers.describe_ggml()}")
    table = harness.Table("Type", "Error, real", "Error, Gaussian", "Speed              ")
    for name in ("Q8_0", "Q5_0", "Q4_0", "Q6_K", "Q4_K"):
        table.row(name, error_ratio(real, name), error_ratio(gaussian, name), speed(real, name))


if __name__ == "__main__":
    main()
