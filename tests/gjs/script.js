// Makes the tiny model of tests/python/support/tiny_models.py say a given text.

import GGML from 'gi://GGML?version=1.0';
import GObject from 'gi://GObject';

const END = 259;

const Script = GObject.registerClass(class Script extends GGML.Sampler {
    vfunc_choose() {
        this.beforeToken();
        return [true, this.tokens.shift() ?? END];
    }
});

export function saying(text, beforeToken = () => {}) {
    const sampler = new Script();
    sampler.beforeToken = beforeToken;
    sampler.tokens = [...new TextEncoder().encode(text)];
    return new GGML.GenerateOptions({sampler});
}
