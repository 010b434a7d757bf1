"""Takes fields from a note. Usage: extract.py MODEL NOTE"""

import sys

import gi

gi.require_version("GGML", "1.0")
from gi.repository import GGML

TASK = {
    "type": "object",
    "properties": {
        "person": {"type": "string", "maxLength": 40},
        "day": {"enum": ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]},
        "urgent": {"type": "boolean"},
    },
    "required": ["person", "day", "urgent"],
    "additionalProperties": False,
}

session = GGML.Session(GGML.LanguageModel.load(sys.argv[1]))
request = f"Give the person, the day and whether it is urgent, as JSON.\n\nNote: {sys.argv[2]}"
for field, value in session.send(request, json_schema=TASK, temperature=0).value.items():
    print(f"{field}: {value}")
