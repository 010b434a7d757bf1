// What was said, as plain data. It needs no model, so it opens at once and outlives any model.

import {gettext as _} from 'gettext';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';

/**
 * @typedef {object} Message
 * @property {string} text
 * @property {import('./picture.js').Picture[]} pictures
 *
 * @typedef {object} Reply
 * @property {string} text
 * @property {string} reasoning
 * @property {string} fields GGML.ChatMessage:fields, once the reply is whole
 * @property {string} model its name
 * @property {number} speed in tokens a second, or 0
 * @property {string[]} notes such as “stopped”; widgets/turnView.js has the words for them
 *
 * @typedef {{message: Message, reply: Reply | null}} Turn Only the last can lack its reply.
 * @typedef {'idle' | 'waiting' | 'reading' | 'replying'} Phase
 */

const TITLE_LENGTH = 80;

/** @param {Message} message */
export const isBlank = message => !/\S/.test(message.text) && message.pictures.length === 0;

/** @returns {Message} */
export const blankMessage = () => ({text: '', pictures: []});

export class Conversation extends GObject.Object {
    static {
        const {READABLE} = GObject.ParamFlags;
        GObject.registerClass({
            GTypeName: 'ChatConversation',
            Properties: {
                title: GObject.ParamSpec.string('title', '', '', READABLE, ''),
                busy: GObject.ParamSpec.boolean('busy', '', '', READABLE, false),
            },
            Signals: {
                // There is something new to show.
                'changed': {},
                // There is something new to save, and whether that should happen at once.
                'edited': {param_types: [GObject.TYPE_BOOLEAN]},
                // A message that got no reply has gone back to the draft.
                'returned': {},
            },
        }, this);
    }

    id = GLib.uuid_string_random();
    /** The title that the user gave it, if any. */
    name = '';
    modified = Date.now();
    /** @type {Turn[]} */
    turns = [];
    draft = blankMessage();
    /** Whether a part of its file could not be read. */
    isDamaged = false;
    /** @type {string | null} The id of the conversation that this one branched from. */
    origin = null;

    /** @type {Phase} */
    phase = 'idle';
    /** How far the reading is, from 0 to 1. */
    fraction = 0;

    /** @type {Turn[]} What the last turn takes the place of, if it gets a reply. */
    #replaced = [];

    get title() {
        const message = this.turns[0]?.message;
        if (this.name)
            return this.name;
        if (!message)
            return this.isDamaged ? _('Damaged Chat') : _('New Chat');
        const start = message.text.slice(0, 4 * TITLE_LENGTH).replace(/\s+/g, ' ');
        return [...start].slice(0, TITLE_LENGTH).join('') || _('Picture');
    }

    get busy() {
        return this.phase !== 'idle';
    }

    get isEmpty() {
        return this.turns.length === 0 && isBlank(this.draft) && !this.isDamaged;
    }

    /** @param {string} name */
    rename(name) {
        this.name = name;
        this.notify('title');
        this.emit('edited', true);
    }

    /** @param {Message} draft */
    setDraft(draft) {
        this.draft = draft;
        this.emit('edited', false);
    }

    /** @param {number} nTurns how many the new conversation shares with this one */
    branch(nTurns) {
        const branch = new Conversation();
        branch.turns = this.turns.slice(0, nTurns);
        branch.origin = this.id;
        return branch;
    }

    /**
     * @param {Message} message
     * @param {boolean} replacesLast
     */
    startTurn(message, replacesLast) {
        this.#replaced = replacesLast ? this.turns.splice(-1) : [];
        this.turns.push({message, reply: null});
        this.modified = Date.now();
        this.report('waiting');
        if (!replacesLast)
            this.emit('edited', true);
    }

    /**
     * @param {Phase} phase
     * @param {number} fraction
     */
    report(phase, fraction = 0) {
        const isNew = phase !== this.phase;
        this.phase = phase;
        this.fraction = fraction;
        if (isNew) {
            this.notify('busy');
            this.notify('title');
        }
        this.emit('changed');
    }

    /** @param {Reply} reply to the last turn, as far as it has got */
    setReply(reply) {
        this.turns[this.turns.length - 1].reply = reply;
        this.report('replying');
        this.emit('edited', false);
    }

    /** A turn with no reply at all is undone, and its message is offered again. */
    endTurn() {
        const {message, reply} = this.turns[this.turns.length - 1];
        if (!reply) {
            this.turns.splice(-1, 1, ...this.#replaced);
            if (message !== this.#replaced[0]?.message)
                this.returnToDraft(message);
        }
        this.#replaced = [];
        this.report('idle');
        this.emit('edited', true);
    }

    /** @param {Message} message */
    returnToDraft({text, pictures}) {
        this.setDraft({
            text: [text, this.draft.text].filter(Boolean).join('\n'),
            pictures: [...pictures, ...this.draft.pictures],
        });
        this.emit('returned');
    }
}
