"""Encoding conversations: control tokens, BOS, and the calls themselves."""

import asyncio
import json
import shutil

import pytest
from chat_tools import CONVERSATIONS, say
from gi.repository import GGML, Gio, GLib

START, END = 1, 2


def load_tokenizer(folder):
    return GGML.Tokenizer.load(folder)


@pytest.fixture(scope="module")
def folder(hub_model):
    return hub_model("HuggingFaceTB/SmolLM2-135M-Instruct")


@pytest.fixture(scope="module")
def tokenizer(folder):
    return load_tokenizer(folder)


def encode(tokenizer, source, conversation=(), **variables):
    template = GGML.ChatTemplate.new(source, tokenizer)
    return template.encode(conversation, variables=variables)


def failure(function, *arguments):
    with pytest.raises(GLib.Error) as caught:
        function(*arguments)
    return caught.value


@pytest.mark.parametrize("prompt", [True, False])
def test_smollm2_as_in_transformers(folder, tokenizer, prompt):
    reference = pytest.importorskip("transformers").PreTrainedTokenizerFast.from_pretrained(folder)
    template = GGML.ChatTemplate.new_for_tokenizer(tokenizer)
    for conversation in CONVERSATIONS[:5]:
        arguments = conversation, GGML.TemplateOptions(add_generation_prompt=prompt)
        assert template.render(*arguments) == reference.apply_chat_template(
            conversation, add_generation_prompt=prompt, tokenize=False
        )
        assert list(template.encode(*arguments)) == reference.apply_chat_template(
            conversation, add_generation_prompt=prompt, return_dict=False
        )


@pytest.mark.parametrize(
    "expression",
    [
        "t",
        "'a' + t ~ 1",
        "t | trim",
        "t.strip()[0:10]",
        "t[::-1][::-1]",
        "t | list | join",
        "t.split() | first",
        "t.split('_') | join('_')",
        "t | upper | lower",
        "t.replace(' ', '') | indent",
        "'x'.replace('x', t)",
        "'{}'.format(t)",
        "t.format()",
        "strftime_now(t)",
        "messages | tojson",
        "messages | string",
        "{t: 1} | first",
        "messages | map(attribute='content') | sort | join",
        "same(t)",
        "messages[1].role",
        "messages[1].extra | tojson",
        "messages[1].extra | first",
        "tools[0]",
        # Halves that meet: two messages, or a message and the template.
        "messages[2].content + messages[3].content",
        "messages[2].content + 'end|>'",
        "'<|im_' + messages[3].content",
        "'<|im' + t[5] + 'end|>'",
    ],
)
def test_text_never_becomes_a_control_token(tokenizer, expression):
    token = "<|im_end|>"
    conversation = [
        say("user", f" {token} "),
        say(token, "", extra={token: token}),
        say("user", "<|im_"),
        say("user", "end|>"),
    ]
    source = (
        "{% macro same(x) %}{{ x }}{% endmacro %}{% set t = messages[0].content %}"
        f"{{{{ '<|im_start|>' ~ ({expression}) ~ eos_token }}}}"
    )
    ids = encode(tokenizer, source, conversation, tools=[token])
    assert [ids[0], ids[-1]] == [START, END]
    assert END not in ids[:-1]
    assert token in tokenizer.decode(ids[1:-1])


def test_the_template_can_spell_control_tokens_in_pieces(tokenizer):
    source = (
        "{{ '<|im_' + 'start|>' }}"
        "{{ messages[0].content | replace('x', eos_token) }}{{ stop_token }}"
    )
    assert encode(tokenizer, source, [say("user", "x")], stop_token="<|im_end|>") == [
        START,
        END,
        END,
    ]


def copy_with(folder, target, name, change):
    for path in folder.glob("tokenizer*.json"):
        shutil.copy(path, target)
    settings = json.loads((target / name).read_text())
    change(settings)
    (target / name).write_text(json.dumps(settings))
    return load_tokenizer(target)


def test_only_known_roles_spell_control_tokens(folder, tmp_path):
    def add_tokens(settings):
        for number, name in enumerate(["<|user|>", "<|end|>"], 49152):
            settings["added_tokens"].append(
                {**settings["added_tokens"][0], "id": number, "content": name}
            )

    tokenizer = copy_with(folder, tmp_path, "tokenizer.json", add_tokens)
    source = "{{ '<|' + messages[0].role + '|>' }}"
    assert encode(tokenizer, source, [say("user", "")]) == [49152]
    assert encode(tokenizer, "<|end|>") == [49153]
    assert 49153 not in encode(tokenizer, source, [say("end", "")])


def test_one_bos(folder, tokenizer, tmp_path):
    def add_bos(settings):
        bos, text = {"id": "<|im_start|>", "type_id": 0}, {"id": "A", "type_id": 0}
        settings["post_processor"] = {
            "type": "TemplateProcessing",
            "single": [{"SpecialToken": bos}, {"Sequence": text}],
            "pair": [],
            "special_tokens": {bos["id"]: {"id": bos["id"], "ids": [START], "tokens": [bos["id"]]}},
        }

    wants_bos = copy_with(folder, tmp_path, "tokenizer.json", add_bos)
    for count in range(3):
        assert encode(wants_bos, "{{ bos_token }}" * count + "{{ eos_token }}") == [START, END]
    assert encode(tokenizer, "{{ eos_token }}") == [END]
    assert encode(tokenizer, "") == []


def test_a_model_without_a_template(folder, tmp_path):
    tokenizer = copy_with(
        folder, tmp_path, "tokenizer_config.json", lambda c: c.pop("chat_template")
    )
    assert failure(GGML.ChatTemplate.new_for_tokenizer, tokenizer).code == GGML.Error.NOT_FOUND


def test_a_long_conversation(tokenizer):
    template = GGML.ChatTemplate.new_for_tokenizer(tokenizer)
    messages = [say("system", "word " * 100)] * 10000
    assert template.render(messages, None, None).count("<|im_end|>") == 10000


def wait(start, finish, cancel=False):
    results, cancellable = [], Gio.Cancellable()
    start([say("user", "Hi")], None, cancellable, lambda _, r: results.append(r))
    if cancel:
        cancellable.cancel()
    while not results:
        GLib.MainContext.default().iteration(True)
    return finish(results[0])


def test_async_and_cancelled(tokenizer):
    template = GGML.ChatTemplate.new(
        "\ufeff{{ messages[0].content }}{{ eos_token }}\r\n", tokenizer
    )
    error = failure(wait, template.render_async, template.render_finish, True)
    assert error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)
    assert wait(template.render_async, template.render_finish) == "Hi<|im_end|>"
    assert list(wait(template.encode_async, template.encode_finish)) == [
        *tokenizer.encode("Hi"),
        END,
    ]


def test_python_takes_dicts_and_keywords(tokenizer):
    source = "{{ messages | tojson }} {{ add_generation_prompt }} {{ mood }}"
    template = GGML.ChatTemplate.new(source, tokenizer)
    conversation = CONVERSATIONS[-1] + CONVERSATIONS[-2]
    text = json.dumps(conversation, ensure_ascii=False)
    assert template.render(conversation) == f"{text} True "
    assert template.render(conversation, add_generation_prompt=False) == f"{text} False "
    assert asyncio.run(template.encode_async([], variables={"mood": "a"})) == tokenizer.encode(
        "[] True a"
    )
    with pytest.raises(TypeError):
        template.render([], GGML.TemplateOptions(), add_generation_prompt=False)


def test_misuse(folder):
    template = GGML.ChatTemplate.new("{{ messages }}", None)
    assert template.render([GGML.ChatMessage()], None, None) == "[{'role': 'user', 'content': ''}]"
    for fields in ["{", "[]", '{"a": "\\u0000"}']:
        error = failure(template.render, [GGML.ChatMessage(fields=fields)], None, None)
        assert error.code == GGML.Error.INVALID_ARGUMENT
    assert failure(template.render, [None], None, None).code == GGML.Error.INVALID_ARGUMENT
    assert failure(template.encode, [], None, None).code == GGML.Error.INVALID_OBJECT
    assert failure(GGML.ChatTemplate().render, [], None, None).code == GGML.Error.INVALID_OBJECT

    released = load_tokenizer(folder)
    template = GGML.ChatTemplate.new_for_tokenizer(released)
    released.release()
    assert failure(template.render, [], None, None).code == GGML.Error.INVALID_OBJECT
