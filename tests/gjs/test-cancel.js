import GGML from 'gi://GGML?version=1.0';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import System from 'system';

import {
    F32, I32, assert, assertCancelled, assertEqual, assertFails, input, planOf, run, settle, test,
    vector,
} from './harness.js';

const {Tensor} = GGML;
const N = 1024;

// Averages N ones, over and over: minutes of work that give ones.
function endless(x, weight) {
    for (let i = 0; i < 20000; i++) x = x.matmul(weight);
    return x;
}

const filled = value => Tensor.new_scalar(F32, value).broadcast_to([N, N]).evaluate(null);
const [weight, ones] = [filled(1 / N), filled(1)];
const [SHORT, LONG] = [0, 1].map(i => ({which: Tensor.new_scalar(I32, i), x: ones}));

// One plan that ends at once or as good as never, as its inputs choose.
function twoSpeedPlan() {
    const x = input('x', [N, N]);
    const branches = [x.add(x), endless(x, weight)].map(y => y.mean(null, false));
    return planOf([Tensor.select(input('which', [], I32), branches)]);
}

const plan = twoSpeedPlan();

async function assertWorks() {
    const [result] = await plan.compute_async(SHORT, null);
    assertEqual(result.to_doubles(), [2]);
}

// Resolves when the work is well under way.
function underWay(target) {
    return new Promise(resolve => {
        const id = target.connect('progress', () => {
            target.disconnect(id);
            resolve();
        });
    });
}

test('before the start', async () => {
    const cancellable = new Gio.Cancellable();
    cancellable.cancel();
    await assertCancelled(() => plan.compute(LONG, cancellable));
    await assertCancelled(() => plan.compute_async(LONG, cancellable));
    await assertCancelled(() => plan.prepare_async(cancellable));
    await assertWorks();
});

test('while queued, and in mid-operator', async () => {
    const [first, second] = [new Gio.Cancellable(), new Gio.Cancellable()];
    const running = assertCancelled(() => plan.compute_async(LONG, first));
    const queued = assertCancelled(() => plan.compute_async(SHORT, second));
    await underWay(plan);
    second.cancel();
    await queued;

    let late = 0;
    const id = plan.connect('progress', () => late++);
    GLib.usleep(120000);
    first.cancel();
    await running;
    await settle();
    plan.disconnect(id);
    assertEqual(late, 0);
    await assertWorks();
});

test('a blocking call, from its own progress handler', async () => {
    const cancellable = new Gio.Cancellable();
    const id = plan.connect('progress', () => cancellable.cancel());
    await assertCancelled(() => plan.compute(LONG, cancellable));
    plan.disconnect(id);
    await assertWorks();
});

test('while preparing', async () => {
    const folding = planOf([endless(ones, weight)]);
    const cancellable = new Gio.Cancellable();
    const preparing = assertCancelled(() => folding.prepare_async(cancellable));
    GLib.usleep(100000);
    cancellable.cancel();
    await preparing;

    folding.folding = false;
    assert(await folding.prepare_async(null));
    folding.release();
});

test('at each node, the last one too', async () => {
    const small = planOf([input('x', [2]).negative().relu().add_scalar(1)]);
    small.observe('*');
    for (let stopAt = 1; stopAt <= 3; stopAt++) {
        const cancellable = new Gio.Cancellable();
        let seen = 0;
        const id = small.connect('node-computed', () => ++seen === stopAt && cancellable.cancel());
        await assertCancelled(() => small.compute_async({x: vector(1, -2)}, cancellable));
        small.disconnect(id);
        assertEqual(seen, stopAt);
        assertEqual(small.compute({x: vector(1, -2)}, null)[0].to_doubles(), [1, 3]);
    }
});

test('stop() is told from a cancel', async () => {
    const stopped = assertFails(() => plan.compute_async(LONG, null), GGML.Error,
        GGML.Error.STOPPED);
    await underWay(plan);
    plan.stop();
    await stopped;
    await assertWorks();
});

test('runs are served in order', async () => {
    const state = Tensor.new_state(F32, [1]);
    const counter = planOf([state.write(state.add_scalar(1), Tensor.new_scalar(I32, 0), 0)]);
    const order = [];
    const count = () =>
        counter.compute_async({}, null).then(([n]) => order.push(...n.to_doubles()));
    await Promise.all([count(), count(), count(), count()]);
    assertEqual(order, [1, 2, 3, 4]);
});

test('dropping a plan in mid-run', async () => {
    const y = input('x', [N, N]).matmul(weight).mean(null, false);
    const results = planOf([y]).compute_async({x: ones}, null);
    System.gc();
    assertEqual((await results)[0].to_doubles(), [1]);
});

test('releasing a plan in mid-run', async () => {
    const cancellable = new Gio.Cancellable();
    const running = assertCancelled(() => plan.compute_async(LONG, cancellable));
    const queued = assertWorks();
    await underWay(plan);
    plan.release();
    System.gc();
    cancellable.cancel();
    await Promise.all([running, queued]);
    await assertFails(assertWorks, GGML.Error, GGML.Error.INVALID_OBJECT, 'released');
});

run();
