"""Choosing and opening a device, and leaving it. Each test has a process of its own."""

import pytest
from backend_tools import run_script
from gpu_tools import DEVICE, assert_valid

pytest_plugins = ["gpu_tools"]
pytestmark = pytest.mark.usefixtures("gpu")

REFUSAL = """
assert "vulkan" not in [backend.get_name() for backend in GGML.Backend.list()]
try:
    multiply("vulkan", 4)
except GLib.Error as error:
    print(error.message)
"""


def run_quietly(script, **environment):
    done = run_script(script, **environment)
    assert_valid(done.stdout + done.stderr)
    return done.stdout


def test_a_software_device_must_be_named():
    script = """
    for backend in GGML.Backend.list():
        print(*(device.props.kind.value_nick for device in backend.list_devices()))
    """
    assert "software" not in run_quietly(script, **{DEVICE: ""})
    assert "software" in run_quietly(script, **{DEVICE: "LLVMpi"})


def test_a_name_that_no_device_has():
    printed = run_quietly(REFUSAL, **{DEVICE: "abacus"})
    assert "“llvmpipe" in printed
    assert f"{DEVICE} names another device" in printed


def test_without_a_driver(tmp_path):
    missing = str(tmp_path / "none.json")
    printed = run_quietly(REFUSAL, VK_DRIVER_FILES=missing, VK_ICD_FILENAMES=missing)
    assert "no Vulkan driver" in printed or "no GPU" in printed


def test_nothing_is_loaded_for_the_cpu():
    run_quietly("multiply('cpu', 4); assert not is_mapped('libvulkan')")


def test_each_allocation_of_a_first_use_may_fail():
    script = """
    import itertools

    for count in itertools.count(1):
        os.environ["GGML_GOBJECT_VULKAN_DEBUG"] = f"discrete,fail={count}"
        try:
            multiply("vulkan", 4)
            break
        except GLib.Error as error:
            assert "Out of memory" in error.message, error
    print(count)
    """
    assert int(run_quietly(script)) > 5


@pytest.mark.parametrize("fault", ["lose", "drop"])
def test_a_lost_device_gives_no_stale_result(fault):
    script = f"""
    plan = make_plan(["vulkan"], 4, 4, 4)
    plan.compute({{"x": ones(4, 4)}})
    os.environ["GGML_GOBJECT_VULKAN_DEBUG"] = "{fault}=1"
    try:
        plan.compute({{"x": (-ones(4, 4)).evaluate()}})
    except GLib.Error as error:
        print(error.matches(GGML.error_quark(), GGML.Error.DEVICE_LOST))
    multiply("vulkan", 4)
    """
    assert run_quietly(script).split() == ["True"]


def test_the_pipeline_cache_is_kept_and_may_be_damaged(tmp_path):
    script = """
    import glob

    multiply("vulkan", 4)
    path = os.environ["XDG_CACHE_HOME"] + "/ggml-gobject/vulkan/*-????"
    # Another thread writes our hash, and then the driver's data, which starts with the number 32.
    while not any(open(name, "rb").read(9)[8] == 32 for name in glob.glob(path)):
        time.sleep(0.01)
    """
    run_quietly(script, XDG_CACHE_HOME=str(tmp_path))
    (path,) = (tmp_path / "ggml-gobject/vulkan").iterdir()
    size = path.stat().st_size

    path.write_bytes(b"\xff" * size)
    run_quietly(script, XDG_CACHE_HOME=str(tmp_path))
    assert path.stat().st_size == size


@pytest.mark.parametrize("delay", [0.005, 0.02, 0.05, 0.1, 0.3, 1])
def test_exit_while_the_device_is_busy(delay, tmp_path):
    script = f"""
    import threading

    plan, x = make_plan(["vulkan"], 512, 512, 512), ones(512, 512)
    runs = (plan.compute({{"x": x}}) for _ in range(9999))
    threading.Thread(target=all, args=[runs], daemon=True).start()
    time.sleep({delay})
    """
    run_quietly(script, XDG_CACHE_HOME=str(tmp_path))


def test_the_device_stops_before_an_exit_handler_that_came_later():
    """LLVM registers such handlers while it compiles, and they destroy what it works with."""
    script = """
    import ctypes

    plan, inputs = make_plan(["vulkan"]), {"x": ones(64, 64)}
    plan.compute(inputs)

    @ctypes.CFUNCTYPE(None, ctypes.c_void_p)
    def handler(_):
        try:
            plan.compute(inputs)
        except GLib.Error as error:
            print(error.matches(GGML.error_quark(), GGML.Error.DEVICE_LOST), flush=True)

    libc = ctypes.CDLL(None)
    libc["__cxa_atexit"](handler, None, None)
    libc.exit(0)
    """
    assert run_quietly(script).split() == ["True"]
