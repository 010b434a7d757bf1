import Adw from 'gi://Adw?version=1';
import Gdk from 'gi://Gdk?version=4.0';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import Gtk from 'gi://Gtk?version=4.0';

import {addActions, uriOf} from './util.js';
import {Window} from './window.js';

const ID = 'org.example.LocalChat';
const NAME = 'Local Chat';

const SHORTCUTS = {
    'app.quit': '<Control>q',
    'win.download': '<Control>d',
    'win.new-chat': '<Control>n',
    'win.open-file': '<Control>o',
    'win.open-folder': '<Control><Shift>o',
    'win.stop': 'Escape',
    'window.close': '<Control>w',
};

export class Application extends Adw.Application {
    static {
        GObject.registerClass({GTypeName: 'ChatApplication'}, this);
    }

    constructor() {
        super({application_id: ID, flags: Gio.ApplicationFlags.HANDLES_OPEN});
        GLib.set_prgname(ID);
        GLib.set_application_name(NAME);
        this.set_option_context_parameter_string('[MODEL]');

        addActions(this, {
            about: () => this.#showAbout(),
            quit: () => this.get_windows().forEach(window => window.close()),
        });
        for (const [action, shortcut] of Object.entries(SHORTCUTS))
            this.set_accels_for_action(action, [shortcut]);
    }

    vfunc_startup() {
        super.vfunc_startup();

        const display = /** @type {Gdk.Display} */ (Gdk.Display.get_default());
        const style = new Gtk.CssProvider();
        style.load_from_file(Gio.File.new_for_uri(uriOf('chat.css')));
        Gtk.StyleContext.add_provider_for_display(
            display, style, Gtk.STYLE_PROVIDER_PRIORITY_APPLICATION);

        // This has a path only when the app runs uninstalled.
        const icons = Gio.File.new_for_uri(uriOf('../data/icons')).get_path();
        if (icons)
            Gtk.IconTheme.get_for_display(display).add_search_path(icons);
        Gtk.Window.set_default_icon_name(ID);
    }

    vfunc_activate() {
        this.#present();
    }

    /** @param {Gio.File[]} files */
    vfunc_open([file]) {
        this.#present().open(file);
    }

    #present() {
        const window = this.get_windows().find(each => each instanceof Window) ?? new Window(this);
        window.present();
        return window;
    }

    #showAbout() {
        new Adw.AboutWindow({
            transient_for: this.#present(),
            application_icon: ID,
            application_name: NAME,
            developer_name: 'The ggml-gobject project',
            license_type: Gtk.License.MIT_X11,
        }).present();
    }
}
