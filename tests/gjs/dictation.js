// Audio files and dictation from GJS. tests/python/models/test_dictation.py runs this with the
// folder of a Whisper and a WAV file that ends with “young man”.

import Gio from 'gi://Gio';

import GGML from '../../bindings/gjs/ggml.js';
import {assert, assertCancelled, assertEqual, assertFails, run, test} from './harness.js';

const [modelPath, audioPath] = ARGV;
const [, contents] = Gio.File.new_for_path(audioPath).load_contents(null);
const samples = new Int16Array(contents.slice(44).buffer);

test('a file gives its samples', async () => {
    const file = await GGML.AudioFile.open_async(audioPath);
    assertEqual([file.sample_rate, file.n_channels, file.n_frames], [16000, 1, samples.length]);
    const start = await file.read_async(9);
    assertEqual(start.to_doubles().map(value => value * 32768), [...samples.slice(0, 9)]);

    const rest = file.read(-1).resample(16000, 8000, 0).squeeze(1);
    assertEqual(rest.log_mel_spectrogram(8000, 200, 80, 40).get_shape(), [40, 299]);
});

test('dictation can be cancelled and taken up again', async () => {
    const model = await GGML.SpeechModel.load_async(modelPath);
    const dictation = new GGML.Dictation({model, sample_rate: 16000});
    const cancellable = new Gio.Cancellable();
    const texts = [];
    dictation.connect('notify::speaking', () => cancellable.cancel());
    dictation.connect('final-text', (_, text) => texts.push(text));

    dictation.push_bytes(GGML.DataType.I16, contents.slice(44));
    await assertCancelled(() => dictation.listen_async(cancellable));
    dictation.close();
    assertEqual([(await dictation.listen_async()).text], texts);
    assert(/young man/i.test(dictation.text), dictation.text);

    const wrong = new GGML.Dictation({model});
    await assertFails(() => wrong.listen_async(), GGML.Error, GGML.Error.INVALID_ARGUMENT, 'rate');
});

run();
