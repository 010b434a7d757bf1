"""What a session does with images. test_vision*.py compare the models with transformers."""

import io
import pickle
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML
from PIL import Image
from reply_tools import describe, gather
from tiny_models import VOCABULARY_SIZE, Script, write_llama
from vision_families import make_picture, seeing  # noqa: F401 (a fixture)

PICTURE = make_picture(40, 56)
OPTIONS = {"max_tokens": 6, "greedy": True, "log_probabilities": True}


@pytest.fixture(scope="module", params=["smolvlm", "qwen35", "gemma3"])
def model(request, seeing):  # noqa: F811
    return GGML.LanguageModel.load(seeing(request.param).folder)


def ask(model, *images, text="What is it?", **settings):
    return GGML.Session(model, **settings).send(text, images=images, **OPTIONS)


def test_a_later_turn_reads_only_its_own_tokens(model):
    session = GGML.Session(model)
    first = session.send("Say what this picture shows.", images=[PICTURE], sampler=Script("A cat"))
    assert session.send("Why?", **OPTIONS).n_reused_tokens >= first.n_prompt_tokens


def test_another_image_is_never_taken_for_it(model):
    nearly = PICTURE.copy()
    nearly[-1, -1] ^= 255
    session = GGML.Session(model)
    for picture in (PICTURE, nearly, PICTURE.reshape(56, 40, 3), PICTURE):
        session.set_messages([])
        reply = session.send("What is it?", images=[picture], **OPTIONS)
        expected = ask(model, picture)
        assert reply.n_reused_tokens < 12
        np.testing.assert_allclose(reply.log_probabilities, expected.log_probabilities, atol=1e-4)


def test_changes_of_a_few_bits_do_not_cancel_in_the_checksum(model):
    """These did when it had one product for each word."""
    twin = PICTURE.copy()
    twin.reshape(-1)[[7, 64 + 4, 64 + 7]] ^= np.uint8([0x80, 0x04, 0x80])
    session = GGML.Session(model)
    for picture in (PICTURE, twin):
        session.set_messages([])
        assert session.send("What is it?", images=[picture], **OPTIONS).n_reused_tokens < 12


def test_an_image_is_encoded_once(model, capfd, monkeypatch):
    """Each encoding makes a plan that has attention, but no tokens."""
    ask(model, PICTURE)
    monkeypatch.setenv("GGML_GOBJECT_DEBUG", "plan")
    session = GGML.Session(model, system_prompt="One")

    def count_encodings(*images):
        session.send("Hm?", images=images, sampler=Script("A cat"))
        plans = capfd.readouterr().err.split("nodes:")
        return sum(" attention " in plan and "embed_tokens" not in plan for plan in plans)

    assert count_encodings(PICTURE, PICTURE.copy()) == 1
    assert count_encodings() == 0
    session.props.system_prompt = "Another"
    assert count_encodings(PICTURE) == 0
    session.set_messages(
        [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hi"}]
    )
    assert count_encodings(PICTURE) == 0
    assert count_encodings(PICTURE[::-1]) == 1


def test_an_image_whose_tokens_are_read_again(model):
    session = GGML.Session(model, system_prompt="One")
    session.send("Hm?", images=[PICTURE], sampler=Script("A cat"))
    session.props.system_prompt = "Another"
    reply = session.send("Why?", **OPTIONS)

    fresh = GGML.Session(model, system_prompt="Another")
    fresh.set_messages(session.get_messages()[:2])
    expected = fresh.send("Why?", **OPTIONS)
    np.testing.assert_allclose(reply.log_probabilities, expected.log_probabilities, atol=1e-4)


def test_the_same_pixels_in_any_form(model):
    expected = describe(ask(model, PICTURE))
    padded = np.pad(PICTURE[..., ::-1], [(0, 0), (0, 3), (0, 1)], constant_values=255)
    downloaded = GGML.Tensor.new_from_pixels(padded.tobytes(), 56, 40, 59 * 4, "BGRa")
    for image in (downloaded, Image.fromarray(PICTURE), np.asfortranarray(PICTURE)):
        assert describe(ask(model, image)) == expected

    palette = Image.fromarray(PICTURE).quantize(9)
    assert describe(ask(model, palette)) == describe(ask(model, np.array(palette.convert("RGB"))))


def test_a_photo_of_pillow_is_turned_upright():
    (exif := Image.Exif())[0x0112] = 6  # It was taken with the camera on its side.
    Image.fromarray(PICTURE).save(file := io.BytesIO(), "PNG", exif=exif)
    [image] = GGML.ChatMessage.new_with_images("user", "", [Image.open(file)]).get_images()
    np.testing.assert_array_equal(image.numpy()[..., :3], np.rot90(PICTURE, -1))


@pytest.mark.parametrize("kind", ["image", "image_url"])
def test_an_image_among_the_parts_of_the_content_is_refused(model, kind):
    session = GGML.Session(model)
    parts = [{"type": "text", "text": "Look."}, {"type": kind, "url": "cat.png"}]
    session.set_messages([{"role": "user", "content": parts}])
    with fails(GGML.Error.UNSUPPORTED, f"“{kind}”.*“images”"):
        session.send("What is it?", **OPTIONS)


def test_a_message_keeps_its_pixels(model):
    array = PICTURE.copy()
    tensor = GGML.Tensor.from_numpy(array)
    messages = [
        GGML.ChatMessage.new_with_images("user", "What is it?", [x]) for x in (array, tensor)
    ]
    array[:] = 0
    tensor.release()
    for message in [*messages, pickle.loads(pickle.dumps(messages[0]))]:
        message.get_images()[0].release()
        reply = GGML.Session(model).send_message(message, **OPTIONS)
        assert describe(reply) == describe(ask(model, PICTURE))
    with fails(GGML.Error.UNSUPPORTED, "images"):
        messages[0].to_json()


def test_a_placeholder_stands_for_no_image_in_any_text(model):
    tokenizer = model.get_tokenizer()
    specials = list(range(VOCABULARY_SIZE, VOCABULARY_SIZE + 5))
    spelled = "".join(tokenizer.id_to_token(token) for token in specials)
    plain, session = ask(model, PICTURE, text="x"), GGML.Session(model)
    reply = session.send(spelled, images=[PICTURE], sampler=Script([65, *specials]))
    assert reply.n_prompt_tokens == plain.n_prompt_tokens - 1 + len(spelled)
    assert session.send("Go on", **OPTIONS).n_generated_tokens > 0


def test_saving_and_copying(model, tmp_path):
    session = GGML.Session(model, max_image_tokens=60)
    session.send(
        "Say what these pictures show.", images=[PICTURE, PICTURE[..., :1]], sampler=Script("Two")
    )
    session.save(tmp_path / "saved")
    others = [session.copy(), GGML.Session.load(model, tmp_path / "saved")]
    expected = session.send("Why?", **OPTIONS)
    for other in others:
        reply = other.send("Why?", **OPTIONS)
        assert (describe(reply), reply.n_reused_tokens) == (
            describe(expected),
            expected.n_reused_tokens,
        )
        np.testing.assert_array_equal(other.get_messages()[0].get_images()[0].numpy(), PICTURE)

    whole = (tmp_path / "saved").read_bytes()
    (tmp_path / "cut").write_bytes(whole[:-3000])
    assert len(GGML.Session.load(model, tmp_path / "cut").get_messages()[0].get_images()) == 2
    (tmp_path / "damaged").write_bytes(whole.replace(PICTURE[0].tobytes(), bytes(56 * 3)))
    with fails(GGML.Error.MALFORMED, "image.0.0"):
        GGML.Session.load(model, tmp_path / "damaged")


def test_replies_about_images_share_batches(model):
    images = [[PICTURE], [], [make_picture(90, 30), PICTURE], []]
    options = OPTIONS | {"max_tokens": 40}
    replies = gather(GGML.Session(model).send_async("Hm?", images=i, **options) for i in images)
    for reply, shown in zip(replies, images, strict=True):
        alone = GGML.Session(model, speculate=False).send("Hm?", images=shown, **options)
        assert describe(reply) == describe(alone)


def test_old_turns_go_with_their_images(model):
    length = ask(model, PICTURE, max_image_tokens=30).n_prompt_tokens * 5 // 2
    session = GGML.Session(model, context_length=length, drop_old_turns=True, max_image_tokens=30)
    for seed in range(4):
        picture = make_picture(40, 56, seed=seed)
        reply = session.send("What is it?", images=[picture], sampler=Script("A"))
    assert reply.n_dropped_turns > 0

    with fails(GGML.Error.CONTEXT_FULL, "max-image-tokens"):
        session.send("And these?", images=[PICTURE] * 40)
    assert len(session.get_messages()) == 8


def test_what_is_no_image(model):
    session = GGML.Session(model)
    for shape in [(4, 4, 2), (0, 4, 3), (1, 4, 4, 3), (9,)]:
        with fails(GGML.Error.SHAPE, "An image must be"):
            session.send("Hm?", images=[np.zeros(shape, np.uint8)])
    with fails(GGML.Error.SHAPE, "An image must be"):
        session.send("Hm?", images=[PICTURE / 255])
    with fails(GGML.Error.OUT_OF_RANGE, "from 0 to 1"):
        session.send("Hm?", images=[np.float32(PICTURE.transpose(2, 0, 1))])
    for images in (PICTURE, Image.fromarray(PICTURE), ["cat.png"], "cat.png"):
        with pytest.raises(TypeError, match="[aA]n image|of images"):
            session.send("Hm?", images=images)
    assert session.get_messages() == []


@pytest.mark.skipif(not shutil.which("gjs"), reason="gjs is not installed")
def test_from_gjs(seeing):  # noqa: F811
    script = Path(__file__).parents[2] / "gjs/images.js"
    subprocess.run(["gjs", "-m", script, seeing("smolvlm").folder], check=True, timeout=120)


def test_a_model_without_vision_says_so(tmp_path):
    model = GGML.LanguageModel.load(write_llama(tmp_path))
    assert not model.has_vision
    with fails(GGML.Error.UNSUPPORTED, "vision|see"):
        ask(model, PICTURE)


@pytest.mark.parametrize(
    ("content", "text", "with_image"),
    [
        ("{% for p in m.content %}{{ p.text or '<image>' }}{% endfor %}", "Hi", "<image>Hi"),
        ("{{ m.content }}{# image #}", "Hi", None),
    ],
)
def test_templates_get_content_in_the_form_that_they_take(content, text, with_image):
    template = GGML.ChatTemplate.new("{% for m in messages %}" + content + "{% endfor %}", None)
    message = {"role": "user", "content": "Hi"}
    assert template.render([message]) == text
    if with_image:
        assert template.render([message | {"images": [PICTURE]}]) == with_image
    else:
        with fails(GGML.Error.UNSUPPORTED, "no place for images"):
            template.render([message | {"images": [PICTURE]}])
