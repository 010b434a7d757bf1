"""Batches of several sequences, embeddings and positions, against transformers."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from model_families import FAMILIES, make_model, predict, save, torch
from safetensors.numpy import load_file, save_file
from tiny_models import random_tokens

DRIVER = Path(shutil.which("ggml-gobject") or "/a/b/c").parents[2] / "tests/c/run-batches"
pytestmark = pytest.mark.skipif(not DRIVER.exists(), reason="the C tests are not built")


def run(oracle, batches, folder):
    tensors = {
        f"{i}.{name}": np.ascontiguousarray(value, "f4" if name == "embeddings" else "i4")
        for i, batch in enumerate(batches)
        for name, value in batch.items()
    }
    save_file(tensors, folder / "in")
    model = save(oracle, folder / "model")
    subprocess.run([DRIVER, model, folder / "in", folder / "out"], check=True)
    logits = load_file(folder / "out")
    return np.concatenate([np.atleast_2d(logits[str(i)]) for i in range(len(batches))])


@pytest.mark.parametrize("family", [name for name in FAMILIES if "options" not in name])
def test_sequences_share_batches(family, tmp_path):
    oracle, texts = make_model(family), [random_tokens(60, seed) for seed in range(3)]
    logits, lengths = [predict(oracle, text) for text in texts], [0, 0, 0]
    batches, expected = [], []
    for spans in (
        [(0, 20, 0), (1, 5, 2)],
        [(2, 30, 1), (0, 1, 1), (1, 17, 0)],
        [(1, 4, 4)],
        [(0, 1, 1), (1, 1, 1), (2, 1, 1)],
    ):
        batches.append({"spans": spans, "tokens": []})
        for sequence, n_rows, n_logits in spans:
            end = lengths[sequence] = lengths[sequence] + n_rows
            batches[-1]["tokens"] += texts[sequence][end - n_rows : end]
            expected.extend(logits[sequence][end - n_logits : end])
    np.testing.assert_allclose(run(oracle, batches, tmp_path), expected, atol=1e-3, rtol=0)


@pytest.mark.parametrize("family", ["llama", "gemma3", "qwen35", "muse"])
@torch.no_grad()
def test_embeddings_among_tokens(family, tmp_path):
    oracle, tokens = make_model(family), np.array(random_tokens(12))
    rows = oracle.get_input_embeddings()(torch.tensor(tokens))
    given = np.random.default_rng(0).normal(size=rows.shape).astype("f4")
    tokens[3:9], rows[3:9] = -1, torch.tensor(given[3:9])

    actual = run(
        oracle, [{"spans": [(0, 12, 12)], "tokens": tokens, "embeddings": given}], tmp_path
    )
    np.testing.assert_allclose(actual, oracle(inputs_embeds=rows[None]).logits[0], atol=1e-3)


@torch.no_grad()
def test_positions_on_three_axes(tmp_path):
    oracle, tokens = make_model("qwen35"), random_tokens(20)
    oracle.config.rope_parameters["mrope_section"] = [2, 1, 1]
    oracle.model.rotary_emb.mrope_section = [2, 1, 1]
    positions = np.random.default_rng(0).integers(50, size=(3, 20))
    expected = oracle(torch.tensor([tokens]), position_ids=torch.tensor(positions)[:, None])

    batch = {"spans": [(0, 20, 5)], "tokens": tokens, "positions": positions}
    np.testing.assert_allclose(run(oracle, [batch], tmp_path), expected.logits[0, -5:], atol=1e-3)
