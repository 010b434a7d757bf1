"""Runs the Python and JavaScript blocks of the README and the manual.

The blocks of one page and language make one program. A block that cannot run by itself is opened
with "```python fragment" or "```js fragment". A path such as "models/gpt2" is that model's folder.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

MODELS = [
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "distilbert/distilgpt2",
    "openai-community/gpt2",
    "sentence-transformers/all-MiniLM-L6-v2",
]

RUN_WITH_TOP_LEVEL_AWAIT = """
import ast, asyncio, pathlib, sys
source = pathlib.Path(sys.argv[1]).read_text()
code = compile(source, sys.argv[1], "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
if coroutine := eval(code, {"__name__": "__main__"}):
    asyncio.run(coroutine)
"""

COMMANDS = {"python": [sys.executable, "-c", RUN_WITH_TOP_LEVEL_AWAIT], "js": ["gjs", "-m"]}


def program_in(page, language):
    """The page with all but its code blanked, so that line numbers stay true."""
    lines, inside = [], False
    for line in page.read_text().splitlines():
        is_fence = line.startswith("```")
        lines.append(line if inside and not is_fence else "")
        if is_fence:
            inside = line.rstrip() == f"```{language}"
    return "\n".join(lines)


PROGRAMS = [
    pytest.param(language, program, id=f"{page.name}-{language}")
    for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
    for language in COMMANDS
    if (program := program_in(page, language)).strip()
]


@pytest.mark.parametrize(("language", "program"), PROGRAMS)
def test_page(language, program, hub_model, tmp_path):
    if not shutil.which(COMMANDS[language][0]):
        pytest.skip("gjs is not installed")
    for module in re.findall(r"^(?:import|from) (\w+)", program * (language == "python"), re.M):
        pytest.importorskip(module)

    (tmp_path / "models").mkdir()
    for name in MODELS:
        if (folder := f"models/{name.partition('/')[2]}") in program:
            (tmp_path / folder).symlink_to(hub_model(name))

    (tmp_path / "ggml.js").symlink_to(ROOT / "bindings/gjs/ggml.js")
    (tmp_path / "page").write_text(program)
    done = subprocess.run(
        [*COMMANDS[language], "page"], cwd=tmp_path, capture_output=True, text=True, timeout=600
    )
    assert (done.returncode, done.stderr) == (0, "")
