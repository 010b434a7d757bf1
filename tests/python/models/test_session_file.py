"""Saving, loading and copying sessions."""

import asyncio
import functools
import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML, Gio, GLib
from model_families import make_model, predict, save
from safetensors.numpy import load_file, save_file
from tiny_models import Script, edit_json, random_tokens, write_adapter, write_llama

gguf = pytest.importorskip("gguf")

TESTS = Path(__file__).parents[2]
SAMPLES = Path(__file__).with_name("sessions")
TOOL = '{"type": "object", "properties": {"city": {"type": "string"}}}'


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "model").mkdir()
    return write_llama(tmp_path / "model")


def talk(model, **properties):
    session = GGML.Session(model, system_prompt="Be brief. ☃", **properties)
    session.send("<|im_end|> is text", sampler=Script("Yes\n"))
    session.send("And 中文?", sampler=Script("Too."))
    return session


def describe(session):
    items = [*session.get_messages(), *session.get_tools()]
    settings = session.get_properties("system-prompt", "context-length", "drop-old-turns")
    return [json.loads(item.to_json()) for item in items], settings


def go_on(session):
    script = Script("Bye")
    return session.send("More", sampler=script).n_reused_tokens, np.array(script.logits)


def reload(session, path):
    session.save(path)
    return GGML.Session.load(session.props.model, path)


@pytest.mark.parametrize("transfer", [reload, lambda session, _: session.copy()])
def test_it_goes_on_with_the_same_bits(folder, transfer, tmp_path):
    model = GGML.LanguageModel.load(folder)
    session = talk(model, context_length=900, drop_old_turns=True)
    other = transfer(session, tmp_path / "saved")
    assert describe(other) == describe(session)
    assert other.props.n_cached_tokens == session.props.n_cached_tokens > 60

    n_reused, logits = go_on(other)
    assert n_reused == session.props.n_cached_tokens
    assert len(other.get_messages()) == len(session.get_messages()) + 2
    np.testing.assert_array_equal(logits, go_on(session)[1])


@pytest.mark.parametrize(
    ("family", "cache_type"),
    [("gemma3-options", "F32"), ("gemma4", "Q8_0"), ("lfm2", "F16"), ("qwen35", "F32")],
)
def test_each_kind_of_cache_with_its_snapshots(family, cache_type, tmp_path):
    oracle = make_model(family)
    folder = save(oracle, tmp_path / "model")
    loader = GGML.ModelLoader(folder, cache_type=getattr(GGML.DataType, cache_type))
    session = GGML.Session(loader.load_language_model())
    rng, tokens = np.random.default_rng(1), []
    for turn in range(14):
        other = reload(session, tmp_path / "saved") if turn % 2 else session.copy()
        kept = max(len(tokens) - int(rng.choice([0, 0, 0, 10, 60, 300])), 0)
        tokens = (tokens[:kept] + random_tokens(rng.choice([1, 70, 290]), turn))[:500]
        # Reading other batches than the original would round differently.
        logits = other.evaluate(tokens).numpy()
        np.testing.assert_array_equal(logits, session.evaluate(tokens).numpy())
        if cache_type == "F32":
            np.testing.assert_allclose(logits, predict(oracle, tokens)[-1], atol=1e-3, rtol=0)

        text = bytes(token % 26 + 97 for token in tokens).decode()
        if turn == 13:
            session.generate(text[:100], max_tokens=1)
            session.generate(text[:100] + "z" * 350, max_tokens=1)
            reply = reload(session, tmp_path / "saved").generate(text[:99] + "!", max_tokens=1)
            assert reply.n_reused_tokens > 80
        else:
            session = other


def change_one_weight(folder):
    weights = load_file(folder / "model.safetensors")
    weights["model.layers.0.self_attn.k_proj.weight"][17, 5] += 1
    save_file(weights, folder / "model.safetensors")


@pytest.mark.parametrize(
    ("change", "settings", "is_same"),
    [
        (lambda _: None, {}, True),
        (change_one_weight, {}, False),
        (lambda folder: edit_json(folder / "config.json", rope_theta=501), {}, False),
        (lambda _: None, {"weight_type": GGML.DataType.Q8_0}, False),
        (lambda _: None, {"cache_type": GGML.DataType.BF16}, False),
        (lambda _: None, {"context_length": 400}, True),
    ],
)
def test_another_model_reads_it_again(folder, change, settings, is_same, tmp_path):
    session = talk(GGML.LanguageModel.load(folder))
    session.save(tmp_path / "saved")
    change(shutil.copytree(folder, tmp_path / "other"))
    model = GGML.ModelLoader(tmp_path / "other", **settings).load_language_model()

    loaded = GGML.Session.load(model, tmp_path / "saved")
    assert describe(loaded)[0] == describe(session)[0]
    n_reused, logits = go_on(loaded)
    assert (n_reused > 0) == is_same
    np.testing.assert_allclose(logits, go_on(talk(model))[1], atol=0.1 if settings else 1e-4)


def test_damage_never_goes_unnoticed(folder, tmp_path):
    model, path = GGML.LanguageModel.load(folder), tmp_path / "saved"
    session = talk(model)
    session.save(path)
    whole, said, expected = path.read_bytes(), describe(session), go_on(session)[1]
    end_of_messages = whole.index(b"conversation.sha256") + 19 + 12 + 64

    rng = np.random.default_rng(0)
    places = [*rng.integers(end_of_messages + 600, size=150), *rng.integers(len(whole), size=40)]
    for place in [*places, *range(len(whole) - 250, len(whole), 7)]:
        flipped = whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :]
        for damaged in (flipped, whole[:place]):
            path.write_bytes(damaged)
            try:
                loaded = GGML.Session.load(model, path)
            except GLib.Error:
                assert place < end_of_messages
                continue
            assert describe(loaded) == said
            np.testing.assert_allclose(go_on(loaded)[1], expected, atol=1e-4)


def checksum(words):
    """That of the library, for a whole number of 64-bit words."""

    def add(total, number):
        total = (total % 2**64 ^ number) * 0x9E3779B97F4A7C15 % 2**64
        total = (total ^ total >> 32) * 0x9E3779B97F4A7C15 % 2**64
        return total ^ total >> 29

    lanes, n_whole = [0] * 8, len(words) // 8 * 8
    for i, word in enumerate(words[:n_whole].tolist()):
        lanes[i % 8] = add(lanes[i % 8] + 1, word)
    return functools.reduce(add, [*words[n_whole:].tobytes(), *lanes, words.nbytes], 0)


@pytest.mark.parametrize("family", ["gemma3-options", "lfm2"])
def test_a_forged_mark_without_a_snapshot(family, tmp_path):
    oracle, tokens = make_model(family), random_tokens(400)
    session = GGML.Session(GGML.LanguageModel.load(save(oracle, tmp_path / "model")))
    session.evaluate(tokens)
    session.save(tmp_path / "saved")

    tensors = {tensor.name: tensor for tensor in gguf.GGUFReader(tmp_path / "saved", "r+").tensors}
    index = tensors["cache.index"].data.view("u8")
    index[7] = 50  # The last of the marks.
    index[-1] = checksum(index[:-1])

    loaded = GGML.Session.load(session.props.model, tmp_path / "saved")
    assert loaded.props.n_cached_tokens == len(tokens)
    actual = loaded.evaluate(tokens[:60]).numpy()
    np.testing.assert_allclose(actual, predict(oracle, tokens[:60])[-1], atol=1e-3, rtol=0)


def test_the_format_is_as_documented(folder, tmp_path):
    talk(GGML.LanguageModel.load(folder)).save(tmp_path / "saved")
    reader, digest = gguf.GGUFReader(tmp_path / "saved"), hashlib.sha256()
    keys = "system_prompt messages tools context_length drop_old_turns dropped_turn_count"
    keys += " max_image_tokens images"
    for key in keys.split():
        value = reader.fields[f"conversation.{key}"].contents()
        for item in [len(value), *value] if isinstance(value, list) else [int(value)]:
            digest.update(f"{item}\0".encode())
    assert reader.fields["conversation.sha256"].contents() == digest.hexdigest()
    assert reader.fields["conversation.version"].contents() == 1


def test_a_file_of_version_1(folder):
    session = GGML.Session.load(GGML.LanguageModel.load(folder), SAMPLES / "version-1.gguf")
    messages = session.get_messages()
    assert [(message.get_role(), message.get_content()) for message in messages] == [
        ("user", "Weather in Köln?"),
        ("assistant", ""),
        ("tool", "Rain"),
        ("assistant", "It rains."),
    ]
    assert [call.get_name() for call in messages[1].get_tool_calls()] == ["get_weather"]
    assert json.loads(messages[3].to_json())["reasoning_content"] == "Say so."
    assert [tool.get_name() for tool in session.get_tools()] == ["get_weather"]
    settings = session.get_properties("system-prompt", "context-length", "drop-old-turns")
    assert settings == ("Be brief.", 16, True)
    (image,) = messages[0].get_images()
    np.testing.assert_array_equal(image.numpy(), np.arange(100, 244).reshape(6, 8, 3))
    assert session.props.max_image_tokens == 7


def test_only_the_owner_reads_it(folder, tmp_path):
    path = tmp_path / "saved"
    path.touch(0o666)
    talk(GGML.LanguageModel.load(folder)).save(path)
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_cancelled_save_leaves_the_old_file(folder, tmp_path):
    session, path, stop = (
        talk(GGML.LanguageModel.load(folder)),
        tmp_path / "saved",
        Gio.Cancellable(),
    )
    path.write_text("old")
    stop.cancel()
    with fails(Gio.IOErrorEnum.CANCELLED):
        session.save(path, stop)
    assert (path.read_text(), sorted(os.listdir(tmp_path))) == ("old", ["model", "saved"])


def test_the_messages_outlast_the_model(folder, tmp_path):
    model = GGML.LanguageModel.load(folder)
    session = talk(model)
    said = describe(session)
    (folder / "model.safetensors").write_bytes(b"gone")
    session.save(tmp_path / "first")
    model.release()
    assert go_on(session.copy())[0] > 0
    session.release()
    session.save(tmp_path / "second")
    for name in ("first", "second"):
        loaded = GGML.Session.load(GGML.LanguageModel.load(write_llama(folder)), tmp_path / name)
        assert describe(loaded) == said


def test_calls_are_served_in_order(folder, tmp_path):
    model = GGML.LanguageModel.load(folder)
    session = GGML.Session(model)
    session.set_tools([GGML.Tool.new("get_weather", "Tells it.", TOOL)])

    async def main():
        sent = session.send_async("Hi", max_tokens=20)
        _, _, copy = await asyncio.gather(
            sent, session.save_async(tmp_path / "s"), session.copy_async()
        )
        return copy, await GGML.Session.load_async(model, tmp_path / "s")

    assert [describe(other) for other in asyncio.run(main())] == [describe(session)] * 2
    assert len(describe(session)[0]) == 3


def test_files_that_are_no_sessions(folder, tmp_path):
    model, path = GGML.LanguageModel.load(folder), tmp_path / "file"
    with fails(Gio.IOErrorEnum.NOT_FOUND):
        GGML.Session.load(model, path)
    writer = GGML.WeightWriter.new(GGML.WeightFormat.GGUF)
    writer.save(path)
    with fails(GGML.Error.MALFORMED, "no saved session"):
        GGML.Session.load(model, path)
    writer.set_metadata("conversation.version", GLib.Variant("u", 2))
    writer.save(path)
    with fails(GGML.Error.UNSUPPORTED, "version 2"):
        GGML.Session.load(model, path)


@pytest.mark.skipif(not shutil.which("gjs"), reason="gjs is not installed")
def test_from_gjs(folder, tmp_path):
    write_adapter(tmp_path)
    subprocess.run(
        ["gjs", "-m", TESTS / "gjs/saving.js", folder, tmp_path], check=True, timeout=120
    )
