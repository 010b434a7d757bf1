"""Images in generate and chat. Pillow is the oracle for their pixels."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from cli_tools import fail, on_terminal, run, run_json, run_json_lines
from fake_hub import read_folder
from gi.repository import GGML
from tiny_models import write_llama

Image = pytest.importorskip("PIL.Image")
ImageOps = pytest.importorskip("PIL.ImageOps")

pytest_plugins = ["vision_families"]

ONE_TOKEN = ["-n", 1, "--seed", 1]
ORIENTATION = 0x0112
PIXELS = np.random.default_rng(0).integers(0, 256, (9, 13, 4), np.uint8)


@pytest.fixture(autouse=True)
def image(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(PIXELS).save("a.png")
    if "GdkPixbuf" in fail(None, "run", "nothing.gguf", "x", "--image", "a.png"):
        pytest.skip("built without GdkPixbuf")


@pytest.fixture
def smolvlm(seeing):
    return seeing("smolvlm").folder


def read_images(folder):
    """The images of each message that has some."""
    messages = GGML.Session.load(GGML.LanguageModel.load(folder), "saved").get_messages()
    return [[image.numpy() for image in m.get_images()] for m in messages if m.get_images()]


def test_images_arrive_upright_and_in_order(smolvlm):
    paths = ["a.png", "grey.png"]
    Image.fromarray(PIXELS[..., 0]).save("grey.png")
    for orientation in range(1, 9):
        (exif := Image.Exif())[ORIENTATION] = orientation
        paths.append(f"{orientation}.jpg")
        Image.fromarray(PIXELS[..., :3]).save(paths[-1], exif=exif, subsampling=0)
    for name, exif.endian in (("8.tiff", "<"), ("little.png", "<"), ("big.png", ">")):
        paths.append(name)
        Image.fromarray(PIXELS[..., :3]).save(name, exif=exif)

    images = []
    for some in (paths[:6], paths[6:12], paths[12:]):
        options = [word for path in some for word in ("--image", path)]
        run("generate", smolvlm, "What?", *ONE_TOKEN, "--conversation", "saved", *options)
        images += read_images(smolvlm)[0]
        Path("saved").unlink()
    for path, actual in zip(paths, images, strict=True):
        expected = ImageOps.exif_transpose(Image.open(path))
        expected = np.asarray(
            expected.convert("RGBA" if path in ("a.png", "8.tiff") else "RGB"), float
        )
        np.testing.assert_allclose(actual, expected, atol=3 * path.endswith("jpg"), err_msg=path)


def test_the_reply_is_that_of_the_library(smolvlm):
    session = GGML.Session(GGML.LanguageModel.load(smolvlm))
    expected = session.send("What?", images=[PIXELS], max_tokens=6, temperature=0)
    options = ["-n", 6, "--temperature", 0]
    for reply in (
        run_json("run", smolvlm, "What?", "--image", "a.png", *options),
        run_json("chat", smolvlm, *options, stdin=b"/image a.png\nWhat?"),
    ):
        assert (reply["text"], reply["n_prompt_tokens"]) == (
            expected.text,
            expected.n_prompt_tokens,
        )


def test_an_image_goes_with_one_message(smolvlm):
    lines = b"/clear\na.png\n/image a.png\n/image a.png\ntwo\nthree\n/save saved"
    assert len(run_json_lines("chat", smolvlm, *ONE_TOKEN, "--image", "a.png", stdin=lines)) == 3
    assert [len(images) for images in read_images(smolvlm)] == [2]


def test_a_failed_message_says_that_its_image_is_gone(smolvlm):
    options = ["-n", 1, "--image", "a.png", "--context-length", 256]
    with on_terminal("chat", smolvlm, *options) as terminal:
        terminal.expect(b"> ")
        terminal.type(b"q7 " * 300 + b"\n")
        terminal.expect(b"The images were not sent")
        terminal.type(b"/bye\n")
        terminal.finish()


def test_what_is_no_image_is_refused(tmp_path):
    whole = (tmp_path / "a.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", 30000, 30000) + whole[24:29]
    Image.fromarray(PIXELS[..., :3]).resize((900, 900)).save("a.jpg")
    for contents, status in [
        (b"", 2),
        (b"some text", 2),
        (whole[:100], 2),
        ((tmp_path / "a.jpg").read_bytes()[:9000], 2),
        (whole[:12] + header + struct.pack(">I", zlib.crc32(header)) + whole[33:], 5),
    ]:
        (tmp_path / "bad").write_bytes(contents)
        assert "bad: " in fail(status, "run", "nothing.gguf", "x", "--image", "bad")
    assert "missing.png" in fail(3, "run", "nothing.gguf", "x", "--image", "missing.png")


def test_a_model_without_vision_says_so(tmp_path):
    write_llama(tmp_path)
    assert "cannot see" in fail(4, "generate", tmp_path, "x", "--image", "a.png")
    assert "cannot see" in fail(4, "chat", tmp_path, stdin=b"/image a.png")


def test_from_a_folder_to_a_download_that_sees(smolvlm, hub, tmp_path):
    def ask(model, *options):
        options = ["--image", "a.png", "-n", 6, "--temperature", 0, *options]
        return run_json("run", model, "What?", *options)["tokens"]

    (tmp_path / "out").mkdir()
    tower = Path(run_json("quantize", smolvlm, "out/m-F32.gguf", "--type", "F32")["mmproj"])
    hub.publish("org/gguf", read_folder("out"))
    hub.publish("org/folder", read_folder(smolvlm))
    assert ask("hf:org/gguf") == ask("hf:org/folder") == ask(smolvlm)
    assert [row["has_vision"] for row in run_json_lines("list")] == [True, True]
    assert b"language model with vision" in run("inspect", "out").stdout

    tower.rename("tower")
    assert not run_json("inspect", "out")["has_vision"]
    assert "mmproj" in fail(None, "chat", "out", "--image", "a.png")
    assert ask("out", "--mmproj", "tower") == ask(smolvlm)

    (tmp_path / "mmproj-new.gguf").write_text("mine")
    assert "--force" in fail(6, "quantize", smolvlm, "new")
    assert run_json("quantize", smolvlm, "new", "--text-only")["mmproj"] is None
    assert (tmp_path / "mmproj-new.gguf").read_text() == "mine"
