"""Streams a chat model's reply beside a timer, stops it, and sends again at once.

Usage: demo.py MODEL
"""

import asyncio
import sys
import time

import gi

gi.require_version("GGML", "1.0")
from gi.repository import GGML

FIRST = "Tell me a long story about a lighthouse."
SECOND = "Never mind. What is the capital of France?"
CHUNKS_BEFORE_STOP = 40
TICK_SECONDS = 0.005


async def tick(gaps: list[float]) -> None:
    while True:
        before = time.perf_counter()
        await asyncio.sleep(TICK_SECONDS)
        gaps.append(time.perf_counter() - before)


async def send_and_stop(session: GGML.Session) -> None:
    print(f"> {FIRST}")
    stream = session.stream(FIRST, temperature=0)
    count = 0
    last_chunk = time.perf_counter()
    async for chunk in stream:
        print(chunk, end="", flush=True)
        count += 1
        last_chunk = time.perf_counter()
        if count == CHUNKS_BEFORE_STOP:
            stream.stop()
    print(f"\n[Stopped in {(time.perf_counter() - last_chunk) * 1000:.2f} ms]\n")


async def send_again(session: GGML.Session) -> None:
    print(f"> {SECOND}")
    stream = session.stream(SECOND, temperature=0, max_tokens=40)
    async for chunk in stream:
        print(chunk, end="", flush=True)
    reply = stream.reply
    assert reply is not None
    rate = reply.n_generated_tokens / reply.generate_seconds
    cached = f"{reply.n_reused_tokens} of {reply.n_prompt_tokens} prompt tokens were cached"
    print(f"\n[{cached}; {rate:.0f} tokens/s]\n")


async def main(path: str) -> None:
    gaps: list[float] = []
    timer = asyncio.create_task(tick(gaps))

    loader = GGML.ModelLoader(path, weight_type=GGML.DataType.Q8_0)
    session = GGML.Session(await loader.load_language_model_async())
    await send_and_stop(session)
    await send_again(session)

    timer.cancel()
    print(f"A 5 ms timer ticked {len(gaps)} times; its longest gap was {max(gaps) * 1000:.1f} ms.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    asyncio.run(main(sys.argv[1]))
