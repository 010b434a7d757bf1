"""Recordings with their words, and Whisper in whisper.cpp's format. The benchmark uses them too."""

import json
import re
import struct
import wave
from pathlib import Path

import numpy as np

RATE = 16000
DATA = Path("/usr/share/pocketsphinx/test/data")
WHISPER_FILES = ["*.json", "model.safetensors"]

NUMBERS = "zero one two three four five six seven eight nine ten".split()  # noqa: SIM905
SPELLINGS = {str(number): word for number, word in enumerate(NUMBERS)} | {"mr": "mister"}

RENAMINGS = {
    "model.": "",
    "layers": "blocks",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
    "final_layer_norm": "mlp_ln",
    "_layer_norm": "_ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
}
FILE_TYPES = {"F32": 0, "F16": 1, "Q4_0": 2, "Q4_1": 3, "Q8_0": 7, "Q5_0": 8, "Q5_1": 9}


def read_recordings():
    """The samples and the words of each recording of Debian's pocketsphinx-testdata."""
    recordings = []
    for listing in (DATA / "librivox/transcription", DATA / "cards/cards.transcription"):
        for text, name in re.findall(r"<s>(.*)</s> \((.*)\)", listing.read_text()):
            with wave.open(str(listing.with_name(f"{name}.wav"))) as file:
                samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")
            recordings.append((samples.astype(np.float32) / 32768, text.strip()))
    return recordings


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def join_recordings(recordings, seconds, seed=0):
    """At least `seconds` of them, shuffled again and again, with pauses of up to 2 s."""
    rng = np.random.default_rng(seed)
    parts, texts = [], []
    while sum(map(len, parts)) < seconds * RATE:
        for index in rng.permutation(len(recordings)):
            parts += [recordings[index][0], silence(rng.uniform(0.3, 2))]
            texts.append(recordings[index][1])
    return np.concatenate(parts), " ".join(texts)


def split_words(text):
    return [SPELLINGS.get(word, word) for word in re.findall(r"[\w']+", text.lower())]


def word_error_rate(heard, said):
    """In percent, of two lists of texts."""
    errors = 0
    for ours, theirs in zip(map(split_words, heard), map(split_words, said), strict=True):
        row = list(range(len(ours) + 1))
        for i, word in enumerate(theirs, 1):
            above, row = row, [i]
            for j, other in enumerate(ours):
                row.append(min(above[j] + (word != other), above[j + 1] + 1, row[j] + 1))
        errors += row[-1]
    return 100 * errors / sum(len(split_words(text)) for text in said)


def make_alphabet():
    """The byte that each letter of a token's spelling stands for."""
    shown = [*range(33, 127), *range(161, 173), *range(174, 256)]
    hidden = [byte for byte in range(256) if byte not in shown]
    return {chr(b): b for b in shown} | {chr(256 + i): b for i, b in enumerate(hidden)}


def edit_model(original, folder, spellings=(), **settings):
    """Links a model into `folder`, with some tokens and generation settings changed."""
    letters = {byte: letter for letter, byte in make_alphabet().items()}
    tokenizer = json.loads((original / "tokenizer.json").read_text())
    vocabulary = tokenizer["model"]["vocab"]
    for pair in dict(spellings).items():
        old, new = ("".join(letters[byte] for byte in spelling) for spelling in pair)
        assert new not in vocabulary
        vocabulary[new] = vocabulary.pop(old)
    tokenizer["model"]["merges"] = []
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))

    generation = json.loads((original / "generation_config.json").read_text()) | settings
    (folder / "generation_config.json").write_text(json.dumps(generation))
    for path in original.iterdir():
        if not (folder / path.name).exists():
            (folder / path.name).symlink_to(path)
    return folder


def read_token_bytes(folder):
    alphabet = make_alphabet()
    ids = json.loads((folder / "tokenizer.json").read_text())["model"]["vocab"]
    return [bytes(alphabet[letter] for letter in token) for token in sorted(ids, key=ids.get)]


def write_whisper_cpp(folder, path, kind="F16"):
    """Writes a folder's model as whisper.cpp's converter and its quantizer would."""
    import gguf
    from safetensors.numpy import load_file

    config = json.loads((folder / "config.json").read_text())
    sizes = [config["vocab_size"]]
    for half, side in (("encoder", "source"), ("decoder", "target")):
        keys = (f"max_{side}_positions", "d_model", f"{half}_attention_heads", f"{half}_layers")
        sizes += [config[key] for key in keys]
    n_mels = config["num_mel_bins"]
    file_type = FILE_TYPES[kind] + 2000 * kind.startswith("Q")
    preprocessor = json.loads((folder / "preprocessor_config.json").read_text())
    filters = np.float32(preprocessor.get("mel_filters", np.zeros((n_mels, 201))))
    tokens = read_token_bytes(folder)

    with path.open("wb") as file:
        file.write(b"lmgg" + struct.pack("<13i", *sizes, n_mels, file_type, *filters.shape))
        file.write(filters.tobytes() + struct.pack("<i", len(tokens)))
        file.writelines(struct.pack("<i", len(token)) + token for token in tokens)
        for key, stored in load_file(folder / "model.safetensors").items():
            name = key
            for old, new in RENAMINGS.items():
                name = name.replace(old, new)
            values = stored[:, None] if re.search(r"conv\d.bias", name) else stored
            is_exact = kind == "F32" or stored.ndim == 1 or "positional" in name
            code = gguf.GGMLQuantizationType[
                "F32" if is_exact else "F16" if values.ndim == 3 else kind
            ]
            head = (values.ndim, len(name), code, *reversed(values.shape))
            file.write(struct.pack(f"<{len(head)}i", *head) + name.encode())
            file.write(gguf.quantize(values.astype(np.float32), code).tobytes())
    return path
