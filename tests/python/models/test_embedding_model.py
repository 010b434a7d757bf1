"""BERT against transformers and llama.cpp, with each pooling."""

import asyncio
import shutil

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML, Gio
from model_families import convert_all, randomize, torch, transformers
from tiny_models import edit_json, write_json

pytest_plugins = ["llama_tools"]

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["A cat sits.", "", "Crème brûlée, 中文 and 😀", "word " * 30, "The [SEP] stays text", "Hi"]
POOLINGS = {
    "mean_tokens": lambda x: x.mean(0),
    "cls_token": lambda x: x[0],
    "lasttoken": lambda x: x[-1],
    "max_tokens": lambda x: x.max(0),
    "mean_sqrt_len_tokens": lambda x: x.sum(0) / len(x) ** 0.5,
}


@torch.no_grad()
def get_states(folder, texts, **options):
    model = transformers.AutoModel.from_pretrained(folder).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, split_special_tokens=True)
    encoded = [tokenizer(text, return_tensors="pt", **options) for text in texts]
    return [model(**inputs).last_hidden_state[0].numpy() for inputs in encoded]


def normalized_means(states):
    means = np.array([x.mean(0) for x in states])
    return means / np.linalg.norm(means, axis=1, keepdims=True)


def assert_close(tensor, expected, tolerance=1e-4):
    np.testing.assert_allclose(tensor.numpy(), expected, atol=tolerance, rtol=0)


@pytest.fixture(scope="module")
def tiny(hub_model, tmp_path_factory):
    """A random BERT with MiniLM's tokenizer and modules."""
    folder = tmp_path_factory.mktemp("bert")
    shutil.copytree(hub_model(MINILM), folder, dirs_exist_ok=True)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    config = transformers.BertConfig(
        num_hidden_layers=2, max_position_embeddings=64, layer_norm_eps=0.01, **sizes
    )
    randomize(transformers.BertModel(config)).save_pretrained(folder)
    edit_json(folder / "sentence_bert_config.json", max_seq_length=48)
    return folder


@pytest.fixture(scope="module")
def states(tiny):
    return get_states(tiny, TEXTS)


@pytest.fixture
def folder(tiny, tmp_path):
    return shutil.copytree(tiny, tmp_path / "bert")


@pytest.fixture
def model(tiny):
    return GGML.EmbeddingModel.load(tiny)


def test_minilm(hub_model):
    model = GGML.EmbeddingModel.load(hub_model(MINILM))
    assert (model.props.embedding_length, model.props.context_length) == (384, 256)
    assert_close(model.embed(TEXTS), normalized_means(get_states(hub_model(MINILM), TEXTS)), 1e-5)


def test_converted_and_quantized_by_llama_cpp(llama, tiny, states, tmp_path):
    (path,) = convert_all(llama, [tiny])
    assert_close(GGML.EmbeddingModel.load(path).embed(TEXTS), normalized_means(states))

    path = llama.quantize_file(path, tmp_path / "q4_0.gguf", "Q4_0")
    theirs = llama.module.Llama(str(path), embedding=True, n_ctx=64, n_threads=1, verbose=False)
    texts = [TEXTS[0], TEXTS[3]]
    expected = [theirs.embed(text, normalize=True) for text in texts]
    theirs.close()
    assert_close(GGML.EmbeddingModel.load(path).embed(texts), expected, 0.01)


@pytest.mark.parametrize("pooling", POOLINGS)
def test_poolings(folder, states, pooling):
    write_json(folder / "1_Pooling/config.json", {f"pooling_mode_{pooling}": True})
    module = {"type": "sentence_transformers.models.Pooling", "path": "1_Pooling"}
    write_json(folder / "modules.json", [module])
    expected = [POOLINGS[pooling](x) for x in states]
    assert_close(GGML.EmbeddingModel.load(folder).embed(TEXTS), expected)


def test_the_newer_spelling_of_a_pooling(folder, states):
    write_json(folder / "1_Pooling/config.json", {"pooling_mode": "cls"})
    expected = normalized_means([x[:1] for x in states])
    assert_close(GGML.EmbeddingModel.load(folder).embed(TEXTS), expected)


def test_a_plain_bert_gives_means(folder, states):
    (folder / "modules.json").unlink()
    assert_close(GGML.EmbeddingModel.load(folder).embed(TEXTS), [x.mean(0) for x in states])


def test_what_cannot_be_pooled_is_refused(folder):
    write_json(folder / "modules.json", [{"type": "sentence_transformers.models.CNN"}])
    with fails(GGML.Error.UNSUPPORTED, "CNN"):
        GGML.EmbeddingModel.load(folder)
    with fails(GGML.Error.UNSUPPORTED, "load it as an embedding model"):
        GGML.LanguageModel.load(folder)


def test_a_batch_equals_its_texts_alone(model):
    texts = [f"{i} " + "word " * (i * 7 % 40) for i in range(90)]
    fractions = []
    model.connect("progress", lambda _, fraction: fractions.append(fraction))
    batch = asyncio.run(model.embed_async(texts))
    assert len(fractions) > 2
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1
    assert_close(batch, [model.embed([text]).numpy()[0] for text in texts], 1e-6)
    assert model.embed([]).shape == (0, 32)


def test_too_long_a_text(model, tiny):
    texts = ["word " * 46, "many other words " * 40]
    with fails(GGML.Error.CONTEXT_FULL, "Text 1 has 122 tokens.* 48"):
        model.embed(texts)
    model.props.truncate = True
    expected = get_states(tiny, texts, truncation=True, max_length=48)
    assert_close(model.embed(texts), normalized_means(expected))


def test_cancelling_and_releasing(model, states):
    cancellable = Gio.Cancellable()
    model.connect("progress", lambda *_: cancellable.cancel())
    with fails(Gio.IOErrorEnum.CANCELLED):
        model.embed(TEXTS * 40, cancellable)
    assert_close(model.embed(TEXTS), normalized_means(states))

    model.release()
    for unusable in (model, GGML.EmbeddingModel()):
        with fails(GGML.Error.INVALID_OBJECT):
            unusable.embed(TEXTS)
    with pytest.raises(TypeError, match="list"):
        model.embed("one text")


def test_the_estimate_counts_the_weights_and_an_unmapped_copy(tiny):
    mapped, unmapped = (GGML.ModelLoader(tiny, unmapped=u).estimate_memory() for u in (False, True))
    size = (tiny / "model.safetensors").stat().st_size
    assert mapped > size
    # The header and the pooler are not loaded.
    assert 0.8 * size < unmapped - mapped <= size
