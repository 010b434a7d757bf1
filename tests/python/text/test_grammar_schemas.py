"""Grammars from JSON schemas, judged by JSON Schema's test suite and by jsonschema."""

import datetime
import ipaddress
import itertools
import json
import os
import random
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest
from gi.repository import GGML, GLib
from random_schemas import random_schema, random_value

jsonschema = pytest.importorskip("jsonschema")

SUITE = Path(os.environ.get("JSON_SCHEMA_TEST_SUITE", "/usr/share/json-schema-test-suite"))


def refusal(schema):
    with pytest.raises(GLib.Error) as caught:
        GGML.Grammar.new_from_json_schema(schema)
    return caught.value


def compile_to_matcher(schema):
    """Gives None for a schema that is refused."""
    try:
        return GGML.Grammar.new_from_json_schema(schema).matches
    except GLib.Error as error:
        if error.code == GGML.Error.INVALID_ARGUMENT:
            return lambda text: False
        assert error.code in (GGML.Error.UNSUPPORTED, GGML.Error.LIMIT), error.message
        return None


def orders(value):
    if isinstance(value, list):
        return map(list, itertools.product(*map(orders, value)))
    if isinstance(value, dict):
        return (
            dict(zip(keys, values, strict=True))
            for keys in itertools.islice(itertools.permutations(value), 120)
            for values in itertools.product(*(orders(value[key]) for key in keys))
        )
    return [value]


def matches_in_some_order(matches, value):
    return any(matches(json.dumps(order)) for order in itertools.islice(orders(value), 500))


@pytest.mark.parametrize("draft", [4, 6, 7])
def test_official_suite(draft):
    folder = SUITE / f"tests/draft{draft}"
    if not folder.is_dir():
        pytest.skip("needs json-schema-test-suite")
    refused, missed, count = set(), set(), 0
    for path in [*folder.glob("*.json"), *folder.glob("optional/format/*.json")]:
        for group in json.loads(path.read_text()):
            schema = group["schema"]
            if isinstance(schema, dict):
                schema = {"$schema": f"http://json-schema.org/draft-0{draft}/schema#"} | schema
            matches = compile_to_matcher(schema)
            if matches is None:
                refused.add(path.stem)
                continue
            for test in group["tests"]:
                count += 1
                if matches_in_some_order(matches, test["data"]) != test["valid"]:
                    assert test["valid"], (path.stem, group["description"], test["description"])
                    missed.add(path.stem)

    assert count > 200
    # Other documents, and rare spellings such as Punycode and leap seconds.
    assert refused <= {"definitions", "ref", "refRemote", "regex", "uniqueItems"}
    assert missed <= {"date-time", "hostname", "idn-email", "idn-hostname"}


def test_random_schemas_agree_with_jsonschema():
    rng = random.Random(int(os.environ.get("GGML_TEST_SEED", 0)))
    values = [random_value(rng) for _ in range(400)]
    counts = Counter()
    for _ in range(500):
        schema = random_schema(rng)
        matches = compile_to_matcher(schema)
        counts["refused"] += matches is None
        validator = jsonschema.Draft202012Validator(schema)
        for value in rng.sample(values, 25) if matches else []:
            valid, matched = validator.is_valid(value), matches_in_some_order(matches, value)
            assert valid or not matched, (schema, value)
            counts[valid, matched] += 1

    assert counts["refused"] < 30
    assert min(counts[True, True], counts[False, False]) > 3000
    # Only one property without a name can stand for what an object must not be.
    assert counts[True, False] < 10


def test_bounds_agree_with_python():
    rng = random.Random(0)
    numbers = [0, 1, 9, 10, 99, 100, 1234, 2**53 + 1, 0.1, 0.05, 1.25, 99.99, 1e-7, 2.5e-7, 1e17]
    numbers += [-number for number in numbers]
    texts = [json.dumps(n) for n in numbers] + ["0.0", "1.0", "1.250", "1e2", "1.234E+3", "9.9e01"]
    texts += ["0." + "9" * 20, "1." + "0" * 20 + "1", "-0." + "9" * 20, "1e-99", "-1e99", "1.2e0"]
    for _ in range(150):
        names = rng.sample(["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"], 2)
        schema = {"type": "number"} | {name: rng.choice(numbers) for name in names}
        matches, validator = compile_to_matcher(schema), jsonschema.Draft202012Validator(schema)
        for text in texts:
            valid = validator.is_valid(json.loads(text))
            # A number with more digits than a double is judged with care, and -0 is left out.
            if len(text) > 20 or text == "-0.0":
                assert valid or not matches(text), (schema, text)
            else:
                assert matches(text) == valid, (schema, text)


@pytest.mark.parametrize("divisor", ["7", "0.01", "1.5", "0.125", "3600"])
def test_multiples_are_exact(divisor):
    matches = compile_to_matcher(f'{{"multipleOf": {divisor}}}')
    for text in ["0", "7", "-21", "0.07", "0.070", "0.071", "4.5", "-0.375", "7200", "7200.5"]:
        assert matches(text) == (Fraction(text) % Fraction(divisor) == 0), text


def parses(parse, text):
    try:
        parse(text)
    except ValueError:
        return False
    return True


def test_dates_and_addresses_agree_with_python():
    rng = random.Random(0)
    years = [0, 1, 1900, 2000, 2023, 2024, 2100]
    dates = [f"{y:04}-{m:02}-{d:02}" for y in years for m in range(14) for d in (0, 28, 29, 30, 31)]
    groups = ["", "0", "ffff", "a1", "1", "12345", "1.2.3.4"]
    for name, parse, texts in [
        ("date", datetime.date.fromisoformat, dates),
        ("ipv4", ipaddress.IPv4Address, [f"1.2.{n}.4" for n in [*range(300), "01", "", "1.1"]]),
        (
            "ipv6",
            ipaddress.IPv6Address,
            [
                ":".join(rng.choices(groups, [4, 4, 4, 4, 4, 1, 1], k=rng.randint(3, 9)))
                for _ in range(3000)
            ],
        ),
    ]:
        matches = compile_to_matcher({"format": name})
        assert [t for t in texts if matches(f'"{t}"')] == [t for t in texts if parses(parse, t)]


def test_lengths_count_characters_however_they_are_written():
    matches = compile_to_matcher({"minLength": 3, "maxLength": 3})
    for text, ascii_only in itertools.product(
        ["é🙂", "é🙂\n", '"\\/', "\0中文", "🙂" * 4], [True, False]
    ):
        assert matches(json.dumps(text, ensure_ascii=ascii_only)) == (len(text) == 3)
    assert matches(r'"\u0061\/\uD83D\ude42"')
    for broken in [r'"ab\ud83d"', r'"ab\ude42"', r'"ab\ud83d\u0061"', r'"ab\x"', '"ab\n"', '"abc']:
        assert not matches(broken)


def test_no_escape_hides_a_key():
    matches = compile_to_matcher({"properties": {"é": False, "a": False}})
    assert matches('{"b": 1}')
    assert not any(matches(f'{{"{key}": 1}}') for key in ["é", r"\u00e9", r"\u00E9", r"\u0061"])


def test_large_counts_cost_nothing():
    matches = compile_to_matcher({"minLength": 10**5, "maxLength": 2**40, "maxItems": 10**9})
    assert matches(json.dumps("a" * 10**5))
    assert not matches(json.dumps("a" * (10**5 - 1)))
    assert matches(json.dumps([0] * 1000))


def test_white_space_and_digits_cannot_run_away():
    matches = compile_to_matcher({})
    value = {"a": [1, {"b": None}], "c": {}}
    for layout in [{}, {"separators": (",", ":")}, {"indent": 4}, {"indent": "\t"}]:
        assert matches(json.dumps(value, **layout))
    for text in ["[  1]", "[\n\n1]", "[\n" + " " * 65 + "1]", " 1", "1\n", "1" * 50, "1e309"]:
        assert not matches(text)


def test_a_few_items_can_be_unique():
    schema = {"items": {"enum": ["a", "b", 1, 1.0, None]}, "uniqueItems": True, "minItems": 2}
    matches, validator = compile_to_matcher(schema), jsonschema.Draft202012Validator(schema)
    for count in range(6):
        for items in itertools.product(["a", "b", 1, None], repeat=count):
            assert matches(json.dumps(items)) == validator.is_valid(list(items))


def test_repeated_keys_do_not_count_twice():
    matches = compile_to_matcher({"properties": {"a": {}}, "minProperties": 2})
    assert matches('{"a": 1, "b": 2}')
    assert not matches('{"b": 1, "b": 2}')


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        ({"properties": {"x": {"uniqueItems": True}}}, "#/properties/x/uniqueItems"),
        ({"format": "colour"}, "“format” cannot be enforced for “colour”"),
        ({"not": {"format": "email"}}, "format"),
        ({"items": {"pattern": r"(a)\1"}}, "#/items/pattern"),
        ({"contains": {}, "maxContains": 2}, "maxContains"),
        ({"allOf": [{}], "unevaluatedProperties": False}, "unevaluatedProperties"),
        ({"minProperties": 2}, "minProperties"),
        ({"multipleOf": 123456.7}, "multipleOf"),
        ({"const": 2**64}, "#/const"),
        ({"$ref": "https://example.org/schema"}, "$ref"),
        ({"$dynamicRef": "#node"}, "$dynamicRef"),
    ],
)
def test_what_cannot_be_enforced_is_refused_by_name(schema, words):
    error = refusal(schema)
    assert error.code == GGML.Error.UNSUPPORTED
    assert words in error.message


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        ("{", "line 1"),
        ("[]", "must be a schema"),
        ({"type": "text"}, "#/type"),
        ({"properties": {"a": {"required": True}}}, "#/properties/a/required"),
        ({"minLength": -1}, "#/minLength"),
        ('{"maximum": NaN}', "#/maximum"),
        ({"$ref": "#/$defs/gone"}, "#/$defs/gone"),
        ({"anyOf": [{"$ref": "#"}, {"type": "null"}]}, "back to itself"),
    ],
)
def test_mistakes_are_located(schema, words):
    error = refusal(schema)
    assert error.code == GGML.Error.MALFORMED
    assert words in error.message


@pytest.mark.parametrize(
    "schema",
    [
        False,
        {"type": "string", "pattern": "^(ab)+$", "minLength": 5, "maxLength": 5},
        {"type": "integer", "exclusiveMinimum": 1, "exclusiveMaximum": 2},
        {"type": "object", "required": ["next"], "properties": {"next": {"$ref": "#"}}},
    ],
)
def test_a_schema_that_nothing_fits_is_refused(schema):
    assert refusal(schema).code == GGML.Error.INVALID_ARGUMENT


def test_references_do_not_deepen_the_stack():
    def chain(link):
        links = {str(i): link({"$ref": f"#/$defs/{i + 1}"}) for i in range(2000)}
        return {"$ref": "#/$defs/0", "$defs": links | {"2000": {}}}

    matches = compile_to_matcher(chain(lambda inner: {"type": "array", "items": inner}))
    assert matches("[" * 2000 + "1" + "]" * 2000)
    assert not matches("[" * 1999 + "1" + "]" * 1999)
    assert refusal(chain(lambda inner: inner)).code == GGML.Error.LIMIT


def test_references_by_id_and_anchor():
    target = {"$id": "item.json", "$defs": {"a/b": {"$anchor": "small", "maximum": 3}}}
    decoy = {"$id": "item.json", "$defs": {"a/b": {"$anchor": "small"}}}
    for reference in ("item.json#small", "https://example.org/item.json#/$defs/a~1b"):
        schema = {"$id": "https://example.org/root", "x-note": decoy, "$defs": {"item": target}}
        matches = compile_to_matcher(schema | {"$ref": reference})
        assert matches("3")
        assert not matches("4")


def test_too_many_cases_are_refused():
    choices = [{"anyOf": [{"required": [f"a{i}"]}, {"required": [f"b{i}"]}]} for i in range(40)]
    error = refusal({"allOf": choices})
    assert error.code == GGML.Error.LIMIT
    assert "anyOf" in error.message


def test_pydantic_models():
    pydantic = pytest.importorskip("pydantic")

    class Note(pydantic.BaseModel):
        title: str = pydantic.Field(max_length=5)
        due: datetime.date | None = None
        parts: tuple["Note", ...] = ()

    matches = GGML.Grammar.new_from_json_schema(Note).matches
    note = Note(title="a", parts=[Note(title="b", due=datetime.date(2024, 2, 29))])
    assert matches(note.model_dump_json())
    assert not matches(note.model_dump_json().replace("2024", "2023"))
    with pytest.raises(TypeError, match="model_json_schema"):
        GGML.Grammar.new_from_json_schema(int)
