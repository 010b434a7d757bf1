"""Seeded texts of random Unicode."""

import functools
import random
import unicodedata

from tokenizer_families import GAPS, WORDS

# Controls, marks, signs that join or go before others, and what normalizers expand or compose.
TRICKY = (
    "\x01\x1e\r\n\ufeff\u200b\u200c\u200d\u0301\u0308\u0323\u0344\u0345\u0600\u093c\u094d\u0915"
    "\u0958\u0e33\u0f73\u1100\u1161\u11a8\uac00\uff76\uff9e\ufe0f\u2122\u00aa\u00a8\u00a9\uff21"
    "\ufb01\ufdfa\u0130\u212b\U0001f1e9\U0001f3fb\U0001f600eA."
)


@functools.cache
def _list_settled():
    """The characters on which the Unicode versions of GLib and of each Rust crate agree."""
    old = unicodedata.ucd_3_2_0
    characters = map(chr, [*range(1, 0x3500), *range(0xA000, 0xAD00), *range(0xF900, 0x20100)])
    return [c for c in characters if old.category(c) == unicodedata.category(c) != "Cn"]


def random_texts(count, extra=(), seed=1):
    """Texts that mix words, the `extra` words, tricky characters and runs from any script."""
    rng = random.Random(seed)
    settled = _list_settled()

    def make_part():
        kind = rng.random()
        if kind < 0.3:
            return rng.choice([*WORDS, *list(extra) * 4])
        if kind < 0.55:
            return rng.choice(GAPS)
        if kind < 0.8:
            return "".join(rng.choices(TRICKY, k=rng.randrange(1, 4)))
        start = rng.randrange(len(settled))
        return "".join(rng.choices(settled[start : start + 64], k=rng.randrange(1, 5)))

    return ["".join(make_part() for _ in range(rng.randrange(16))) for _ in range(count)]
