// Speech from GJS. tests/python/models/test_speech.py runs this with a model's folder, a WAV file
// of 16 kHz, and what transformers hears in it.

import Gio from 'gi://Gio';

import GGML from '../../bindings/gjs/ggml.js';
import {assert, assertCancelled, assertEqual, assertFails, run, test} from './harness.js';

const [folder, recording, text] = ARGV;
const WAV_HEADER_SIZE = 44;

const [, bytes] = Gio.File.new_for_path(recording).load_contents(null);
const samples = GGML.Tensor.new_from_bytes(
    GGML.DataType.I16, [(bytes.length - WAV_HEADER_SIZE) / 2], bytes.slice(WAV_HEADER_SIZE));
const model = GGML.SpeechModel.load(folder);

test('segments come before the transcript', async () => {
    const found = [];
    const handler = model.connect('segment', (_, segment) => found.push(segment.text));
    const transcript = await model.transcribe_async(samples, 16000, {wordTimes: true});
    model.disconnect(handler);

    assertEqual([transcript.text, transcript.language, found], [text, 'en', [text]]);
    const [{words}] = transcript.segments;
    assertEqual(words.map(word => word.text), text.split(' '));
    assert(words.every(word => word.start <= word.end && word.end <= transcript.duration));
});

test('failures', async () => {
    const cancellable = new Gio.Cancellable();
    const call = model.transcribe_async(samples, 16000, null, cancellable);
    cancellable.cancel();
    await assertCancelled(() => call);
    await assertFails(() => model.transcribe(samples, 16000, {language: 'tlh'}),
        GGML.Error, GGML.Error.INVALID_ARGUMENT, 'tlh');
});

run();
