"""What a download knows of models: which would not load, and which files change their results."""

import json
import shutil

import pytest
from download_tools import NAME, assert_fails, assert_fetches, fetch
from fake_hub import read_folder
from gi.repository import GGML, Gio
from tiny_models import write_bert, write_llama

NOT_FOUND = Gio.IOErrorEnum.NOT_FOUND
WEIGHTS = "model.safetensors"
PROMPTS = "config_sentence_transformers.json"


def encode(document):
    return json.dumps(document, indent=2).encode()


@pytest.fixture
def llama(tmp_path_factory):
    return read_folder(write_llama(tmp_path_factory.mktemp("llama")))


@pytest.fixture
def bert(tmp_path_factory):
    files = read_folder(write_bert(tmp_path_factory.mktemp("bert")))
    module = {"type": "sentence_transformers.models.Pooling", "path": "1_Pooling"}
    files |= {"modules.json": encode([module]), "1_Pooling/config.json": b"{}"}
    files[PROMPTS] = encode({"prompts": {"query": "Q: "}, "default_prompt_name": "query"})
    return files | {"sentence_bert_config.json": encode({"max_seq_length": 9})}


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("config.json", {"model_type": "resnet"}, "“resnet”"),
        ("config.json", {"quantization_config": {"bits": 4}}, "quantization_config"),
        ("tokenizer.json", {"model": {"type": "Unheard"}}, "Unheard"),
        ("tokenizer.json", None, "no tokenizer.json"),
    ],
)
def test_a_model_that_would_not_load_costs_no_weights(hub, llama, name, changes, words):
    document = json.loads(llama.pop(name))
    files = llama | ({name: encode(document | changes)} if changes else {})
    hub.publish(NAME, files)
    assert "name their file" in assert_fails(GGML.Error.UNSUPPORTED, words)
    assert hub.headers("Host", WEIGHTS) == []

    assert read_folder(fetch(file_name=WEIGHTS).parent) == files
    assert_fetches(files)


@pytest.mark.parametrize("method", ["fp8", "mxfp4"])
def test_a_quantization_that_loads_is_fetched(hub, llama, method):
    config = json.loads(llama["config.json"]) | {"quantization_config": {"quant_method": method}}
    hub.publish(NAME, files := llama | {"config.json": encode(config)})
    assert_fetches(files)


def test_whisper_is_fetched_without_its_other_weights(hub, llama):
    files = llama | {"config.json": encode({"model_type": "whisper"})}
    files["preprocessor_config.json"] = b"{}"
    others = ["model.fp32-00001-of-00002.safetensors", "model.safetensors.index.fp32.json"]
    hub.publish(NAME, files | dict.fromkeys(others, b"x"))
    assert_fetches(files)


def test_nor_any_shard(hub):
    index = encode({"weight_map": {"a": "part.safetensors"}})
    files = {f"{WEIGHTS}.index.json": index, "part.safetensors": b"x"}
    hub.publish(NAME, files | {"config.json": encode({"model_type": "resnet"})})
    assert_fails(GGML.Error.UNSUPPORTED, "resnet")
    assert hub.headers("Host", "part.safetensors") == []


@pytest.mark.parametrize("is_listed", [True, False])
@pytest.mark.parametrize(
    ("model", "name"),
    [
        *(("bert", name) for name in ("modules.json", "sentence_bert_config.json", PROMPTS)),
        *(("llama", name) for name in ("generation_config.json", "tokenizer_config.json")),
    ],
)
def test_offline_a_missing_setting_is_an_error(hub, request, model, name, is_listed):
    files = request.getfixturevalue(model) | {"special_tokens_map.json": b"{}"}
    hub.publish(NAME, files | {"chat_template.jinja": b"x"})
    snapshot = fetch()
    if not is_listed:
        shutil.rmtree(hub.folder / "trees")
    assert fetch(offline=True) == snapshot

    (snapshot / name).unlink()
    assert_fails(NOT_FOUND, f"“{name}” is not in", offline=True)
    assert (fetch() / name).read_bytes() == files[name]


def test_offline_what_huggingface_hub_found_missing_is_not_needed(hub, bert):
    oracle = pytest.importorskip("huggingface_hub")
    del bert["modules.json"]
    hub.publish(NAME, bert)
    options = {"cache_dir": hub.cache, "endpoint": hub.url, "token": False}
    for name in bert:
        oracle.hf_hub_download(NAME, name, **options)

    for name in ("modules.json", "special_tokens_map.json"):
        assert_fails(NOT_FOUND, name, offline=True)
        with pytest.raises(oracle.errors.EntryNotFoundError):
            oracle.hf_hub_download(NAME, name, **options)
    assert_fetches(bert, offline=True)


def test_offline_a_file_of_version_numbers_is_not_needed(hub, bert):
    versions = {"sentence_transformers": "2.0.0", "transformers": "4.6.1", "pytorch": "1.8.1"}
    hub.publish(NAME, bert | {PROMPTS: encode({"__version__": versions})})
    snapshot = fetch()
    (snapshot / PROMPTS).unlink()
    assert fetch(offline=True) == snapshot


def test_the_files_of_modules_are_fetched(hub, bert):
    names = ["2_Dense/config.json", "2_Dense/model.safetensors", "1_LogitScore/config.json"]
    files = bert | dict.fromkeys(names, b"{}")
    hub.publish(NAME, files | {"2_Dense/pytorch_model.bin": b"x", "vocab.txt": b"x"})
    assert_fetches(files)


def test_a_bare_vocabulary_is_fetched_where_there_is_no_other(hub, bert):
    del bert["tokenizer.json"]
    files = bert | {"tokenizer_config.json": b"{}"}
    files["vocab.txt"] = b"[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\na\n"
    hub.publish(NAME, files)
    assert_fetches(files)
