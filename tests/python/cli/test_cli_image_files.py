"""Image files that the command refuses before it loads a model."""

import numpy as np
import pytest
from cli_tools import fail

Image = pytest.importorskip("PIL.Image")


def refusal(path):
    message = fail(None, "run", "nothing.gguf", "x", "--image", path)
    if "needs GdkPixbuf" in message:
        pytest.skip("built without GdkPixbuf")
    return message


@pytest.mark.parametrize("name", ["a.jpg", "a.bmp", "a.ppm"])
def test_a_file_that_is_cut_short(tmp_path, name):
    pixels = np.random.default_rng(0).integers(0, 256, (300, 200, 3), np.uint8)
    Image.fromarray(pixels).save(path := tmp_path / name)
    assert "nothing.gguf" in refusal(path)

    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert f"{name}: " in refusal(path)


@pytest.mark.parametrize("name", ["a.bmp", "a.ppm"])
@pytest.mark.parametrize("mode", ["1", "L", "RGB"])
def test_a_plain_file_that_lacks_its_last_row(tmp_path, name, mode):
    Image.new(mode, (32, 20)).save(path := tmp_path / name)
    assert "nothing.gguf" in refusal(path)

    path.write_bytes(path.read_bytes()[:-4])
    assert f"{name}: " in refusal(path)


def test_an_unknown_format_says_what_to_do(tmp_path):
    Image.new("RGB", (99, 99)).save(path := tmp_path / "a.pdf")
    assert "Convert it to PNG or JPEG" in refusal(path)
