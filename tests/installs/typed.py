"""For type checkers only. It passes only if they find the stubs: an unused `ignore` is an error."""

# pyright: reportUnnecessaryTypeIgnoreComment=error

from pathlib import Path
from typing import assert_type

import numpy as np
from gi.repository import GGML


async def use(path: Path) -> None:
    x = GGML.Tensor.new_input("x", GGML.DataType.F32, shape=[2, 3])
    y = (x @ np.ones((3, 3)) + 1).layer_norm(np.ones(3)).sum(axis=0, keepdims=True)
    assert_type(y.shape, tuple[int, ...])

    with GGML.ComputePlan(graph=GGML.ComputeGraph.new([y]), n_threads=2) as plan:
        assert_type(await plan.compute_async({"x": np.ones((2, 3))}), list[GGML.Tensor])
        assert_type(plan.compute_async({}, None, print), None)
        assert_type(plan.props.arena_size, int)

    model = await GGML.LanguageModel.load_async(path)
    assert_type(model.generate("a", max_tokens=4, temperature=0.5, stop="b").text, str)
    async for chunk in GGML.Session(model).stream("a", seed=1):
        assert_type(chunk, str)

    x.softmax("last")  # type: ignore
    x.conv(x, stride=[2])  # type: ignore
    model.generate("a", temperature="hot")  # type: ignore
    plan.props.arena_size = 1  # type: ignore
