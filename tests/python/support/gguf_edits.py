"""Rewrites GGUF files with the gguf package."""

import numpy as np
import pytest

gguf = pytest.importorskip("gguf")


class Contents:
    """`keys` are plain values by name, and `tensors` are arrays. An array of bytes has a type in
    `kinds`, as its name or as GGUF's number for a type of one byte."""

    def __init__(self, path):
        reader = gguf.GGUFReader(path)
        fields = reader.fields.items()
        self.keys = {key: field.contents() for key, field in fields if key[:5] != "GGUF."}
        self.tensors = {tensor.name: np.array(tensor.data) for tensor in reader.tensors}
        self.kinds = {}

    def rename_keys(self, old, new):
        self.keys = {key.replace(old, new): value for key, value in self.keys.items()}

    def rename_tensors(self, old, new):
        self.tensors = {name.replace(old, new): value for name, value in self.tensors.items()}

    def drop_keys(self, *parts):
        self.keys = {k: v for k, v in self.keys.items() if not any(part in k for part in parts)}

    def write(self, path):
        keys = dict(self.keys)
        writer = gguf.GGUFWriter(path, keys.pop("general.architecture"))
        for key, value in keys.items():
            kind = gguf.GGUFValueType.get_type(value)
            writer.add_key_value(key, value, kind.UINT32 if kind == kind.INT32 else kind)
        for name, array in self.tensors.items():
            kind = self.kinds.get(name)
            if isinstance(kind, str):
                writer.add_tensor(name, array, raw_dtype=gguf.GGMLQuantizationType[kind])
            else:
                writer.add_tensor(name, array.view("i1") if kind else array, raw_dtype=kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        return path


def read_types(path):
    return {tensor.name: tensor.tensor_type.name for tensor in gguf.GGUFReader(path).tensors}
