// The module on a language model. tests/python/bindings/test_gjs.py runs this
// with a tiny one's folder.

import Gio from 'gi://Gio';
import GObject from 'gi://GObject';

import GGML from '../../bindings/gjs/ggml.js';
import {assert, assertEqual, assertFails, run, settle, test} from './harness.js';
import {saying} from './script.js';

const model = GGML.LanguageModel.load(ARGV[0]);
const contents = session => session.get_messages().map(message => message.content);

async function collect(stream, afterChunk = () => {}) {
    const chunks = [];
    for await (const chunk of stream)
        await afterChunk(chunks.push(chunk));
    return chunks.join('');
}

test('a loop gets every chunk, however slow it is', async () => {
    for (const afterChunk of [undefined, settle]) {
        const stream = GGML.Session.new(model).stream('Hi', saying('aé😀 b'));
        assertEqual(await collect(stream, afterChunk), 'aé😀 b');
        assertEqual(stream.reply.finish_reason, GGML.FinishReason.END_TOKEN);
        assertEqual(await collect(stream), '');
    }
});

test('a message may be plain data, and images go with a text', async () => {
    const session = GGML.Session.new(model);
    assertEqual(await collect(session.stream({role: 'user', content: 'Hi'}, saying('a'))), 'a');
    await session.send_async('Ho', {images: [], max_tokens: 1});
    assertEqual(session.messages.slice(0, 3).map(({content}) => content), ['Hi', 'a', 'Ho']);

    const pixbuf = {
        get_rowstride: () => 3,
        read_pixel_bytes: () => new Uint8Array([1, 2, 3]),
        width: 1,
        height: 1,
        rowstride: 3,
    };
    session.messages = [{content: 'This', images: [pixbuf]}];
    assertEqual(Array.from(session.messages[0].images[0].to_array()), [1, 2, 3]);
    const mixed = {role: 'tool', content: '', images: [pixbuf], tool_call_id: '1'};
    assert(await session.send_message_async(mixed).catch(error => error) instanceof TypeError);
    await assertFails(() => collect(GGML.Session.new(model).stream('Hi', {images: [pixbuf]})),
        GGML.Error, GGML.Error.UNSUPPORTED);
});

test('break cancels the reply, and leaves no handler', async () => {
    const session = GGML.Session.new(model);
    const stream = session.stream('Hi', saying('a'.repeat(1000)));
    for await (const chunk of stream) {
        assertEqual(chunk, 'a');
        break;
    }
    assertEqual(stream.reply, null);
    assertEqual(session.dup_last_reply().finish_reason, GGML.FinishReason.CANCELLED);
    const chunkSignal = GObject.signal_lookup('chunk', GGML.Session);
    assert(!GObject.signal_has_handler_pending(session, chunkSignal, 0, true));
    assertEqual(await collect(session.stream('Again', saying('ok'))), 'ok');
});

test('stop() and a cancellable end the loop without an error', async () => {
    for (const how of ['stop', 'cancel']) {
        const [session, cancellable] = [GGML.Session.new(model), new Gio.Cancellable()];
        const stream = session.stream('Hi', saying('abc'.repeat(300)), cancellable);
        const end = () => how === 'stop' ? stream.stop() : cancellable.cancel();
        assertEqual(await collect(stream, count => count === 2 && end()), 'ab');
        assertEqual(stream.reply, null);

        cancellable.cancel();
        assertEqual(await collect(session.stream('Never', null, cancellable)), '');
        assertEqual(contents(session).length, 2);
    }
});

test('a new stream stops one that was abandoned', async () => {
    const session = GGML.Session.new(model);
    const first = session.stream('Hi', saying('a'.repeat(1000)))[Symbol.asyncIterator]();
    await first.next();
    assertEqual(await collect(session.stream('Again', saying('ok'))), 'ok');
    assert((await first.next()).done);
});

test('a failure is thrown from the loop', async () => {
    const session = new GGML.Session({model, context_length: 32});
    await assertFails(() => collect(session.stream('long '.repeat(20))),
        GGML.Error, GGML.Error.CONTEXT_FULL);
});

test('a plain object holds options and sampling', async () => {
    const session = GGML.Session.new(model);
    const sampler = new GGML.StandardSampler({seed: 3, top_k: 5});
    const options = new GGML.GenerateOptions({max_tokens: 8, sampler});
    const plain = await model.generate_async('Hi', {maxTokens: 8, seed: 3, top_k: 5});
    assertEqual(plain.get_tokens(), model.generate('Hi', options).get_tokens());
    assertEqual(session.send('Hi', {sampler: saying('ab.c').sampler, stop: 'b.'}).text, 'a');

    const promptSize = opening => GGML.Session.new(model)
        .send('Hi', {max_tokens: 1, template_variables: {opening}}).n_prompt_tokens;
    assertEqual(promptSize('abc') - promptSize(''), 3);

    const both = session.send_async('Hi', {sampler, temperature: 0});
    assert(await both.catch(error => error) instanceof TypeError);
});

run();
