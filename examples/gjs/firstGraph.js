// Tensors, a graph, a plan, a run, and a mistake that costs only an exception.

import GGML from 'gi://GGML?version=1.0';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';

Gio._promisify(GGML.ComputePlan.prototype, 'compute_async');

const {F32} = GGML.DataType;

const x = GGML.Tensor.new_input('x', F32, [2, 3]);
const w = GGML.Tensor.new_from_doubles(F32, [2, 3], [1, 0, -1, 0.5, 0.5, 0.5]);
const y = x.matmul(w.transpose()).add_scalar(1).relu();

const plan = new GGML.ComputePlan({graph: GGML.ComputeGraph.new([y])});
const batch = GGML.Tensor.new_from_doubles(F32, [2, 3], [1, 2, 3, 6, 5, 4]);
const [result] = await plan.compute_async({x: batch}, null);
print('relu(x @ w.T + 1) =', result.to_doubles().join(', '));

try {
    x.matmul(w);
} catch (error) {
    if (!(error instanceof GLib.Error))
        throw error;
    print('x @ w fails:', error.message);
}
