// Tensors, a graph, a plan, a run, and a mistake that costs only an exception.

import GLib from 'gi://GLib';

import GGML from '../../bindings/gjs/ggml.js';

const x = GGML.Tensor.new_input('x', GGML.DataType.F32, [2, 3]);
const w = GGML.Tensor.from_array([1, 0, -1, 0.5, 0.5, 0.5], [2, 3]);
const y = x.matmul(w.transpose()).add_scalar(1).relu();

const plan = new GGML.ComputePlan({graph: GGML.ComputeGraph.new([y])});
const [result] = await plan.compute_async({x: new Float32Array([1, 2, 3, 6, 5, 4])});
print('relu(x @ w.T + 1) =', result.to_array().join(', '));

try {
    x.matmul(w);
} catch (error) {
    if (!(error instanceof GLib.Error))
        throw error;
    print('x @ w fails:', error.message);
}
