import Gio from 'gi://Gio';
import GLib from 'gi://GLib';

/**
 * The URI of a file beside the code, which is in a folder or in a GResource.
 *
 * @param {string} name
 */
export function uriOf(name) {
    return GLib.Uri.resolve_relative(import.meta.url, name, GLib.UriFlags.ENCODED);
}

/**
 * @param {Gio.ActionMap} map
 * @param {Record<string, () => unknown>} handlers
 * @returns {Record<string, Gio.SimpleAction>}
 */
export function addActions(map, handlers) {
    return Object.fromEntries(Object.entries(handlers).map(([name, handler]) => {
        const action = new Gio.SimpleAction({name});
        action.connect('activate', handler);
        map.add_action(action);
        return [name, action];
    }));
}

/**
 * Adjustments change during layout, when a change to a widget would not be drawn.
 *
 * @param {() => void} change
 */
export function afterLayout(change) {
    GLib.idle_add(GLib.PRIORITY_DEFAULT, () => {
        change();
        return GLib.SOURCE_REMOVE;
    });
}
