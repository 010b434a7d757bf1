// Schemas, tools and reasoning from GJS. tests/python/models/test_tools.py runs this with the
// folder of a tiny model.

import GObject from 'gi://GObject';

import GGML from '../../bindings/gjs/ggml.js';
import {assert, assertEqual, assertFails, run, test} from './harness.js';

const model = GGML.LanguageModel.load(ARGV[0]);
const PARAMETERS = {type: 'object', properties: {a: {const: [1, 'é']}}, required: ['a']};
const QUICK = {maxReasoningTokens: 0, seed: 1};

test('a schema is an object, and the reply has its value', async () => {
    const jsonSchema = {...PARAMETERS, additionalProperties: false};
    const grammar = GGML.Grammar.new_from_json_schema(jsonSchema);
    for (const options of [{jsonSchema}, {grammar}, new GGML.GenerateOptions({jsonSchema})])
        assertEqual((await model.generate_async('Hi', options)).value, {a: [1, 'é']});

    const cut = model.generate_from_tokens([1, 2], {jsonSchema, maxTokens: 3});
    await assertFails(() => cut.value, GGML.error_quark(), GGML.Error.LIMIT);
});

test('a regex, choices, a bias and log probabilities', () => {
    assert(/^x\d$/.test(model.generate('Hi', {regex: 'x[0-9]'}).text));
    const reply = model.generate('Hi', {choices: ['a', 'b'], logitBias: {98: 100}, nTopTokens: 2});
    assertEqual([reply.text, reply.get_top_tokens(0).length], ['b', 2]);
    assert(reply.get_log_probabilities()[0] <= reply.get_top_log_probabilities(0)[0]);
});

test('each kind of grammar tells what matches', async () => {
    const sums = GGML.Grammar.new_from_gbnf('root ::= root "+" root | [0-9]');
    const schema = await GGML.Grammar.compile_async(GGML.GrammarFormat.JSON_SCHEMA, PARAMETERS);
    assertEqual([sums.matches('1+2'), sums.matches('1+')], [true, false]);
    assertEqual([schema.matches('{"a": [1, "é"]}'), schema.matches('{}')], [true, false]);
    assert(GGML.Grammar.new_from_choices(['é', 'b']).matches('é'));
    await assertFails(() => GGML.Grammar.new_from_regex('(a)\\1'), GGML.error_quark(),
        GGML.Error.UNSUPPORTED, 'back references');
});

test('a sampler of the app’s own adjusts the logits in a chain', async () => {
    const Negate = GObject.registerClass(class Negate extends GGML.Sampler {
        vfunc_adjust(logits) {
            return logits.negative();
        }
    });
    const favour = new GGML.StandardSampler();
    favour.set_logit_bias(98, 100);
    const sampler = GGML.SamplerChain.new([favour, new Negate(), new GGML.StandardSampler()]);
    assertEqual(model.generate('Hi', {regex: '[ab]{3}', sampler}).text, 'aaa');
    assertEqual((await model.generate_async('Hi', {regex: '[ab]{3}', sampler})).text, 'aaa');
});

test('a call, its result and the next reply', async () => {
    const tools = [{name: 'f', parameters: PARAMETERS}, GGML.Tool.new('g')];
    const session = new GGML.Session({model, tools});
    assertEqual(JSON.parse(JSON.stringify(session.get_tools()))[0].function.parameters, PARAMETERS);

    const {toolCalls} = await session.send_async('Hi', {requiredTool: 'f', ...QUICK});
    assertEqual([toolCalls[0].name, toolCalls[0].arguments], ['f', {a: [1, 'é']}]);
    for (const call of toolCalls)
        session.add_tool_result(call, {ok: true});
    assertEqual(session.get_messages().at(-1).content, '{"ok":true}');

    session.set_tools([]);
    let text = '';
    for await (const chunk of session.stream(null, {choices: ['Done'], ...QUICK}))
        text += chunk;
    assertEqual(text, 'Done');
});

test('reasoning has its own signal', async () => {
    const session = new GGML.Session({model});
    let thought = '';
    session.connect('reasoning-chunk', (_, text) => thought += text);
    const reply = await session.send_async('Hi', {
        templateVariables: {opening_token: '<think>'},
        maxReasoningTokens: 3,
        logitBias: {97: 100},
        choices: ['Yes'],
    });
    assertEqual([thought, reply.reasoning, reply.text], ['aaa', 'aaa', 'Yes']);
});

run();
