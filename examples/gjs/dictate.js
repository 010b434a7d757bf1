// Types what you say, until Ctrl-C. Usage: gjs -m dictate.js MODEL [AUDIO], where MODEL is a
// Whisper. With a file of audio, that stands in for the microphone.

import GLib from 'gi://GLib';
import System from 'system';

import GGML from '../../bindings/gjs/ggml.js';
import {write} from './terminal.js';

// Unlike an import, this needs no type declarations for GStreamer.
const {Gst} = /** @type {any} */ (globalThis).imports.gi;

const RATE = 16000;
const SIGINT = 2;
const [modelPath, audioPath] = ARGV;
const isTerminal = GLib.log_writer_supports_color(1);

Gst.init(null);
const model = await GGML.SpeechModel.load_async(modelPath);
const dictation = new GGML.Dictation({model, sample_rate: RATE});
const source = audioPath ? 'filesrc name=file ! decodebin' : 'autoaudiosrc';
const pipeline = Gst.parse_launch(`${source} ! audioconvert ! audioresample
    ! audio/x-raw,format=S16LE,layout=interleaved,rate=${RATE},channels=1
    ! appsink name=sink sync=false max-buffers=100`);
if (audioPath)
    pipeline.get_by_name('file').location = audioPath;
const sink = pipeline.get_by_name('sink');
let failure = '';

// GStreamer would signal new samples on a thread of its own, which GJS does not allow.
function pull() {
    // A file comes faster than it is heard, so it waits. A microphone cannot, and is an error then.
    while (!audioPath || dictation.backlog < 10) {
        const buffer = sink.emit('try-pull-sample', 0)?.get_buffer();
        if (!buffer)
            return sink.eos ? stop() : GLib.SOURCE_CONTINUE;
        try {
            dictation.push_bytes(GGML.DataType.I16, buffer.extract_dup(0, buffer.get_size()));
        } catch (error) {
            return stop(/** @type {GLib.Error} */ (error));
        }
    }
    return GLib.SOURCE_CONTINUE;
}

/** @param {GLib.Error} [error] */
function stop(error) {
    failure ||= error?.message ?? '';
    pipeline.set_state(Gst.State.NULL);
    dictation.close();
    return GLib.SOURCE_REMOVE;
}

const erase = isTerminal ? '\r\x1b[K' : '';
dictation.connect('final-text', (_, text) => write(`${erase}${text.trim()}\n`));
if (isTerminal)
    dictation.connect('provisional-text', (_, text) => write(erase + text.trim().slice(-70)));

const bus = pipeline.get_bus();
bus.add_signal_watch();
bus.connect('message', (/** @type {unknown} */ _, /** @type {any} */ message) => {
    if (message.type === Gst.MessageType.ERROR)
        stop(message.parse_error()[0]);
    else if (message.type === Gst.MessageType.WARNING)
        stop(message.parse_warning()[0]);
});
pipeline.set_state(Gst.State.PLAYING);
GLib.timeout_add(GLib.PRIORITY_DEFAULT, 50, pull);
GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, SIGINT, () => stop());

await dictation.listen_async(null).catch(stop);
if (failure) {
    printerr(failure);
    System.exit(1);
}
