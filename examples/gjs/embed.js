// Finds the sentence that answers a question. Usage: gjs -m embed.js MODEL

import GGML from 'gi://GGML?version=1.0';
import Gio from 'gi://Gio';
import System from 'system';

Gio._promisify(GGML.EmbeddingModel, 'load_async');
Gio._promisify(GGML.EmbeddingModel.prototype, 'embed_async');

const SENTENCES = [
    'The train leaves at nine.', 'Knead the dough, then bake it.', 'Cats sleep all day.',
];

const file = Gio.File.new_for_path(System.programArgs[0]);
const model = await GGML.EmbeddingModel.load_async(file, null);
const vectors = await model.embed_async(SENTENCES, null);
const question = await model.embed_async(['How do I make bread?'], null);
const scores = vectors.matmul(question.transpose()).to_doubles();
for (const i of [...scores.keys()].sort((a, b) => scores[b] - scores[a]))
    print(`${scores[i].toFixed(2).padStart(5)} ${SENTENCES[i]}`);
