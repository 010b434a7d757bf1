// Sessions from GJS. tests/python/models/test_session.py runs this with the folder of a tiny model.

import GGML from 'gi://GGML?version=1.0';
import Gio from 'gi://Gio';

import {assert, assertCancelled, assertEqual, assertFails, run, test} from './harness.js';
import {saying} from './script.js';

Gio._promisify(GGML.Session.prototype, 'send_async');

const model = GGML.LanguageModel.load(Gio.File.new_for_path(ARGV[0]), null);

for (const [first, second] of [
    ['send', 'send'], ['send_async', 'send_async'], ['send_async', 'send'],
]) {
    test(`${first}, Stop, then ${second} at once`, async () => {
        const session = GGML.Session.new(model);
        const cancellable = new Gio.Cancellable();
        const chunks = [];
        const stopped = new Promise(resolve => {
            session.connect('chunk', (_, text) => {
                if (chunks.push(text) !== 3) return;
                cancellable.cancel();
                resolve();
            });
        });

        const ended = assertCancelled(() => session[first]('Hi', saying('aé😀more'), cancellable));
        await stopped;
        const reply = await session[second]('Again', saying('ok'), null);
        await ended;

        assertEqual(chunks, [...'aé😀ok']);
        assertEqual([reply.text, reply.finish_reason], ['ok', GGML.FinishReason.END_TOKEN]);
        assertEqual(session.get_messages().map(m => m.content), ['Hi', 'aé😀', 'Again', 'ok']);
        assert(reply.n_reused_tokens > 20);
    });
}

test('a seed changes nothing else', () => {
    const say = settings => model.generate('Hi', new GGML.GenerateOptions({
        max_tokens: 40, sampler: new GGML.StandardSampler({seed: 1, ...settings}),
    }), null).text;
    assertEqual(say({}), say({temperature: 0.7, top_k: 40, top_p: 0.9}));
    assert(say({}) !== say({temperature: 1, top_k: 0, top_p: 1}));
});

test('bare objects report an error', async () => {
    const calls = [
        () => new GGML.Session().send_async('Hi', null, null),
        () => new GGML.LanguageModel().generate('Hi', null, null),
        () => new GGML.EmbeddingModel().embed(['Hi'], null),
    ];
    for (const call of calls)
        await assertFails(call, GGML.error_quark(), GGML.Error.INVALID_OBJECT);
});

run();
