// Current GTK and libadwaita have successors to these dialogs, which 4.8 and 1.2 lack.

import Adw from 'gi://Adw?version=1';
import {gettext as _} from 'gettext';
import Gtk from 'gi://Gtk?version=4.0';

/** @import Gio from 'gi://Gio' */

/** A native dialog is no widget, so nothing else keeps it from the collector. */
const openChoosers = new Set();

/**
 * In a Flatpak this goes through the portal, which grants access to what is chosen.
 *
 * @param {Gtk.Window} parent
 * @param {Partial<Gtk.FileChooserNative.ConstructorProps>} properties
 * @param {Gtk.FileFilter} [filter]
 * @returns {Promise<Gio.File[]>}
 */
async function chooseFiles(parent, properties, filter) {
    const chooser = new Gtk.FileChooserNative({transient_for: parent, modal: true, ...properties});
    if (filter)
        chooser.add_filter(filter);

    openChoosers.add(chooser);
    const response = await new Promise(resolve => {
        chooser.connect('response', (_chooser, id) => resolve(id));
        chooser.show();
    });
    const list = chooser.get_files();
    const files = Array.from({length: list.get_n_items()}, (_item, i) => list.get_item(i));
    openChoosers.delete(chooser);
    chooser.destroy();
    return /** @type {Gio.File[]} */ (response === Gtk.ResponseType.ACCEPT ? files : []);
}

/** @param {Gtk.Window} parent */
export function chooseModelFile(parent) {
    const filter = new Gtk.FileFilter({name: _('GGUF Models')});
    filter.add_suffix('gguf');
    return chooseFiles(parent, {title: _('Open Model File')}, filter);
}

/** @param {Gtk.Window} parent */
export function chooseModelFolder(parent) {
    return chooseFiles(parent,
        {title: _('Open Model Folder'), action: Gtk.FileChooserAction.SELECT_FOLDER});
}

/** @param {Gtk.Window} parent */
export function choosePictures(parent) {
    const filter = new Gtk.FileFilter({name: _('Pictures')});
    filter.add_pixbuf_formats();
    return chooseFiles(parent, {title: _('Attach Pictures'), select_multiple: true}, filter);
}

/**
 * @param {Gtk.Window} parent
 * @param {string} heading plain text, like the body
 * @param {string} body
 * @param {string} cancel the label of the button that does nothing
 */
function newDialog(parent, heading, body, cancel = _('_Cancel')) {
    const dialog = new Adw.MessageDialog({transient_for: parent, heading, body});
    dialog.add_response('close', cancel);
    // Else libadwaita 1.2 touches a parent that is gone by the time the dialog is collected.
    dialog.connect('unrealize', () => dialog.set_transient_for(null));
    return dialog;
}

/**
 * @param {Adw.MessageDialog} dialog
 * @returns {Promise<boolean>} whether it was accepted
 */
function run(dialog) {
    dialog.present();
    return new Promise(resolve => {
        dialog.connect('response', (_dialog, id) => resolve(id === 'accept'));
    });
}

/**
 * @param {Gtk.Window} parent
 * @param {string} heading
 * @param {string} body
 */
export function tell(parent, heading, body) {
    return run(newDialog(parent, heading, body, _('_Close')));
}

/**
 * @param {Gtk.Window} parent
 * @param {{heading: string, body: string, accept: string, destroys?: boolean}} question
 */
export function confirm(parent, {heading, body, accept, destroys}) {
    const {DESTRUCTIVE, SUGGESTED} = Adw.ResponseAppearance;
    const dialog = newDialog(parent, heading, body);
    dialog.add_response('accept', accept);
    dialog.set_response_appearance('accept', destroys ? DESTRUCTIVE : SUGGESTED);
    dialog.set_default_response(destroys ? 'close' : 'accept');
    return run(dialog);
}

/**
 * @param {Gtk.Window} parent
 * @param {{heading: string, body?: string, accept: string, text?: string}} question
 */
export async function askForText(parent, {heading, body = '', accept, text = ''}) {
    const entry = new Gtk.Entry({text, activates_default: true});
    entry.update_property([Gtk.AccessibleProperty.LABEL], [_('Name')]);

    const dialog = newDialog(parent, heading, body);
    dialog.extra_child = entry;
    dialog.add_response('accept', accept);
    dialog.set_response_appearance('accept', Adw.ResponseAppearance.SUGGESTED);
    dialog.set_default_response('accept');
    const check = () => dialog.set_response_enabled('accept', /\S/.test(text = entry.text));
    entry.connect('changed', check);
    check();

    const isAccepted = run(dialog);
    entry.grab_focus();
    return await isAccepted ? text.trim() : null;
}
