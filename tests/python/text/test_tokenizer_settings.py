"""The settings in a folder's files, against transformers' AutoTokenizer."""

import inspect
import json
import re

import pytest
from chat_tools import TOOLS, say
from common_tools import fails
from field_changes import attempt
from gi.repository import GGML
from tokenizer_families import corpus, train

transformers = pytest.importorskip("transformers")

# For each class, a family and the names for its special tokens.
ENDS = {"bos_token": "<|endoftext|>", "eos_token": "<|endoftext|>", "unk_token": "<|endoftext|>"}
ENDS |= {"pad_token": "<|endoftext|>"}
AROUND = {"cls_token": "<|im_start|>", "sep_token": "<|im_end|>", "mask_token": "<|im_end|>"}
PIECES = {"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>", "pad_token": "<unk>"}
WORDS = {"cls_token": "[CLS]", "sep_token": "[SEP]", "pad_token": "[PAD]", "mask_token": "[PAD]"}
CODE = dict.fromkeys(["prefix_token", "middle_token", "suffix_token", "eot_token", "fill_token"])
CLASSES = {
    "TokenizersBackend": ("llama-bpe", {}),
    "GPT2Tokenizer": ("gpt-2", {}),
    "GPTNeoXTokenizer": ("gpt-2", ENDS),
    "RobertaTokenizer": ("smollm", ENDS | AROUND),
    "Qwen2Tokenizer": ("qwen2", {}),
    "Qwen3_5Tokenizer": ("qwen2", {}),
    "CohereTokenizer": ("smollm", ENDS | AROUND),
    "LlamaTokenizer": ("llama-2", {}),
    "CodeLlamaTokenizer": ("llama-2", CODE),
    "GemmaTokenizer": ("gemma", PIECES | {"mask_token": "<unk>"}),
    "BertTokenizer": ("bert-cased", WORDS),
    "MPNetTokenizer": ("bert-cased", WORDS | {"bos_token": "[CLS]", "eos_token": "[SEP]"}),
    "XLMRobertaTokenizer": ("xlm-roberta", {"mask_token": "<pad>"}),
}

NEW = "<New>"
MARKERS = [NEW, "<new>", "<tool_call>", "<|im_end|>", "<|endoftext|>", "<s>", "</s>", "[SEP]"]
TEXTS = [
    *corpus(12, MARKERS),
    *(f"{m}a {m} b{m}" for m in MARKERS),
    "Ça ' va , 中文 cafe\u0301  12",
]
TOKEN = {"__type": "AddedToken", "content": NEW, "lstrip": True, "special": True}
SAMPLES = {
    "additional_special_tokens": [[NEW, "<tool_call>"]],
    "extra_special_tokens": [[NEW], {"image_token": NEW}],
    "model_specific_special_tokens": [{"image_token": NEW}],
    "chat_control_tokens": [["<tool_call>"]],
    "fast_tokenizer_files": [["tokenizer.4.0.json"]],
    "model_input_names": [["input_ids"]],
    "model_max_length": [4],
    "max_len": [4],
    "padding_side": ["left"],
    "truncation_side": ["left"],
}
# These carry the files' contents, or objects that no file can hold.
NOT_SETTINGS = {"self", "args", "kwargs", "vocab", "merges", "post_processor", "tokenizer_object"}
NOT_SETTINGS |= {
    "added_tokens_decoder",
    "tokenizer_padding",
    "tokenizer_truncation",
}
# CodeLlama rewrites a text that spells this token. For us, text stays text.
NOT_SETTINGS |= {"fill_token"}


def write(folder, family, change=None, **files):
    document = json.loads(train(family).to_str())
    if change is not None:
        change(document)
    for name, content in {"tokenizer": document, **files}.items():
        (folder / f"{name}.json").write_text(json.dumps(content))
    return folder


def compare(folder, field=None, theirs=None):
    """Whether the folder loaded and gave the same. Only an error that names `field` is allowed."""
    theirs = theirs or transformers.AutoTokenizer.from_pretrained(folder)
    ours, refusal = attempt(lambda: GGML.Tokenizer.load(folder))
    if refusal is not None:
        assert field is not None, refusal
        assert field in refusal
        return False
    for text in TEXTS:
        ids = theirs.encode(text)
        assert ours.encode(text, parse_special=True, add_special=True) == ids, (field, text)
        assert ours.decode(ids) == theirs.decode(ids), (field, text)
    pair = theirs(*TEXTS[-2:], return_offsets_mapping=True, return_token_type_ids=True)
    tokens = ours.tokenize(*TEXTS[-2:], parse_special=True, add_special=True)
    assert (tokens.ids, tokens.type_ids) == (pair.input_ids, pair.token_type_ids), field
    assert tokens.offsets == pair.offset_mapping, field
    return True


def list_fields(classes):
    """What the constructors take, and the keys that their sources look up."""
    fields = set()
    for cls in classes:
        if inspect.isfunction(init := vars(cls).get("__init__")):
            fields |= set(inspect.signature(init).parameters)
            fields |= set(re.findall(r'kwargs\.(?:pop|get)\(\s*"(\w+)"', inspect.getsource(init)))
    return {field for field in fields if not re.match(r"_|.*_file$", field)} - NOT_SETTINGS


def list_values(family, field):
    if field == "unk_token" and family.startswith("bert"):
        return ["[PAD]"]  # WordPiece cannot use one that was only added.
    is_token = field.endswith("_token") and not field.startswith("add_")
    return SAMPLES.get(field, [NEW, TOKEN] if is_token else [True, False])


@pytest.mark.parametrize("name", CLASSES)
def test_each_field_is_obeyed_or_refused(name, tmp_path):
    family, settings = CLASSES[name]
    settings = settings | {"tokenizer_class": name}
    assert compare(write(tmp_path, family, tokenizer_config=settings))
    (tmp_path / SAMPLES["fast_tokenizer_files"][0][0]).write_text(train(family).to_str())

    cls = getattr(transformers, name)
    # Two classes stand for all in the fields that they inherit, which saves most of the time.
    inherits = name in ("TokenizersBackend", "BertTokenizer")
    fields = list_fields(cls.__mro__ if inherits else [cls])
    if inherits:
        fields |= {*cls.SPECIAL_TOKENS_ATTRIBUTES, *SAMPLES, "image_token"}

    refused = set()
    for field in sorted(fields):
        for value in list_values(family, field):
            (tmp_path / "tokenizer_config.json").write_text(json.dumps(settings | {field: value}))
            try:
                theirs = transformers.AutoTokenizer.from_pretrained(tmp_path)
            except (TypeError, AttributeError):
                continue  # transformers takes no such value.
            if not compare(tmp_path, field, theirs):
                refused.add(field)
    assert refused == ({"fast_tokenizer_files", "split_special_tokens"} if inherits else set())


def entries(family, **changes):
    """A family's added_tokens_decoder, with the same changes in each entry."""
    tokens = json.loads(train(family).to_str())["added_tokens"]
    return {str(token.pop("id")): token | changes for token in tokens}


@pytest.mark.parametrize("name", ["TokenizersBackend", "Qwen2Tokenizer"])
@pytest.mark.parametrize("option", ["lstrip", "rstrip", "single_word", "normalized"])
def test_the_config_changes_added_tokens(name, option, tmp_path):
    config = {"tokenizer_class": name, "added_tokens_decoder": entries("qwen2", **{option: True})}
    ignored = {"special_tokens_map": {"mask_token": NEW}, "added_tokens": {"<new>": 900}}
    assert compare(write(tmp_path, "qwen2", tokenizer_config=config, **ignored))


@pytest.mark.parametrize("name", ["TokenizersBackend", "BertTokenizer"])
def test_older_files(name, tmp_path):
    size = train("bert-cased").get_vocab_size()
    config = {"tokenizer_class": name, "do_lower_case": False}
    files = {
        "tokenizer_config": config | {"mask_token": "[PAD]", "sep_token": "[PAD]"},
        "special_tokens_map": {"sep_token": {"content": "[SEP]"}, "mask_token": "<s>"},
        "added_tokens": {NEW: size, "<s>": size + 1},
    }
    assert compare(write(tmp_path, "bert-cased", **files))
    ours = GGML.Tokenizer.load(tmp_path)
    assert [ours.is_special(size), ours.is_special(size + 1)] == [False, True]


@pytest.mark.parametrize(
    "family, model_type, name",
    [
        ("bert-cased", "bert", None),
        ("bert-cased", "bert", "PreTrainedTokenizerFast"),
        ("bert-cased", "bert", "DistilBertTokenizerFast"),
        ("smollm", "qwen2", "PreTrainedTokenizerFast"),
        ("smollm", "qwen3", "PreTrainedTokenizerFast"),
        ("qwen2", "phi", "CodeGenTokenizer"),
        ("qwen2", "llama", "LlamaTokenizerFast"),
        ("qwen2", "llama", "SomeNewTokenizer"),
        ("llama-2", "llama", "LlamaTokenizerFast"),
        ("llama-2", "llama", None),
        ("llama-2", "mistral", "LlamaTokenizer"),
        ("llama-2", "phi3", "LlamaTokenizer"),
    ],
)
def test_the_choice_of_class(family, model_type, name, tmp_path):
    def drop_splits(document):
        if name == "CodeGenTokenizer":
            document["pre_tokenizer"] = document["pre_tokenizer"]["pretokenizers"][-1]

    config = {"tokenizer_class": name} if name else {}
    files = {"tokenizer_config": config, "config": {"model_type": model_type}}
    assert compare(write(tmp_path, family, drop_splits, **files))


def test_splits_that_gpt2s_class_would_lose_are_kept(tmp_path):
    write(tmp_path, "smollm", tokenizer_config={"tokenizer_class": "GPT2Tokenizer"})
    assert GGML.Tokenizer.load(tmp_path).encode("a  42") == train("smollm").encode("a  42").ids


@pytest.mark.parametrize(
    "settings, code, cause",
    [
        ({"tokenizer_class": "Other", "do_lower_case": False}, "UNSUPPORTED", "do_lower_case"),
        ({"tokenizer_class": "BertTokenizer", "do_lower_case": "no"}, "MALFORMED", "do_lower_case"),
        ({"tokenizer_class": "BertTokenizer", "cls_token": None}, "MALFORMED", "cls_token"),
        ({"tokenizer_class": "GPT2Tokenizer"}, "MALFORMED", "tokenizer_class"),
    ],
)
def test_refusals(settings, code, cause, tmp_path):
    with fails(getattr(GGML.Error, code), cause):
        GGML.Tokenizer.load(write(tmp_path, "bert", tokenizer_config=settings))


USUAL = "{{ image_token }}{{ sep_token }}{{ messages[0] | list }}"
FOR_TOOLS = "{{ tools | length }} tools"


@pytest.mark.parametrize("form", ["list", "object", "files"])
def test_named_templates(form, tmp_path):
    named = {"rag": "unused", "tool_use": FOR_TOOLS, "default": USUAL}
    listed = [{"name": name, "template": source} for name, source in named.items()]
    config = {"chat_template": {"list": listed, "object": named, "files": "stale"}[form]}
    config |= {"tokenizer_class": "TokenizersBackend", "image_token": NEW, "sep_token": "<s>"}
    write(tmp_path, "smollm", tokenizer_config=config)
    if form == "files":
        (tmp_path / "chat_template.jinja").write_text(USUAL)
        (tmp_path / "additional_chat_templates").mkdir()
        (tmp_path / "additional_chat_templates" / "tool_use.jinja").write_text(FOR_TOOLS)

    theirs = transformers.AutoTokenizer.from_pretrained(tmp_path)
    ours = GGML.ChatTemplate.new_for_tokenizer(GGML.Tokenizer.load(tmp_path))
    messages = [say("assistant", None, name="a", tool_calls=None)]
    for tools in (None, [], TOOLS):
        expected = theirs.apply_chat_template(messages, tools, tokenize=False)
        assert ours.render(messages, variables={"tools": tools}) == expected


def test_a_missing_or_broken_template_fails_only_when_needed(tmp_path):
    def render(templates, tools):
        write(tmp_path, "smollm", tokenizer_config={"chat_template": templates})
        template = GGML.ChatTemplate.new_for_tokenizer(GGML.Tokenizer.load(tmp_path))
        return template.render([], variables={"tools": tools})

    assert render({"default": "a", "tool_use": "{{"}, None) == "a"
    assert render({"tool_use": "b"}, []) == "b"
    with fails(GGML.Error.TEMPLATE, "line 1"):
        render({"default": "a", "tool_use": "{{"}, [])
    with fails(GGML.Error.NOT_FOUND, "default"):
        render({"tool_use": "b"}, None)
