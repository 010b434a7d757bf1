// GPT-2, written with the public Tensor operations.

/** @import Gio from 'gi://Gio' */

import GGML from '../../bindings/gjs/ggml.js';

const {F32, I32} = GGML.DataType;
const [FROM_IDS, FROM_EMBEDDINGS] = [0, 1];

export const BATCH = 64;

/** @param {number} value */
const integer = value => GGML.Tensor.new_scalar(I32, value);

/** Two plans, for a batch of tokens and for one, that share their weights and a KV cache. */
export class GPT2 {
    /** The tokens in the cache. Set it lower to forget some. */
    length = 0;

    /** @param {Gio.File} folder */
    static async load(folder) {
        const [, json] = folder.get_child('config.json').load_contents(null);
        const weights = await GGML.WeightFile.load_async(folder);
        const model = new GPT2(JSON.parse(new TextDecoder().decode(json)), weights);
        for (const plan of Object.values(model.plans))
            await plan.prepare_async();
        return model;
    }

    /**
     * @param {Record<string, number>} config
     * @param {GGML.WeightFile} weights
     */
    constructor(config, weights) {
        this.config = config;
        this.weights = weights;

        // The last batch of a prompt is padded, and the padding needs room too.
        const shape = [config.n_head, config.n_positions + BATCH, config.n_embd / config.n_head];
        this.cache = Array.from({length: config.n_layer}, () => ({
            keys: GGML.Tensor.new_state(F32, shape),
            values: GGML.Tensor.new_state(F32, shape),
        }));
        this.plans = {[BATCH]: this.#makePlan(BATCH), 1: this.#makePlan(1)};
    }

    /** @param {string} name */
    weight(name) {
        const prefix = this.weights.has_tensor(name) ? '' : 'transformer.';
        return this.weights.get_tensor(prefix + name);
    }

    /**
     * @param {GGML.Tensor} x
     * @param {string} name
     */
    #linear(x, name) {
        return x.matmul(this.weight(`${name}.weight`)).add(this.weight(`${name}.bias`));
    }

    /**
     * @param {GGML.Tensor} x
     * @param {string} name
     */
    #norm(x, name) {
        const epsilon = this.config.layer_norm_epsilon;
        return x.layer_norm(this.weight(`${name}.weight`), this.weight(`${name}.bias`), epsilon);
    }

    /**
     * @param {GGML.Tensor} x
     * @param {number} layer
     * @param {GGML.Tensor} position
     */
    #attend(x, layer, position) {
        const [nTokens] = x.get_shape();
        const qkv = this.#linear(x, `h.${layer}.attn.c_attn`)
            .reshape([nTokens, 3, this.config.n_head, -1])
            .permute([1, 2, 0, 3]);
        const [query, key, value] = [0, 1, 2].map(i => qkv.slice(0, i, i + 1).squeeze(0));

        // The position is an input, so one plan serves at every length.
        const {keys, values} = this.cache[layer];
        const heads = query.attention(
            keys.write(key, position, 1),
            values.write(value, position, 1),
            {causal: true, length: position.add_scalar(nTokens)});
        return this.#linear(heads.swapaxes(0, 1).reshape([nTokens, -1]), `h.${layer}.attn.c_proj`);
    }

    /** @param {number} nTokens */
    #makePlan(nTokens) {
        const source = GGML.Tensor.new_input('source', I32, []);
        const ids = GGML.Tensor.new_input('ids', I32, [nTokens]);
        const embeddings = GGML.Tensor.new_input('embeddings', F32, [nTokens, this.config.n_embd]);
        const position = GGML.Tensor.new_input('position', I32, []);
        const last = GGML.Tensor.new_input('last', I32, []);
        const offsets = GGML.Tensor.new_from_ints(I32, [nTokens], [...Array(nTokens).keys()]);

        // A run needs only the input of the branch that it chooses.
        const vocabulary = this.weight('wte.weight');
        let x = GGML.Tensor.select(source, [vocabulary.take(ids, 0), embeddings]);
        x = x.add(this.weight('wpe.weight').take(position.add(last.minimum(offsets)), 0));

        for (let layer = 0; layer < this.config.n_layer; layer++) {
            x = x.add(this.#attend(this.#norm(x, `h.${layer}.ln_1`), layer, position));
            const hidden = this.#linear(this.#norm(x, `h.${layer}.ln_2`), `h.${layer}.mlp.c_fc`);
            x = x.add(this.#linear(hidden.gelu_tanh(), `h.${layer}.mlp.c_proj`));
        }

        const logits = this.#norm(x.take(last, 0), 'ln_f').matmul(vocabulary.transpose());
        return new GGML.ComputePlan({graph: GGML.ComputeGraph.new([logits])});
    }

    /**
     * Adds token ids, or rows of embeddings, and gives the logits of the next token.
     * If it is cancelled, `length` tells how far it got.
     *
     * @param {number[] | Float32Array[]} tokens
     * @param {Gio.Cancellable?} cancellable
     * @returns {Promise<GGML.Tensor>}
     */
    async feed(tokens, cancellable = null) {
        if (tokens.length === 0 || this.length + tokens.length > this.config.n_positions)
            throw new RangeError(`Cannot add ${tokens.length} tokens to ${this.length}`);

        for (let start = 0; ; start += BATCH) {
            const chunk = tokens.slice(start, start + BATCH);
            const size = chunk.length === 1 ? 1 : BATCH;
            const [logits] = await this.plans[size].compute_async({
                ...this.#padded(chunk, size),
                position: integer(this.length),
                last: integer(chunk.length - 1),
            }, cancellable);

            this.length += chunk.length;
            if (start + BATCH >= tokens.length)
                return logits;
        }
    }

    /**
     * @param {number[] | Float32Array[]} chunk
     * @param {number} size
     * @returns {Record<string, GGML.Tensor>}
     */
    #padded(chunk, size) {
        if (typeof chunk[0] === 'number') {
            const ids = Array.from({length: size}, (_, i) => Number(chunk[i] ?? 0));
            return {source: integer(FROM_IDS), ids: GGML.Tensor.new_from_ints(I32, [size], ids)};
        }

        const width = this.config.n_embd;
        const rows = new Float32Array(size * width);
        chunk.forEach((row, i) => rows.set(/** @type {Float32Array} */ (row), i * width));
        return {
            source: integer(FROM_EMBEDDINGS),
            embeddings: GGML.Tensor.from_array(rows, [size, width]),
        };
    }

    /**
     * Continues the prompt with the likeliest token each time.
     *
     * @param {number[]} prompt
     * @param {number} maxTokens
     */
    async *generate(prompt, maxTokens) {
        for (let i = 0; i < maxTokens; i++) {
            const logits = await this.feed(prompt);
            const [token] = logits.argmax(0).to_ints();
            if (token === this.config.eos_token_id)
                return;
            yield token;
            prompt = [token];
        }
    }
}
