// tests/python/examples/test_chat_app.py runs these.
// Usage: gjs -m scenarios.js NAME MODEL [ARGUMENT]

import Adw from 'gi://Adw?version=1';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import Gtk from 'gi://Gtk?version=4.0';

import GGML from '../../../examples/chat-app/src/ggml.js';
import {assert, assertEqual} from '../harness.js';
import {saying} from '../script.js';
import {
    button, click, draft, fail, find, focus, holdUntil, mainWindow, press, shows, texts, type,
    until, use,
} from './user.js';

const [name, modelPath, argument] = ARGV;
const model = Gio.File.new_for_path(modelPath);
const MARKUP = '<b>bold</b> &amp; <a href="x">%s';

const phase = () => mainWindow()?.chat.phase ?? 'closed';
const isIdle = () => ['idle', 'closed'].includes(phase());
const history = () => session.get_messages().map(message => message.content);

// The tiny model is too quick to catch in a phase, so a trap holds it there until the phase ends.
let trap = null;

function during(wanted, act) {
    return new Promise((resolve, reject) => {
        trap = () => {
            if (phase() !== wanted)
                return;
            trap = null;
            try {
                holdUntil(() => button('Stop'));
                act();
                holdUntil(isIdle);
                resolve();
            } catch (error) {
                reject(error);
            }
        };
    });
}

// The model talks nonsense, so it is told what to say. Its run waits for the sampler.
let script = 'ok';
let session = null;
const {stream} = GGML.Session.prototype;
GGML.Session.prototype.stream = function (message, options, cancellable) {
    session = this;
    const used = script ? saying(script, () => trap?.()) : options;
    return stream.call(this, message, used, cancellable);
};

// A load waits for nobody, so its outcome is held back.
const load = GGML.ModelLoader.prototype.load_language_model_async;
GGML.ModelLoader.prototype.load_language_model_async = function (cancellable) {
    return load.call(this, cancellable).finally(() => new Promise(resolve => {
        GLib.idle_add(GLib.PRIORITY_DEFAULT, () => {
            resolve(trap?.());
            return GLib.SOURCE_REMOVE;
        });
    }));
};

const STOPS = [() => press('Escape'), () => click(button('Stop'))];

async function send(message) {
    await type(message);
    press('Return');
}

async function converse(message, reply) {
    script = reply;
    await send(message);
    await until(() => texts().includes(reply) && isIdle());
}

async function download(repository) {
    const findDialog = () => Gtk.Window.list_toplevels().find(w => w instanceof Adw.MessageDialog);
    press('ctrl+d');
    await until(findDialog);
    const dialog = findDialog();
    await focus(dialog);
    find(Gtk.Entry, dialog)[0].text = repository;
    press('Return');
    await until(() => !findDialog());
    await focus(mainWindow());
}

const quit = () => press('ctrl+q');

const SCENARIOS = {
    async chat() {
        await until(() => shows('Ask Anything'));
        assert(texts().includes(model.get_basename()));
        assert(!button('Send') && !button('Stop'));

        await converse('<i>Hi</i> &', MARKUP);
        assert(texts().includes('<i>Hi</i> &'));
        assert(texts().some(text => /^[\d,.]+ tokens\/s$/.test(text)));

        const long = `${'line\n'.repeat(60)}end`;
        await type('a');
        press('shift+Return');
        await converse('b', long);
        assertEqual(history(), ['<i>Hi</i> &', MARKUP, 'a\nb', long]);
        const {vadjustment} = find(Gtk.Viewport)[0];
        await until(() => vadjustment.value > 0 &&
            vadjustment.value === vadjustment.upper - vadjustment.page_size);

        click(button('New Chat'));
        await until(() => shows('Ask Anything'));
        script = null;
        await type('Unscripted');
        await until(() => button('Send'));
        click(button('Send'));
        await until(() => history().length === 2 && isIdle() && shows('Unscripted'));
        assert(!shows('line'));
        quit();
    },

    async stop() {
        for (const stop of STOPS) {
            const stopped = during('loading', stop);
            mainWindow().open(model);
            await stopped;
            assert(shows('Stopped'));
        }
        await converse('One', 'first');

        for (const [index, stop] of STOPS.entries()) {
            const before = history();
            let stopped = during('reading', stop);
            await send('Two');
            await stopped;
            assertEqual([draft(), history()], ['Two', before]);

            script = 'x'.repeat(500);
            stopped = during('replying', stop);
            press('Return');
            await stopped;
            await converse('Three', `third ${index}`);

            const [message, partial, ...rest] = history().slice(before.length);
            assertEqual([message, ...rest], ['Two', 'Three', `third ${index}`]);
            assert(partial.length < 500 && texts().includes(partial));
            assertEqual(texts().filter(text => text.endsWith('Stopped')).length, index + 1);
        }

        // The conversation outlives an opening that is stopped.
        const stopped = during('loading', STOPS[0]);
        mainWindow().open(model);
        await stopped;
        await converse('Four', 'fourth');
        assertEqual(history().length, 12);
        quit();
    },

    // The hub stalls in the weights of the first two tries, and makes a file to say so.
    async download() {
        const stalled = Gio.File.new_for_path(argument);
        await until(() => shows('Choose a Model'));
        await download('test/missing');
        await until(() => shows('test/missing') && shows('Choose a Model'));

        for (const stop of STOPS) {
            await download('test/tiny');
            await until(() => stalled.query_exists(null) && shows(' of ') && button('Stop'));
            stalled.delete(null);
            stop();
            await until(() => shows('Stopped'));
        }
        await converse('Hi', 'downloaded');
        quit();
    },

    async loop() {
        await until(() => shows('Ask Anything'));
        script = 'again and '.repeat(100);
        await send('Hi');
        await until(() => shows('kept repeating itself'));
        quit();
    },

    async reasoning() {
        await until(() => shows('Ask Anything'));
        script = `<think>${MARKUP}</think>Yes.`;
        await send('Hi');
        await until(() => shows('Yes.') && isIdle());
        assert(!shows('think>') && !shows(MARKUP));
        find(Gtk.Expander)[0].expanded = true;
        await until(() => shows(MARKUP));
        quit();
    },

    async errors() {
        await until(() => shows('Ask Anything'));
        await converse('Hi', 'first');
        mainWindow().open(Gio.File.new_for_path(argument));
        await until(() => shows('<b>&broken') && isIdle() && button('New Chat'));

        await send('long '.repeat(30));
        await until(() => shows('The message is too long'));
        assertEqual(draft(), 'long '.repeat(30).trim());

        press('ctrl+a');
        await converse('More', 'y'.repeat(40));
        assert(!shows('forgotten'));
        await converse('And more', 'z'.repeat(40));
        assert(shows('Earlier messages were forgotten'));

        script = 'w'.repeat(200);
        await send('Go on');
        await until(() => shows('Too long to finish'));
        await converse('Still there?', 'yes');

        // Closing with a toast up is quiet too.
        await mainWindow().open(Gio.File.new_for_path(argument));
        quit();
    },

    async choose() {
        const findChooser = () => Gtk.Window.list_toplevels()
            .find(window => window instanceof Gtk.FileChooserDialog && window.visible);
        for (const [label, path] of [['Open File…', argument], ['Open Folder…', modelPath]]) {
            await until(() => button(label));
            click(button(label));
            await until(findChooser);
            const [chooser, file] = [findChooser(), Gio.File.new_for_path(path)];
            chooser.set_file(file);
            await until(() => chooser.get_file()?.equal(file));
            chooser.response(Gtk.ResponseType.ACCEPT);
            await focus(mainWindow());
            await until(() => shows(file.get_basename()) && isIdle());
        }
        await converse('Hi', 'chosen');
        quit();
    },

    async close() {
        const close = () => press('ctrl+w');
        if (argument === 'downloading') {
            await download('test/tiny');
            await until(() => shows(' of '));
            close();
            return;
        }

        during(argument, close).catch(fail);
        const opened = mainWindow().open(model);
        if (argument !== 'loading') {
            await opened;
            script = 'x'.repeat(500);
            await send('Hi');
        }
    },
};

use(['chat', 'errors', 'loop', 'reasoning'].includes(name) ? [modelPath] : [], SCENARIOS[name]);
