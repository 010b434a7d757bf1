// Classifiers from GJS. tests/python/models/test_classifier.py runs this with the folders of a
// classifier and a tagger, and as JSON, what transformers makes of the texts.

import GGML from '../../bindings/gjs/ggml.js';
import {assert, assertEqual, assertFails, run, test} from './harness.js';

const {texts, logits, text, spans} = JSON.parse(ARGV[2]);

test('labels and logits', async () => {
    const model = await GGML.TextClassifier.load_async(ARGV[0]);
    for (const [i, result] of (await model.classify_async(texts)).entries()) {
        assertEqual(result.label, model.labels[logits[i].indexOf(Math.max(...logits[i]))]);
        assertEqual(result.score, Math.max(...result.get_scores()));
        assert(logits[i].every((logit, j) => Math.abs(result.get_logits()[j] - logit) < 1e-4));
    }

    const long = ['word '.repeat(400)];
    await assertFails(() => model.classify(long), GGML.Error, GGML.Error.CONTEXT_FULL);
    assertEqual(model.classify_pairs(long, long, {truncate: true}).length, 1);
});

test('offsets index a JavaScript string', async () => {
    const model = GGML.TextClassifier.load(ARGV[1]);
    const found = await model.find_spans_async(text);
    assertEqual(found.map(span => [text.slice(span.start, span.end), span.label]), spans);

    const pieces = model.split(text, 12);
    assert(pieces.length > 2);
    assertEqual(pieces.map(piece => text.slice(piece.start, piece.end)), pieces.map(p => p.text));
});

run();
