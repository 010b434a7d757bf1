// A GGML.Session for each conversation in use. One that is put aside is saved with its cache, so
// that the model need not read it again. Such a file only saves time: nothing is lost without it.

import GLib from 'gi://GLib';

import {listFolder, makeFolder, SESSIONS} from './files.js';
import GGML from './ggml.js';
import {holdApp} from './util.js';

/** @import Gio from 'gi://Gio' */
/** @import {Conversation} from './conversation.js' */

const MAX_BYTES_ON_DISK = 2e9;

/** @param {string} id */
const fileOf = id => SESSIONS.get_child(`${id}.gguf`);

function removeOldest() {
    /** @param {Gio.FileInfo} info */
    const timeOf = info => info.get_attribute_uint64('time::modified');
    let total = 0;
    listFolder(SESSIONS).sort((a, b) => timeOf(b) - timeOf(a)).forEach((info, index) => {
        total += info.get_size();
        if (index > 0 && total > MAX_BYTES_ON_DISK)
            SESSIONS.get_child(info.get_name()).delete(null);
    });
}

export class Sessions {
    /** @type {Map<Conversation, GGML.Session>} */
    #open = new Map();
    /** @type {Promise<unknown>} Ends when the files are up to date. */
    #writing = Promise.resolve();

    /**
     * @param {Conversation} conversation
     * @param {GGML.LanguageModel} model
     * @param {Gio.Cancellable} cancellable
     */
    async open(conversation, model, cancellable) {
        const known = this.#open.get(conversation);
        if (known?.model === model)
            return known;
        known?.release();

        await this.#writing;
        const {id, origin} = conversation;
        const file = fileOf(origin && !fileOf(id).query_exists(null) ? origin : id);
        const session = await GGML.Session.load_async(model, file, cancellable)
            .catch(() => new GGML.Session({model, drop_old_turns: true}));
        if (cancellable.is_cancelled())
            session.release();
        cancellable.set_error_if_cancelled();
        this.#open.set(conversation, session);
        return session;
    }

    /** @param {Conversation | null} shown which stays open, like any that is being answered */
    putAsideAllBut(shown) {
        for (const [conversation, session] of this.#open) {
            if (conversation === shown || conversation.busy)
                continue;
            this.#open.delete(conversation);
            this.#write(async () => {
                try {
                    if (conversation.turns.length === 0)
                        return;
                    makeFolder(SESSIONS);
                    await session.save_async(fileOf(conversation.id));
                    removeOldest();
                } finally {
                    session.release();
                }
            });
        }
    }

    /** For when the model goes, whose weights the sessions would keep. */
    releaseAll() {
        this.#open.forEach(session => session.release());
        this.#open.clear();
    }

    /** @param {Conversation} conversation */
    erase(conversation) {
        this.#open.get(conversation)?.release();
        this.#open.delete(conversation);
        this.#write(() => fileOf(conversation.id).delete(null));
    }

    /** @param {() => unknown} change */
    #write(change) {
        const earlier = this.#writing;
        this.#writing = holdApp(() => earlier.then(change).catch(error => {
            if (!(error instanceof GLib.Error))
                logError(error);
        }));
    }
}
