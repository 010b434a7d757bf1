// A GPU from GJS. tests/python/backends/test_gpu_plans.py runs this.

import GGML from 'gi://GGML?version=1.0';
import GLib from 'gi://GLib';

import {assert, assertEqual, assertFails, input, planOf, run, test, vector} from './harness.js';

const backends = ['vulkan'];

function setSwitches(text) {
    GLib.setenv('GGML_GOBJECT_VULKAN_DEBUG', text, true);
}

test('devices are listed', () => {
    const [device] = GGML.Backend.list().find(each => each.name === 'vulkan').list_devices();

    assert(device.name.length > 0 && device.memory_size > 0);
    assertEqual(device.kind === GGML.DeviceKind.SOFTWARE, device.name.includes('llvmpipe'));
});

test('a plan works again after a lost device', async () => {
    const plan = planOf([input('x', [2]).multiply(vector(2, 3))], {backends});
    const compute = async () => (await plan.compute_async({x: vector(4, 5)}, null))[0].to_doubles();

    assertEqual(await compute(), [8, 15]);
    assertEqual(plan.count_computed_nodes('vulkan', null), 1);

    setSwitches('lose=1');
    await assertFails(compute, GGML.Error, GGML.Error.DEVICE_LOST);
    setSwitches('');
    assertEqual(await compute(), [8, 15]);
    assertEqual(plan.count_computed_nodes('cpu', null), 1);
});

run();
