// An urgent plan with an operator of our own overtakes a long one on the shared pool.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';

import GGML from '../../bindings/gjs/ggml.js';

const {F32} = GGML.DataType;

class RunningSum extends GGML.Operator {
    static {
        GObject.registerClass(this);
    }

    /** @param {GGML.Tensor[]} operands */
    vfunc_infer([x]) {
        return x; // Any tensor with the result's type and shape.
    }

    /** @param {GGML.Tensor[]} inputs */
    vfunc_compute([x]) {
        let sum = 0;
        const sums = x.to_doubles().map(value => sum += value);
        return GGML.Tensor.new_from_doubles(F32, x.get_shape(), sums);
    }
}

// The eight chains do not depend on each other, so they run at the same time.
const matrix = GGML.Tensor.new_input('matrix', F32, [1024, 1024]);
let chains = Array.from({length: 8}, (_, i) => matrix.add_scalar(i));
for (let i = 0; i < 100; i++)
    chains = chains.map(chain => chain.matmul(matrix).tanh());
const background = new GGML.ComputePlan({
    graph: GGML.ComputeGraph.new(chains),
    priority: GLib.PRIORITY_LOW,
});

const x = GGML.Tensor.new_input('x', F32, [4]);
const urgent = new GGML.ComputePlan({
    graph: GGML.ComputeGraph.new([new RunningSum().apply([x.multiply_scalar(2)])]),
    priority: GLib.PRIORITY_HIGH,
});

const cancellable = new Gio.Cancellable();
const work = background.compute_async({matrix: new Float32Array(1024 * 1024)}, cancellable);
await new Promise(resolve => setTimeout(resolve, 100));

const [result] = await urgent.compute_async({x: [1, 2, 3, 4]});
print('The urgent run gave', result.to_doubles().join(', '));

cancellable.cancel();
try {
    await work;
} catch (error) {
    if (!(error instanceof Gio.IOErrorEnum && error.code === Gio.IOErrorEnum.CANCELLED))
        throw error;
    print('The background run was still going, and is now cancelled');
}
