"""GPT-2, written with the public Tensor operations."""

import json
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

import gi
import numpy as np
from numpy.typing import NDArray

gi.require_version("GGML", "1.0")
from gi.repository import GGML

F32, I32 = GGML.DataType.F32, GGML.DataType.I32

BATCH = 64
FROM_IDS, FROM_EMBEDDINGS = range(2)


class GPT2:
    """Two plans, for a batch of tokens and for one, that share their weights and a KV cache."""

    def __init__(self, folder: Path, weights: GGML.WeightFile) -> None:
        self.config = json.loads((folder / "config.json").read_text())
        self.weights = weights
        self.length = 0  # The tokens in the cache. Set it lower to forget some.

        # The last batch of a prompt is padded, and the padding needs room too.
        heads = self.config["n_head"]
        shape = [heads, self.config["n_positions"] + BATCH, self.config["n_embd"] // heads]
        self.cache = [
            (GGML.Tensor.new_state(F32, shape), GGML.Tensor.new_state(F32, shape))
            for _ in range(self.config["n_layer"])
        ]
        self.plans = {n_tokens: self._make_plan(n_tokens) for n_tokens in (BATCH, 1)}

    @classmethod
    async def load(cls, folder: Path) -> "GPT2":
        model = cls(folder, await GGML.WeightFile.load_async(folder))
        for plan in model.plans.values():
            await plan.prepare_async()
        return model

    def weight(self, name: str) -> GGML.Tensor:
        prefix = "" if self.weights.has_tensor(name) else "transformer."
        return self.weights.get_tensor(prefix + name)

    def _linear(self, x: GGML.Tensor, name: str) -> GGML.Tensor:
        return x @ self.weight(f"{name}.weight") + self.weight(f"{name}.bias")

    def _norm(self, x: GGML.Tensor, name: str) -> GGML.Tensor:
        weight, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return x.layer_norm(weight, bias, self.config["layer_norm_epsilon"])

    def _attend(self, x: GGML.Tensor, layer: int, position: GGML.Tensor) -> GGML.Tensor:
        n_tokens = len(x)
        qkv = self._linear(x, f"h.{layer}.attn.c_attn")
        query, key, value = qkv.reshape(n_tokens, 3, self.config["n_head"], -1).permute(1, 2, 0, 3)

        # The position is an input, so one plan serves at every length.
        keys, values = self.cache[layer]
        heads = query.attention(
            keys.write(key, position, axis=1),
            values.write(value, position, axis=1),
            causal=True,
            length=position + n_tokens,
        )
        return self._linear(heads.swapaxes(0, 1).reshape(n_tokens, -1), f"h.{layer}.attn.c_proj")

    def _make_plan(self, n_tokens: int) -> GGML.ComputePlan:
        source = GGML.Tensor.new_input("source", I32, [])
        ids = GGML.Tensor.new_input("ids", I32, [n_tokens])
        embeddings = GGML.Tensor.new_input("embeddings", F32, [n_tokens, self.config["n_embd"]])
        position = GGML.Tensor.new_input("position", I32, [])
        last = GGML.Tensor.new_input("last", I32, [])

        # A run needs only the input of the branch that it chooses.
        vocabulary = self.weight("wte.weight")
        x = GGML.Tensor.select(source, [vocabulary[ids], embeddings])
        x += self.weight("wpe.weight")[position + last.minimum(range(n_tokens))]

        for layer in range(self.config["n_layer"]):
            x += self._attend(self._norm(x, f"h.{layer}.ln_1"), layer, position)
            hidden = self._linear(self._norm(x, f"h.{layer}.ln_2"), f"h.{layer}.mlp.c_fc")
            x += self._linear(hidden.gelu_tanh(), f"h.{layer}.mlp.c_proj")

        logits = self._norm(x[last], "ln_f") @ vocabulary.T
        return GGML.ComputePlan(graph=GGML.ComputeGraph.new([logits]))

    async def feed(self, tokens: Sequence[int] | NDArray[np.float32]) -> NDArray[np.float32]:
        """Adds token ids, or rows of embeddings, and gives the logits of the next token.

        If it is cancelled, `length` tells how far it got.
        """
        rows = np.asarray(tokens)
        if not 0 < len(rows) <= self.config["n_positions"] - self.length:
            raise ValueError(f"Cannot add {len(rows)} tokens to {self.length}")
        if rows.ndim == 1:
            source, name, dtype = FROM_IDS, "ids", "int32"
        else:
            source, name, dtype = FROM_EMBEDDINGS, "embeddings", "float32"

        for start in range(0, len(rows), BATCH):
            chunk = rows[start : start + BATCH]
            padded = np.zeros((1 if len(chunk) == 1 else BATCH, *rows.shape[1:]), dtype)
            padded[: len(chunk)] = chunk
            (logits,) = await self.plans[len(padded)].compute_async(
                {"source": source, name: padded, "position": self.length, "last": len(chunk) - 1}
            )
            self.length += len(chunk)
        return logits.numpy()

    async def generate(self, prompt: Sequence[int], max_tokens: int) -> AsyncIterator[int]:
        """Continues the prompt with the likeliest token each time."""
        for _ in range(max_tokens):
            token = int((await self.feed(prompt)).argmax())
            if token == self.config["eos_token_id"]:
                return
            yield token
            prompt = [token]
