"""What cannot fit is refused before it is touched. The machine is described by files of our own."""

import re

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML
from tiny_models import edit_json, get_logits, random_tokens, safetensors_numpy, write_llama

F32 = GGML.DataType.F32
MB = 10**6
HEADROOM = 32 << 20


class Machine:
    def __init__(self, root):
        self.root = root

    def write(self, files):
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{text}\n")

    def leave(self, size):
        """Leaves the library `size` bytes, and has it notice."""
        self.write({"proc/meminfo": f"MemAvailable: {(size + HEADROOM) // 1024} kB"})
        assert ask_available() == size // MB


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.setenv("GGML_GOBJECT_SYSTEM_ROOT", str(tmp_path / "root"))
    return Machine(tmp_path / "root")


def refusal(call, what=None):
    """The megabytes that were needed and those that were available."""
    with fails(GGML.Error.NO_MEMORY, what) as caught:
        call()
    sizes = re.search(r"(\d+) MB are needed, and (\d+) MB are available", caught.value.message)
    return int(sizes[1]), int(sizes[2])


def ask_available():
    huge = GGML.Tensor.new_state(F32, []).broadcast_to([1 << 20, 1 << 20])
    return refusal(huge.evaluate)[1]


def meminfo(available, swap=0):
    lines = {"MemTotal": 10**6, "MemFree": 1, "MemAvailable": available, "SwapFree": swap}
    return {"proc/meminfo": "\n".join(f"{key}: {n * MB // 1024:9} kB" for key, n in lines.items())}


def group(folder, **files):
    return {
        f"sys/fs/cgroup/{folder}/memory.{name.replace('__', '.')}": (
            value * MB if isinstance(value, int) else value
        )
        for name, value in files.items()
    }


V2 = {"proc/self/cgroup": "0::/user/app"}
V1 = {"proc/self/cgroup": "5:cpu:/other\n4:blkio,memory:/box\n0::/"}
CACHE_V2 = f"anon 5\nfile {500 * MB}\ninactive_file {100 * MB}\nactive_file {50 * MB}"
CACHE_V1 = f"inactive_file 1\ntotal_inactive_file {100 * MB}\ntotal_active_file {50 * MB}"
LIMITED_V2 = V2 | group("user/app", max=1000, current=800, stat=CACHE_V2)
LIMITED_V1 = V1 | group("memory/box", limit_in_bytes=1000, usage_in_bytes=800, stat=CACHE_V1)
ZFS = {"proc/spl/kstat/zfs/arcstats": f"name type data\nc_min 4 {100 * MB}\nsize 4 {900 * MB}"}

MACHINES = {
    "memory": (meminfo(700), 700),
    "swap": (meminfo(700, swap=200), 900),
    "zfs": (meminfo(700) | ZFS, 1500),
    "no limit": (meminfo(700) | V2 | group("user/app", max="max", current=800), 700),
    "limit": (meminfo(700) | LIMITED_V2, 350),
    "high limit": (meminfo(100) | LIMITED_V2, 100),
    "limit above": (meminfo(700) | LIMITED_V2 | group("user", max=2000, current=1900), 100),
    "limit and swap": (meminfo(700, swap=200) | LIMITED_V2, 550),
    "swap limit": (
        meminfo(700, swap=200) | LIMITED_V2 | group("user/app", swap__max=90, swap__current=30),
        410,
    ),
    "version 1": (meminfo(700) | LIMITED_V1, 350),
    "version 1, swap limit": (
        meminfo(700, swap=200)
        | LIMITED_V1
        | group("memory/box", memsw__limit_in_bytes=1100, memsw__usage_in_bytes=850),
        400,
    ),
    "container": (meminfo(700) | V1 | group("memory", limit_in_bytes=300, usage_in_bytes=50), 250),
}


@pytest.mark.parametrize("name", MACHINES)
def test_what_counts_as_available(machine, name):
    files, expected = MACHINES[name]
    machine.write(files)
    assert ask_available() == (expected * MB - HEADROOM) // MB


@pytest.mark.parametrize(
    ("files", "limit"),
    [
        (V2 | group("user/app", max="max", high="max"), 4096),
        (V1 | group("memory/box", limit_in_bytes=str(2**63 - 4096)), 4096),
        (V2 | group("user/app", max=5000), 4096),
        (LIMITED_V1, 1000),
        (LIMITED_V2 | group("user", max=2000), 1000),
        (LIMITED_V2 | group("user", high=300), 300),
    ],
)
def test_the_size_of_memory_is_the_lowest_limit(machine, files, limit):
    machine.write(files | {"proc/meminfo": f"MemTotal: {4096 * MB // 1024} kB"})
    assert GGML.get_memory_size() == limit * MB


@pytest.fixture
def wide_llama(tmp_path):
    """Its six matrices of 4 MiB fit one by one."""
    path = write_llama(tmp_path) / "model.safetensors"
    weights = safetensors_numpy.load_file(path)
    for name in weights:
        if "mlp" in name:
            weights[name] = np.zeros((64, 16384) if "down" in name else (16384, 64), np.float32)
    safetensors_numpy.save_file(weights, path)
    edit_json(tmp_path / "config.json", intermediate_size=16384)
    return tmp_path


@pytest.mark.parametrize(
    ("options", "needed"),
    [({}, 26), ({"unmapped": True}, 26), ({"weight_type": GGML.DataType.F16}, 13)],
)
def test_a_model_that_cannot_fit(machine, wide_llama, options, needed):
    loader = GGML.ModelLoader(wide_llama, **options)
    machine.leave(10_500_000)
    assert refusal(loader.load_language_model) == (needed, 10)
    assert loader.estimate_memory() > needed * MB

    machine.leave(30_500_000)
    assert np.isfinite(get_logits(loader.load_language_model(), [1, 2])).all()


def test_a_cache_that_cannot_grow(machine, tmp_path):
    model = GGML.ModelLoader(write_llama(tmp_path), context_length=4096).load_language_model()
    tokens = random_tokens(768)
    session = GGML.Session(model)
    session.evaluate(tokens[:256])

    machine.leave(60_000)
    assert refusal(lambda: session.evaluate(tokens), "KV cache") == (1, 0)
    machine.leave(100_500_000)
    np.testing.assert_allclose(
        session.evaluate(tokens).numpy(), get_logits(model, tokens), atol=1e-4
    )


def test_state_needs_only_what_it_has_not_touched(machine):
    state = GGML.Tensor.new_state(F32, [2, 1 << 20])
    position = GGML.Tensor.new_input("position", GGML.DataType.I32, [])
    row = GGML.Tensor.new_scalar(F32, 1).broadcast_to([1, 1 << 20])
    graph = GGML.ComputeGraph.new([state.write(row, position, 0)[0, :1]])
    plan = GGML.ComputePlan(graph=graph)

    def write(index):
        plan.compute({"position": np.int32(index)})

    write(0)
    machine.leave(1_500_000)
    assert refusal(lambda: write(1), "state") == (5, 1)
    machine.leave(5_500_000)
    write(1)
    machine.leave(1_500_000)
    write(0)


def test_memory_that_went_between_preparing_and_running(machine):
    x = GGML.Tensor.new_input("x", F32, [])
    graph = GGML.ComputeGraph.new([x.broadcast_to([1 << 20]) + i for i in range(1, 4)])
    plan = GGML.ComputePlan(graph=graph)
    plan.prepare()
    machine.leave(10_500_000)
    assert refusal(lambda: plan.compute({"x": np.float32(1)}), "a run") == (13, 10)


def test_what_is_read_of_files_is_counted(tmp_path):
    writer = GGML.WeightWriter.new(GGML.WeightFormat.GGUF)
    writer.set_metadata("text", "x" * (4 << 20))
    writer.add_tensor("w", np.zeros(1 << 21, np.float32))
    writer.save(tmp_path / "a.gguf")

    for flags, size in ((GGML.WeightFileFlags.NONE, 4), (GGML.WeightFileFlags.UNMAPPED, 16)):
        weights = GGML.WeightFile.load_full(tmp_path / "a.gguf", flags)
        held = GGML.get_allocated_bytes()
        weights.release()
        assert (held - GGML.get_allocated_bytes()) >> 20 == size
