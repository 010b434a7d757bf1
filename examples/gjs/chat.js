// Usage: gjs -m chat.js MODEL MESSAGE..., where MODEL is a GGUF file or a Hugging Face folder.

import GGML from 'gi://GGML?version=1.0';
import Gio from 'gi://Gio';
import System from 'system';

import {write} from './terminal.js';

Gio._promisify(GGML.LanguageModel, 'load_async');
Gio._promisify(GGML.Session.prototype, 'send_async');

const [path, ...messages] = System.programArgs;
const model = await GGML.LanguageModel.load_async(Gio.File.new_for_path(path), null);
const sampler = new GGML.StandardSampler({temperature: 0.2, min_p: 0.2});
const session = new GGML.Session({model});
session.connect('chunk', (_, text) => write(text));
for (const message of messages) {
    await session.send_async(message, new GGML.GenerateOptions({max_tokens: 256, sampler}), null);
    write('\n');
}
