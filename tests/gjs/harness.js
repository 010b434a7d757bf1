// Runs the tests of one file in order, inside a main loop, and prints TAP.

import GGML from 'gi://GGML?version=1.0';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import System from 'system';

Gio._promisify(GGML.ComputePlan.prototype, 'compute_async');
Gio._promisify(GGML.ComputePlan.prototype, 'prepare_async');
Gio._promisify(GGML.Tensor.prototype, 'evaluate_async');

export const {F32, I32} = GGML.DataType;

const tests = [];

export function test(name, body) {
    tests.push({name, body});
}

export function assert(condition, message = 'assertion failed') {
    if (!condition) throw new Error(message);
}

export function assertEqual(actual, expected) {
    const [got, wanted] = [actual, expected].map(value => JSON.stringify(value));
    assert(got === wanted, `got ${got}, expected ${wanted}`);
}

export async function assertFails(body, domain, code, words = '') {
    try {
        await body();
    } catch (error) {
        assert(error instanceof GLib.Error && error.matches(domain, code), `got ${error}`);
        assert(error.message.includes(words), `“${error.message}” lacks “${words}”`);
        return;
    }
    throw new Error('it did not fail');
}

export function assertCancelled(body) {
    return assertFails(body, Gio.IOErrorEnum, Gio.IOErrorEnum.CANCELLED);
}

export function vector(...values) {
    return GGML.Tensor.new_from_doubles(F32, [values.length], values);
}

export function input(name, shape, type = F32) {
    return GGML.Tensor.new_input(name, type, shape);
}

export function planOf(outputs, properties = {}) {
    return new GGML.ComputePlan({graph: GGML.ComputeGraph.new(outputs), ...properties});
}

// Lets everything that is ready on the main context run.
export function settle() {
    return new Promise(resolve => {
        GLib.idle_add(GLib.PRIORITY_LOW, () => {
            resolve();
            return GLib.SOURCE_REMOVE;
        });
    });
}

async function runAll() {
    let passed = true;
    print(`1..${tests.length}`);
    for (const [index, {name, body}] of tests.entries()) {
        try {
            await body();
            print(`ok ${index + 1} ${name}`);
        } catch (error) {
            printerr(`${error}\n${error.stack}`);
            print(`not ok ${index + 1} ${name}`);
            passed = false;
        }
    }
    return passed;
}

export function run() {
    const loop = new GLib.MainLoop(null, false);
    let passed = false;
    GLib.idle_add(GLib.PRIORITY_DEFAULT, () => {
        runAll().then(outcome => {
            passed = outcome;
            loop.quit();
        });
        return GLib.SOURCE_REMOVE;
    });
    loop.run();
    if (!passed) System.exit(1);
}
