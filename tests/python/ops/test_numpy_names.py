"""What has NumPy's name has NumPy's meaning."""

import numpy as np
import pytest
from gi.repository import GGML, GLib

X = np.arange(-12, 12, dtype=np.float32).reshape(2, 1, 12)

SAME_CODE = [
    "x * (x == 0).astype(F32)",
    "x != X[0]",
    "3 == x",
    "np.sum(x)",
    "np.mean(x, axis=-1, keepdims=True)",
    "np.max(x, (0, 1))",
    "np.argmin(x, 2)",
    "np.cumsum(x)",
    "np.transpose(x)",
    "x.sum(axis=())",
    "(x > 0).cumsum(-1)",
    "x.clip(min=-2, max=3)",
    "x.swapaxes(0, -1)",
    "x.transpose(1, 2, 0)",
    "x.squeeze()",
]


@pytest.mark.parametrize("code", SAME_CODE)
def test_same_code(run, code):
    ours = code.replace("astype(F32)", "cast(GGML.DataType.F32)")
    (actual,) = run([eval(ours, globals(), {"x": GGML.Tensor.from_numpy(X)})])
    np.testing.assert_array_equal(actual, eval(code, globals(), {"x": X, "F32": "f4"}), strict=True)


@pytest.mark.parametrize("width", [1, (1, 2), [(0, 1), (2, 0), (1, 1)]])
def test_pad_broadcasts_its_widths(run, width):
    (actual,) = run([GGML.Tensor.from_numpy(X).pad(width)])
    np.testing.assert_array_equal(actual, np.pad(X, width), strict=True)


@pytest.mark.parametrize("where", [3, [2, 3], [5, -2, 40]])
def test_split_takes_a_count_or_places(run, where):
    parts = run(GGML.Tensor.from_numpy(X).split(where, -1))
    for actual, expected in zip(parts, np.split(X, where, -1), strict=True):
        np.testing.assert_array_equal(actual, expected, strict=True)


def test_running_sums_of_bytes_do_not_wrap(run):
    (actual,) = run([GGML.Tensor.from_numpy(np.full(3, 200, np.uint8)).cumsum()])
    assert actual.tolist() == [200, 400, 600]


def test_what_cannot_follow_numpy_is_refused():
    x = GGML.Tensor.from_numpy(X)
    with pytest.raises(GLib.Error, match="no 5 equal parts"):
        x.split(5, -1)
    with pytest.raises(TypeError, match="no dtype or out"):
        np.sum(x, dtype=np.float64)
    with pytest.raises(ValueError, match="not 'median'"):
        x.pad(1, "median")
