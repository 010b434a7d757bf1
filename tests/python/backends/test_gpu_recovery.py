"""After a lost device or a failed allocation, each kind of owner works again and loses nothing."""

import gc
import itertools

import numpy as np
import pytest
from common_tools import fails, plan_of
from gi.repository import GGML, GLib
from tiny_models import Script, get_logits, write_bert, write_llama

pytest_plugins = ["gpu_tools"]
pytestmark = pytest.mark.usefixtures("gpu")

F32 = GGML.DataType.F32
ON_GPU = {"backends": ["vulkan"]}
CODES = {"fail": GGML.Error.NO_MEMORY, "lose": GGML.Error.DEVICE_LOST}
X = np.random.default_rng(0).integers(-4, 5, (16, 16)).astype(np.float32)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_llama(tmp_path_factory.mktemp("llama"))


def load(folder, **settings):
    return GGML.ModelLoader(folder, context_length=256, **settings).load_language_model()


def new_counter(**properties):
    state = GGML.Tensor.new_state(F32, [4])
    return state, plan_of(state.write(state + 1), **properties)


def open_device():
    plan = plan_of(-GGML.Tensor.new_input("x", F32, [1]), **ON_GPU)
    plan.prepare()
    return plan


def lose_device(switches):
    plan = open_device()
    switches("lose=1")
    with fails(GGML.Error.DEVICE_LOST):
        plan.compute({"x": [1]})
    switches("")


def at_each_fault(switches, fault, make, call, check):
    """Meets `fault` at each place in turn where `call` can, and then calls again.

    Each loss has all shaders compiled again, so only the first is tried. The engine's tests try
    them all.
    """
    for count in itertools.count(1):
        switches("")
        open_device()
        with make() as owner:
            switches(f"{fault}={count}")
            try:
                call(owner)
            except GLib.Error as error:
                assert error.matches(GGML.error_quark(), CODES[fault]), error
            else:
                assert count > 1
                return

            # The device would fail again, if it were tried.
            switches(f"{fault}=1,")
            check(owner, call(owner))
        if fault == "lose":
            return


@pytest.mark.parametrize("fault", CODES)
def test_plan(switches, fault):
    x = GGML.Tensor.new_input("x", F32, X.shape)

    def check(plan, results):
        np.testing.assert_array_equal(results[0].numpy(), X @ X + 1)
        assert "vulkan declined: it has failed before" in plan.explain()

    at_each_fault(
        switches, fault, lambda: plan_of(x @ X + 1, **ON_GPU), lambda p: p.compute({"x": X}), check
    )


def test_idle_plan_moves_to_the_new_device(switches):
    plan = plan_of(GGML.Tensor.new_input("x", F32, X.shape) @ X, **ON_GPU)
    plan.compute({"x": X})
    lose_device(switches)
    np.testing.assert_array_equal(plan.compute({"x": X})[0].numpy(), X @ X)
    assert plan.count_computed_nodes("vulkan") == 1


def test_lost_state_is_an_error_once(switches):
    (_, written), (read, reader), (copied, copier) = (new_counter(**ON_GPU) for _ in range(3))
    for plan in (written, reader, copier) * 2:
        plan.compute()
    assert copied.tolist() == [2] * 4
    lose_device(switches)

    with fails(GGML.Error.DEVICE_LOST, "state that it held is zeros now"):
        written.compute()
    with fails(GGML.Error.DEVICE_LOST, "state that it held is zeros now"):
        read.tolist()
    assert [plan.compute()[0].tolist()[0] for plan in (written, reader, copier)] == [1, 1, 3]


def test_state_outlasts_a_failed_allocation(switches):
    state, plan = new_counter(**ON_GPU)
    plan.compute()
    second = plan_of(state.write(state * 5), **ON_GPU)
    switches("fail=1")
    with fails(GGML.Error.NO_MEMORY):
        second.compute()
    assert second.compute()[0].tolist() == [5] * 4
    assert plan.compute()[0].tolist() == [6] * 4


def say(session, message, text):
    """The logits that the model gave while it was made to say `text`."""
    script = Script(text)
    assert session.send(message, sampler=script).props.text == text
    return np.array(script.logits)


@pytest.mark.parametrize("fault", CODES)
def test_session(folder, switches, fault):
    model = load(folder, **ON_GPU)

    def begin(model=model):
        session = GGML.Session(model)
        say(session, "Hi", "a")
        return session

    def go_on(session):
        session.set_messages(session.get_messages()[:2])
        return say(session, "Go on", "bc")

    def check(session, logits):
        np.testing.assert_allclose(logits, expected, atol=1e-3)
        assert [m.props.content for m in session.get_messages()] == ["Hi", "a", "Go on", "bc"]

    expected = go_on(begin(load(folder)))
    idle = begin()
    at_each_fault(switches, fault, begin, go_on, check)

    # This one has met no error, though a loss has taken its caches too.
    switches("")
    check(idle, go_on(idle))
    assert idle.prepare_plan(1).count_computed_nodes("vulkan") > 0


@pytest.mark.parametrize("fault", CODES)
def test_completion(folder, switches, fault):
    def complete(model):
        return model.generate("Hi", temperature=0, max_tokens=2).get_tokens()

    expected, model = complete(load(folder)), load(folder, **ON_GPU)
    switches(f"{fault}=1")
    with fails(CODES[fault]):
        complete(model)
    switches(f"{fault}=1,")
    assert complete(model) == expected
    assert "it has failed before" in GGML.Session(model).prepare_plan(1).explain()


def test_a_model_holds_its_weights_once_after_a_loss(folder, switches):
    def measure():
        gc.collect()
        return GGML.get_allocated_bytes()

    weights_size = (folder / "model.safetensors").stat().st_size
    model, tokens = load(folder, **ON_GPU), [1, 2, 3]
    expected, loaded = get_logits(model, tokens), measure()
    with GGML.Session(model) as idle:
        idle.evaluate(tokens)
        lose_device(switches)
        assert measure() < loaded - weights_size / 2

    # The model has them again after this session has gone, so that the next need not upload them.
    np.testing.assert_array_equal(get_logits(model, tokens), expected)
    assert measure() == pytest.approx(loaded, abs=weights_size / 4)


@pytest.mark.parametrize("fault", CODES)
def test_embedding_model(tmp_path, switches, fault):
    texts = ["one", "a longer text"]
    expected = GGML.EmbeddingModel.load(write_bert(tmp_path)).embed(texts).numpy()
    at_each_fault(
        switches,
        fault,
        GGML.ModelLoader(tmp_path, **ON_GPU).load_embedding_model,
        lambda model: model.embed(texts),
        lambda _, result: np.testing.assert_allclose(result.numpy(), expected, atol=1e-4),
    )


@pytest.mark.parametrize("fault", CODES)
def test_onnx_model(tmp_path, switches, fault):
    net = pytest.importorskip("onnx_tools").Net(x=list(X.shape))
    path = net.save(tmp_path / "net.onnx", net.op("Relu", net.op("MatMul", "x", net.constant(X))))
    at_each_fault(
        switches,
        fault,
        GGML.ModelLoader(path, **ON_GPU).load_onnx_model,
        lambda model: model.compute({"x": X}),
        lambda _, results: np.testing.assert_array_equal(results[0].numpy(), (X @ X).clip(0)),
    )
