import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import Gtk from 'gi://Gtk?version=4.0';

import GGML from './ggml.js';
import {uriOf} from './util.js';

const ENDINGS = new Map([
    [GGML.FinishReason.CONTEXT_FULL, 'Too long to finish'],
    [GGML.FinishReason.MAX_TOKENS, 'Too long to finish'],
    [GGML.FinishReason.REPETITION, 'Stopped because it kept repeating itself'],
]);

/** A message and its reply. Its labels do not use markup, so any text is safe in them. */
export class Turn extends Gtk.Box {
    static {
        GObject.registerClass({
            GTypeName: 'ChatTurn',
            Template: uriOf('turn.ui'),
            InternalChildren: ['message', 'thinking', 'reasoning', 'reply', 'notes'],
        }, this);
    }

    #texts = {reasoning: '', reply: ''};
    #nChunks = 0;
    #firstChunkTime = 0;
    #speed = '';

    /** @param {string} message */
    constructor(message) {
        super();
        this.message = message;
        this.#label('message').label = message;
        this.showReading(0);
    }

    get hasReply() {
        return this.#nChunks > 0;
    }

    /** @param {number} fraction */
    showReading(fraction) {
        this.#showNotes(fraction > 0 ? `Reading… ${Math.round(100 * fraction)}%` : 'Reading…');
    }

    /**
     * @param {string} chunk
     * @param {boolean} isReasoning
     */
    addChunk(chunk, isReasoning) {
        const part = isReasoning ? 'reasoning' : 'reply';
        this.#texts[part] += chunk;
        this.#label(part).label = this.#texts[part].trim();
        const shown = this.get_template_child(Turn.$gtype, isReasoning ? 'thinking' : 'reply');
        /** @type {Gtk.Widget} */ (shown).visible = true;

        // A chunk is nearly always one token. The exact figure comes with the reply.
        const now = GLib.get_monotonic_time() / 1e6;
        this.#firstChunkTime ||= now;
        this.#setSpeed(this.#nChunks++, now - this.#firstChunkTime);
        this.#showNotes(this.#speed);
    }

    /**
     * @param {GGML.Reply} reply
     * @param {boolean} forgot whether old turns were dropped to make room
     */
    finish(reply, forgot) {
        this.#setSpeed(reply.n_generated_tokens, reply.generate_seconds);
        this.#showNotes(
            this.hasReply ? this.#speed : 'No reply',
            ENDINGS.get(reply.finish_reason) ?? '',
            forgot ? 'Earlier messages were forgotten to make room' : '');
    }

    showStopped() {
        this.#showNotes(this.#speed, 'Stopped');
    }

    /**
     * @param {number} nTokens
     * @param {number} seconds
     */
    #setSpeed(nTokens, seconds) {
        if (nTokens > 0 && seconds > 0) {
            const rate = (nTokens / seconds).toLocaleString([], {maximumSignificantDigits: 3});
            this.#speed = `${rate} tokens/s`;
        }
    }

    /** @param {string[]} notes */
    #showNotes(...notes) {
        this.#label('notes').label = notes.filter(Boolean).join(' · ');
    }

    /** @param {string} id */
    #label(id) {
        return /** @type {Gtk.Label} */ (this.get_template_child(Turn.$gtype, id));
    }
}
