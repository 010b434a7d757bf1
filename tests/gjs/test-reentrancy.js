// Does the worst from inside a signal handler and a virtual function.

import GGML from 'gi://GGML?version=1.0';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import System from 'system';

import {assert, assertEqual, input, planOf, run, test, vector} from './harness.js';

const Hooked = GObject.registerClass(
    class Hooked extends GGML.Operator {
        vfunc_compute(inputs) {
            this.hook();
            return inputs[0];
        }
    },
);

const places = {
    'a handler': hook => {
        const plan = planOf([input('x', [1]).negative().named('y')]);
        plan.observe('y');
        plan.connect('node-computed', hook);
        return plan;
    },
    'an operator': hook => {
        const operator = Object.assign(new Hooked(), {hook});
        return planOf([operator.apply([input('x', [1])]).negative()]);
    },
};

const ways = {
    blocking: plan => plan.compute({x: vector(2)}, null),
    async: plan => plan.compute_async({x: vector(2)}, null),
};

const actions = {
    'release': scene => scene.plan.release(),
    'drop and collect': scene => {
        scene.plan = null;
        System.gc();
    },
    'block on the plan': scene => {
        try {
            ways.blocking(scene.plan);
        } catch (error) {
            if (error.matches(Gio.IOErrorEnum, Gio.IOErrorEnum.PENDING)) return;
        }
        throw new Error('it did not fail with PENDING');
    },
    'start again and iterate': scene => {
        scene.later = ways.async(scene.plan);
        for (let i = 0; i < 20; i++) GLib.MainContext.default().iteration(false);
    },
};

for (const [place, makePlan] of Object.entries(places)) {
    for (const [way, compute] of Object.entries(ways)) {
        for (const [action, act] of Object.entries(actions)) {
            test(`${action} in ${place}, ${way}`, async () => {
                const scene = {};
                scene.plan = makePlan(() => {
                    if (scene.begun) return;
                    scene.begun = true;
                    act(scene);
                    scene.done = true;
                });
                assertEqual((await compute(scene.plan))[0].to_doubles(), [-2]);
                assert(scene.done);
                if (scene.later) assertEqual((await scene.later)[0].to_doubles(), [-2]);
            });
        }
    }
}

run();
