"""SmolVLM, from a picture to the first token, beside llama.cpp's mtmd; and how soon Stop works.

Both get the same GGUF files, pixels and prompt. llama.cpp counts with the better of flash attention
on and off.
"""

import argparse
import ctypes
import functools
import json
import os
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import harness
import llama_build
import numpy as np
import peers
from gi.repository import Gio, GLib
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from runners import GGML, LlamaCpp

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
QUESTION = "What is in this picture?"
PROMPT = f"<|im_start|>User:<__media__>{QUESTION}<end_of_utterance>\nAssistant:"
CONTEXT = 4096

Picture = NDArray[np.uint8]


def make_picture(height: int, width: int) -> Picture:
    y, x = np.ogrid[:height, :width]
    is_disc = (y - height / 2) ** 2 + (x - width / 2) ** 2 < (height / 3) ** 2
    return np.where(is_disc[..., None], (220, 30, 30), (240, 240, 255)).astype(np.uint8)


def convert(type_name: str, edge: int) -> Path:
    """With a processor that scales each picture to the longest `edge`."""
    target = llama_build.CACHE / "peers" / "smolvlm" / f"{edge}-{type_name}" / "smolvlm.gguf"
    if target.exists():
        return target

    source = Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]))
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for path in source.iterdir():
            if path.name == "preprocessor_config.json":
                settings = json.loads(path.read_text()) | {"size": {"longest_edge": edge}}
                Path(scratch, path.name).write_text(json.dumps(settings))
            else:
                Path(scratch, path.name).symlink_to(path)
        GGML.ModelConverter(scratch, getattr(GGML.DataType, type_name)).save(target)
    return target


def load(path: Path, n_threads: int) -> GGML.LanguageModel:
    loader = GGML.ModelLoader(path, n_threads=n_threads, context_length=CONTEXT)
    return loader.load_language_model()


def ask_us(model: GGML.LanguageModel, picture: Picture) -> tuple[int, int]:
    """The length of the prompt, and the first token. A new session has nothing to reuse."""
    with GGML.Session(model) as session:
        reply = session.send(QUESTION, images=[picture], max_tokens=1, temperature=0)
    return reply.n_prompt_tokens, reply.tokens[0]


class Mtmd(LlamaCpp):
    def __init__(self, path: Path, n_threads: int, flash: bool) -> None:
        super().__init__(path, n_threads, CONTEXT, flash)
        os.environ["MTMD_CPP_LIB"] = str(peers.get_library_folder())
        self._mtmd = mtmd = __import__("llama_cpp.mtmd_cpp").mtmd_cpp
        mtmd.mtmd_helper_log_set(LlamaCpp._silence, None)

        params = mtmd.mtmd_context_params_default()
        params.use_gpu = params.print_timings = False
        params.n_threads, params.flash_attn_type = n_threads, int(flash)
        params.media_marker = b"<__media__>"
        projector = bytes(path.with_name(f"mmproj-{path.name}"))
        self._tower = mtmd.mtmd_init_from_file(projector, self._model, params)

    def ask(self, picture: Picture) -> tuple[int, int]:
        llama, mtmd = self._llama, self._mtmd
        llama.llama_memory_clear(llama.llama_get_memory(self._context), False)
        pixels = picture.ctypes.data_as(ctypes.POINTER(ctypes.c_uint8))
        bitmap = mtmd.mtmd_bitmap_init(picture.shape[1], picture.shape[0], pixels)
        text = mtmd.mtmd_input_text(PROMPT.encode(), len(PROMPT), False, True)
        chunks, n_tokens = mtmd.mtmd_input_chunks_init(), ctypes.c_int32()
        bitmaps = (mtmd.mtmd_bitmap_p_ctypes * 1)(bitmap)
        if mtmd.mtmd_tokenize(
            self._tower, chunks, ctypes.byref(text), bitmaps, 1
        ) or mtmd.mtmd_helper_eval_chunks(
            self._tower, self._context, chunks, 0, 0, CONTEXT, True, ctypes.byref(n_tokens)
        ):
            raise RuntimeError("mtmd failed")

        mtmd.mtmd_input_chunks_free(chunks)
        mtmd.mtmd_bitmap_free(bitmap)
        logits = llama.llama_get_logits_ith(self._context, -1)
        return n_tokens.value, int(np.ctypeslib.as_array(logits, (self._size,)).argmax())


def compare(options: argparse.Namespace) -> None:
    peers.build = llama_build.FOR_PICTURES
    print(peers.describe_ggml())
    picture = make_picture(1080, 1920)
    table = harness.Table("Weights", "Tokens    ", "Ours, s", "llama.cpp, s", "Ratio" + " " * 14)
    for type_name in options.types:
        path = convert(type_name, options.edge)
        model = load(path, options.threads)
        askers: dict[str, Callable[[Picture], tuple[int, int]]] = {
            f"flash {flash}": Mtmd(path, options.threads, flash == "on").ask
            for flash in options.flash
        }
        askers["ours"] = functools.partial(ask_us, model)
        with GGML.Session(model, max_image_tokens=100) as session:  # Loads the tower.
            session.send(QUESTION, images=[picture], max_tokens=1)

        answers: dict[str, tuple[int, int]] = {}
        calls = {
            name: lambda name=name, ask=ask, answers=answers: answers.update({name: ask(picture)})
            for name, ask in askers.items()
        }
        seconds = harness.interleave(calls, options.rounds, 0, warm_up=False)
        ours = seconds.pop("ours")
        best = min(seconds, key=lambda name: np.median(seconds[name]))
        table.row(
            type_name,
            f"{answers['ours'][0]}, {answers[best][0]}",
            f"{np.median(ours):.2f}",
            f"{np.median(seconds[best]):.2f} ({best})",
            harness.speedup(ours, seconds[best]),
        )
        if answers["ours"][1] != answers[best][1]:
            print("The first tokens differ:", answers)


def time_cancel(session: GGML.Session, message: GGML.ChatMessage, delay: float) -> float:
    cancellable, ended = Gio.Cancellable(), list[Any]()
    session.send_message_async(
        message, None, cancellable, lambda *_: ended.append(time.perf_counter())
    )
    context, deadline = GLib.MainContext.default(), time.perf_counter() + delay
    while time.perf_counter() < deadline:
        context.iteration(False)
        time.sleep(0.001)
    started = time.perf_counter()
    cancellable.cancel()
    while not ended:
        context.iteration(True)
    return float(ended[0] - started)


def cancel(options: argparse.Namespace) -> None:
    """A cancelled call keeps nothing of its phase, so the next one is in the same phase again."""
    delays = random.Random(0)
    model = load(convert(options.types[0], options.edge), options.threads)
    table = harness.Table("Phase" + " " * 20, "Median, ms", "p99, ms", "Worst, ms")
    phases = {
        "loading the tower": (make_picture(64, 64), 0.05),
        "resizing 24 megapixels": (make_picture(4000, 6000), 0.15),
        "encoding": (make_picture(512, 512), 0.15),
    }
    for i, (name, (picture, span)) in enumerate(phases.items()):
        message = GGML.ChatMessage.new_with_images("user", QUESTION, [picture])
        with GGML.Session(model, max_image_tokens=100) as session:
            if i == 1:
                session.send(QUESTION, images=[make_picture(8, 8)], max_tokens=1)
            times = [
                1e3 * time_cancel(session, message, delays.uniform(0, span))
                for _ in range(options.cancels)
            ]
        table.row(name, *(f"{value:.2f}" for value in np.percentile(times, [50, 99, 100])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--types", nargs="+", default=["Q8_0", "F16"])
    parser.add_argument("--flash", nargs="+", default=["on", "off"])
    parser.add_argument("--edge", type=int, default=2048, help="2048 is the model's own")
    parser.add_argument("--cancels", type=int, help="time so many cancels of each phase instead")
    options = parser.parse_args()
    (cancel if options.cancels else compare)(options)


if __name__ == "__main__":
    main()
