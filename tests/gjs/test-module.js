// The module bindings/gjs/ggml.js. What needs a model is in streams.js.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';

import GGML from '../../bindings/gjs/ggml.js';
import {
    F32, assert, assertCancelled, assertEqual, assertFails, input, planOf, run, test, vector,
} from './harness.js';

const {DataType, Tensor} = GGML;
const MB = 1e6;

const listOf = tensor => Array.from(tensor.to_array(), String);
const assertShapeError = (body, words) => assertFails(body, GGML.Error, GGML.Error.SHAPE, words);

async function assertThrows(body, words) {
    const error = await (async () => body())().then(() => null, thrown => thrown);
    assert(error?.message.includes(words), `got ${error}, expected “${words}”`);
}

test('every asynchronous method gives a promise', async () => {
    const found = [];
    for (const [className, objectClass] of Object.entries(GGML)) {
        for (const owner of objectClass?.prototype ? [objectClass, objectClass.prototype] : []) {
            const names = Object.getOwnPropertyNames(owner);
            for (const name of names.filter(each => /^[^_].*_async$/.test(each))) {
                const promise = (owner === objectClass ? owner : new objectClass())[name]();
                assert(promise instanceof Promise, `${className}.${name}`);
                await promise.catch(() => {});
                found.push(`${className}.${name}`);
            }
        }
    }
    assert(found.includes('WeightFile.load_async') && found.includes('Session.send_async'));
});

test('callbacks, cancellables and a later _promisify still work', async () => {
    Gio._promisify(GGML.ComputePlan.prototype, 'compute_async');
    const plan = planOf([input('x', [2]).negative()]);
    for (const rest of [[], [null]]) {
        const result = await new Promise(resolve =>
            plan.compute_async({x: [1, 2]}, ...rest, (_, outcome) => resolve(outcome)));
        assertEqual(plan.compute_finish(result)[0].to_doubles(), [-1, -2]);
    }
    const cancellable = new Gio.Cancellable();
    cancellable.cancel();
    await assertCancelled(() => plan.compute_async({x: [1, 2]}, cancellable));
    await assertCancelled(() => plan.compute({x: [1, 2]}, cancellable));
});

test('each typed array keeps its type, its extremes and its offset', () => {
    for (const [arrayClass, type, low, high] of [
        [Float32Array, 'F32', -0.5, 2 ** 100],
        [Int8Array, 'I8', -128, 127],
        [Int16Array, 'I16', -32768, 32767],
        [Int32Array, 'I32', -(2 ** 31), 2 ** 31 - 1],
        [BigInt64Array, 'I64', -(2n ** 63n), 2n ** 63n - 1n],
        [Uint8Array, 'U8', 1, 255],
        [Uint16Array, 'U16', 1, 65535],
        [Uint32Array, 'U32', 1, 2 ** 32 - 1],
        [BigUint64Array, 'U64', 1n, 2n ** 64n - 1n],
    ]) {
        const whole = arrayClass.of(high, low, high, low);
        const part = whole.subarray(1, 3);
        const tensors = [Tensor.from_array(part), Tensor.new_from_bytes(DataType[type], [2], part)];
        whole.fill(low);
        for (const tensor of tensors) {
            assertEqual(tensor.data_type, DataType[type]);
            assert(tensor.to_array() instanceof arrayClass);
            assertEqual(listOf(tensor), [low, high].map(String));
        }
        assertEqual(listOf(Tensor.from_array(new arrayClass(0))), []);
    }
});

test('other types become F32 or bytes', () => {
    const x = Tensor.from_array(Float64Array.of(1.5, -2));
    for (const tensor of [x, x.cast(DataType.F16), x.cast(DataType.BF16)]) {
        assert(tensor.to_array() instanceof Float32Array);
        assertEqual([...tensor.to_array()], [1.5, -2]);
    }
    assertEqual([...x.greater(vector(0)).to_array()], [1, 0]);
    assertEqual([...Tensor.from_array(Array(32).fill(127)).cast(DataType.Q8_0).to_array()],
        Array(32).fill(127));
});

test('an array outlives its tensor, and never writes into a constant', () => {
    const constant = Tensor.from_array([1, 2]);
    constant.to_array().fill(9);
    const result = constant.negative().evaluate();
    const values = result.to_array();
    result.release();
    assertEqual([...values], [-1, -2]);
});

test('shapes are inferred and checked', async () => {
    const six = new Float32Array(6);
    assertEqual(Tensor.from_array(six, [-1, 2]).get_shape(), [3, 2]);
    assertEqual(Tensor.from_array([7], []).get_shape(), []);
    assertEqual(Tensor.from_array([], [0, 3]).get_shape(), [0, 3]);
    for (const shape of [[5], [], [-1, 4], [-1, -1], [-1, 0]])
        await assertShapeError(() => Tensor.from_array(six, shape), '6 elements');
    await assertThrows(() => Tensor.from_array(six, [-2, -3]), '-2');
    await assertThrows(() => Tensor.from_array(six, [1.5, 4]), '6 elements');
    for (const values of [[[1], ['2']], ['1'], 'text', null, new DataView(six.buffer)])
        await assertThrows(() => Tensor.from_array(values), 'Expected a typed array');
});

test('a run takes arrays in the shapes of its inputs', async () => {
    const plan = planOf([input('x', [2, 2]).transpose()]);
    const [result] = await plan.compute_async({x: Float32Array.of(0, 1, 2, 3, 4).subarray(1)});
    assertEqual([...result.to_array()], [1, 3, 2, 4]);
    await assertShapeError(() => plan.compute_async({x: new Float32Array(3)}), '[2, 2]');
    await assertThrows(() => plan.compute({x: new Int32Array(4)}), 'I32');
    await assertThrows(() => plan.compute({y: new Float32Array(4)}), 'y');
});

test('trailing arguments are optional, and no others', async () => {
    const x = Tensor.from_array([1, 2, 3, 4], [2, 2]);
    assertEqual(x.sum().to_doubles(), [10]);
    assertEqual(x.sum([0]).to_doubles(), [4, 6]);
    assertEqual(x.sum(undefined, true).get_shape(), [1, 1]);
    assertEqual(x.top_k_indices(1).to_ints(), [1, 1]);
    assertEqual(x.layer_norm().to_doubles().map(Math.round), [-1, 1, -1, 1]);
    assertEqual(Tensor.concat([x, x]).get_shape(), [4, 2]);
    assertEqual(new GGML.StandardSampler({greedy: true}).sample(vector(1, 5, 2), []), 1);
    const plan = new GGML.ComputePlan({graph: GGML.ComputeGraph.new([x])});
    assertEqual(plan.count_computed_nodes('cpu'), 0);
    await assertThrows(() => x.slice(0, 1), 'takes 3 to 4 arguments, not 2');
});

test('plain objects stand for options', async () => {
    const x = Tensor.from_array([1, 2, 3, 4, 5], [1, 1, 5]);
    assertEqual(x.max_pool([2], {strides: [2]}).to_doubles(), [2, 4]);
    assertEqual(x.max_pool([2], {strides: [2], ceilMode: true}).to_doubles(), [2, 4, 5]);
    const zeros = Tensor.from_array([0, 0], [1, 2, 1]);
    const values = Tensor.from_array([2, 4], [1, 2, 1]);
    assertEqual(zeros.attention(zeros, values, {causal: undefined}).to_doubles(), [3, 3]);
    assertEqual(zeros.attention(zeros, values, {causal: true}).to_doubles(), [2, 3]);
    await assertThrows(() => zeros.attention(zeros, values, {casual: true}), 'casual');
});

test('paths stand for files', async () => {
    const folder = GLib.dir_make_tmp(null);
    const path = `${folder}/é %20#.gguf`;
    const writer = GGML.WeightWriter.new(GGML.WeightFormat.GGUF);
    writer.add_tensor('w', vector(1, 2));
    await writer.save_async(path);
    assertEqual(GGML.WeightFile.load(path).get_tensor('w').to_doubles(), [1, 2]);
    assertEqual(GGML.WeightFile.load_full(path).get_tensor_names(), ['w']);
    assertEqual(GGML.ModelConverter.new(path).file.get_path(), path);
    await assertThrows(() => GGML.WeightFile.load_async(`${path}\0.txt`), 'NUL');
    assertEqual([GLib.unlink(path), GLib.rmdir(folder)], [0, 0]);
});

test('an argument that GJS would change is refused', async () => {
    const x = Tensor.from_array([1, 2, 3, 4], [2, 2]);
    for (const bad of [NaN, Infinity, 0.5, null, '1', 2 ** 64]) {
        await assertThrows(() => x.swapaxes(0, bad), 'of GGML.Tensor.swapaxes');
        await assertThrows(() => x.reshape([bad, -1]), '“shape”');
        await assertThrows(() => x.cast(bad), '“type”');
        await assertThrows(() => Tensor.new_from_ints(DataType.I64, [1], [bad]), '“values”');
        await assertThrows(() => x.max_pool([1], {strides: [bad]}), 'set_strides');
    }
    await assertThrows(() => x.softmax(2 ** 32), 'out of range');
    await assertThrows(() => x.cast(DataType.F23), 'not undefined');
    await assertThrows(() => x.add_scalar(null), 'Expected a number');
    await assertThrows(() => x.sum([0], NaN), 'true or false');
    await assertThrows(() => x.named('a\0b'), 'NUL');
    assertEqual(listOf(x.add_scalar(Infinity).max()), ['Infinity']);
    const odd = 2n ** 62n + 1n;
    assertEqual(listOf(Tensor.new_from_ints(DataType.I64, [1], [odd])), [String(odd)]);
});

test('a slice may be open, as in Python', async () => {
    const x = vector(0, 1, 2);
    for (const [bounds, expected] of [
        [[1, Infinity], [1, 2]],
        [[-Infinity, 2], [0, 1]],
        [[null, 1e30], [0, 1, 2]],
        [[null, null, -1], [2, 1, 0]],
        [[Infinity, 0, -1], [2, 1]],
    ])
        assertEqual(x.slice(0, ...bounds).to_doubles(), expected);
    await assertThrows(() => x.slice(0, 1, NaN), '“stop”');
});

test('a property takes its value whole or refuses it', async () => {
    const {GenerateOptions, StandardSampler} = GGML;
    const options = new GenerateOptions();
    for (const set of [
        value => new GenerateOptions({maxTokens: value}),
        value => Object.assign(options, {max_tokens: value}),
        value => Object.assign(options, {maxTokens: value}),
        value => options.set_max_tokens(value) ?? options,
        value => options.set_property('max-tokens', value) ?? options,
    ]) {
        assertEqual([set(7).max_tokens, set(Infinity).max_tokens], [7, 2 ** 31 - 1]);
        for (const bad of [NaN, 1.5, 2 ** 32 + 1, -Infinity])
            await assertThrows(() => set(bad), 'max-tokens');
    }
    assertEqual(new GenerateOptions({maxTokens: null}).maxTokens, new GenerateOptions().maxTokens);
    await assertThrows(() => new GGML.ResizeOptions({filter: GGML.ResizeFilter.LINAER}), 'filter');
    await assertThrows(() => options.max_tokens = null, 'max-tokens');
    await assertThrows(() => new StandardSampler({temperature: NaN}), 'temperature');
    await assertThrows(() => new GGML.ResizeOptions({cubicCoefficient: Infinity}), 'out of range');
    await assertThrows(() => new GenerateOptions({stop: ['a\0b']}), 'NUL');
    await assertThrows(() => new GGML.ChatMessage({role: 'user', content: 'a\0b'}), 'NUL');
    await assertThrows(() => GGML.ChatMessage.new('user', 'a\0b'), 'NUL');
    await assertThrows(() => new GGML.Tokenizer().encode('a\0b'), 'NUL');
});

test('numbers fit the type that they go into', async () => {
    const compute = (type, x) => planOf([input('x', [2], type)]).compute({x})[0].to_doubles();
    assertEqual(compute(DataType.I32, [1, 2 ** 24 + 1]), [1, 2 ** 24 + 1]);
    for (const make of [
        () => compute(DataType.I32, [1, 1.5]),
        () => compute(DataType.F16, [1, 1e5]),
        () => compute(F32, Float64Array.of(1, 1e39)),
        () => Tensor.from_array([1e39]),
    ])
        await assertFails(make, GGML.Error, GGML.Error.TYPE, 'cannot hold');
    await assertThrows(() => Tensor.from_array(Array(2)), 'Expected a typed array');
    assertEqual(vector(1024).cast(DataType.F16).divide_scalar(2 ** 17).to_doubles(), [2 ** -7]);
});

test('messages turn into plain data and back', async () => {
    const data = {role: 'assistant', content: 'a<x>', model_output: ['a', {token: '<x>'}]};
    assertEqual([GGML.ChatMessage.fromJSON(data)], [data]);
    const template = GGML.ChatTemplate.new('{{ messages[0].content }}', null);
    assertEqual(template.render([{role: 'user', content: 'Hi'}]), 'Hi');
    await assertThrows(() => template.render([], {variables: {a: [NaN]}}), 'JSON cannot hold');
});

// Without the module, each of these loops keeps all of its 640 MB.
for (const [name, make] of Object.entries({
    'results': plan => plan.compute()[0],
    'awaited results': plan => plan.compute_async(),
    'arrays of results': async plan => (await plan.compute_async())[0].to_array(),
    'constants': (_, array) => Tensor.from_array(array),
})) {
    test(`dropped ${name} are collected`, async () => {
        const array = new Float32Array(4 * MB);
        const plan = planOf([Tensor.new_state(F32, [array.length]).add_scalar(1)]);
        for (let i = 0; i < 40; i++) {
            await make(plan, array);
            assert(GGML.get_allocated_bytes() < 450 * MB, `too much after ${i} rounds`);
        }
        plan.release();
    });
}

run();
