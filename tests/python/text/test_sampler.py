import shutil
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
from gi.repository import GGML, GLib

INF, NAN = float("inf"), float("nan")


def tensor(values):
    return GGML.Tensor.from_numpy(np.asarray(values, np.float32))


def probabilities(logits, tokens=(), **settings):
    sampler = GGML.StandardSampler(**settings)
    return sampler.compute_probabilities(tensor(logits), list(tokens)).numpy()


def failure(sampler, logits, tokens=()):
    with pytest.raises(GLib.Error) as caught:
        sampler.sample(logits, list(tokens))
    return caught.value


def probabilities_by_transformers(logits, tokens, settings):
    torch = pytest.importorskip("torch")
    processors = pytest.importorskip("transformers.generation.logits_process")
    in_order = {
        "repetition_penalty": processors.RepetitionPenaltyLogitsProcessor,
        "temperature": processors.TemperatureLogitsWarper,
        "top_k": processors.TopKLogitsWarper,
        "top_p": processors.TopPLogitsWarper,
        "min_p": processors.MinPLogitsWarper,
    }
    scores = torch.tensor(logits[None], dtype=torch.float64)
    for name, processor in in_order.items():
        if name in settings:
            scores = processor(settings[name])(torch.tensor([tokens]), scores)
    return scores.softmax(-1)[0].numpy()


@pytest.mark.parametrize("size", [1, 5, 127, 129, 5000, 128256])
def test_distribution_is_that_of_transformers(size):
    rng = np.random.default_rng(size)
    choices = {
        "repetition_penalty": [0.5, 1.3, 4.0],
        "temperature": [0.5, 0.8, 2.0],
        "top_k": [1, 3, 40, 2000],
        "top_p": [0.0, 0.3, 0.9, 0.999],
        "min_p": [0.001, 0.1, 1.0],
    }
    for _ in range(16 if size > 5000 else 60):
        logits = (rng.normal(size=size) * 3 + rng.choice([-20, 0])).astype(np.float32)
        tokens = [*rng.integers(size, size=20).tolist(), *[int(logits.argmax())] * 2]
        settings = {k: rng.choice(v).item() for k, v in choices.items() if rng.random() < 0.6}
        expected = probabilities_by_transformers(logits, tokens, settings)
        actual = probabilities(logits, tokens, **settings)
        assert not actual[expected == 0].any(), settings
        assert actual[expected > 1e-30].all(), settings
        assert np.abs(actual - expected).sum() < 1e-4, settings


def test_ties():
    assert probabilities([1, 0, 2, 1, 1], top_k=2).nonzero()[0].tolist() == [0, 2, 3, 4]
    assert probabilities([0.0, -0.0, -1], top_k=1).tolist() == [0.5, 0.5, 0]
    assert probabilities([0, 0, 0, 0], top_p=0.5).tolist() == [0.5, 0.5, 0, 0]
    assert probabilities([1, 3, 3], greedy=True).tolist() == [0, 1, 0]


@pytest.mark.parametrize("settings", [{"greedy": True}, {"temperature": 0}])
def test_greedy_is_argmax(settings):
    rng = np.random.default_rng(0)
    sampler = GGML.StandardSampler(**settings)
    for size in [*range(1, 300), 128256]:
        logits = rng.normal(size=size).astype(np.float32)
        logits[1:][rng.random(size - 1) < 0.2] = NAN
        assert sampler.sample(tensor(logits[None]), []) == np.nanargmax(logits)


def test_draws_follow_the_distribution():
    expected = np.array([0.1, 0.4, 0, 0.2, 0.3])
    logits = tensor([np.log(p) if p else -INF for p in expected])
    sampler = GGML.StandardSampler(seed=1)
    counts = np.bincount([sampler.sample(logits, []) for _ in range(20000)], minlength=5)
    assert counts[2] == 0
    np.testing.assert_allclose(counts / 20000, expected, atol=0.015)


def test_seed():
    logits = tensor(np.zeros(1000))

    def draws(sampler):
        return [sampler.sample(logits, []) for _ in range(20)]

    sampler = GGML.StandardSampler(seed=7)
    first = draws(sampler)
    assert draws(sampler) != first
    sampler.props.seed = 7
    assert draws(sampler) == first
    assert draws(GGML.StandardSampler(seed=7 + 2**32)) != first
    assert draws(GGML.StandardSampler()) != draws(GGML.StandardSampler())


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"top_k": 2},
        {"top_p": 0.99},
        {"min_p": 0.1},
        {"temperature": 1e-300},
        {"temperature": 1e308, "top_k": 3, "top_p": 0.99},
        {"repetition_penalty": 1e30},
    ],
)
def test_logits_that_are_not_finite(settings):
    assert probabilities([NAN, 1, -INF, 1], [0, 2], **settings).tolist() == [0, 0.5, 0, 0.5]
    assert probabilities([INF, 3e38, NAN, INF], [0], **settings).tolist() == [0.5, 0, 0, 0.5]
    assert "NaN" in failure(GGML.StandardSampler(**settings), tensor([NAN, -INF])).message


def test_the_penalty_leaves_the_logits_alone():
    logits = tensor([4, 3])
    assert GGML.StandardSampler(greedy=True, repetition_penalty=2).sample(logits, [0]) == 1
    assert logits.numpy().tolist() == [4, 3]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("temperature", -1),
        ("temperature", NAN),
        ("top-k", -1),
        ("top-p", 1.5),
        ("min-p", NAN),
        ("repetition-penalty", 0),
        ("repetition-penalty", INF),
    ],
)
def test_settings_out_of_range(name, value):
    sampler = GGML.StandardSampler()
    sampler.set_property(name, value)
    error = failure(sampler, tensor([1, 2]))
    assert error.code == GGML.Error.INVALID_ARGUMENT
    assert name in error.message


def test_bad_arguments():
    sampler = GGML.StandardSampler()
    released = tensor([1, 2])
    released.release()
    assert failure(sampler, released).code == GGML.Error.INVALID_OBJECT
    assert failure(sampler, GGML.Tensor()).code == GGML.Error.INVALID_OBJECT
    assert failure(sampler, tensor([[1, 2], [3, 4]])).code == GGML.Error.SHAPE
    assert failure(sampler, tensor([])).code == GGML.Error.SHAPE
    assert failure(sampler, GGML.Tensor.from_numpy(np.int32([1]))).code == GGML.Error.TYPE
    assert failure(sampler, tensor([1, 2]), [2]).code == GGML.Error.OUT_OF_RANGE
    assert failure(sampler, tensor([1, 2]), [-1]).code == GGML.Error.OUT_OF_RANGE
    assert failure(GGML.Sampler(), tensor([1, 2])).code == GGML.Error.OPERATOR


class Scripted(GGML.Sampler):
    def __init__(self, script):
        super().__init__()
        self.script = script

    def do_choose(self, logits, tokens, cancellable):
        return self.script(logits, tokens)


def test_a_python_sampler_can_choose_token_0():
    seen = []

    def least_likely(logits, tokens):
        seen.append((tokens, threading.get_ident()))
        return True, int(logits.numpy().argmin())

    sampler = Scripted(least_likely)
    assert sampler.sample(tensor([-1, 2, 3]), [2, 1]) == 0
    assert sampler.sample(tensor([4, 2, 3]), []) == 1
    assert seen == [([2, 1], threading.get_ident()), ([], threading.get_ident())]


@pytest.mark.parametrize(
    "script",
    [
        lambda *_: 1 / 0,
        lambda *_: None,
        lambda *_: 1,
        lambda *_: (False, 1),
        lambda *_: (True, 3),
        lambda *_: (True, -1),
    ],
)
def test_a_python_sampler_that_fails(script, monkeypatch):
    monkeypatch.setattr("sys.excepthook", lambda *_: None)
    assert failure(Scripted(script), tensor([1, 2, 3])).code == GGML.Error.OPERATOR


@pytest.mark.skipif(not shutil.which("gjs"), reason="gjs is not installed")
def test_samplers_and_templates_in_gjs():
    script = Path(__file__).parents[2] / "gjs" / "sampler.js"
    done = subprocess.run(["gjs", "-m", script], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, "passed\n"), done.stderr
