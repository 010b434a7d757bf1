"""The same code on an array and on a tensor that is an input."""

import numpy as np
import pytest
from gi.repository import GGML, GLib
from tiny_models import write_llama

Tensor = GGML.Tensor
RNG = np.random.default_rng(0)
X = RNG.normal(size=(2, 3, 4)).astype("f4")
A = RNG.normal(size=(4, 4)).astype("f4")
SPECIAL = np.array([3, np.nan, -np.inf, 0, 3, 1e-10, -1e-10, np.inf, -2.5, 0.4, 2e30], "f4")
INTS = RNG.integers(-3, 3, (3, 4))

UNARY = """
    exp exp2 expm1 log log2 log10 log1p sqrt square reciprocal negative positive abs fabs sign
    floor ceil rint trunc tanh arctan arcsinh isnan isinf isfinite logical_not sort
"""
BINARY = "add subtract multiply divide maximum minimum fmod less equal logical_and matmul dot"

SAME_CODE = [
    *(f"np.{name}(s)" for name in UNARY.split()),
    *(
        f"np.{name}({operands})"
        for name in BINARY.split()
        for operands in ("x, x[0, 0]", "A, x[0, 0]")
    ),
    *(
        f"{call}{arguments})"
        for name in ("var", "std", "any", "all")
        for call in (f"x.{name}(", f"i.{name}(", f"np.{name}(i, ")
        for arguments in ("", "axis=(0, -1), keepdims=True", "1", "axis=()")
    ),
    *"""
    x.var(ddof=1); x.std(0, ddof=2); x[:0].var(0); x[:, :0].var(0); i[:0].std(0); (x > 0).var()
    x.astype('f2').std(1); i[:0].any(); i[:0].all(0); s[1:2].all()
    (i > 0).any(1)
    np.argsort(s, kind='stable'); np.sort(x, 0); np.sort(x, None); x.argsort(1); np.sort(i > 0)
    np.argsort(i, None, kind='stable'); np.sort(x[:, :0], 1)
    x.flatten(); x[:0].flatten(); x.T.ravel(); x.astype(np.int32); x.astype(bool); i.astype(x.dtype)
    np.sqrt(i * i); np.exp(x).sum(); np.power(2, x); np.invert(i); np.floor(i); np.maximum(0, x)
    A[0] + x; A[0] > x; np.float32(2) * x; np.float32(0) < x; np.int64(1) == i; x[0] @ A
    (x > 0) * 2.5; 1 - (i > 0); np.where(x > 0, x, 0); np.where(i, 1.5, 0); np.where(x > 0, 1, 0)
    np.where(A[0] > 0, x, -x); np.clip(x, -1, 1); np.clip(x, None, 0); x.clip(A[0], 0.5)
    np.concatenate([x, X], -1); np.concatenate([x, x], None); np.stack([x, x], 1)
    np.vstack([x[0, 0], A]); np.hstack([x, x]); np.hstack([s, s]); np.split(x, 2, -1)[1]
    np.reshape(x, (6, -1)); np.moveaxis(x, 0, -1); np.swapaxes(x, 0, 1); np.transpose(x, (1, 0, 2))
    np.expand_dims(x, (0, -1)); np.squeeze(x[:1, :1], (0, 1)); np.broadcast_to(s, (2, 11))
    np.flip(x); np.flip(x, 1); np.roll(x, 1, -1); np.roll(x, -5); np.diff(x, 2); np.diff(i > 0)
    np.tile(i, 2); np.repeat(x, 2, 1); i.repeat([1, 0, 2], 0); np.pad(i, 1, 'edge'); np.triu(i, 1)
    np.take(x, [2, 0], 1); np.take_along_axis(x, np.argsort(x), -1)
    np.take_along_axis(x, np.array([[[1]]]), 1); np.cumsum(x, 1); np.argmax(x, -1); np.amin(x, 0)
    np.dot(x, x.transpose(0, 2, 1)); x.dot(A); np.dot(x, 2); np.outer(x[0], A[0])
    np.einsum('abc,cd->ad', x, A); np.linalg.norm(x); np.linalg.norm(x, axis=-1, keepdims=True)
    np.linalg.norm(x, 1, 0); np.linalg.norm(x[0, 0], np.inf); np.round(s, 2); (x * 99).round(-1)
    x.copy(); np.count_nonzero(i, 0); np.ptp(x, 1); np.append(x, A); x.argsort(kind='stable')
    i.sum(dtype='f4'); np.mean(x.astype('f2'), dtype=np.float32)
    np.zeros_like(i); np.ones_like(x, dtype=bool); np.full_like(x, 7); np.atleast_2d(s)
    x[np.arange(2), [2, 0]]; x[:, [0, 1], [[1], [-1]]]; x[[1, 0], :, [3, 2]]; x[0, i, i]
    x[[0], 1, [2]]; np.roll(x, np.uint8(1), np.int64(1)); x.reshape(np.array(-1))
    i / 0.5; 1.5 / i; i / [0.5, 1, 2, 4]; (i * i).astype('u1') / 256; np.divide(i, 127.5)
    """.replace("\n", ";").split(";"),
]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("code", [code.strip() for code in SAME_CODE if code.strip()])
def test_same_code(code):
    function = eval(f"lambda x, s, i: {code}")
    expected = np.asarray(function(X, SPECIAL, INTS))
    if expected.dtype == np.float64:
        expected = expected.astype("f4")
    actual = GGML.Function(function)(X, SPECIAL, INTS).numpy()
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    tolerance = 2e-3 if actual.dtype == np.float16 else 1e-5
    np.testing.assert_allclose(actual * 1.0, expected * 1.0, tolerance, 0 if "(s" in code else 1e-6)


@pytest.mark.parametrize(
    "call",
    """zeros(3); ones((2, 0)); zeros([2, 3], np.int8); ones((), bool); full((2, 2), 1.5); full(2, 7)
    full(2, True); full((2, 3), [1, 2, 3], 'f2'); full(1, 2**62 + 1); arange(5); arange(0)
    arange(3, 1); arange(np.array(3)); zeros(np.array(2))
    arange(2, 20, 3); arange(100, -100, -7, 'i1'); arange(4.0); arange(-1, 1, 0.125)
    arange(1, 2, 5)
    arange(0, 1e-30, 1e-31); arange(0, 3e38, 1e38); arange(2**53 - 2, 2**53); arange(0.0, 1)
    """.replace("\n", ";").split(";")[:-1],
)
def test_creation(call):
    expected = eval(f"np.{call.strip()}")
    expected = expected.astype("f4") if expected.dtype == np.float64 else expected
    np.testing.assert_array_equal(eval(f"Tensor.{call.strip()}").numpy(), expected, strict=True)


def test_a_range_keeps_its_small_values_exact():
    expected = np.arange(-1000, 1000, 0.01)
    np.testing.assert_allclose(Tensor.arange(-1000, 1000, 0.01), expected, 2e-7, 1e-8)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("arange(0, 1, 0)", "step"),
        ("arange(0, float('nan'))", "finite"),
        ("arange(300, dtype='u1')", "U8 cannot hold 299"),
        ("arange(0, 3, 0.5, int)", "I64 cannot hold"),
        ("arange(1e30)", "too large"),
        ("full(2, 1.5, int)", "cannot hold"),
        ("zeros(-1)", "negative|broadcast"),
        ("zeros(32, GGML.DataType.Q8_0)", "make an F32 tensor and cast it"),
        ("arange(4) > 0.5", "I64 cannot hold 0.5.*astype"),
        ("arange(4) < [0.5]", "int64.*astype"),
        ("zeros(()).sort()", "sort: .*rank"),
        ("zeros(2).var(1)", "var: .*axis"),
    ],
)
def test_mistakes(call, words):
    with pytest.raises(GLib.Error, match=words):
        eval(f"Tensor.{call}")


@pytest.mark.parametrize(
    "code",
    """x - 128.0; 3.0 * x; x * 0.5; x ** np.float32(2); np.add(x, 200.0); x + [200, 0.5]; x // 1.5
    x % -8.0; (x > 50) * 2.0; x - 128; x < 200.0; x == 100.0
    """.replace("\n", ";")
    .strip("; ")
    .split(";"),
)
def test_a_float_makes_floats_of_integers(code):
    x = np.uint8([100, 7])
    found, expected = (eval(code.strip(), {"np": np, "x": each}) for each in (Tensor(x), x))
    assert found.dtype == (np.float32 if expected.dtype.kind == "f" else expected.dtype)
    assert found.tolist() == expected.tolist()


def test_the_scalar_methods_follow_the_operators():
    x = Tensor(np.uint8([100]))
    found = [x.subtract_scalar(128.0), x.multiply_scalar(0.5), x.subtract_scalar(128)]
    assert [each.item() for each in found] == [-28, 50, 228]


def test_the_variance_of_large_integers():
    assert Tensor(INTS + 10**15).var().item() == pytest.approx(INTS.var())


@pytest.mark.parametrize("dtype", ["f4", "f2", "i1", "i8", "u8", "bool"])
def test_long_lanes_sort_as_short_ones(run, dtype):
    bits = np.random.default_rng(1).integers(0, 256, (1500, 2 * np.dtype(dtype).itemsize), "u1")
    values = np.tile(bits > 127 if dtype == "bool" else bits.view(dtype), (2, 1))
    x = Tensor(values)
    order, best, constant = run([x.argsort(0), x.top_k(900, 0)[0], (x == x).mT[:1].argsort()])
    np.testing.assert_array_equal(order, np.argsort(values, 0, kind="stable"))
    np.testing.assert_array_equal(best, np.sort(values, 0)[:-901:-1])
    np.testing.assert_array_equal(constant, np.argsort((values == values).T[:1], kind="stable"))


def test_descending_order_is_stable():
    order = Tensor(INTS).argsort(descending=True)
    np.testing.assert_array_equal(order, np.argsort(-INTS, kind="stable"))


def test_dtype():
    x = Tensor(X)
    assert x.dtype == np.float32 == x.astype(float).dtype
    assert x.astype("bfloat16").dtype is GGML.DataType.BF16
    assert x.astype(x.astype(GGML.DataType.BF16).dtype).data_type is GGML.DataType.BF16


def test_numpy_reads_results_and_builds_on_constants():
    constant = Tensor(A)
    (result,) = GGML.ComputePlan([constant + 0]).compute()
    for function in (np.exp, np.argsort, np.linalg.norm, np.var, lambda x: np.maximum(0, x)):
        assert isinstance(function(constant), Tensor)
        np.testing.assert_array_equal(function(result), function(A), strict=True)
        assert not isinstance(function(result), Tensor)
    assert isinstance(A + result, Tensor)
    assert str(result) == str(A)


def test_the_logits_of_a_model_are_results(tmp_path):
    class Likeliest(GGML.Sampler):
        def do_choose(self, logits, tokens, cancellable):
            assert isinstance(np.exp(logits), np.ndarray)
            return True, np.argmax(logits)

    write_llama(tmp_path)
    session = GGML.Session(GGML.LanguageModel.load(tmp_path))
    logits = session.evaluate([1, 2])
    assert isinstance(np.exp(logits), np.ndarray)
    reply = session.generate_from_tokens([1, 2], sampler=Likeliest(), max_tokens=1)
    assert reply.tokens == [logits.numpy().argmax()]


def test_a_picture_of_16_bits_keeps_its_shades():
    image = pytest.importorskip("PIL.Image")
    shades = np.array([[0, 0x4000, 0xFFFF]], "u2")
    message = GGML.ChatMessage.new_with_images("user", "", [image.fromarray(shades)])
    assert message.get_images()[0].numpy()[0, :, 0].tolist() == [0, 0x40, 0xFF]
    with pytest.raises(TypeError, match="mode F"):
        GGML.ChatMessage.new_with_images("user", "", [image.fromarray(shades.astype("f4"))])


def test_without_an_operation_numpy_gets_the_values():
    doubled = Tensor(A) * 2
    assert np.median(doubled) == np.median(A * 2)
    assert np.allclose(doubled, b=A * 2)
    fills = {"pad_width": 1, "constant_values": (7, 8)}
    np.testing.assert_array_equal(np.pad(doubled, **fills), np.pad(A * 2, **fills))
    assert np.add.reduce(doubled).shape == (4,)
    assert np.linalg.norm(doubled, 2) == np.linalg.norm(A * 2, 2)
    total = A.copy()
    total += doubled
    np.testing.assert_array_equal(total, A + A * 2, strict=True)
    with pytest.raises(ValueError, match="read-only"):
        np.fill_diagonal(doubled, 0)
    with pytest.raises(TypeError, match="never changes"):
        np.exp(A, out=doubled)
    with pytest.raises(TypeError, match=r"numpy\.median: .* needs an input"):
        np.median(Tensor.new_input("x", np.float32, [3]))


def test_one_element_stands_for_a_number():
    x = Tensor([0.25, 4, 1])
    assert (["a", "b", "c"][x.argmax()], f"{x.sum():.1f}") == ("b", "5.2")
    with pytest.raises(TypeError, match="integer"):
        range(x.sum())
    with pytest.raises(TypeError, match="never changes"):
        x[0] = 1


@pytest.mark.parametrize(
    "make",
    [
        "ComputePlan([y])",
        "ComputePlan(y)",
        "ComputePlan(graph=[y], n_threads=1)",
        "ComputePlan(GGML.ComputeGraph([y]))",
    ],
)
def test_a_plan_takes_its_outputs(make):
    y = np.exp(Tensor.new_input("x", np.float32, [4, 4]))
    (out,) = eval(f"GGML.{make}", {"GGML": GGML, "y": y}).compute({"x": A})
    np.testing.assert_allclose(out, np.exp(A), 1e-6)
