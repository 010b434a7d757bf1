"""Grammars from regular expressions, choices and GBNF."""

import asyncio
import itertools
import random
import re

import pytest
from gi.repository import GGML, Gio, GLib


def list_texts(letters, longest):
    return ["".join(t) for n in range(longest + 1) for t in itertools.product(letters, repeat=n)]


def failure(function, *arguments):
    with pytest.raises(GLib.Error) as caught:
        function(*arguments)
    return caught.value


def random_expression(rng, depth=3):
    """The same language as a regular expression and in GBNF."""
    kind = rng.randrange(5) if depth else 0
    if kind == 0:
        atoms = [("a", '"a"'), ("é", r'"\xe9"'), (".", "."), ("", '""'), ("(?:ab)", '"ab"')]
        return rng.choice([*atoms, ("[^a]", "[^a]"), ("[a-b]", "[a-b]")])
    (x, gx), (y, gy) = random_expression(rng, depth - 1), random_expression(rng, depth - 1)
    if kind == 1:
        return f"({x}|{y})", f"({gx} | {gy})"
    if kind == 2:
        count = rng.choice(["*", "+", "?", "{2}", "{2,}", "{0,2}", "{1,3}"])
        return f"({x}){count}", f"({gx}){count}"
    return x + y, f"{gx} {gy}"


def test_random_expressions_agree_with_re():
    rng = random.Random(0)
    texts = list_texts("abé", 4)
    for _ in range(150):
        pattern, rules = random_expression(rng)
        expected = [text for text in texts if re.fullmatch(pattern, text)]
        for grammar in (
            GGML.Grammar.new_from_regex(pattern),
            GGML.Grammar.new_from_gbnf(f"root ::= {rules}"),
        ):
            assert list(filter(grammar.matches, texts)) == expected, pattern


@pytest.mark.parametrize(
    "pattern",
    [
        r"\d\D?",
        r"[\w-]+",
        r"[^\s\d]\S",
        r"^a|1$|^$",
        r"a$1|-",
        r"(?=.*1)(?!a).{2,}",
        r"a+?\x2d",
        "a{|-",
    ],
)
def test_syntax_agrees_with_re(pattern):
    grammar = GGML.Grammar.new_from_regex(pattern)
    for text in list_texts("a1- {", 3):
        assert grammar.matches(text) == bool(re.fullmatch(pattern, text, re.ASCII)), text


def test_unicode_in_patterns():
    matches = GGML.Grammar.new_from_regex(r"\p{Lu}\P{L}[\u{1f642}-\u{1f643}]\ud83d\ude42").matches
    assert matches("Ж1🙃🙂")
    assert not any(map(matches, ["ж1🙃🙂", "Ж中🙃🙂", "Ж1🙄🙂"]))


def test_choices_are_plain_text():
    choices = ["", "yes", "yes, a.*", "日本", "<|im_end|>"]
    grammar = GGML.Grammar.new_from_choices(iter(choices))
    assert all(map(grammar.matches, choices))
    assert not any(map(grammar.matches, ["y", "yes, ab", "日", "yesyes"]))
    assert not grammar.is_json()
    assert failure(GGML.Grammar.new_from_choices, []).code == GGML.Error.INVALID_ARGUMENT
    with pytest.raises(TypeError):
        GGML.Grammar.new_from_choices("yes")


def is_balanced(text):
    depths = list(itertools.accumulate((1 if c == "(" else -1 for c in text), initial=0))
    return min(depths) == depths[-1] == 0


@pytest.mark.parametrize(
    "rules",
    [
        'root ::= ("(" root ")")*',
        'root ::= "(" root ")" root |',
        'root ::= root "(" root ")" | ""',
        "\ufeff# Ambiguous\r\nroot ::= root root\r\n  | pair? # or none\r\n"
        'pair ::= ( "("\n root ")" )\n',
        'root ::= a\na ::= root | b b | ""\nb ::= a | "(" b ")" | "(" never\nnever ::= ")" never',
    ],
)
def test_any_recursion_and_ambiguity(rules):
    grammar = GGML.Grammar.new_from_gbnf(rules)
    texts = list_texts("()", 8)
    assert list(filter(grammar.matches, texts)) == list(filter(is_balanced, texts))


def test_long_and_deep_texts():
    assert GGML.Grammar.new_from_gbnf('root ::= "a" root | "b"').matches("a" * 10**6 + "b")
    nested = GGML.Grammar.new_from_gbnf('root ::= ("(" root ")")?')
    assert nested.matches("(" * 20000 + ")" * 20000)
    assert failure(nested.matches, "(" * 10**6).code == GGML.Error.LIMIT


@pytest.mark.parametrize(
    ("format_name", "source", "code", "words"),
    [
        ("REGEX", "(a", "MALFORMED", "“)” is missing"),
        ("REGEX", "a)", "MALFORMED", "character 1"),
        ("REGEX", "[b-a]", "MALFORMED", "backwards"),
        ("REGEX", "a**", "MALFORMED", "nothing to repeat"),
        ("REGEX", r"\bword", "UNSUPPORTED", "boundaries"),
        ("REGEX", "a(?=b)b", "UNSUPPORTED", "lookahead"),
        ("REGEX", "(?i)a", "UNSUPPORTED", "flags"),
        ("REGEX", r"a\0", "INVALID_ARGUMENT", "No text"),
        ("REGEX", "(" * 10**5, "LIMIT", "128"),
        ("REGEX", "((a{999}){999}){999}", "LIMIT", "repeats"),
        ("REGEX", "[ab]*a[ab]{40}", "LIMIT", "limit"),
        ("GBNF", 'start ::= "a"', "MALFORMED", "no rule “root”"),
        ("GBNF", 'root ::= "a"\n  | b', "MALFORMED", "line 2, column 5: there is no rule “b”"),
        ("GBNF", 'root ::= "a"\nroot ::= "b"', "MALFORMED", "twice"),
        ("GBNF", 'root ::= "a', "MALFORMED", "quote"),
        ("GBNF", "root ::= <think>", "UNSUPPORTED", "tokens"),
        ("GBNF", 'root ::= "a" root', "INVALID_ARGUMENT", "No text"),
        ("GBNF", "root ::= " + "(" * 10**5, "LIMIT", "128"),
        ("JSON_SCHEMA", " " * (4 << 20) + "{}", "LIMIT", "4 MiB"),
    ],
    ids=lambda value: value[:20],
)
def test_errors_name_their_cause(format_name, source, code, words):
    error = failure(GGML.Grammar.compile, getattr(GGML.GrammarFormat, format_name), source)
    assert error.code == getattr(GGML.Error, code)
    assert words in error.message


def test_async_and_cancelled():
    async def main():
        grammar = await GGML.Grammar.compile_async(GGML.GrammarFormat.JSON_SCHEMA, {"const": 1})
        return grammar, await grammar.matches_async("1"), await grammar.matches_async("2")

    grammar, *answers = asyncio.run(main())
    assert answers == [True, False]
    assert grammar.is_json()

    cancelled = Gio.Cancellable()
    cancelled.cancel()
    for error in (
        failure(grammar.matches, "1", cancelled),
        failure(GGML.Grammar.compile, GGML.GrammarFormat.REGEX, "a", cancelled),
    ):
        assert error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)


def test_a_bare_grammar_reports_it():
    assert failure(GGML.Grammar().matches, "").code == GGML.Error.INVALID_OBJECT
