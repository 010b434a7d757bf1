// The list of conversations, and when each is saved.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';

import {Conversation} from './conversation.js';
import {Problem} from './problem.js';
import * as storage from './storage.js';

/** The most that a crash can cost of a reply or a draft, and the pause between tries to save. */
const SAVE_INTERVAL_MS = 1500;

/** @type {(a: any, b: any) => number} */
const compare = (a, b) => Math.sign(b.modified - a.modified);

export class History extends GObject.Object {
    static {
        GObject.registerClass({GTypeName: 'ChatHistory', Signals: {'problem-changed': {}}}, this);
    }

    /** All that are not empty, the latest first. */
    list = new Gio.ListStore({item_type: Conversation.$gtype});
    /** @type {Problem | null} Why some are not saved. They stay in memory meanwhile. */
    problem = null;

    /** @type {Set<Conversation>} */
    #unsaved = new Set();
    /** @type {Map<Conversation, number>} the handlers of “edited” */
    #handlers = new Map();
    #timeout = 0;

    constructor() {
        super();
        try {
            for (const conversation of storage.readAll())
                this.add(conversation);
        } catch (error) {
            logError(/** @type {Error} */ (error), 'Could not list the conversations');
        }
    }

    /** @param {string} id */
    find(id) {
        return [...this.#handlers.keys()].find(conversation => conversation.id === id);
    }

    /** @param {Conversation} conversation to save from now on, and to list once it is not empty */
    add(conversation) {
        this.#handlers.set(conversation, conversation.connect('edited', (_source, isUrgent) => {
            this.#place(conversation);
            this.#unsaved.add(conversation);
            if (isUrgent)
                this.save();
            else
                this.#saveSoon();
        }));
        this.#place(conversation);
        return conversation;
    }

    /** @param {Conversation} conversation which add() brings back, until it is erased */
    hide(conversation) {
        conversation.disconnect(/** @type {number} */ (this.#handlers.get(conversation)));
        this.#handlers.delete(conversation);
        const [isListed, position] = this.list.find(conversation);
        if (isListed)
            this.list.remove(position);
    }

    /** @param {Conversation} conversation a hidden one */
    erase(conversation) {
        this.#unsaved.delete(conversation);
        storage.erase(conversation);
        this.save();
    }

    /** @returns {boolean} whether everything is saved */
    save() {
        this.#cancelTimeout();
        const hadProblem = this.problem !== null;
        this.problem = null;
        for (const conversation of this.#unsaved) {
            try {
                storage.write(conversation);
                this.#unsaved.delete(conversation);
            } catch (error) {
                this.problem = Problem.from(error, 'save');
                this.#saveSoon();
            }
        }
        if (hadProblem || this.problem)
            this.emit('problem-changed');
        return !this.problem;
    }

    close() {
        try {
            if (this.save())
                storage.erasePicturesOutOfUse();
        } catch (error) {
            logError(/** @type {Error} */ (error), 'Could not tidy the pictures');
        }
        this.#cancelTimeout();
    }

    /** @param {Conversation} conversation */
    #place(conversation) {
        const [isListed, position] = this.list.find(conversation);
        const above = isListed && position > 0 ? this.list.get_item(position - 1) : null;
        const hasRisen = above !== null && compare(above, conversation) > 0;
        if (isListed && (conversation.isEmpty || hasRisen))
            this.list.remove(position);
        if (!conversation.isEmpty && (!isListed || hasRisen))
            this.list.insert_sorted(conversation, compare);
    }

    #saveSoon() {
        this.#timeout ||= GLib.timeout_add(GLib.PRIORITY_DEFAULT, SAVE_INTERVAL_MS, () => {
            this.#timeout = 0;
            this.save();
            return GLib.SOURCE_REMOVE;
        });
    }

    #cancelTimeout() {
        if (this.#timeout)
            GLib.source_remove(this.#timeout);
        this.#timeout = 0;
    }
}
