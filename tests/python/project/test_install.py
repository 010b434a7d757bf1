"""What `meson install` leaves works without the build folder or the source."""

import json
import os
import shlex
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest
from gi.repository import GGML

PROGRAM = """
import gi, json, re
gi.require_version("GGML", "1.0")
from gi.repository import GGML

x = GGML.Tensor.new_input("x", GGML.DataType.F32, [1, 2])
graph = GGML.ComputeGraph.new([x @ [[1.0, 2.0], [3.0, 4.0]]])
results = {}
for name in (backend.get_name() for backend in GGML.Backend.list()):
    plan = GGML.ComputePlan(graph=graph, backends=[name])
    results[name] = [plan.compute({"x": [[1, 1]]})[0].tolist(), plan.count_computed_nodes(name)]
files = {line.split()[-1] for line in open("/proc/self/maps")}
ours = [name for name in files if re.search("(?i)(ggml|gge-)[^/]*$", name)]
print(json.dumps([results, ours]))
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    build = Path(os.environ.get("GI_TYPELIB_PATH", "").split(os.pathsep)[0]).parent
    if not (build / "build.ninja").exists() or not shutil.which("meson"):
        pytest.skip("not run against a build folder")
    root = tmp_path_factory.mktemp("root")
    command = ["meson", "install", "-C", build, "--no-rebuild", "--quiet", "--destdir", root]
    subprocess.run(command, check=True, timeout=300)
    return root


def folder_of(root, name):
    (path,) = root.rglob(name)
    return path.parent


def test_the_installed_files_run_each_back_end(root):
    environment = os.environ | {
        "GI_TYPELIB_PATH": str(folder_of(root, "GGML-1.0.typelib")),
        "LD_LIBRARY_PATH": str(folder_of(root, "libggml-gobject-1.so")),
        "PYTHONPATH": str(folder_of(root, "ggml_gobject")),
    }
    command = [sys.executable, "-c", PROGRAM]
    output = subprocess.check_output(command, env=environment, cwd=root, timeout=300)
    results, files = json.loads(output)

    assert results == {backend.get_name(): [[[4, 6]], 1] for backend in GGML.Backend.list()}
    assert files
    assert all(Path(name).is_relative_to(root) for name in files), files


def test_debians_python_searches_the_folder_of_the_override(root):
    folder = "/" / folder_of(root, "ggml_gobject").relative_to(root)
    if folder.name != "dist-packages" or not folder.is_relative_to("/usr"):
        pytest.skip("not installed for Debian's Python")
    assert str(folder) in site.getsitepackages(["/usr"])


def test_a_c_program_builds_against_the_installed_files(root, tmp_path):
    source = tmp_path / "main.c"
    source.write_text(
        "#include <ggml-gobject/ggml-gobject.h>\n"
        "int main (void) { return ggo_tensor_get_type () == G_TYPE_INVALID; }\n"
    )
    (installed,) = root.rglob("ggml-gobject-1.pc")
    package = tmp_path / installed.name
    package.write_text(installed.read_text().replace("prefix=", f"prefix={root}", 1))
    query = ["pkg-config", "--cflags", "--libs", package]
    flags = shlex.split(subprocess.check_output(query, text=True))

    # A sanitized library leaves its runtime to the program.
    command = ["cc", source, *flags, "-Wl,--allow-shlib-undefined", "-o", tmp_path / "main"]
    subprocess.run(command, check=True, timeout=300)
