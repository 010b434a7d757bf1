"""How soon a cancelled call returns, and how async work treats the main loop.

Each cancel comes at a random moment of an async call, and is timed until the callback runs. Calls
that end before their cancel are not counted.
"""

import argparse
import functools
import itertools
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import gi
import harness
import numpy as np
import onnx

gi.require_version("GGML", "1.0")
from gi.repository import GGML, Gio, GLib

F32, F16 = GGML.DataType.F32, GGML.DataType.F16
SQUARE = (4096, 4096)
ROW = (1 << 26,)


class Call:
    """One async call of a plan's or model's method, started at once."""

    def __init__(
        self, plan: GGML.ComputePlan | GGML.OnnxModel, method: str, *arguments: Any
    ) -> None:
        self.cancellable = Gio.Cancellable()
        self._finish = getattr(plan, f"{method}_finish")
        self._result: Gio.AsyncResult | None = None
        self.started = self.ended = time.perf_counter()
        getattr(plan, f"{method}_async")(*arguments, self.cancellable, self._on_done)

    def _on_done(self, _plan: GGML.ComputePlan, result: Gio.AsyncResult) -> None:
        self.ended = time.perf_counter()
        self._result = result

    def wait(self) -> bool:
        """Runs the main loop until the call ends, and tells whether it was cancelled."""
        while self._result is None:
            GLib.MainContext.default().iteration(True)
        result, self._result = self._result, None
        try:
            self._finish(result)
        except GLib.Error as error:
            if not error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED):
                raise
            return True
        return False


class Inputs(dict[str, GGML.Tensor]):
    def add(self, values: np.ndarray[Any, Any]) -> GGML.Tensor:
        name = f"x{len(self)}"
        self[name] = GGML.Tensor.from_numpy(values, copy=False)
        return GGML.Tensor.new_input(name, self[name].get_data_type(), list(values.shape))

    def floats(self, *shape: int) -> GGML.Tensor:
        return self.add(random_floats(*shape))


Build = Callable[[Inputs], GGML.Tensor]
# Given a thread count, gives a function that starts one call.
Case = Callable[[int], AbstractContextManager[Callable[[], Call]]]


def random_floats(*shape: int) -> np.ndarray[Any, Any]:
    return np.random.default_rng(1).random(shape, np.float32)


@contextmanager
def computing(
    build: Build, n_threads: int, backend: str | None = None
) -> Iterator[Callable[[], Call]]:
    inputs = Inputs()
    graph = GGML.ComputeGraph.new([build(inputs)])
    backends = [backend] if backend else []
    with GGML.ComputePlan(graph=graph, n_threads=n_threads, backends=backends) as plan:
        plan.compute(inputs)
        if backend and plan.count_computed_nodes(backend) == 0:
            raise RuntimeError(f"{backend} computed nothing:\n{plan.explain()}")
        yield lambda: Call(plan, "compute", inputs)


@contextmanager
def packing(build: Build, n_threads: int) -> Iterator[Callable[[], Call]]:
    graph = GGML.ComputeGraph.new([build(Inputs())])
    plan = GGML.ComputePlan(graph=graph)

    def start() -> Call:
        nonlocal plan
        # Or else the new plan would share what the last one packed.
        plan.release()
        plan = GGML.ComputePlan(graph=graph, n_threads=n_threads, backends=["cpu"])
        return Call(plan, "prepare")

    yield start
    plan.release()


Node = tuple[onnx.NodeProto, dict[str, np.ndarray[Any, Any]]]


def byte_product(m: int, k: int, n: int) -> Node:
    a, b = (np.ones(shape, np.uint8) for shape in ((m, k), (k, n)))
    return onnx.helper.make_node("MatMulInteger", ["x", "w"], ["y"]), {"x": a, "w": b}


def block_product(m: int, k: int, n: int) -> Node:
    sizes = {"K": k, "N": n, "block_size": 32}
    node = onnx.helper.make_node(
        "MatMulNBits", ["x", "w", "s"], ["y"], domain="com.microsoft", **sizes
    )
    codes = np.ones((n, k // 32, 16), np.uint8)
    return node, {"x": random_floats(m, k), "w": codes, "s": random_floats(n, k // 32)}


@contextmanager
def onnx_node(
    make: Callable[[], Node], n_threads: int, backend: str = "cpu", first: bool = False
) -> Iterator[Callable[[], Call]]:
    """Calls a model of one node. If `first`, each call has a new model, and so packs weights."""
    node, arrays = make()
    x = arrays.pop("x")
    port = onnx.helper.make_tensor_value_info(
        "x", onnx.helper.np_dtype_to_tensor_dtype(x.dtype), x.shape
    )
    weights = [onnx.numpy_helper.from_array(array, name) for name, array in arrays.items()]
    graph = onnx.helper.make_graph([node], "g", [port], [onnx.ValueInfoProto(name="y")], weights)
    inputs = {"x": GGML.Tensor.from_numpy(x)}

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.onnx")
        onnx.save(onnx.helper.make_model_gen_version(graph, ir_version=10), path)
        model = GGML.OnnxModel.load(path)

        def start() -> Call:
            nonlocal model
            if first:
                model.release()
                model = GGML.OnnxModel.load(path)
            model.props.n_threads, model.props.backends = n_threads, [backend]
            return Call(model, "compute", inputs)

        start().wait()
        yield start
        model.release()


def matmul(inputs: Inputs) -> GGML.Tensor:
    return inputs.floats(*SQUARE) @ GGML.Tensor.from_numpy(random_floats(*SQUARE))


def linear(inputs: Inputs, data_type: GGML.DataType) -> GGML.Tensor:
    weights = GGML.Tensor.from_numpy(random_floats(16384, 4096)).cast(data_type).evaluate()
    return inputs.floats(64, 4096) @ weights.T


def conv(shape: list[int], weight: list[int], method: str = "conv", **options: int) -> Build:
    return lambda x: getattr(x.floats(*shape), method)(random_floats(*weight), **options).relu()


def attention(inputs: Inputs, tokens: int, capacity: int) -> GGML.Tensor:
    cache = random_floats(2, capacity, 128).astype(np.float16)
    query = inputs.floats(8, tokens, 128)
    return query.attention(inputs.add(cache), inputs.add(cache), GGML.AttentionOptions(causal=True))


def take(inputs: Inputs) -> GGML.Tensor:
    indices = np.random.default_rng(2).integers(SQUARE[0], size=4 * SQUARE[0])
    return inputs.floats(*SQUARE).take(inputs.add(indices), 0)


def experts(inputs: Inputs, tokens: int) -> GGML.Tensor:
    weights = GGML.Tensor.from_numpy(random_floats(8, 2048, 2048)).cast(GGML.DataType.Q4_0)
    indices = np.random.default_rng(2).integers(8, size=(tokens, 4), dtype=np.int32)
    return inputs.floats(tokens, 1, 2048).indexed_matmul(weights.evaluate(), inputs.add(indices))


def scan(inputs: Inputs, has_beta: bool) -> GGML.Tensor:
    query, key, value = (inputs.floats(4, 4096, 128) / 16 for _ in range(3))
    gates = [-inputs.floats(4, 4096), inputs.floats(4, 4096) if has_beta else None]
    return query.linear_attention(key, value, inputs.floats(4, 128, 128), *gates)[0]


def ring(inputs: Inputs) -> GGML.Tensor:
    state = GGML.Tensor.new_state(GGML.DataType.Q8_0, [8, 16384, 128])
    start = inputs.add(np.array(9000, np.int32))
    keys = state.write_ring(inputs.floats(8, 12000, 128), start, 1)
    options = {"causal": True, "window": 4096, "ring": True, "length": start + 12000}
    return inputs.floats(8, 64, 128).attention(keys, keys, sinks=inputs.floats(8), **options)


def list_cases() -> dict[str, Case]:
    builds: dict[str, Build] = {
        "attention-prompt": lambda x: attention(x, 2048, 2048),
        "attention-decode": lambda x: attention(x, 1, 1 << 18),
        "attention-ring": ring,
        "experts": lambda x: experts(x, 256),
        "scan-delta": lambda x: scan(x, True),
        "scan-mamba": lambda x: scan(x, False),
        "softmax": lambda x: x.floats(*SQUARE).softmax(-1),
        "softmax-one-row": lambda x: x.floats(*ROW).softmax(-1),
        "layer-norm": lambda x: x.floats(*SQUARE).layer_norm(x.floats(4096), x.floats(4096), 1e-5),
        "rms-norm-one-row": lambda x: x.floats(*ROW).rms_norm(None, 1e-5),
        "sum-one-row": lambda x: x.floats(*ROW).sum(),
        "strided-copy": lambda x: x.floats(8192, 4096).T.contiguous(),
        "take": take,
        "cast-f16": lambda x: x.floats(*ROW).cast(F16),
        "cast-q4_k": lambda x: x.floats(1024, 4096).cast(GGML.DataType.Q4_K),
        "pool-small": lambda x: x.floats(1, 8, 512, 512).max_pool([16, 16]),
        "pool-large": lambda x: x.floats(1, 2, 512, 512).max_pool([256, 256], strides=[16]),
        "pool-whole": lambda x: x.floats(1, 1, 4096, 4096).average_pool([4096, 4096]),
    }
    convolutions = {
        "conv-direct": conv([1, 2048, 28, 28], [512, 2048, 3, 3], strides=2, padding=1),
        "conv-winograd": conv([1, 512, 56, 56], [512, 512, 3, 3], padding=1),
        "conv-pointwise": conv([1, 256, 256, 256], [96, 256, 1, 1]),
        "conv-stem": conv([1, 3, 1024, 1024], [64, 3, 7, 7], strides=2, padding=3),
        "conv-depthwise": conv([1, 256, 512, 512], [256, 1, 3, 3], groups=256, padding=1),
        "conv-transposed": conv([1, 512, 32, 32], [512, 256, 4, 4], "conv_transpose", strides=2),
        "conv-long-1d": conv([1, 1, 1 << 17], [16, 1, 1 << 16], strides=64),
        "conv-dilated-1d": conv([1, 1, 1 << 17], [16, 1, 1 << 14], strides=256, dilations=2),
    }
    backends = [backend.get_name() for backend in GGML.Backend.list()]
    return {
        **{f"matmul-{b}": functools.partial(computing, matmul, backend=b) for b in backends},
        **{name: functools.partial(computing, build) for name, build in builds.items()},
        **{n: functools.partial(computing, b, backend="cpu") for n, b in convolutions.items()},
        **{
            f"bytes-{b}": functools.partial(
                onnx_node, lambda: byte_product(1024, *SQUARE), backend=b
            )
            for b in backends
            if b in ("cpu", "onednn")
        },
        "bytes-deep": functools.partial(onnx_node, lambda: byte_product(24, 1 << 21, 16)),
        "bytes-first": functools.partial(onnx_node, lambda: byte_product(1, *SQUARE), first=True),
        "blocks-first": functools.partial(
            onnx_node, lambda: block_product(64, *SQUARE), first=True
        ),
        "packing-f32": functools.partial(packing, lambda x: linear(x, F32)),
        "packing-q4_0": functools.partial(packing, lambda x: linear(x, GGML.DataType.Q4_0)),
        "packing-direct": functools.partial(packing, convolutions["conv-direct"]),
        "packing-winograd": functools.partial(packing, convolutions["conv-winograd"]),
    }


def time_whole_call(start: Callable[[], Call]) -> float:
    call = start()
    call.wait()
    return call.ended - call.started


def time_cancels(start: Callable[[], Call], latest: float, count: int) -> list[float]:
    moments = random.Random(3)
    delays: list[float] = []
    for _ in range(20 * count):
        call = start()
        time.sleep(moments.uniform(0, latest))
        cancelled_at = time.perf_counter()
        call.cancellable.cancel()
        if call.wait():
            delays.append(call.ended - cancelled_at)
        if len(delays) == count:
            return delays
    raise RuntimeError("the calls end too soon to be cancelled")


def find_longest_gap(work: Callable[[], object]) -> float:
    """The longest that a 1 ms timer had to wait while `work` ran the main loop."""
    ticks = [time.perf_counter()]

    def tick() -> bool:
        ticks.append(time.perf_counter())
        return True

    timer = GLib.timeout_add(1, tick)
    work()
    GLib.source_remove(timer)
    tick()
    return max(b - a for a, b in itertools.pairwise(ticks))


def report_main_loop(n_threads: int) -> None:
    inputs = Inputs()
    graph = GGML.ComputeGraph.new([matmul(inputs)])
    loop = GLib.MainLoop()

    def idle(seconds: int) -> None:
        GLib.timeout_add(1000 * seconds, loop.quit)
        loop.run()

    with GGML.ComputePlan(graph=graph, n_threads=n_threads) as plan:
        # The first of these runs prepares the plan too.
        busy = find_longest_gap(lambda: [Call(plan, "compute", inputs).wait() for _ in range(3)])
        quiet = find_longest_gap(lambda: idle(1))
        before = time.process_time()
        idle(2)
        used = time.process_time() - before

    table = harness.Table("Main loop".ljust(49), "ms    ")
    table.row("Longest gap of a 1 ms timer, during 4096³ matmuls", f"{busy * 1e3:.2f}")
    table.row("The same, with no work", f"{quiet * 1e3:.2f}")
    table.row("CPU time in 2 idle seconds, with the plan alive", f"{used * 1e3:.2f}")


def main() -> None:
    cases = list_cases()
    names = [*cases, "main-loop"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of these, or its start: {', '.join(names)}")
    parser.add_argument("--cancels", type=int, default=300)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--latest", type=float, help="cancel within so many seconds of the start")
    options = parser.parse_args()
    for wanted in options.names:
        if not any(name.startswith(wanted) for name in names):
            parser.error(f"no case is called {wanted}")
    chosen = [name for name in names if name.startswith(tuple(options.names) or "")]

    print(f"{harness.get_cpu_name()}, {options.threads} threads")
    if timed := [name for name in chosen if name in cases]:
        table = harness.Table(
            "Case".ljust(16), "Whole call, ms", "Cancels", "p50, ms", "p99, ms", "Max, ms"
        )
    for name in timed:
        with cases[name](options.threads) as start:
            whole = time_whole_call(start)
            delays = time_cancels(start, min(whole, options.latest or whole), options.cancels)
        figures = np.percentile(delays, [50, 99, 100]) * 1e3
        table.row(name, f"{whole * 1e3:.0f}", len(delays), *(f"{ms:.2f}" for ms in figures))
    if "main-loop" in chosen:
        report_main_loop(options.threads)


if __name__ == "__main__":
    main()
