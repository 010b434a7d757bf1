"""Prints the folder of a model in the Hugging Face cache, after fetching it if need be."""

import sys
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]


def fetch(name: str) -> Path:
    cached = [try_to_load_from_cache(name, file) for file in FILES]
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[0])).parent

    print(f"Fetching {name}, once", file=sys.stderr)
    paths = [hf_hub_download(name, file) for file in FILES]
    return Path(paths[0]).parent


if __name__ == "__main__":
    model = sys.argv[1] if len(sys.argv) > 1 else "HuggingFaceTB/SmolLM2-135M-Instruct"
    try:
        print(fetch(model))
    except OSError as error:
        sys.exit(f"Cannot fetch {model}. Is this machine offline?\n{error}")
