"""Finds the messages among the string literals of the library and the engine."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[3]

TOKEN = re.compile(
    r"""/\*.*?\*/ | //[^\n]* | \#\s*(?:include|error|pragma)[^\n]* | \#\s*define\s+\w+(?:\([^)]*\))?
    | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\])*' | \\\n | \w+ | \S""",
    re.S | re.X,
)
MACRO = re.compile(r"[A-Z][A-Z0-9_]+|PRI\w+")
DIRECTIVE = re.compile(r"%[-#0-9.*]*(?:<\w+>|[hljzt]*[a-zA-Z%])|\\.")

# What one of these is given becomes a part of an error.
REPORTER = re.compile(
    r"g_(set_error|prefix_error|propagate_prefixed_error|error_new)\w*|gge_error_set"
    r"|(?!g_)(\w+_)?(fail|refuse|reject|complain|expect|note_unsupported)(_\w+)?"
)
# Elsewhere, a message is told from names and patterns by these words.
ENGLISH = re.compile(
    r"(?i)(?<![^ ])(a|an|and|are|as|at|be|cannot|for|has|in|is|it|its|must|no|not|of|or|than|the"
    r"|this|to|too|was|with|without)(?![^ ,;])"
)
# The English of these is no error: it explains plans to a developer, or is meant for a model.
NO_ERRORS = re.compile(
    r"ggml-gobject/(debug/|core/plan/ggo-plan-text|text/tools/ggo-(adapters|probe|\w+-format))"
    r"|ggml-gobject/models/architectures/encoders/ggo-qwen3-encoder"
    r"|subprojects/engine/(plan/|backends/(?!backend\.|loader\.|space\.|vulkan/module/))"
)
NO_MESSAGES = {"Sphinx of black quartz"}


@dataclass
class Literal:
    """Adjacent string literals, with the macros among them in angle brackets."""

    path: Path
    start: int
    end: int
    text: str
    macros: list[str]
    function: str  # that it is an argument of, if any
    place: int  # among those arguments, from 1
    is_static: bool

    @property
    def is_marked(self):
        return self.function in ("_", "N_", "n_")

    @property
    def is_message(self):
        words = DIRECTIVE.sub("", self.text)
        if self.text in NO_MESSAGES or self.function == "_Static_assert":
            return False
        if not re.search(r"[A-Za-z]{2}.* | .*[A-Za-z]{2}", words):
            return False
        if NO_ERRORS.match(self.path.as_posix()):
            return bool(self.function.startswith("g") and REPORTER.fullmatch(self.function))
        return bool(REPORTER.fullmatch(self.function) or ENGLISH.search(self.text))


def list_sources(root=ROOT):
    paths = (
        p for top in ("ggml-gobject", "subprojects/engine") for p in (root / top).rglob("*.[ch]")
    )
    return sorted(r for p in paths if not {"cli", "tests"} & {*(r := p.relative_to(root)).parts})


def _skip_piece(tokens, i):
    """The place after the literal or macro at `i`, which may have an argument, or else `i`."""
    if i < len(tokens) and tokens[i][0].startswith('"'):
        return i + 1
    if i < len(tokens) and MACRO.fullmatch(tokens[i][0]):
        following = [token[0] for token in tokens[i + 1 : i + 4]]
        return i + 4 if following[::2] == ["(", ")"] else i + 1
    return i


def find_literals(path, root=ROOT):
    source = (root / path).read_text("utf-8")
    tokens = [t for t in TOKEN.finditer(source) if not t[0].startswith(("/*", "//", "\\"))]
    calls, i, in_function, static_depth = [["", 1]], 0, False, 0

    while i < len(tokens):
        end = i
        while (after := _skip_piece(tokens, end)) > end:
            end = after
        pieces = [token[0] for token in tokens[i:end]]
        if any(piece[0] == '"' for piece in pieces) and pieces[1:2] != ["("]:
            text = "".join(p[1:-1] if p[0] == '"' else f"<{p}>" for p in pieces)
            macros = [p for p in pieces if MACRO.fullmatch(p)]
            is_constant = static_depth > 0 or (len(calls) > 1 and not in_function)
            span = tokens[i].start(), tokens[end - 1].end()
            yield Literal(path, *span, text, macros, *calls[-1], is_constant)
            i = end
            continue

        word, before = tokens[i][0], tokens[i - 1][0]
        if word == "{" and len(calls) == 1:
            in_function = before == ")"
        if word in "({":
            # A bare parenthesis stays within the argument that it is a part of.
            is_call = word == "(" and before.isidentifier()
            calls.append([before, 1] if is_call else [*calls[-1]] if word == "(" else ["", 1])
        elif word in ")}" and len(calls) > 1:
            calls.pop()
        elif word == ",":
            calls[-1][1] += 1
        elif word == "static" and len(calls) > 1:
            static_depth = len(calls)
        elif word == ";" and len(calls) == static_depth:
            static_depth = 0
        i += 1


def find_format_places(root=ROOT):
    """For each function that reports an error from a printf format, the place of that."""
    declaration = re.compile(r"(\w+) \([^()]*\.\.\.\)\s+(?:G_GNUC|GGE)_PRINTF \((\d+),")
    macro = re.compile(r"#define (\w+)\(([^()]*)\.\.\.\)")
    text = "".join((root / path).read_text("utf-8") for path in list_sources(root))
    found = declaration.findall(text)
    found += [(name, str(fixed.count(",") + 1)) for name, fixed in macro.findall(text)]
    return {name: int(place) for name, place in sorted(found) if REPORTER.fullmatch(name)}
