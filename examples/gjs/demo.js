// Streams a chat model's reply beside a timer, stops it, and sends again at once.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import System from 'system';

import GGML from '../../bindings/gjs/ggml.js';
import {write} from './terminal.js';

const FIRST = 'Tell me a long story about a lighthouse.';
const SECOND = 'Never mind. What is the capital of France?';
const CHUNKS_BEFORE_STOP = 40;
const TICK_MS = 5;

const now = () => GLib.get_monotonic_time() / 1000;

/** @param {GGML.Session} session */
async function sendAndStop(session) {
    let [count, lastChunk] = [0, now()];
    write(`> ${FIRST}\n`);
    for await (const chunk of session.stream(FIRST, {temperature: 0})) {
        write(chunk);
        lastChunk = now();
        if (++count === CHUNKS_BEFORE_STOP)
            break;
    }
    write(`\n[Stopped in ${(now() - lastChunk).toFixed(2)} ms]\n\n`);
}

/** @param {GGML.Session} session */
async function sendAgain(session) {
    write(`> ${SECOND}\n`);
    session.connect('chunk', (_, text) => write(text));
    const reply = await session.send_async(SECOND, {max_tokens: 40, temperature: 0});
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
    const session = new GGML.Session({model: await loader.load_language_model_async()});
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
