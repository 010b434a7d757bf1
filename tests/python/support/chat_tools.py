"""Conversations for the chat template tests, and both ways to render them."""

import pytest
from gi.repository import GGML

TOKENS = {"bos_token": "<s>", "eos_token": "</s>"}

TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "météo",
            "description": 'Tells "the" weather\nof a <city>',
            "parameters": {
                "type": "object",
                "properties": {
                    "city": {"type": "string", "description": "Its name"},
                    "days": {"type": "number", "description": "How many", "default": 1.5},
                },
                "required": ["city"],
            },
        },
    }
]
CALL = {"name": "météo", "arguments": {"city": "Köln", "days": 2}}


def say(role, content, **fields):
    return {"role": role, "content": content, **fields}


CONVERSATIONS = [
    [say("user", "Hi")],
    [say("user", "")],
    [say("assistant", "Me first")],
    [say("system", " Be brief.\n"), say("user", "\u3000日本語 🙂 {{ 1 }} %s\r\n")],
    [
        say("user", "Why?"),
        say("assistant", "<think>\n<why>Hm.</why>\n</think>\n\nSo. "),
        say("user", "Sure?"),
        say("assistant", "<think>\n<why>Still.</why>\n</think>\n\nYes."),
    ],
    [say("user", [{"type": "image"}, {"type": "text", "text": " What is it? "}])],
    [
        say("system", "Use tools."),
        say("user", "Rain?"),
        say(
            "assistant", "", tool_calls=[{"id": "abcdefghi", "type": "function", "function": CALL}]
        ),
        say("tool", '{"rain": true}', tool_call_id="abcdefghi"),
        say("assistant", "Yes."),
        say("user", "Thanks"),
    ],
]
VARIABLES = [
    {"add_generation_prompt": True},
    {"add_generation_prompt": False},
    {"add_generation_prompt": True, "enable_thinking": False, "tools": TOOLS},
]


def render(source, conversation=(), **variables):
    template = GGML.ChatTemplate.new(source, None)
    return template.render(conversation, variables=TOKENS | variables)


def render_by_transformers(source, conversation=(), **variables):
    utils = pytest.importorskip("transformers.utils.chat_template_utils")
    texts, _ = utils.render_jinja_template(
        [list(conversation)], chat_template=source, **TOKENS, **variables
    )
    return texts[0]
