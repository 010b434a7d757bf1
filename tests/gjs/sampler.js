// Samplers written in JavaScript, and chat templates. tests/python/text/test_sampler.py runs this.
import GObject from 'gi://GObject';
import GGML from 'gi://GGML?version=1.0';

function assertSame(actual, expected) {
    if (JSON.stringify(actual) !== JSON.stringify(expected))
        throw new Error(`Expected ${JSON.stringify(expected)}, got ${JSON.stringify(actual)}`);
}

function failureOf(action) {
    try {
        action();
    } catch (error) {
        return error;
    }
    throw new Error('Expected a failure');
}

const Scripted = GObject.registerClass(class Scripted extends GGML.Sampler {
    vfunc_choose(logits, tokens) {
        return this.script(logits, tokens);
    }
});

function sampleWith(script, tokens = []) {
    const logits = GGML.Tensor.new_from_doubles(GGML.DataType.F32, [3], [-1, 5, 2]);
    return Object.assign(new Scripted(), {script}).sample(logits, tokens, null);
}

const seen = [];
function leastLikely(logits, tokens) {
    const scores = logits.to_doubles();
    seen.push(tokens);
    return [true, scores.indexOf(Math.min(...scores))];
}
assertSame([sampleWith(leastLikely, [2, 1]), sampleWith(leastLikely)], [0, 0]);
assertSame(seen, [[2, 1], []]);

const greedy = new GGML.StandardSampler({greedy: true, repetitionPenalty: 3});
assertSame(sampleWith((logits, tokens) => [true, greedy.sample(logits, tokens, null)], [1]), 2);

const thrown = failureOf(() => sampleWith(() => {
    throw new Error('No token today');
}));
assertSame(thrown.message.includes('No token today'), true);
for (const script of [() => [false, 1], () => [true, 3], () => {}])
    failureOf(() => sampleWith(script));

const template = GGML.ChatTemplate.new('{{ messages[0].content }} {{ mood }}', null);
const options = new GGML.TemplateOptions({variables: JSON.stringify({mood: 'ça va'})});
assertSame(template.render([GGML.ChatMessage.new('user', 'Hi')], options, null), 'Hi ça va');
const broken = new GGML.ChatMessage({fields: '{'});
const refusal = failureOf(() => template.render([broken], null, null));
assertSame(refusal.code, GGML.Error.INVALID_ARGUMENT);

print('passed');
