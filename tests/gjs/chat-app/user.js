// Uses the chat app as a person would: real keys and clicks from xdotool, and what is on screen.

import 'gi://GdkX11?version=4.0';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import Gtk from 'gi://Gtk?version=4.0';

import {Application} from '../../../examples/chat-app/src/application.js';
import {assert} from '../harness.js';

const PATIENCE_SECONDS = 90;

const application = new Application();
const now = () => GLib.get_monotonic_time() / 1e6;

export const mainWindow = () => application.get_windows().find(window => window.chat);

function xdotool(...args) {
    Gio.Subprocess.new(['xdotool', ...args.map(String)], Gio.SubprocessFlags.NONE).wait_check(null);
}

function* descendants(widget) {
    for (let child = widget.get_first_child(); child; child = child.get_next_sibling()) {
        if (child.get_mapped()) {
            yield child;
            yield* descendants(child);
        }
    }
}

/** The widgets on screen of a class. */
export function find(widgetClass, root = mainWindow()) {
    return [...descendants(root)].filter(widget => widget instanceof widgetClass);
}

/** The texts on screen, as drawn. */
export const texts = () => find(Gtk.Label).map(label => label.get_text());
export const shows = words => texts().some(text => text.includes(words));
export const draft = () => find(Gtk.TextView)[0]?.buffer.text;

function checkPatience(start, condition) {
    if (now() - start > PATIENCE_SECONDS)
        throw new Error(`waited in vain for ${condition}; saw ${texts()}`);
}

export async function until(condition) {
    for (const start = now(); !condition(); checkPatience(start, condition))
        await new Promise(resolve => setTimeout(resolve, 5));
}

/** As until(), without returning to the caller meanwhile. */
export function holdUntil(condition) {
    for (const start = now(); !condition(); checkPatience(start, condition)) {
        if (!GLib.MainContext.default().iteration(false))
            GLib.usleep(2000);
    }
}

export const press = keys => xdotool('key', keys);

export async function type(text) {
    xdotool('type', '--delay', 0, text);
    await until(() => draft().endsWith(text));
}

/** The button with that label or tooltip, once it can be clicked. */
export function button(name) {
    return find(Gtk.Button).find(each => each.is_sensitive() && each.get_width() > 0 &&
        (each.label?.replace('_', '') ?? each.tooltip_text) === name);
}

export function click(widget) {
    const window = mainWindow();
    const [, bounds] = widget.compute_bounds(window);
    const [left, top] = window.get_surface_transform();
    const {x, y} = bounds.get_center();
    // With no window manager, the window is at the screen's corner.
    xdotool('mousemove', Math.round(left + x), Math.round(top + y), 'click', '--delay', 0, 1);
}

/** With no window manager, the keyboard follows the pointer unless a window is given the focus. */
export async function focus(window) {
    await until(() => window.get_mapped() && window.get_width() > 0);
    window.get_display().sync();
    xdotool('windowfocus', window.get_surface().get_xid());
    await until(() => window.is_active);
}

export function fail(error) {
    printerr(`${error}\n${error.stack}`);
    application.quit();
}

/** Runs the app with those arguments until the scenario has closed it. */
export function use(args, scenario) {
    let isDone = false;
    application.connect('startup', () => {
        Gtk.Settings.get_default().gtk_enable_animations = false;
    });
    until(mainWindow).then(() => focus(mainWindow())).then(scenario).then(() => {
        isDone = true;
    }, fail);
    const status = application.run(['chat', ...args]);
    assert(isDone && status === 0, 'the app ended early');
}
