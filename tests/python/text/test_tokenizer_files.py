"""The files around a tokenizer, bad files, and the object's life."""

import asyncio
import gc
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML, Gio, GLib
from tokenizer_families import corpus, tokenizers, train, write_gguf

Error = GGML.Error


def write(folder, family="smollm", change=None, **files):
    document = json.loads(train(family).to_str())
    if change is not None:
        change(document)
    for name, content in {"tokenizer": document, **files}.items():
        (folder / f"{name}.json").write_text(json.dumps(content))
    return folder


def assert_fails(code, cause, call, *arguments):
    with fails(code, cause):
        call(*arguments)


@pytest.fixture
def tokenizer(tmp_path):
    return GGML.Tokenizer.load(write(tmp_path))


def test_roles_and_end_tokens(tmp_path):
    config = {"bos_token": {"content": "<|im_start|>"}, "eos_token": "<|im_end|>"}
    folder = write(
        tmp_path,
        tokenizer_config=config | {"unk_token": None},
        special_tokens_map={"pad_token": "<|endoftext|>"},
        generation_config={"eos_token_id": [5, 6, 10**9]},
        config={"text_config": {"eos_token_id": 7}, "unk_token_id": 3},
    )
    ours, find = GGML.Tokenizer.load(folder), train("smollm").token_to_id
    assert ours.props.bos_id == find("<|im_start|>")
    assert ours.props.eos_id == find("<|im_end|>")
    assert ours.props.pad_id == find("<|endoftext|>")
    assert (ours.props.unknown_id, ours.props.add_bos) == (-1, False)
    assert set(ours.get_end_ids()) == {5, 6, 7, find("<|im_end|>"), find("<|endoftext|>")}
    assert [ours.is_end(i) for i in (-1, 4, 5)] == [False, False, True]
    assert ours.is_special(find("<|im_end|>"))
    assert not ours.is_special(find("<tool_call>"))


def test_tokens_that_only_the_config_adds(tmp_path):
    size = train("smollm").get_vocab_size()
    late = {str(size + 2): {"content": "<late>", "special": True}}
    ours = GGML.Tokenizer.load(write(tmp_path, tokenizer_config={"added_tokens_decoder": late}))
    assert ours.encode("<late>", parse_special=True) == [size + 2]
    assert ours.decode([size, size + 2]) == "<late>"


def test_an_added_token_with_a_taken_id(tmp_path):
    folder = write(tmp_path, change=lambda document: document["added_tokens"][1].update(id=7))
    theirs = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    text = "<|im_start|>(<|im_end|><tool_call>"
    assert GGML.Tokenizer.load(folder).encode(text, parse_special=True) == theirs.encode(text).ids


def test_chat_template_spellings(tmp_path):
    def template(**files):
        return GGML.Tokenizer.load(write(tmp_path, **files)).props.chat_template

    named = [{"name": "tool_use", "template": "b"}, {"name": "default", "template": "c"}]
    assert template() is None
    assert template(chat_template={"chat_template": "z"}) == "z"
    assert template(tokenizer_config={"chat_template": "a"}) == "a"
    assert template(tokenizer_config={"chat_template": named}) == "c"
    (tmp_path / "chat_template.jinja").write_text("é\n", "utf-8-sig")
    assert template() == "é\n"


def test_gguf_folder_with_roles(tmp_path):
    keys = {"eos_token_id": 2, "eot_token_id": 9, "add_bos_token": False, "add_eos_token": True}
    write_gguf("llama-2", tmp_path / "model.gguf", chat_template="t", **keys)
    ours = GGML.Tokenizer.load(tmp_path)
    assert (ours.props.chat_template, ours.props.add_bos) == ("t", False)
    assert sorted(ours.get_end_ids()) == [2, 9]
    assert ours.encode("", add_special=True) == [2]


@pytest.mark.parametrize("family, key", [("llama-bpe", "pre"), ("llama-2", "scores")])
def test_gguf_without_an_optional_key(family, key, tmp_path):
    ours = GGML.Tokenizer.load(write_gguf(family, tmp_path / "a.gguf", **{key: None}))
    text = " ".join(corpus(30))
    assert ours.encode(text, add_special=True) == train(family).encode(text).ids


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_older_spellings_as_an_editor_saves_them(encoding, tmp_path):
    document = json.loads(train("gpt-2").to_str())
    document["model"]["merges"] = [" ".join(pair) for pair in document["model"]["merges"]]
    del document["model"]["type"]
    path = tmp_path / "renamed.json"
    path.write_text(json.dumps(document, indent="\t", ensure_ascii=False), encoding, newline="\r\n")
    text = " ".join(corpus(30))
    assert GGML.Tokenizer.load(path).encode(text) == train("gpt-2").encode(text).ids


def split_by(regex):
    return {"pre_tokenizer": {"type": "Split", "pattern": {"Regex": regex}}}


@pytest.mark.parametrize(
    "changes, code, cause",
    [
        ({"model": None}, Error.MALFORMED, "no model"),
        ({"model": {"type": "WordLevel"}}, Error.UNSUPPORTED, "WordLevel"),
        ({"normalizer": {"type": "Nmt"}}, Error.UNSUPPORTED, "Nmt"),
        ({"normalizer": {"type": "Replace"}}, Error.MALFORMED, "pattern"),
        ({"pre_tokenizer": {"type": "UnicodeScripts"}}, Error.UNSUPPORTED, "UnicodeScripts"),
        ({"decoder": {"type": "CTC"}}, Error.UNSUPPORTED, "CTC"),
        ({"post_processor": {"type": "BertProcessing"}}, Error.MALFORMED, "post-processor"),
        ({"vocab": {"a": 0, "b": 0}}, Error.MALFORMED, "Two tokens"),
        ({"added_tokens": [{"id": 2**40, "content": "<a>"}]}, Error.LIMIT, "4194304 tokens"),
        ({"added_tokens": [{"id": 5000, "content": "a" * 2000}]}, Error.LIMIT, "1024 bytes"),
        ({"merges": [["a", "no such"]]}, Error.MALFORMED, "no such"),
        ({"merges": ["ab"]}, Error.MALFORMED, "no pair"),
        ({"vocab": {"a": -1, "b": 1}}, Error.MALFORMED, "no valid id"),
        ({"end_of_word_suffix": "</w>"}, Error.UNSUPPORTED, "end_of_word_suffix"),
        ({"dropout": 0.1}, Error.UNSUPPORTED, "dropout"),
        ({"added_tokens": [{"id": 5000}]}, Error.MALFORMED, "no content"),
        ({"merges": [["a", 1]]}, Error.MALFORMED, "no pair"),
        ({"merges": None}, Error.MALFORMED, "no merges"),
        ({"vocab": None}, Error.MALFORMED, "has no"),
        ({"post_processor": {"type": "Other"}}, Error.UNSUPPORTED, "Other"),
        (split_by("(?i:é)"), Error.UNSUPPORTED, "beyond ASCII"),
        (split_by("[a&&b]"), Error.UNSUPPORTED, "intersection"),
        (split_by("a{3,2}"), Error.UNSUPPORTED, "invalid count"),
        (split_by(r"\q"), Error.UNSUPPORTED, "unknown escape"),
        (split_by("(ab)+"), Error.UNSUPPORTED, "repeated group"),
        (split_by(r"\p{Han}"), Error.UNSUPPORTED, "property"),
        (split_by("(?<=a)b"), Error.UNSUPPORTED, "lookbehind"),
        (split_by("a*"), Error.UNSUPPORTED, "empty matches"),
        (split_by("[a"), Error.UNSUPPORTED, "unfinished"),
        (split_by("(" * 1000), Error.UNSUPPORTED, "nested"),
    ],
)
def test_bad_json(changes, code, cause, tmp_path):
    def change(document):
        (document if changes.keys() <= document.keys() else document["model"]).update(changes)

    folder = write(tmp_path, change=change)
    assert_fails(code, f"tokenizer.json: .*{cause}", GGML.Tokenizer.load, folder)


@pytest.mark.parametrize(
    "family, changes, code, cause",
    [
        ("gpt-2", {"model": None}, Error.NOT_FOUND, "no tokenizer"),
        ("gpt-2", {"model": "rwkv"}, Error.UNSUPPORTED, "rwkv"),
        ("gpt-2", {"pre": "other"}, Error.UNSUPPORTED, "other"),
        ("gpt-2", {"metaspace.prepend_scheme": "first"}, Error.UNSUPPORTED, "prepend_scheme"),
        ("gpt-2", {"add_bos_token": "yes"}, Error.MALFORMED, "add_bos_token"),
        ("gpt-2", {"merges": None}, Error.MALFORMED, "merges"),
        ("gpt-2", {"tokens": [1, 2]}, Error.MALFORMED, "tokens"),
        ("gpt-2", {"token_type": [1]}, Error.MALFORMED, "token_type is shorter"),
        ("llama-2", {"scores": [1.0]}, Error.MALFORMED, "scores is shorter"),
        ("bert", {"unknown_token_id": 10**6}, Error.MALFORMED, "unknown token"),
    ],
)
def test_bad_gguf(family, changes, code, cause, tmp_path):
    path = write_gguf(family, tmp_path / "a.gguf", **changes)
    assert_fails(code, f"a.gguf: .*{cause}", GGML.Tokenizer.load, path)


@pytest.mark.parametrize(
    "name, content, code, cause",
    [
        ("README.md", "", Gio.IOErrorEnum.NOT_FOUND, "has no tokenizer.json"),
        ("tekken.json", "x", Error.UNSUPPORTED, "tekken.json"),
        ("tokenizer.json", "", Error.MALFORMED, "empty"),
        ("tokenizer.json", '{"model": {\n"vocab"', Error.MALFORMED, "line 2.*truncated"),
        ("tokenizer.json", "version https://git-lfs.github.com/spec/v1", Error.MALFORMED, "LFS"),
        ("tokenizer.json", "<!DOCTYPE html>", Error.MALFORMED, "HTML"),
    ],
)
def test_bad_folder(name, content, code, cause, tmp_path):
    (tmp_path / name).write_text(content)
    assert_fails(code, cause, GGML.Tokenizer.load, tmp_path)


def test_bad_arguments(tokenizer):
    size = tokenizer.props.vocabulary_size
    for call in (lambda i: tokenizer.decode([i]), tokenizer.id_to_token, tokenizer.get_token_bytes):
        assert_fails(Error.OUT_OF_RANGE, "id -1", call, -1)
        assert_fails(Error.OUT_OF_RANGE, f"id {size}", call, size)
    broken = GLib.Bytes.new(b"ab\xff")
    assert_fails(Error.INVALID_ARGUMENT, "byte 2", tokenizer.encode_bytes, broken, 0, None)
    assert_fails(Error.LIMIT, "64 MiB", tokenizer.encode, "a" * (2**26 + 1))
    assert tokenizer.token_to_id("no such") == -1
    assert tokenizer.decode(np.array(tokenizer.encode("né"))) == "né"
    with pytest.raises(TypeError):
        tokenizer.decode([1.5])


def test_bare_and_released(tokenizer):
    with tokenizer:
        assert tokenizer.get_byte_size() > 0
    tokenizer.release()
    for empty in (tokenizer, GGML.Tokenizer()):
        assert_fails(Error.INVALID_OBJECT, "released", empty.encode, "a")
        assert_fails(Error.INVALID_OBJECT, "released", empty.decode, [])
        assert_fails(Error.INVALID_OBJECT, "released", asyncio.run, empty.encode_async("a"))
        assert (empty.props.vocabulary_size, empty.props.eos_id, empty.get_end_ids()) == (0, -1, [])


def test_memory_is_counted_while_it_lives(tmp_path):
    write(tmp_path)
    gc.collect()
    before = GGML.get_allocated_bytes()
    tokenizer = GGML.Tokenizer.load(tmp_path)
    assert GGML.get_allocated_bytes() - before == tokenizer.get_byte_size() > 100_000
    tokenizer.release()
    for make in (lambda t: GGML.ChatTemplate.new(t, None), lambda t: GGML.ChatMessage(content=t)):
        made = make("a" * 100_000)
        assert GGML.get_allocated_bytes() - before >= 100_000
        del made
        assert GGML.get_allocated_bytes() == before


def test_async_outlives_release(tmp_path):
    text = " ".join(corpus()) + "<|im_end|>"

    async def encode():
        ours = await GGML.Tokenizer.load_async(write(tmp_path))
        task = asyncio.create_task(ours.encode_async(text, parse_special=True))
        await asyncio.sleep(0)
        ours.release()
        return await task

    assert asyncio.run(encode()) == train("smollm").encode(text).ids


def test_cancel(tokenizer, tmp_path):
    cancellable = Gio.Cancellable()
    cancelled = Gio.IOErrorEnum.CANCELLED

    async def cancel_midway():
        asyncio.get_running_loop().call_later(0.02, cancellable.cancel)
        await tokenizer.encode_async("the" * 10**7, cancellable)

    assert_fails(cancelled, None, asyncio.run, cancel_midway())
    assert_fails(cancelled, None, tokenizer.encode, "", cancellable)
    assert_fails(cancelled, None, tokenizer.decode, [], cancellable)
    assert_fails(cancelled, None, GGML.Tokenizer.load, tmp_path, cancellable)
    assert tokenizer.encode("the") == train("smollm").encode("the").ids


def test_threads_share_one_tokenizer(tokenizer):
    texts = [" ".join(corpus(200, seed=seed)) for seed in range(8)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(tokenizer.encode, texts))
    assert results == [train("smollm").encode(text).ids for text in texts]
