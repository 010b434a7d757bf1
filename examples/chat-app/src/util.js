import Gio from 'gi://Gio';
import GLib from 'gi://GLib';

export const APP_ID = 'org.example.LocalChat';

/**
 * The URI of a file of the code, which is in a folder or in a GResource.
 *
 * @param {string} name
 */
export function uriOf(name) {
    return GLib.Uri.resolve_relative(import.meta.url, name, GLib.UriFlags.ENCODED);
}

/**
 * Fills in the “%s” of a translated text. A translator may reorder them, as in “%2$s”.
 *
 * @param {string} text
 * @param {Array<string | number>} values
 */
export function format(text, ...values) {
    let next = 0;
    return text.replace(/%(?:(\d)\$)?s/g, (_match, n) => String(values[n ? n - 1 : next++]));
}

/** @param {number} fraction */
export function formatPercent(fraction) {
    return fraction.toLocaleString([], {style: 'percent'});
}

/**
 * If the window closes meanwhile, the app ends only after the work has.
 *
 * @template T
 * @param {() => Promise<T>} work
 */
export async function holdApp(work) {
    const application = Gio.Application.get_default();
    application?.hold();
    try {
        return await work();
    } finally {
        application?.release();
    }
}
