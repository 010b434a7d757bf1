"""One interface over our language models and llama.cpp's."""

import ctypes
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gi
import numpy as np
from peers import _PoolParams, get_library_folder, import_llama_cpp, load_ggml

gi.require_version("GGML", "1.0")
from gi.repository import GGML


class Ours:
    def __init__(self, path: Path, n_threads: int, context: int, **settings: Any) -> None:
        loader = GGML.ModelLoader(path, n_threads=n_threads, context_length=context, **settings)
        self._model = loader.load_language_model()
        self.session = GGML.Session(self._model)

    def evaluate(self, tokens: Sequence[int], n_cached: int) -> Any:
        """The logits after `tokens`, of which exactly `n_cached` must be in the cache."""
        return self.session.evaluate(tokens).numpy()

    def close(self) -> None:
        self.session.release()
        self._model.release()


class LlamaCpp:
    """With repacked weights, an F16 cache, and a thread pool that outlasts each call."""

    _silence: Any = None

    def __init__(
        self, path: Path, n_threads: int, context: int, flash: bool = False, n_sequences: int = 1
    ) -> None:
        self._llama = llama = import_llama_cpp()
        if LlamaCpp._silence is None:
            LlamaCpp._silence = llama.llama_log_callback(lambda level, text, data: None)
            llama.llama_log_set(LlamaCpp._silence, None)
            llama.llama_backend_init()

        self._model = llama.llama_model_load_from_file(
            bytes(path), llama.llama_model_default_params()
        )
        params = llama.llama_context_default_params()
        params.n_ctx = params.n_batch = context
        params.n_threads = params.n_threads_batch = n_threads
        params.n_seq_max = n_sequences
        params.flash_attn_type = int(flash)
        self._context = llama.llama_init_from_model(self._model, params)
        self._size = llama.llama_vocab_n_tokens(llama.llama_model_get_vocab(self._model))

        self._pool = ctypes.c_void_p(new_thread_pool(n_threads))
        library = ctypes.CDLL(str(get_library_folder() / "libllama.so"))
        library.llama_attach_threadpool(ctypes.c_void_p(self._context), self._pool, self._pool)

    def evaluate(self, tokens: Sequence[int], n_cached: int) -> Any:
        llama = self._llama
        llama.llama_memory_seq_rm(llama.llama_get_memory(self._context), 0, n_cached, -1)
        new = (ctypes.c_int32 * (len(tokens) - n_cached))(*tokens[n_cached:])
        if llama.llama_decode(self._context, llama.llama_batch_get_one(new, len(new))) != 0:
            raise RuntimeError("llama_decode failed")
        return np.ctypeslib.as_array(llama.llama_get_logits_ith(self._context, -1), (self._size,))

    def decode_together(self, n_sequences: int, n_tokens: int) -> None:
        """Each sequence starts from one token, and picks greedily."""
        llama = self._llama
        llama.llama_memory_clear(llama.llama_get_memory(self._context), False)
        batch = llama.llama_batch_init(n_sequences, 0, 1)
        batch.n_tokens = n_sequences
        for i in range(n_sequences):
            batch.token[i], batch.n_seq_id[i], batch.seq_id[i][0], batch.logits[i] = 9 + i, 1, i, 1
        for position in range(n_tokens):
            for i in range(n_sequences):
                batch.pos[i] = position
            if llama.llama_decode(self._context, batch) != 0:
                raise RuntimeError("llama_decode failed")
            for i in range(n_sequences):
                logits = llama.llama_get_logits_ith(self._context, i)
                batch.token[i] = np.ctypeslib.as_array(logits, (self._size,)).argmax()
        llama.llama_batch_free(batch)

    def close(self) -> None:
        self._llama.llama_free(self._context)
        self._llama.llama_model_free(self._model)
        load_ggml().ggml_threadpool_free(self._pool)


def new_thread_pool(n_threads: int) -> int:
    params = _PoolParams()
    load_ggml().ggml_threadpool_params_init(params, n_threads)
    return int(load_ggml().ggml_threadpool_new(params))
