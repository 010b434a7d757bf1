"""Dicts for the messages of a chat template, and keywords for its options."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from ggml_gobject.calls import wrap_call
from ggml_gobject.classes import GGML, extends, introspected


def _as_image(image: Any) -> Any:
    if isinstance(image, GGML.Tensor):
        return image
    if hasattr(image, "get_rowstride"):
        size = image.get_width(), image.get_height(), image.get_rowstride()
        layout = "RGBA" if image.get_has_alpha() else "RGB"
        return GGML.Tensor.new_from_pixels(image.read_pixel_bytes(), *size, layout)

    import numpy as np

    if hasattr(image, "getexif"):
        from PIL import ImageOps

        image = ImageOps.exif_transpose(image)

    # Pillow would clip these to 8 bits, and so to nearly all white.
    mode = image.mode if hasattr(image, "getbands") else ""
    if mode in ("I", "F"):
        raise TypeError(f"A picture of mode {mode} has no known range; convert it to 8 bits")
    if mode.startswith("I;16"):
        image = (np.asarray(image) >> 8).astype("uint8")

    # As an array, a picture of Pillow's may hold the indexes of a palette, or CMYK.
    pixels = np.asarray(image.convert("RGBA") if hasattr(image, "getbands") else image)
    if pixels.dtype.kind not in "uif":
        raise TypeError(f"An image is a tensor, an array or a pixbuf, not {type(image).__name__}")
    return GGML.Tensor.from_numpy(pixels[..., None] if pixels.ndim == 2 else pixels)


def new_with_images(role: str, content: str, images: Iterable[Any]) -> GGML.ChatMessage:
    """Each image is a tensor, an array, a GdkPixbuf or a picture of Pillow's."""
    if not isinstance(images, Iterable) or len(getattr(images, "shape", "NHWC")) != 4:
        raise TypeError("Expected a list of images, not one image")
    tensors = [_as_image(image) for image in images]
    message: GGML.ChatMessage = introspected("ChatMessage").new_with_images(role, content, tensors)
    return message


def as_message(message: Any) -> Any:
    """A GGML.ChatMessage from a dict as transformers takes it."""
    if not isinstance(message, Mapping):
        return message
    if "images" in message and message.keys() <= {"role", "content", "images"}:
        return new_with_images(message["role"], message.get("content", ""), message["images"])
    fields = dict(message)
    properties = {"role": fields.pop("role")}
    if isinstance(fields.get("content"), str):
        properties["content"] = fields.pop("content")
    return GGML.ChatMessage(**properties, fields=json.dumps(fields) if fields else None)


@extends("ChatMessage")
class _ChatMessage:
    new_with_images = staticmethod(new_with_images)

    @staticmethod
    def from_dict(data: Mapping[str, Any]) -> GGML.ChatMessage:
        """Makes a message from what `to_dict()` gave, or from a dict as transformers takes it."""
        return as_message(dict(data))

    def to_dict(self: Any) -> dict[str, Any]:
        """Gives the role, the content and the further fields as plain data; images are arrays."""
        if images := [image.numpy() for image in self.get_images()]:
            return {"role": self.get_role(), "content": self.get_content(), "images": images}
        data: dict[str, Any] = json.loads(self.to_json())
        return data

    def __deepcopy__(self: Any, memo: object) -> Any:
        return self

    def __reduce__(self: Any) -> tuple[Any, ...]:
        return as_message, (self.to_dict(),)


def _arguments(
    self: Any,
    messages: Iterable[GGML.ChatMessage | Mapping[str, Any]],
    options: Any = None,
    *,
    add_generation_prompt: bool = True,
    variables: Mapping[str, Any] | None = None,
) -> tuple[Any, ...]:
    """Takes dicts or messages, and a GGML.TemplateOptions or else its properties as keywords."""
    if variables or not add_generation_prompt:
        if options is not None:
            raise TypeError("pass either options or keywords, not both")
        source = json.dumps(dict(variables or {}))
        options = GGML.TemplateOptions(
            add_generation_prompt=add_generation_prompt, variables=source
        )
    return self, [as_message(message) for message in messages], options


wrap_call("ChatTemplate", "render", _arguments)
wrap_call("ChatTemplate", "encode", _arguments)
