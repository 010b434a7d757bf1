// Images in a chat. tests/python/models/test_session_images.py runs this
// with the folder of a tiny model that sees.

import GdkPixbuf from 'gi://GdkPixbuf';
import GLib from 'gi://GLib';
import GGML from '../../bindings/gjs/ggml.js';
import {assert, assertEqual, assertFails, run, test} from './harness.js';

const [WIDTH, HEIGHT, STRIDE] = [7, 5, 24];
const OPTIONS = {maxTokens: 4, greedy: true, logProbabilities: true};

const model = GGML.LanguageModel.load(ARGV[0]);
const padded = Uint8Array.from({length: HEIGHT * STRIDE}, (_, i) => i * 37);
const packed = padded.filter((_, i) => i % STRIDE < 3 * WIDTH);
const tensor = GGML.Tensor.new_from_bytes(GGML.DataType.U8, [HEIGHT, WIDTH, 3], packed);
const pixbuf = GdkPixbuf.Pixbuf.new_from_bytes(new GLib.Bytes(padded), GdkPixbuf.Colorspace.RGB,
    false, 8, WIDTH, HEIGHT, STRIDE);

const describe = reply => [reply.n_prompt_tokens, [...reply.get_log_probabilities()]];
const expected = describe(new GGML.Session({model}).send('Hm?', {images: [tensor], ...OPTIONS}));

test('an image adds tokens', () => {
    assert(model.has_vision);
    assertEqual(expected[1].length, OPTIONS.maxTokens);
    assert(new GGML.Session({model}).send('Hm?', {images: [], ...OPTIONS}).n_prompt_tokens <
        expected[0]);
});

test('a pixbuf is the same image as its pixels', async () => {
    const session = new GGML.Session({model});
    const reply = await session.send_async('Hm?', {images: [pixbuf], ...OPTIONS});
    assertEqual(describe(reply), expected);
    assertEqual([...session.get_messages()[0].get_images()[0].to_array()], [...packed]);
});

test('a stream takes images', async () => {
    const session = new GGML.Session({model});
    let text = '';
    for await (const chunk of session.stream('Hm?', {images: [pixbuf], ...OPTIONS}))
        text += chunk;
    assertEqual([text, describe(session.dup_last_reply())],
        [session.get_messages()[1].content, expected]);
});

test('a message as plain data takes images', async () => {
    const session = new GGML.Session({model});
    session.set_messages([{role: 'user', content: 'Hm?', images: [pixbuf]}]);
    assertEqual(describe(await session.respond_async(OPTIONS)), expected);
});

test('what is no image is refused', async () => {
    const session = new GGML.Session({model});
    await assertFails(() => session.send_async('Hm?', {images: [tensor.reshape([-1])]}),
        GGML.Error, GGML.Error.SHAPE, 'An image must be');
    assertEqual(session.get_messages(), []);
});

run();
