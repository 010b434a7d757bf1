// What a plain typelib gets wrong in GJS unless the API is shaped for it.

import GGML from 'gi://GGML?version=1.0';
import GI from 'gi://GIRepository?version=2.0';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import System from 'system';

import {
    F32, I32, assert, assertEqual, assertFails, input, planOf, run, settle, test, vector,
} from './harness.js';

const {Tensor} = GGML;
const fails = (body, code, words) => assertFails(body, GGML.Error, GGML.Error[code], words);
const floats = bytes => new Float32Array(bytes.toArray().buffer);

async function collect() {
    for (let i = 0; i < 3; i++) {
        System.gc();
        await settle();
    }
}

test('bulk data moves as bytes', async () => {
    const values = Float32Array.of(1.5, 2, -3, 4);
    const x = Tensor.new_from_bytes(F32, [2, 2], new Uint8Array(values.buffer));
    values.fill(0);
    assertEqual([...floats(x.transpose().get_bytes())], [1.5, -3, 2, 4]);

    const truncated = new GLib.Bytes([1.5, 2]);
    await fails(() => Tensor.new_from_bytes(F32, [2], truncated), 'SHAPE', '8 bytes');
});

test('bytes are writable, and never alias a constant or state', () => {
    for (const tensor of [vector(0, 0), Tensor.new_state(F32, [2])]) {
        floats(tensor.get_bytes()).fill(9);
        assertEqual(tensor.to_doubles(), [0, 0]);
    }
});

test('bytes keep their storage alive', async () => {
    const plan = planOf([input('x', [2]).negative()]);
    const [result] = plan.compute({x: vector(1, 2)}, null);
    const view = floats(result.get_bytes());
    result.release();
    for (let i = 0; i < 3; i++) plan.compute({x: vector(7, 7)}, null)[0].release();
    plan.release();
    await collect();
    assertEqual([...view], [-1, -2]);
});

test('shapes are 64 bits wide and signed', async () => {
    assertEqual(input('x', [2 ** 32 + 1]).get_shape(), [2 ** 32 + 1]);
    assertEqual(input('x', []).get_shape(), []);
    assertEqual(input('x', null).get_n_elements(), 1);
    assertEqual(Tensor.new_from_doubles(F32, [0, 3], []).to_doubles(), []);
    await fails(() => input('x', [-1]), 'SHAPE', 'negative');
    await fails(() => input('x', [2 ** 40, 2 ** 40]), 'LIMIT');
});

test('a misspelled enum member is refused', () =>
    fails(() => Tensor.new_input('x', GGML.DataType.FLOAT, [1]), 'TYPE'));

test('null elements are errors', () => {
    // Depending on its version, GJS refuses some of these before the library can.
    const mistakes = [
        () => GGML.ComputeGraph.new([vector(1), null]),
        () => Tensor.concat([null], 0),
        () => planOf([input('x', [1])]).compute({x: null}, null),
    ];
    for (const mistake of mistakes) {
        let message = '';
        try {
            mistake();
        } catch (error) {
            message = error.message;
        }
        assert(/null/i.test(message), `${mistake} gave “${message}”`);
    }
});

test('returned objects outlive their array, and are freed in the end', async () => {
    await collect();
    const before = GGML.get_allocated_bytes();
    const held = [];
    const fill = () => {
        const plan = planOf([input('x', [1]).broadcast_to([1 << 20]).negative()]);
        for (let i = 0; i < 8; i++) held.push(...plan.compute({x: vector(i)}, null));
    };
    fill();
    await collect();
    const first = tensor => tensor.slice(0, 0, 1, 1).abs().to_doubles()[0];
    assertEqual(held.map(first), [0, 1, 2, 3, 4, 5, 6, 7]);

    held.length = 0;
    await collect();
    assertEqual(GGML.get_allocated_bytes(), before);
});

test('release() frees memory that the collector does not see', () => {
    const plan = planOf([input('x', []).broadcast_to([1 << 20]).negative()]);
    const x = Tensor.new_scalar(F32, 1);
    const before = GGML.get_allocated_bytes();
    for (let i = 0; i < 20; i++) {
        const [result] = plan.compute({x}, null);
        assert(GGML.get_allocated_bytes() - before <= 2 * result.get_byte_size());
        result.release();
    }
});

test('bare objects report errors', async () => {
    const tensor = new Tensor({name: 'x'});
    assertEqual([tensor.name, tensor.get_shape(), tensor.get_operands()], [null, [], []]);
    await fails(() => tensor.relu(), 'INVALID_OBJECT');
    await fails(() => tensor.get_bytes(), 'INVALID_OBJECT');
    await fails(() => tensor.evaluate_async(null), 'INVALID_OBJECT');

    const graph = new GGML.ComputeGraph();
    assertEqual([graph.get_nodes(), graph.get_label(tensor)], [[], null]);
    for (const plan of [new GGML.ComputePlan(), new GGML.ComputePlan({graph})]) {
        plan.observe('*');
        plan.stop();
        await fails(() => plan.compute({}, null), 'INVALID_OBJECT');
        await fails(() => plan.prepare_async(null), 'INVALID_OBJECT');
        await fails(() => plan.explain(), 'INVALID_OBJECT');
    }
    assertEqual([new GGML.PlanStep().backend, new GGML.Backend().name], [null, null]);
});

test('options are properties', async () => {
    const options = {n_threads: 2, backends: ['cpu'], fusion: false};
    const plan = planOf([input('x', [1]).exp().negative()], options);
    assertEqual([plan.n_threads, plan.backends, plan.fusion], Object.values(options));
    assertEqual(plan.list_steps(null).map(step => step.node_names), [['exp#1'], ['negative#2']]);
    assertEqual(GGML.Backend.list()[0].name, 'cpu');
    plan.n_threads = -5;
    await fails(() => plan.prepare(null), 'INVALID_ARGUMENT', '-5');
});

test('select is a constructor', async () => {
    const plan = planOf([Tensor.select(input('i', [], I32), [vector(1), input('x', [1])])]);
    const choose = i => plan.compute({i: Tensor.new_scalar(I32, i)}, null)[0].to_doubles();
    assertEqual(choose(0), [1]);
    await fails(() => choose(1), 'INPUT', '“x”');
    await fails(() => choose(2), 'OUT_OF_RANGE');
});

test('no name hides another, and no callback is stored', () => {
    const repository = GI.Repository.get_default();
    const list = (count, get, of) => Array.from({length: count(of)}, (_, i) => get(of, i));
    const methods = of => list(GI.object_info_get_n_methods, GI.object_info_get_method, of);
    const properties = of => list(GI.object_info_get_n_properties, GI.object_info_get_property, of);
    const parameters = of => list(GI.callable_info_get_n_args, GI.callable_info_get_arg, of);
    const classes = list(of => repository.get_n_infos(of), repository.get_info.bind(repository),
        'GGML').filter(info => info.get_type() === GI.InfoType.OBJECT);
    assert(classes.length > 5);

    for (const info of classes) {
        const taken = properties(info).map(property => property.get_name().replaceAll('-', '_'));
        for (const method of methods(info)) {
            const name = method.get_name();
            const where = `${info.get_name()}.${name}`;
            const scopes = parameters(method).map(parameter => GI.arg_info_get_scope(parameter));
            assert(!(name in GObject.Object.prototype), where);
            assert(!['then', 'props', ...taken].includes(name), where);
            assert(!scopes.includes(GI.ScopeType.NOTIFIED), where);
        }
    }
});

run();
