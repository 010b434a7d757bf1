"""Every operator, type and variant that the Vulkan back end claims, against the CPU.

A software device takes long to compile a pipeline, so cases share theirs where they can.
"""

import functools
import operator
import re

import numpy as np
import pytest
from common_tools import fails, plan_of, relative_error
from gi.repository import GGML, GLib
from layouts import Inputs, normal

pytest_plugins = ["gpu_tools"]
pytestmark = pytest.mark.usefixtures("gpu")

T = GGML.DataType
ON_GPU = {"backends": ["vulkan"]}
# Where each type's block has F16 scales. Any other bytes are valid.
SCALES = {"Q4_0": [0], "Q4_1": [0, 2], "Q5_0": [0], "Q5_1": [0, 2], "Q8_0": [0], "IQ4_NL": [0]}
SCALES |= {"Q2_K": [80, 82], "Q3_K": [108], "Q4_K": [0, 2], "Q5_K": [0, 2], "Q6_K": [208]}
SCALES |= {"IQ4_XS": [0], "MXFP4": []}
WEIGHT_TYPES = ["F32", "F16", "BF16", *SCALES]
SPECIAL = np.float32([0, -0.0, 1, -1, 0.5, -2.5, 3, 1e-3, -1e-20, 90, -90, np.inf, -np.inf, np.nan])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def inputs():
    return Inputs()


def random_weights(rng, name, shape, scale=1 / 64):
    kind = getattr(T, name)
    if name not in SCALES:
        return GGML.Tensor.from_numpy(normal(rng, shape)).cast(kind).evaluate()

    n_blocks = np.prod(shape) // GGML.data_type_get_block_n_elements(kind)
    blocks = rng.integers(
        256, size=(n_blocks, GGML.data_type_get_block_byte_size(kind)), dtype="u1"
    )
    for start in SCALES[name]:
        blocks[:, start : start + 2] = np.float16(normal(rng, (n_blocks, 1)) * scale).view("u1")
    if name == "MXFP4":
        blocks[:, 0] = rng.integers(122, 128, n_blocks)
    return GGML.Tensor.new_from_bytes(kind, list(shape), GLib.Bytes.new(blocks.tobytes()))


def expand(weights):
    """The CPU rounds the other side of a quantized product, so references use these instead."""
    return weights.cast(T.F32).evaluate()


def to_array(tensor):
    return (tensor.cast(T.F32) if tensor.get_data_type() == T.BF16 else tensor).numpy()


def count(plan, what):
    return int(re.search(rf"{what}: (\d+)", plan.explain())[1])


def compute_on_gpu(outputs, inputs):
    """The results and the plan, which must have left no step to the CPU."""
    plan = plan_of(*outputs, **ON_GPU)
    results = [to_array(result) for result in plan.compute(inputs)]
    assert plan.count_computed_nodes("vulkan") >= len(outputs), plan.explain()
    assert plan.count_computed_nodes("cpu") == 0, plan.explain()
    return results, plan


def check(outputs, inputs, references=None, tolerance=1e-5):
    """The tolerance is relative to each element, and to the typical one."""
    results, plan = compute_on_gpu(outputs, inputs)
    expected = plan_of(*(references or outputs), backends=["cpu"]).compute(inputs)
    for i, (actual, wanted) in enumerate(zip(results, map(to_array, expected), strict=True)):
        if tolerance == 0 or wanted.dtype.kind != "f":
            np.testing.assert_array_equal(actual, wanted, f"output {i}", strict=True)
        else:
            sizes = np.abs(wanted[np.isfinite(wanted)])
            typical = np.median(sizes[sizes > 1e-20]) if sizes.max(initial=0) > 1e-20 else 0
            np.testing.assert_allclose(actual, wanted, tolerance, tolerance * typical, True, f"{i}")
    return plan


def choose_variant(gpu, switches, variant, more=""):
    if variant != "plain" and variant not in gpu.props.features:
        pytest.skip(f"the device or the shader compiler has no {variant}")
    switches(f"variant={variant},{more}")


@pytest.mark.parametrize("name", WEIGHT_TYPES)
def test_take_and_product_of_one_row(switches, rng, inputs, name):
    """Odd rows of one block, or of three, start at every alignment."""
    switches("discrete")
    indices = inputs.dense(np.int32([[6, 0], [-1, 3]]))
    tables = [random_weights(rng, name, (7, size)) for size in (256, 768)]
    if "K" not in name and name != "IQ4_XS":
        tables.append(random_weights(rng, name, (8, 96))[1:])
    check([table.take(indices, 0) for table in tables], inputs, tolerance=1e-6)

    inputs = Inputs()
    tables = [table for table in tables if name in SCALES or table.shape[1] < 512]
    rows = [inputs.dense(normal(rng, (1, table.shape[1]))) for table in tables]
    references = [x @ expand(w).T for x, w in zip(rows, tables, strict=True)]
    check([x @ w.T for x, w in zip(rows, tables, strict=True)], inputs, references, 3e-5)


@pytest.mark.parametrize("name", ["Q4_0", "Q4_K", "Q6_K"])
def test_subnormal_scales(rng, inputs, name):
    weights, x = random_weights(rng, name, (7, 256), 1e-5), inputs.dense(normal(rng, (1, 256)))
    check([x @ weights.T], inputs, [x @ expand(weights).T], 3e-5)


@pytest.mark.parametrize(
    ("variant", "name"),
    [("plain", name) for name in WEIGHT_TYPES]
    + [("integer-dot", name) for name in SCALES]
    + [("cooperative-matrix", name) for name in ["F16", *SCALES]],
)
def test_tiled_product(gpu, switches, rng, inputs, variant, name):
    choose_variant(gpu, switches, variant)
    weights, x = random_weights(rng, name, (131, 512)), normal(rng, (70, 512))
    # Sums or products in F16 would overflow on the first row, and lose the second.
    scales = np.float32([1e6, 1e-9, *[1] * 68])[:, None]
    (actual,), _ = compute_on_gpu([inputs.dense(x * scales) @ weights.T], inputs)
    error = relative_error(actual / scales, np.float64(x) @ expand(weights).numpy().T)

    # Each variant rounds in its own way, which shows that it ran.
    low, high = {"plain": (0, 2e-6), "integer-dot": (2e-3, 8e-3)}.get(variant, (5e-5, 1e-3))
    assert low <= error < high


@pytest.mark.parametrize("variant", ["plain", "integer-dot", "cooperative-matrix"])
def test_tiles_of_a_discrete_gpu_keep_nan(gpu, switches, rng, inputs, variant):
    choose_variant(gpu, switches, variant, "discrete")
    weights, x = random_weights(rng, "Q4_K", (130, 256)), normal(rng, (70, 256))
    x[3, 5], x[66, 255] = np.nan, np.inf
    (actual,), _ = compute_on_gpu([inputs.dense(x) @ weights.T], inputs)
    good = np.isfinite(x).all(-1)
    assert not np.isfinite(actual[~good]).any()
    assert relative_error(actual[good], x[good] @ expand(weights).numpy().T) < 8e-3


@pytest.mark.parametrize("variant", ["plain", "integer-dot", "cooperative-matrix"])
def test_weights_beyond_the_range_of_f16(gpu, switches, rng, inputs, variant):
    choose_variant(gpu, switches, variant)
    values, x = normal(rng, (131, 512)), normal(rng, (70, 512))
    scales = np.where(np.arange(131) % 43 == 1, np.float32(1e6), np.float32(1))
    weights = GGML.Tensor.from_numpy(values * scales[:, None]).cast(T.Q8_0).evaluate()
    (actual,), _ = compute_on_gpu([inputs.dense(x) @ weights.T], inputs)
    assert relative_error(actual / scales, x @ expand(weights).numpy().T / scales) < 8e-3


def test_products_of_any_shape_and_layout(rng, inputs):
    shapes = [((5,), (5,)), ((5,), (5, 3)), ((3, 5), (5,)), ((2, 3, 1, 7), (3, 7, 9))]
    shapes += [((7, 13), (13, 5)), ((2, 19, 37), (2, 37, 130)), ((3, 11, 37), (37, 2))]
    pairs = [[inputs.strided(normal(rng, shape), rng) for shape in pair] for pair in shapes]
    check([a @ b for a, b in pairs], inputs)


def test_products_with_epilogues(rng, inputs):
    gate, up = (random_weights(rng, "Q8_0", (37, 4128)) for _ in range(2))
    x, rows = (inputs.dense(normal(rng, (n, 4128)) / 64) for n in (1, 20))
    bias, pair = normal(rng, 37), inputs.dense(normal(rng, (4128, 2)).T.copy()).T

    def build(gate, up):
        return [(x @ gate.T).silu() * (x @ up.T), (rows @ up.T + bias).relu(), gate @ pair]

    plan = check(build(gate, up), inputs, build(expand(gate), expand(up)), 1e-2)
    assert count(plan, "dispatches") <= 4  # the first two products are one; peaks may add one


@pytest.mark.parametrize("variant", ["plain", "integer-dot", "cooperative-matrix"])
def test_indexed_products(gpu, switches, rng, inputs, variant):
    choose_variant(gpu, switches, variant)
    weights, cases = random_weights(rng, "MXFP4", (5, 130, 64)), []
    for n_tokens, x_axis in ((2, 1), (3, 2), (50, 1), (50, 2)):
        indices = rng.choice([0, 1, 1, 1, 3], (n_tokens, 2))
        cases.append((inputs.dense(normal(rng, (n_tokens, x_axis, 64))), inputs.dense(indices)))
    results, _ = compute_on_gpu([x.indexed_matmul(weights, i) for x, i in cases], inputs)
    expected = plan_of(*(x.indexed_matmul(expand(weights), i) for x, i in cases)).compute(inputs)
    for actual, wanted in zip(results, expected, strict=True):
        assert relative_error(actual, wanted.numpy()) < (2e-6 if variant == "plain" else 8e-3)


UNARY = "negative abs sign square relu floor ceil round sqrt rsqrt reciprocal exp log tanh erf "
UNARY += "sigmoid softplus silu gelu gelu_tanh isnan isinf"
BINARY = "add subtract multiply divide power maximum minimum "
BINARY += "equal not_equal less less_equal greater greater_equal"


def test_elementwise_functions(rng, inputs):
    values = np.concatenate([SPECIAL, normal(rng, 50) * 3, normal(rng, 20) / 5])
    x, y = inputs.dense(values), inputs.dense(np.append(SPECIAL, np.float32(2))[:, None])
    outputs = [getattr(x, name)() for name in UNARY.split()]
    outputs += [getattr(x, name)(y) for name in BINARY.split()]
    results, _ = compute_on_gpu(outputs, inputs)
    expected = plan_of(*outputs).compute(inputs)
    for name, actual, wanted in zip(f"{UNARY} {BINARY}".split(), results, expected, strict=True):
        np.testing.assert_allclose(actual, wanted.numpy(), 5e-5, 1e-6, err_msg=name)


def test_the_longest_program(rng, inputs):
    shapes = [(3, 5, 200), (200,), (5, 1), (), (3, 1, 200), (3, 5, 200), (1,), (3, 1, 1)]
    types = [np.float32, np.float16] * 4
    xs = [inputs.strided(normal(rng, s, t), rng) for s, t in zip(shapes, types, strict=True)]
    result = functools.reduce(lambda a, b: (a + b).tanh(), xs).exp().log()
    assert count(check([result], inputs), "dispatches") == 1


def test_casts_round_as_on_the_cpu(rng, inputs):
    halves = np.arange(0x7C00, dtype="u2").view("f2").astype("f4")
    ties = np.concatenate([(halves[1:] + halves[:-1]) / 2, np.float32([65519.99, 65520, 1e9])])
    x = inputs.dense(np.concatenate([SPECIAL, ties, -ties, normal(rng, 999)]))
    outputs = [x.cast(kind) for kind in (T.F16, T.BF16, T.BOOL)]
    outputs += [inputs.dense(halves.astype("f2")).cast(T.F32), outputs[1].cast(T.F16)]
    for dtype in ("i1", "u1", "i2", "u2", "i4", "u4", "?"):
        outputs.append(inputs.dense(rng.integers(-99, 99, 9).astype(dtype)).cast(T.F32))
    outputs.append(inputs.dense(normal(rng, 9, np.float16)) * 2)
    check(outputs, inputs, tolerance=0)


@pytest.mark.parametrize("dtype", ["u1", "f2", "f4", "i8"])
def test_moving_elements(rng, inputs, dtype):
    x, y = (inputs.strided(rng.integers(99, size=(3, n, 7)).astype(dtype), rng) for n in (5, 2))
    along = inputs.dense(rng.integers(-5, 5, (2, 9, 7)))
    outputs = [x.T.contiguous(), GGML.Tensor.concat([x, y, x[:, :0], x[:, 1:]], 1)]
    outputs += [x.take(inputs.dense(np.int64([[1, -2], [0, 2]])), axis) for axis in range(3)]
    outputs += [x.take_along_axis(along, 1), inputs.dense(rng.random(7) < 0.5).where(x, y[:, :1])]
    check(outputs, inputs, tolerance=0)


@pytest.mark.parametrize("name", ["softmax", "log_softmax", "layer_norm", "rms_norm"])
def test_normalizing(rng, inputs, name):
    masked = np.where(rng.random((4, 300)) < 0.5, -np.inf, normal(rng, (4, 300)) * 30)
    masked[1], masked[2, 7] = -np.inf, np.nan
    arrays = [normal(rng, (2, 3, 1000)) + 5, normal(rng, (5, 2))]
    xs = [inputs.strided(array, rng) for array in arrays]
    if "softmax" in name:
        xs.append(inputs.dense(np.float32(masked)))
        outputs = [getattr(x, name)(axis) for x in xs for axis in (0, -1)]
    else:
        outputs = [getattr(x, name)(normal(rng, x.shape[-1])) for x in xs]
    check(outputs, inputs, tolerance=5e-5)


def test_reductions(rng, inputs):
    array = 1 + normal(rng, (3, 5, 333)) / 8
    x, holes = inputs.dense(array), array.round(1)
    holes[0, 1, [7, 200]], holes[1, 2] = np.nan, -np.inf
    holes = inputs.dense(holes)
    outputs = [getattr(x, name)(axis) for name in ("sum", "mean", "prod") for axis in (1, 2)]
    outputs += [x.sum(), x.mean((0, 1))]
    for axis in (1, 2):
        outputs += [getattr(holes, name)(axis) for name in ("max", "min", "argmax", "argmin")]
        outputs += [holes.top_k_indices(4, axis, largest) for largest in (True, False)]
    check(outputs, inputs)


def test_rope(rng, inputs):
    x = inputs.strided(normal(rng, (2, 3, 6, 20)), rng, whole_rows=True)
    positions = inputs.dense(np.int64([0, 1, -7, 4095, 1_000_003, 1 << 33]))
    frequencies = inputs.dense(np.float32([1, 0.7, -0.01, 3e-6, 0, 1e-30, 5]))
    pairings = GGML.RopePairing.HALVES, GGML.RopePairing.ADJACENT
    check([x.rope(positions, frequencies, pairing) * 3 for pairing in pairings], inputs, None, 3e-5)


def test_a_norm_and_rope_are_one_dispatch(rng, inputs):
    normed = inputs.dense(normal(rng, (3, 1, 200))).rms_norm(normal(rng, 200))
    turned = normed.rope(np.int32([77]), rng.random(90, "f4"), GGML.RopePairing.HALVES)
    assert count(check([turned + normed[::-1]], inputs, None, 3e-5), "dispatches") == 2
    assert count(check([turned.softmax(-1) * normed], inputs, None, 3e-5), "dispatches") == 3


def test_two_norms_are_one_dispatch(rng, inputs):
    x, residual = (inputs.dense(normal(rng, (3, 1, 200))) for _ in range(2))
    first = x.rms_norm(normal(rng, 200)) + residual
    second = first.rms_norm(normal(rng, 200), 0.5)
    assert count(check([second[::-1] + first], inputs), "dispatches") == 2

    # Neither a third norm nor RoPE may take the second's place.
    first = (x + residual).rms_norm(normal(rng, 200))
    second, third = (first.rms_norm(normal(rng, 200)) for _ in range(2))
    turned = first.rope(np.int32([77]), rng.random(90, "f4"), GGML.RopePairing.HALVES)
    check([second, turned, third], inputs, None, 3e-5)


def attend(rng, inputs, heads, n_tokens, capacity, sizes=(32, 32), cache=T.F16, **options):
    query = inputs.strided(normal(rng, (heads[0], n_tokens, sizes[0])), rng, whole_rows=True)
    key, value = (
        GGML.Tensor.from_numpy(normal(rng, (heads[1], capacity, size))).cast(cache).evaluate()
        for size in sizes
    )
    for name in {"length", "mask", "sinks"} & options.keys():
        options[name] = inputs.dense(options[name])
    return query.attention(key, value, **options)


def test_attention_over_a_cache(rng, inputs):
    run = functools.partial(attend, rng, inputs, causal=True)
    outputs = [run((6, 2), 1, 900, length=np.int32(n)) for n in (0, 1, 129, 700, 900)]
    outputs += [run((6, 2), 23, 5000, length=np.int32(n)) for n in (9, 23, 4500)]
    outputs += [run((20, 1), 3, 300, length=np.int32(290), window=40)]
    for length in (23, 150, 1000, (1 << 40) + 7):
        outputs.append(run((2, 2), 23, 170, length=np.int64(length), window=140, ring=True))
    check(outputs, inputs, tolerance=5e-5)


@pytest.mark.parametrize("cache", ["F32", "BF16", "Q8_0"])
def test_attention_with_other_caches_and_sinks(rng, inputs, cache):
    options = {"cache": getattr(T, cache), "sinks": np.float32([-np.inf, 0, 3, 50])}
    check(
        [attend(rng, inputs, (4, 2), 3, n, (64, 96), **options) for n in (5, 700)],
        inputs,
        None,
        5e-5,
    )


def test_attention_with_masks_and_odd_sizes(rng, inputs):
    seen = rng.random((3, 1, 150)) < 0.7
    seen[1] = False
    terms = np.where(rng.random((7, 150)) < 0.7, normal(rng, (7, 150)), np.float32(-np.inf))
    run = functools.partial(attend, rng, inputs, (3, 3), 7, 150, (13, 6), T.F32)
    batch = inputs.dense(normal(rng, (2, 3, 7, 13)))
    outputs = [run(mask=seen), run(mask=terms, scale=0.5, window=30)]
    outputs += [batch.attention(batch[0], batch[..., :6], mask=inputs.dense(seen[..., :7]))]
    check(outputs, inputs, tolerance=5e-5)


def test_latent_attention(rng, inputs):
    cache = inputs.dense(normal(rng, (1, 40, 576), np.float16))
    query = inputs.dense(normal(rng, (20, 2, 576)))
    check([query.attention(cache, cache[..., :512], causal=True)], inputs, tolerance=5e-5)


@pytest.mark.parametrize("has_beta", [False, True])
def test_linear_attention(rng, inputs, has_beta):
    outputs = []
    for n_tokens in (1, 300):
        shapes = [(2, 2, n_tokens, 20)] * 2 + [(2, 4, n_tokens, 19), (2, 4, 20, 19)]
        query, *rest = (inputs.strided(normal(rng, s) / 5, rng, whole_rows=True) for s in shapes)
        gates = [sign * rng.random((2, 4, n_tokens), "f4") for sign in (-1, 1)[: 1 + has_beta]]
        outputs += query.linear_attention(*rest, *(inputs.strided(g, rng) for g in gates))
    check([output * 1.5 for output in outputs], inputs, tolerance=5e-5)


def test_convolution(rng, inputs):
    image, line = inputs.dense(normal(rng, (2, 6, 11, 9))), inputs.dense(normal(rng, (1, 5, 40)))
    options = {"groups": 2, "strides": [2, 1], "dilations": [1, 2], "padding": [1, 2]}
    outputs = [image.conv(normal(rng, (4, 3, 3, 2)), normal(rng, 4), **options).relu()]
    outputs += [line.conv(normal(rng, (5, 1, 4)), normal(rng, 5), groups=5, padding=[3]).relu()]
    check(outputs, inputs)


@pytest.mark.parametrize("name", ["F32", "F16", "Q8_0"])
@pytest.mark.parametrize("is_computed", [False, True])
@pytest.mark.parametrize(("write", "position"), [("write", 2), ("write_ring", (1 << 35) + 1)])
def test_writes_to_state(rng, name, is_computed, write, position):
    """A computed value is written by the dispatch that computes it."""
    for n_rows in (1, 4):
        results, rows = [], normal(rng, (n_rows, 3, 64))
        for backend in ("vulkan", "cpu"):
            inputs, state = Inputs(), GGML.Tensor.new_state(getattr(T, name), [3, 7, 64])
            value = (-inputs.dense(rows) if is_computed else inputs.dense(rows)).swapaxes(0, 1)
            written = getattr(state, write)(value, inputs.dense(np.int64(position)), 1)
            plan = plan_of(written.cast(T.BF16), backends=[backend])
            plan.compute(inputs)
            assert plan.count_computed_nodes(backend) == 2 + is_computed
            if backend == "vulkan":
                assert count(plan, "dispatches") == 2 + (is_computed and name == "Q8_0")
            results.append(state.cast(T.F32).numpy())
        np.testing.assert_allclose(*results, rtol=0, atol=0.04 if name == "Q8_0" else 0)


@pytest.mark.parametrize("bad", [-9, 9, 1 << 32])
@pytest.mark.parametrize("case", ["take", "write", "attention", "expert", "sorted experts"])
def test_a_bad_index_fails_and_spares_state(rng, case, bad):
    state, table = GGML.Tensor.new_state(T.F32, [8, 32]), normal(rng, (8, 32))
    index, x = GGML.Tensor.new_input("i", T.I64, []), GGML.Tensor.new_input("x", T.F32, [8, 32])
    weights = normal(rng, (8, 32, 32))
    value = {
        "take": lambda: x.take(index, 0)[None],
        "write": lambda: x[:1],
        "attention": lambda: x[None, :1].attention(table[None], table[None], length=index)[0],
        "expert": lambda: x[:1].indexed_matmul(weights, index),
        "sorted experts": lambda: x.indexed_matmul(weights, index.broadcast_to([5, 8]))[0],
    }[case]()
    written = state.write(-value, index if case == "write" else 0)

    with fails(GGML.Error.OUT_OF_RANGE) as on_cpu:
        plan_of(written).compute({"x": table, "i": bad})
    plan = plan_of(written, **ON_GPU)
    with fails(GGML.Error.OUT_OF_RANGE, re.escape(on_cpu.value.message)):
        plan.compute({"x": table, "i": bad})
    assert plan.count_computed_nodes("cpu") == 0
    assert not state.numpy().any()
    assert plan.compute({"x": table, "i": 1})[0].numpy().any()


def test_operands_above_the_range_of_a_binding(switches, rng, inputs):
    table, experts = (
        random_weights(rng, "Q6_K", (700, 256)),
        random_weights(rng, "MXFP4", (19, 130, 64)),
    )
    x, indices = inputs.dense(normal(rng, (20, 256))), inputs.dense(np.int32([699, 0, 350, -2]))
    routes, wide = (
        inputs.dense(rng.integers(19, size=(20, 4))),
        inputs.dense(normal(rng, (9, 5000))),
    )
    outputs = [table.take(indices, 0), x[:1] @ table.T, x @ table.T, -wide, wide.softmax(-1)]
    outputs += [x[:n, None, :64].indexed_matmul(experts, routes[:n]) for n in (2, 20)]

    def compute(text):
        switches(text)
        state = GGML.Tensor.new_state(T.F32, [10, 5000])
        results, plan = compute_on_gpu([*outputs, state.write_ring(wide, indices[0], 0)], inputs)
        return results, count(plan, "dispatches")

    (whole, n_whole), (split, n_split) = compute(""), compute("range=60000,discrete")
    assert n_split > n_whole + 10
    for a, b in zip(whole, split, strict=True):
        np.testing.assert_array_equal(a, b)


def test_a_table_above_the_range_of_lavapipe(rng, inputs):
    table = np.resize(normal(rng, (1021, 256)), (140_000, 256))
    weights, x = GGML.Tensor.from_numpy(table), normal(rng, (1, 256))
    outputs = [weights.take(inputs.dense(np.int32([139_999, 5])), 0), inputs.dense(x) @ weights.T]
    (rows, product), _ = compute_on_gpu(outputs, inputs)
    np.testing.assert_array_equal(rows, table[[139_999, 5]])
    np.testing.assert_allclose(product, x @ table.T, atol=1e-4)


@pytest.mark.parametrize(
    ("build", "reason"),
    [
        (lambda x: x.sin(), "one of the elementwise functions"),
        (lambda x: x.cumsum(0), "no shader for this operator"),
        (lambda x: x.cast(T.I32), "no shader for this conversion"),
        (lambda x: operator.matmul(*[x.reshape([-1])] * 2), "too long for one workgroup"),
    ],
)
def test_the_rest_runs_on_the_cpu(rng, inputs, build, reason):
    output = build(inputs.dense(normal(rng, (200, 200))))
    plan = plan_of(output, **ON_GPU)
    actual, expected = plan.compute(inputs)[0], plan_of(output).compute(inputs)[0]
    np.testing.assert_allclose(actual.numpy(), expected.numpy(), 1e-5)
    assert reason in plan.explain()
