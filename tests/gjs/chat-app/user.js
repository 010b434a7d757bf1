// Uses the chat app as a person would: real keys and clicks from xdotool, and what is on screen.

import Adw from 'gi://Adw?version=1';
import 'gi://GdkX11?version=4.0';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import Gtk from 'gi://Gtk?version=4.0';

import {Application} from '../../../examples/chat-app/src/application.js';
import {assert} from '../harness.js';

const PATIENCE_SECONDS = Number(GLib.getenv('CHAT_APP_PATIENCE') ?? 90);
const POLL_MS = 20;

const application = new Application();

// On a slow machine, a toast would go before it is read or clicked.
const {add_toast: addToast} = Adw.ToastOverlay.prototype;
Adw.ToastOverlay.prototype.add_toast = function (toast) {
    toast.timeout = 0;
    addToast.call(this, toast);
};

export const mainWindow = () => application.get_windows().find(window => window.replier);

/** The dialog on top, or else the main window. */
export function topWindow() {
    const open = Gtk.Window.list_toplevels().filter(window => window.visible);
    return open.find(window => !open.some(other => other.transient_for === window));
}

function xdotool(...args) {
    Gio.Subprocess.new(['xdotool', ...args.map(String)], Gio.SubprocessFlags.NONE).wait_check(null);
}

function* descendants(widget) {
    for (let child = widget.get_first_child(); child; child = child.get_next_sibling()) {
        // A tooltip comes whenever the pointer has rested long enough.
        if (child.get_mapped() && child.css_name !== 'tooltip') {
            yield child;
            yield* descendants(child);
        }
    }
}

/** The widgets on screen of a class. */
export function find(widgetClass, root = topWindow()) {
    return [...descendants(root)].filter(widget => widget instanceof widgetClass);
}

/** The texts on screen, as drawn. */
export const texts = () => find(Gtk.Label).map(each => each.get_text());
export const shows = words => texts().some(text => text.includes(words));
export const draft = () => find(Gtk.TextView)[0]?.buffer.text;

// It counts polls, so a machine that stands still uses none of it up.
function checkPatience(nPolls, condition) {
    if (nPolls * POLL_MS > 1000 * PATIENCE_SECONDS)
        throw new Error(`waited in vain for ${condition}; saw ${JSON.stringify(texts())}`);
}

export async function until(condition) {
    for (let nPolls = 0; !condition(); checkPatience(nPolls++, condition))
        await new Promise(resolve => setTimeout(resolve, POLL_MS));
}

/** As until(), without returning to the caller meanwhile. */
export function holdUntil(condition) {
    for (let nPolls = 0; !condition(); checkPatience(nPolls, condition)) {
        if (!GLib.MainContext.default().iteration(false)) {
            GLib.usleep(1000 * POLL_MS);
            nPolls++;
        }
    }
}

export const press = keys => xdotool('key', keys);

export async function type(text) {
    xdotool('type', '--delay', 0, text);
    await until(() => draft().endsWith(text));
}

const isReady = widget => widget.is_sensitive() && widget.get_width() > 0;

/** The buttons with that label or tooltip that can be clicked. */
export function buttons(name) {
    return [...find(Gtk.Button), ...find(Gtk.MenuButton)].filter(
        each => isReady(each) && (each.label?.replace('_', '') || each.tooltip_text) === name);
}

export const button = name => buttons(name)[0];
export const label = text => find(Gtk.Label).filter(isReady).find(each => each.get_text() === text);

/** The titles in the sidebar. */
export const chats = () => find(Gtk.ListBoxRow).map(row => find(Gtk.Label, row)[0].label);

/** Resolves once what has changed so far is laid out and drawn. */
export function drawn(window = topWindow()) {
    const clock = window.get_frame_clock();
    window.queue_draw();
    return new Promise(resolve => {
        const handler = clock.connect('after-paint', () => {
            clock.disconnect(handler);
            setTimeout(resolve, 0);
        });
    });
}

export function click(widget) {
    const window = widget.get_root();
    const [, bounds] = widget.compute_bounds(window);
    const [left, top] = window.get_surface_transform();
    const {x, y} = bounds.get_center();
    xdotool('mousemove', '--window', window.get_surface().get_xid(),
        Math.round(left + x), Math.round(top + y), 'click', '--delay', 0, 1);
}

/** Clicks the button or text of that name, once it is there. */
export async function choose(name, index = 0) {
    const target = () => buttons(name)[index] ?? label(name);
    await until(target);
    await drawn();
    click(target());
}

export async function resize(width, height) {
    const window = mainWindow();
    const margin = window.get_surface().width - window.get_width();
    xdotool('windowsize', window.get_surface().get_xid(), width + margin, height + margin);
    await until(() => window.get_width() === width);
}

/** With no window manager, the keyboard follows the pointer unless a window is given the focus. */
export async function focus(window) {
    await until(() => window.get_mapped() && window.get_width() > 0);
    window.get_display().sync();
    xdotool('windowfocus', window.get_surface().get_xid());
    await until(() => window.is_active);
}

/** Does something that opens or closes a dialog, and turns to the window that is then on top. */
export async function turnTo(act) {
    const before = topWindow();
    await act();
    await until(() => topWindow() !== before);
    await focus(topWindow());
}

export async function enter(text) {
    find(Gtk.Entry)[0].text = text;
    await turnTo(() => press('Return'));
}

export async function chooseFile(file) {
    const chooser = topWindow();
    await until(() => chooser instanceof Gtk.FileChooserDialog);
    chooser.set_file(file);
    await until(() => chooser.get_files().get_item(0)?.equal(file));
    await turnTo(() => chooser.response(Gtk.ResponseType.ACCEPT));
}

export function readClipboard() {
    const clipboard = mainWindow().get_clipboard();
    return new Promise(resolve => clipboard.read_text_async(
        null, (_, result) => resolve(clipboard.read_text_finish(result))));
}

export function setDark(isDark) {
    application.style_manager.color_scheme =
        isDark ? Adw.ColorScheme.FORCE_DARK : Adw.ColorScheme.DEFAULT;
}

export async function photograph(window = topWindow()) {
    const paintable = Gtk.WidgetPaintable.new(window);
    await drawn(window);
    await drawn(window);
    const snapshot = new Gtk.Snapshot();
    paintable.snapshot(snapshot, window.get_width(), window.get_height());
    return window.get_renderer().render_texture(snapshot.to_node(), null);
}

/** Saves a screenshot, if CHAT_APP_SCREENSHOTS names a folder. */
export async function keepScreenshot(name) {
    const folder = GLib.getenv('CHAT_APP_SCREENSHOTS');
    if (folder)
        (await photograph()).save_to_png(`${folder}/${name}.png`);
}

export const quit = () => press('ctrl+q');

export function fail(error) {
    printerr(`${error}\n${error.stack}`);
    application.quit();
}

/** Runs the app with those arguments until the scenario has closed it. */
export function use(args, scenario) {
    let isDone = false;
    application.connect('startup', () => {
        Gtk.Settings.get_default().gtk_enable_animations = false;
        Gtk.Settings.get_default().gtk_cursor_blink = false;
        Gtk.Settings.get_default().gtk_double_click_time = 0;
    });
    until(mainWindow).then(() => focus(mainWindow())).then(scenario).then(() => {
        isDone = true;
    }, fail);
    const status = application.run(['chat', ...args]);
    assert(isDone && status === 0, 'the app ended early');
}
