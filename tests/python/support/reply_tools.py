"""Tiny models with any chat template, and scripts that make them say a text in chosen pieces."""

import asyncio
import json
import re

import numpy as np
from gi.repository import GGML
from tiny_models import CONTROLS, END, TEMPLATE, Script, edit_json, safetensors_numpy, write_llama

THINKING_TEMPLATE = TEMPLATE + "{# </think> #}"

# A template of our own that has a switch for thinking, and calls in JSON between tags.
TOOL_TEMPLATE = (
    "{% for tool in tools or [] %}{{ tool | tojson }}{% endfor %}"
    "{% for m in messages %}{{ '<|im_start|>' + m.role + '\n' }}"
    "{% if m.reasoning_content %}{{ '<think>' + m.reasoning_content + '</think>\n' }}{% endif %}"
    "{{ m.content }}{% for c in m.tool_calls or [] %}<call>{{ c.function | tojson }}</call>"
    "{% endfor %}<|im_end|>{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' + (opening_token or '') }}"
    "{{ '<think></think>\n' if enable_thinking is false }}{% endif %}"
)
TAGS = ["<think>", "</think>", "<call>", "</call>"]


def call_text(name, **arguments):
    return f"<call>{json.dumps({'name': name, 'arguments': arguments})}</call>"


class Talker:
    """A random model whose tokens are the bytes, `controls`, and `pieces`, which are bytes too.

    Controls that look like <|this|> or [THIS] are special. Those in `ends` end a turn.
    """

    def __init__(self, folder, template, controls=(), ends=(), pieces=()):
        write_llama(folder)
        tokenizer = json.loads((folder / "tokenizer.json").read_text())
        vocabulary = tokenizer["model"]["vocab"]
        letters = list(vocabulary)[:256]
        self.ids = {bytes([byte]): byte for byte in range(256)}
        self.ids |= {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
        vocabulary |= {name: self.ids[name] for name in CONTROLS}

        for control in sorted({*controls, *ends} - {*CONTROLS}):
            self.ids[control] = vocabulary[control] = len(vocabulary)
            token = {"id": self.ids[control], "content": control}
            token["special"] = bool(re.match(r'<\|[^"]|\[', control))
            tokenizer["added_tokens"].append(tokenizer["added_tokens"][0] | token)
        for piece in sorted(pieces):
            spelling = "".join(letters[byte] for byte in piece)
            if spelling not in vocabulary:
                self.ids[piece] = vocabulary[spelling] = len(vocabulary)
        (folder / "tokenizer.json").write_text(json.dumps(tokenizer))

        weights = safetensors_numpy.load_file(folder / "model.safetensors")
        rows = np.random.default_rng(1).normal(0, 0.15, (len(vocabulary), 64))
        weights["model.embed_tokens.weight"] = rows.astype(np.float32)
        safetensors_numpy.save_file(weights, folder / "model.safetensors")
        edit_json(folder / "tokenizer_config.json", chat_template=template)
        edit_json(folder / "generation_config.json", eos_token_id=[END, *map(self.ids.get, ends)])

        self.folder = folder
        self.model = GGML.ModelLoader(folder, n_threads=1).load_language_model()
        self.controls = [name for name in self.ids if isinstance(name, str)]

    def spell(self, text, width=1, offset=0):
        """Tokens of `width` bytes, after one of `offset` bytes at the start of each run of text."""
        tokens = []
        for index, part in enumerate(split_controls(text, self.controls)):
            if index % 2:
                tokens.append(self.ids[part])
                continue
            data = part.encode()
            for start in range(offset - width, len(data), width):
                piece = data[max(start, 0) : start + width]
                tokens += [self.ids[piece]] if piece in self.ids else list(piece)
        return tokens

    def script(self, text, width=1, offset=0):
        return Script(self.spell(text, width, offset))

    def read(self, tokens):
        return self.model.get_tokenizer().decode(tokens)


def split_controls(text, controls):
    """Text and control tokens by turns."""
    return re.split(f"({'|'.join(map(re.escape, controls))})", text)


def all_pieces(text, widths):
    data = text.encode()
    return {data[i : i + n] for n in range(2, max(widths) + 1) for i in range(len(data))}


def record(session):
    """The chunks of reasoning and of the answer."""
    thoughts, chunks = [], []
    session.connect("reasoning-chunk", lambda _, text: thoughts.append(text))
    session.connect("chunk", lambda _, text: chunks.append(text))
    return thoughts, chunks


def calls_of(reply):
    return [(call.name, call.arguments) for call in reply.tool_calls]


def describe(reply):
    return list(reply.tokens), list(reply.log_probabilities)


def gather(calls):
    async def run():
        return await asyncio.gather(*calls, return_exceptions=True)

    return asyncio.run(run())
