import Adw from 'gi://Adw?version=1';
import {gettext as _} from 'gettext';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import Gtk from 'gi://Gtk?version=4.0';

import {nameOf, sourceOfName, suggest} from '../catalog.js';
import GGML from '../ggml.js';
import {Problem} from '../problem.js';
import {format, holdApp, uriOf} from '../util.js';
import {askForText, confirm} from './dialogs.js';
import {addActions, newIconButton, templateChildren} from './helpers.js';
import {Toasts} from './toasts.js';

/** @import {Source} from '../catalog.js' */

const {LANGUAGE_MODEL, SPEECH_MODEL} = GGML.ModelKind;

const CHILDREN = {
    gpuRow: Adw.ActionRow,
    gpuSwitch: Gtk.Switch,
    nameRow: Gtk.Widget,
    page: Gtk.Widget,
    pages: Gtk.Stack,
    present: Adw.PreferencesGroup,
    spinner: Gtk.Spinner,
    suggested: Adw.PreferencesGroup,
    toasts: Adw.ToastOverlay,
    unfinished: Adw.PreferencesGroup,
    unusable: Adw.PreferencesGroup,
};

/** @param {GGML.CachedModel} model */
function describe({hasVision, kind, runnable, size}) {
    return [
        GLib.format_size(size),
        hasVision && _('Sees pictures'),
        runnable && kind === SPEECH_MODEL && _('For dictation'),
    ].filter(Boolean).join(' · ');
}

/** Where a model is chosen, downloaded or removed. */
export class ModelsWindow extends Adw.Window {
    static {
        GObject.registerClass({
            GTypeName: 'ChatModelsWindow',
            Template: uriOf('widgets/modelsWindow.ui'),
            InternalChildren: Object.keys(CHILDREN),
        }, this);
    }

    #ui = templateChildren(this, CHILDREN);
    #toasts = new Toasts(this.#ui.toasts);
    #model;
    /** @type {Array<[Adw.PreferencesGroup, Adw.ActionRow]>} */
    #rows = [];

    /**
     * @param {Gtk.ApplicationWindow} parent
     * @param {import('../currentModel.js').CurrentModel} model
     * @param {Gio.Settings} settings
     */
    constructor(parent, model, settings) {
        super({transient_for: parent});
        this.#model = model;

        const actions = new Gio.SimpleActionGroup();
        addActions(actions, {
            'ask-for-name': () => this.#askForName(),
            'forward': name => {
                this.close();
                parent.lookup_action(name)?.activate(null);
            },
        }, {forward: 's'});
        this.insert_action_group('models', actions);
        this.#ui.nameRow.visible = GGML.Download.is_supported();

        // The first call loads the GPU's driver, so it is not made when the app starts.
        const [device] = GGML.Backend.list().flatMap(backend => backend.list_devices());
        this.#ui.gpuRow.subtitle = device?.name ?? _('No suitable graphics card was found');
        this.#ui.gpuRow.sensitive = Boolean(device) || settings.get_boolean('use-gpu');
        settings.bind('use-gpu', this.#ui.gpuSwitch, 'active', Gio.SettingsBindFlags.DEFAULT);
    }

    async open() {
        const {page, pages, spinner} = this.#ui;
        pages.visible_child = spinner;
        spinner.start();
        this.present();
        await this.#fill();
        spinner.stop();
        pages.visible_child = page;
        this.set_focus(null);
        page.child_focus(Gtk.DirectionType.TAB_FORWARD);
    }

    vfunc_close_request() {
        this.#toasts.dismiss();
        return super.vfunc_close_request();
    }

    async #fill() {
        const {present, suggested, unfinished, unusable} = this.#ui;
        const cached = await new GGML.ModelCache().list_async(null).catch(error => {
            this.#toasts.showProblem(Problem.from(error, 'list'));
            return [];
        });
        for (const [group, row] of this.#rows.splice(0))
            group.remove(row);
        present.visible = suggested.visible = unfinished.visible = unusable.visible = false;

        for (const source of this.#model.recent) {
            const {file} = source;
            if (!cached.some(model => model.file?.equal(file)) && file.query_exists(null))
                this.#addRow(present, source, file.get_parent()?.get_parse_name() ?? '');
        }

        for (const model of cached) {
            const {complete, file, kind, name, runnable} = model;
            const source = {name: nameOf(name), ...complete && file ? {file} : {repository: name}};
            const isUsable = runnable && (kind === LANGUAGE_MODEL || kind === SPEECH_MODEL);
            const group = isUsable ? present : complete ? unusable : unfinished;
            const row = this.#addRow(group, source, describe(model));
            row.tooltip_text = name;
            row.activatable = !complete || (runnable && kind === LANGUAGE_MODEL);

            const button = newIconButton('user-trash-symbolic', format(_('Remove %s'), source.name),
                {valign: Gtk.Align.CENTER, css_classes: ['image-button', 'flat']});
            button.connect('clicked', () => this.#remove(model));
            row.add_suffix(button);
        }

        for (const each of GGML.Download.is_supported() ? suggest(cached) : []) {
            this.#addRow(suggested, each, `${GLib.format_size(each.size)} · ${each.summary}`)
                .add_suffix(new Gtk.Image({icon_name: 'folder-download-symbolic', margin_end: 9}));
        }
    }

    /**
     * @param {Adw.PreferencesGroup} group
     * @param {Source} source
     * @param {string} subtitle
     */
    #addRow(group, source, subtitle) {
        // A row takes markup unless it is told not to, before it gets its texts.
        const row = new Adw.ActionRow({use_markup: false, activatable: true});
        row.title = source.name;
        row.subtitle = subtitle;
        row.connect('activated', () => this.#choose(source));

        if (source.file && this.#model.source?.file?.equal(source.file)) {
            const mark = new Gtk.Image({icon_name: 'object-select-symbolic'});
            mark.update_property([Gtk.AccessibleProperty.LABEL], [_('In use')]);
            row.add_suffix(mark);
        }
        group.add(row);
        group.visible = true;
        this.#rows.push([group, row]);
        return row;
    }

    /** @param {Source} source */
    #choose(source) {
        this.close();
        this.#model.choose(source);
    }

    async #askForName() {
        const text = await askForText(this, {
            heading: _('Download Model'),
            body: _('Enter its address on Hugging Face, or a name like “Qwen/Qwen3-4B-GGUF”.'),
            accept: _('_Download'),
        });
        if (text)
            this.#choose(sourceOfName(text));
    }

    /** @param {GGML.CachedModel} model */
    async #remove({name, file}) {
        const isSure = await confirm(this, {
            heading: format(_('Remove %s?'), nameOf(name)),
            body: _('Your chats stay. Other apps that use it will have to download it again.'),
            accept: _('_Remove'),
            destroys: true,
        });
        if (!isSure)
            return;

        try {
            await holdApp(() => new GGML.ModelCache().remove_async(name));
            if (file)
                this.#model.forget(file);
        } catch (error) {
            this.#toasts.showProblem(Problem.from(error, 'remove'));
        }
        await this.#fill();
    }
}
