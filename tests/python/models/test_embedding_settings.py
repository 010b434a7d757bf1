"""Each setting that sentence-transformers acts on is obeyed, or refused by name."""

import inspect
import json
import shutil

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML, GLib
from model_families import randomize, transformers
from tiny_models import edit_json, write_json

oracle = pytest.importorskip("sentence_transformers")
modules = pytest.importorskip("sentence_transformers.sentence_transformer.modules")

LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZΟΔΣοδσς:"
TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *LETTERS, *(f"##{c}" for c in LETTERS)]
TEXTS = ["A Cat sits", "", "ΟΔΟΣ", "The quick brown fox jumps over the lazy dog " * 3]
LIMIT, POSITIONS = 24, 40

TRANSFORMER = "sentence_bert_config.json"
POOLING = "1_Pooling/config.json"
NORMALIZE = "2_Normalize/config.json"
MODEL = "config_sentence_transformers.json"
TOKENIZER = "tokenizer_config.json"

PROMPT = {"prompts": {"query": "Ask: ", "other": "b"}, "default_prompt_name": "query"}
TEXT = {"method": "forward", "method_output_name": "last_hidden_state"}
OLD_FLAGS = inspect.getmodule(modules.Pooling)._LEGACY_POOLING_MODE_KWARGS


class Refused:
    """Marks a value that we may refuse. All others must be obeyed."""

    def __init__(self, value):
        self.value = value

    def __repr__(self):
        return f"refused {self.value}"


def options(**changes):
    return [{}, {"trust_remote_code": True}, Refused(changes)]


VALUES = {
    TRANSFORMER: {
        "max_seq_length": [9, 32, None],
        "do_lower_case": [True],
        "transformer_task": [Refused("fill-mask")],
        "module_output_name": [Refused("sentence_embedding")],
        "modality_config": [
            Refused({"text": TEXT | {"method_output_name": ["hidden_states", 0]}}),
            Refused({"text": TEXT, "message": TEXT}),
        ],
        "model_kwargs": options(dtype="bfloat16"),
        "model_args": [Refused({"dtype": "bfloat16"})],
        "processor_kwargs": options(model_max_length=5),
        "tokenizer_args": [Refused({"do_lower_case": True})],
        "config_kwargs": options(layer_norm_eps=1),
        "config_args": [Refused({"layer_norm_eps": 1})],
        "processing_kwargs": [{}, Refused({"text": {"max_length": 5}})],
        "backend": ["onnx"],
        "unpad_inputs": [False],
        "query_length": [None, Refused(5)],
        "document_length": [Refused(5)],
        "query_expansion": [Refused({"length": 5})],
        "tokenizer_name_or_path": [Refused("elsewhere")],
        "of_a_later_version": [Refused(1)],
    },
    POOLING: {
        "embedding_dimension": [3],
        "word_embedding_dimension": [3],
        "pooling_mode": [*modules.Pooling.POOLING_MODES, ["max"], ["lasttoken", "max", "cls"]],
        "include_prompt": [False],
        "of_a_later_version": [Refused(1)],
        **{flag: [mode != "mean"] for flag, mode in OLD_FLAGS.items()},
    },
    NORMALIZE: {
        "module_input_name": [Refused("token_embeddings")],
        "module_output_name": [None, Refused("other")],
    },
    MODEL: {
        "__version__": [{"sentence_transformers": "2.0.0"}],
        "model_type": [Refused("CrossEncoder"), Refused("SparseEncoder"), Refused("Other")],
        "prompts": [{"query": None}, {"query": "Joined"}, {"query": "[MASK] a [SEP]"}, {}],
        "default_prompt_name": [None, "other", "document", Refused("missing")],
        "similarity_fn_name": ["dot"],
        "truncate_dim": [5, 1000, None, Refused(-1)],
    },
    TOKENIZER: {
        "model_max_length": [7, 10**30, None],
        "max_len": [7],
        "truncation_side": ["left", Refused("middle")],
    },
}
# The keys whose effect depends on others that only one of the layouts has.
ALSO_OLD = {*OLD_FLAGS, *VALUES[TOKENIZER], "max_seq_length", "pooling_mode", "default_prompt_name"}
CASES = [
    (layout, name, key, value)
    for name, fields in VALUES.items()
    for key, values in fields.items()
    for value in values
    for layout in ["new", "old"][: 1 + (key in ALSO_OLD)]
]


@pytest.fixture(scope="module")
def layouts(tmp_path_factory):
    """A random, cased BERT as sentence-transformers saves it now, and as version 2 did."""
    root = tmp_path_factory.mktemp("embedders")
    plain, new, old = root / "plain", root / "new", root / "old"
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = transformers.BertConfig(
        vocab_size=len(TOKENS), num_hidden_layers=1, max_position_embeddings=POSITIONS, **sizes
    )
    randomize(transformers.BertModel(config)).save_pretrained(plain)
    vocabulary = {token: i for i, token in enumerate(TOKENS)}
    transformers.BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(plain)

    network = modules.Transformer(str(plain), max_seq_length=LIMIT)
    parts = [network, modules.Pooling(16), modules.Normalize()]
    oracle.SentenceTransformer(modules=parts, **PROMPT).save(str(new), create_model_card=False)

    shutil.copytree(new, old)
    shutil.rmtree(old / "2_Normalize")
    listed = json.loads((new / "modules.json").read_text())
    for module in listed:
        module["type"] = "sentence_transformers.models." + module["type"].rpartition(".")[2]
    write_json(old / "modules.json", listed)
    write_json(old / TRANSFORMER, {"max_seq_length": LIMIT, "do_lower_case": False})
    write_json(old / POOLING, {"word_embedding_dimension": 16, "pooling_mode_mean_tokens": True})
    edit_json(old / TOKENIZER, without=["model_max_length"])
    edit_json(old / MODEL, without=["model_type"])
    return {"plain": plain, "new": new, "old": old}


@pytest.fixture
def folder(layouts, tmp_path):
    return shutil.copytree(layouts["new"], tmp_path / "model")


def embed(path, texts=TEXTS):
    model = GGML.EmbeddingModel.load(path)
    model.props.truncate = True
    vectors = model.embed(texts).numpy()
    assert vectors.shape == (len(texts), model.props.embedding_length)
    return vectors


def assert_agrees(folder, path=None, texts=TEXTS):
    expected = oracle.SentenceTransformer(str(folder), device="cpu").encode(texts)
    np.testing.assert_allclose(embed(path or folder, texts), expected, atol=2e-5, rtol=1e-5)


def convert(folder):
    path = folder.parent / "model.gguf"
    GGML.ModelConverter(folder).save(path)
    return path


def test_every_field_of_the_oracle_has_values(layouts):
    classes = {TRANSFORMER: modules.Transformer, POOLING: modules.Pooling}
    for name, module in (classes | {NORMALIZE: modules.Normalize}).items():
        fields = {*inspect.signature(module).parameters, *module.config_keys}
        assert fields - {"model_name_or_path"} <= set(VALUES[name])
    model = oracle.SentenceTransformer(str(layouts["new"]), truncate_dim=3)
    assert set(model._get_model_config()) <= set(VALUES[MODEL])


@pytest.mark.parametrize(("layout", "name", "key", "value"), CASES, ids=str)
def test_each_field(layouts, tmp_path, layout, name, key, value):
    folder = shutil.copytree(layouts[layout], tmp_path / "model")
    if not (folder / name).exists():
        write_json(folder / name, {})
    without = ["embedding_dimension"] if key == "word_embedding_dimension" else []
    edit_json(folder / name, without, **{key: getattr(value, "value", value)})

    if isinstance(value, Refused):
        with pytest.raises(GLib.Error, match=key):
            GGML.EmbeddingModel.load(folder)
    else:
        assert_agrees(folder)


@pytest.mark.parametrize("layout", ["plain", "new", "old"])
def test_the_length_limit(layouts, layout):
    model = GGML.EmbeddingModel.load(layouts[layout])
    assert model.props.context_length == (POSITIONS if layout == "plain" else LIMIT)
    assert_agrees(layouts[layout])


@pytest.mark.parametrize("prompt", ["Ask: ", "Joined", "a [SEP]"])
def test_each_pooling_without_the_prompt(folder, prompt):
    edit_json(folder / MODEL, prompts={"query": prompt})
    edit_json(folder / POOLING, include_prompt=False, pooling_mode=modules.Pooling.POOLING_MODES)
    assert_agrees(folder)


def test_only_the_prompt_may_hold_special_tokens(folder):
    edit_json(folder / MODEL, prompts={"query": "[MASK]"})
    spelled, spaced = embed(folder, ["[SEP]", "[ SEP ]"])
    np.testing.assert_array_equal(spelled, spaced)


def test_prompts_that_are_too_many_or_no_text(folder):
    edit_json(folder / MODEL, prompts=dict.fromkeys(map(str, range(4097)), "a"))
    with fails(GGML.Error.LIMIT, "4096 prompts"):
        GGML.EmbeddingModel.load(folder)
    for prompts in ({"query": 1}, {"query": "a\0b"}, ["a"]):
        edit_json(folder / MODEL, prompts=prompts)
        with fails(GGML.Error.MALFORMED, "“prompts”"):
            GGML.EmbeddingModel.load(folder)


def test_the_older_flags_join_their_vectors(folder):
    edit_json(folder / POOLING, ["pooling_mode"], **dict.fromkeys(reversed(OLD_FLAGS), True))
    assert_agrees(folder)


def test_the_first_name_of_the_transformers_file(layouts, tmp_path):
    folder = shutil.copytree(layouts["old"], tmp_path / "model")
    (folder / TRANSFORMER).rename(folder / "sentence_xlm-roberta_config.json")
    assert_agrees(folder)


def test_without_modules_no_other_file_counts(layouts, tmp_path):
    folder = shutil.copytree(layouts["old"], tmp_path / "model")
    (folder / "modules.json").unlink()
    assert_agrees(folder)
    edit_json(folder / "config.json", architectures=["BertForCausalLM"])
    assert_agrees(folder)


def test_the_side_that_tokenizer_json_cuts(folder):
    truncation = {"direction": "Left", "max_length": 3, "strategy": "LongestFirst", "stride": 0}
    edit_json(folder / "tokenizer.json", truncation=truncation)
    edit_json(folder / TOKENIZER, without=["truncation_side"])
    assert_agrees(folder)


def test_a_huge_text_keeps_its_end_if_the_model_cuts_left(folder):
    edit_json(folder / TOKENIZER, truncation_side="left")
    for padding in ("", "a"):
        huge, short = embed(folder, ["ο " * 400_000 + padding + " " + TEXTS[3], TEXTS[3]])
        np.testing.assert_array_equal(huge, short)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda listed: [listed[0], listed[2], listed[1]], None),
        (lambda listed: listed[:2], None),
        (lambda listed: listed[:1], "no Pooling"),
        (lambda listed: [listed[0] | {"type": "own_code.Transformer"}, *listed[1:]], "own_code"),
        (lambda listed: [listed[0] | {"path": "0_Transformer"}, *listed[1:]], "0_Transformer"),
        (lambda listed: [listed[0], listed[1] | {"path": "../1_Pooling"}], "“path”"),
        (lambda listed: [listed[0], listed[1] | {"path": "gone"}], "gone/config.json"),
        (lambda listed: {"modules": listed}, "no JSON array"),
    ],
)
def test_lists_of_modules(folder, change, words):
    write_json(folder / "modules.json", change(json.loads((folder / "modules.json").read_text())))
    if words is None:
        assert_agrees(folder)
    else:
        with pytest.raises(GLib.Error, match=words):
            GGML.EmbeddingModel.load(folder)


@pytest.mark.parametrize(
    ("task", "words"),
    [
        ("SequenceClassification", "cross-encoder"),
        ("TokenClassification", "token classifier"),
        ("QuestionAnswering", "answers"),
    ],
)
def test_a_classifier_says_what_it_is(layouts, tmp_path, task, words):
    folder = shutil.copytree(layouts["plain"], tmp_path / "model")
    config = transformers.BertConfig.from_pretrained(folder)
    getattr(transformers, f"BertFor{task}")(config).save_pretrained(folder)
    with fails(GGML.Error.UNSUPPORTED, f"no embedding model.*{words}"):
        GGML.EmbeddingModel.load(folder)


def test_a_classifiers_head_counts_unless_modules_declare_an_embedder(folder):
    config = transformers.BertConfig.from_pretrained(folder)
    randomize(transformers.BertForSequenceClassification(config)).save_pretrained(folder)
    assert_agrees(folder)

    (folder / "modules.json").unlink()
    edit_json(folder / "config.json", without=["architectures"])
    with fails(GGML.Error.UNSUPPORTED, "cross-encoder.*tensor “classifier"):
        GGML.EmbeddingModel.load(folder)


def test_a_saved_cross_encoder_says_what_it_is(layouts, tmp_path):
    oracle.CrossEncoder(str(layouts["plain"])).save(str(tmp_path), create_model_card=False)
    with fails(GGML.Error.UNSUPPORTED, "no embedding model.*cross-encoder"):
        GGML.EmbeddingModel.load(tmp_path)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {POOLING: {"include_prompt": False, "pooling_mode": "cls"}, MODEL: {"truncate_dim": 5}},
        {TRANSFORMER: {"do_lower_case": True}, TOKENIZER: {"truncation_side": "left"}},
        {"modules.json": None},
    ],
)
def test_conversion_keeps_the_settings(folder, changes):
    for name, values in changes.items():
        edit_json(folder / name, **values) if values else (folder / name).unlink()
    assert_agrees(folder, convert(folder))


@pytest.mark.parametrize("mode", ["weightedmean", ["mean", "cls"]])
def test_conversion_refuses_other_poolings(folder, mode):
    edit_json(folder / POOLING, pooling_mode=mode)
    with fails(GGML.Error.UNSUPPORTED, "pooling"):
        convert(folder)


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("bert.pooling_type", GLib.Variant("u", 4), "cross-encoder"),
        ("ggml_gobject.embedding.normalize", GLib.Variant("s", "no"), "normalize” has the wrong"),
        ("ggml_gobject.embedding.prompts", GLib.Variant("as", ["a"]), "differ in length"),
        ("ggml_gobject.embedding.default_prompt_name", GLib.Variant("s", "x"), "no prompt “x”"),
    ],
)
def test_settings_in_gguf_that_are_refused(folder, tmp_path, key, value, words):
    source, writer = (
        GGML.WeightFile.load(convert(folder)),
        GGML.WeightWriter.new(GGML.WeightFormat.GGUF),
    )
    writer.copy_metadata(source)
    writer.set_metadata(key, value)
    for name in source.get_tensor_names():
        writer.add_tensor(name, source.get_tensor(name))
    writer.save(tmp_path / "changed.gguf")
    with pytest.raises(GLib.Error, match=words):
        GGML.EmbeddingModel.load(tmp_path / "changed.gguf")
