"""When libraries are loaded, what happens without them, and what the host notices."""

import subprocess
from pathlib import Path

import pytest
from backend_tools import LIBRARIES, require, run_script
from gi.repository import GGML

SYSTEM_PYTHON = "/usr/bin/python3"


@pytest.fixture(params=LIBRARIES)
def backend(request):
    return require(request.param)


def test_a_program_that_needs_no_library_loads_none(backend):
    run_script(f"""
        for m in (1, 8, 512):
            plan = make_plan([], m, 768, 768)
            plan.compute({{"x": ones(m, 768)}})
            assert "{backend}" in plan.explain()
        assert not any(map(is_mapped, ["gge-openblas", "gge-onednn", "libdnnl"]))
        multiply("{backend}")
        assert [is_mapped(f"gge-{{name}}") for name in {LIBRARIES}].count(True) == 1
    """)


@pytest.mark.parametrize(("contents", "reason"), [(None, "is not in"), (b"\0" * 99, "ELF")])
def test_a_listed_library_that_is_missing_is_an_error(backend, tmp_path, contents, reason):
    if contents:
        (tmp_path / f"gge-{backend}.so").write_bytes(contents)
    script = f"""
        assert [each.get_name() for each in GGML.Backend.list()] == ["cpu"]
        multiply("cpu")
        try:
            multiply("{backend}")
        except GLib.Error as error:
            print(error.message)
    """
    message = run_script(script, GGML_GOBJECT_BACKEND_DIR=str(tmp_path)).stdout
    assert f"gge-{backend}.so" in message
    assert reason in message
    assert message.strip().endswith("Available: cpu")


def test_the_plan_falls_back_if_the_cheapest_is_missing(backend, tmp_path):
    if GGML.Backend.list()[0].get_features() == "portable":
        pytest.skip("a capped CPU level keeps every step on the engine's own kernels")

    # The engine's own kernels have to gather a transposed left operand.
    script = """
        x = GGML.Tensor.new_input("x", GGML.DataType.F32, [2048, 1024])
        plan = GGML.ComputePlan(graph=GGML.ComputeGraph.new([x.T @ ones(2048, 32)]))
        assert set(plan.compute({"x": ones(2048, 1024)})[0].to_doubles()) == {2048}
        print(plan.count_computed_nodes("cpu"), plan.explain())
    """
    assert run_script(script).stdout.startswith("0 ")
    assert run_script(script, GGML_GOBJECT_CPU="portable").stdout.startswith("1 ")
    fallback = run_script(script, GGML_GOBJECT_BACKEND_DIR=str(tmp_path)).stdout
    assert fallback.startswith("1 ")
    assert f"{backend} failed: gge-{backend}.so is not in" in fallback


def test_a_library_starts_no_thread(backend):
    script = f"""
        multiply("cpu", 256, n_threads=1)
        before = set(os.listdir("/proc/self/task"))
        multiply("{backend}", 256, n_threads=1)
        assert set(os.listdir("/proc/self/task")) <= before
        assert os.popen("echo $OPENBLAS_NUM_THREADS $OMP_NUM_THREADS").read() == "4 4\\n"
    """
    run_script(script, OPENBLAS_NUM_THREADS="4", OMP_NUM_THREADS="4")


@pytest.mark.parametrize("numpy_first", [False, True])
def test_the_systems_numpy_keeps_its_threads(backend, numpy_first):
    count = (
        "import ctypes, numpy; print(ctypes.CDLL('libopenblas.so.0', 4).openblas_get_num_threads())"
    )
    if not Path(SYSTEM_PYTHON).exists():
        pytest.skip("the system has no Python")
    alone = subprocess.run([SYSTEM_PYTHON, "-c", count], capture_output=True, text=True)
    if alone.returncode != 0 or int(alone.stdout) < 2:
        pytest.skip("the system has no NumPy on a multi-threaded OpenBLAS")

    script = f"{'import numpy' * numpy_first}\nmultiply('{backend}', 256)\n{count}"
    assert run_script(script, python=SYSTEM_PYTHON).stdout == alone.stdout


def test_the_calling_thread_keeps_its_openmp_setting():
    run_script(f"""
        multiply("{require("onednn")}")
        if is_mapped("libgomp"):
            openmp = ctypes.CDLL("libgomp.so.1")
            openmp.omp_set_num_threads(5)
            multiply("onednn", 256, n_threads=1)
            assert openmp.omp_get_max_threads() == 5
    """)


def test_onednn_makes_primitives_at_plan_time_and_once_for_equal_layers():
    script = f"""
        x = y = GGML.Tensor.new_input("x", GGML.DataType.F32, [8, 64])
        for layer in range(12):
            y = (y @ ones(64, 64) + ones(64)).gelu()
        plan = GGML.ComputePlan(graph=GGML.ComputeGraph.new([y]), backends=["{require("onednn")}"])
        plan.prepare()
        print("prepared", flush=True)
        plan.compute({{"x": ones(8, 64)}})
    """
    log = run_script(script, ONEDNN_VERBOSE="2", DNNL_VERBOSE="2").stdout
    planning, running = (part.splitlines() for part in log.split("prepared\n"))

    assert sum("create:cache_miss" in line and ",matmul," in line for line in planning) == 1
    assert sum(",exec," in line and ",reorder," in line for line in planning) == 12
    assert len(running) == 12
    for line in running:
        assert all(part in line for part in (",exec,", ",matmul,", "bia", "eltwise_gelu_erf"))


def test_threads_may_race_to_load(backend):
    run_script(f"""
        from concurrent.futures import ThreadPoolExecutor
        list(ThreadPoolExecutor(8).map(multiply, ["{backend}"] * 8))
    """)


def test_the_host_may_exit_during_a_run(backend):
    script = f"""
        x = y = GGML.Tensor.new_input("x", GGML.DataType.F32, [2048, 2048])
        w = ones(2048, 2048)
        for _ in range(1000):
            y = y @ w
        plan = GGML.ComputePlan(graph=GGML.ComputeGraph.new([y]), backends=["{backend}"])
        plan.prepare()
        seen = []
        plan.connect("progress", lambda _, fraction: seen.append(fraction))
        plan.compute_async({{"x": w}}, None, lambda *_: seen.append(1))
        while not any(seen):
            GLib.MainContext.default().iteration(True)
        assert max(seen) < 1
    """
    assert run_script(script).stderr == ""
