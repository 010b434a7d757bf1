"""Finds the sentence that answers a question. Usage: embed.py MODEL, such as all-MiniLM-L6-v2."""

import sys

import gi

gi.require_version("GGML", "1.0")
from gi.repository import GGML

SENTENCES = ["The train leaves at nine.", "Knead the dough, then bake it.", "Cats sleep all day."]

model = GGML.EmbeddingModel.load(sys.argv[1])
question, *vectors = model.embed(["How do I make bread?", *SENTENCES]).numpy()
for score, sentence in sorted(zip(vectors @ question, SENTENCES, strict=True), reverse=True):
    print(f"{score:5.2f} {sentence}")
