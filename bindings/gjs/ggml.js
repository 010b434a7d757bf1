// Makes the GGML namespace idiomatic in GJS. Import this file in place of the typelib, or bundle a
// copy. It extends the classes in place, and every call of the plain typelib still works.

import GGML from 'gi://GGML?version=1.0';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import System from 'system';

export default GGML;

const {DataType, Tensor} = GGML;

// Memory

// The collector does not see native memory, so it is run whenever that has grown by this much, or
// by a quarter if that is more.
const COLLECT_AFTER_BYTES = 128 * 1024 * 1024;

let lowestBytes = 0;

function applyMemoryPressure() {
    const bytes = GGML.get_allocated_bytes();
    lowestBytes = Math.min(lowestBytes, bytes);
    if (bytes - lowestBytes > Math.max(COLLECT_AFTER_BYTES, lowestBytes / 4)) {
        System.gc();
        lowestBytes = GGML.get_allocated_bytes();
    }
}

// Typed arrays

/** @type {Map<GGML.DataType, any>} */
const ARRAY_CLASSES = new Map(/** @type {Array<[GGML.DataType, any]>} */ ([
    [DataType.F32, Float32Array],
    [DataType.I8, Int8Array],
    [DataType.I16, Int16Array],
    [DataType.I32, Int32Array],
    [DataType.I64, BigInt64Array],
    [DataType.U8, Uint8Array],
    [DataType.U16, Uint16Array],
    [DataType.U32, Uint32Array],
    [DataType.U64, BigUint64Array],
    [DataType.BOOL, Uint8Array],
]));

/**
 * GJS would take any other typed array for a list of byte values.
 *
 * @param {unknown} data
 */
function asBytes(data) {
    if (ArrayBuffer.isView(data))
        return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    return data instanceof ArrayBuffer ? new Uint8Array(data) : data;
}

/**
 * @param {any} values
 * @returns {[GGML.DataType, ArrayBufferView & ArrayLike<unknown>]}
 */
function asTypedArray(values) {
    for (const [type, arrayClass] of ARRAY_CLASSES) {
        if (values instanceof arrayClass)
            return [type, values];
    }
    if (values instanceof Uint8ClampedArray)
        return [DataType.U8, values];
    if (values instanceof Float64Array ||
        Array.isArray(values) && values.every(value => typeof value === 'number'))
        return [DataType.F32, Float32Array.from(values)];
    throw new TypeError('Expected a typed array or a flat array of numbers');
}

/** @type {typeof Tensor.from_array} */
Tensor.from_array = function (values, shape = [-1]) {
    const [type, array] = asTypedArray(values);
    const known = shape.reduce((product, length) => product * (length === -1 ? 1 : length), 1);
    const open = shape.filter(length => length === -1).length;
    const rest = open === 1 && known > 0 ? array.length / known : 1;
    if (open > 1 || ![rest, ...shape].every(Number.isInteger) || known * rest !== array.length) {
        throw GLib.Error.new_literal(GGML.error_quark(), GGML.Error.SHAPE,
            `${array.length} elements do not make a tensor of shape [${shape.join(', ')}]`);
    }
    return Tensor.new_from_bytes(type, shape.map(length => length === -1 ? rest : length), array);
};

Tensor.prototype.to_array = function () {
    const arrayClass = ARRAY_CLASSES.get(this.data_type);
    if (!arrayClass) {
        const widened = this.cast(DataType.F32);
        const values = widened.to_array();
        widened.release();
        return values;
    }

    const {buffer, byteOffset, length} = this.get_bytes().toArray();
    return new arrayClass(buffer, byteOffset, length / arrayClass.BYTES_PER_ELEMENT);
};

// Arguments

/**
 * @param {any} value
 * @returns {boolean}
 */
function isPlainObject(value) {
    return typeof value === 'object' && value !== null &&
        [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

/** @param {unknown} file */
function asFile(file) {
    return typeof file === 'string' ? Gio.File.new_for_path(file) : file;
}

/**
 * Gives each array among the inputs of a run the shape that is declared for it.
 *
 * @param {any} inputs
 * @param {GGML.ComputePlan | GGML.OnnxModel} runner
 */
function asInputs(inputs, runner) {
    if (!isPlainObject(inputs))
        return inputs;

    /** @param {string} name */
    const shapeOf = name => runner instanceof GGML.ComputePlan
        ? runner.graph?.get_inputs().find(input => input.name === name)?.get_shape()
        : runner.get_shape(name);
    return Object.fromEntries(Object.entries(inputs).map(([name, value]) => {
        const isArray = Array.isArray(value) || ArrayBuffer.isView(value);
        const values = /** @type {any} */ (value);
        return [name, isArray ? Tensor.from_array(values, shapeOf(name)) : value];
    }));
}

/**
 * Makes an object from properties, of which lists may have only a setter, and JSON is not yet text.
 *
 * @param {any} objectClass
 * @param {Array<[string, any]>} entries
 */
function construct(objectClass, entries) {
    const lists = entries.filter(([name, value]) =>
        Array.isArray(value) && `set_${name}` in objectClass.prototype);
    const object = new objectClass(Object.fromEntries(entries
        .filter(entry => !lists.includes(entry))
        .map(([name, value]) => [name, isPlainObject(value) ? JSON.stringify(value) : value])));
    for (const [name, value] of lists)
        object[`set_${name}`](value);
    return object;
}

/**
 * Also takes the properties of a standard sampler, and a single stop string.
 *
 * @param {Array<[string, any]>} entries
 */
function constructGenerateOptions(entries) {
    const sampling = entries.filter(([name]) => name in GGML.StandardSampler.prototype);
    const own = new Map(entries.filter(entry => !sampling.includes(entry)));
    if (sampling.length > 0) {
        if (own.get('sampler'))
            throw new TypeError(`Give either a sampler or “${sampling[0][0]}”, not both`);
        own.set('sampler', construct(GGML.StandardSampler, sampling));
    }
    if (typeof own.get('stop') === 'string')
        own.set('stop', [own.get('stop')]);
    return construct(GGML.GenerateOptions, [...own]);
}

/**
 * @param {unknown} options
 * @param {unknown} optionsClass
 */
function asOptions(options, optionsClass) {
    if (!isPlainObject(options))
        return options;

    /** @type {Array<[string, any]>} */
    const entries = Object.entries(/** @type {object} */ (options))
        .filter(([, value]) => value !== undefined)
        .map(([name, value]) => [name.replace(/[A-Z]/g, '_$&').toLowerCase(), value]);
    return optionsClass === GGML.GenerateOptions
        ? constructGenerateOptions(entries)
        : construct(optionsClass, entries);
}

// The values of the last arguments, not counting a cancellable, for when they are left out. The
// generator of the TypeScript declarations reads this table.
/** @type {Record<string, unknown[]>} */
const DEFAULTS = {
    'ComputePlan.compute': [null],
    'OnnxModel.compute': [null],
    'OnnxModel.prepare_plan': [null],
    'Session.prepare_plan': [1],
    'Tensor.argmax': [false],
    'Tensor.argmin': [false],
    'Tensor.batch_norm': [null, null, 1e-5],
    'Tensor.concat': [0],
    'Tensor.conv': [null, null],
    'Tensor.conv_transpose': [null, null],
    'Tensor.cumsum': [GGML.CumsumFlags.NONE],
    'Tensor.group_norm': [null, null, 1e-5],
    'Tensor.instance_norm': [null, null, 1e-5],
    'Tensor.layer_norm': [null, null, 1e-5],
    'Tensor.log_softmax': [-1],
    'Tensor.max': [null, false],
    'Tensor.mean': [null, false],
    'Tensor.min': [null, false],
    'Tensor.one_hot': [-1],
    'Tensor.pad': [GGML.PadMode.CONSTANT, null],
    'Tensor.prod': [null, false],
    'Tensor.rms_norm': [null, 1e-5],
    'Tensor.slice': [1],
    'Tensor.softmax': [-1],
    'Tensor.split_sizes': [0],
    'Tensor.sum': [null, false],
    'Tensor.take_along_axis': [-1],
    'Tensor.top_k': [-1, true],
    'Tensor.top_k_indices': [-1, true],
    'Tensor.tril': [0],
    'Tensor.triu': [0],
    'Tokenizer.decode_full': [GGML.DecodeFlags.NONE],
    'Tokenizer.encode_bytes': [GGML.EncodeFlags.NONE],
    'Tokenizer.encode_full': [GGML.EncodeFlags.NONE],
    'WeightFile.load_full': [GGML.WeightFileFlags.NONE],
};

// The class of the last argument, not counting a cancellable. It is always optional.
/** @type {Record<string, unknown>} */
const OPTIONS = {
    'ChatTemplate.encode': GGML.TemplateOptions,
    'ChatTemplate.render': GGML.TemplateOptions,
    'LanguageModel.generate': GGML.GenerateOptions,
    'Session.generate': GGML.GenerateOptions,
    'Session.send': GGML.GenerateOptions,
    'Tensor.attention': GGML.AttentionOptions,
    'Tensor.average_pool': GGML.WindowOptions,
    'Tensor.conv': GGML.WindowOptions,
    'Tensor.conv_transpose': GGML.WindowOptions,
    'Tensor.max_pool': GGML.WindowOptions,
    'Tensor.resize': GGML.ResizeOptions,
};

/** @type {Array<[RegExp, number, (value: any, self: any) => unknown]>} */
const CONVERSIONS = [
    [/\.(load|load_full|save|compare)$|^Model(Converter|Loader)\.new$/, 0, asFile],
    [/^(ComputePlan\.compute|OnnxModel\.(compute|prepare_plan))$/, 0, asInputs],
    [/^Tensor\.new_\w+_bytes$/, 2, asBytes],
    [/^Tensor\.new_from_pixels$/, 0, asBytes],
];

// These end in a cancellable as the long calls do, but have no asynchronous form.
const CANCELLABLE = /\.(count_computed_nodes|encode_bytes|sample)$/;

// Besides the long calls, these can take much memory.
const ALLOCATING = /^Tensor\.(new_from_|new_state|get_bytes)/;

/** @param {unknown} value */
function checkText(value) {
    if (Array.isArray(value) && typeof value[0] === 'string')
        value.forEach(checkText);
    else if (typeof value === 'string' && value.includes('\0'))
        throw new TypeError('The text holds a NUL character, at which it would be cut off');
}

/**
 * Gives the function that turns what a caller passed into what C takes, or null if they are alike.
 *
 * @param {string} name as in “Session.send”
 * @param {number} count the number of arguments in C
 * @param {boolean} cancellable whether the last of them is a cancellable
 * @returns {((self: unknown, args: unknown[]) => unknown[]) | null}
 */
function argumentsOf(name, count, cancellable) {
    const optionsClass = OPTIONS[name];
    const defaults = [...DEFAULTS[name] ?? (optionsClass ? [null] : [])];
    if (cancellable)
        defaults.push(null);
    const conversions = CONVERSIONS.filter(([pattern]) => pattern.test(name));
    const allocates = cancellable || ALLOCATING.test(name);
    const required = count - defaults.length;
    if (defaults.length === 0 && conversions.length === 0 && !allocates)
        return null;

    return (self, args) => {
        if (args.length < required || args.length > count) {
            const range = required === count ? count : `${required} to ${count}`;
            throw new TypeError(`GGML.${name} takes ${range} arguments, not ${args.length}`);
        }
        if (allocates)
            applyMemoryPressure();

        defaults.forEach((value, i) => args[required + i] ??= value);
        args.forEach(checkText);
        for (const [, position, convert] of conversions)
            args[position] = convert(args[position], self);
        if (optionsClass) {
            const position = count - (cancellable ? 2 : 1);
            args[position] = asOptions(args[position], optionsClass);
        }
        return args;
    };
}

/**
 * @param {any} owner a class or its prototype
 * @param {string} className
 * @param {string} method
 */
function wrap(owner, className, method) {
    const blocking = owner[method];
    const count = blocking.length;
    const isLong = `${method}_async` in owner;
    const name = `${className}.${method}`;
    const adapt = argumentsOf(name, count, isLong || CANCELLABLE.test(name));
    if (!adapt)
        return;

    owner[method] = /** @this {any} @param {unknown[]} args */ function (...args) {
        return blocking.apply(this, adapt(this, args));
    };
    // So that a second copy of this module can wrap the function again.
    Object.defineProperty(owner[method], 'length', {value: count});
    if (!isLong)
        return;

    // This also makes an app's own call of Gio._promisify() harmless.
    Gio._promisify(owner, `${method}_async`, `${method}_finish`);
    const start = owner[`${method}_async`];
    owner[`${method}_async`] = /** @this {any} @param {unknown[]} args */ function (...args) {
        const self = typeof owner === 'function' ? owner : this;
        if (args.length > count || typeof args.at(-1) === 'function')
            return start.call(self, ...adapt(self, args.slice(0, -1)), args.at(-1));
        try {
            return start.apply(self, adapt(self, args));
        } catch (error) {
            return Promise.reject(error);
        }
    };
}

for (const className of Object.getOwnPropertyNames(GGML)) {
    // Records and enumerations have no methods to wrap, and some of them cannot even be looked at.
    const objectClass = /^[A-Z]\w*(?<!Class)$/.test(className) && Reflect.get(GGML, className);
    if (!(objectClass?.prototype instanceof GObject.Object))
        continue;

    for (const owner of [objectClass, objectClass.prototype]) {
        for (const name of Object.getOwnPropertyNames(owner)) {
            const {value} = Object.getOwnPropertyDescriptor(owner, name) ?? {};
            if (typeof value === 'function' && !/^_|_async$/.test(name))
                wrap(owner, className, name);
        }
    }
}

// Streams

/** @type {WeakMap<GGML.Session, ReplyStream>} */
const latestStreams = new WeakMap();

/** One turn of a session, sent when the loop starts and stopped when it is left. */
class ReplyStream {
    /** @type {GGML.Reply | null} */
    reply = null;

    #cancellable = new Gio.Cancellable();
    #chunks;

    /**
     * @param {GGML.Session} session
     * @param {Parameters<GGML.Session['stream']>} args
     */
    constructor(session, ...args) {
        this.#chunks = this.#send(session, ...args);
    }

    [Symbol.asyncIterator]() {
        return this.#chunks;
    }

    stop() {
        this.#cancellable.cancel();
    }

    /**
     * @param {GGML.Session} session
     * @param {Parameters<GGML.Session['stream']>} args
     */
    async *#send(session, ...[message, options, cancellable]) {
        // A loop that was abandoned must not get the chunks of this reply, nor this one its.
        latestStreams.get(session)?.stop();
        latestStreams.set(session, this);

        const outer = cancellable ?? new Gio.Cancellable();
        const follower = GObject.signal_connect(outer, 'cancelled', () => this.stop());
        if (outer.is_cancelled())
            this.stop();

        /** @type {string[]} */
        const pending = [];
        let ended = false;
        let wake = () => {};
        const handler = session.connect('chunk', (_, text) => {
            if (!this.#cancellable.is_cancelled())
                pending.push(text);
            wake();
        });
        const sent = session.send_async(message, options, this.#cancellable);
        const settled = Promise.allSettled([sent]).then(() => {
            session.disconnect(handler);
            ended = true;
            wake();
        });

        try {
            while (!this.#cancellable.is_cancelled() && (pending.length > 0 || !ended)) {
                if (pending.length > 0)
                    yield /** @type {string} */ (pending.shift());
                else
                    await new Promise(resolve => wake = () => resolve(null));
            }
            if (!this.#cancellable.is_cancelled())
                this.reply = await sent;
        } finally {
            GObject.signal_handler_disconnect(outer, follower);
            this.stop();
            await settled;
            if (latestStreams.get(session) === this)
                latestStreams.delete(session);
        }
    }
}

/** @type {GGML.Session['stream']} */
GGML.Session.prototype.stream = function (message, options = null, cancellable = null) {
    return new ReplyStream(this, message, options, cancellable);
};
