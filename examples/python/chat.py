"""Chats in the terminal. Usage: chat.py MODEL, a GGUF file or a Hugging Face folder."""

import sys

import gi

gi.require_version("GGML", "1.0")
from gi.repository import GGML

session = GGML.Session(GGML.LanguageModel.load(sys.argv[1]), drop_old_turns=True)
print("> ", end="", flush=True)
for line in sys.stdin:
    for chunk in session.stream(line.strip(), max_tokens=256):
        print(chunk, end="", flush=True)
    print("\n> ", end="", flush=True)
