import Adw from 'gi://Adw?version=1';
import {gettext as _} from 'gettext';
import Gdk from 'gi://Gdk?version=4.0';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import Gtk from 'gi://Gtk?version=4.0';

import {SPEECH_MODEL} from '../catalog.js';
import {blankMessage, Conversation, isBlank} from '../conversation.js';
import {format, uriOf} from '../util.js';
import {Composer} from './composer.js';
import {choosePictures, confirm} from './dialogs.js';
import {addActions, templateChildren} from './helpers.js';
import {Toasts} from './toasts.js';
import {Transcript} from './transcript.js';

/** @import Gio from 'gi://Gio' */
/** @import {Window} from './window.js' */

const CHILDREN = {
    composer: Composer,
    pages: Gtk.Stack,
    toasts: Adw.ToastOverlay,
    transcript: Transcript,
};

/** One conversation, and all that the user can do in it. */
export class ChatView extends Gtk.Box {
    static {
        GObject.registerClass({
            GTypeName: 'ChatView',
            Template: uriOf('widgets/chatView.ui'),
            InternalChildren: Object.keys(CHILDREN),
        }, this);
    }

    conversation = new Conversation();

    #ui = templateChildren(this, CHILDREN);
    toasts = new Toasts(this.#ui.toasts);

    /** @type {Record<string, Gio.SimpleAction>} */
    #actions = {};
    /** @type {number[]} */
    #handlers = [];
    /** @type {number | null} The turn whose message is in the composer, in place of the draft. */
    #editing = null;
    #hasWarmedUp = false;

    get #window() {
        return /** @type {Window} */ (this.get_root());
    }

    /** Once the view is in its window. */
    start() {
        const {composer} = this.#ui;
        const lastIndex = () => this.conversation.turns.length - 1;
        this.#actions = addActions(this.#window, {
            'attach': async () => composer.attach(await choosePictures(this.#window)),
            'cancel-edit': () => this.#showDraft(),
            'copy': text => this.#copy(text),
            'copy-last': () => this.#copyReply(lastIndex()),
            'copy-reply': index => this.#copyReply(index),
            'detach': index => composer.detach(index),
            'dictate': () => this.#dictate(),
            'edit': index => this.#edit(index),
            'edit-last': () => this.#edit(lastIndex()),
            'regenerate': () => this.#ask(this.conversation.turns[lastIndex()].message, true),
            'scroll': nPages => this.#ui.transcript.scrollBy(nPages),
            'send': () => this.#send(),
            'stop': () => this.#stop(),
        }, {'copy': 's', 'copy-reply': 'u', 'detach': 'u', 'edit': 'u', 'scroll': 'i'});

        composer.connect('changed', () => this.#onComposerChanged());
        composer.connect('failed', (_composer, problem) => this.toasts.showProblem(problem));
        composer.dictation.connect('changed', () => this.#update());
        this.#window.model.connect('changed', () => this.#update());
        this.#window.model.connect('chosen', () => {
            this.toasts.dismissProblem();
            this.focusEntry();
        });

        // In the capture phase, or else the entry would take a file for its name.
        const drop = new Gtk.DropTarget(
            {actions: Gdk.DragAction.COPY, propagation_phase: Gtk.PropagationPhase.CAPTURE});
        drop.set_gtypes([Gdk.FileList.$gtype, Gdk.Texture.$gtype]);
        drop.connect('drop', (_drop, /** @type {any} */ value) => {
            composer.attach(value);
            return true;
        });
        this.add_controller(drop);
    }

    /** @param {Conversation} conversation */
    setConversation(conversation) {
        this.keepEdit();
        this.#handlers.forEach(handler => this.conversation.disconnect(handler));
        this.conversation = conversation;
        this.#handlers = [
            conversation.connect('changed', () => {
                this.#ui.transcript.queueUpdate();
                this.#update();
            }),
            conversation.connect('returned', () => this.#showDraft()),
        ];
        this.#ui.transcript.setConversation(conversation);
        this.#showDraft();
    }

    focusEntry() {
        this.#ui.composer.focusEntry();
    }

    stopDictating() {
        this.#ui.composer.dictation.stop();
    }

    /** An edit that is neither sent nor cancelled joins the draft. */
    keepEdit() {
        if (this.#editing === null)
            return;
        const original = this.conversation.turns[this.#editing].message;
        const {message} = this.#ui.composer;
        if (JSON.stringify(message) !== JSON.stringify(original))
            this.conversation.returnToDraft(message);
    }

    #showDraft() {
        this.#editing = null;
        this.#ui.composer.setMessage(this.conversation.draft, false);
        this.#update();
    }

    #onComposerChanged() {
        if (this.#editing === null)
            this.conversation.setDraft(this.#ui.composer.message);
        this.#update();

        // The model loads while the first message is typed. Merely reading old chats needs none.
        if (!this.#hasWarmedUp && !this.#window.model.opening)
            this.#window.model.load();
        this.#hasWarmedUp = true;
    }

    #send() {
        const {text, pictures} = this.#ui.composer.message;
        const index = this.#editing;
        if (!this.#window.model.source) {
            this.activate_action('win.models', null);
            return;
        }

        const isLast = index === this.conversation.turns.length - 1;
        this.#editing = null;
        if (index === null)
            this.conversation.setDraft(blankMessage());
        else if (!isLast)
            this.#window.showNew(this.conversation.branch(index));
        this.#showDraft();
        this.#ask({text: text.trim(), pictures}, isLast);
        if (index !== null && !isLast)
            this.toasts.show(_('This is a new chat. The old one stays as it was.'));
    }

    /**
     * @param {import('../conversation.js').Message} message
     * @param {boolean} replacesLast
     */
    #ask(message, replacesLast) {
        this.toasts.dismissProblem();
        this.conversation.startTurn(message, replacesLast);
        this.#window.replier.answer(this.conversation);
        this.#ui.transcript.scrollToEnd();
        this.focusEntry();
    }

    /** @param {number} index */
    #edit(index) {
        if (index === this.#editing)
            return;
        this.keepEdit();
        this.#editing = index;
        this.#ui.composer.setMessage(this.conversation.turns[index].message, true);
        this.#update();
        this.focusEntry();
    }

    /** Ends one thing at a time, the nearest first. */
    #stop() {
        const {model, replier} = this.#window;
        const {dictation} = this.#ui.composer;
        const {phase} = this.conversation;
        if (dictation.phase !== 'idle') {
            dictation.stop();
        } else if (this.#editing !== null) {
            this.#showDraft();
        } else {
            replier.stop(this.conversation);
            if (phase === 'idle' || phase === 'waiting')
                model.stop();
        }
    }

    #dictate() {
        const {dictation} = this.#ui.composer;
        this.focusEntry();
        if (dictation.phase !== 'idle') {
            dictation.finish();
            return;
        }
        this.toasts.dismissProblem();
        dictation.start(() => confirm(this.#window, {
            heading: _('Download a Speech Model?'),
            body: format(_('Dictation needs a model of %s. What you say stays on this device.'),
                GLib.format_size(SPEECH_MODEL.size)),
            accept: _('_Download'),
        }));
    }

    /** @param {number} index */
    #copyReply(index) {
        this.#copy(this.conversation.turns[index].reply?.text ?? '');
    }

    /** @param {string} text */
    #copy(text) {
        this.get_clipboard().set(text);
        this.toasts.show(_('Copied'));
    }

    #update() {
        const {composer, pages} = this.#ui;
        const {busy, isDamaged, turns} = this.conversation;
        const {model} = this.#window;
        const isDictating = composer.dictation.phase !== 'idle';
        const isEditing = this.#editing !== null;

        if (turns.length > 0 || isDamaged)
            pages.visible_child_name = 'transcript';
        else
            pages.visible_child_name = model.source ? 'blank' : 'welcome';
        composer.setBusy(busy);

        const canRevise = !busy && turns.length > 0;
        for (const [name, isEnabled] of Object.entries({
            'copy-last': canRevise,
            'edit': canRevise,
            'edit-last': canRevise,
            'regenerate': canRevise && !isEditing && model.source !== null,
            'send': !busy && !isDictating && !isBlank(composer.message),
            'stop': busy || isDictating || isEditing || model.phase !== 'idle',
        }))
            this.#actions[name].enabled = isEnabled;
    }
}
