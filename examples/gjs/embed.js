// Finds the sentence that answers a question. Usage: gjs -m embed.js MODEL

import GGML from '../../bindings/gjs/ggml.js';

const SENTENCES = [
    'The train leaves at nine.', 'Knead the dough, then bake it.', 'Cats sleep all day.',
];

const model = await GGML.EmbeddingModel.load_async(ARGV[0]);
const vectors = await model.embed_async(SENTENCES);
const question = await model.embed_async(['How do I make bread?']);
const scores = vectors.matmul(question.transpose()).to_doubles();
for (const i of [...scores.keys()].sort((a, b) => scores[b] - scores[a]))
    print(`${scores[i].toFixed(2).padStart(5)} ${SENTENCES[i]}`);
