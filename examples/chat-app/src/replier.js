// Has the model answer conversations, several at once if need be. stop() ends a reply at once:
// whatever was cancelled winds down unseen, so the next one need not wait.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';

import {toChatMessages} from './chatMessages.js';
import GGML from './ggml.js';
import {Problem} from './problem.js';
import {Sessions} from './sessions.js';
import {holdApp} from './util.js';

/** @import {Conversation, Reply} from './conversation.js' */

const ENDINGS = new Map([
    [GGML.FinishReason.CONTEXT_FULL, 'too-long'],
    [GGML.FinishReason.MAX_TOKENS, 'too-long'],
    [GGML.FinishReason.REPETITION, 'repetition'],
]);

/** After these, the model has to be loaded again. */
const FATAL_ERRORS = [GGML.Error.DEVICE_LOST, GGML.Error.FILE_CHANGED];

export class Replier extends GObject.Object {
    static {
        GObject.registerClass({
            GTypeName: 'ChatReplier',
            Signals: {'failed': {param_types: [GObject.TYPE_JSOBJECT]}},
        }, this);
    }

    sessions = new Sessions();

    #model;
    /** @type {Map<Conversation, Gio.Cancellable>} */
    #running = new Map();

    /** @param {import('./currentModel.js').CurrentModel} model */
    constructor(model) {
        super();
        this.#model = model;
        model.connect('unloaded', () => this.sessions.releaseAll());
    }

    /** @param {Conversation} conversation in which a turn has been started */
    async answer(conversation) {
        const cancellable = new Gio.Cancellable();
        this.#running.set(conversation, cancellable);
        try {
            await holdApp(() => this.#answer(conversation, cancellable));
        } catch (error) {
            if (!cancellable.is_cancelled())
                this.emit('failed', Problem.from(error, 'reply'));
            if (error instanceof GGML.Error && FATAL_ERRORS.some(code => code === error.code))
                this.#model.unload();
        }
        if (!cancellable.is_cancelled())
            this.stop(conversation);
    }

    /** @param {Conversation} conversation */
    stop(conversation) {
        this.#running.get(conversation)?.cancel();
        if (this.#running.delete(conversation))
            conversation.endTurn();
    }

    stopAll() {
        for (const conversation of this.#running.keys())
            this.stop(conversation);
    }

    /**
     * @param {Conversation} conversation
     * @param {Gio.Cancellable} cancellable
     */
    async #answer(conversation, cancellable) {
        const model = await this.#model.load();
        if (!model || cancellable.is_cancelled())
            return;
        const name = this.#model.source?.name ?? '';

        conversation.report('reading');
        const session = await this.sessions.open(conversation, model, cancellable);
        const {messages, lacksPictures} = await toChatMessages(conversation, session, cancellable);
        cancellable.set_error_if_cancelled();

        // The session reads only what differs from its cache. So this one call is all that
        // sending, editing and regenerating need.
        session.set_messages(messages);

        // It counts as stopped until it ends, which is also right after a crash.
        const notes = ['stopped'];
        const reply = {text: '', reasoning: '', fields: '', model: name, speed: 0, notes};
        const whole = await this.#stream(session, conversation, reply, cancellable);
        if (!whole || cancellable.is_cancelled())
            return;

        reply.fields = session.get_messages().at(-1)?.fields ?? '';
        reply.speed = whole.generate_seconds && whole.n_generated_tokens / whole.generate_seconds;
        reply.notes = [
            ENDINGS.get(whole.finish_reason) ?? '',
            whole.n_dropped_turns > 0 ? 'forgot' : '',
            lacksPictures ? 'lacks-pictures' : '',
        ].filter(Boolean);
        conversation.setReply(reply);
    }

    /**
     * @param {GGML.Session} session
     * @param {Conversation} conversation
     * @param {Reply} reply to fill
     * @param {Gio.Cancellable} cancellable
     */
    async #stream(session, conversation, reply, cancellable) {
        let [start, nChunks] = [0, 0];
        /** @type {(part: 'text' | 'reasoning', chunk: string) => void} */
        const add = (part, chunk) => {
            // A chunk is nearly always one token. The exact speed comes at the end.
            const now = GLib.get_monotonic_time() / 1e6;
            start ||= now;
            reply.speed = now > start ? nChunks / (now - start) : 0;
            nChunks++;
            reply[part] += chunk;
            conversation.setReply(reply);
        };

        const handlers = [
            session.connect('progress', (_session, fraction) => {
                if (!cancellable.is_cancelled() && nChunks === 0)
                    conversation.report('reading', fraction);
            }),
            session.connect('reasoning-chunk', (_session, chunk) => {
                if (!cancellable.is_cancelled())
                    add('reasoning', chunk);
            }),
        ];
        const stream = session.stream(null, null, cancellable);
        try {
            for await (const chunk of stream)
                add('text', chunk);
        } finally {
            handlers.forEach(handler => session.disconnect(handler));
        }
        return stream.reply;
    }
}
