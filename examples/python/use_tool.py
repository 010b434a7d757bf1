"""Answers with a tool. Usage: use_tool.py MODEL QUESTION"""

import sys
from typing import Literal

import gi

gi.require_version("GGML", "1.0")
from gi.repository import GGML


def get_weather(city: Literal["Berlin", "Oslo", "Rome"]) -> str:
    """Tells the weather in a city."""
    degrees = {"Berlin": 14, "Oslo": 3, "Rome": 27}[city]
    return f"It is {degrees} degrees in {city}."


session = GGML.Session(GGML.LanguageModel.load(sys.argv[1]), tools=[get_weather])

# A larger model can decide for itself, without require_call and forbid_call.
for call in session.send(sys.argv[2], require_call=True, temperature=0).tool_calls:
    print("Calling", call.name, call.arguments)
    session.add_tool_result(call, get_weather(**call.arguments))
print(session.respond(forbid_call=True, max_tokens=64, temperature=0).text)
