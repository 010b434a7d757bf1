"""DLPack in both directions, by way of NumPy."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import _ggml_gobject
from ggml_gobject import arrays
from ggml_gobject.classes import GGML, extends

if TYPE_CHECKING:
    from numpy.typing import NDArray

_CPU = (1, 0)


class _Producer:
    """Shows NumPy a producer's bfloat16 as uint16."""

    def __init__(self, source: Any) -> None:
        self._source = source
        self.is_bfloat16 = False

    def __dlpack_device__(self) -> Any:
        return self._source.__dlpack_device__()

    def __dlpack__(self, **options: Any) -> Any:
        capsule = self._source.__dlpack__(**options)
        self.is_bfloat16 = _ggml_gobject.relabel_bfloat16(capsule, False)
        return capsule


def _export(array: NDArray[Any], max_version: tuple[int, int] | None, copy: bool) -> Any:
    try:
        return array.__dlpack__(max_version=max_version, copy=copy)
    except TypeError:
        # NumPy before 2.1 knows only the first protocol, which consumers still take.
        return (array.copy() if copy else array).__dlpack__()


@extends("Tensor")
class _Tensor:
    @staticmethod
    def from_dlpack(source: Any, *, copy: bool | None = True) -> GGML.Tensor:
        """A constant with the values of any object that has `__dlpack__`. float64 becomes F32.

        With `copy=False` the tensor shares the memory, if that is contiguous and of a tensor type,
        and the caller promises not to write to it.
        """
        import numpy as np

        if not hasattr(source, "__dlpack__"):
            raise TypeError(f"Expected an object with __dlpack__, not {type(source).__name__}")
        producer: Any = _Producer(source)
        array = np.from_dlpack(producer)
        if producer.is_bfloat16:
            return arrays.from_bits(
                GGML.DataType.BF16, np.asarray(array, order="C"), copy is not False
            )
        return arrays.from_numpy(array, copy is not False)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CPU

    def __dlpack__(
        self: GGML.Tensor,
        *,
        stream: None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Shares a result's memory, and gives a copy of anything else. Quantized values become F32.

        A constant is never shared, since PyTorch ignores the flag that marks data as read-only.
        """
        import numpy as np

        if stream is not None:
            raise ValueError("A tensor is on the CPU, which has no streams")
        if dl_device is not None and tuple(dl_device) != _CPU:
            raise BufferError("A tensor can be exported to the CPU only")

        is_bfloat16 = self.get_data_type() == GGML.DataType.BF16
        has_values = self.get_operation() == "constant"
        array: NDArray[Any]
        if is_bfloat16:
            memory = _ggml_gobject.peek(self if has_values else self.evaluate())
            array = np.ndarray(self.shape, "uint16", memory)
        else:
            array = self.numpy()
        is_quantized = GGML.data_type_get_block_n_elements(self.get_data_type()) > 1
        if copy is False and (is_quantized or not has_values or not array.flags.writeable):
            raise BufferError("Only a result is exported without a copy; numpy() shares a constant")

        capsule = _export(array, max_version, bool(copy) or not array.flags.writeable)
        if is_bfloat16:
            _ggml_gobject.relabel_bfloat16(capsule, True)
        return capsule
