// GGML.Function as a plain function, and the habits of NumPy that JavaScript can follow.

import Gio from 'gi://Gio';
import GObject from 'gi://GObject';
import System from 'system';

import GGML from '../../bindings/gjs/ggml.js';
import {assert, assertCancelled, assertEqual, assertFails, run, test} from './harness.js';

const {DataType, Tensor} = GGML;
const matrix = Tensor.from_array([[3, 1, 2], [0, 5, 4]]);
const values = tensor => Array.from(tensor.to_array(), Number);

test('a function builds once for each shape and plain argument', () => {
    const built = [];
    const scale = new GGML.Function((x, factor) => {
        built.push([x.shape, factor]);
        return x.multiply(factor);
    }, {maxPlans: 3});

    assertEqual(values(scale(new Float32Array([1, 2]), 2)), [2, 4]);
    System.gc();
    assertEqual(values(scale([3, 4], 2)), [6, 8]);
    assertEqual(values(scale([3, 4], 3)), [9, 12]);
    assertEqual(scale(matrix, 2).shape, [2, 3]);
    assertEqual(built, [[[2], 2], [[2], 3], [[2, 3], 2]]);
    assertEqual([typeof scale, scale.max_plans], ['function', 3]);
});

test('arguments and outputs keep their structure, also through another function', async () => {
    const double = new GGML.Function(x => x.add(x));
    const f = new GGML.Function(({x, axis}) => ({sums: [double(x).sum(axis)], rank: x.ndim}));
    const {sums, rank} = await f.compute_async({x: matrix, axis: 1});
    assertEqual([values(sums[0]), rank], [[12, 18], 2]);
    assertEqual(values(f({x: matrix, axis: 0}).sums[0]), [6, 12, 12]);
});

test('an exception comes out as it is', async () => {
    const mistake = new RangeError('no');
    const f = new GGML.Function(x => {
        if (x.size === 1)
            throw mistake;
        return x.reshape(2, 2);
    });
    assert(await f.compute_async([1]).catch(error => error) === mistake);
    await assertFails(() => f([1, 2]), GGML.Error, GGML.Error.SHAPE, 'reshape');
    assertEqual(f([1, 2, 3, 4]).shape, [2, 2]);
    f.release();
    await assertFails(() => f([1]), GGML.Error, GGML.Error.INVALID_OBJECT, 'released');
});

test('a call can be cancelled, and can take a callback', async () => {
    const f = new GGML.Function(x => x.add(1));
    const cancellable = new Gio.Cancellable();
    cancellable.cancel();
    await assertCancelled(() => f([1], cancellable));
    await assertCancelled(() => f.compute_async([1], cancellable));
    const result = await new Promise(resolve => f.compute_async([1], null, (_, r) => resolve(r)));
    assertEqual(f.compute_finish(result).item(), 2);
});

test('a subclass builds a graph', async () => {
    const Power = GObject.registerClass(class extends GGML.Function {
        vfunc_build([x], variant) {
            return new GGML.ComputeGraph(x.power(Number(variant)));
        }
    });
    const power = new Power({n_threads: 1});
    assertEqual(values(power.compute([[2, 3]], '2')[0]), [4, 9]);
    assertEqual(values((await power.compute_async([[2, 3]], '3'))[0]), [8, 27]);
});

test('getters read as properties', () => {
    const {shape, ndim, size, dtype, byteSize, n_elements: count, T} = matrix;
    assertEqual([shape, ndim, size, dtype, byteSize, count], [[2, 3], 2, 6, DataType.F32, 24, 6]);
    assertEqual([T.shape, T.operands[0].id], [[3, 2], matrix.id]);
});

test('numbers and arrays are operands', async () => {
    const ints = matrix.astype(DataType.I32);
    assertEqual(values(matrix.add(1)), [4, 2, 3, 1, 6, 5]);
    assertEqual(values(ints.maximum(2).multiply([1, 0, -1])), [3, 0, -2, 2, 0, -4]);
    assertEqual(values(matrix.greater(2).where(0, ints)), [0, 1, 2, 0, 0, 0]);
    assertEqual(values(matrix.matmul(new Float32Array([1, 1, 0]))), [4, 5]);
    assertEqual(values(matrix.take([2, 0], 1)), [2, 3, 4, 0]);
    assertEqual(values(Tensor.concat([ints, [[7, 8, 9]]])).slice(5), [4, 7, 8, 9]);
    assert(Tensor.ones([], DataType.I64).add(2n ** 60n).item() === 2n ** 60n + 1n);
    assertEqual(Tensor.full([], 1024, DataType.F16).divide(2 ** 20).item(), 2 ** -10);
    await assertFails(() => ints.add(0.5), GGML.Error, GGML.Error.TYPE, 'cast the tensor');
    assertEqual(values(ints.astype(DataType.U8).divide(0.5)), [6, 2, 4, 0, 10, 8]);
    await assertFails(() => matrix.add([[1], []]), GGML.Error, GGML.Error.SHAPE, 'rows');
});

test('the names of NumPy', () => {
    assertEqual(values(matrix.sort()), [1, 2, 3, 0, 4, 5]);
    assertEqual(values(matrix.argsort(0, true)), [0, 1, 1, 1, 0, 0]);
    assertEqual([values(matrix.var(0)), values(matrix.std(0))], [[2.25, 4, 1], [1.5, 2, 1]]);
    assertEqual([values(matrix.all(1)), matrix.any().item()], [[1, 0], 1]);
    assertEqual([matrix.flatten().shape, matrix.reshape(3, -1).shape], [[6], [3, 2]]);
    assertEqual([Tensor.zeros(2), Tensor.arange(3), Tensor.arange(5, 1, -2)].map(values),
        [[0, 0], [0, 1, 2], [5, 3]]);
});

test('a number that could mean something else is refused', () => {
    for (const call of [
        () => Tensor.zeros(2, 3),
        () => Tensor.full(2, 3, 1),
        () => matrix.sum(0, 1),
        () => matrix.transpose(0, 1),
        () => matrix.flatten(1),
        () => matrix.round(2),
    ]) {
        try {
            call();
            assert(false, `${call} did not fail`);
        } catch (error) {
            assert(error instanceof TypeError, error.message);
        }
    }
    assertEqual([values(Tensor.full(2, 3)), matrix.sum(0, true).shape], [[3, 3], [1, 3]]);
});

test('a plan takes its outputs, and nested arrays or a number as inputs', () => {
    const x = Tensor.new_input('x', DataType.I32, [1, 2]);
    const n = Tensor.new_input('n', DataType.I32, []);
    const plan = new GGML.ComputePlan([x.add(n)], {n_threads: 1});
    assertEqual([values(plan.compute({x: [[1, 2]], n: 3})[0]), plan.n_threads], [[4, 5], 1]);
});

run();
