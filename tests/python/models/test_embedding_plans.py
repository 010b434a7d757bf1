"""The plans that a model hands out and keeps, which all kinds of model share one cache for."""

import asyncio
import gc
import threading

import numpy as np
import pytest
from gi.repository import GGML
from tiny_models import write_bert


@pytest.fixture
def model(tmp_path):
    return GGML.EmbeddingModel.load(write_bert(tmp_path))


def test_a_released_plan_ends_on_the_callers_thread(model):
    threads = []
    plan = model.prepare_plan("abc")
    watch = plan.weak_ref(lambda: threads.append(threading.get_ident()))
    plan.release()
    del plan
    gc.collect()
    assert threads == []

    asyncio.run(model.embed_async(["of another length"]))
    assert threads == [threading.get_ident()]
    assert watch() is None


def test_a_prepared_plan_outlasts_many_others(model):
    plan = model.prepare_plan("abc")
    for length in range(20):
        model.embed(["a" * length])
    assert model.prepare_plan("xyz") is plan


def test_a_plan_keeps_its_settings_until_the_models_change(model):
    plan, threads = model.prepare_plan("abc"), []
    plan.props.priority = 5
    model.embed(["abc"])
    assert plan.props.priority == 5

    plan.connect("notify::priority", lambda *_: threads.append(threading.get_ident()))
    model.props.priority = 7
    asyncio.run(model.embed_async(["abc"]))
    assert (plan.props.priority, threads) == (7, [threading.get_ident()])


def test_an_onnx_model_replaces_a_released_plan(tmp_path):
    net = pytest.importorskip("onnx_tools").Net(x=[2])
    model = GGML.OnnxModel.load(net.save(tmp_path / "relu.onnx", net.op("Relu", "x")))
    inputs = {"x": np.array([-1, 2], np.float32)}
    model.prepare_plan(inputs).release()
    assert model.compute(inputs)[0].numpy().tolist() == [0, 2]
