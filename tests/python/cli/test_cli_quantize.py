"""Converted files, as this library and llama.cpp read them, against transformers and tokenizers."""

import asyncio
import shutil

import numpy as np
import pytest
from cli_tools import fail, run, run_json
from common_tools import fails, relative_error
from gi.repository import GGML, Gio, GLib
from model_families import (
    FAMILIES,
    UNLIKE_LLAMA_CPP,
    make_model,
    predict,
    randomize,
    save,
    torch,
    transformers,
)
from tiny_models import (
    END,
    EOS,
    TEMPLATE,
    edit_json,
    get_each_logits,
    random_tokens,
    safetensors_numpy,
    write_json,
    write_llama,
)
from tokenizer_families import FAMILIES as TOKENIZERS
from tokenizer_families import corpus, tokenizers, train

gguf = pytest.importorskip("gguf")
pytest_plugins = ["llama_tools"]

TOKENS = random_tokens(24)
REFUSED = {
    "gpt2-options": "activation_function",
    "gemma3-options": "query_pre_attn_scalar",
    "qwen3-moe-options": "mlp_only_layers",
    "lfm2-options": "conv_bias",
    "lfm3-options": "use_attention_gate",
    "granite-hybrid-options": "mamba_conv_bias",
    "glm-options": "rope_interleave",
    "qwen35-options": "linear_value_head_dim",
}


def quantize(source, target, kind):
    assert (
        run_json("quantize", source, target, "--type", kind, "-f")["file_bytes"]
        == target.stat().st_size
    )
    return target


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_gives_the_logits_of_transformers(llama, family, tmp_path):
    reference = make_model(family)
    folder = save(reference, tmp_path / "model")
    if family in REFUSED:
        assert REFUSED[family] in fail(4, "quantize", folder, tmp_path / "out.gguf")
        assert list(tmp_path.iterdir()) == [folder]
        return

    path = quantize(folder, tmp_path / "out.gguf", "F32")
    model = GGML.LanguageModel.load(path)
    assert model.props.max_context_length == (12 if family in ("mistral", "qwen2-window") else 512)
    tokens = TOKENS[: model.props.max_context_length]
    expected = predict(reference, tokens)
    np.testing.assert_allclose(get_each_logits(model, tokens), expected, atol=1e-3, rtol=0)
    # llama.cpp looks GELU up in a table of half floats.
    bound = 0.02 if family in ("gpt2", "phi2") or "gemma" in family else 1e-3
    if family not in UNLIKE_LLAMA_CPP:
        np.testing.assert_allclose(llama.logits(path, tokens), expected, atol=bound, rtol=0)

    assert model.get_tokenizer().dup_chat_template() == TEMPLATE
    assert {END, EOS} <= set(model.get_tokenizer().get_end_ids())


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    """A Llama whose rows fill every type's blocks, and its logits."""
    reference = make_model("llama")
    return save(reference, tmp_path_factory.mktemp("wide")), predict(reference, TOKENS)


@pytest.mark.parametrize(
    ("kind", "bound"),
    {
        "F16": 0.005,
        "BF16": 0.03,
        "Q8_0": 0.05,
        "Q6_K": 0.1,
        "Q5_0": 0.2,
        "Q4_K": 0.3,
        "Q4_0": 0.35,
    }.items(),
)
def test_each_type(llama, wide, kind, bound, tmp_path):
    folder, expected = wide
    path = quantize(folder, tmp_path / "out.gguf", kind.lower())
    types = {t.name: t.tensor_type.name for t in gguf.GGUFReader(path).tensors}
    assert (types["blk.1.attn_q.weight"], types["blk.1.attn_norm.weight"]) == (kind, "F32")
    assert types["output.weight"] == ("Q6_K" if kind[:2] in ("Q4", "Q5") else kind)
    assert relative_error(get_each_logits(GGML.LanguageModel.load(path), TOKENS), expected) < bound
    assert relative_error(llama.logits(path, TOKENS), expected) < bound

    # The way through a GGUF file ends at the same bytes.
    other = quantize(folder, tmp_path / "other.gguf", "F32")
    is_identical = quantize(other, tmp_path / "again.gguf", kind).read_bytes() == path.read_bytes()
    assert is_identical


def test_short_rows_and_quantized_sources(tmp_path):
    path = quantize(write_llama(tmp_path), tmp_path / "small.gguf", "Q4_K")
    before = {t.name: t for t in gguf.GGUFReader(path).tensors}
    assert before["blk.0.ffn_down.weight"].tensor_type.name == "Q5_0"
    assert before["token_embd.weight"].tensor_type.name == "Q8_0"

    for tensor in gguf.GGUFReader(quantize(path, tmp_path / "wide.gguf", "F32")).tensors:
        source = before.pop(tensor.name)
        np.testing.assert_array_equal(tensor.data, gguf.dequantize(source.data, source.tensor_type))
    assert not before


def read_files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_no_source_is_replaced(tmp_path):
    folder = save(make_model("qwen3"), tmp_path / "model", max_shard_size="100KB")
    (single := tmp_path / "single").mkdir()
    whole = quantize(write_llama(single), single / "model.gguf", "F32")
    source = GGML.WeightFile.load(whole)
    writer = GGML.WeightWriter(format=GGML.WeightFormat.GGUF, split_size=100_000)
    writer.copy_metadata(source)
    for name in source.get_tensor_names():
        writer.add_tensor(name, source.get_tensor(name))
    writer.save(tmp_path / "split.gguf")
    first, *_, last = sorted(tmp_path.glob("split-*.gguf"))

    # As in the hub's cache, where a model's files are links to others.
    (folder / "tokenizer.json").rename(tmp_path / "blob")
    (folder / "tokenizer.json").symlink_to(tmp_path / "blob")
    (tmp_path / "soft.gguf").symlink_to(single / "model.safetensors")
    (tmp_path / "hard.gguf").hardlink_to(single / "model.safetensors")
    (tmp_path / "alias").symlink_to(single)

    before = read_files(tmp_path)
    for model, target in [
        (single, single / "model.safetensors"),
        (single, tmp_path / "alias" / "model.safetensors"),
        (single, tmp_path / "soft.gguf"),
        (single, tmp_path / "hard.gguf"),
        (single / "model.safetensors", single / "config.json"),
        (folder, max(folder.glob("*.safetensors"))),
        (folder, folder / "model.safetensors.index.json"),
        (folder, tmp_path / "blob"),
        (whole, whole),
        (first, last),
    ]:
        with fails(GGML.Error.INVALID_ARGUMENT, "own files"):
            GGML.ModelConverter(model, GGML.DataType.Q8_0).save(target)
    assert "own files" in fail(2, "quantize", single, single / "model.safetensors", "-f")
    is_unchanged = read_files(tmp_path) == before
    assert is_unchanged

    # An earlier result beside the sources is none of them.
    assert quantize(single, whole, "Q8_0").stat().st_size < len(before[whole])


def test_generation_settings_are_kept(tmp_path):
    settings = {"do_sample": True, "temperature": 0.25, "top_k": 7, "top_p": 0.5}
    edit_json(write_llama(tmp_path) / "generation_config.json", **settings)
    fields = gguf.GGUFReader(quantize(tmp_path, tmp_path / "out.gguf", "F32")).fields
    kept = [fields[f"general.sampling.{key}"].contents() for key in ("temp", "top_k", "top_p")]
    assert kept == [0.25, 7, 0.5]


def write_with_tokenizer(folder, tokenizer):
    """A Llama whose embeddings have more rows than the tokenizer has tokens."""
    weights = safetensors_numpy.load_file(write_llama(folder) / "model.safetensors")
    weights["model.embed_tokens.weight"] = np.ones((tokenizer.get_vocab_size() + 3, 64), np.float32)
    safetensors_numpy.save_file(weights, folder / "model.safetensors")
    tokenizer.save(str(folder / "tokenizer.json"))
    for name in ("tokenizer_config.json", "generation_config.json"):
        write_json(folder / name, {})
    return folder


def check_tokens(llama, path, tokenizer, texts, plain_texts):
    ours = GGML.Tokenizer.load(path)
    theirs = llama.module.Llama(str(path), vocab_only=True, verbose=False)
    for text in texts:
        assert ours.encode(text, add_special=True) == tokenizer.encode(text).ids, text
    for text in plain_texts:
        assert theirs.tokenize(text.encode()) == tokenizer.encode(text).ids, text
    theirs.close()


# llama.cpp has no NFC and its own idea of white space, so it gets texts that need neither.
PLAIN = ["the quick brown fox, don't 1234567", "Hello  World\n\ncafé 中文 😀 a.b/c?d=e"]


@pytest.mark.parametrize("family", TOKENIZERS)
def test_each_tokenizer_gives_the_same_tokens(llama, family, tmp_path):
    tokenizer = train(family)
    path = quantize(write_with_tokenizer(tmp_path, tokenizer), tmp_path / "out.gguf", "F16")
    texts = [text.replace("▁", "") for text in corpus(100)]
    check_tokens(llama, path, tokenizer, texts, PLAIN)


def test_a_tokenizer_without_a_name_in_gguf_is_refused(tmp_path):
    tokenizer = train("gpt-2")
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=True)
    write_with_tokenizer(tmp_path, tokenizer)
    assert "pre-tokenizer" in fail(4, "quantize", tmp_path, tmp_path / "out.gguf")


def test_a_real_model_answers_in_both(llama, hub_model, tmp_path):
    folder = hub_model("HuggingFaceTB/SmolLM2-135M-Instruct")
    path = quantize(folder, tmp_path / "out.gguf", "Q8_0")
    tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    check_tokens(llama, path, tokenizer, corpus(50), PLAIN)

    question = "What is the capital of France?"
    answer = "The capital of France is Paris."
    assert (
        run("generate", path, "--chat", question, "--temperature", 0, "-n", 7).stdout.decode()
        == answer + "\n"
    )
    theirs = llama.module.Llama(str(path), n_ctx=64, n_threads=1, n_threads_batch=1, verbose=False)
    reply = theirs.create_chat_completion(
        [{"role": "user", "content": question}], temperature=0, max_tokens=7
    )
    theirs.close()
    assert reply["choices"][0]["message"]["content"] == answer


def test_an_embedding_model(llama, hub_model, tmp_path):
    folder = shutil.copytree(hub_model("sentence-transformers/all-MiniLM-L6-v2"), tmp_path / "bert")
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    reference = randomize(
        transformers.BertModel(transformers.BertConfig(num_hidden_layers=2, **sizes))
    )
    reference.save_pretrained(folder)
    tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    with torch.no_grad():
        ids = torch.tensor([tokenizer.encode(PLAIN[1]).ids])
        mean = reference(ids).last_hidden_state[0].mean(0).numpy()
    expected = mean / np.linalg.norm(mean)

    path = quantize(folder, tmp_path / "out.gguf", "F32")
    np.testing.assert_allclose(run_json("embed", path, PLAIN[1])["embedding"], expected, atol=1e-4)
    theirs = llama.module.Llama(
        str(path), embedding=True, n_threads=1, n_threads_batch=1, verbose=False
    )
    np.testing.assert_allclose(theirs.embed(PLAIN[1], normalize=True), expected, atol=2e-3)
    theirs.close()

    edit_json(
        folder / "1_Pooling/config.json",
        pooling_mode_mean_tokens=False,
        pooling_mode_max_tokens=True,
    )
    assert "pooling" in fail(4, "quantize", folder, path, "--force")


def test_the_converter_from_python(wide, tmp_path):
    converter = GGML.ModelConverter(wide[0])
    fractions = []
    converter.connect("progress", lambda _, fraction: fractions.append(fraction))

    async def convert():
        await converter.save_async(tmp_path / "out.gguf")

    asyncio.run(convert())
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)
    assert {t.tensor_type.name for t in gguf.GGUFReader(tmp_path / "out.gguf").tensors} == {"F32"}

    cancellable = Gio.Cancellable()
    cancellable.cancel()
    with pytest.raises(GLib.Error) as raised:
        converter.save(tmp_path / "cancelled.gguf", cancellable)
    assert raised.value.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)
    for unusable in (GGML.ModelConverter(), GGML.ModelConverter(wide[0], GGML.DataType.Q2_K)):
        with fails(GGML.Error.INVALID_ARGUMENT):
            unusable.save(tmp_path / "refused.gguf")
    assert [path.name for path in tmp_path.iterdir()] == ["out.gguf"]
