import GGML from 'gi://GGML?version=1.0';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import System from 'system';

import {
    F32, I32, assertCancelled, assertEqual, assertFails, input, planOf, run, settle, test, vector,
} from './harness.js';

const {Tensor} = GGML;

const Argsort = GObject.registerClass(
    class Argsort extends GGML.Operator {
        vfunc_infer([x]) {
            if (x.get_rank() !== 1)
                throw new GLib.Error(GGML.Error, GGML.Error.SHAPE, 'It takes a vector');
            return x.cast(I32);
        }

        vfunc_compute([x]) {
            const values = x.to_doubles();
            const order = [...values.keys()].sort((a, b) => values[a] - values[b]);
            return Tensor.new_from_ints(I32, x.get_shape(), order);
        }
    }
);

const Lambda = GObject.registerClass(
    class Lambda extends GGML.Operator {
        constructor(body) {
            super({name: 'lambda'});
            this.body = body;
        }

        vfunc_compute(inputs, cancellable) {
            return this.body(inputs, cancellable);
        }
    }
);

const lambdaPlan = body => planOf([new Lambda(body).apply([vector(1, 2)]).negative()]);

test('runs in both forms, after its wrapper is out of reach', async () => {
    const x = input('x', [3]);
    const plan = planOf([x.take(new Argsort().apply([x]), 0)], {n_threads: 4});
    System.gc();
    assertEqual(plan.compute({x: vector(3, 1, 2)}, null)[0].to_doubles(), [1, 2, 3]);
    const [sorted] = await plan.compute_async({x: vector(5, 9, 4)}, null);
    assertEqual(sorted.to_doubles(), [4, 5, 9]);
    assertEqual(new Argsort().thread_safe, false);
});

test('may change its input in place and return it', async () => {
    const plan = lambdaPlan(([x]) => {
        new Float32Array(x.get_bytes().toArray().buffer)[0] += 10;
        return x;
    });
    for (let i = 0; i < 2; i++)
        assertEqual((await plan.compute_async({}, null))[0].to_doubles(), [-11, -2]);
});

test('the shape rule refuses at the call', () =>
    assertFails(() => new Argsort().apply([input('x', [2, 2])]), GGML.Error, GGML.Error.SHAPE,
        'It takes a vector'));

test('exceptions and wrong results fail the run', async () => {
    const faults = {
        boom: () => {
            throw new Error('boom');
        },
        'no tensor': () => null,
        'F32 [3]': () => vector(1, 2, 3),
        needs: () => Tensor.new_input('needs', F32, [2]),
        constructor: () => new Tensor(),
    };
    for (const [words, body] of Object.entries(faults)) {
        const plan = lambdaPlan(body);
        for (const form of ['compute', 'compute_async'])
            await assertFails(() => plan[form]({}, null), GGML.Error, GGML.Error.OPERATOR, words);
    }
});

test('sees the cancellable of its run', () => {
    const plan = lambdaPlan(([x], cancellable) => {
        cancellable.cancel();
        return x;
    });
    return assertCancelled(() => plan.compute_async({}, new Gio.Cancellable()));
});

test('the last reference may go with a run in flight', async () => {
    for (let i = 0; i < 50; i++) {
        const plan = lambdaPlan(([x]) => x.add(x));
        const running = plan.compute_async({}, null);
        plan.release();
        if (i % 10 === 0) System.gc();
        assertEqual((await running)[0].to_doubles(), [-2, -4]);
    }
    System.gc();
    await settle();
});

run();
