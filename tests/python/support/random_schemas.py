"""Random JSON schemas and values, from few enough parts that the two often meet."""

KEYS = ["a", "b", "ab", "é"]
STRINGS = ["", "a", "b", "ab", "abab", "é🙂", 'q"\\\n', "1", "aaa"]
NUMBERS = [-12, -1, 0, 1, 2, 3, 10, 100, -0.5, 0.25, 1.5, 2.5]
PATTERNS = ["a", "^a", "b$", "^(ab)+$", "^[^a]*$", "^[0-9é]", "^(?!ab)[a-z]{1,3}$"]
TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"]


def random_value(rng, depth=2):
    kind = rng.randrange(6 if depth else 3)
    if kind < 3:
        return rng.choice([[None, False, True], NUMBERS, STRINGS][kind])
    if kind == 3:
        return [random_value(rng, depth - 1) for _ in range(rng.randrange(4))]
    return {key: random_value(rng, depth - 1) for key in rng.sample(KEYS, rng.randrange(3))}


def random_schema(rng, depth=3, may_refer=False):
    def inner():
        return random_schema(rng, depth - 1, may_refer=True)

    def beside():
        return random_schema(rng, depth - 1, may_refer)

    def some(make):
        return [make() for _ in range(rng.randint(1, 3))]

    def keys():
        return rng.sample(KEYS, rng.randint(1, 2))

    makers = {
        "type": lambda: rng.choice([rng.choice(TYPES), rng.sample(TYPES, 2)]),
        "enum": lambda: some(lambda: random_value(rng, 1)),
        "const": lambda: random_value(rng, 1),
        "multipleOf": lambda: rng.choice([2, 3, 0.5]),
        "pattern": lambda: rng.choice(PATTERNS),
        "required": keys,
        "dependentRequired": lambda: {rng.choice(KEYS): keys()},
    }
    for name in ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"):
        makers[name] = lambda: rng.choice(NUMBERS)
    for name in ("minLength", "maxLength", "minItems", "maxItems", "maxProperties"):
        makers[name] = lambda: rng.randrange(4)
    makers["minProperties"] = lambda: 1
    nested = {
        "properties": lambda: {key: inner() for key in keys()},
        "patternProperties": lambda: {rng.choice(PATTERNS): inner()},
        "additionalProperties": inner,
        "propertyNames": lambda: {"maxLength": 1},
        "dependentSchemas": lambda: {rng.choice(KEYS): beside()},
        "prefixItems": lambda: some(inner),
        "items": inner,
        "contains": inner,
        "not": beside,
        "if": beside,
    } | {name: lambda: some(beside) for name in ("allOf", "anyOf", "oneOf")}

    if rng.random() < 0.08:
        return rng.choice([True, False, {"$ref": "#"} if may_refer else {}])
    schema = {}
    for _ in range(rng.randint(1, 3)):
        choices = nested if depth and rng.random() < 0.6 else makers
        name = rng.choice(list(choices))
        schema[name] = choices[name]()
    if "if" in schema:
        schema |= {"then": beside(), "else": beside()}
    if rng.random() < 0.4:
        schema["type"] = makers["type"]()
    return schema
