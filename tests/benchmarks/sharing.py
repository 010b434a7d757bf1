"""More than one token from a pass over the weights: sessions that decode together, and guesses.

llama.cpp decodes its sequences in a batch, with flash attention on and off, and the better counts.
A Stop lasts from cancel() to the callback, for one of four sessions that share their steps.
"""

import argparse
import asyncio
import random
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gi

gi.require_version("GGML", "1.0")
from gi.repository import GGML, Gio, GLib
from harness import Table, get_cpu_name, interleave, speedup
from models import fetch
from random_models import get_model
from runners import LlamaCpp

N_SESSIONS = 4
N_TOKENS = 48

PARAGRAPH = (
    "The harbour was quiet when the first boats came in that morning. Fishermen unloaded there "
    "crates onto the pier, and the gulls circled above them, waiting for scraps. By eight o'clock "
    "the market had opened, and cooks from every restaurant in town was arguing about the price of "
    "cod. Nobody noticed the small grey ship that had anchored beyond the breakwater during the "
    "night, although it had been their for hours and its lights were still burning."
)
TASKS = {
    "proofreading": f"Repeat this paragraph word for word, but fix its spelling:\n\n{PARAGRAPH}",
    "free prose": "Write a story about a lighthouse keeper who finds a letter.",
}


def reply_call(model: Any, count: int) -> Callable[[], object]:
    sessions = [GGML.Session(model, speculate=False) for _ in range(count)]
    options = {"max_tokens": N_TOKENS, "allow_repetition": True, "temperature": 1}

    async def run() -> None:
        calls = (
            s.generate_from_tokens_async([9 + i], seed=i, **options) for i, s in enumerate(sessions)
        )
        assert {len(reply.tokens) for reply in await asyncio.gather(*calls)} == {N_TOKENS}

    return lambda: asyncio.run(run())


def compare_sessions(size: str, mix: str, n_threads: int, rounds: int, table: Table) -> None:
    path = get_model(size, mix)
    model = GGML.ModelLoader(path, n_threads=n_threads).load_language_model()
    peers = [LlamaCpp(path, n_threads, 512, flash, N_SESSIONS) for flash in (False, True)]
    calls = {"one": reply_call(model, 1), "all": reply_call(model, N_SESSIONS)}
    calls |= {"plain": lambda: peers[0].decode_together(N_SESSIONS, N_TOKENS)}
    calls |= {"flash": lambda: peers[1].decode_together(N_SESSIONS, N_TOKENS)}
    times = interleave(calls, rounds, 0, warm_up=False)

    best = min(times["plain"], times["flash"], key=statistics.median)
    rate = N_SESSIONS * N_TOKENS / statistics.median(times["all"])
    in_turn = [N_SESSIONS * seconds for seconds in times["one"]]
    table.row(
        f"{size} {mix}",
        f"{rate:.0f} t/s",
        speedup(times["all"], in_turn),
        speedup(times["all"], best),
    )
    for peer in peers:
        peer.close()


def load(name: str, n_threads: int) -> Any:
    path: Path = fetch(f"HuggingFaceTB/{name}")
    loader = GGML.ModelLoader(path, n_threads=n_threads, weight_type=GGML.DataType.Q8_0)
    return loader.load_language_model()


def compare_guessing(model: Any, task: str, rounds: int, table: Table, **settings: Any) -> None:
    """Only decoding is timed. Each round has another seed, which both sides share."""
    times: dict[bool, list[float]] = {False: [], True: []}
    n_guessed = n_tokens = 0
    for seed in range(rounds):
        replies = {}
        for guesses in (seed % 2 == 0, seed % 2 == 1):
            with GGML.Session(model, speculate=guesses, **settings) as session:
                replies[guesses] = session.send(TASKS[task], max_tokens=100, seed=seed)
            times[guesses].append(replies[guesses].generate_seconds)
        assert replies[True].text == replies[False].text
        n_guessed += replies[True].n_guessed_tokens
        n_tokens += replies[True].n_generated_tokens
    name = task + ", with a draft" * bool(settings)
    table.row(name, f"{n_guessed / n_tokens:.0%}", speedup(times[True], times[False]))


def time_stops(model: Any, count: int) -> list[float]:
    loop, delays, stopped = GLib.MainLoop(), [], {}
    stops: dict[Any, Gio.Cancellable] = {}

    def start(session: Any) -> None:
        stops[session] = Gio.Cancellable()
        session.generate_from_tokens_async([9], None, stops[session], end, allow_repetition=True)

    def end(session: Any, result: Gio.AsyncResult) -> None:
        if session in stopped:
            delays.append(time.perf_counter() - stopped.pop(session))
            GLib.timeout_add(random.randrange(10, 60), stop)
        if len(delays) < count:
            start(session)
        else:
            loop.quit()

    def stop() -> None:
        session = random.choice(list(stops))
        stopped[session] = time.perf_counter()
        stops[session].cancel()

    for _ in range(N_SESSIONS):
        start(GGML.Session(model))
    GLib.timeout_add(50, stop)
    loop.run()
    for cancellable in stops.values():
        cancellable.cancel()
    return delays


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    cases = ["sessions", "guesses", "draft", "stop"]
    parser.add_argument("--cases", nargs="+", default=cases, choices=cases)
    parser.add_argument("--models", nargs="+", default=["small:Q4_0", "large:Q4_K_M"])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()

    print(get_cpu_name())
    if "sessions" in args.cases:
        table = Table(
            "Model".ljust(12), "4 sessions", "Over one session".ljust(18), "Over llama.cpp"
        )
        for name in args.models:
            compare_sessions(*name.split(":"), args.threads, args.rounds, table)
    if {"guesses", "draft"} & {*args.cases}:
        model = load("SmolLM2-360M-Instruct", args.threads)
        table = Table("Task".ljust(26), "Guessed", "Over no guesses")
        for task in TASKS if "guesses" in args.cases else ():
            compare_guessing(model, task, args.rounds, table)
        if "draft" in args.cases:
            draft = load("SmolLM2-135M-Instruct", args.threads)
            compare_guessing(model, "free prose", args.rounds, table, draft_model=draft)
    if "stop" in args.cases:
        loader = GGML.ModelLoader(get_model("small", "Q4_0"), n_threads=args.threads)
        delays = sorted(time_stops(loader.load_language_model(), 300))
        print(f"\nStop: median {1e3 * delays[150]:.2f} ms, p99 {1e3 * delays[296]:.2f} ms")


if __name__ == "__main__":
    main()
