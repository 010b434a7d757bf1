"""Paths and keywords for embedding models and classifiers."""

import operator
from collections.abc import Iterable
from typing import Any, TypedDict, Unpack

from ggml_gobject.calls import from_path, only_self, wrap_call
from ggml_gobject.classes import GGML, Releasable, expose, extends


class TextKeywords(TypedDict, total=False):
    options: GGML.TextOptions | None
    prompt_name: str | None
    prompt: str | None
    embedding_length: int | None
    truncate: bool | None
    parse_special: bool | None
    priority: int | None


def _options(options: Any = None, **keywords: Any) -> Any:
    if unknown := keywords.keys() - TextKeywords.__optional_keys__:
        raise TypeError(f"Unexpected keyword argument {unknown.pop()!r}")
    given = {name: value for name, value in keywords.items() if value is not None}
    if given and options is not None:
        raise TypeError("Give either options or keywords, not both")
    # PyGObject would cut off a fraction.
    for name in given.keys() & {"embedding_length", "priority"}:
        given[name] = operator.index(given[name])
    return GGML.TextOptions(**given) if given else options


def _as_text(text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"Expected a str, not {type(text).__name__}")
    return text


def _as_list(items: Iterable[Any]) -> list[Any]:
    if isinstance(items, str):
        raise TypeError("Expected a sequence of texts; put a single one in a list")
    return list(items)


def _as_texts(texts: Iterable[str]) -> list[str]:
    return [_as_text(text) for text in _as_list(texts)]


def _embed(self: Any, texts: Iterable[str], **keywords: Unpack[TextKeywords]) -> tuple[Any, ...]:
    """Takes any sequence of texts, and the properties of a GGML.TextOptions as keywords."""
    return self, _as_texts(texts), _options(**keywords)


def _prepare_plan(self: Any, text: str) -> tuple[Any, ...]:
    """The plan that embeds this text alone."""
    return self, _as_text(text)


def _split(
    self: Any,
    text: str,
    max_tokens: int | None = None,
    *,
    overlap: int | None = None,
    **keywords: Unpack[TextKeywords],
) -> tuple[Any, ...]:
    """The offsets are indices into `text`. Takes the keywords that the pieces will be used with."""
    limits = operator.index(max_tokens or 0), -1 if overlap is None else operator.index(overlap)
    return self, _as_text(text), *limits, _options(**keywords), GGML.TextUnit.CHARACTER


def _classify(
    self: Any, texts: Iterable[str] | Iterable[tuple[str, str]], **keywords: Unpack[TextKeywords]
) -> tuple[Any, ...]:
    """Takes texts or pairs of texts, and the properties of a GGML.TextOptions as keywords."""
    items = _as_list(texts)
    if not items or not isinstance(items[0], tuple | list):
        return self, _as_texts(items), None, _options(**keywords)

    if not all(isinstance(item, tuple | list) and len(item) == 2 for item in items):
        raise TypeError("Expected either texts or pairs of texts")
    firsts, seconds = zip(*items, strict=True)
    return self, _as_texts(firsts), _as_texts(seconds), _options(**keywords)


def _classify_pairs(
    self: Any, texts: Iterable[str], others: Iterable[str], **keywords: Unpack[TextKeywords]
) -> tuple[Any, ...]:
    """Takes the first and the second text of each pair as two sequences."""
    firsts, seconds = _as_texts(texts), _as_texts(others)
    if firsts and not seconds:  # which PyGObject would pass as no list at all
        raise ValueError("There are no second texts to pair the first with")
    return self, firsts, seconds, _options(**keywords)


def _rank(
    self: Any, query: str, texts: Iterable[str], **keywords: Unpack[TextKeywords]
) -> tuple[Any, ...]:
    """Takes any sequence of texts, and the properties of a GGML.TextOptions as keywords."""
    return self, _as_text(query), _as_texts(texts), _options(**keywords)


def _find_spans(self: Any, text: str, **keywords: Unpack[TextKeywords]) -> tuple[Any, ...]:
    """The offsets are indices into `text`."""
    return self, _as_text(text), _options(**keywords), GGML.TextUnit.CHARACTER


@extends("Classification")
class _Classification:
    @property
    def scores(self: Any) -> dict[str, float]:
        """The score of each label, the best first."""
        pairs = zip(self.get_labels(), self.get_scores(), strict=True)
        ranked: dict[str, float] = {}
        for label, score in sorted(pairs, key=lambda pair: -pair[1]):
            ranked.setdefault(label, score)
        return ranked


expose("Classification", "label", "score", "logits")
expose("LabeledSpan", "label", "score")
expose("TextClassifier", "labels", "finds_spans")

for _name in ("EmbeddingModel", "TextClassifier"):
    extends(_name)(Releasable)
    wrap_call(_name, "load", from_path)
    wrap_call(_name, "split", _split)
wrap_call("EmbeddingModel", "embed", _embed, "embed_full")
wrap_call("EmbeddingModel", "prepare_plan", _prepare_plan)
wrap_call("TextClassifier", "classify", _classify, "classify_pairs")
wrap_call("TextClassifier", "classify_pairs", _classify_pairs)
wrap_call("TextClassifier", "rank", _rank)
wrap_call("TextClassifier", "find_spans", _find_spans)
for _name in ("detect_kind", "load_embedding_model", "load_text_classifier"):
    wrap_call("ModelLoader", _name, only_self)
