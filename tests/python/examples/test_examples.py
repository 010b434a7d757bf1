"""The examples run, and their GPT-2 agrees with transformers (references/make_gpt2.py)."""

import asyncio
import importlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from example_tools import EXAMPLES, output_of

REFERENCE = json.loads((Path(__file__).parents[1] / "support/references/gpt2.json").read_text())
CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def numbers_in(text):
    return [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", text)]


def assert_logits(logits, case):
    actual = np.asarray(logits)[:: REFERENCE["stride"]]
    np.testing.assert_allclose(actual, REFERENCE[case]["logits"], atol=2e-3, rtol=0)


@pytest.fixture(scope="module")
def folder(hub_model):
    return hub_model(REFERENCE["model"])


@pytest.fixture(scope="module")
def loaded(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(EXAMPLES / "python")
        return asyncio.run(importlib.import_module("gpt2").GPT2.load(folder))


@pytest.fixture
def model(loaded):
    loaded.length = 0
    return loaded


@pytest.mark.parametrize("script", ["python/first_graph.py", "gjs/firstGraph.js"])
def test_first_graph(script):
    result, failure = output_of(script).splitlines()
    assert numbers_in(result.partition("=")[2]) == [0, 4, 3, 8.5]
    assert "[2, 3]" in failure


@pytest.mark.parametrize("script", ["python/select_branch.py", "gjs/selectBranch.js"])
def test_select_branch(script):
    output = output_of(script)
    assert re.findall(r"branch\.(\w+)", output) == ["relu", "negate", "gain"]
    assert numbers_in(output) == [0, 2, 3, 1, -2, -3, -10, 20, 30]


@pytest.mark.parametrize("script", ["python/parallel.py", "gjs/parallel.js"])
def test_parallel(script):
    urgent, background = output_of(script).splitlines()
    assert numbers_in(urgent) == [2, 6, 12, 20]
    assert "cancelled" in background


@pytest.mark.parametrize("script", ["python/trace_nodes.py", "gjs/traceNodes.js"])
def test_trace_nodes(script):
    observed, failure, *trace = output_of(script).splitlines()
    assert numbers_in(observed) == [0, 1, 2, 3]
    assert "“root” (sqrt) holds a NaN" in failure
    assert trace[-3:-1] == ["root: F32 [4] = sqrt(shifted: F32 [4])", "  [0, nan, 2, 3]"]


@pytest.mark.parametrize("case", ["short", "65"])
def test_logits_and_greedy_tokens(model, case):
    ids, tokens = REFERENCE[case]["ids"], REFERENCE[case]["tokens"]

    async def generate():
        return [token async for token in model.generate(ids, len(tokens))]

    assert_logits(asyncio.run(model.feed(ids)), case)
    model.length = 0
    assert asyncio.run(generate()) == tokens


def test_the_same_plans_take_embeddings(model):
    rows = model.weight("wte.weight").numpy()[REFERENCE["65"]["ids"]]
    assert_logits(asyncio.run(model.feed(rows)), "65")


def test_logits_from_gjs_for_ids_and_embeddings(folder, tmp_path):
    (tmp_path / "logits.js").write_text(f"""
        import Gio from 'gi://Gio';
        import {{GPT2}} from '{(EXAMPLES / "gjs/gpt2.js").as_uri()}';

        const model = await GPT2.load(Gio.File.new_for_path(ARGV[0]));
        const ids = {REFERENCE["65"]["ids"]};
        const rows = ids.map(id =>
            Float32Array.from(model.weight('wte.weight').slice(0, id, id + 1, 1).to_doubles()));
        for (const tokens of [ids, rows]) {{
            model.length = 0;
            print(JSON.stringify((await model.feed(tokens)).to_doubles()));
        }}
    """)
    from_ids, from_embeddings = output_of(tmp_path / "logits.js", folder).splitlines()
    assert_logits(json.loads(from_ids), "65")
    assert_logits(json.loads(from_embeddings), "65")


@pytest.mark.parametrize("script", ["python/gpt2_demo.py", "gjs/gpt2Demo.js"])
def test_the_gpt2_demo_streams_stops_and_carries_on(script, folder):
    output = output_of(script, folder)
    assert REFERENCE["short"]["text"] in output
    done, total = re.search(r"Stopped in [\d.]+ ms, after (\d+) of (\d+) tokens", output).groups()
    assert 0 < int(done) < int(total) == len(REFERENCE["long"]["ids"])
    assert "At last," + REFERENCE["long"]["text"] in output
    assert re.search(r"ticked [1-9]\d+ times", output)


@pytest.mark.parametrize("script", ["python/demo.py", "gjs/demo.js"])
def test_the_demo_stops_and_sends_again(script, hub_model):
    story, answer = output_of(script, hub_model(CHAT_MODEL)).split("[Stopped in")
    assert 25 < len(story.split()) < 60
    assert "Paris" in answer
    cached, total = re.search(r"(\d+) of (\d+) prompt tokens", answer).groups()
    assert int(total) - 30 < int(cached) < int(total)


@pytest.mark.parametrize("script", ["python/chat.py", "gjs/chat.js"])
def test_chat(script, hub_model):
    question = "What is the capital of France?"
    assert "Paris" in output_of(script, hub_model(CHAT_MODEL), question, stdin=question)


@pytest.mark.parametrize("script", ["python/embed.py", "gjs/embed.js"])
def test_embed(script, hub_model):
    lines = output_of(script, hub_model("sentence-transformers/all-MiniLM-L6-v2")).splitlines()
    assert len(lines) == 3
    assert "dough" in lines[0]


def test_the_fetch_says_when_it_is_offline(tmp_path):
    pytest.importorskip("huggingface_hub")
    done = subprocess.run(
        [sys.executable, EXAMPLES / "python/fetch_model.py"],
        env={**os.environ, "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert "offline" in done.stderr
    assert "Traceback" not in done.stderr
