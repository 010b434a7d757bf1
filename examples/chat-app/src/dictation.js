// Turns what the microphone hears into text, while the user speaks.

import Gio from 'gi://Gio';
import GObject from 'gi://GObject';

import {findSpeechModel, SPEECH_MODEL} from './catalog.js';
import GGML from './ggml.js';
import {Microphone, SAMPLE_RATE} from './microphone.js';
import {Problem} from './problem.js';
import {holdApp} from './util.js';

const READ_INTERVAL_MS = 50;

export class Dictation extends GObject.Object {
    static {
        GObject.registerClass({
            GTypeName: 'ChatDictation',
            Signals: {
                'changed': {},
                'failed': {param_types: [GObject.TYPE_JSOBJECT]},
                // Text in the place of the last provisional one, and whether it is final.
                'heard': {param_types: [GObject.TYPE_STRING, GObject.TYPE_BOOLEAN]},
            },
        }, this);
    }

    /** @type {'idle' | 'starting' | 'downloading' | 'listening' | 'finishing'} */
    phase = 'idle';
    /** How far the download is, from 0 to 1. */
    fraction = 0;

    #cancellable = new Gio.Cancellable();

    /** @param {() => Promise<boolean>} mayDownload is asked if there is no speech model yet */
    async start(mayDownload) {
        const cancellable = this.#cancellable;
        this.#report('starting');
        try {
            await holdApp(async () => {
                const file = await findSpeechModel(cancellable) ??
                    (await mayDownload() ? await this.#download(cancellable) : null);
                cancellable.set_error_if_cancelled();
                if (file)
                    await this.#listen(file, cancellable);
            });
        } catch (error) {
            const task = this.phase === 'downloading' ? 'download' : 'dictate';
            if (!cancellable.is_cancelled())
                this.emit('failed', Problem.from(error, task));
        }
        if (!cancellable.is_cancelled())
            this.stop();
    }

    /** Ends the recording. What has been said is still written down. */
    finish() {
        if (this.phase === 'listening')
            this.#report('finishing');
        else if (this.phase !== 'finishing')
            this.stop();
    }

    stop() {
        this.#cancellable.cancel();
        this.#cancellable = new Gio.Cancellable();
        if (this.phase !== 'idle')
            this.#report('idle');
    }

    /** @param {Gio.Cancellable} cancellable */
    #download(cancellable) {
        cancellable.set_error_if_cancelled();
        const download = new GGML.Download({repository: SPEECH_MODEL.repository});
        download.connect('progress', (_, done, total) => {
            this.#report('downloading', total > 0 ? done / total : 0);
        });
        this.#report('downloading');
        return download.fetch_async(cancellable);
    }

    /**
     * @param {Gio.File} file
     * @param {Gio.Cancellable} cancellable
     */
    async #listen(file, cancellable) {
        // It records while the model loads, so the first words are not lost.
        const microphone = new Microphone();
        this.#report('listening');

        let model, dictation;
        try {
            model = await GGML.SpeechModel.load_async(file, cancellable);
            dictation = GGML.Dictation.new(model, SAMPLE_RATE, 1, null);
            dictation.connect('provisional-text', (_, text) => this.emit('heard', text, false));
            dictation.connect('final-text', (_, text) => this.emit('heard', text, true));
            await Promise.all([
                dictation.listen_async(cancellable),
                this.#feed(dictation, microphone, cancellable),
            ]);
        } finally {
            microphone.close();
            dictation?.release();
            model?.release();
        }
    }

    /**
     * @param {GGML.Dictation} dictation
     * @param {Microphone} microphone
     * @param {Gio.Cancellable} cancellable
     */
    async #feed(dictation, microphone, cancellable) {
        do {
            await new Promise(resolve => setTimeout(resolve, READ_INTERVAL_MS));
            cancellable.set_error_if_cancelled();
            for (const bytes of microphone.read())
                dictation.push_bytes(GGML.DataType.I16, bytes);
        } while (this.phase === 'listening');
        microphone.close();
        dictation.close();
    }

    /**
     * @param {Dictation['phase']} phase
     * @param {number} fraction
     */
    #report(phase, fraction = 0) {
        this.phase = phase;
        this.fraction = fraction;
        this.emit('changed');
    }
}
