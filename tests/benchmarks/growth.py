"""How time and memory grow with ten times the usual job, and how soon a limit refuses one.

Each sample is the CPU time and the rise in peak resident memory of a fresh process on one thread.
"""

import argparse
import ctypes
import itertools
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "python/support"))

import limit_cases
import numpy as np
from gi.repository import GGML
from harness import Table, get_cpu_name
from limit_cases import field, write
from weight_files import ARRAY, STRING, array, entry, gguf_bytes, tensor_info, text

LETTERS = "abcdefghijklmnopqrstuvwxyz"
TEMPLATE = "{% for m in messages %}{{ '<s>' + m.role + '\n' + m.content | trim }}{% endfor %}"

Call = Callable[[], object]


def make_vocabulary(size: int) -> tuple[list[str], list[str]]:
    lengths = (itertools.product(LETTERS, repeat=n) for n in itertools.count(1))
    tokens = list(map("".join, itertools.islice(itertools.chain.from_iterable(lengths), size)))
    return tokens, [f"{token[:-1]} {token[-1]}" for token in tokens[len(LETTERS) :]]


def write_tokenizer(folder: Path, size: int) -> Path:
    tokens, merges = make_vocabulary(size)
    document = limit_cases.tokenizer({token: i for i, token in enumerate(tokens)}, merges)
    return write(folder / "tokenizer.json", document | {"pre_tokenizer": {"type": "ByteLevel"}})


def json_vocabulary(folder: Path, size: int) -> Call:
    return partial(GGML.Tokenizer.load, write_tokenizer(folder, size))


def gguf_vocabulary(folder: Path, size: int) -> Call:
    entries = [entry(b"tokenizer.ggml.model", STRING, text(b"gpt2"))]
    for key, strings in zip((b"tokens", b"merges"), make_vocabulary(size), strict=True):
        encoded = b"".join(text(string.encode()) for string in strings)
        entries.append(entry(b"tokenizer.ggml." + key, ARRAY, array(STRING, len(strings), encoded)))
    return partial(GGML.Tokenizer.load, write(folder / "model.gguf", gguf_bytes(entries)))


def read_all(path: Path) -> list[object]:
    weights = GGML.WeightFile.load(path)
    return [weights.get_tensor(name) for name in weights.get_tensor_names()]


def gguf_tensors(folder: Path, count: int) -> Call:
    tensors = [tensor_info(b"blk.%d.weight" % i, [8], offset=32 * i) for i in range(count)]
    return partial(read_all, write(folder / "model", gguf_bytes([], tensors, bytes(32 * count))))


def safetensors_tensors(folder: Path, count: int) -> Call:
    return partial(read_all, write(folder / "model", limit_cases.empty_tensors(count)))


def write_tensors(folder: Path, count: int) -> Call:
    def save() -> None:
        writer = GGML.WeightWriter.new(GGML.WeightFormat.GGUF)
        for i in range(count):
            writer.add_tensor(f"blk.{i}.weight", tensor)
        writer.save(folder / "model.gguf")

    tensor = GGML.Tensor.from_numpy(np.ones(8, np.float32))
    return save


def run_graph(outputs: list[GGML.Tensor]) -> object:
    plan = GGML.ComputePlan(graph=GGML.ComputeGraph.new(outputs), n_threads=1)
    return plan.compute({"x": np.ones((8, 8), np.float32)})


def deep_graph(_: Path, count: int) -> Call:
    x = limit_cases.new_input(8, 8)
    for _step in range(count // 4):
        x = (x + (x @ x).tanh()).softmax(-1)
    return partial(run_graph, [x])


def wide_graph(_: Path, count: int) -> Call:
    """Half of the branches stay alive until all have been computed."""
    x = limit_cases.new_input(8, 8)
    branches = [(x + i).softmax(-1) for i in range(count // 4)]
    total = x
    for left, right in zip(branches, reversed(branches), strict=True):
        total = total + left * right
    return partial(run_graph, [total])


def many_outputs(_: Path, count: int) -> Call:
    x = limit_cases.new_input(8, 8)
    return partial(run_graph, [x + i for i in range(count // 2)])


def onnx_nodes(folder: Path, count: int) -> Call:
    names = [b"x", *(b"%d" % i for i in range(count - 1)), b"y"]
    graph = field(11, field(1, b"x")) + b"".join(
        field(1, field(1, a) + field(1, b"x") + field(2, b) + field(4, name))
        for (a, b), name in zip(itertools.pairwise(names), itertools.cycle([b"MatMul", b"Sub"]))
    )
    path = write(folder / "model.onnx", limit_cases.onnx_model(graph))

    def run() -> object:
        model = GGML.OnnxModel.load(path)
        model.props.n_threads = 1
        return model.compute({"x": np.eye(8, dtype=np.float32)})

    return run


def encode(folder: Path, length: int, spaces: int = 5) -> Call:
    letters = np.frombuffer((LETTERS + " " * spaces).encode(), np.uint8)
    prompt = np.random.default_rng(0).choice(letters, length).tobytes().decode()
    return partial(GGML.Tokenizer.load(write_tokenizer(folder, 32000)).encode, prompt)


def render(_: Path, count: int) -> Call:
    messages = [GGML.ChatMessage.new("user", "word " * 100) for _ in range(count)]
    return partial(GGML.ChatTemplate.new(TEMPLATE, None).render, messages)


def read_prompt(folder: Path, count: int) -> Call:
    """The model has a window, so that the job itself is linear."""
    limit_cases.write_model(folder, "mistral", max_position_embeddings=count, sliding_window=256)
    model = GGML.ModelLoader(folder, n_threads=1, context_length=count).load_language_model()
    return partial(GGML.Session(model).evaluate, [3] * count)


JOBS: dict[str, tuple[int, Callable[[Path, int], Call]]] = {
    "Load tokenizer.json: tokens": (128_000, json_vocabulary),
    "Load a GGUF tokenizer: tokens": (128_000, gguf_vocabulary),
    "Open GGUF, get all: tensors": (5000, gguf_tensors),
    "Open safetensors, get all: tensors": (5000, safetensors_tensors),
    "Write GGUF: tensors": (5000, write_tensors),
    "Plan and run a deep graph: nodes": (10_000, deep_graph),
    "Plan and run a wide graph: nodes": (10_000, wide_graph),
    "Plan and run many outputs: nodes": (10_000, many_outputs),
    "Load and run ONNX: nodes": (5000, onnx_nodes),
    "Encode words: bytes": (200_000, encode),
    "Encode one word: bytes": (200_000, partial(encode, spaces=0)),
    "Render a chat: messages": (1000, render),
    "Read a prompt: tokens": (4096, read_prompt),
}


def get_memory(key: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) << 10 for line in lines if line.startswith(key))


def sample(name: str, size: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        call = JOBS[name][1](Path(folder), size)
        # Memory that the set-up has freed would hide what the call takes. "5" resets the peak.
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
        memory, start = get_memory("VmRSS"), time.thread_time()
        result = call()
        print(json.dumps([time.thread_time() - start, get_memory("VmHWM") - memory]))
        del result


def measure(name: str, size: int, rounds: int) -> tuple[float, int]:
    command = [sys.executable, __file__, "--sample", name, str(size)]
    seconds, memory = min(json.loads(subprocess.check_output(command)) for _ in range(rounds))
    return seconds, memory


def report_growth(rounds: int) -> None:
    table = Table(
        "Job".ljust(34), "Usual size", "ms     ", "MB    ", "Time at 10×", "Memory at 10×"
    )
    for name, (size, _) in JOBS.items():
        seconds, memory = measure(name, size, rounds)
        more_seconds, more_memory = measure(name, 10 * size, rounds)
        ratios = f"{more_seconds / seconds:.1f}×", f"{more_memory / max(memory, 1):.1f}×"
        table.row(name, f"{size:,}", f"{seconds * 1e3:.1f}", f"{memory / 1e6:.1f}", *ratios)


def report_refusals() -> None:
    refusals = limit_cases.try_all()
    table = Table(f"Slowest of {len(refusals)} refusals", "Seconds")
    for name in sorted(refusals, key=lambda name: -refusals[name][2])[:6]:
        table.row(name, f"{refusals[name][2]:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["jobs", "refusals"])
    parser.add_argument(
        "--rounds", type=int, default=3, help="samples, of which the fastest counts"
    )
    parser.add_argument("--sample", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.sample:
        sample(options.sample[0], int(options.sample[1]))
        return

    print(get_cpu_name())
    if options.part != "refusals":
        report_growth(options.rounds)
    if options.part != "jobs":
        report_refusals()


if __name__ == "__main__":
    main()
