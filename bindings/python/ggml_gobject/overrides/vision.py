"""Defaults and keywords for convolution, pooling and pictures."""

from collections.abc import Callable
from typing import Any

from ggml_gobject.classes import GGML, extend, introspected
from ggml_gobject.operands import Integers, as_integers, as_tensor

_c = introspected("Tensor")

_WINDOW_LISTS = ("strides", "dilations", "padding", "output_padding")


def _options(class_name: str, options: Any, keywords: dict[str, Any], **lists: Any) -> Any:
    """Makes options from keywords: properties, and `lists` that have a setter and a converter."""
    if not keywords:
        return options
    if options is not None:
        raise TypeError(f"pass a GGML.{class_name} or keywords, not both")
    options = getattr(GGML, class_name)(**{k: v for k, v in keywords.items() if k not in lists})
    for name in keywords.keys() & lists.keys():
        getattr(options, f"set_{name}")(lists[name](keywords[name]))
    return options


def _window(options: Any, keywords: dict[str, Any]) -> Any:
    return _options("WindowOptions", options, keywords, **dict.fromkeys(_WINDOW_LISTS, as_integers))


def _convolution(name: str) -> Callable[..., GGML.Tensor]:
    def convolve(
        self: GGML.Tensor, weight: Any, bias: Any = None, options: Any = None, **keywords: Any
    ) -> Any:
        """Takes a GGML.WindowOptions, or its properties and lists as keywords."""
        window = _window(options, keywords)
        return getattr(_c, name)(self, as_tensor(weight), as_tensor(bias), window)

    convolve.__name__ = name
    return convolve


def _pooling(name: str) -> Callable[..., GGML.Tensor]:
    def pool(self: GGML.Tensor, window: Integers, options: Any = None, **keywords: Any) -> Any:
        """Takes a GGML.WindowOptions, or its properties and lists as keywords."""
        return getattr(_c, name)(self, as_integers(window), _window(options, keywords))

    pool.__name__ = name
    return pool


extend(
    "Tensor",
    **{name: _convolution(name) for name in ("conv", "conv_transpose")},
    **{name: _pooling(name) for name in ("max_pool", "average_pool")},
)
