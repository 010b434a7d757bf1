"""The Python worker of soak.py: two threads, each with an asyncio loop, on shared objects."""

import asyncio
import contextlib
import functools
import gc
import json
import os
import random
import sys
import threading
import time
import traceback
import weakref
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import gi

gi.require_version("GGML", "1.0")
from gi.repository import GGML, Gio, GLib
from models import RATE

try:
    import numpy as np
except ImportError:
    print("NumPy is missing", file=sys.stderr)
    sys.exit(77)

VARIANTS = range(3)
WAV_HEADER_SIZE = 44
MOST_THREADS = min(2 * (os.cpu_count() or 1) + 3, 256)
MOMENTS = ["never", "before", "at once", "task", "thread", "thread", "timeout", *["handler"] * 3]
ENDS_WITH_PROGRESS = GGML.EmbeddingModel | GGML.TextClassifier | GGML.SpeechModel

# Per thread, the calls in flight, the oldest first.
lane = threading.local()


def check(condition: object, fault: str) -> None:
    """An exception would not leave a signal handler."""
    if not condition:
        traceback.print_stack()
        print(fault, file=sys.stderr, flush=True)
        os._exit(1)


class Reverse(GGML.Operator):
    def do_compute(self, inputs: list[GGML.Tensor], _cancellable: Gio.Cancellable) -> Any:
        return inputs[0].numpy()[::-1]


class Hash(GGML.Sampler):
    """Makes the text depend on every bit of the logits."""

    def do_choose(self, logits: GGML.Tensor, *_rest: Any) -> tuple[bool, int]:
        return True, int(logits.numpy().view(np.uint32).sum()) % 26


class Streamer:
    """Gives the two loops over a new session's reply the form of a call."""

    def __init__(self, model: GGML.LanguageModel) -> None:
        self._session = GGML.Session(model)

    def read(self, message: str, **keywords: Any) -> Any:
        stream = self._session.stream(message, **keywords)
        for _ in stream:
            on_signal(self)
        return stream.reply

    async def read_async(self, message: str, **keywords: Any) -> Any:
        stream = self._session.stream(message, **keywords)
        async for _ in stream:
            on_signal(self)
        return stream.reply


class Speaker:
    """Gives a dictation that another thread feeds the form of a call."""

    def __init__(self, model: GGML.SpeechModel) -> None:
        self._dictation = GGML.Dictation(model, RATE)
        # A bound method would tie the two in a cycle.
        speaker = weakref.ref(self)
        self._dictation.connect("provisional-text", lambda *_: on_signal(speaker()))

    def _speak(self, samples: Any) -> None:
        for piece in np.array_split(samples, 4):
            self._dictation.push(piece)
            time.sleep(0.001)
        self._dictation.close()

    def listen(self, samples: Any, **keywords: Any) -> Any:
        threading.Thread(target=self._speak, args=[samples]).start()
        return self._dictation.listen(**keywords)

    def listen_async(self, samples: Any, **keywords: Any) -> Any:
        threading.Thread(target=self._speak, args=[samples]).start()
        return self._dictation.listen_async(**keywords)


@dataclass
class Subject:
    """`create(n_threads)` makes the object, whose `method` takes one of `arguments`.

    Without `arguments` it takes none. A call that `lasts` ignores a cancel after its effect.
    """

    name: str
    create: Callable[[int], Any]
    method: str
    arguments: list[Any] | None = None
    keywords: dict[str, Any] = field(default_factory=dict)
    is_kept: bool = True
    lasts: bool = False
    seconds: float = 0.001

    def __post_init__(self) -> None:
        self.references = [digest(self.bind(self.create(1), variant)()) for variant in VARIANTS]
        are_alike = len(set(self.references)) == 1
        check(are_alike == (self.arguments is None), f"{self.name}: wrong references")
        self.kept = self._watch(self._warm(self.create(MOST_THREADS))) if self.is_kept else None

    def _warm(self, target: Any) -> Any:
        """Its caches would otherwise fill so slowly that a short soak takes that for a leak."""
        for variant in VARIANTS:
            self.bind(target, variant)()
        return target

    def bind(self, target: Any, variant: int, suffix: str = "") -> Callable[..., Any]:
        method = getattr(target, self.method + suffix)
        arguments = [self.arguments[variant]] if self.arguments else []
        return functools.partial(method, *arguments, **self.keywords)

    def pick(self, rng: random.Random) -> Any:
        n_threads = rng.randint(0, MOST_THREADS)
        target = self.kept or self._watch(self.create(n_threads))
        if isinstance(target, GGML.ComputePlan):
            target.set_properties(n_threads=n_threads, priority=rng.randint(-1, 1))
        return target

    @staticmethod
    def _watch(target: Any) -> Any:
        if isinstance(target, GGML.ComputePlan):
            target.connect("node-computed", on_signal)
        if isinstance(target, GGML.Session):
            target.connect("chunk", on_signal)
        if isinstance(target, GGML.SpeechModel):
            target.connect("segment", on_signal)
        if isinstance(target, GGML.Session | ENDS_WITH_PROGRESS):
            target.connect("progress", on_signal)
        return target


def digest(result: Any) -> bytes:
    """A copy of a session is judged by how its conversation goes on."""
    match result:
        case GGML.Reply():
            return result.text.encode()
        case GGML.Session():
            return digest(result.send("more", max_tokens=4, sampler=Hash()))
        case GGML.Transcript():
            return repr([result.duration, result.segments[0].probability]).encode()
        case GGML.Classification():
            return np.float32(result.get_logits()).tobytes()
        case GGML.CachedModel():
            return f"{result.get_name()} {result.get_size()}".encode()
        case GGML.Tensor():
            return result.numpy().tobytes()
    return b"".join(map(digest, result))


def list_subjects(folder: Path, backend: str) -> list[Subject]:
    rng = np.random.default_rng(0)

    def noise(*shape: int) -> Any:
        return rng.standard_normal(shape, np.float32) / 4

    def plan(output: GGML.Tensor, observed: bool = True) -> Callable[[int], Any]:
        def create(n_threads: int) -> GGML.ComputePlan:
            graph = GGML.ComputeGraph.new([output])
            made = GGML.ComputePlan(graph=graph, backends=[backend], n_threads=n_threads)
            made.observe("layer.*" if observed else "nothing")
            return made

        return create

    def loader(name: str, n_threads: int) -> GGML.ModelLoader:
        return GGML.ModelLoader(folder / name, backends=[backend], n_threads=n_threads)

    def onnx(n_threads: int) -> GGML.OnnxModel:
        loaded = GGML.OnnxModel.load(folder / "model.onnx")
        loaded.set_properties(backends=[backend], n_threads=n_threads, max_plans=2)
        return loaded

    x = GGML.Tensor.new_input("x", GGML.DataType.F32, [128, 96])
    left, right = ((x @ noise(96, 96)).tanh().named(f"layer.{i}") for i in range(2))
    top = ((left + right) @ noise(96, 96)).named("layer.top").softmax(-1)
    index = GGML.Tensor.new_input("index", GGML.DataType.I32, [])
    chosen = GGML.Tensor.select(index, [left, right])
    zero = GGML.Tensor.new_scalar(GGML.DataType.I32, 0)
    state = GGML.Tensor.new_state(GGML.DataType.F32, [128, 96]).write(left, zero, 0) @ noise(96, 8)
    inputs = [{"x": noise(128, 96)} for _ in VARIANTS]
    model = loader("llama", MOST_THREADS).load_language_model()
    weight = noise(16, 96)
    batches = [noise(1 + 5 * i, 16) for i in VARIANTS]

    def function(n_threads: int) -> GGML.Function:
        settings = {"backends": [backend], "n_threads": n_threads, "max_plans": 2}
        return GGML.Function(lambda x: np.tanh(x @ weight), **settings)

    def classifier(n_threads: int) -> GGML.TextClassifier:
        return loader("classifier", n_threads).load_text_classifier()

    options = {"max_tokens": 4, "sampler": Hash()}
    texts = [["one"], ["two", "texts"], ["a", "muchlongerthantheothers"]]

    # A prompt is one token, or its session is new, so that the cache never changes its batches.
    return [
        Subject("a new plan", plan(top), "compute", inputs, is_kept=False),
        Subject("a warm plan", plan(top, observed=False), "compute", inputs),
        Subject("an observed plan", plan(top), "compute", inputs),
        Subject(
            "select", plan(chosen), "compute", [inputs[i] | {"index": i % 2} for i in VARIANTS]
        ),
        Subject("state", plan(state), "compute", inputs),
        Subject("a new plan with state", plan(state), "compute", inputs, is_kept=False),
        Subject("an operator", plan(Reverse().apply([left]) + right), "compute", inputs),
        Subject("a session", lambda _: GGML.Session(model), "generate", [*"abc"], options),
        Subject("a stream", lambda _: Streamer(model), "read", [*"abc"], options, is_kept=False),
        Subject("embedding", lambda n: loader("bert", n).load_embedding_model(), "embed", texts),
        Subject("ONNX", onnx, "compute", [{"x": batch} for batch in batches]),
        Subject("classifying", classifier, "classify", texts),
        Subject("a function", function, "compute", batches),
    ]


def list_cpu_subjects(folder: Path) -> list[Subject]:
    """On other back ends these would add nothing, or promise no equal bits."""
    llama, draft, seer = (
        GGML.LanguageModel.load(folder / n) for n in ("llama", "draft", "smolvlm")
    )
    whisper = GGML.SpeechModel.load(folder / "whisper")
    short, long = ({"max_tokens": n, "sampler": Hash(), "allow_repetition": True} for n in (4, 16))
    greedy = {"max_tokens": 32, "temperature": 0, "allow_repetition": True}
    schema = {"json_schema": {"type": "string", "minLength": 8, "maxLength": 8}, "seed": 1}
    images = [np.arange(12 * n * 3, dtype=np.uint8).reshape(12, n, 3) for n in (5, 12, 19)]
    messages = [GGML.ChatMessage.new_with_images("user", "see", [image]) for image in images]
    paths = [folder / f"voice-{i}.wav" for i in VARIANTS]
    voices = [np.frombuffer(path.read_bytes(), "<i2", offset=WAV_HEADER_SIZE) for path in paths]

    def session(model: GGML.LanguageModel, **properties: Any) -> Callable[[int], Any]:
        return lambda _: GGML.Session(model, **properties)

    def conversation(_n_threads: int) -> GGML.Session:
        made = GGML.Session(seer)
        made.send_message(messages[0], **short)
        return made

    def speech_model(n_threads: int) -> GGML.SpeechModel:
        return GGML.ModelLoader(folder / "whisper", n_threads=n_threads).load_speech_model()

    subjects = [
        Subject("shared steps", session(llama), "generate", [*"abc"], long, is_kept=False),
        Subject("guesses", session(llama, draft_model=draft), "generate", [*"abc"], greedy),
        Subject("a schema", session(seer), "send", [*"abc"], schema, is_kept=False),
        Subject("an image", session(seer), "send_message", messages, short, is_kept=False),
        Subject("copying", conversation, "copy"),
        Subject("listing", lambda _: GGML.ModelCache(folder / "hub"), "list"),
        Subject("transcribing", speech_model, "transcribe", voices, {"sample_rate": RATE}),
        Subject("dictation", lambda _: Speaker(whisper), "listen", voices, is_kept=False),
    ]
    if GGML.AudioFile.is_supported():
        create, counts = lambda _: GGML.AudioFile.open(paths[0]), [-1, RATE // 2, RATE]
        subjects.append(Subject("sound", create, "read", counts, is_kept=False, lasts=True))
    return subjects


class Call:
    def __init__(self, subject: Subject, rng: random.Random) -> None:
        self.subject, self.target = subject, subject.pick(rng)
        self.variant = rng.choice(VARIANTS)
        self.moment = rng.choice(MOMENTS)
        self.trigger = rng.randint(1, 3)
        self.delay = rng.random() * min(subject.seconds, 0.05)
        self.cancellable = Gio.Cancellable()
        self.cancelled_here = False
        self.n_signals = 0
        self.saw_end = False

    def cancel_here(self) -> None:
        """A cancel on the call's own thread is certain to come before what follows."""
        self.cancelled_here = True
        self.cancellable.cancel()

    def _arm(self, stack: contextlib.ExitStack, blocks: bool) -> None:
        loop = asyncio.get_running_loop()
        task = asyncio.current_task()
        if self.moment == "before":
            self.cancel_here()
        elif self.moment in ("never", "handler"):
            pass
        elif self.moment == "thread" or blocks:
            timer = threading.Timer(self.delay, self.cancellable.cancel)
            timer.start()
            stack.callback(timer.join)
            stack.callback(timer.cancel)
        elif self.moment == "at once":
            loop.call_soon(self.cancel_here)
        elif self.moment == "timeout":
            stack.callback(loop.call_later(self.delay, self.cancel_here).cancel)
        elif task:
            stack.callback(loop.call_later(self.delay, task.cancel).cancel)

    async def make(self, blocks: bool) -> str:
        """Gives the outcome."""
        others = list(lane.calls)
        function = self.subject.bind(self.target, self.variant, "" if blocks else "_async")
        start = time.monotonic()
        result = None

        with contextlib.ExitStack() as stack:
            self._arm(stack, blocks)
            lane.calls.append(self)
            stack.callback(lane.calls.remove, self)
            try:
                returned = function(cancellable=self.cancellable)
                result = returned if blocks else await returned
            except asyncio.CancelledError:
                check(self.moment == "task", "Nobody cancelled the task")
                self.cancellable.cancel()
            except GLib.Error as error:
                if (
                    blocks
                    and others
                    and error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.PENDING)
                ):
                    return "refused"
                check(error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED), error.message)

        if result is not None:
            name = f"{self.subject.name}, {self.moment}"
            check(digest(result) == self.subject.references[self.variant], f"{name}: wrong bits")
            # A stream's chunks and the last progress may come when the work is done.
            is_late = isinstance(self.target, Streamer) or (blocks and self.saw_end)
            is_late |= self.subject.lasts and self.moment != "before"
            check(not self.cancelled_here or is_late, f"{name}: the cancel was ignored")
            self.subject.seconds += (time.monotonic() - start - self.subject.seconds) / 4
            return "finished"

        check(self.cancellable.is_cancelled(), "Nobody cancelled the call")
        if self.moment == "before":
            return "before"
        if self.n_signals:
            return "running"
        return "queued" if any(call.target is self.target for call in others) else "unseen"


def on_signal(target: Any, value: Any = None) -> None:
    calls = getattr(lane, "calls", None)
    if calls is None and isinstance(target, Streamer | Speaker):
        return  # A reference is being computed.
    check(calls is not None, "A signal came on a thread that made no call")
    call = next((c for c in calls or [] if c.target is target and not c.cancelled_here), None)
    check(call, "A signal came after its call was cancelled or completed")
    assert call
    call.n_signals += 1
    call.saw_end = isinstance(target, ENDS_WITH_PROGRESS) and value == 1
    if call.moment == "handler" and call.n_signals == call.trigger:
        call.cancel_here()


async def run_lane(subjects: list[Subject], seed: int, runs: int) -> list[str]:
    rng = random.Random(seed)
    outcomes: list[str] = []
    lane.calls = []
    while len(outcomes) < runs:
        count = rng.randint(1, min(4, runs - len(outcomes)))
        choices = rng.sample(subjects, 2)
        calls = [Call(rng.choice(choices), rng) for _ in range(count)]
        # Only the last call may block: the earlier ones are then in flight.
        blocks = rng.random() < 0.6
        outcomes += await asyncio.gather(*(c.make(blocks and c is calls[-1]) for c in calls))
    return outcomes


def run_round(subjects: list[Subject], seed: int, runs: int) -> Counter[str]:
    outcomes: list[str] = []

    def share(index: int) -> None:
        outcomes.extend(asyncio.run(run_lane(subjects, seed + index, (runs + index) // 2)))

    thread = threading.Thread(target=share, args=[1])
    thread.start()
    share(0)
    thread.join()
    return Counter(outcomes)


def main() -> None:
    names = [backend.get_name() for backend in GGML.Backend.list()]
    subjects = [subject for name in names for subject in list_subjects(Path(sys.argv[1]), name)]
    subjects += list_cpu_subjects(Path(sys.argv[1]))
    # The collector then has little to look at after each round.
    gc.freeze()
    for line in sys.stdin:
        seed, runs = map(int, line.split())
        outcomes = run_round(subjects, seed, runs) if runs else {}
        if not runs:
            subjects.clear()
            gc.unfreeze()
        gc.collect()
        print(json.dumps({**outcomes, "bytes": GGML.get_allocated_bytes()}), flush=True)


if __name__ == "__main__":
    main()
