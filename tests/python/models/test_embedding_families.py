"""Each family of embedders beside sentence-transformers: from its folder, and from GGUF."""

import json
import re
import shutil
import sys

import numpy as np
import pytest
from common_tools import fails
from encoder_families import (
    FAMILIES,
    TEXTS,
    TWO_ROPES,
    encode,
    modules,
    oracle,
    rope,
    write_bytes,
    write_embedder,
    write_network,
)
from field_changes import attempt, list_fields, vary
from gi.repository import GGML, Gio
from model_families import convert_all, randomize, torch, transformers
from tiny_models import edit_json, write_json

pytest_plugins = ["llama_tools"]

# The keys of Nomic's own code, as its published models have them.
NOMIC = {"n_embd": 32, "n_head": 2, "n_inner": 64, "n_layer": 2, "layer_norm_epsilon": 0.01}
NOMIC |= {"n_positions": 8192, "max_trained_positions": 2048, "rotary_emb_base": 700}
NOMIC |= {"activation_function": "swiglu", "rotary_emb_fraction": 1.0}
NOMIC |= {"rotary_emb_scale_base": None}
NOMIC |= dict.fromkeys(["causal", "prenorm", "rotary_emb_interleaved", "qkv_proj_bias"], False)
NOMIC |= dict.fromkeys(["mlp_fc1_bias", "mlp_fc2_bias"], False)


def bare_matrices(width):
    return [
        modules.Dense(n_in, n_out, bias=False, activation_function=None)
        for n_in, n_out in ((width, 64), (64, width))
    ]


@pytest.fixture(scope="module")
def embedders(tmp_path_factory):
    """The folder of each family, and its vectors."""
    root = tmp_path_factory.mktemp("embedders")
    folders = {
        name: write_embedder(root / name, name, bare_matrices if name == "gemma3_text" else None)
        for name in FAMILIES
    }
    return {name: (folder, encode(folder)) for name, folder in folders.items()}


def embed(path, texts=TEXTS, **keywords):
    with GGML.EmbeddingModel.load(path) as model:
        return model.embed(texts, **keywords).numpy()


def assert_close(actual, expected, tolerance=1e-5):
    np.testing.assert_allclose(actual, expected, atol=tolerance, rtol=0)


def convert(folder, tmp_path, **properties):
    GGML.ModelConverter(folder, **properties).save(tmp_path / "model.gguf")
    return tmp_path / "model.gguf"


@pytest.mark.parametrize("family", FAMILIES)
def test_the_folder_and_our_conversion(embedders, tmp_path, family):
    folder, expected = embedders[family]
    for path in (folder, convert(folder, tmp_path)):
        assert_close(embed(path), expected)
        assert GGML.ModelLoader(path).detect_kind() == GGML.ModelKind.EMBEDDING_MODEL
        assert GGML.ModelLoader(path).estimate_memory() > 0

    quantized = embed(convert(folder, tmp_path, weight_type=GGML.DataType.Q8_0))
    assert 0.995 < (quantized * expected).sum(1).min() < 1 - 1e-6


def test_converted_by_llama_cpp(llama, embedders, tmp_path):
    # It has no MPNet, and wants a real vocabulary for XLM-RoBERTa.
    names = sorted(FAMILIES.keys() - {"mpnet", "xlm-roberta"})
    folders = {name: shutil.copytree(embedders[name][0], tmp_path / name) for name in names}
    edit_json(folders["nomic_bert"] / "config.json", **NOMIC)
    edit_json(folders["qwen3"] / "config.json", architectures=["Qwen3ForCausalLM"])
    edit_json(
        folders["embedding_gemma2_text"] / "config.json", architectures=["EmbeddingGemma2Model"]
    )
    expected = {name: embedders[name][1] for name in names}

    # Without an option it leaves the Dense modules out.
    listed = json.loads((folders["gemma3_text"] / "modules.json").read_text())
    write_json(folders["gemma3_text"] / "modules.json", [*listed[:2], listed[-1]])
    expected["gemma3_text"] = encode(folders["gemma3_text"])

    for name, path in zip(names, convert_all(llama, list(folders.values())), strict=True):
        np.testing.assert_allclose(embed(path), expected[name], atol=1e-5, err_msg=name)


@pytest.mark.parametrize(
    "family", ["distilbert", "modernbert", "nomic_bert", "gemma3_text", "embedding_gemma2_text"]
)
def test_llama_cpp_reads_our_conversion(llama, embedders, tmp_path, family):
    folder, expected = embedders[family]
    options = {"embedding": True, "n_ctx": 256, "n_threads": 1, "verbose": False}
    theirs = llama.module.Llama(str(convert(folder, tmp_path)), **options)
    vector = np.array(theirs.embed(TEXTS[1]))[: expected.shape[1]]
    theirs.close()
    assert_close(vector / np.linalg.norm(vector), expected[1], 5e-3)


def test_the_dense_matrices_of_llama_cpp(embedders, tmp_path):
    """Its converter writes them under these names, and no list of modules."""
    folder, expected = embedders["gemma3_text"]
    source = GGML.WeightFile.load(convert(folder, tmp_path))
    writer = GGML.WeightWriter.new(GGML.WeightFormat.GGUF)
    for key in source.get_metadata_keys():
        if not key.startswith("ggml_gobject."):
            writer.set_metadata_as(key, source.get_metadata(key), source.get_metadata_type(key))
    for name in source.get_tensor_names():
        writer.add_tensor(name, source.get_tensor(name))
    writer.save(tmp_path / "theirs.gguf")
    assert {"dense_2.weight", "dense_3.weight"} < set(source.get_tensor_names())
    assert_close(embed(tmp_path / "theirs.gguf"), expected)


def test_the_older_keys(embedders, tmp_path):
    folder = shutil.copytree(embedders["nomic_bert"][0], tmp_path / "nomic")
    write_json(folder / "config.json", NOMIC | {"model_type": "nomic_bert"})
    assert_close(embed(folder), embedders["nomic_bert"][1])
    for key, value in {
        "prenorm": True,
        "rotary_emb_fraction": 0.5,
        "moe_every_n_layers": 2,
    }.items():
        write_json(folder / "config.json", NOMIC | {"model_type": "nomic_bert", key: value})
        with fails(GGML.Error.UNSUPPORTED, key):
            embed(folder)

    folder = shutil.copytree(embedders["modernbert"][0], tmp_path / "modern")
    older = {"global_rope_theta": 700.0, "local_rope_theta": 30.0, "global_attn_every_n_layers": 2}
    edit_json(folder / "config.json", ["rope_parameters", "layer_types"], **older)
    for path in (folder, convert(folder, tmp_path)):
        assert_close(embed(path), encode(folder))


def test_embedding_gemma2_with_its_other_senses(tmp_path):
    """It is one part of a larger model, whose processor adds tokens around the chat template."""
    text_config = FAMILIES["embedding_gemma2_text"]
    model = transformers.AutoModel.from_config(
        transformers.AutoConfig.for_model("embedding_gemma2", text_config=text_config)
    )
    randomize(model.language_model)
    model.eval().save_pretrained(tmp_path)
    write_bytes(tmp_path)
    (tmp_path / "chat_template.jinja").write_text(
        "{% for m in messages %}{% for part in m.content %}{{ part.text }}{% endfor %}{% endfor %}"
    )
    output = {"method": "forward", "method_output_name": "last_hidden_state"}
    modalities = {"text": output, "image": output, "message": output | {"format": "structured"}}
    write_json(tmp_path / "sentence_bert_config.json", {"modality_config": modalities})
    write_json(tmp_path / "1_Pooling/config.json", {"pooling_mode": "mean"})
    paths = {"Transformer": "", "Pooling": "1_Pooling"}
    listed = [{"type": f"sentence_transformers.{n}", "path": path} for n, path in paths.items()]
    write_json(tmp_path / "modules.json", listed)

    ids = transformers.AutoTokenizer.from_pretrained(tmp_path)("ask: a cat", return_tensors="pt")
    expected = model(**ids).last_hidden_state.mean(1).detach().numpy()
    for path in (tmp_path, convert(tmp_path, tmp_path)):
        assert_close(embed(path, ["a cat"], prompt="ask: "), expected, 1e-4)


def test_a_chat_template_goes_around_each_text(tmp_path):
    write_network(tmp_path, "qwen3")
    (tmp_path / "chat_template.jinja").write_text(
        "{% for m in messages %}<|im_start|>{{ m.role + m.content | trim }}<|im_end|>{% endfor %}"
    )
    network = modules.Transformer(str(tmp_path), max_seq_length=64)
    parts = [network, modules.Pooling(32, "lasttoken")]
    oracle.SentenceTransformer(modules=parts).save(str(tmp_path), create_model_card=False)
    texts = [*TEXTS, " \n spaced \t"]
    for prompt in (None, "Find"):
        expected = encode(tmp_path, texts, prompt=prompt)
        assert_close(embed(tmp_path, texts, prompt=prompt, truncate=True), expected, 1e-4)

    (tmp_path / "chat_template.jinja").write_text("{{ messages[-1].content | upper }}")
    with fails(GGML.Error.UNSUPPORTED, "chat template does not write a single text"):
        embed(tmp_path)


def test_a_language_model_is_no_embedder(tmp_path):
    folder = write_network(tmp_path / "qwen3", "qwen3", transformers.AutoModelForCausalLM)
    for path in (folder, convert(folder, tmp_path)):
        assert GGML.ModelLoader(path).detect_kind() == GGML.ModelKind.LANGUAGE_MODEL
        with fails(GGML.Error.UNSUPPORTED, "no embedding model, but a language model"):
            embed(path)


def test_padding_in_a_text_takes_no_position(tmp_path):
    folder = write_embedder(tmp_path, "mpnet")
    texts = ["a [PAD] cat [SEP] sits"]
    assert_close(embed(folder, texts, parse_special=True), encode(folder, texts))
    assert_close(embed(folder, texts), encode(folder, ["a [ PAD ] cat [ SEP ] sits"]))


def many_modules(width):
    norm = modules.LayerNorm(20)
    torch.nn.init.normal_(norm.norm.weight)
    torch.nn.init.normal_(norm.norm.bias)
    activations = [torch.nn.GELU(), torch.nn.ReLU(), torch.nn.Sigmoid(), torch.nn.SiLU()]
    return [
        modules.Dense(width, 24),
        modules.Normalize(),
        modules.Dense(24, 20, bias=False, use_residual=True),
        modules.Dropout(),
        norm,
        *(modules.Dense(20, 20, activation_function=f, use_residual=True) for f in activations),
    ]


@pytest.fixture(scope="module")
def dense(tmp_path_factory):
    return write_embedder(tmp_path_factory.mktemp("dense"), "bert", many_modules)


def test_modules_after_the_pooling(dense, tmp_path):
    expected = encode(dense)
    for path in (dense, convert(dense, tmp_path)):
        assert GGML.EmbeddingModel.load(path).props.embedding_length == 20
        assert_close(embed(path), expected)


@pytest.mark.parametrize(
    ("changes", "code", "words"),
    [
        ({"activation_function": "torch.nn.Mish"}, GGML.Error.UNSUPPORTED, "activation_function"),
        ({"activation_function": "own.Tanh"}, GGML.Error.UNSUPPORTED, "activation_function"),
        ({"module_input_name": "token_embeddings"}, GGML.Error.UNSUPPORTED, "module_input_name"),
        ({"module_output_name": "scores"}, GGML.Error.UNSUPPORTED, "module_output_name"),
        ({"of_a_later_version": 1}, GGML.Error.UNSUPPORTED, "of_a_later_version"),
        ({"bias": False}, GGML.Error.MALFORMED, "“bias”"),
        ({"out_features": 5}, GGML.Error.MALFORMED, "linear.weight"),
        ({"use_residual": True}, GGML.Error.MALFORMED, "residual.weight"),
        (None, Gio.IOErrorEnum.NOT_FOUND, "2_Dense/model.safetensors"),
    ],
)
def test_dense_modules_that_are_refused(dense, tmp_path, changes, code, words):
    folder = shutil.copytree(dense, tmp_path / "model")
    if changes:
        edit_json(folder / "2_Dense/config.json", **changes)
    else:
        (folder / "2_Dense/model.safetensors").unlink()
    with fails(code, words):
        embed(folder)


# Other values for the fields that a mere change of number or truth would not exercise.
VALUES = {
    "hidden_act": ["relu", "mish"],
    "hidden_activation": ["silu", "relu"],
    "activation": ["relu"],
    "is_causal": [False, True],
    "rope_theta": [50.0],
    "rope_scaling": [{"rope_type": "linear", "factor": 2.0}],
    "sliding_window": [3],
}
FOR_TRAINING = "dropout|initializer|sparse_pred|(bos|eos|cls|sep)_token_id"


def list_changes(model, saved):
    fields = list_fields(model.config, sys.modules[type(model).__module__])
    common = list_fields(transformers.PreTrainedConfig)
    for field in sorted(
        fields.keys() - common.keys() | {"is_causal", "rope_theta", "rope_scaling"}
    ):
        if re.search(FOR_TRAINING, field):
            continue
        if field == "rope_parameters":
            linear = rope(90.0) | {"rope_type": "linear", "factor": 2.0}
            two = TWO_ROPES[field]
            values = [two | {key: linear} for key in two] if saved[field] == two else [linear]
        elif field == "layer_types":
            values = [["sliding_attention", "full_attention"] * (len(saved[field]) // 2)]
        else:
            values = VALUES[field] if field in VALUES else vary(saved.get(field), fields[field])
        yield from ((field, saved | {field: value}) for value in values)


@torch.no_grad()
def ask_transformers(folder, weights, ids):
    """The mean state, or None if the settings make no model of these weights."""
    try:
        config = transformers.AutoConfig.from_pretrained(folder)
        with transformers.initialization.no_init_weights():
            model = transformers.AutoModel.from_config(config, dtype=torch.float32).eval()
        model.load_state_dict(weights)
        return model(ids, return_dict=True).last_hidden_state.mean(1).numpy()
    except Exception:
        return None


@pytest.mark.parametrize("family", sorted(FAMILIES.keys() - {"bert", "xlm-roberta"}))
def test_each_field_of_the_config_class(tmp_path, family):
    folder = write_network(tmp_path / "model", family)
    write_json(folder / "1_Pooling/config.json", {"pooling_mode": "mean"})
    listed = [{"type": "sentence_transformers.models.Pooling", "path": "1_Pooling"}]
    write_json(folder / "modules.json", listed)
    model = transformers.AutoModel.from_pretrained(folder)
    ids = transformers.AutoTokenizer.from_pretrained(folder)(
        TEXTS[1], return_tensors="pt"
    ).input_ids
    original = ask_transformers(folder, model.state_dict(), ids)
    faults, n_effective = [], 0

    for field, config in list_changes(model, json.loads((folder / "config.json").read_text())):
        write_json(folder / "config.json", config)
        ours, refusal = attempt(lambda: embed(folder, TEXTS[1:2]))
        if refusal and field in refusal:
            continue
        expected = ask_transformers(folder, model.state_dict(), ids)
        if expected is None:
            continue
        if refusal or np.abs(ours - expected).max() > 1e-4:
            faults.append((field, config[field], refusal or "wrong"))
        elif np.abs(expected - original).max() > 1e-3:
            n_effective += 1
            ours, refusal = attempt(lambda: embed(convert(folder, tmp_path), TEXTS[1:2]))
            if field not in refusal if refusal else np.abs(ours - expected).max() > 1e-4:
                faults.append((field, config[field], refusal or "wrong as GGUF"))

    assert not faults
    assert n_effective >= 2
