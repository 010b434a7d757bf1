// The model that the user chose: downloading it, loading it and remembering it. stop() moves on at
// once, and whatever was cancelled winds down unseen.

import {gettext as _} from 'gettext';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';

import GGML from './ggml.js';
import {Problem} from './problem.js';
import {holdApp} from './util.js';

/** @import {Source} from './catalog.js' */

const MAX_RECENT = 8;

export class CurrentModel extends GObject.Object {
    static {
        GObject.registerClass({
            GTypeName: 'ChatCurrentModel',
            Signals: {
                'changed': {},
                'chosen': {},
                'failed': {param_types: [GObject.TYPE_JSOBJECT]},
                'unloaded': {},
            },
        }, this);
    }

    /** @type {'idle' | 'downloading' | 'loading'} */
    phase = 'idle';
    /** How far the phase is, from 0 to 1. */
    fraction = 0;
    downloadSize = 0;
    /** @type {Source | null} What is being opened, or else was until that was stopped. */
    opening = null;
    /** @type {GGML.LanguageModel | null} */
    loaded = null;

    #settings;
    #cancellable = new Gio.Cancellable();
    #job = Promise.resolve();

    /** @param {Gio.Settings} settings */
    constructor(settings) {
        super();
        this.#settings = settings;
        settings.connect('changed::use-gpu', () => {
            if (this.phase === 'loading' && this.opening)
                this.choose(this.opening);
            else
                this.unload();
        });
    }

    /** The models that have been used, the latest first. */
    get recent() {
        const pairs = /** @type {string[][]} */ (this.#settings.get_value('models').deepUnpack());
        return pairs.map(([name, uri]) => ({name, file: Gio.File.new_for_uri(uri)}));
    }

    /** @returns {Source | null} what answers the next message */
    get source() {
        return this.recent.at(0) ?? this.opening;
    }

    /** @returns {Promise<GGML.LanguageModel | null>} null if that is stopped, or has “failed” */
    async load() {
        if (!this.loaded && this.phase === 'idle' && this.source)
            this.choose(this.source);
        while (!this.loaded && this.phase !== 'idle')
            await this.#job;
        return this.loaded;
    }

    /** @param {Source} source which is remembered only once it has loaded */
    choose(source) {
        this.stop();
        this.opening = source;
        this.emit('chosen');
        const cancellable = this.#cancellable;
        this.#job = holdApp(async () => {
            try {
                const file = source.file ?? await this.#download(source, cancellable);
                cancellable.set_error_if_cancelled();
                await this.#load({name: source.name, file}, cancellable);
            } catch (error) {
                if (cancellable.is_cancelled())
                    return;
                const task = this.phase === 'loading' ? 'load' : 'download';
                this.emit('failed', Problem.from(error, task));
            }
            this.opening = null;
            this.#report('idle');
        });
        return this.#job;
    }

    stop() {
        this.#cancellable.cancel();
        this.#cancellable = new Gio.Cancellable();
        this.#report('idle');
    }

    /** A reply that is under way keeps the weights until it ends. */
    unload() {
        this.loaded?.release();
        this.loaded = null;
        this.emit('unloaded');
    }

    /** @param {Gio.File} file of a model that is removed */
    forget(file) {
        if (this.source?.file?.equal(file))
            this.unload();
        this.#setRecent(this.recent.filter(each => !each.file.equal(file)));
        this.emit('changed');
    }

    /**
     * @param {Source} source
     * @param {Gio.Cancellable} cancellable
     */
    #download({repository}, cancellable) {
        this.downloadSize = 0;
        this.#report('downloading');
        const download = new GGML.Download({repository});
        download.connect('progress', (_download, done, total) => {
            this.downloadSize = total;
            this.#report('downloading', total > 0 ? done / total : 0);
        });
        return download.fetch_async(cancellable);
    }

    /**
     * @param {{name: string, file: Gio.File}} source
     * @param {Gio.Cancellable} cancellable
     */
    async #load(source, cancellable) {
        // There may not be room for two.
        this.unload();
        this.#report('loading');

        const {file} = source;
        const usesGpu = this.#settings.get_boolean('use-gpu');
        const loader = new GGML.ModelLoader(usesGpu ? {file, backends: ['vulkan']} : {file});
        loader.connect('progress', (_loader, fraction) => this.#report('loading', fraction));
        const model = await loader.load_language_model_async(cancellable);
        try {
            cancellable.set_error_if_cancelled();
            if (!model.tokenizer?.chat_template)
                throw new Problem(_('This model is not made for chat. Try its “Instruct” form.'));
        } catch (error) {
            model.release();
            throw error;
        }

        this.loaded = model;
        this.#setRecent([source, ...this.recent.filter(each => !each.file.equal(file))]);
    }

    /** @param {Array<{name: string, file: Gio.File}>} sources */
    #setRecent(sources) {
        const pairs = sources.slice(0, MAX_RECENT).map(({name, file}) => [name, file.get_uri()]);
        this.#settings.set_value('models', new GLib.Variant('a(ss)', /** @type {any} */ (pairs)));
    }

    /**
     * @param {CurrentModel['phase']} phase
     * @param {number} fraction
     */
    #report(phase, fraction = 0) {
        this.phase = phase;
        this.fraction = fraction;
        this.emit('changed');
    }
}
