import numpy as np
import pytest
from common_tools import fails, plan_of
from gi.repository import GGML
from layouts import Inputs, normal, placeholder

pytestmark = [pytest.mark.kernels, pytest.mark.filterwarnings("ignore::RuntimeWarning")]

F32, F16, BF16, I32 = (getattr(GGML.DataType, name) for name in ("F32", "F16", "BF16", "I32"))

# Query heads, key heads, tokens: decoding, few queries, and one or more blocks of many.
DECODE = (6, 2, 1)
GEOMETRIES = [
    (1, 1, 1),
    DECODE,
    (4, 1, 1),
    (7, 1, 1),
    (2, 2, 2),
    (2, 1, 5),
    (16, 1, 1),
    (1, 1, 29),
    (3, 1, 70),
    (9, 9, 100),
]
REGIMES = [DECODE, (2, 1, 20), (8, 8, 110)]


def reference(q, k, v, causal=False, window=0, scale=0, length=None, mask=None, sinks=None):
    length = k.shape[-2] if length is None else length
    group = q.shape[-3] // k.shape[-3]
    k, v = (np.repeat(x[..., :length, :].astype(np.float64), group, -3) for x in (k, v))
    scores = q @ k.swapaxes(-1, -2) * (scale or q.shape[-1] ** -0.5)

    distance = np.arange(length - q.shape[-2], length)[:, None] - np.arange(length)
    seen = (distance >= 0 if causal else True) & (abs(distance) < window if window else True)
    if mask is not None:
        mask = mask[..., :length]
        seen = seen & (mask if mask.dtype == bool else mask != -np.inf)
        scores = scores if mask.dtype == bool else scores + mask
    scores = np.where(seen, scores, -np.inf)

    if sinks is not None:
        column = np.broadcast_to(sinks[:, None, None], (*scores.shape[:-1], 1))
        scores = np.concatenate([scores, column], -1)
        v = np.concatenate([v, np.zeros_like(v[..., :1, :])], -2)

    weights = np.exp(scores - scores.max(-1, keepdims=True, initial=-1e300))
    return weights @ v / np.maximum(weights.sum(-1, keepdims=True), 1e-300)


def operands(rng, geometry, capacity, size=32, value_size=32, batch=(), key_batch=None):
    heads, key_heads, tokens = geometry
    keys = [*(batch if key_batch is None else key_batch), key_heads, capacity]
    q = normal(rng, [*batch, heads, tokens, size]) * 2
    # Multiples of 1/32 below 8 are exact in F16 and in BF16.
    k, v = (np.round(normal(rng, [*keys, n]) * 32) / 32 for n in (size, value_size))
    return q, k, v


def check(run, q, k, v, rng=None, cache_types=(F32, F32), **options):
    """With `rng`, the operands are strided views."""
    inputs = Inputs()

    def feed(array, data_type=F32):
        array = array.astype(np.float16) if data_type == F16 else array
        if rng is None:
            return inputs.dense(array)
        tensor = inputs.strided(array, rng, whole_rows=rng.random() < 0.8)
        return tensor.cast(BF16) if data_type == BF16 else tensor

    properties = dict(options)
    if options.get("length") is not None:
        properties["length"] = inputs.dense(np.int32(options["length"]))
    for name in ("mask", "sinks"):
        if options.get(name) is not None:
            properties[name] = feed(options[name])
    key, value = feed(k, cache_types[0]), feed(v, cache_types[1])
    (actual,) = run([feed(q).attention(key, value, GGML.AttentionOptions(**properties))], inputs)

    expected = reference(q, k, v, **options)
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual, expected, rtol=2e-5, atol=2e-5)
    return actual


def random_mask(rng, scores_shape):
    shape = [n if rng.random() < 0.6 else 1 for n in scores_shape[:-1]] + [scores_shape[-1]]
    shape = shape[rng.integers(len(shape)) :]
    seen = rng.random(shape) < rng.choice([0.02, 0.7, 1])
    seen[..., : rng.integers(shape[-1] // 2 + 1)] = False
    if rng.random() < 0.5:
        return seen
    return np.where(seen, normal(rng, shape), -np.inf).astype(rng.choice([np.float32, np.float16]))


@pytest.mark.parametrize("geometry", GEOMETRIES, ids=str)
def test_random_options_types_and_strides(run, geometry):
    rng = np.random.default_rng(geometry)
    for _ in range(20):
        capacity = int(rng.choice([1, 7, 100, 129, 300, 520]))
        size, value_size = rng.choice([1, 5, 16, 32, 43, 64, 88], 2).tolist()
        batch, key_batch = [((), ()), ((), ()), ((2,), (2,)), ((2, 1), (1,))][rng.integers(4)]
        q, k, v = operands(rng, geometry, capacity, size, value_size, batch, key_batch)
        length = int(rng.integers(capacity + 1)) if rng.random() < 0.5 else None
        if length is not None:
            k[..., length:, :] = v[..., length:, :] = np.nan
        options = {
            "causal": rng.random() < 0.5,
            "window": int(rng.choice([0, 0, 0, 1, 20, 200])),
            "scale": float(rng.choice([0, 0, 0.25, -0.125])),
            "length": length,
            "mask": random_mask(rng, [*q.shape[:-1], capacity]) if rng.random() < 0.5 else None,
        }
        check(run, q, k, v, rng, [(F32, F16, BF16)[i] for i in rng.integers(3, size=2)], **options)


@pytest.mark.parametrize("geometry", [(4, 1, 1), (12, 12, 1), (2, 1, 30)], ids=str)
def test_bits_do_not_depend_on_the_capacity(run, geometry):
    q, k, v = operands(np.random.default_rng(1), geometry, 6000, 16, 16)
    for length in (100, 700, 5000):
        roomy = check(run, q, k, v, cache_types=(F16, F16), causal=True, length=length)
        tight = check(run, q, k[:, :length], v[:, :length], cache_types=(F16, F16), causal=True)
        np.testing.assert_array_equal(roomy, tight)


@pytest.mark.parametrize("geometry", REGIMES, ids=str)
def test_padding(run, geometry):
    q, k, v = operands(np.random.default_rng(2), geometry, 300, batch=[4])
    seen = (np.arange(300) < np.array([300, 131, 5, 0])[:, None])[:, None, None, :]
    seen[0, ..., 40:50] = False
    lowest = np.where(seen, 0, np.finfo(np.float32).min).astype(np.float32)
    check(run, q, k, v, mask=lowest)

    k = np.where(seen.swapaxes(-1, -2), k, np.float32(np.nan))
    assert not check(run, q, k, v, mask=seen)[3].any()


@pytest.mark.parametrize("geometry", REGIMES, ids=str)
def test_scores_far_beyond_the_range_of_exp(run, geometry):
    rng = np.random.default_rng(3)
    q, k, v = operands(rng, geometry, 400)
    # Whole numbers keep the scores exact.
    check(run, np.round(q * 4), np.round(k * 4), v, scale=1.0)


@pytest.mark.parametrize("geometry", REGIMES, ids=str)
def test_nan_in_a_key_reaches_only_the_queries_that_see_it(run, geometry):
    q, k, v = operands(np.random.default_rng(4), geometry, 300)
    k[0, -1, 3] = np.nan
    assert np.isnan(check(run, q, k, v, causal=True)[0, -1]).all()


@pytest.mark.parametrize("geometry", [*REGIMES, (2, 1, 0)], ids=str)
def test_empty_operands(run, geometry):
    rng = np.random.default_rng(5)
    check(run, *operands(rng, geometry, 0))
    check(run, *operands(rng, geometry, 9, value_size=0))
    check(run, *operands(rng, geometry, 9, size=0), scale=1.0)
    check(run, *operands(rng, geometry, 9, batch=[0]))


def test_without_options_in_the_type_of_the_query(run):
    q, k, v = (x.astype(np.float16) for x in operands(np.random.default_rng(6), (2, 1, 3), 10))
    inputs = Inputs()
    (actual,) = run([inputs.dense(q).attention(inputs.dense(k), inputs.dense(v), None)], inputs)
    assert actual.dtype == np.float16
    np.testing.assert_allclose(actual, reference(q, k, v), atol=2e-3)


def test_a_length_out_of_range_fails_only_that_run():
    q, k, v = operands(np.random.default_rng(7), DECODE, 300)
    options = GGML.AttentionOptions(length=GGML.Tensor.new_input("n", GGML.DataType.I64, []))
    query, key, value = map(GGML.Tensor.from_numpy, (q, k, v))
    plan = GGML.ComputePlan(graph=GGML.ComputeGraph.new([query.attention(key, value, options)]))
    for length in (-1, 301, 2**63 - 1, -(2**63)):
        with fails(GGML.Error.OUT_OF_RANGE, f"attention: length {length} .* 300 keys"):
            plan.compute({"n": np.array(length)})
    (actual,) = plan.compute({"n": np.array(300)})
    np.testing.assert_allclose(actual.numpy(), reference(q, k, v), atol=2e-5)


@pytest.mark.parametrize(
    ("shapes", "code", "text"),
    [
        ([[3, 8], [5, 8], [5, 8]], GGML.Error.SHAPE, "need the axes"),
        ([[2, 3, 8], [2, 5, 4], [2, 5, 8]], GGML.Error.SHAPE, r"head size.*\[2, 5, 4\]"),
        ([[2, 3, 8], [2, 5, 8], [2, 6, 8]], GGML.Error.SHAPE, "key and value differ"),
        ([[2, 3, 8], [2, 5, 8], [1, 5, 8]], GGML.Error.SHAPE, "key and value differ"),
        ([[3, 3, 8], [2, 5, 8], [2, 5, 8]], GGML.Error.SHAPE, "no multiple"),
        ([[3, 3, 8], [0, 5, 8], [0, 5, 8]], GGML.Error.SHAPE, "no multiple"),
        ([[2, 1, 3, 8], [3, 1, 5, 8], [3, 1, 5, 8]], GGML.Error.SHAPE, "batch axes"),
        ([[1, 3, 8], [1, 5, 8], [1, 5, 4097]], GGML.Error.LIMIT, "more than 4096"),
    ],
)
def test_wrong_shapes(shapes, code, text):
    query, key, value = map(placeholder, shapes)
    with fails(code, f"attention: .*{text}"):
        query.attention(key, value, None)


def test_wrong_types_and_options():
    x = placeholder([2, 3, 8])
    with fails(GGML.Error.TYPE, "F32, F16 or BF16"):
        x.attention(placeholder([2, 3, 8], I32), x, None)
    for properties, code, text in [
        ({"window": -1}, GGML.Error.INVALID_ARGUMENT, "window"),
        ({"scale": 1e300}, GGML.Error.INVALID_ARGUMENT, "scale"),
        ({"length": placeholder([])}, GGML.Error.TYPE, "length must be I32"),
        ({"length": placeholder([2], I32)}, GGML.Error.SHAPE, "single number"),
        ({"length": GGML.Tensor()}, GGML.Error.INVALID_OBJECT, "attention"),
        ({"mask": placeholder([3], I32)}, GGML.Error.TYPE, "mask must be"),
        ({"mask": placeholder([4])}, GGML.Error.SHAPE, r"broadcast to \[2, 3, 3\]"),
        ({"mask": placeholder([2, 2, 3, 3])}, GGML.Error.SHAPE, "broadcast"),
    ]:
        with fails(code, text):
            x.attention(x, x, GGML.AttentionOptions(**properties))


@pytest.mark.parametrize("geometry", GEOMETRIES, ids=str)
def test_sinks(run, geometry):
    rng = np.random.default_rng(geometry)
    q, k, v = operands(rng, geometry, 300, batch=(2,))
    sinks = normal(rng, geometry[0]) * 4 + 3
    sinks[1::3] = rng.choice([-np.inf, 200])
    check(run, q, k, v, rng, sinks=sinks)
    check(run, q, k, v, sinks=sinks, causal=True, length=280, window=9, mask=rng.random(300) < 0.3)


def test_sinks_must_fit_the_heads():
    x = placeholder([2, 3, 4])
    with fails(GGML.Error.SHAPE, "one sink for each head"):
        x.attention(x, x, sinks=placeholder([3]))


@pytest.mark.parametrize("geometry", REGIMES, ids=str)
def test_a_quantized_cache(run, geometry):
    q, k, v = operands(np.random.default_rng(0), geometry, 300, 64, 96)
    # With the scale 1/32 in each block, Q8_0 holds them exactly.
    k, v = (np.clip(x, -3, 3) for x in (k, v))
    k[..., ::32] = v[..., ::32] = 127 / 32
    inputs = Inputs()
    start = inputs.dense(np.int32(0))
    key, value = (
        GGML.Tensor.new_state(GGML.DataType.Q8_0, list(x.shape)).write(inputs.dense(x), start, 1)
        for x in (k, v)
    )
    (actual,) = run([inputs.dense(q).attention(key, value, causal=True, length=290)], inputs)

    expected = reference(q, k, v, causal=True, length=290)
    np.testing.assert_allclose(actual, expected, rtol=2e-5, atol=2e-5)


@pytest.mark.parametrize("geometry", REGIMES, ids=str)
@pytest.mark.parametrize("cache_type", [F32, F16])
def test_a_ring_holds_the_window(geometry, cache_type):
    heads, key_heads, tokens = geometry
    window, total = 150, tokens * (500 // tokens)
    q, k, v = operands(np.random.default_rng(0), (heads, key_heads, total), total)
    expected = reference(q, k, v, causal=True, window=window)

    inputs = Inputs()
    start, query, *rows = map(inputs.dense, [np.int32(0), *(x[:, :tokens] for x in (q, k, v))])
    shape = [key_heads, window + tokens - 1, 32]
    key, value = (GGML.Tensor.new_state(cache_type, shape).write_ring(x, start, 1) for x in rows)
    options = {"causal": True, "window": window, "length": start + tokens, "ring": True}
    plan = plan_of(query.attention(key, value, **options))
    for first in range(0, total, tokens):
        part = slice(first, first + tokens)
        (actual,) = plan.compute(
            dict(zip(inputs, [first, q[:, part], k[:, part], v[:, part]], strict=True))
        )
        np.testing.assert_allclose(actual.numpy(), expected[:, part], rtol=2e-5, atol=2e-5)


def test_a_ring_must_be_long_enough():
    x = placeholder([2, 3, 4])
    with fails(GGML.Error.SHAPE, "too short"):
        x.attention(x, x, causal=True, window=2, length=3, ring=True)
    with fails(GGML.Error.INVALID_ARGUMENT, "must be causal"):
        x.attention(x, x, window=1, length=3, ring=True)
