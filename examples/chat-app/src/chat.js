// The model and the conversation, with no widgets. One thing happens at a time, and stop() ends it
// at once: whatever was cancelled winds down unseen, so the next thing need not wait.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';

import GGML from './ggml.js';

/** @typedef {'idle' | 'downloading' | 'loading' | 'reading' | 'replying'} Phase */
/** @typedef {Gio.File | string} Source a file or folder, or the name of a repository */

/** @param {Source} source */
export function nameOf(source) {
    if (typeof source === 'string')
        return source.split('/').at(-1) ?? source;
    return GLib.filename_display_basename(source.get_parse_name());
}

export class Chat extends GObject.Object {
    static {
        GObject.registerClass({
            GTypeName: 'Chat',
            Signals: {'changed': {}, 'failed': {param_types: [GObject.TYPE_STRING]}},
        }, this);
    }

    /** @type {Phase} */
    phase = 'idle';
    /** How far the phase is, from 0 to 1. */
    fraction = 0;
    downloadSize = 0;
    /** @type {Source | null} The model in use, or else one whose opening was stopped. */
    source = null;
    /** @type {Source | null} */
    opening = null;

    /** @type {GGML.Session | null} */
    #session = null;
    #nDroppedTurns = 0;
    #cancellable = new Gio.Cancellable();

    get hasModel() {
        return this.#session !== null;
    }

    stop() {
        this.#cancellable.cancel();
        this.#cancellable = new Gio.Cancellable();
        this.opening = null;
        this.#report('idle');
    }

    /**
     * The model in use stays until the new one is ready.
     *
     * @param {Source} source
     * @returns {Promise<boolean>} whether it is ready
     */
    open(source) {
        return this.#run(async cancellable => {
            this.opening = source;
            if (!this.#session)
                this.source = source;
            try {
                const file = typeof source === 'string'
                    ? await this.#download(source, cancellable) : source;
                cancellable.set_error_if_cancelled();
                const model = await this.#load(file, cancellable);
                cancellable.set_error_if_cancelled();

                this.#session?.model.release();
                this.#startSession(model);
                this.source = source;
            } catch (error) {
                if (!cancellable.is_cancelled() && !this.#session)
                    this.source = null;
                throw error;
            }
        });
    }

    clear() {
        this.stop();
        if (this.#session)
            this.#startSession(this.#session.model);
    }

    /**
     * @param {string} message
     * @param {(chunk: string, isReasoning: boolean) => void} onChunk
     * @param {(reply: GGML.Reply, forgot: boolean) => void} onEnd unless it fails or is stopped
     */
    send(message, onChunk, onEnd) {
        return this.#run(async cancellable => {
            const session = /** @type {GGML.Session} */ (this.#session);
            const nDropped = this.#nDroppedTurns;
            this.#report('reading');
            const handler = session.connect('progress', (_, fraction) => {
                if (!cancellable.is_cancelled() && this.phase === 'reading')
                    this.#report('reading', fraction);
            });

            /** @type {typeof onChunk} */
            const receive = (chunk, isReasoning) => {
                if (this.phase === 'reading')
                    this.#report('replying');
                onChunk(chunk, isReasoning);
            };
            const thinker = session.connect('reasoning-chunk', (_, chunk) => {
                if (!cancellable.is_cancelled())
                    receive(chunk, true);
            });

            const stream = session.stream(message, null, cancellable);
            try {
                for await (const chunk of stream)
                    receive(chunk, false);
            } finally {
                session.disconnect(handler);
                session.disconnect(thinker);
            }
            if (stream.reply && !cancellable.is_cancelled()) {
                this.#nDroppedTurns = stream.reply.n_dropped_turns;
                onEnd(stream.reply, this.#nDroppedTurns > nDropped);
            }
        });
    }

    /** @param {GGML.LanguageModel} model */
    #startSession(model) {
        this.#session?.release();
        this.#session = new GGML.Session({model, drop_old_turns: true});
        this.#nDroppedTurns = 0;
    }

    /**
     * @param {string} name as in “owner/model” or “owner/model/file.gguf”
     * @param {Gio.Cancellable} cancellable
     */
    #download(name, cancellable) {
        const parts = name.split('/');
        const download = GGML.Download.new(parts.slice(0, 2).join('/'));
        if (parts.length > 2)
            download.file_name = parts.slice(2).join('/');
        download.connect('progress', (_, done, total) => {
            this.downloadSize = total;
            this.#report('downloading', total > 0 ? done / total : 0);
        });

        this.downloadSize = 0;
        this.#report('downloading');
        return download.fetch_async(cancellable);
    }

    /**
     * @param {Gio.File} file
     * @param {Gio.Cancellable} cancellable
     */
    #load(file, cancellable) {
        const loader = new GGML.ModelLoader({file});
        loader.connect('progress', (_, fraction) => this.#report('loading', fraction));
        this.#report('loading');
        return loader.load_language_model_async(cancellable);
    }

    /** @param {(cancellable: Gio.Cancellable) => Promise<void>} work */
    async #run(work) {
        if (this.phase !== 'idle')
            this.stop();
        const cancellable = this.#cancellable;

        // If the window closes, the app ends only after the work has.
        const application = Gio.Application.get_default();
        application?.hold();
        try {
            await work(cancellable);
            return !cancellable.is_cancelled();
        } catch (error) {
            if (!cancellable.is_cancelled())
                this.emit('failed', describe(error));
            return false;
        } finally {
            if (!cancellable.is_cancelled())
                this.stop();
            application?.release();
        }
    }

    /**
     * @param {Phase} phase
     * @param {number} fraction
     */
    #report(phase, fraction = 0) {
        this.phase = phase;
        this.fraction = fraction;
        this.emit('changed');
    }
}

/** @param {unknown} error */
function describe(error) {
    if (error instanceof GGML.Error && error.code === GGML.Error.CONTEXT_FULL)
        return 'The message is too long for this model';
    return /** @type {Error} */ (error).message;
}
