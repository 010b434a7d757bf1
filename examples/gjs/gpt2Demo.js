// Streams GPT-2 beside a timer, stops it in a long prompt, and carries on.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import System from 'system';

import GGML from '../../bindings/gjs/ggml.js';
import {BATCH, GPT2} from './gpt2.js';
import {write} from './terminal.js';

const PROMPT = 'The best thing about a desktop computer is';
const LONG_PROMPT =
    `${'The wind rose, the rain fell, and the old ship sailed on. '.repeat(40)}At last,`;
const TICK_MS = 5;
const STOP_MS = 10;

const now = () => GLib.get_monotonic_time() / 1000;
/** @param {number} ms */
const sleep = ms => new Promise(resolve => setTimeout(resolve, ms));

/**
 * @param {GPT2} model
 * @param {GGML.Tokenizer} tokenizer
 * @param {number[]} prompt
 * @param {number} count
 */
async function stream(model, tokenizer, prompt, count) {
    let pending = [];
    for await (const token of model.generate(prompt, count)) {
        pending.push(token);
        // A character can span tokens.
        const text = tokenizer.decode(pending);
        if (!text.endsWith('\uFFFD')) {
            write(text);
            pending = [];
        }
    }
    write('\n');
}

/**
 * @param {GPT2} model
 * @param {number[]} prompt
 */
async function stopMidway(model, prompt) {
    await model.feed(prompt.slice(0, 2 * BATCH));

    let start = now();
    const cancellable = new Gio.Cancellable();
    sleep(STOP_MS).then(() => {
        start = now();
        cancellable.cancel();
    });
    try {
        await model.feed(prompt.slice(2 * BATCH), cancellable);
    } catch (error) {
        if (!(error instanceof Gio.IOErrorEnum && error.code === Gio.IOErrorEnum.CANCELLED))
            throw error;
    }
    const ms = (now() - start).toFixed(2);
    write(`Stopped in ${ms} ms, after ${model.length} of ${prompt.length} tokens.\n`);
}

/** @param {Gio.File} folder */
async function main(folder) {
    const tokenizer = await GGML.Tokenizer.load_async(folder);
    const model = await GPT2.load(folder);

    let [ticks, longestGap, lastTick] = [0, 0, now()];
    const timer = GLib.timeout_add(GLib.PRIORITY_DEFAULT, TICK_MS, () => {
        longestGap = Math.max(longestGap, now() - lastTick);
        lastTick = now();
        ticks++;
        return GLib.SOURCE_CONTINUE;
    });

    write(PROMPT);
    const start = now();
    let prompt = tokenizer.encode(PROMPT);
    await stream(model, tokenizer, prompt, 32);
    const rate = (model.length - prompt.length + 1) / (now() - start) * 1000;
    write(`\n${rate.toFixed(0)} tokens/s. Now a long prompt, cancelled on the way.\n`);

    model.length = 0;
    prompt = tokenizer.encode(LONG_PROMPT);
    await stopMidway(model, prompt);
    write('The same plan carries on: ... At last,');
    await stream(model, tokenizer, prompt.slice(model.length), 12);

    GLib.Source.remove(timer);
    write(`A 5 ms timer ticked ${ticks} times; its longest gap was ${longestGap.toFixed(1)} ms.\n`);
}

if (System.programArgs.length !== 1) {
    printerr('Usage: gjs -m gpt2Demo.js MODEL_FOLDER');
    System.exit(1);
}
await main(Gio.File.new_for_commandline_arg(System.programArgs[0]));
