import {gettext as _} from 'gettext';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import Gtk from 'gi://Gtk?version=4.0';

import {format, formatPercent, uriOf} from '../util.js';
import {templateChildren} from './helpers.js';
import {MarkdownView} from './markdownView.js';
import {newThumbnail} from './thumbnail.js';

/** @import {Conversation} from '../conversation.js' */

const PICTURE_SIZE = 220;

const NOTES = new Map([
    ['stopped', _('Stopped')],
    ['too-long', _('Too long to finish')],
    ['repetition', _('Stopped because it kept repeating itself')],
    ['forgot', _('Earlier messages were forgotten to make room')],
    ['lacks-pictures', _('The model did not see every picture')],
]);

const CHILDREN = {
    answer: MarkdownView,
    buttons: Gtk.Widget,
    copyButton: Gtk.Button,
    editButton: Gtk.Button,
    message: Gtk.Label,
    notes: Gtk.Label,
    pictures: Gtk.Box,
    reasoning: MarkdownView,
    regenerateButton: Gtk.Button,
    thinking: Gtk.Expander,
};

/**
 * @param {import('../conversation.js').Reply | null} reply
 * @param {Conversation['phase']} phase
 * @param {number} fraction
 */
function describe(reply, phase, fraction) {
    if (phase === 'waiting')
        return [_('Waiting for the model…')];
    if (!reply)
        return [fraction > 0 ? format(_('Reading… %s'), formatPercent(fraction)) : _('Reading…')];

    const rate = reply.speed.toLocaleString([], {maximumSignificantDigits: 3});
    const facts = [reply.model, reply.speed > 0 && format(_('%s tokens/s'), rate)];
    if (phase !== 'idle')
        return facts;
    const isEmpty = !reply.text && reply.notes.length === 0;
    return [...facts, isEmpty && _('No reply'), ...reply.notes.map(note => NOTES.get(note))];
}

/** A message and its reply. */
export class TurnView extends Gtk.Box {
    static {
        GObject.registerClass({
            GTypeName: 'ChatTurnView',
            Template: uriOf('widgets/turnView.ui'),
            InternalChildren: Object.keys(CHILDREN),
        }, this);
    }

    #ui = templateChildren(this, CHILDREN);

    /**
     * @param {import('../conversation.js').Turn} turn
     * @param {number} index in its conversation
     */
    constructor(turn, index) {
        super();
        this.turn = turn;

        const {text, pictures} = turn.message;
        this.#ui.message.label = text;
        this.#ui.message.visible = text !== '';
        this.#ui.pictures.visible = pictures.length > 0;
        for (const picture of pictures)
            this.#ui.pictures.append(newThumbnail(picture, PICTURE_SIZE));

        // A handler that knew this view would keep it alive. An action needs none.
        for (const button of [this.#ui.copyButton, this.#ui.editButton])
            button.action_target = GLib.Variant.new_uint32(index);
    }

    /** @param {Conversation} conversation */
    update(conversation) {
        const {answer, buttons, copyButton, notes, reasoning, thinking} = this.#ui;
        const {reply} = this.turn;
        const isLast = this.turn === conversation.turns.at(-1);
        const phase = isLast ? conversation.phase : 'idle';

        thinking.visible = Boolean(reply?.reasoning);
        thinking.label = phase === 'replying' && !reply?.text ? _('Thinking…') : _('Reasoning');
        reasoning.setMarkdown(reply?.reasoning ?? '');
        answer.visible = Boolean(reply?.text);
        answer.setMarkdown(reply?.text ?? '');

        notes.label = describe(reply, phase, conversation.fraction).filter(Boolean).join(' · ');
        buttons.visible = phase === 'idle';
        copyButton.visible = answer.visible;
        this.#ui.regenerateButton.visible = isLast;
    }
}
