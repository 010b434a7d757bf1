"""Runs the code of the README, CONTRIBUTING.md and the manual, and follows their links.

CONTRIBUTING.md says what the words after a block's opening fence mean.
"""

import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
import whisper_tools
from conftest import MODEL_FILES
from gi.repository import GGML

ROOT = Path(__file__).parents[3]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "examples/README.md"])

MODELS = {
    "models/SmolLM2-135M-Instruct": ("HuggingFaceTB/SmolLM2-135M-Instruct", MODEL_FILES),
    "models/distilgpt2": ("distilbert/distilgpt2", MODEL_FILES),
    "models/gpt2": ("openai-community/gpt2", MODEL_FILES),
    "models/all-MiniLM-L6-v2": ("sentence-transformers/all-MiniLM-L6-v2", MODEL_FILES),
    "models/ms-marco-MiniLM-L6-v2": ("cross-encoder/ms-marco-MiniLM-L6-v2", MODEL_FILES),
    "models/MiniLM-onnx": ("Xenova/all-MiniLM-L6-v2", ["onnx/model.onnx"]),
    "models/SmolVLM-256M-Instruct": (
        "HuggingFaceTB/SmolVLM-256M-Instruct",
        ["*.json", "model.safetensors"],
    ),
    "models/whisper-tiny": ("openai/whisper-tiny", whisper_tools.WHISPER_FILES),
}
RECORDING = whisper_tools.DATA / "librivox/sense_and_sensibility_01_austen_64kb-0880.wav"

RUN_WITH_TOP_LEVEL_AWAIT = """
import ast, asyncio, pathlib, sys
source = pathlib.Path(sys.argv[1]).read_text()
code = compile(source, sys.argv[1], "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
if coroutine := eval(code, {"__name__": "__main__"}):
    asyncio.run(coroutine)
"""

FENCED = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.M | re.S)


class Block(NamedTuple):
    kind: str
    line: int
    text: str


def blocks_in(page):
    text = page.read_text()
    for match in FENCED.finditer(text):
        yield Block(match[1].strip(), text.count("\n", 0, match.start(2)), match[2])


def programs_in(page, language):
    """Each program, with the line numbers of the page, and the texts that it must print."""
    source, outputs, is_ours, is_whole = "", [], False, False
    for block in blocks_in(page):
        if block.kind == "text output":
            outputs += [block.text] * is_ours
            continue
        if is_ours := block.kind == language:
            if is_whole:
                yield source, outputs
                source, outputs = "", []
            source += "\n" * (block.line - source.count("\n")) + block.text
            is_whole = language in ("c", "vala") and re.search(r"\bmain \(", block.text)
    if source:
        yield source, outputs


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def call(command, folder, **environment):
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout


def find_in_build(pattern):
    """The folders that hold this, in the build under test. None for an installed library."""
    builds = [Path(path).parent for path in os.environ.get("GI_TYPELIB_PATH", "").split(":")]
    return [str(path.parent) for build in builds for path in build.glob(pattern)]


def compile_c(folder, source, *flags):
    need("cc", "pkg-config")
    path = find_in_build("meson-uninstalled/ggml-gobject-1-uninstalled.pc")
    path.append(os.environ.get("PKG_CONFIG_PATH", ""))
    command = ["pkg-config", "--cflags", "--libs", "ggml-gobject-1"]
    found = shlex.split(call(command, folder, PKG_CONFIG_PATH=":".join(path)))
    call(["cc", *flags, source, "-o", "page", *found], folder)
    return ["./page"]


def prepare_c(folder, source):
    return compile_c(folder, source, "-Wall", "-Wextra", "-Wno-unused-parameter", "-Werror")


def prepare_vala(folder, source):
    need("valac")
    vapis = [f"--vapidir={path}" for path in find_in_build("ggml-gobject/ggml-gobject-1.vapi")]
    packages = ["--pkg=gio-2.0", "--pkg=ggml-gobject-1"]
    call(["valac", "--ccode", "--fatal-warnings", *vapis, *packages, source], folder)
    return compile_c(folder, "page.c", "-w")


def prepare_js(folder, source):
    need("gjs")
    (folder / "ggml.js").symlink_to(ROOT / "bindings/gjs/ggml.js")
    return ["gjs", "-m", source]


def prepare_python(folder, source):
    for module in re.findall(r"^(?:import|from) (\w+)", (folder / source).read_text(), re.M):
        if not importlib.util.find_spec(module):
            pytest.importorskip(module)
    return [sys.executable, "-c", RUN_WITH_TOP_LEVEL_AWAIT, source]


LANGUAGES = {"python": prepare_python, "js": prepare_js, "c": prepare_c, "vala": prepare_vala}

PROGRAMS = [
    pytest.param(language, *program, id=f"{page.name}-{language}-{number}")
    for page in PAGES
    for language in LANGUAGES
    for number, program in enumerate(programs_in(page, language), 1)
]

EXCERPTS = [
    pytest.param(block.kind.split()[-1], block.text, id=f"{page.name}-{block.line}")
    for page in PAGES
    for block in blocks_in(page)
    if " from " in block.kind
]


@pytest.mark.parametrize(("language", "program", "outputs"), PROGRAMS)
def test_program(language, program, outputs, hub_model, tmp_path):
    if "GGML.Download" in program and not GGML.Download.is_supported():
        pytest.skip("built without downloads")
    if "recording.wav" in program:
        if not GGML.AudioFile.is_supported():
            pytest.skip("built without libsndfile")
        if not RECORDING.exists():
            pytest.skip("needs pocketsphinx-testdata")
        (tmp_path / "recording.wav").symlink_to(RECORDING)
    (tmp_path / "models").mkdir()
    for folder, (name, files) in MODELS.items():
        # A page that downloads by name finds the model in the cache.
        if folder in program or name in program:
            (tmp_path / folder).symlink_to(hub_model(name, files))

    (tmp_path / f"page.{language}").write_text(program)
    command = LANGUAGES[language](tmp_path, f"page.{language}")
    printed = call(command, tmp_path, G_DEBUG="fatal-criticals", HF_HUB_OFFLINE="1")
    for output in outputs:
        assert re.search(re.escape(output).replace("…", ".*"), printed), f"{output}\n{printed}"


@pytest.mark.parametrize(("path", "excerpt"), EXCERPTS)
def test_excerpt(path, excerpt):
    source = " ".join((ROOT / path).read_text().split())
    for part in excerpt.split("…"):
        assert " ".join(part.split()) in source


def prose_of(page):
    return FENCED.sub("", page.read_text())


def anchors_of(page):
    """As GitHub makes them."""
    anchors = []
    for heading in re.findall(r"^#+ (.*)", prose_of(page), re.M):
        text = re.sub(r"\]\([^)]*\)", "", heading)
        anchors.append(re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-"))
    repeats = [f"{name}-{n}" for name in anchors for n in range(1, anchors.count(name))]
    return anchors + repeats


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    dead = []
    for link in re.findall(r"\]\(([^):\s]+)\)", re.sub(r"`[^`]+`", "", prose_of(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            dead.append(link)
    assert dead == []


def test_each_example_is_listed():
    listing = (ROOT / "examples/README.md").read_text()
    examples = [path for path in ROOT.glob("examples/*/*.*") if path.parent.name != "chat-app"]
    assert [path for path in examples if f"({path.parent.name}/{path.name})" not in listing] == []
