// Current GTK and libadwaita have successors to these dialogs, which 4.8 and 1.2 lack.

import Adw from 'gi://Adw?version=1';
import Gio from 'gi://Gio';
import Gtk from 'gi://Gtk?version=4.0';

/** A native dialog is no widget, so nothing else keeps it from the collector. */
const openChoosers = new Set();

/**
 * @param {Gtk.Window} parent
 * @param {'file' | 'folder'} kind
 * @param {(file: Gio.File) => void} onChosen
 */
export function chooseModel(parent, kind, onChosen) {
    const isFile = kind === 'file';
    const chooser = new Gtk.FileChooserNative({
        title: isFile ? 'Open Model File' : 'Open Model Folder',
        action: isFile ? Gtk.FileChooserAction.OPEN : Gtk.FileChooserAction.SELECT_FOLDER,
        transient_for: parent,
        modal: true,
    });
    if (isFile) {
        const filter = new Gtk.FileFilter({name: 'GGUF Models'});
        filter.add_suffix('gguf');
        chooser.add_filter(filter);
    }

    openChoosers.add(chooser);
    chooser.connect('response', (_, response) => {
        const file = chooser.get_file();
        openChoosers.delete(chooser);
        chooser.destroy();
        if (response === Gtk.ResponseType.ACCEPT && file instanceof Gio.File)
            onChosen(file);
    });
    chooser.show();
}

/**
 * @param {Gtk.Window} parent
 * @param {(name: string) => void} onChosen
 */
export function askForRepository(parent, onChosen) {
    const entry = new Gtk.Entry({
        text: 'HuggingFaceTB/SmolLM2-135M-Instruct',
        activates_default: true,
    });
    entry.update_property([Gtk.AccessibleProperty.LABEL], ['Model name']);

    const dialog = new Adw.MessageDialog({
        transient_for: parent,
        heading: 'Download Model',
        body: 'Enter its name on Hugging Face. To pick one GGUF file, add a slash and its name.',
        extra_child: entry,
    });
    dialog.add_response('close', '_Cancel');
    dialog.add_response('download', '_Download');
    dialog.set_response_appearance('download', Adw.ResponseAppearance.SUGGESTED);
    dialog.set_default_response('download');

    entry.connect('changed', () => dialog.set_response_enabled('download', /\S/.test(entry.text)));
    dialog.connect('response', (_, response) => {
        if (response === 'download')
            onChosen(entry.text.trim());
    });
    // Else libadwaita 1.2 touches a parent that is gone by the time the dialog is collected.
    dialog.connect('unrealize', () => dialog.set_transient_for(null));
    dialog.present();
    entry.grab_focus();
}
