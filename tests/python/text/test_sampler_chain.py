"""Biases, presence and frequency penalties, and samplers in a row."""

import numpy as np
import pytest
import tiny_models
from gi.repository import GGML, GLib

LOGITS = np.array([1, 3, -2, 2.5, 0], np.float32)


def tensor(values=LOGITS):
    return GGML.Tensor.from_numpy(np.asarray(values, np.float32))


class Adjust(GGML.Sampler):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def do_adjust(self, logits, tokens, cancellable):
        return self.function(logits)


class Record(GGML.Sampler):
    def do_choose(self, logits, tokens, cancellable):
        self.seen = logits.numpy().copy()
        return True, 0


def test_bias_and_penalties():
    tokens = [1, 1, 1, 2]
    sampler = GGML.StandardSampler(
        repetition_penalty=2, presence_penalty=0.5, frequency_penalty=0.25
    )
    for token, bias in {1: 1, 3: -np.inf, 4: 7}.items():
        sampler.set_logit_bias(token, bias)
    sampler.set_logit_bias(4, 0)
    assert [sampler.get_logit_bias(token) for token in (1, 4)] == [1, 0]

    weights = np.exp([1, (3 + 1) / 2 - 0.5 - 3 * 0.25, -2 * 2 - 0.5 - 0.25, -np.inf, 0])
    found = sampler.compute_probabilities(tensor(), tokens).numpy()
    np.testing.assert_allclose(found, weights / weights.sum(), rtol=1e-6)


@pytest.mark.parametrize(("token", "bias"), [(5, 1), (-1, 1), (0, np.nan)])
def test_a_wrong_bias_fails_sampling(token, bias):
    sampler = GGML.StandardSampler()
    sampler.set_logit_bias(token, bias)
    with pytest.raises(GLib.Error, match=f"token {token}"):
        sampler.sample(tensor())


def test_stages_run_in_order():
    last = Record()
    first = GGML.SamplerChain.new(
        [Adjust(lambda x: -x), GGML.StandardSampler(top_k=2, temperature=0.5)]
    )
    GGML.SamplerChain.new([first, Adjust(lambda x: x + 1), last]).sample(tensor())
    np.testing.assert_array_equal(last.seen, [-np.inf, -np.inf, 5, -np.inf, 1])


def test_a_sampler_that_only_adjusts_is_drawn_from():
    assert Adjust(lambda x: x * -100).sample(tensor()) == 2


@pytest.mark.parametrize("last", [Adjust(lambda x: x), GGML.StandardSampler()])
def test_the_seed_and_settings_of_an_earlier_stage_count(tmp_path, last):
    folder = tiny_models.write_llama(tmp_path)
    own = {"do_sample": True, "temperature": 0.25, "top_k": 2, "repetition_penalty": 5}
    tiny_models.edit_json(folder / "generation_config.json", **own)
    model = GGML.LanguageModel.load(folder)

    settings = {"seed": 1, "temperature": 2, "top_k": 0, "repetition_penalty": 1}
    chain = GGML.SamplerChain.new([GGML.StandardSampler(**settings), last])
    expected = model.generate("Hi", max_tokens=20, **settings).tokens
    assert list(model.generate("Hi", max_tokens=20, sampler=chain).tokens) == list(expected)


@pytest.mark.parametrize("result", [None, [1, 2]])
def test_wrong_logits_from_adjust(result):
    with pytest.raises(GLib.Error, match="Adjust"):
        Adjust(lambda x: result and tensor(result)).sample(tensor())


def test_wrong_chains():
    for samplers in ([], [Record(), Record()], [GGML.StandardSampler()] * 257):
        with pytest.raises(GLib.Error, match="chain"):
            GGML.SamplerChain.new(samplers)
    with pytest.raises(GLib.Error, match="chose no token"):
        GGML.SamplerChain().sample(tensor())
