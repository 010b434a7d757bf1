"""x @ w.T on constant weights, beside ggml and OpenBLAS."""

import argparse
import contextlib
import functools
import statistics
from collections.abc import Callable
from typing import Any

import gguf
import gi
import harness
import numpy as np
import peers
from numpy.typing import NDArray

gi.require_version("GGML", "1.0")
from gi.repository import GGML, GLib

TYPES = (
    "F32,F16,BF16,Q4_0,Q4_1,Q5_0,Q5_1,Q8_0,Q2_K,Q3_K,Q4_K,Q5_K,Q6_K,IQ4_NL,IQ4_XS,"
    "IQ2_XXS,IQ2_XS,IQ2_S,IQ3_XXS,IQ3_S,IQ1_S,IQ1_M,TQ1_0,TQ2_0,MXFP4,NVFP4,Q1_0,Q2_0,F8_E4M3"
)
# ggml encodes these only with an importance matrix, so their blocks are random.
NEED_IMPORTANCE = {"IQ2_XXS", "IQ2_XS", "IQ1_S"}
# With up to this many rows, the weights must come from memory, as they do when decoding.
STREAMING_ROWS = 8


@functools.lru_cache(maxsize=1)
def make_weights(type_name: str, n: int, k: int) -> NDArray[np.uint8]:
    """Speed does not depend on the values, so a few rows repeat."""
    rows = np.random.default_rng(1).standard_normal((min(n, 128), k), np.float32)
    if type_name in NEED_IMPORTANCE:
        length, size = gguf.GGML_QUANT_SIZES[gguf.GGMLQuantizationType[type_name]]
        blocks = np.random.default_rng(1).integers(0, 256, (rows.size // length, size), np.uint8)
        blocks[:, :2] = np.array([0.01], np.float16).view(np.uint8)
        data = blocks.reshape(len(rows), -1)
    else:
        data = peers.quantize(rows, type_name)
    return np.resize(data, (n, data.shape[1]))


def as_ours(type_name: str, data: NDArray[np.uint8]) -> tuple[GGML.DataType, GLib.Bytes]:
    if type_name == "F8_E4M3":
        blocks = data.reshape(-1, 32)
        scales = np.ones((len(blocks), 1), np.float32).view(np.uint8)
        type_name, data = "FP8", np.hstack([scales, blocks])
    return getattr(GGML.DataType, type_name), GLib.Bytes.new(data.tobytes())


def measure_error(result: NDArray[Any], exact: NDArray[Any]) -> float:
    return float(np.linalg.norm(result.ravel() - exact.ravel()) / np.linalg.norm(exact))


def compare(
    table: harness.Table, type_name: str, m: int, n_threads: int, options: argparse.Namespace
) -> None:
    n, k = options.n, options.k
    data = make_weights(type_name, n, k)
    streams = m <= STREAMING_ROWS and not options.cached
    count = -(-4 * harness.get_cache_size() // data.nbytes) if streams else 1
    x = np.random.default_rng(2).standard_normal((m, k), np.float32)
    calls: dict[str, Callable[[], object]] = {}

    with contextlib.ExitStack() as stack:
        x_input = GGML.Tensor.new_input("x", GGML.DataType.F32, [m, k])
        kind, raw = as_ours(type_name, data)
        outputs = [x_input @ GGML.Tensor.new_from_bytes(kind, [n, k], raw).T for _ in range(count)]
        graph = GGML.ComputeGraph.new(outputs)
        plan = GGML.ComputePlan(graph=graph, n_threads=n_threads, backends=["cpu"])
        stack.callback(plan.release)
        inputs = {"x": GGML.Tensor.from_numpy(x)}
        calls["ours"] = lambda: plan.compute(inputs)

        peer = stack.enter_context(peers.GgmlGraph())
        x_peer = peer.tensor(x)
        products = [
            peer.apply("mul_mat", peer.weights(data, type_name, (n, k)), x_peer)
            for _ in range(count)
        ]
        peer.prepare(products, n_threads)
        calls["ggml"] = peer.compute

        if type_name == "F32":
            blas = peers.OpenBlas()
            blas.set_threads(n_threads)
            copies = [data.view(np.float32).copy() for _ in range(count)]
            out = np.empty((m, n), np.float32)

            def multiply_each() -> None:
                for copy in copies:
                    blas.multiply(x, copy, out)

            calls["OpenBLAS"] = multiply_each

        samples = harness.interleave(calls, options.rounds, rest=peer.rest)
        w = peers.dequantize(data[:128], type_name)
        exact = x.astype(np.float64) @ w.T
        errors = [
            measure_error(result.reshape(m, n)[:, : len(w)], exact)
            for result in (plan.compute(inputs)[-1].numpy(), peer.read(products[-1]))
        ]

    ours = samples["ours"]
    seconds = {name: statistics.median(times) / count for name, times in samples.items()}
    table.row(
        type_name,
        m,
        n_threads,
        f"{2e-9 * m * n * k / seconds['ours']:.0f}",
        f"{1e-9 * data.nbytes / seconds['ours']:.1f}" if streams else "",
        f"{2e-9 * m * n * k / seconds['ggml']:.0f}" + (" repacked" if peer.repacked else ""),
        harness.speedup(ours, samples["ggml"]),
        harness.speedup(ours, samples["OpenBLAS"]) if "OpenBLAS" in samples else "",
        "{:.1e} / {:.1e}".format(*errors),
    )


def main() -> None:
    def numbers(text: str) -> list[int]:
        return [int(word) for word in text.split(",")]

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--types", default=TYPES, help="default: %(default)s")
    parser.add_argument("--m", type=numbers, default="1,8,32,512", help="rows of x")
    parser.add_argument("--n", type=int, default=2048, help="rows of w")
    parser.add_argument("--k", type=int, default=2048, help="columns of both")
    parser.add_argument("--threads", type=numbers, default="1,2")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--cached", action="store_true", help="use one w even for few rows")
    options = parser.parse_args()

    print(harness.get_cpu_name(), peers.describe_ggml(), peers.OpenBlas().describe(), sep="\n")
    table = harness.Table(
        "Type  ",
        "M",
        "Threads",
        "GFLOP/s",
        "GB/s",
        "ggml GFLOP/s",
        "Beside ggml      ",
        "Beside OpenBLAS  ",
        "Error: ours / ggml",
    )
    for type_name in options.types.split(","):
        for n_threads in options.threads:
            for m in options.m:
                compare(table, type_name, m, n_threads, options)


if __name__ == "__main__":
    main()
