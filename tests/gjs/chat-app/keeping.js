// Scenarios in which a conversation could be lost.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import Gtk from 'gi://Gtk?version=4.0';

import {
    CONVERSATIONS, listFolder, readText, SESSIONS,
} from '../../../examples/chat-app/src/files.js';
import {assert, assertEqual} from '../harness.js';
import {appears, converse, during, puppet, ready, replied, seen, send} from './puppet.js';
import {
    button, chats, choose, draft, enter, find, holdUntil, keepScreenshot, label, mainWindow, press,
    quit, shows, texts, turnTo, type, until,
} from './user.js';

const PID = String(new Gio.Credentials().get_unix_pid());

const run = (...command) => Gio.Subprocess.new(command, 0).wait_check(null);
const onDisk = () => listFolder(CONVERSATIONS)
    .map(info => readText(CONVERSATIONS.get_child(info.get_name()))).join('');

async function deleteChat() {
    await choose('Chat Menu');
    await until(() => label('Delete'));
    label('Delete').get_parent().activate();
}

export async function firstDay() {
    await ready();
    await converse('Apples', 'are red');
    press('ctrl+n');
    await appears('Ask Anything');
    await converse('Pears', 'are green');
    await turnTo(() => press('F2'));
    await enter('<b>Fruit & co');
    assertEqual(chats(), ['<b>Fruit & co', 'Apples']);
    await choose('Apples');
    await replied('are red');
    await type('unsent');
    run('kill', '-TERM', PID);
}

export async function secondDay(modelName) {
    await replied('are red');
    assertEqual([chats(), draft()], [['<b>Fruit & co', 'Apples'], 'unsent']);
    assert(texts().includes(modelName) && puppet.loader === null);

    press('ctrl+f');
    await until(() => mainWindow().get_focus() instanceof Gtk.Text);
    find(Gtk.SearchEntry)[0].text = 'GREEN';
    await until(() => chats().length === 1);
    press('Return');
    await replied('are green');
    find(Gtk.SearchEntry)[0].text = '';

    await converse('Ripe?', 'yes');
    assertEqual(seen(), ['Pears', 'are green', 'Ripe?', 'yes']);
    assert(puppet.session.dup_last_reply().n_reused_tokens > 'Pears are green'.length);

    await deleteChat();
    await until(() => chats().length === 1);
    await choose('Undo');
    await replied('yes');
    assertEqual(listFolder(SESSIONS).length, 2);
    await deleteChat();
    await appears('Chat deleted');
    assert(onDisk().includes('Pears'));
    quit();
}

export async function crash(phase) {
    await ready();
    await converse('One', 'first');
    puppet.script = 'x'.repeat(500);
    const crashed = during(phase, () => {
        holdUntil(() => onDisk().includes(phase === 'reading' ? 'Two' : '"text":"x'));
        run('kill', '-KILL', PID);
    });
    await send('Two');
    await crashed;
}

export async function afterCrash(phase) {
    await choose('One');
    await replied('first');
    if (phase === 'reading')
        assertEqual(draft(), 'Two');
    else
        assert(shows('Two') && texts().some(text => /^x+$/.test(text)) && shows('Stopped'));
    quit();
}

// Writing fails for real, since no file may grow past one byte.
export async function fullDisk() {
    const limit = size => run('prlimit', '--pid', PID, `--fsize=${size}:`);
    await ready();
    await converse('One', 'first');
    const before = onDisk();

    // Else the settings would warn.
    mainWindow().settings.delay();
    limit(1);
    await converse('Two', 'second');
    await appears('Not Saved');
    await turnTo(quit);
    await appears('Close Without Saving?');
    await turnTo(() => choose('Cancel'));
    assertEqual(onDisk(), before);

    limit('unlimited');
    await keepScreenshot('unsaved');
    await until(() => !shows('Not Saved'));
    assert(onDisk().includes('second'));
    quit();
}

// See test_damaged_files_and_a_long_chat.
export async function damage() {
    await ready();
    assertEqual(chats().sort(), ['Damaged Chat', 'Damaged Chat', 'cut 0', 'hole 0', 'long 0']);

    await choose('hole 0');
    await appears('could not be read');
    await converse('More', 'fine');
    assertEqual(seen(), ['hole 0', 'reply 0', 'hole 2', 'reply 2', 'More', 'fine']);
    await keepScreenshot('damaged');

    await choose('long 0');
    await replied('reply 499');
    assert(!shows('could not be read') && !shows('reply 480'));
    await until(() => button('Show Earlier Messages'));
    button('Show Earlier Messages').emit('clicked');
    await appears('reply 480');
    quit();
}

export async function removedModel(other) {
    await choose('Apples');
    await replied('are red');
    press('Return');
    await appears('The model is missing');
    await until(() => draft() === 'unsent');
    await keepScreenshot('error');

    mainWindow().application.open([Gio.File.new_for_path(other)], '');
    await until(() => texts().includes(GLib.path_get_basename(other)));
    await converse('!', 'new model');
    assertEqual(seen(), ['Apples', 'are red', 'unsent!', 'new model']);
    quit();
}
