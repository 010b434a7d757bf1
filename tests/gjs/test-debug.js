import GGML from 'gi://GGML?version=1.0';
import Gio from 'gi://Gio';

import {assert, assertEqual, assertFails, input, planOf, run, test, vector} from './harness.js';

Gio._promisify(GGML.Tracer.prototype, 'save_async');
Gio._promisify(GGML.Tracer.prototype, 'compare_async');
Gio._promisify(GGML.Profile, 'collect_async');
Gio._promisify(GGML.Profile.prototype, 'save_async');
Gio._promisify(GGML.ComputeGraph.prototype, 'to_dot_async');

function newPlan(properties = {}) {
    return planOf([input('x', [2]).negative().named('a').sqrt().named('b "1"')], properties);
}

async function withFile(body) {
    const [file, stream] = Gio.File.new_tmp(null);
    stream.close(null);
    try {
        await body(file);
    } finally {
        file.delete(null);
    }
}

test('a tracer records each run, and names the first NaN', async () => {
    const plan = newPlan();
    const tracer = new GGML.Tracer({plan, stopOnNonFinite: true});
    await plan.compute_async({x: vector(-4, -9)}, null);
    assertEqual(
        tracer.get_nodes().map(node => [node.get_name(), node.get_sum(), node.get_input_shape(0)]),
        [['a', 13, [2]], ['b "1"', 5, [2]]]
    );

    const failing = () => plan.compute_async({x: vector(-4, 9)}, null);
    await assertFails(failing, GGML.Error, GGML.Error.STOPPED, 'b "1"');
    assertEqual(tracer.find_non_finite().get_elided_values(), '[2, nan]');
    tracer.release();
});

test('a later run is compared with a saved one', () => withFile(async file => {
    const plan = newPlan();
    const tracer = new GGML.Tracer({plan, keep: ['*']});
    await plan.compute_async({x: vector(-4, -9)}, null);
    await tracer.save_async(file, null);
    await plan.compute_async({x: vector(-4, -16)}, null);
    const comparison = await tracer.compare_async(file, 0, 0.5, null);
    assertEqual(comparison.get_difference(), 7);
    assertEqual(comparison.get_first_divergent().dup_value().to_doubles(), [4, 16]);
}));

test('a profile gives a timeline, and a graph DOT', () => withFile(async file => {
    const plan = newPlan({profiling: true, fusion: false});
    await plan.compute_async({x: vector(-4, -9)}, null);
    const profile = await GGML.Profile.collect_async(plan, null);
    assert(profile.get_operations().some(entry => entry.get_name() === 'sqrt'));

    await profile.save_async(file, null);
    const {traceEvents} = JSON.parse(new TextDecoder().decode(file.load_contents(null)[1]));
    assert(traceEvents.some(event => event.name === 'b "1"'));
    assert((await plan.graph.to_dot_async(null)).includes('b \\"1\\"'));
}));

run();
