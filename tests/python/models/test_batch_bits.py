"""A sequence's logits have the same bits whoever shares its batches, and however many of its
tokens, up to 16, are decoded at once."""

import subprocess

import numpy as np
import pytest
from model_families import FAMILIES, make_model, save
from safetensors.numpy import load_file, save_file
from test_batches import DRIVER
from tiny_models import random_tokens

pytestmark = [
    pytest.mark.kernels,
    pytest.mark.skipif(not DRIVER.exists(), reason="the C tests are not built"),
]

PROMPT, TOTAL = 20, 52

# Sequence, rows, logits. 0 is alone, 1 is its twin among others, and 2 and 3 are those others.
ALONE = [[(0, PROMPT, 1)], *[[(0, 1, 1)]] * (TOTAL - PROMPT)]
SHARED = [
    [(2, 3, 0), (1, PROMPT, 1)],
    [(1, 16, 16)],
    [(2, 1, 1), (1, 1, 1), (3, 1, 1)],
    [(3, 40, 1), (1, 2, 2)],
    [(1, 3, 3), (2, 9, 9)],
    [(1, 10, 10)],
]


@pytest.mark.parametrize("family", [name for name in FAMILIES if "options" not in name])
def test_logits_do_not_depend_on_the_batch(family, tmp_path):
    texts = [iter(random_tokens(TOTAL, seed)) for seed in (0, 0, 1, 2)]
    batches, tensors = ALONE + SHARED, {}
    for i, spans in enumerate(batches):
        tensors[f"{i}.spans"] = np.int32(spans)
        tensors[f"{i}.tokens"] = np.int32([next(texts[s]) for s, n, _ in spans for _ in range(n)])
    save_file(tensors, tmp_path / "in")
    model = save(make_model(family), tmp_path / "model")
    subprocess.run([DRIVER, model, tmp_path / "in", tmp_path / "out"], check=True)

    results = load_file(tmp_path / "out")
    logits = np.concatenate([np.atleast_2d(results[str(i)]) for i in range(len(batches))])
    owners = np.array([s for spans in batches for s, _, n in spans for _ in range(n)])
    assert np.isfinite(logits).all()
    np.testing.assert_array_equal(logits[owners == 1], logits[owners == 0])
