import Adw from 'gi://Adw?version=1';
import Gdk from 'gi://Gdk?version=4.0';
import {gettext as _} from 'gettext';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import Gtk from 'gi://Gtk?version=4.0';

import {sourceOf} from './catalog.js';
import {APP_ID, uriOf} from './util.js';
import {addActions} from './widgets/helpers.js';
import {Window} from './widgets/window.js';

const NAME = _('Local Chat');

// widgets/shortcuts.ui lists these for the user.
const SHORTCUTS = {
    'app.quit': '<Control>q',
    'win.attach': '<Control>i',
    'win.copy-last': '<Control><Shift>c',
    'win.dictate': '<Control>d',
    'win.edit-last': '<Control>e',
    'win.models': '<Control>m',
    'win.new-chat': '<Control>n',
    'win.next-chat': '<Control>Page_Down',
    'win.open-file': '<Control>o',
    'win.open-folder': '<Control><Shift>o',
    'win.previous-chat': '<Control>Page_Up',
    'win.regenerate': '<Control>r',
    'win.rename': 'F2',
    'win.search': '<Control>f',
    'win.shortcuts': '<Control>question',
    'win.sidebar': 'F9',
    'window.close': '<Control>w',
};

const [SIGINT, SIGTERM] = [2, 15];

export class Application extends Adw.Application {
    static {
        GObject.registerClass({GTypeName: 'ChatApplication'}, this);
    }

    /** @type {Window | null} */
    #window = null;

    constructor() {
        super({application_id: APP_ID, flags: Gio.ApplicationFlags.HANDLES_OPEN});
        GLib.set_prgname(APP_ID);
        GLib.set_application_name(NAME);
        this.set_option_context_parameter_string(_('[MODEL]'));

        addActions(this, {
            about: () => this.#showAbout(),
            quit: () => this.#window?.close(),
        });
        for (const [action, shortcut] of Object.entries(SHORTCUTS))
            this.set_accels_for_action(action, [shortcut]);
    }

    vfunc_startup() {
        super.vfunc_startup();

        const display = /** @type {Gdk.Display} */ (Gdk.Display.get_default());
        const style = new Gtk.CssProvider();
        style.load_from_file(Gio.File.new_for_uri(uriOf('style.css')));
        Gtk.StyleContext.add_provider_for_display(
            display, style, Gtk.STYLE_PROVIDER_PRIORITY_APPLICATION);

        // This has a path only when the app runs uninstalled.
        const icons = Gio.File.new_for_uri(uriOf('../data/icons')).get_path();
        if (icons)
            Gtk.IconTheme.get_for_display(display).add_search_path(icons);
        Gtk.Window.set_default_icon_name(APP_ID);

        // Logging out saves as quitting does.
        for (const signal of [SIGINT, SIGTERM]) {
            GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, signal, () => {
                this.#window?.close();
                return GLib.SOURCE_REMOVE;
            });
        }
    }

    vfunc_activate() {
        this.#present();
    }

    /** @param {Gio.File[]} files */
    vfunc_open([file]) {
        this.#present().model.choose(sourceOf(file));
    }

    #present() {
        if (!this.#window?.application)
            this.#window = new Window(this);
        this.#window.present();
        return this.#window;
    }

    #showAbout() {
        new Adw.AboutWindow({
            transient_for: this.#present(),
            application_icon: APP_ID,
            application_name: NAME,
            developer_name: _('The ggml-gobject project'),
            license_type: Gtk.License.MIT_X11,
        }).present();
    }
}
