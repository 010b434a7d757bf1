// Scenarios of choosing a model.

import Adw from 'gi://Adw?version=1';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import Gtk from 'gi://Gtk?version=4.0';

import {assert, assertEqual} from '../harness.js';
import {appears, converse, interrupt, isIdle, puppet, ready, seen} from './puppet.js';
import {
    button, choose, chooseFile, click, drawn, find, focus, keepScreenshot, label, mainWindow,
    press, quit, shows, topWindow, turnTo, until,
} from './user.js';

const STOPS = [() => press('Escape'), () => click(button('Stop Opening the Model'))];

async function showModels(act = () => press('ctrl+m')) {
    await turnTo(act);
    await until(() => label('Other Models'));
}

const rowOf = title => label(title).get_ancestor(Gtk.ListBoxRow.$gtype);
const groupOf = title => label(title).get_ancestor(Adw.PreferencesGroup.$gtype).title;

/** By the keyboard, since it may be scrolled out of view. */
async function activateRow(title) {
    await until(() => label(title));
    rowOf(title).grab_focus();
    press('Return');
}

async function download(repository) {
    await showModels();
    await turnTo(() => activateRow('Download by Name…'));
    find(Gtk.Entry)[0].text = repository;
    press('Return');
    await until(() => topWindow() === mainWindow());
    await focus(mainWindow());
}

// The hub stalls in the weights of the first two tries, and makes a file to say so.
export async function downloading(signal) {
    const stalled = Gio.File.new_for_path(signal);
    await appears('Welcome');
    await keepScreenshot('welcome');
    await download('test/missing');
    await appears('no public model of that name');

    for (const stop of STOPS) {
        await download('test/tiny');
        await until(() => stalled.query_exists(null) && shows(' of '));
        await drawn();
        await keepScreenshot('downloading');
        stalled.delete(null);
        stop();
        await until(isIdle);
    }
    await converse('Hi', 'downloaded');
    quit();
}

export async function closeWhileDownloading() {
    await download('test/tiny');
    await appears(' of ');
    press('ctrl+w');
}

// The cache has the chat models test/one and test/two, and the embedding model test/bert.
export async function cached() {
    await showModels(() => choose('Choose a Model…'));
    assertEqual(['one', 'two', 'SmolLM2 360M', 'bert'].map(groupOf),
        ['On This Device', 'On This Device', 'Suggested', 'Not for Chat']);
    assert(!rowOf('bert').activatable && button('Remove bert'));
    await turnTo(() => choose('one'));
    await converse('Hi', 'first');

    await showModels(() => choose('Choose a Model'));
    await keepScreenshot('models');
    await turnTo(() => choose('Remove one'));
    await turnTo(() => choose('Remove'));
    await until(() => !label('one'));
    await turnTo(() => choose('two'));
    await converse('More', 'second');
    assertEqual(seen(), ['Hi', 'first', 'More', 'second']);
    assert(shows('one · ') && shows('two · '));
    quit();
}

export async function files(folder, gguf, broken, foreign, base) {
    const open = path => mainWindow().application.open([Gio.File.new_for_path(path)], '');

    // Send takes up an opening that was stopped.
    for (const stop of STOPS) {
        const stopped = interrupt('loading', stop);
        open(folder);
        await stopped;
    }
    await converse('One', 'first');

    open(broken);
    await appears('This is not a model, or it is damaged');
    await turnTo(() => choose('Details'));
    await appears('<b>&broken');
    await turnTo(() => choose('Close'));
    open(foreign);
    await appears('This app cannot chat with this kind of model');
    assert(!shows('llama'));
    open(base);
    await appears('This model is not made for chat');
    await converse('Two', 'second');
    assertEqual(puppet.loader.file.get_path(), folder);

    await showModels();
    assert(label(GLib.path_get_basename(folder)) && !shows('broken'));
    await activateRow('Open File…');
    await until(() => topWindow() instanceof Gtk.FileChooserDialog);
    await chooseFile(Gio.File.new_for_path(gguf));
    await appears('tiny.gguf');
    await converse('Three', 'third');
    assertEqual([seen().length, puppet.loader.file.get_path()], [6, gguf]);

    await turnTo(() => press('ctrl+shift+o'));
    await chooseFile(Gio.File.new_for_path(folder));
    await until(() => puppet.loader.file.get_path() === folder);

    // Closing with a toast up is quiet too.
    open(broken);
    await appears('damaged');
    quit();
}

async function toggleGpu() {
    await showModels();
    const {active} = find(Gtk.Switch)[0];
    find(Gtk.Switch)[0].grab_focus();
    press('space');
    await until(() => mainWindow().settings.get_boolean('use-gpu') !== active);
    await turnTo(() => press('Escape'));
}

const usesGpu = () => puppet.session.prepare_plan().explain().includes('vulkan');

export async function gpu() {
    await ready();
    await converse('One', 'first');
    assert(!usesGpu());
    await toggleGpu();
    await converse('Two', 'second');
    assert(usesGpu());
    quit();
}

// It was left on, and is gone.
export async function lostGpu() {
    await appears('The graphics card cannot be used');
    await toggleGpu();
    await converse('Three', 'third');
    assertEqual([seen().length, usesGpu()], [6, false]);
    quit();
}
