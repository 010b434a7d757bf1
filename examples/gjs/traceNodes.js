// Watches one node, and then has a tracer find where a NaN comes from.

import GGML from 'gi://GGML?version=1.0';
import GLib from 'gi://GLib';

const {F32} = GGML.DataType;

const x = GGML.Tensor.new_input('x', F32, [4]);
const shifted = x.subtract_scalar(1).named('shifted');
const y = shifted.sqrt().named('root').multiply_scalar(2).named('scaled');
const plan = new GGML.ComputePlan({graph: GGML.ComputeGraph.new([y])});

plan.observe('root');
const handler = plan.connect('node-computed', (_plan, node) => {
    print('observed', node.to_doubles().join(', '));
});
plan.compute({x: GGML.Tensor.new_from_doubles(F32, [4], [1, 2, 5, 10])}, null);
plan.disconnect(handler);

const tracer = new GGML.Tracer({plan, stop_on_non_finite: true});
try {
    plan.compute({x: GGML.Tensor.new_from_doubles(F32, [4], [1, 0, 5, 10])}, null);
} catch (error) {
    if (!(error instanceof GLib.Error))
        throw error;
    print(error.message);
}
print(tracer.to_string().trimEnd());
tracer.release();
