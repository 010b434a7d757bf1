// A conversation as the library takes it.

import {gettext as _} from 'gettext';

import GGML from './ggml.js';
import {Problem} from './problem.js';

/** @import Gio from 'gi://Gio' */
/** @import {Conversation, Message, Reply} from './conversation.js' */

/** @type {WeakMap<GGML.Session, Map<Message, GGML.ChatMessage>>} So pictures are decoded once. */
const converted = new WeakMap();

/**
 * @param {Message} message
 * @param {boolean} hasVision
 * @param {Gio.Cancellable} cancellable
 */
async function fromMessage({text, pictures}, hasVision, cancellable) {
    const outcomes = await Promise.allSettled(
        hasVision ? pictures.map(picture => picture.makeTensor(cancellable)) : []);
    cancellable.set_error_if_cancelled();
    const images = outcomes.flatMap(each => each.status === 'fulfilled' ? [each.value] : []);
    return GGML.ChatMessage.new_with_images('user', text, images);
}

/** @param {Reply} reply */
function fromReply({text, reasoning, fields}) {
    if (!fields && reasoning)
        fields = JSON.stringify({reasoning_content: reasoning});
    return new GGML.ChatMessage({role: 'assistant', content: text, ...fields ? {fields} : {}});
}

/**
 * Earlier pictures are left out if they are gone or the model cannot see, so that a conversation
 * can always go on.
 *
 * @param {Conversation} conversation
 * @param {GGML.Session} session
 * @param {Gio.Cancellable} cancellable
 */
export async function toChatMessages({turns}, session, cancellable) {
    const {hasVision} = session.model;
    if (!hasVision && turns.at(-1)?.message.pictures.length)
        throw new Problem(_('This model cannot see pictures. Choose one that can.'));

    const known = converted.get(session) ?? new Map();
    converted.set(session, known);

    const messages = [];
    let lacksPictures = false;
    for (const {message, reply} of [...turns]) {
        if (!known.has(message))
            known.set(message, await fromMessage(message, hasVision, cancellable));
        const chatMessage = known.get(message);
        lacksPictures ||= chatMessage.get_images().length < message.pictures.length;
        messages.push(chatMessage, ...reply ? [fromReply(reply)] : []);
    }
    return {messages, lacksPictures};
}
