// Saving, copying and adapters. tests/python/models/test_session_file.py runs this
// with the folders of a tiny model and of an adapter.

import GGML from '../../bindings/gjs/ggml.js';
import {assert, assertEqual, run, test} from './harness.js';
import {saying} from './script.js';

const model = GGML.LanguageModel.load(ARGV[0]);
const contents = session => session.get_messages().map(message => message.content);
const logits = session => [...session.evaluate([1, 2, 3]).to_array()];

test('a saved session and a copy go on from the cache', async () => {
    const session = new GGML.Session({model, systemPrompt: 'Be brief.'});
    await session.send_async('Hi', saying('Héllo'));
    await session.save_async(`${ARGV[1]}/saved`);

    const loaded = await GGML.Session.load_async(model, `${ARGV[1]}/saved`);
    for (const other of [loaded, await session.copy_async()]) {
        const reply = await other.send_async('More', saying('No'));
        assertEqual(contents(other), ['Hi', 'Héllo', 'More', 'No']);
        assertEqual(reply.n_reused_tokens, session.n_cached_tokens);
    }
    assertEqual(contents(session), ['Hi', 'Héllo']);
});

test('an adapter acts until it is removed', async () => {
    const adapter = await GGML.Adapter.load_async(model, ARGV[1]);
    const session = new GGML.Session({model});
    const plain = logits(session);

    session.add_adapter(adapter, 1);
    assert(logits(session).some((logit, i) => Math.abs(logit - plain[i]) > 0.01));
    session.remove_adapter(adapter);
    assertEqual(logits(session), plain);
});

run();
