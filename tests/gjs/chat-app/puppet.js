// The tiny model talks nonsense and is too quick to catch. So it is told what to say, and held in a
// phase while the user acts.

import GLib from 'gi://GLib';

import GGML from '../../../examples/chat-app/src/ggml.js';
import {saying} from '../script.js';
import {button, holdUntil, mainWindow, press, shows, texts, type, until} from './user.js';

export const MARKUP = '<b>bold</b> &amp; <a href="x">%s';

export const puppet = {
    /** What the model says next, or null to let it speak. */
    script: 'ok',
    /** The latest of each. */
    session: null,
    loader: null,
};

/** What the model was last given, with its reply. */
export const seen = () => puppet.session.get_messages().map(message => message.content);

function phase() {
    const {conversation, model} = mainWindow() ?? {};
    return [model?.phase, conversation?.phase].find(each => each && each !== 'idle') ?? 'idle';
}

export const isIdle = () => phase() === 'idle';
export const ready = () => until(() => mainWindow().model.loaded && isIdle());

let trap = null;

/** Calls `act` in that phase, which goes on only when it has returned. */
export function during(wanted, act) {
    return new Promise((resolve, reject) => {
        trap = () => {
            if (phase() !== wanted)
                return;
            trap = null;
            try {
                resolve(act());
            } catch (error) {
                reject(error);
            }
        };
    });
}

/** Ends that phase with a key or a click. */
export function interrupt(wanted, act) {
    return during(wanted, () => {
        holdUntil(() => button(wanted === 'loading' ? 'Stop Opening the Model' : 'Stop'));
        act();
        holdUntil(isIdle);
    });
}

// A run waits for its sampler.
const {stream} = GGML.Session.prototype;
GGML.Session.prototype.stream = function (message, _options, cancellable) {
    puppet.session = this;
    const used = puppet.script ? saying(puppet.script, () => trap?.()) : {maxTokens: 20};
    return stream.call(this, message, used, cancellable);
};

// A load waits for nobody, so its outcome is held back.
const load = GGML.ModelLoader.prototype.load_language_model_async;
GGML.ModelLoader.prototype.load_language_model_async = function (cancellable) {
    puppet.loader = this;
    return load.call(this, cancellable).finally(() => new Promise(resolve => {
        GLib.idle_add(GLib.PRIORITY_DEFAULT, () => {
            resolve(trap?.());
            return GLib.SOURCE_REMOVE;
        });
    }));
};

export async function send(message) {
    await type(message);
    press('Return');
}

/** Waits until a reply with that text has ended and is on screen. */
export function replied(text) {
    return until(() => texts().includes(text) && isIdle() && button('Regenerate'));
}

export async function converse(message, reply, shown = reply) {
    puppet.script = reply;
    await send(message);
    await replied(shown);
}

export const appears = words => until(() => shows(words));
