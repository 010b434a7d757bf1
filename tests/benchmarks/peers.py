"""The libraries that benchmarks compare with, through ctypes."""

import ctypes
import functools
import os
import sys
from collections.abc import Sequence
from ctypes import POINTER, c_bool, c_char_p, c_float, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any, Self

import gguf
import llama_build
import numpy as np
from numpy.typing import NDArray

CPU_FEATURES = "avx avx2 fma f16c avx_vnni avx512 avx512_vnni neon dotprod matmul_int8 llamafile"

# ggml has these, and PyPI's gguf cannot decode them.
NEWER_TYPES = {"Q1_0": 41, "Q2_0": 42, "F8_E4M3": 43}

# Tests set another before they load anything.
build = llama_build.FOR_BENCHMARKS


@functools.cache
def get_library_folder() -> Path:
    return build.make()


def import_llama_cpp() -> Any:
    """The llama_cpp module, which uses the same libggml as this file."""
    load_ggml()
    os.environ["LLAMA_CPP_LIB_PATH"] = str(get_library_folder())
    sys.path.append(str(llama_build.PACKAGE))
    return __import__("llama_cpp")


class _InitParams(ctypes.Structure):
    _fields_ = (("mem_size", c_size_t), ("mem_buffer", c_void_p), ("no_alloc", c_bool))


class _PoolParams(ctypes.Structure):
    _fields_ = (
        ("cpumask", c_bool * 512),
        ("n_threads", c_int),
        ("prio", c_int),
        ("poll", ctypes.c_uint32),
        ("strict_cpu", c_bool),
        ("paused", c_bool),
    )


AbortCallback = ctypes.CFUNCTYPE(c_bool, c_void_p)


class _Plan(ctypes.Structure):
    _fields_ = (
        ("work_size", c_size_t),
        ("work_data", c_void_p),
        ("n_threads", c_int),
        ("threadpool", c_void_p),
        ("abort_callback", AbortCallback),
        ("abort_callback_data", c_void_p),
        ("use_ref", c_bool),
    )


_P = c_void_p
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "ggml_backend_alloc_ctx_tensors_from_buft": (_P, _P, _P),
    "ggml_backend_buffer_free": (None, _P),
    "ggml_backend_buft_alloc_buffer": (_P, _P, c_size_t),
    "ggml_backend_cpu_buffer_type": (_P,),
    "ggml_backend_cpu_reg": (_P,),
    "ggml_backend_dev_supports_op": (c_bool, _P, _P),
    "ggml_backend_reg_dev_get": (_P, _P, c_size_t),
    "ggml_backend_tensor_get": (None, _P, _P, c_size_t, c_size_t),
    "ggml_backend_tensor_set": (None, _P, _P, c_size_t, c_size_t),
    "ggml_build_forward_expand": (None, _P, _P),
    "ggml_free": (None, _P),
    "ggml_gallocr_alloc_graph": (c_bool, _P, _P),
    "ggml_gallocr_free": (None, _P),
    "ggml_gallocr_new": (_P, _P),
    "ggml_graph_compute": (c_int, _P, POINTER(_Plan)),
    "ggml_graph_n_nodes": (c_int, _P),
    "ggml_graph_overhead_custom": (c_size_t, c_size_t, c_bool),
    "ggml_graph_plan": (_Plan, _P, c_int, _P),
    "ggml_init": (_P, _InitParams),
    "ggml_log_set": (None, _P, _P),
    "ggml_nelements": (c_int64, _P),
    "ggml_new_graph_custom": (_P, _P, c_size_t, c_bool),
    "ggml_new_tensor": (_P, _P, c_int, c_int, POINTER(c_int64)),
    "ggml_quantize_chunk": (c_size_t, c_int, _P, _P, c_int64, c_int64, c_int64, _P),
    "ggml_row_size": (c_size_t, c_int, c_int64),
    "ggml_set_output": (None, _P),
    "ggml_tensor_overhead": (c_size_t,),
    "ggml_threadpool_free": (None, _P),
    "ggml_threadpool_new": (_P, POINTER(_PoolParams)),
    "ggml_threadpool_params_init": (None, POINTER(_PoolParams), c_int),
    "ggml_threadpool_pause": (None, _P),
    "ggml_version": (c_char_p,),
    "_Z35ggml_backend_cpu_repack_buffer_typev": (_P,),
}

_ignore_log = ctypes.CFUNCTYPE(None, c_int, c_char_p, c_void_p)(lambda level, text, data: None)


@functools.cache
def load_ggml() -> ctypes.CDLL:
    """libggml-cpu, and through it libggml-base."""
    library = ctypes.CDLL(str(get_library_folder() / "libggml-cpu.so"))
    for name, (result, *arguments) in _PROTOTYPES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    library.ggml_log_set(_ignore_log, None)
    library.ggml_cpu_init()
    return library


def describe_ggml() -> str:
    ggml = load_ggml()
    features = [name for name in CPU_FEATURES.split() if getattr(ggml, f"ggml_cpu_has_{name}")()]
    version = ggml.ggml_version().decode()
    return f"ggml {version} of llama-cpp-python {llama_build.VERSION}: {' '.join(features)}"


def get_type(type_name: str) -> int:
    return NEWER_TYPES.get(type_name) or gguf.GGMLQuantizationType[type_name]


def dequantize(data: NDArray[np.uint8], type_name: str) -> NDArray[np.float32]:
    """Rows of bytes as rows of floats."""
    if type_name not in NEWER_TYPES:
        return gguf.dequantize(data, gguf.GGMLQuantizationType[type_name])

    ggml, data = load_ggml(), np.ascontiguousarray(data)
    count = data.size * 256 // ggml.ggml_row_size(get_type(type_name), 256)
    result = np.empty(count, np.float32)
    decode = getattr(ggml, f"dequantize_row_{type_name.lower()}")
    decode(c_void_p(data.ctypes.data), c_void_p(result.ctypes.data), c_int64(count))
    return result.reshape(*data.shape[:-1], -1)


def quantize(values: NDArray[np.float32], type_name: str) -> NDArray[np.uint8]:
    """Rows of floats as rows of bytes in any of ggml's types, by its own quantizer."""
    kind = get_type(type_name)
    values = np.ascontiguousarray(values)
    length = values.shape[-1]
    result = np.empty((*values.shape[:-1], load_ggml().ggml_row_size(kind, length)), np.uint8)
    load_ggml().ggml_quantize_chunk(
        kind, values.ctypes.data, result.ctypes.data, 0, values.size // length, length, None
    )
    return result


class GgmlGraph:
    """One ggml graph, with its memory and a thread pool that lasts as long as it does.

    Tensors are addresses. Shapes are NumPy's, outermost first.

        with GgmlGraph() as graph:
            w = graph.weights(data, "Q4_0", (n, k))
            y = graph.apply("silu", graph.apply("mul_mat", w, graph.tensor(x)))
            graph.prepare([y], n_threads=2)
            graph.compute()
            values = graph.read(y)
    """

    def __init__(self, n_tensors: int = 4096) -> None:
        self._ggml = load_ggml()
        self._n_tensors = n_tensors
        self._contexts: list[int] = []
        self._buffers: list[int] = []
        self._pool = self._allocator = None
        self._context = self._new_context(
            n_tensors, self._ggml.ggml_graph_overhead_custom(n_tensors, False)
        )
        self.repacked = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self._ggml.ggml_threadpool_free(self._pool)
        self._ggml.ggml_gallocr_free(self._allocator)
        for buffer in self._buffers:
            self._ggml.ggml_backend_buffer_free(buffer)
        for context in self._contexts:
            self._ggml.ggml_free(context)

    def _new_context(self, n_tensors: int, extra: int = 0) -> int:
        size = n_tensors * self._ggml.ggml_tensor_overhead() + extra
        self._contexts.append(self._ggml.ggml_init(_InitParams(size, None, True)))
        return self._contexts[-1]

    def _new_tensor(self, context: int, type_name: str, shape: Sequence[int]) -> int:
        dims = (c_int64 * len(shape))(*reversed(shape))
        kind = get_type(type_name)
        return int(self._ggml.ggml_new_tensor(context, kind, len(shape), dims))

    def _new_leaf(self, data: NDArray[Any], type_name: str, shape: Sequence[int], home: int) -> int:
        data = np.ascontiguousarray(data)
        context = self._new_context(1)
        tensor = self._new_tensor(context, type_name, shape)
        self._buffers.append(self._ggml.ggml_backend_alloc_ctx_tensors_from_buft(context, home))
        self._ggml.ggml_backend_tensor_set(tensor, data.ctypes.data, 0, data.nbytes)
        return tensor

    def _can_repack(self, type_name: str, shape: Sequence[int], home: int) -> bool:
        """Asks as llama.cpp does: about a product whose weights claim to lie in that buffer."""
        ggml = self._ggml
        context = self._new_context(3)
        weights = self._new_tensor(context, type_name, shape)
        x = self._new_tensor(context, "F32", (512, shape[-1]))
        self._buffers.append(ggml.ggml_backend_buft_alloc_buffer(home, 0))
        c_void_p.from_address(weights + ctypes.sizeof(c_void_p)).value = self._buffers[-1]
        device = ggml.ggml_backend_reg_dev_get(ggml.ggml_backend_cpu_reg(), 0)
        product = self._call("mul_mat", context, weights, x)
        return bool(ggml.ggml_backend_dev_supports_op(device, product))

    def _call(self, operation: str, *arguments: Any) -> int:
        function = self._ggml[f"ggml_{operation}"]
        function.restype = c_void_p
        return int(function(*(c_void_p(a) if type(a) is int else a for a in arguments)))

    def tensor(self, data: NDArray[Any], type_name: str = "F32", shape: Sequence[int] = ()) -> int:
        """A leaf with a copy of `data`. Give the shape if that holds raw bytes."""
        home = self._ggml.ggml_backend_cpu_buffer_type()
        return self._new_leaf(data, type_name, shape or data.shape, home)

    def weights(self, data: NDArray[Any], type_name: str, shape: Sequence[int]) -> int:
        """A leaf for mul_mat's first operand, repacked wherever llama.cpp would do that."""
        home = self._ggml._Z35ggml_backend_cpu_repack_buffer_typev()
        if not self._can_repack(type_name, shape, home):
            return self.tensor(data, type_name, shape)
        self.repacked = True
        return self._new_leaf(data, type_name, shape, home)

    def apply(self, operation: str, *arguments: Any) -> int:
        """Calls ggml_OPERATION. Wrap any argument that is not a tensor in its ctypes type."""
        return self._call(operation, self._context, *arguments)

    def prepare(self, outputs: Sequence[int], n_threads: int) -> None:
        ggml = self._ggml
        self._graph = ggml.ggml_new_graph_custom(self._context, self._n_tensors, False)
        for output in outputs:
            ggml.ggml_set_output(output)
            ggml.ggml_build_forward_expand(self._graph, output)
        self._allocator = ggml.ggml_gallocr_new(ggml.ggml_backend_cpu_buffer_type())
        if not ggml.ggml_gallocr_alloc_graph(self._allocator, self._graph):
            raise MemoryError("ggml cannot allocate the graph")

        params = _PoolParams()
        ggml.ggml_threadpool_params_init(params, n_threads)
        self._pool = ggml.ggml_threadpool_new(params)
        self.plan = ggml.ggml_graph_plan(self._graph, n_threads, self._pool)
        self._work = np.zeros(self.plan.work_size + 64, np.uint8)
        self.plan.work_data = -(-self._work.ctypes.data // 64) * 64
        self.n_nodes = ggml.ggml_graph_n_nodes(self._graph)

    def compute(self) -> bool:
        """False if `plan.abort_callback` ended the run."""
        return int(self._ggml.ggml_graph_compute(self._graph, self.plan)) == 0

    def rest(self) -> None:
        """Stops the pool's spinning until the next compute()."""
        self._ggml.ggml_threadpool_pause(self._pool)

    def read(self, tensor: int) -> NDArray[np.float32]:
        """The elements of an F32 output, flat."""
        values = np.empty(self._ggml.ggml_nelements(tensor), np.float32)
        self._ggml.ggml_backend_tensor_get(tensor, values.ctypes.data, 0, values.nbytes)
        return values


class OpenBlas:
    """The system's OpenBLAS."""

    _ROW_MAJOR, _PLAIN, _TRANSPOSED = 101, 111, 112

    def __init__(self) -> None:
        self._blas = ctypes.CDLL("libopenblas.so.0")
        self._blas.openblas_get_config.restype = c_char_p

    def describe(self) -> str:
        return str(self._blas.openblas_get_config(), "ascii")

    def set_threads(self, n_threads: int) -> None:
        self._blas.openblas_set_num_threads(n_threads)

    def multiply(
        self, x: NDArray[np.float32], w: NDArray[np.float32], out: NDArray[np.float32]
    ) -> None:
        """out = x @ w.T, by sgemv if x has one row."""
        (m, k), n = x.shape, len(w)
        a, b, c = (c_void_p(array.ctypes.data) for array in (x, w, out))
        one, zero = c_float(1), c_float(0)
        if m == 1:
            self._blas.cblas_sgemv(self._ROW_MAJOR, self._PLAIN, n, k, one, b, k, a, 1, zero, c, 1)
        else:
            layout = (self._ROW_MAJOR, self._PLAIN, self._TRANSPOSED)
            self._blas.cblas_sgemm(*layout, m, n, k, one, a, k, b, k, zero, c, n)
