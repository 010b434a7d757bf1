"""ONNX's own backend tests. Each case gives the expected result, or is refused by name."""

import re
import warnings
from pathlib import Path

import numpy as np
import pytest
from gi.repository import GGML, GLib
from onnx_tools import agree, onnx

DEBIAN_DATA = Path("/usr/share/libonnx-testdata/data")
LOSSES = re.compile("test_(nllloss|sce)_")

# Their data does not have the shape that their own model declares.
BROKEN = re.compile("test_castlike_(BFLOAT16_to_FLOAT|FLOAT_to_BFLOAT16)")

# ONNX has since changed the expected values, and the cases of the package have the new ones.
OUTDATED = re.compile("test_resize_downsample_scales_(cubic|linear)_align_corners")

# It counts the overhang of ceil_mode as padding. onnxruntime does not, and is the oracle here.
DISPUTED = "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True"

# These spell an operator out in F16 steps, yet expect the precision of the operator itself.
ROUNDED = re.compile("test_(attention_4d_causal_fp16|logsoftmax_small_.*_float16_.*)_expanded")


def read_tensors(folder, pattern):
    return [onnx.load_tensor(path) for path in sorted(folder.glob(pattern))]


def as_array(value):
    if isinstance(value, onnx.TensorProto):
        return onnx.numpy_helper.to_array(value)
    return np.asarray(value)


def as_input(model, name, value):
    array = as_array(value)
    if model.get_data_type(name) == GGML.DataType.BF16 and array.dtype == np.uint16:
        return array.view(onnx.helper.tensor_dtype_to_np_dtype(onnx.TensorProto.BFLOAT16))
    return array


def compare(result, expected, rtol, atol):
    actual = result.numpy()
    if result.get_data_type() == GGML.DataType.BF16:
        # Old cases store BF16 as its bits.
        if expected.dtype == np.uint16:
            expected = (expected.astype(np.uint32) << 16).view(np.float32)
        expected, rtol = expected.astype(np.float32), 2**-6
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if actual.dtype.kind == "f":
        np.testing.assert_allclose(actual, expected, rtol, atol)
    else:
        np.testing.assert_array_equal(actual, expected)


class Tally:
    def __init__(self):
        self.passed = []
        self.wrong = {}

    def run(self, name, path, read_data, rtol=1e-3, atol=1e-6):
        try:
            with GGML.OnnxModel.load(path) as model:
                values, expected = read_data()
                names = model.get_input_names()
                results = model.compute(
                    {n: as_input(model, n, v) for n, v in zip(names, values, strict=True)}
                )
            for result, wanted in zip(results, expected, strict=True):
                compare(result, as_array(wanted), rtol, atol)
            self.passed.append(name)
        except GLib.Error as error:
            if not error.matches(GGML.error_quark(), GGML.Error.UNSUPPORTED):
                self.wrong[name] = error.message
        except AssertionError as error:
            self.wrong[name] = " ".join(str(error).split())[:200]

    def check(self, at_least):
        assert not self.wrong, "\n".join(f"{name}: {why}" for name, why in self.wrong.items())
        count = sum(not LOSSES.match(name) for name in self.passed)
        print(f"{count} cases pass, training losses not counted")
        assert count >= at_least


@pytest.mark.parametrize(
    ("group", "at_least"), [("node", 652), ("pytorch-converted", 69), ("pytorch-operator", 30)]
)
def test_debian_cases(group, at_least):
    if not DEBIAN_DATA.is_dir():
        pytest.skip("libonnx-testdata is not installed")

    tally = Tally()
    for case in sorted((DEBIAN_DATA / group).iterdir()):
        data = case / "test_data_set_0"
        if not BROKEN.match(case.name) and not OUTDATED.match(case.name):
            tally.run(
                case.name,
                case / "model.onnx",
                lambda data=data: (read_tensors(data, "input_*"), read_tensors(data, "output_*")),
            )
    tally.check(at_least)


def test_cases_of_the_onnx_package(tmp_path):
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        cases = pytest.importorskip("onnx.backend.test.case.node").collect_testcases()

    tally = Tally()
    for index, case in enumerate(cases):
        path = tmp_path / f"{index}.onnx"
        path.write_bytes(case.model.SerializeToString())
        if case.name == DISPUTED:
            agree(path, {"x": as_array(case.data_sets[0][0][0])})
            continue
        atol = 2**-10 if ROUNDED.match(case.name) else max(case.atol, 1e-6)
        tally.run(case.name, path, lambda case=case: case.data_sets[0], case.rtol, atol)
    tally.check(1354)
