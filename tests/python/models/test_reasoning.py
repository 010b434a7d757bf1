"""Reasoning apart from the answer, a reply's given beginning, and going on with a stopped one."""

import itertools
import json

import pytest
from cli_tools import run, run_json
from common_tools import fails
from gi.repository import GGML, Gio
from reply_tools import TAGS, TOOL_TEMPLATE, Talker, call_text, calls_of, record
from tiny_models import Script

Reason = GGML.FinishReason
OPENED = {"template_variables": {"opening_token": "<think>"}}


@pytest.fixture(scope="module", params=["tokens", "text"])
def talker(request, tmp_path_factory):
    tags = TAGS if request.param == "tokens" else []
    return Talker(tmp_path_factory.mktemp("talker"), TOOL_TEMPLATE, tags)


@pytest.fixture
def session(talker):
    return GGML.Session(talker.model)


@pytest.mark.parametrize(
    "said, options, reasoning, text",
    [
        ("\n<think> é\n\nb </think>\n A < b ", {}, "é\n\nb", "A < b "),
        ("é</think>\nA", OPENED, "é", "A"),
        ("<think></think>", {}, "", ""),
        ("<think>a </thin", {}, "a </thin", ""),
        (" <thin", {}, "", " <thin"),
        (" A", {}, "", " A"),
    ],
)
def test_parts(talker, session, said, options, reasoning, text):
    thoughts, chunks = record(session)
    reply = session.send("Hi", sampler=talker.script(said), **options)
    assert (
        (reply.reasoning, reply.text) == ("".join(thoughts), "".join(chunks)) == (reasoning, text)
    )
    message = session.get_messages()[-1]
    assert (message.dup_reasoning(), message.get_content()) == (reasoning, text)


def test_a_cut_at_any_place_leaks_no_part_of_a_marker_and_loses_nothing(talker, session):
    session.set_tools([{"name": "f"}])
    tokens = talker.spell("<think>Hm so</think>\nI call." + call_text("f"))
    thoughts, chunks = record(session)
    for n in range(1, len(tokens)):
        session.set_messages([])
        thoughts.clear(), chunks.clear()
        cut = session.send("Hi", sampler=Script(tokens), max_tokens=n)
        assert (cut.finish_reason, cut.tool_calls) == (Reason.MAX_TOKENS, [])
        assert "Hm so".startswith(cut.reasoning) and "I call.".startswith(cut.text)

        reply = session.respond(sampler=Script(tokens[n:]))
        assert (reply.reasoning, reply.text, calls_of(reply)) == ("Hm so", "I call.", [("f", {})])
        assert ("".join(thoughts), "".join(chunks)) == ("Hm so", "I call.")
        assert reply.n_reused_tokens == cut.n_prompt_tokens + n - 1
        assert len(session.get_messages()) == 2


def test_text_that_spells_a_token_is_no_marker(tmp_path):
    talker = Talker(tmp_path, TOOL_TEMPLATE, TAGS)
    session = GGML.Session(talker.model, tools=[{"name": "f"}])
    text = "<think>a</think>" + call_text("f")
    reply = session.send("Hi", sampler=Script(text))
    assert (reply.reasoning, reply.text, reply.tool_calls) == ("", text, [])
    assert session.send("Hi", sampler=talker.script("a</think>b")).text == "ab"


def test_a_completion_is_not_split(talker):
    assert (
        talker.model.generate("x", sampler=talker.script("<think>a</think>")).text
        == "<think>a</think>"
    )
    with fails(GGML.Error.INVALID_ARGUMENT, "for a chat"):
        talker.model.generate("x", max_reasoning_tokens=0)


def test_history_keeps_reasoning_and_the_cache(talker, session):
    first = session.send("Hi", sampler=talker.script("<think>Hm</think>\nYes"))
    session.set_messages(json.loads(json.dumps([m.to_dict() for m in session.get_messages()])))
    second = session.send("More", sampler=(script := Script("")))
    assert "<think>Hm</think>\nYes<|im_end|>" in talker.read(script.prompt)
    assert second.n_reused_tokens == first.n_prompt_tokens + first.n_generated_tokens


def test_the_limit(talker, session):
    reply = session.send("Hi", sampler=talker.script("<think>abcYes"), max_reasoning_tokens=3)
    assert (reply.reasoning, reply.text) == ("abc", "Yes")
    assert talker.read(reply.tokens) == "<think>abc</think>Yes"


def test_turning_it_off(talker, session):
    session.send("Hi", sampler=(script := Script("")), max_reasoning_tokens=0)
    assert talker.read(script.prompt).endswith("assistant\n<think></think>\n")

    # A template that has no switch, and a model that ignores it.
    variables = {"opening_token": "<think>", "enable_thinking": None}
    script = talker.script("<think>Yes")
    reply = session.send("Hi", sampler=script, max_reasoning_tokens=0, template_variables=variables)
    assert talker.read(script.prompt).endswith("assistant\n<think></think>\n")
    assert (reply.reasoning, reply.text) == ("", "Yes")


def test_stop_strings_and_a_schema_are_for_the_answer(talker, session):
    reply = session.send("Hi", sampler=talker.script("<think>a.b</think>c.d"), stop=".")
    assert (reply.reasoning, reply.text) == ("a.b", "c")

    script = talker.script("<think>No {JSON</think>\n[1]")
    reply = session.send("Hi", sampler=script, json_schema={"type": "array"})
    assert (reply.reasoning, reply.value) == ("No {JSON", [1])


def test_a_model_that_ends_in_its_reasoning_still_owes_the_answer(talker, session):
    script = talker.script("Hm<|im_end|>7")
    reply = session.send("Hi", sampler=script, json_schema={"type": "integer"}, **OPENED)
    assert (reply.reasoning, reply.value) == ("Hm", 7)


@pytest.mark.parametrize("options", [{}, OPENED])
def test_a_given_beginning(talker, session, options):
    _, chunks = record(session)
    script = Script(" b.c")
    reply = session.send("Hi", sampler=script, prefix="A.<|im_end|>", stop=".", **options)
    assert reply.text == "".join(chunks) == "A.<|im_end|> b"
    assert script.prompt[-12:] == list(b"A.<|im_end|>")
    assert (reply.reasoning, reply.tokens) == ("", list(b" b."))


def test_a_beginning_under_a_schema(session):
    schema = {"enum": ["apple", "pear"]}
    assert session.send("Hi", json_schema=schema, prefix='"p').value == "pear"
    with fails(GGML.Error.INVALID_ARGUMENT, "beginning.*“x”"):
        session.send("Hi", json_schema=schema, prefix='"x')
    assert len(session.get_messages()) == 2


@pytest.mark.parametrize("restore", [False, True])
@pytest.mark.parametrize(
    "signal, kept", [("reasoning-chunk", ("ab", "")), ("chunk", ("abcd", "ef"))]
)
def test_stop_and_go_on(talker, session, signal, kept, restore):
    said = "<think>abcd</think>\nefgh"
    thoughts, chunks = record(session)
    cancellable, count = Gio.Cancellable(), itertools.count(1)
    session.connect(signal, lambda *_: next(count) == 2 and cancellable.cancel())
    with fails(Gio.IOErrorEnum.CANCELLED):
        session.send("Hi", sampler=talker.script(said), cancellable=cancellable)
    message = session.get_messages()[-1]
    assert (message.dup_reasoning(), message.get_content()) == kept
    if restore:
        session.set_messages([item.to_dict() for item in session.get_messages()])

    class Rest(GGML.Sampler):
        def do_choose(self, logits, tokens, cancellable):
            so_far = talker.read(tokens).rpartition("assistant\n")[2]
            assert said.startswith(so_far)
            return True, talker.spell(said.removeprefix(so_far) + "<|im_end|>")[0]

    stream = session.stream(sampler=Rest())
    assert kept[1] + "".join(stream) == stream.reply.text == "".join(chunks) == "efgh"
    assert stream.reply.reasoning == "".join(thoughts) == "abcd"


def test_going_on_gives_what_an_undisturbed_reply_does(session):
    options = {"json_schema": {"type": "string", "minLength": 9, "maxLength": 9}, "greedy": True}
    whole = session.send("Hi", max_reasoning_tokens=0, **options)
    session.set_messages([])
    session.send("Hi", max_tokens=4, max_reasoning_tokens=0, **options)
    assert session.respond(max_reasoning_tokens=0, **options).value == whole.value


def test_the_command_keeps_reasoning_off_standard_output(talker):
    arguments = ["generate", talker.folder, "Hi", "--chat", "--seed=1", "--max-reasoning-tokens=9"]
    arguments += ["--template-variables", '{"opening_token": "<think>"}']
    arguments += ["--json-schema", '{"const": "yes"}']
    reply, shown = run_json(*arguments), run(*arguments)
    assert (reply["text"], shown.stdout) == ('"yes"', b'"yes"\n')
    assert reply["reasoning"] and shown.stderr.strip()
    assert b"think" not in shown.stderr
