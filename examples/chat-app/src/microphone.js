// Sound from the microphone, through GStreamer. That is loaded on first use, so the app starts
// without it.

import {gettext as _} from 'gettext';
import GLib from 'gi://GLib';

import {Problem} from './problem.js';

export const SAMPLE_RATE = 16000;

const PIPELINE = `autoaudiosrc name=source ! audioconvert ! audioresample !
    audio/x-raw,format=S16LE,rate=${SAMPLE_RATE},channels=1,layout=interleaved !
    appsink name=sink sync=false`;

export class Microphone {
    #gst;
    #pipeline;

    /** Starts to record. */
    constructor() {
        try {
            const {gi} = /** @type {any} */ (globalThis).imports;
            gi.versions.Gst = '1.0';
            this.#gst = gi.Gst;
            this.#gst.init_check(null);
            this.#pipeline = this.#gst.parse_launch(PIPELINE);
        } catch (error) {
            throw new Problem(_('Dictation needs GStreamer, with its “base” and “good” plug-ins'),
                /** @type {Error} */ (error).message);
        }
        this.#pipeline.set_state(this.#gst.State.PLAYING);
    }

    /**
     * GStreamer would announce samples on its own thread, where GJS cannot run. So it is asked.
     *
     * @returns {GLib.Bytes[]} the 16-bit samples since the last call
     */
    read() {
        // With no device, the source only warns, and then records silence.
        const {ERROR, WARNING} = this.#gst.MessageType;
        for (let message; (message = this.#pipeline.get_bus().pop_filtered(ERROR | WARNING));) {
            const isError = message.type === ERROR;
            const [error] = isError ? message.parse_error() : message.parse_warning();
            if (isError || message.src.name === 'source')
                throw new Problem(_('No microphone could be used'), error.message);
        }

        const sink = this.#pipeline.get_by_name('sink');
        const pieces = [];
        for (let sample; (sample = sink.emit('try-pull-sample', 0));) {
            const buffer = sample.get_buffer();
            pieces.push(new GLib.Bytes(buffer.extract_dup(0, buffer.get_size())));
        }
        return pieces;
    }

    close() {
        this.#pipeline.set_state(this.#gst.State.NULL);
    }
}
