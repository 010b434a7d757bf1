"""Defaults and keywords for convolution, pooling, channel norms and pictures."""

from collections.abc import Callable
from typing import Any

from ggml_gobject.classes import GGML, extend, extends, introspected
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


@extends("Tensor")
class _Tensor:
    def batch_norm(
        self, mean: Any, variance: Any, weight: Any = None, bias: Any = None, epsilon: float = 1e-5
    ) -> GGML.Tensor:
        return _c.batch_norm(self, *map(as_tensor, (mean, variance, weight, bias)), epsilon)

    def group_norm(
        self, n_groups: int, weight: Any = None, bias: Any = None, epsilon: float = 1e-5
    ) -> GGML.Tensor:
        return _c.group_norm(self, n_groups, as_tensor(weight), as_tensor(bias), epsilon)

    def instance_norm(self, weight: Any = None, bias: Any = None, epsilon: float = 1e-5) -> Any:
        return _c.instance_norm(self, as_tensor(weight), as_tensor(bias), epsilon)

    def local_response_norm(
        self, size: int, alpha: float = 1e-4, beta: float = 0.75, bias: float = 1
    ) -> GGML.Tensor:
        return _c.local_response_norm(self, size, alpha, beta, bias)

    def depth_to_space(self, block: int, channels_first: bool = False) -> GGML.Tensor:
        return _c.depth_to_space(self, block, channels_first)

    def space_to_depth(self, block: int, channels_first: bool = False) -> GGML.Tensor:
        return _c.space_to_depth(self, block, channels_first)

    def resize(self, sizes: Integers, options: Any = None, **keywords: Any) -> GGML.Tensor:
        """Takes a GGML.ResizeOptions, or its properties, `scales` and `region` as keywords."""
        options = _options("ResizeOptions", options, keywords, scales=list, region=list)
        return _c.resize(self, as_integers(sizes), options)
