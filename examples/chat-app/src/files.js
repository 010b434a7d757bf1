// Where the app keeps things, and how it writes them.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';

import {APP_ID} from './util.js';

const DATA = Gio.File.new_for_path(GLib.get_user_data_dir()).get_child(APP_ID);
const CACHE = Gio.File.new_for_path(GLib.get_user_cache_dir()).get_child(APP_ID);

export const CONVERSATIONS = DATA.get_child('conversations');
export const PICTURES = DATA.get_child('pictures');
export const SESSIONS = CACHE.get_child('sessions');

/** @param {Gio.File} folder */
export function makeFolder(folder) {
    // If this fails, so does the writing that follows, which says why.
    GLib.mkdir_with_parents(/** @type {string} */ (folder.get_path()), 0o700);
}

/**
 * After a crash or on a full disk, the file is either the old one or the new one. That is more
 * than Gio.File.replace_contents() promises.
 *
 * @param {Gio.File} file
 * @param {Uint8Array} contents
 */
export function writeSafely(file, contents) {
    makeFolder(/** @type {Gio.File} */ (file.get_parent()));
    GLib.file_set_contents_full(/** @type {string} */ (file.get_path()), contents,
        GLib.FileSetContentsFlags.CONSISTENT, 0o600);
}

/** @param {Gio.File} file */
export function readText(file) {
    return new TextDecoder().decode(file.load_contents(null)[1]);
}

/**
 * @param {Gio.File} folder which need not exist
 * @returns {Gio.FileInfo[]}
 */
export function listFolder(folder) {
    if (folder.query_file_type(Gio.FileQueryInfoFlags.NONE, null) !== Gio.FileType.DIRECTORY)
        return [];
    return [...folder.enumerate_children(
        'standard::name,standard::size,time::modified', Gio.FileQueryInfoFlags.NONE, null)];
}
