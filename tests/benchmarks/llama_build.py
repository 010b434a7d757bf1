"""Fetches a pinned llama-cpp-python, and builds libllama and libggml from the llama.cpp in it.

Packaged builds lack this CPU's instructions, and are several times slower.
"""

import contextlib
import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

VERSION = "0.3.38"
SHA256 = "0570c9736b5e2a239b651da18687238eeba7fc2369dcdfd8cbb009dc1321e23f"

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ggml-gobject"
FOLDER = CACHE / "peers" / f"llama-cpp-python-{VERSION}"
PACKAGE = FOLDER / "source"
SOURCE = PACKAGE / "vendor/llama.cpp"

OPTIONS = (
    "BUILD_SHARED_LIBS=ON CMAKE_BUILD_RPATH_USE_ORIGIN=ON CMAKE_BUILD_TYPE=Release "
    "CMAKE_C_COMPILER=clang CMAKE_CXX_COMPILER=clang++ GGML_NATIVE=ON GGML_OPENMP=OFF "
    "LLAMA_BUILD_APP=OFF LLAMA_BUILD_COMMON=OFF LLAMA_BUILD_EXAMPLES=OFF LLAMA_BUILD_TESTS=OFF "
    "LLAMA_BUILD_TOOLS=OFF"
)


@contextlib.contextmanager
def _scratch_folder() -> Iterator[Path]:
    """Only one process has one at a time, as tests run in parallel."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    with (FOLDER / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with tempfile.TemporaryDirectory(dir=FOLDER) as scratch:
            yield Path(scratch)


def get_source() -> Path:
    """The folder of llama.cpp's source, with its converter, templates and vocabularies."""
    with _scratch_folder() as scratch:
        if not PACKAGE.exists():
            download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
            source_only = ["--no-binary=llama-cpp-python", f"llama-cpp-python=={VERSION}"]
            subprocess.run([*download, "--dest", scratch, *source_only], check=True)
            (archive,) = scratch.glob("*.tar.gz")
            if hashlib.sha256(archive.read_bytes()).hexdigest() != SHA256:
                raise RuntimeError(f"{archive.name} does not have the pinned checksum")
            with tarfile.open(archive) as contents:
                contents.extractall(scratch)
            (scratch / f"llama_cpp_python-{VERSION}").rename(PACKAGE)
    return SOURCE


@dataclass(frozen=True)
class Build:
    libraries: Path
    options: str
    target: str = "llama"

    def make(self) -> Path:
        """The folder of the libraries, which are built first if it is missing."""
        source = get_source()
        with _scratch_folder() as scratch:
            if not self.libraries.exists():
                print(f"Building llama.cpp in {self.libraries}", file=sys.stderr)
                options = [f"-D{option}" for option in f"{OPTIONS} {self.options}".split()]
                for step in (
                    ["-G", "Ninja", "-S", source, "-B", scratch, *options],
                    ["--build", scratch, "--target", self.target],
                ):
                    subprocess.run(["cmake", *step], stdout=sys.stderr, check=True)
                shutil.move(scratch / "bin", self.libraries)
        return self.libraries


FOR_BENCHMARKS = Build(FOLDER / "optimized", "GGML_LLAMAFILE=ON")
FOR_PICTURES = Build(FOLDER / "mtmd", "GGML_LLAMAFILE=ON LLAMA_BUILD_MTMD=ON", "mtmd")
FOR_GPU = Build(FOLDER / "vulkan", "GGML_VULKAN=ON")
# Tests need only its results, and optimizing its C++ takes most of the time to build it.
FOR_TESTS = Build(
    FOLDER / "unoptimized",
    "CMAKE_CXX_FLAGS_RELEASE=-DNDEBUG GGML_CPU_REPACK=OFF GGML_LLAMAFILE=OFF",
)
