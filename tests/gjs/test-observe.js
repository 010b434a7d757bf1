import GGML from 'gi://GGML?version=1.0';
import Gio from 'gi://Gio';

import {assertEqual, assertFails, input, planOf, run, test, vector} from './harness.js';

const inputs = {x: vector(1, -2)};
const forms = {
    blocking: plan => plan.compute(inputs, null),
    async: plan => plan.compute_async(inputs, null),
};
const assertPending = body => assertFails(body, Gio.IOErrorEnum, Gio.IOErrorEnum.PENDING);

function observedPlan() {
    const a = input('x', [2]).negative().named('layer.0');
    const plan = planOf([a.relu().named('layer.1').add(a)]);
    plan.prepare(null);
    plan.observe('layer.*');
    return plan;
}

for (const [form, compute] of Object.entries(forms)) {
    test(`${form}: values come in order, whatever a handler returns`, async () => {
        const plan = observedPlan();
        const seen = [];
        plan.connect('node-computed', async () => {});
        plan.connect('node-computed', (_, tensor) => seen.push(tensor));
        const [result] = await compute(plan);
        assertEqual(result.to_doubles(), [-1, 4]);
        assertEqual(
            seen.map(tensor => [tensor.name, tensor.get_operation(), tensor.to_doubles()]),
            [['layer.0', 'negative', [-1, 2]], ['layer.1', 'relu', [0, 2]]]
        );
    });

    test(`${form}: progress ends at 1 before the completion`, async () => {
        const plan = observedPlan();
        const seen = [];
        plan.connect('progress', (_, fraction) => seen.push(fraction));
        await compute(plan);
        assertEqual(seen.at(-1), 1);
    });

    test(`${form}: a handler stops the run`, async () => {
        const plan = observedPlan();
        const seen = [];
        plan.connect('node-computed', (_, tensor) => {
            seen.push(tensor.name);
            plan.stop();
        });
        await assertFails(() => compute(plan), GGML.Error, GGML.Error.STOPPED);
        assertEqual(seen, ['layer.0']);
    });

    test(`${form}: a blocking call in a handler is refused`, async () => {
        const plan = observedPlan();
        const checks = [];
        plan.connect('node-computed', () => {
            checks.push(assertPending(() => forms.blocking(plan)));
        });
        await compute(plan);
        assertEqual((await Promise.all(checks)).length, 2);
    });
}

test('a blocking call never waits behind the main context', async () => {
    const plan = observedPlan();
    const running = forms.async(plan);
    await assertPending(() => forms.blocking(plan));
    await running;
    assertEqual(forms.blocking(plan)[0].to_doubles(), [-1, 4]);
});

run();
