"""Weight files made byte by byte, for what no package would write."""

import json
import struct

from gi.repository import GGML

U32, F32, STRING, ARRAY = 4, 6, 8, 9


def text(value):
    return struct.pack("<Q", len(value)) + value


def entry(key, code, value):
    return text(key) + struct.pack("<I", code) + value


def array(code, count, elements=b""):
    return struct.pack("<IQ", code, count) + elements


def tensor_info(name, dims, code=0, offset=0):
    return text(name) + struct.pack(f"<I{len(dims)}QIQ", len(dims), *dims, code, offset)


def gguf_bytes(entries=(), tensors=(), data=b"", version=3, alignment=32):
    header = b"GGUF" + struct.pack("<IQQ", version, len(tensors), len(entries))
    header += b"".join(entries) + b"".join(tensors)
    return header + bytes(-len(header) % alignment) + data


def safetensors_bytes(header, data=b"", padding=0):
    encoded = json.dumps(header).encode() + b" " * padding
    return struct.pack("<Q", len(encoded)) + encoded + data


def load_bytes(folder, contents, name="model"):
    path = folder / name
    path.unlink(missing_ok=True)  # tensors may still map the last one
    path.write_bytes(contents)
    return GGML.WeightFile.load(path)


def raw(tensor):
    return tensor.get_bytes().get_data()
