"""Tokens a second under a schema, over those without one. MODEL is a folder or a GGUF file."""

import argparse
import statistics
from typing import Any

import gi
import harness
from models import CHAT, fetch

gi.require_version("GGML", "1.0")
from gi.repository import GGML

N_TOKENS = 24
PROMPT = "Five fruits, each with a name, a description and a price, as JSON:\n"
FRUIT = {
    "type": "object",
    "properties": {
        "name": {"type": "string", "maxLength": 30},
        "description": {"type": "string"},
        "price": {"type": "number", "minimum": 0},
    },
    "required": ["name", "description", "price"],
    "additionalProperties": False,
}
SCHEMAS: dict[str, Any] = {
    "No schema": None,
    "Objects": {"type": "array", "items": FRUIT, "minItems": 50},
    "One string, where nothing is forced": {"type": "string", "minLength": 5000, "maxLength": 9000},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", help="in place of SmolLM2")
    parser.add_argument("--rounds", type=int, default=31)
    arguments = parser.parse_args()
    model = GGML.LanguageModel.load(arguments.model or fetch(CHAT))

    seconds: dict[str, list[float]] = {name: [] for name in SCHEMAS}
    for turn in range(arguments.rounds + 1):
        for name in reversed(SCHEMAS) if turn % 2 else SCHEMAS:
            reply = model.generate(
                PROMPT,
                json_schema=SCHEMAS[name],
                max_tokens=N_TOKENS,
                seed=0,
                allow_repetition=True,
            )
            if turn > 0:
                seconds[name].append(reply.generate_seconds / len(reply.tokens))

    table = harness.Table("Reply".ljust(36), "Tokens/s", "Over no schema".ljust(20))
    for name, samples in seconds.items():
        speed = round(1 / statistics.median(samples))
        table.row(name, speed, harness.speedup(samples, seconds["No schema"]))


if __name__ == "__main__":
    main()
