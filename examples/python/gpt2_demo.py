"""Streams GPT-2 beside a timer, stops it in a long prompt, and carries on.

Usage: gpt2_demo.py MODEL_FOLDER
"""

import asyncio
import contextlib
import sys
import time
from pathlib import Path

import gi
from gpt2 import BATCH, GPT2

gi.require_version("GGML", "1.0")
from gi.repository import GGML

PROMPT = "The best thing about a desktop computer is"
LONG_PROMPT = "The wind rose, the rain fell, and the old ship sailed on. " * 40 + "At last,"
TICK_SECONDS = 0.005
STOP_SECONDS = 0.01


async def tick(gaps: list[float]) -> None:
    while True:
        before = time.perf_counter()
        await asyncio.sleep(TICK_SECONDS)
        gaps.append(time.perf_counter() - before)


async def stream(model: GPT2, tokenizer: GGML.Tokenizer, prompt: list[int], count: int) -> None:
    pending = []
    async for token in model.generate(prompt, count):
        pending.append(token)
        # A character can span tokens.
        if not (text := tokenizer.decode(pending)).endswith("\N{REPLACEMENT CHARACTER}"):
            print(text, end="", flush=True)
            pending.clear()
    print()


async def stop_midway(model: GPT2, prompt: list[int]) -> None:
    await model.feed(prompt[: 2 * BATCH])
    reading = asyncio.create_task(model.feed(prompt[2 * BATCH :]))
    await asyncio.sleep(STOP_SECONDS)

    start = time.perf_counter()
    reading.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        await reading
    milliseconds = (time.perf_counter() - start) * 1000
    print(f"Stopped in {milliseconds:.2f} ms, after {model.length} of {len(prompt)} tokens.")


async def main(folder: Path) -> None:
    tokenizer = await GGML.Tokenizer.load_async(folder)
    model = await GPT2.load(folder)
    gaps: list[float] = []
    timer = asyncio.create_task(tick(gaps))

    print(PROMPT, end="", flush=True)
    start = time.perf_counter()
    prompt = tokenizer.encode(PROMPT)
    await stream(model, tokenizer, prompt, 32)
    rate = (model.length - len(prompt) + 1) / (time.perf_counter() - start)
    print(f"\n{rate:.0f} tokens/s. Now a long prompt, cancelled on the way.")

    model.length = 0
    prompt = tokenizer.encode(LONG_PROMPT)
    await stop_midway(model, prompt)
    print("The same plan carries on: ... At last,", end="", flush=True)
    await stream(model, tokenizer, prompt[model.length :], 12)

    timer.cancel()
    print(f"A 5 ms timer ticked {len(gaps)} times; its longest gap was {max(gaps) * 1000:.1f} ms.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    asyncio.run(main(Path(sys.argv[1])))
