"""llama.cpp as an oracle: its reader, quantizer, converter and logits.

A test module says `pytest_plugins = ["llama_tools"]` and takes the fixture `llama`. What is
missing from the cache folder is installed under `--require-packages`; otherwise the test skips.
"""

import ctypes
import importlib.util
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest


class GgufInitParams(ctypes.Structure):
    _fields_ = (("no_alloc", ctypes.c_bool), ("ctx", ctypes.POINTER(ctypes.c_void_p)))


class Llama:
    def __init__(self, peers):
        self.peers = peers
        self.source = peers.llama_build.get_source()
        self.cache = peers.llama_build.FOLDER

    @property
    def module(self):
        """The llama_cpp package."""
        return self.peers.import_llama_cpp()

    def quantize(self, values, type_name):
        """Rows of floats as rows of bytes, by ggml's quantizer."""
        return self.peers.quantize(values, type_name)

    def quantize_file(self, source, target, file_type):
        """What llama-quantize does. `file_type` is a name such as "Q4_K_M"."""
        params = self.module.llama_model_quantize_default_params()
        name = "ALL_F32" if file_type == "F32" else f"MOSTLY_{file_type}"
        params.ftype = getattr(self.module, f"LLAMA_FTYPE_{name}")
        params.allow_requantize = True
        status = self.module.llama_model_quantize(bytes(source), bytes(target), params)
        assert status == 0, f"llama.cpp could not quantize {source}"
        return target

    def convert(self, folder, target, outtype="f32", *options):
        """Runs convert_hf_to_gguf.py on a Hugging Face folder."""
        for package in ("torch", "transformers"):
            if not importlib.util.find_spec(package):
                pytest.importorskip(package)
        script = self.get_converter()
        command = [sys.executable, script, folder, "--outfile", target, "--outtype", outtype]
        result = subprocess.run([*command, *options], capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stderr
        return target

    def logits(self, path, tokens):
        """The logits after each token, with an F32 KV cache."""
        model = self.module.Llama(
            str(path),
            n_ctx=max(len(tokens), 32),
            n_threads=1,
            n_threads_batch=1,
            logits_all=True,
            type_k=0,
            type_v=0,
            verbose=False,
        )
        try:
            model.eval(list(tokens))
            return np.array(model.scores[: len(tokens)])
        finally:
            model.close()

    def read_tensors(self, path):
        """The bytes of each tensor, as ggml's own GGUF reader finds them."""
        pointer, size = ctypes.c_void_p, ctypes.c_size_t
        ggml = self.peers.load_ggml()

        def call(name, result, *arguments):
            return ctypes.CFUNCTYPE(result, *map(type, arguments))((name, ggml))(*arguments)

        context = pointer()
        params = GgufInitParams(False, ctypes.pointer(context))
        file = pointer(call("gguf_init_from_file", pointer, ctypes.c_char_p(bytes(path)), params))
        assert file, f"ggml refused {path}"

        tensors = {}
        for index in range(call("gguf_get_n_tensors", ctypes.c_int64, file)):
            name = call("gguf_get_tensor_name", ctypes.c_char_p, file, ctypes.c_int64(index))
            tensor = pointer(call("ggml_get_tensor", pointer, context, ctypes.c_char_p(name)))
            data = call("ggml_get_data", pointer, tensor)
            tensors[name.decode()] = ctypes.string_at(data, call("ggml_nbytes", size, tensor))
        call("gguf_free", None, file)
        call("ggml_free", None, context)
        return tensors

    def get_converter(self):
        return self.source / "convert_hf_to_gguf.py"


@pytest.fixture(scope="session")
def llama(pytestconfig):
    pytest.importorskip("gguf")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
        peers = importlib.import_module("peers")

    peers.build = peers.llama_build.FOR_TESTS
    if not pytestconfig.getoption("--require-packages") and not peers.build.libraries.exists():
        pytest.skip("llama.cpp is not in the cache folder; ./dev test builds it")
    return Llama(peers)
