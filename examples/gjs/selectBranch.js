// One plan with three branches, of which each run computes one.

import GGML from 'gi://GGML?version=1.0';

const {F32, I32} = GGML.DataType;

const mode = GGML.Tensor.new_input('mode', I32, []);
const x = GGML.Tensor.new_input('x', F32, [3]);
const gain = GGML.Tensor.new_input('gain', F32, []);
const y = GGML.Tensor.select(mode, [
    x.relu().named('branch.relu'),
    x.negative().named('branch.negate'),
    x.multiply(gain).named('branch.gain'),
]);

const plan = new GGML.ComputePlan({graph: GGML.ComputeGraph.new([y])});
plan.observe('branch.*');
plan.connect('node-computed', (_plan, node) => print('computed', node.get_name()));

for (const index of [0, 1, 2]) {
    /** @type {Record<string, GGML.Tensor>} */
    const inputs = {
        mode: GGML.Tensor.new_scalar(I32, index),
        x: GGML.Tensor.new_from_doubles(F32, [3], [-1, 2, 3]),
    };
    // Only the last branch needs a gain.
    if (index === 2)
        inputs.gain = GGML.Tensor.new_scalar(F32, 10);

    const [result] = plan.compute(inputs, null);
    print(result.to_doubles().join(', '));
}
