import Adw from 'gi://Adw?version=1';
import Gdk from 'gi://Gdk?version=4.0';
import {gettext as _} from 'gettext';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import Gtk from 'gi://Gtk?version=4.0';

import {sourceOf} from '../catalog.js';
import {Conversation} from '../conversation.js';
import {CurrentModel} from '../currentModel.js';
import {readText} from '../files.js';
import {History} from '../history.js';
import {Problem} from '../problem.js';
import {Replier} from '../replier.js';
import {APP_ID, format, formatPercent, uriOf} from '../util.js';
import {ChatView} from './chatView.js';
import {askForText, chooseModelFile, chooseModelFolder, confirm} from './dialogs.js';
import {addActions, templateChildren} from './helpers.js';
import {ModelsWindow} from './modelsWindow.js';
import {Sidebar} from './sidebar.js';

const CHILDREN = {
    chat: ChatView,
    flap: Adw.Flap,
    modelName: Gtk.Label,
    progress: Gtk.Revealer,
    progressAmount: Gtk.Label,
    progressBar: Gtk.ProgressBar,
    progressTask: Gtk.Label,
    sidebar: Sidebar,
    unsaved: Gtk.Revealer,
    unsavedReason: Gtk.Label,
};

/** Joins the parts of the app: the conversations at the side, the one in view, and the model. */
export class Window extends Adw.ApplicationWindow {
    static {
        GObject.registerClass({
            GTypeName: 'ChatWindow',
            Template: uriOf('widgets/window.ui'),
            InternalChildren: Object.keys(CHILDREN),
        }, this);
    }

    settings = new Gio.Settings({schema_id: APP_ID});
    history = new History();
    model = new CurrentModel(this.settings);
    replier = new Replier(this.model);

    #ui = templateChildren(this, CHILDREN);
    /** @type {ModelsWindow | null} */
    #modelsWindow = null;
    #mayLoseChanges = false;
    #actions;

    /** @param {Gtk.Application} application */
    constructor(application) {
        super({application});
        const {chat, flap, sidebar} = this.#ui;

        this.#actions = addActions(this, {
            'delete': () => this.#delete(),
            'models': () => this.#showModels(),
            'new-chat': () => this.showNew(new Conversation()),
            'next-chat': () => sidebar.chooseNeighbour(1),
            'open-file': async () => this.#openModel(await chooseModelFile(this)),
            'open-folder': async () => this.#openModel(await chooseModelFolder(this)),
            'previous-chat': () => sidebar.chooseNeighbour(-1),
            'rename': () => this.#rename(),
            'search': () => {
                flap.reveal_flap = true;
                sidebar.focusSearch();
            },
            'shortcuts': () => this.#showShortcuts(),
            'stop-opening': () => this.model.stop(),
        });
        this.add_action(Gio.PropertyAction.new('sidebar', flap, 'reveal-flap'));
        for (const key of ['default-width', 'default-height', 'maximized'])
            this.settings.bind(key, this, key, Gio.SettingsBindFlags.DEFAULT);

        for (const source of /** @type {GObject.Object[]} */ ([this.model, this.replier]))
            source.connect('failed', (_source, problem) => chat.toasts.showProblem(problem));
        this.model.connect('changed', () => this.#showModel());
        this.history.connect('problem-changed', () => this.#showUnsaved());
        this.history.list.connect('items-changed', () => this.#updateActions());
        sidebar.connect('chosen', (_sidebar, conversation) => this.#show(conversation));
        sidebar.setConversations(this.history.list);
        this.#showModel();

        chat.start();
        const last = this.history.find(this.settings.get_string('conversation'));
        this.#show(last ?? this.history.add(new Conversation()));
    }

    get conversation() {
        return this.#ui.chat.conversation;
    }

    /** @param {Conversation} conversation */
    showNew(conversation) {
        this.#show(this.history.add(conversation));
    }

    vfunc_close_request() {
        this.#ui.chat.stopDictating();
        this.#ui.chat.keepEdit();
        this.replier.stopAll();
        this.model.stop();
        if (!this.history.save() && !this.#mayLoseChanges) {
            this.#confirmLoss();
            return Gdk.EVENT_STOP;
        }

        this.#ui.chat.toasts.dismiss();
        this.#modelsWindow?.destroy();
        this.replier.sessions.putAsideAllBut(null);
        this.history.close();
        return super.vfunc_close_request();
    }

    /** @param {Conversation} conversation */
    #show(conversation) {
        const {chat, flap, sidebar} = this.#ui;
        if (conversation !== chat.conversation)
            chat.setConversation(conversation);
        sidebar.setCurrent(conversation);
        this.settings.set_string('conversation', conversation.id);
        this.replier.sessions.putAsideAllBut(conversation);
        if (flap.folded)
            flap.reveal_flap = false;
        chat.focusEntry();
        this.#updateActions();
    }

    #updateActions() {
        this.#actions.delete.enabled = this.#actions.rename.enabled = !this.conversation.isEmpty;
    }

    async #rename() {
        const {conversation} = this;
        const name = await askForText(
            this, {heading: _('Rename Chat'), accept: _('_Rename'), text: conversation.title});
        if (name)
            conversation.rename(name);
    }

    /** The files go only once the chance to undo has passed. */
    #delete() {
        const {conversation, history, replier} = this;
        replier.stop(conversation);
        this.#ui.chat.keepEdit();
        history.hide(conversation);
        this.showNew(new Conversation());

        let isUndone = false;
        const toast = this.#ui.chat.toasts.show(_('Chat deleted'), {
            label: _('_Undo'),
            onClicked: () => {
                isUndone = true;
                this.showNew(conversation);
            },
        });
        toast.connect('dismissed', () => {
            if (isUndone)
                return;
            try {
                history.erase(conversation);
                replier.sessions.erase(conversation);
            } catch (error) {
                history.add(conversation);
                this.#ui.chat.toasts.showProblem(Problem.from(error, 'delete'));
            }
        });
    }

    async #confirmLoss() {
        this.#mayLoseChanges = await confirm(this, {
            heading: _('Close Without Saving?'),
            body: _('The latest messages are not saved. While the app is open, it keeps trying.'),
            accept: _('Close _Anyway'),
            destroys: true,
        });
        if (this.#mayLoseChanges)
            this.close();
    }

    #showUnsaved() {
        const {problem} = this.history;
        this.#ui.unsaved.reveal_child = problem !== null;
        if (problem) {
            this.#ui.unsavedReason.label = problem.message;
            this.#ui.unsavedReason.tooltip_text = problem.details;
        }
    }

    /** @param {Gio.File[]} files */
    #openModel([file]) {
        if (file)
            this.model.choose(sourceOf(file));
    }

    #showModels() {
        this.#modelsWindow ??= new ModelsWindow(this, this.model, this.settings);
        this.#modelsWindow.open();
    }

    #showModel() {
        const {phase, fraction, downloadSize, opening, source} = this.model;
        const {modelName, progress, progressAmount, progressBar, progressTask} = this.#ui;
        modelName.label = source?.name ?? _('No Model');
        progress.reveal_child = phase !== 'idle';
        if (phase === 'idle' || !opening)
            return;

        const isDownload = phase === 'downloading';
        const sizes = [fraction, 1].map(part => GLib.format_size(Math.round(part * downloadSize)));
        const task = isDownload ? _('Downloading %s') : _('Loading %s');
        progressTask.label = format(task, opening.name);
        progressAmount.label = isDownload && downloadSize > 0
            // Translators: two sizes, as in “120 MB of 1.9 GB”.
            ? format(_('%s of %s'), ...sizes) : formatPercent(fraction);
        progressBar.fraction = fraction;
    }

    #showShortcuts() {
        const text = readText(Gio.File.new_for_uri(uriOf('widgets/shortcuts.ui')));
        const builder = Gtk.Builder.new_from_string(text, -1);
        const window = /** @type {Gtk.Window} */ (builder.get_object('shortcuts'));
        window.transient_for = this;
        window.present();
    }
}
