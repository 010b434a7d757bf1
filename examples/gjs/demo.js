// Streams a chat model's reply beside a timer, stops it, and sends again at once.

import GGML from 'gi://GGML?version=1.0';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import System from 'system';

import {write} from './terminal.js';

Gio._promisify(GGML.ModelLoader.prototype, 'load_language_model_async');
Gio._promisify(GGML.Session.prototype, 'send_async');

const FIRST = 'Tell me a long story about a lighthouse.';
const SECOND = 'Never mind. What is the capital of France?';
const CHUNKS_BEFORE_STOP = 40;
const TICK_MS = 5;

const now = () => GLib.get_monotonic_time() / 1000;
const greedy = new GGML.StandardSampler({temperature: 0});

/** @param {GGML.Session} session */
async function sendAndStop(session) {
    const cancellable = new Gio.Cancellable();
    let [count, lastChunk] = [0, now()];
    const handler = session.connect('chunk', () => {
        lastChunk = now();
        if (++count === CHUNKS_BEFORE_STOP) cancellable.cancel();
    });

    write(`> ${FIRST}\n`);
    try {
        await session.send_async(FIRST, new GGML.GenerateOptions({sampler: greedy}), cancellable);
    } catch (error) {
        if (!(error instanceof Gio.IOErrorEnum && error.code === Gio.IOErrorEnum.CANCELLED))
            throw error;
    }
    write(`\n[Stopped in ${(now() - lastChunk).toFixed(2)} ms]\n\n`);
    session.disconnect(handler);
}

/** @param {GGML.Session} session */
async function sendAgain(session) {
    write(`> ${SECOND}\n`);
    const options = new GGML.GenerateOptions({max_tokens: 40, sampler: greedy});
    const reply = await session.send_async(SECOND, options, null);
    const rate = reply.n_generated_tokens / reply.generate_seconds;
    write(`\n[${reply.n_reused_tokens} of ${reply.n_prompt_tokens} prompt tokens were cached`);
    write(`; ${rate.toFixed(0)} tokens/s]\n\n`);
}

/** @param {Gio.File} file */
async function main(file) {
    let [ticks, longestGap, lastTick] = [0, 0, now()];
    const timer = GLib.timeout_add(GLib.PRIORITY_DEFAULT, TICK_MS, () => {
        longestGap = Math.max(longestGap, now() - lastTick);
        lastTick = now();
        ticks++;
        return GLib.SOURCE_CONTINUE;
    });

    const loader = new GGML.ModelLoader({file, weight_type: GGML.DataType.Q8_0});
    const session = new GGML.Session({model: await loader.load_language_model_async(null)});
    session.connect('chunk', (_, text) => write(text));
    await sendAndStop(session);
    await sendAgain(session);

    GLib.Source.remove(timer);
    write(`A 5 ms timer ticked ${ticks} times; its longest gap was ${longestGap.toFixed(1)} ms.\n`);
}

if (System.programArgs.length !== 1) {
    printerr('Usage: gjs -m demo.js MODEL');
    System.exit(1);
}
await main(Gio.File.new_for_commandline_arg(System.programArgs[0]));
