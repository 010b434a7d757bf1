"""Calls in each family's format: transformers renders them with the real template, a tiny model
says them in pieces of every size, and the same calls must come back."""

import re

import pytest
from chat_tools import render_by_transformers, say
from common_tools import fails
from gi.repository import GGML
from reply_tools import Talker, all_pieces, calls_of, record

jsonschema = pytest.importorskip("jsonschema")
pytest_plugins = ["llama_tools"]


def tool(name, **properties):
    described = {key: schema | {"description": key} for key, schema in properties.items()}
    parameters = {"type": "object", "properties": described, "required": list(properties)}
    function = {"name": name, "description": "Does it", "parameters": parameters}
    return {"type": "function", "function": function}


WORD = {"type": "string", "maxLength": 20}
PLACE = {"type": "object", "properties": {"ok": {"type": "boolean"}, "to": WORD}}
TOOLS = [
    tool(
        "note_add",
        code=WORD,
        count={"type": "integer", "minimum": -20, "maximum": 20},
        done={"type": "boolean"},
        places={"type": "array", "items": PLACE, "maxItems": 2},
        text=WORD,
    ),
    tool("note"),
]
ARGUMENTS = {"code": "12", "count": -12, "done": True, "places": [{"ok": False, "to": "a, b"}]}
CALLS = [("note_add", ARGUMENTS | {"text": 'é "<中>" {x}'}), ("note", {})]
THOUGHT = "Hm, a <b> note."
SPLITS = [(width, offset) for width in (1, 2, 3, 7) for offset in range(width)]

# The template, the tokens that end its turns, and how many calls a reply can have.
FAMILIES = {
    "qwen2.5": ("Qwen-Qwen2.5-7B-Instruct", [], 2),
    "qwen3": ("Qwen-Qwen3-0.6B", [], 2),
    "qwen3-coder": ("Qwen3-Coder", [], 2),
    "qwen3.5": ("Qwen3.5-4B", [], 2),
    "llama3.1": ("meta-llama-Llama-3.1-8B-Instruct", ["<|eot_id|>"], 1),
    "mistral-nemo": ("mistralai-Mistral-Nemo-Instruct-2407", [], 2),
    "mistral-small": ("Mistral-Small-3.2-24B-Instruct-2506", [], 2),
    "ministral": ("mistralai-Ministral-3-14B-Reasoning-2512", [], 2),
    "gemma4": ("google-gemma-4-31B-it", ["<turn|>", "<|tool_response>"], 2),
    "gpt-oss": ("openai-gpt-oss-120b", ["<|return|>", "<|call|>"], 1),
    "muse": ("muse-glimmer", ["<|eot|>"], 2),
    "lfm2.5": ("LFM2.5-8B-A1B", [], 2),
    "granite4": ("ibm-granite-granite-4.0", ["<|end_of_text|>"], 2),
    "glm4.6": ("GLM-4.6", ["<|user|>", "<|observation|>"], 2),
    "glm4.7": ("GLM-4.7-Flash", ["<|user|>"], 2),
}
SPECIAL = r'<\|[\w"]+\|?>|<\w+\|>|\[/?[A-Z_]{4,}\]'
TAGS = r"</?(?:think|tool_call|tool_response|arg_key|arg_value)>"
VARIABLES = {"enable_thinking": True, "bos_token": "<|bos|>", "eos_token": "<|im_end|>"}


def read_template(llama, name):
    return (llama.source / "models/templates" / f"{name}.jinja").read_text()


def render(source, messages, **variables):
    """As the model sees it, but for the date and BOS, which are no concern here."""
    source = "{% set bos_token, eos_token = '<|bos|>', '<|im_end|>' %}" + source
    text = render_by_transformers(source, messages, tools=TOOLS, enable_thinking=True, **variables)
    return text.partition("Question")[2]


def calling(calls, ids):
    made = [
        {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}
        for id, (name, arguments) in zip(ids, calls, strict=False)
    ]
    return say("assistant", "", reasoning_content=THOUGHT, thinking=THOUGHT, tool_calls=made)


def make_talker(folder, source, ends, said, tags_are_tokens=True):
    controls = re.findall(f"{SPECIAL}|{TAGS}" if tags_are_tokens else SPECIAL, source + said)
    return Talker(folder, source, controls, ends, all_pieces(said, [7]))


def ask(session, sampler, **options):
    session.set_messages([])
    variables = {"enable_thinking": True}
    return session.send("Question", sampler=sampler, template_variables=variables, **options)


@pytest.mark.parametrize(
    "family, tags_are_tokens",
    [
        *((family, True) for family in FAMILIES),
        ("qwen3", False),
        ("qwen3.5", False),
        ("glm4.6", False),
    ],
)
def test_calls_come_back_however_they_are_split(llama, tmp_path, family, tags_are_tokens):
    name, ends, n_calls = FAMILIES[family]
    source, calls, question = read_template(llama, name), CALLS[:n_calls], say("user", "Question")
    prompt = render(source, [question], add_generation_prompt=True)
    whole = render(source, [question, calling(calls, ["abcdefgh1", "abcdefgh2"])])
    assert whole.startswith(prompt)
    said = whole.removeprefix(prompt)

    talker = make_talker(tmp_path, source, ends, said, tags_are_tokens)
    session = GGML.Session(talker.model, tools=TOOLS)
    thoughts, chunks = record(session)
    for width, offset in reversed(SPLITS):
        thoughts.clear()
        reply = ask(session, talker.script(said, width, offset))
        assert calls_of(reply) == calls
        assert (reply.text, chunks) == ("", [])
        assert reply.reasoning == "".join(thoughts) == (THOUGHT if THOUGHT in said else "")

    # The next prompt is the template's own, and has the call in the cache.
    results = []
    for call in reply.tool_calls:
        session.add_tool_result(call, f"Done: {call.name}")
        results.append(say("tool", f"Done: {call.name}", name=call.name, tool_call_id=call.id))
    script = talker.script("")
    after = session.respond(sampler=script, template_variables={"enable_thinking": True})
    history = [question, calling(calls, [call.id for call in reply.tool_calls]), *results]
    expected = render(source, history, add_generation_prompt=True)
    assert talker.read(script.prompt).partition("Question")[2] == expected
    assert after.n_reused_tokens >= reply.n_prompt_tokens + reply.n_generated_tokens


@pytest.mark.parametrize("family", FAMILIES)
def test_random_logits_give_calls_that_fit(llama, tmp_path, family):
    name, ends, _ = FAMILIES[family]
    talker = make_talker(tmp_path, read_template(llama, name), ends, "")
    session = GGML.Session(talker.model, tools=TOOLS)
    schemas = {item["function"]["name"]: item["function"]["parameters"] for item in TOOLS}
    for seed in range(3):
        session.set_messages([])
        options = {"required_tool": "note_add"} if seed else {"require_call": True}
        reply = session.send(
            "Question", seed=seed, temperature=3, max_reasoning_tokens=seed, **options
        )
        assert reply.tool_calls and reply.text == ""
        for call in reply.tool_calls:
            assert call.name == "note_add" or not seed
            jsonschema.validate(
                call.arguments, schemas[call.name] | {"additionalProperties": False}
            )
            session.add_tool_result(call, "Done")
        reply = session.respond(choices=["Yes"], max_reasoning_tokens=0, seed=seed)
        assert reply.tool_calls or reply.text == "Yes"


@pytest.mark.parametrize("family", FAMILIES)
def test_the_user_can_go_on_after_a_call_or_its_result(llama, tmp_path, family):
    name, ends, _ = FAMILIES[family]
    talker = make_talker(tmp_path, read_template(llama, name), ends, "")
    session = GGML.Session(talker.model, tools=TOOLS)
    for results in ([], ["Done"]):
        session.set_messages([say("user", "Question"), calling(CALLS[1:], ["abcdefgh1"])])
        for result in results:
            session.add_tool_result(session.get_messages()[-1].tool_calls[0], result)
        session.send("Never mind", sampler=(script := talker.script("")))
        prompt = talker.read(script.prompt)
        assert re.findall("Done|Never mind", prompt) == [*results, "Never mind"]


@pytest.mark.parametrize("family", ["gemma4", "lfm2.5"])
def test_a_key_may_hold_the_sign_that_follows_it(llama, tmp_path, family):
    name, ends, _ = FAMILIES[family]
    talker = make_talker(tmp_path, read_template(llama, name), ends, "")
    arguments = {"a:1": 2, "a=none": None, "dc:title": "x:1,y=2", "x=e": {"y:true": [True]}}
    described = tool("f", **{key: {"const": value} for key, value in arguments.items()})
    session = GGML.Session(talker.model, tools=[described])
    reply = session.send("Question", require_call=True, max_reasoning_tokens=0, seed=1)
    assert reply.tool_calls[0].arguments == arguments


def test_arguments_that_are_misread_do_not_pass(llama, tmp_path):
    """Here 1 reads as a number, until the second argument shows that it was a string."""
    name, ends, _ = FAMILIES["qwen3-coder"]
    source, question = read_template(llama, name), say("user", "Question")
    whole = render(source, [question, calling([("f", {"a": "1", "b": "text"})], ["abcdefgh1"])])
    said = whole.removeprefix(render(source, [question], add_generation_prompt=True))
    branches = [
        tool("f", a={"const": a}, b={"const": b})["function"]["parameters"]
        for a, b in ((1, "number"), ("1", "text"))
    ]
    described = {"name": "f", "parameters": {"type": "object", "anyOf": branches}}
    talker = make_talker(tmp_path, source, ends, said)
    with fails(GGML.Error.MALFORMED, "could not be read so that they fit"):
        ask(GGML.Session(talker.model, tools=[described]), talker.script(said))


# What the models write where their template writes nothing, or something else.
@pytest.mark.parametrize(
    "name, ends, said, reasoning, text, history",
    [
        (
            "LFM2-8B-A1B",
            [],
            "<|tool_call_start|>[note(), note()]<|tool_call_end|>",
            "",
            "",
            "<|tool_call_start|>[note(), note()]<|tool_call_end|><|im_end|>",
        ),
        (
            "ibm-granite-granite-3.3-2B-Instruct",
            ["<|end_of_text|>"],
            '<|tool_call|>[{"name": "note", "arguments": {}}]',
            "",
            "",
            '<|tool_call|>[{"name": "note", "arguments": {}}]<|end_of_text|>',
        ),
        (
            "meta-llama-Llama-3.2-3B-Instruct",
            ["<|eot_id|>", "<|eom_id|>"],
            '<|python_tag|>{"type": "function", "name": "note", "parameters": {}}<|eom_id|>',
            "",
            "",
            '{"name": "note", "parameters": {}}<|eot_id|>',
        ),
        (
            "openai-gpt-oss-120b",
            ["<|return|>", "<|call|>"],
            "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>commentary"
            "<|message|>I look.<|end|><|start|>assistant<|channel|>commentary to=functions.note "
            "<|constrain|>json<|message|>{}<|call|>",
            "Hm.",
            "I look.",
            "Hm.\n\nI look.<|end|><|start|>assistant to=functions.note",
        ),
        (
            "google-gemma-4-31B-it",
            ["<turn|>"],
            "I look.\n<|tool_call>call:note{}<tool_call|><|tool_response>",
            "",
            "I look.",
            "I look.\n<channel|><|tool_call>call:note{}<tool_call|><|tool_response>",
        ),
        (
            "google-gemma-2-2b-it",
            ["<end_of_turn>"],
            'So:\n<tool_call>\n{"name": "note", "arguments": {}}\n</tool_call>',
            "",
            "So:",
            '</tool_call><end_of_turn>\n<start_of_turn>user\nnote returned: "Done"\n',
        ),
    ],
)
def test_other_ways_to_call(llama, tmp_path, name, ends, said, reasoning, text, history):
    talker = make_talker(tmp_path, read_template(llama, name), ends, said)
    session = GGML.Session(talker.model, tools=TOOLS)
    for split in SPLITS:
        reply = ask(session, talker.script(said, *split))
        assert (reply.reasoning, reply.text) == (reasoning, text)
        assert calls_of(reply) == [("note", {})] * len(re.findall("note", said))

    for call in reply.tool_calls:
        session.add_tool_result(call, "Done")
    session.respond(sampler=(script := talker.script("")))
    assert history in talker.read(script.prompt)
    assert "Does it" in talker.read(script.prompt)


@pytest.mark.parametrize(
    "name, ends, said",
    [
        ("Qwen-Qwen3-0.6B", [], "<think>\nHm, so.\n</think>\n\nYes <b>."),
        ("Qwen3.5-4B", [], "Hm, so.\n</think>\n\nYes <b>."),
        ("GLM-4.6", [], "\n<think>Hm, so.</think>\nYes <b>."),
        ("deepseek-ai-DeepSeek-R1-Distill-Qwen-32B", [], "Hm, so.\n</think>\n\nYes <b>."),
        ("mistralai-Ministral-3-14B-Reasoning-2512", [], "[THINK]Hm, so.[/THINK]Yes <b>."),
        ("google-gemma-4-31B-it", [], "<|channel>thought\nHm, so.\n<channel|>Yes <b>."),
        (
            "muse-glimmer",
            ["<|eot|>"],
            " to=self<|message|>Hm, so.<|eom|><|start|>assistant to=user<|message|>Yes <b>.",
        ),
        ("Apriel-1.6-15b-Thinker-fixed", [], "Hm, so.\n[BEGIN FINAL RESPONSE]\nYes <b>."),
        ("ByteDance-Seed-OSS", [], "<seed:think>Hm, so.</seed:think>Yes <b>."),
        (
            "ibm-granite-granite-3.3-2B-Instruct",
            [],
            "<think>Hm, so.</think><response>Yes <b>.</response>",
        ),
        (
            "openai-gpt-oss-120b",
            ["<|return|>", "<|call|>"],
            "<|channel|>analysis<|message|>Hm, so.<|end|><|start|>assistant<|channel|>final"
            "<|message|>Yes <b>.<|return|>",
        ),
    ],
)
def test_reasoning_comes_apart(llama, tmp_path, name, ends, said):
    talker = make_talker(tmp_path, read_template(llama, name), ends, said)
    session = GGML.Session(talker.model)
    thoughts, chunks = record(session)
    for split in SPLITS:
        reply = ask(session, talker.script(said, *split))
        assert (reply.reasoning, reply.text) == ("".join(thoughts), "".join(chunks))
        assert (reply.reasoning, reply.text) == ("Hm, so.", "Yes <b>.")
        thoughts.clear(), chunks.clear()

    session.send("More", sampler=(script := talker.script("")), max_reasoning_tokens=0)
    assert "Yes <b>." in talker.read(script.prompt)

    for limit in (0, 3):
        reply = session.send("Pick", choices=["a", " b"], max_reasoning_tokens=limit, seed=limit)
        assert reply.text in ("a", " b") and len(reply.reasoning) <= 7 * limit


def test_calls_from_another_model_are_split_for_one_that_takes_single_calls(llama, tmp_path):
    name, ends, _ = FAMILIES["llama3.1"]
    talker = make_talker(tmp_path, read_template(llama, name), ends, "")
    session = GGML.Session(talker.model, tools=TOOLS)
    session.set_messages([say("user", "Question"), calling(CALLS, "ab")])
    for call in reversed(session.get_messages()[-1].tool_calls):
        session.add_tool_result(call, f"result {call.id}")
    session.respond(sampler=(script := talker.script("")))
    prompt = talker.read(script.prompt).partition("Question")[2]
    assert re.findall(r"note\w*|result .", prompt) == ["note_add", "result a", "note", "result b"]
