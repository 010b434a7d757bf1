// Scenarios of one conversation.

import Gdk from 'gi://Gdk?version=4.0';
import Gio from 'gi://Gio';
import Gtk from 'gi://Gtk?version=4.0';

import {assert, assertEqual} from '../harness.js';
import {
    appears, converse, during, interrupt, isIdle, MARKUP, puppet, ready, replied, seen, send,
} from './puppet.js';
import {
    button, chats, choose, click, draft, drawn, fail, find, holdUntil, keepScreenshot, label,
    mainWindow, photograph, press, quit, readClipboard, resize, setDark, shows, texts, turnTo, type,
    until,
} from './user.js';

const STOPS = [() => press('Escape'), () => click(button('Stop'))];

const scrolling = () => find(Gtk.Viewport)[0].vadjustment;
const isAtEnd = ({value, upper, page_size: page}) => value > 0 && value === upper - page;

export async function chat(modelName) {
    await ready();
    assert(texts().includes(modelName) && shows('Ask Anything'));
    assert(!button('Send') && !button('Stop'));

    await converse('<i>Hi</i> **&**', MARKUP);
    assertEqual(chats(), ['<i>Hi</i> **&**']);
    assertEqual(texts().filter(text => text === '<i>Hi</i> **&**').length, 2);
    assert(texts().some(text => text.startsWith(modelName) && / [\d,.]+ tokens\/s$/.test(text)));

    const long = `${'line\n'.repeat(45)}end`;
    await type('a');
    const height = () => find(Gtk.TextView)[0].get_height();
    const oneLine = height();
    press('shift+Return');
    await until(() => height() > oneLine);
    await converse('b', long);
    assertEqual(seen(), ['<i>Hi</i> **&**', MARKUP, 'a\nb', long]);
    assert(puppet.session.dup_last_reply().n_reused_tokens > MARKUP.length);
    await until(() => isAtEnd(scrolling()));
    press('Page_Up');
    await until(() => !isAtEnd(scrolling()));

    await choose('New Chat');
    await appears('Ask Anything');
    puppet.script = null;
    await type('Unscripted');
    await choose('Send');
    await until(() => seen()[0] === 'Unscripted' && seen().length === 2 && isIdle());
    assert(!shows('line'));

    await converse('Loop', 'again and '.repeat(100), 'Loop');
    await appears('kept repeating itself');

    // The window comes to rest.
    const frames = [];
    await until(() => frames.push(mainWindow().get_frame_clock().get_frame_counter()) > 20 &&
        frames.at(-1) === frames.at(-20));
    quit();
}

export async function stop() {
    await ready();
    await converse('One', 'first');

    for (const [index, act] of STOPS.entries()) {
        const before = seen();
        let stopped = interrupt('reading', act);
        await send('Two');
        await stopped;
        assertEqual(draft(), 'Two');

        puppet.script = 'x'.repeat(500);
        stopped = interrupt('replying', act);
        press('Return');
        await stopped;
        await converse('Three', `third ${index}`);

        const [message, partial, ...rest] = seen().slice(before.length);
        assertEqual([message, ...rest], ['Two', 'Three', `third ${index}`]);
        assert(partial.length < 500 && texts().includes(partial));
        assertEqual(texts().filter(text => text.endsWith('Stopped')).length, index + 1);
    }

    // Another chat does not stop it.
    puppet.script = 'meanwhile';
    const left = during('replying', () => {
        press('ctrl+n');
        holdUntil(() => shows('Ask Anything') && find(Gtk.Spinner).length === 1);
    });
    await send('Four');
    await left;
    await until(() => find(Gtk.Spinner).length === 0);
    await choose('One');
    await replied('meanwhile');

    // Nor does another model.
    puppet.script = 'to the end';
    const {model} = mainWindow();
    const changed = during('replying', () => model.unload());
    await send('Five');
    await changed;
    await replied('to the end');
    assertEqual(mainWindow().conversation.turns.at(-1).reply.notes, []);
    await converse('Six', 'anew');
    quit();
}

export async function revise() {
    await ready();
    await converse('One', '**first**', 'first');
    await converse('Two', 'second');

    await choose('Copy Reply');
    await appears('Copied');
    assertEqual(await readClipboard(), '**first**');

    puppet.script = 'again';
    await choose('Regenerate');
    await replied('again');
    assertEqual(seen(), ['One', '**first**', 'Two', 'again']);

    // A try that gives nothing leaves the old reply.
    const stopped = interrupt('reading', STOPS[0]);
    press('ctrl+r');
    await stopped;
    await replied('again');
    assertEqual(draft(), '');

    await type('draft');
    press('ctrl+e');
    await until(() => draft() === 'Two');
    press('Escape');
    await until(() => draft() === 'draft');
    press('ctrl+e');
    await until(() => draft() === 'Two');
    await keepScreenshot('editing');
    await converse(' more', 'edited');
    assertEqual(seen(), ['One', '**first**', 'Two more', 'edited']);
    assertEqual([draft(), chats()], ['draft', ['One']]);

    await choose('Edit Message', 0);
    await until(() => draft() === 'One');
    await converse(' more', 'branched');
    assertEqual([seen(), chats()], [['One more', 'branched'], ['One more', 'One']]);
    assert(puppet.session.dup_last_reply().n_reused_tokens > 0);

    press('ctrl+Page_Down');
    await replied('edited');
    press('ctrl+shift+c');
    await appears('Copied');
    assertEqual([await readClipboard(), draft()], ['edited', 'draft']);

    // An edit that is left is kept, unless it changed nothing.
    for (const [added, kept] of [['', 'draft'], ['!', 'Two more!\ndraft']]) {
        press('ctrl+e');
        await until(() => draft() === 'Two more');
        await type(added);
        press('ctrl+Page_Up');
        await replied('branched');
        press('ctrl+Page_Down');
        await replied('edited');
        assertEqual(draft(), kept);
    }
    quit();
}

const CODE = `print("<b>&</b>")  # ${'a long line, '.repeat(9)}**`;
const RICH = `<think>They want *all* of it. ${MARKUP}</think>## Größe

Ünï **bold**, *slanted*, \`a<b\` and [a link](https://example.org).

1. First
2. Second, which is long enough to go on in another line of a narrow window
   - nested

\`\`\`python
${CODE}
\`\`\`

> Quoted

| Name | Size |
|---|--:|
| é | ${'wide'.repeat(12)} |`;

function stylesOf(text) {
    const bytes = new TextEncoder().encode(text);
    const attributes = label(text).attributes.to_string();
    return [...attributes.matchAll(/(\d+) (\d+) (weight|style|family) /g)].map(
        ([, start, end, kind]) => `${kind}:${new TextDecoder().decode(bytes.slice(start, end))}`);
}

async function brightness() {
    const pixels = Gdk.pixbuf_get_from_texture(await photograph()).get_pixels();
    const greens = pixels.filter((_, i) => i % 4001 === 0 && i % 4 === 1);
    return greens.reduce((sum, value) => sum + value, 0) / greens.length;
}

export async function markdown() {
    await ready();
    await converse('Show all', RICH, 'Quoted');
    await drawn();
    assertEqual(stylesOf('Ünï bold, slanted, a<b and a link (https://example.org).'),
        ['weight:bold', 'style:slanted', 'family:a<b']);
    for (const text of ['Größe', '2.', 'nested', 'python', CODE, 'Size', 'é'])
        assert(texts().includes(text), text);
    assert(find(Gtk.Label).every(each => !each.use_markup));
    await keepScreenshot('markdown');

    assert(!shows('think>') && !shows(MARKUP));
    await choose('Reasoning');
    await appears(`They want all of it. ${MARKUP}`);
    await choose('Copy Code');
    await appears('Copied');
    assertEqual(await readClipboard(), CODE);

    setDark(true);
    assert(await brightness() < 80);
    await keepScreenshot('dark');
    setDark(false);

    await resize(360, 640);
    await until(() => chats().length === 0);
    const window = mainWindow();
    assert(window.content.measure(Gtk.Orientation.HORIZONTAL, -1)[0] <= 360);
    await keepScreenshot('narrow');
    press('F9');
    await until(() => chats().length === 1);
    const [row] = find(Gtk.ListBoxRow);
    await until(() => row.get_width() > 0 && row.compute_bounds(window)[1].get_x() >= 0);
    await keepScreenshot('narrow-sidebar');
    click(row);
    await until(() => chats().length === 0);

    // The keyboard reaches every button.
    const reached = new Set();
    for (let i = 0; i < 40; i++) {
        window.emit('move-focus', Gtk.DirectionType.TAB_FORWARD);
        reached.add(window.get_focus().tooltip_text);
    }
    const names = find(Gtk.Button).map(each => each.is_sensitive() && each.tooltip_text);
    assert(names.includes('Copy Code'));
    assertEqual(names.filter(name => name && !reached.has(name)), []);

    await turnTo(() => press('ctrl+question'));
    await appears('Copy Last Reply');
    await turnTo(() => press('Escape'));
    quit();
}

// The model has room for 128 tokens.
export async function fullContext() {
    await ready();
    await converse('Hi', 'first');
    await send('long '.repeat(30));
    await appears('The message is too long');
    assertEqual(draft(), 'long '.repeat(30).trim());

    press('ctrl+a');
    await converse('More', 'y'.repeat(40));
    assert(!shows('forgotten'));
    await converse('And more', 'z'.repeat(40));
    assert(shows('Earlier messages were forgotten'));

    puppet.script = 'w'.repeat(200);
    await send('Go on');
    await appears('Too long to finish');
    await converse('Still there?', 'yes');
    quit();
}

export async function close(phase, path) {
    interrupt(phase, () => press('ctrl+w')).catch(fail);
    const opened = mainWindow().model.choose({name: 'tiny', file: Gio.File.new_for_path(path)});
    if (phase !== 'loading') {
        await opened;
        puppet.script = 'x'.repeat(500);
        await send('Hi');
    }
}
