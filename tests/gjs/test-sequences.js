// The operations of hybrid models and of experts, on numbers that can be worked out by hand.

import GGML from 'gi://GGML?version=1.0';

import {F32, I32, assertEqual, assertFails, input, planOf, run, test, vector} from './harness.js';

const floats = (shape, ...values) => GGML.Tensor.new_from_doubles(F32, shape, values);
const indices = (shape, ...values) => GGML.Tensor.new_from_doubles(I32, shape, values);

async function compute(plan, inputs = {}) {
    const results = await plan.compute_async(inputs, null);
    return results.map(result => result.to_doubles());
}

// Two tokens of one head. The second forgets all that came before it, if its decay says so.
function scan(logDecay, beta) {
    const query = floats([1, 2, 2], 1, 1, 1, 2);
    const key = floats([1, 2, 2], 1, 0, 1, 1);
    const [value, state] = [floats([1, 2, 1], 4, 8), floats([1, 2, 1], 2, 1)];
    const decays = floats([1, 2], 0, logDecay);
    return compute(planOf(query.linear_attention(key, value, state, decays, beta)));
}

test('each row meets the matrix that its index picks', async () => {
    const rows = floats([2, 1, 2], 1, 2, 3, 4);
    const weights = floats([3, 2, 2], 1, 0, 0, 1, 0, 1, 1, 0, 1, 10, 100, 0);
    const plan = planOf([rows.indexed_matmul(weights, input('picks', [2, 2], I32))]);
    const pick = (...values) => compute(plan, {picks: indices([2, 2], ...values)});

    await assertFails(() => pick(2, 0, 3, 2), GGML.Error, GGML.Error.OUT_OF_RANGE, '3');
    assertEqual(await pick(2, 0, 1, 2), [[21, 100, 1, 2, 4, 3, 43, 300]]);
});

test('linear attention gives its outputs and its state', async () => {
    assertEqual(await scan(0, null), [[7, 32], [14, 9]]);
    assertEqual(await scan(-Infinity, null), [[7, 24], [8, 8]]);
});

test('the delta rule adds only what the state lacks', async () => {
    assertEqual(await scan(0, floats([1, 2], 0.5, 0.25)), [[4, 8], [4, 2]]);
});

test('a write to a ring wraps around', async () => {
    const ring = GGML.Tensor.new_state(F32, [4]);
    const plan = planOf([ring.write_ring(input('value', [3]), input('position', [], I32), 0)]);
    const write = (position, value) => compute(plan, {value, position: indices([], position)});

    assertEqual(await write(0, vector(1, 2, 3)), [[1, 2, 3, 0]]);
    assertEqual(await write(7, vector(4, 5, 6)), [[5, 6, 3, 4]]);
});

run();
