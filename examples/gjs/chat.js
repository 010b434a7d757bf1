// Usage: gjs -m chat.js MODEL MESSAGE..., where MODEL is a GGUF file or a Hugging Face folder.

import GGML from '../../bindings/gjs/ggml.js';
import {write} from './terminal.js';

const [path, ...messages] = ARGV;
const session = new GGML.Session({model: await GGML.LanguageModel.load_async(path)});
for (const message of messages) {
    for await (const chunk of session.stream(message, {max_tokens: 256}))
        write(chunk);
    write('\n');
}
