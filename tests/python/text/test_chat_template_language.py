"""The Jinja subset, against transformers' own environment."""

import random
from pathlib import Path

import pytest
from chat_tools import CONVERSATIONS, VARIABLES, render, render_by_transformers
from gi.repository import GGML, GLib
from limit_cases import repeat

pytest_plugins = ["llama_tools"]

DATA = {
    "s": "  Grüße, aus\tKöln \u00a0\n",
    "n": [3, 1, 2, 1],
    "d": {"b": 1.0, "A": [None, True, "it's"], "c": {}, "items": 'q"\\\x01\x7f\u2028🙂'},
    "people": [{"name": "b", "age": 3}, {"name": "A", "age": 30, "pet": {"kind": "cat"}}],
}

TEMPLATES = Path(__file__).parent / "templates"
CONSTRUCTS = [
    *(TEMPLATES / "constructs.txt").read_text().splitlines(),
    "a\n  {% raw %}\n{{ b }} {% if %}\n  {% endraw %}\nc {%- raw -%} d {%- endraw -%} e",
    "{{ " + " + ".join(["'ab'"] * 120) + " }}",
    "",
]


@pytest.mark.parametrize("source", CONSTRUCTS)
def test_constructs(source):
    assert render(source, **DATA) == render_by_transformers(source, **DATA)


def test_white_space_control():
    rng = random.Random(0)

    def space():
        return "".join(rng.choices([" ", "\t", "\n", "\r\n", "\u00a0", "x"], k=rng.randrange(4)))

    def tag():
        left, right = rng.choices(["", "", "-", "+"], k=2)
        return rng.choice(
            [
                f"{{%{left} set a = 1 {right}%}}",
                f"{{#{left} note {right}#}}",
                f"{{{{{left} 1 {right.strip('+')}}}}}",
            ]
        )

    for _ in range(400):
        source = space() + "".join(tag() + space() for _ in range(3))
        assert render(source) == render_by_transformers(source), repr(source)


def compare_on_all_conversations(source):
    """Where transformers fails, so must we. Returns how many renderings succeeded."""
    jinja2 = pytest.importorskip("jinja2")
    count = 0
    for conversation in CONVERSATIONS:
        for variables in VARIABLES:
            try:
                expected = render_by_transformers(source, conversation, **variables)
            except (jinja2.TemplateError, TypeError):
                with pytest.raises(GLib.Error):
                    render(source, conversation, **variables)
            else:
                assert render(source, conversation, **variables) == expected
                count += 1
    return count


@pytest.mark.parametrize("name", ["agent", "turns"])
def test_whole_templates(name):
    source = (TEMPLATES / f"{name}.jinja").read_text()
    assert compare_on_all_conversations(source) >= 15


@pytest.mark.parametrize(
    "name",
    [
        "HuggingFaceTB-SmolLM3-3B",
        "Mistral-Small-3.2-24B-Instruct-2506",
        "Qwen-Qwen2.5-7B-Instruct",
        "Qwen-Qwen3-0.6B",
        "google-gemma-2-2b-it",
        "meta-llama-Llama-3.1-8B-Instruct",
        "meta-llama-Llama-3.2-3B-Instruct",
        "meetkai-functionary-medium-v3.1",
        "microsoft-Phi-3.5-mini-instruct",
        "mistralai-Mistral-Nemo-Instruct-2407",
    ],
)
def test_real_templates(llama, name):
    source = (llama.get_converter().parent / "models" / "templates" / f"{name}.jinja").read_text()
    # Midnight may come between two renderings.
    assert compare_on_all_conversations(source.replace("strftime_now(", "''.join(")) >= 9


def failure(source):
    with pytest.raises(GLib.Error) as caught:
        render(source, **DATA)
    return caught.value


@pytest.mark.parametrize(
    ("source", "code", "words"),
    [
        ("{% include 'x' %}", "UNSUPPORTED", "'include'"),
        ("{% call f() %}{% endcall %}", "UNSUPPORTED", "'call'"),
        ("{% for a in n recursive %}{% endfor %}", "UNSUPPORTED", "'recursive'"),
        ("{{ s | wordwrap }}", "UNSUPPORTED", "'wordwrap'"),
        ("{% if true %}{{ s is lower }}{% endif %}", "UNSUPPORTED", "'lower'"),
        ("{{ n.append(1) }}", "UNSUPPORTED", "'append'"),
        ("{{ s | int(base=2) }}", "UNSUPPORTED", "'base'"),
        ("{{ range(*n) }}", "UNSUPPORTED", "'*'"),
        ("{{ '%s' % 1 }}", "UNSUPPORTED", "'%'"),
        ("{{ '{:>3}'.format(1) }}", "UNSUPPORTED", "{:>3}"),
        ("{{ raise_exception('100%s wrong') }}", "TEMPLATE", "100%s wrong"),
        ("{{ nobody.name }}", "TEMPLATE", "'nobody' is undefined"),
        ("{{ s + 1 }}", "TEMPLATE", "expected a string, got an integer"),
        ("{{ 1 // 0 }}", "TEMPLATE", "zero"),
        ("{{ n[::0] }}", "TEMPLATE", "step"),
        ("{{ '\\x00' + 1 }}", "TEMPLATE", "integer"),
        ("{{ '\\ud800' }}", "TEMPLATE", "escape"),
        ("{% set a, b = n %}", "TEMPLATE", "unpack"),
        ("{% set d.b = 1 %}", "TEMPLATE", "namespace"),
        ("{% if 1 %}", "TEMPLATE", "'endif'"),
        ("{% endfor %}", "TEMPLATE", "'endfor'"),
        ("{% break %}", "TEMPLATE", "outside a loop"),
        ("{% raw %} a", "TEMPLATE", "endraw"),
        ("{# a", "TEMPLATE", "comment"),
        ("{{ range(0, 3, 0) }}", "TEMPLATE", "step of 0"),
        ("{{ s.split('') }}", "TEMPLATE", "empty separator"),
        ("{{ s < 1 }}", "TEMPLATE", "cannot order"),
        ("{% macro m(a) %}{% endmacro %}{{ m(1, 2) }}", "TEMPLATE", "macro 'm'"),
        ("{{ 'a }}", "TEMPLATE", "no end"),
        ("{{ 1 € }}", "TEMPLATE", "€"),
    ],
)
def test_errors_name_the_cause_and_the_line(source, code, words):
    error = failure("a\n{# b\n#}" + source)
    assert error.code == getattr(GGML.Error, code)
    assert words in error.message
    assert "line 3" in error.message


def test_accumulating_is_linear():
    """Copying at each turn would take 20 GB for the string and 8 GB for the list."""
    assert render(repeat("''", f"ns.v + '{'x' * 100}'", "{{ ns.v | length }}")) == "2000000"
    assert render(repeat("[]", "ns.v + [i]", "{{ ns.v | length }}")) == "20000"
