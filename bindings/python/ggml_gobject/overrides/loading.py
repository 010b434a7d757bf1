"""Paths for the classes that load from a file or a model folder."""

from ggml_gobject.calls import from_path, wrap_call
from ggml_gobject.classes import Releasable, extends


@extends("WeightFile")
class _WeightFile(Releasable):
    pass


wrap_call("WeightFile", "load", from_path)
wrap_call("Tokenizer", "load", from_path)
