"""Writes gpt2.json: what transformers makes of a few prompts, for the tests of the examples."""

import json
from pathlib import Path

import torch
import transformers

PROMPT = "The best thing about a desktop computer is"
LONG_PROMPT = "The wind rose, the rain fell, and the old ship sailed on. " * 40 + "At last,"

MODEL = "openai-community/gpt2"
STRIDE = 1000
# The demo's two prompts, and one that ends a single token into its second batch.
CASES = {"short": (PROMPT, None, 32), "long": (LONG_PROMPT, None, 12), "65": (LONG_PROMPT, 65, 4)}

tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
model = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32).eval()

lines = [f'"model": "{MODEL}", "stride": {STRIDE}']
for name, (text, limit, count) in CASES.items():
    ids = tokenizer.encode(text)[:limit]
    output = model.generate(
        torch.tensor([ids]),
        max_new_tokens=count,
        do_sample=False,
        output_logits=True,
        return_dict_in_generate=True,
    )
    tokens = output.sequences[0, len(ids) :].tolist()
    case = {
        "ids": ids,
        "logits": [round(logit, 4) for logit in output.logits[0][0, ::STRIDE].tolist()],
        "tokens": tokens,
        "text": tokenizer.decode(tokens),
    }
    lines.append(f'"{name}": {json.dumps(case)}')

Path(__file__).with_name("gpt2.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
