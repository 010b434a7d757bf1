import GLib from 'gi://GLib';

const stdout = GLib.IOChannel.unix_new(1);

/**
 * As print(), with no newline.
 *
 * @param {string} text
 */
export function write(text) {
    const bytes = new TextEncoder().encode(text);
    stdout.write_chars(bytes, bytes.length);
    stdout.flush();
}
