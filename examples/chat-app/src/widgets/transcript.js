import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import Gtk from 'gi://Gtk?version=4.0';

import {uriOf} from '../util.js';
import {afterLayout, removeChildren, templateChildren} from './helpers.js';
import {TurnView} from './turnView.js';

/** @import {Conversation} from '../conversation.js' */

/** So many are shown at first, so that a long conversation opens as fast as a short one. */
const TURNS_AT_ONCE = 12;
const REDRAW_INTERVAL_MS = 40;

const CHILDREN = {
    damage: Gtk.Widget,
    earlierButton: Gtk.Button,
    scroller: Gtk.ScrolledWindow,
    turns: Gtk.Box,
};

/** The turns of a conversation. */
export class Transcript extends Gtk.Box {
    static {
        GObject.registerClass({
            GTypeName: 'ChatTranscript',
            Template: uriOf('widgets/transcript.ui'),
            InternalChildren: Object.keys(CHILDREN),
        }, this);
    }

    #ui = templateChildren(this, CHILDREN);
    /** @type {Conversation | null} */
    #conversation = null;
    /** @type {TurnView[]} */
    #views = [];
    /** The index of the first view's turn. */
    #first = 0;
    #isUpdateDue = false;
    /** @type {number | null} The distance from the end that scrolling keeps, if any. */
    #anchor = 0;

    /** @param {Partial<Gtk.Box.ConstructorProps>} [properties] */
    constructor(properties) {
        super(properties);
        this.#ui.earlierButton.connect('clicked', () => this.#showEarlier());
        this.#keepAnchor();
    }

    /** @param {Conversation} conversation */
    setConversation(conversation) {
        this.#conversation = conversation;
        this.#views = [];
        this.#first = Math.max(0, conversation.turns.length - TURNS_AT_ONCE);
        removeChildren(this.#ui.turns);
        this.#update();
        this.scrollToEnd();
    }

    /** Tokens can come faster than anyone reads. */
    queueUpdate() {
        if (this.#isUpdateDue)
            return;
        this.#isUpdateDue = true;
        GLib.timeout_add(GLib.PRIORITY_DEFAULT_IDLE, REDRAW_INTERVAL_MS, () => {
            this.#isUpdateDue = false;
            this.#update();
            return GLib.SOURCE_REMOVE;
        });
    }

    scrollToEnd() {
        const adjustment = this.#ui.scroller.vadjustment;
        adjustment.value = adjustment.upper;
        this.#anchor = 0;
    }

    /** @param {number} nPages */
    scrollBy(nPages) {
        const adjustment = this.#ui.scroller.vadjustment;
        adjustment.value += nPages * adjustment.page_increment;
    }

    #update() {
        const conversation = /** @type {Conversation} */ (this.#conversation);
        const turns = conversation.turns.slice(this.#first);
        const nKept = this.#views.filter((view, i) => view.turn === turns[i]).length;
        for (const view of this.#views.splice(nKept))
            this.#ui.turns.remove(view);

        for (let i = nKept; i < turns.length; i++) {
            this.#views.push(new TurnView(turns[i], this.#first + i));
            this.#ui.turns.append(this.#views[i]);
        }
        for (const view of this.#views.slice(Math.max(0, nKept - 1)))
            view.update(conversation);

        this.#ui.damage.visible = conversation.isDamaged;
        this.#ui.earlierButton.visible = this.#first > 0;
    }

    #showEarlier() {
        const conversation = /** @type {Conversation} */ (this.#conversation);
        const {upper, page_size: page, value} = this.#ui.scroller.vadjustment;
        this.#anchor = upper - page - value;
        for (let n = Math.min(this.#first, TURNS_AT_ONCE); n > 0; n--) {
            const view = new TurnView(conversation.turns[--this.#first], this.#first);
            view.update(conversation);
            this.#views.unshift(view);
            this.#ui.turns.prepend(view);
        }
        this.#update();
    }

    // Keeps the end of a growing reply in view, unless the reader has scrolled up.
    #keepAnchor() {
        const adjustment = this.#ui.scroller.vadjustment;
        const end = () => adjustment.upper - adjustment.page_size;
        let last = 0;
        adjustment.connect('value-changed', () => {
            if (adjustment.value >= end() - 1)
                this.#anchor = 0;
            else if (adjustment.value < last || this.#anchor !== 0)
                this.#anchor = null;
            last = adjustment.value;
        });
        adjustment.connect('changed', () => afterLayout(() => {
            if (this.#anchor !== null)
                adjustment.value = end() - this.#anchor;
        }));
    }
}
