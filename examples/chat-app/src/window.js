import Adw from 'gi://Adw?version=1';
import Gdk from 'gi://Gdk?version=4.0';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import Gtk from 'gi://Gtk?version=4.0';
import Pango from 'gi://Pango?version=1.0';

import {Chat, nameOf} from './chat.js';
import {askForRepository, chooseModel} from './dialogs.js';
import GGML from './ggml.js';
import {Turn} from './turn.js';
import {addActions, afterLayout, uriOf} from './util.js';

const CHILDREN = {
    blank: Adw.StatusPage,
    composer: Gtk.Widget,
    detail: Gtk.Label,
    downloadButton: Gtk.Widget,
    entry: Gtk.TextView,
    heading: Adw.WindowTitle,
    pages: Gtk.Stack,
    placeholder: Gtk.Widget,
    progress: Adw.StatusPage,
    progressBar: Gtk.ProgressBar,
    scroller: Gtk.ScrolledWindow,
    sendButton: Gtk.Widget,
    stopButton: Gtk.Widget,
    toasts: Adw.ToastOverlay,
    turns: Gtk.Box,
};

/** @typedef {{[Id in keyof CHILDREN]: InstanceType<(typeof CHILDREN)[Id]>}} Children */

export class Window extends Adw.ApplicationWindow {
    static {
        GObject.registerClass({
            GTypeName: 'ChatWindow',
            Template: uriOf('window.ui'),
            InternalChildren: Object.keys(CHILDREN),
        }, this);
    }

    chat = new Chat();

    #ui = /** @type {Children} */ (Object.fromEntries(
        Object.keys(CHILDREN).map(id => [id, this.get_template_child(Window.$gtype, id)])));

    #actions = addActions(this, {
        'download': () => askForRepository(this, name => this.open(name)),
        'new-chat': () => this.#startNewChat(),
        'open-file': () => chooseModel(this, 'file', file => this.open(file)),
        'open-folder': () => chooseModel(this, 'folder', folder => this.open(folder)),
        'send': () => this.#send(),
        'stop': () => this.chat.stop(),
    });

    /** @type {Turn | null} The turn that is being answered. */
    #turn = null;
    /** @type {Adw.Toast | null} */
    #toast = null;
    #followsReply = true;

    /** @param {Gtk.Application} application */
    constructor(application) {
        super({application});
        this.#actions.download.enabled = GGML.Download.is_supported();
        this.#ui.downloadButton.visible = this.#actions.download.enabled;

        this.chat.connect('changed', () => this.#update());
        this.chat.connect('failed', (_, message) => this.#showError(message));
        this.#ui.entry.buffer.connect('changed', () => this.#updateComposer());
        this.#sendOnEnter();
        this.#followReply();
        this.#growEntryWithText();
        this.#update();
    }

    vfunc_close_request() {
        this.chat.stop();
        this.#toast?.dismiss();
        return super.vfunc_close_request();
    }

    /** @param {import('./chat.js').Source} source */
    async open(source) {
        this.#toast?.dismiss();
        const isReady = await this.chat.open(source);
        if (isReady)
            this.#startNewChat();
        return isReady;
    }

    async #send() {
        // After an opening was stopped, Send takes it up again.
        const {hasModel, source} = this.chat;
        if (!hasModel && !(source && await this.open(source)))
            return;

        const {entry, turns} = this.#ui;
        const turn = new Turn(entry.buffer.text.trim());
        this.#turn = turn;
        this.#followsReply = true;
        this.#toast?.dismiss();
        turns.append(turn);
        this.chat.send(turn.message, turn.addChunk.bind(turn), (reply, forgot) => {
            turn.finish(reply, forgot);
            this.#turn = null;
        });
        entry.buffer.text = '';
    }

    /**
     * A message that got no reply at all is not in the conversation, so it goes back to the entry.
     *
     * @param {Turn} turn
     */
    #abandon(turn) {
        this.#turn = null;
        if (turn.hasReply) {
            turn.showStopped();
            return;
        }

        const {buffer} = this.#ui.entry;
        this.#ui.turns.remove(turn);
        buffer.text = [turn.message, buffer.text].filter(Boolean).join('\n');
    }

    #startNewChat() {
        const {turns} = this.#ui;
        this.chat.clear();
        for (let turn; (turn = turns.get_first_child());)
            turns.remove(turn);
        this.#update();
    }

    #update() {
        const {phase, fraction, hasModel, opening, source} = this.chat;
        const {blank, composer, entry, heading, pages, turns} = this.#ui;

        if (phase === 'idle' && this.#turn)
            this.#abandon(this.#turn);
        else if (phase === 'reading')
            this.#turn?.showReading(fraction);

        const hasTurns = turns.get_first_child() !== null;
        if (opening)
            this.#showProgress(nameOf(opening));
        else if (source)
            pages.visible_child_name = hasTurns ? 'conversation' : 'blank';
        else
            pages.visible_child_name = 'welcome';

        blank.title = hasModel ? 'Ask Anything' : 'Stopped';
        blank.description = hasModel
            ? 'The conversation stays on this device. Replies can be wrong.'
            : 'Send a message to finish opening the model';
        heading.subtitle = source ? nameOf(source) : '';

        const couldType = composer.visible;
        composer.visible = source !== null && opening === null;
        if (composer.visible && !couldType)
            entry.grab_focus();
        this.#actions['new-chat'].enabled = hasTurns;
        this.#updateComposer();
    }

    #updateComposer() {
        const {entry, placeholder, sendButton, stopButton} = this.#ui;
        const isBusy = this.chat.phase !== 'idle';
        placeholder.visible = entry.buffer.text === '';
        sendButton.visible = !isBusy;
        stopButton.visible = isBusy;
        this.#actions.send.enabled = !isBusy && /\S/.test(entry.buffer.text);
        this.#actions.stop.enabled = isBusy;
    }

    /** @param {string} name */
    #showProgress(name) {
        const {phase, fraction, downloadSize} = this.chat;
        const {detail, pages, progress, progressBar} = this.#ui;
        const sizes = [Math.round(fraction * downloadSize), downloadSize];
        const hasSizes = phase === 'downloading' && downloadSize > 0;

        // The description of a status page is markup, so the name has a label of its own.
        progress.title = phase === 'downloading' ? 'Downloading Model' : 'Loading Model';
        detail.label = name;
        progressBar.fraction = fraction;
        progressBar.text = hasSizes
            ? sizes.map(size => GLib.format_size(size)).join(' of ')
            : `${Math.round(100 * fraction)}%`;
        pages.visible_child_name = 'progress';
    }

    /** @param {string} message */
    #showError(message) {
        // The title of a toast is markup, and has room for one line.
        const label = new Gtk.Label({
            label: message,
            tooltip_text: message,
            wrap: true,
            wrap_mode: Pango.WrapMode.WORD_CHAR,
            ellipsize: Pango.EllipsizeMode.END,
            lines: 4,
            max_width_chars: 60,
            xalign: 0,
            css_classes: ['error-toast'],
        });
        const toast = new Adw.Toast({custom_title: label, timeout: 10});
        this.#toast?.dismiss();
        this.#toast = toast;
        toast.connect('dismissed', () => {
            if (this.#toast === toast)
                this.#toast = null;
        });
        this.#ui.toasts.add_toast(toast);
    }

    #sendOnEnter() {
        const {entry} = this.#ui;
        const keys = new Gtk.EventControllerKey({propagation_phase: Gtk.PropagationPhase.CAPTURE});
        keys.connect('key-pressed', (_keys, key, _code, modifiers) => {
            const isEnter = [Gdk.KEY_Return, Gdk.KEY_KP_Enter, Gdk.KEY_ISO_Enter].includes(key);
            if (!isEnter || modifiers & Gdk.ModifierType.SHIFT_MASK)
                return Gdk.EVENT_PROPAGATE;

            // An input method may need the key to confirm a word.
            const event = keys.get_current_event();
            if (!(event && entry.im_context_filter_keypress(event)))
                this.#actions.send.activate(null);
            return Gdk.EVENT_STOP;
        });
        entry.add_controller(keys);
    }

    // A text view learns its height only after layout, and does not ask for another.
    #growEntryWithText() {
        const {entry} = this.#ui;
        entry.vadjustment.connect('notify::upper', () => afterLayout(() => entry.queue_resize()));
    }

    // Keeps the end of the conversation in view, unless the reader has scrolled up.
    #followReply() {
        const adjustment = this.#ui.scroller.vadjustment;
        const end = () => adjustment.upper - adjustment.page_size;
        let last = 0;
        adjustment.connect('value-changed', () => {
            if (adjustment.value >= end() - 1)
                this.#followsReply = true;
            else if (adjustment.value < last)
                this.#followsReply = false;
            last = adjustment.value;
        });
        adjustment.connect('changed', () => afterLayout(() => {
            if (this.#followsReply)
                adjustment.value = end();
        }));
    }
}
