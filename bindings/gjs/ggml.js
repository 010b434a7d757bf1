// Makes the GGML namespace idiomatic in GJS. Import this file in place of the typelib, or bundle a
// copy, which is why it is one file. It extends the classes in place, and every call of the plain
// typelib still works, unless GJS would silently change one of its arguments.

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

// Signatures

// GJS describes no function to its callers, so the typelib is read with the library that GJS itself
// reads it with. Version 3 has methods where version 2 has functions.
const HAS_GIREPOSITORY_3 = System.version >= 18502;
const {gi} = /** @type {any} */ (globalThis).imports;
gi.versions.GIRepository = HAS_GIREPOSITORY_3 ? '3.0' : '2.0';
const {Direction, Repository, TypeTag} = gi.GIRepository;
const repository = HAS_GIREPOSITORY_3 ? Repository.dup_default() : Repository.get_default();

/**
 * @param {string} kind as in “arg”, for an ArgInfo
 * @param {any} info
 * @param {string} method
 * @param {unknown[]} args
 */
function ask(kind, info, method, ...args) {
    if (HAS_GIREPOSITORY_3)
        return info[method](...args);
    return gi.GIRepository[`${kind}_info_${method.replace('_type_info', '_type')}`](info, ...args);
}

/**
 * @typedef {object} Type
 * @property {string} kind a basic type such as “gint32” or “utf8”, or a name such as “Gio.File”
 * @property {Type} [element] of an array
 * @typedef {Type & {name: string}} Parameter
 */

/**
 * @param {any} info
 * @returns {Type}
 */
function readType(info) {
    const tag = ask('type', info, 'get_tag');
    if (tag === TypeTag.ARRAY)
        return {kind: 'array', element: readType(ask('type', info, 'get_param_type', 0))};
    if (tag !== TypeTag.INTERFACE)
        return {kind: gi.GIRepository.type_tag_to_string(tag)};

    const target = ask('type', info, 'get_interface');
    const [namespace, name] = [target.get_namespace(), target.get_name()];
    const isEnumeration = typeof gi[namespace][name] === 'object';
    return {kind: isEnumeration ? 'gint32' : `${namespace}.${name}`};
}

/**
 * Gives what JavaScript passes to a function, or null if the class has none of that name in C.
 *
 * @param {string} className
 * @param {string} method
 * @returns {Parameter[] | null}
 */
function readParameters(className, method) {
    const info = ask('object', repository.find_by_name('GGML', className), 'find_method', method);
    if (!info)
        return null;

    const all = Array.from({length: ask('callable', info, 'get_n_args')},
        (_, i) => ask('callable', info, 'get_arg', i));
    const types = all.map(argument => ask('arg', argument, 'get_type_info'));
    const lengths = types.map(type => HAS_GIREPOSITORY_3
        ? type.get_array_length_index().reduce(
            (/** @type {boolean} */ found, /** @type {number} */ index) => found ? index : -1)
        : ask('type', type, 'get_array_length'));
    return all.flatMap((argument, i) =>
        lengths.includes(i) || ask('arg', argument, 'get_direction') === Direction.OUT
            ? []
            : [{name: argument.get_name(), ...readType(types[i])}]);
}

// Values that GJS would change: it takes null, NaN and Infinity for 0, cuts off fractions, wraps
// large integers around, and ends a text at its first NUL.

/** @type {Record<string, [number, number]>} the lowest value, and the first that is too large */
const INTEGER_RANGES = Object.fromEntries([8, 16, 32, 64].flatMap(bits => [
    [`gint${bits}`, [-(2 ** (bits - 1)), 2 ** (bits - 1)]],
    [`guint${bits}`, [0, 2 ** bits]],
]));

/**
 * @param {any} value
 * @param {Type} type
 * @param {string} role as in “axis of GGML.Tensor.slice”
 */
function checkValue(value, {kind, element}, role) {
    const range = INTEGER_RANGES[kind];
    if (range) {
        if (!Number.isInteger(value) && typeof value !== 'bigint')
            throw new TypeError(`Expected an integer for ${role}, not ${value}`);
        if (value < range[0] || value >= range[1])
            throw new RangeError(`${value} is out of range for ${role}`);
    } else if (kind === 'gdouble' || kind === 'gfloat') {
        if (typeof value !== 'number')
            throw new TypeError(`Expected a number for ${role}, not ${value}`);
    } else if (kind === 'gboolean') {
        if (![false, true, 0, 1].includes(value))
            throw new TypeError(`Expected true or false for ${role}, not ${value}`);
    } else if (typeof value === 'string') {
        if (value.includes('\0'))
            throw new TypeError(`A NUL character would cut off ${role}`);
    } else if (element && typeof value === 'object' && value !== null) {
        for (let i = 0; i < value.length; i++)
            checkValue(value[i], element, role);
    }
}

/**
 * By itself, JSON.stringify() would write null for NaN and Infinity.
 *
 * @param {unknown} data
 */
function asJson(data) {
    return JSON.stringify(data, (key, value) => {
        if (typeof value === 'number' && !Number.isFinite(value))
            throw new RangeError(`JSON cannot hold the ${value} of “${key}”`);
        return value;
    });
}

/** @param {unknown} value JSON text already, or data */
function asJsonText(value) {
    return typeof value === 'string' || value === null ? value : asJson(value);
}

// Properties

/** @type {Record<string, Type>} */
const PROPERTY_TYPES = {
    gint: {kind: 'gint32'},
    guint: {kind: 'guint32'},
    GEnum: {kind: 'gint32'},
    GFlags: {kind: 'guint32'},
    GStrv: {kind: 'array', element: {kind: 'utf8'}},
};

/** @type {Record<string, string>} how a GObject.Value takes a number that has a range */
const VALUE_SETTERS = {
    gdouble: 'set_double',
    gfloat: 'set_float',
    gint: 'set_int',
    gint64: 'set_int64',
    guint: 'set_uint',
    guint64: 'set_uint64',
};

/** @param {string} name with dashes, underscores or in camel case */
function asSnakeCase(name) {
    return name.replace(/[A-Z]/g, '_$&').toLowerCase().replaceAll('-', '_');
}

/** @param {string} name with underscores */
function asCamelCase(name) {
    return name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
}

/**
 * GObject only warns of a number outside a property's range, and keeps the old one.
 *
 * @param {any} value
 * @param {GObject.ParamSpec} spec
 */
function asPropertyValue(value, spec) {
    const role = `the property “${spec.name}”`;
    const kind = /** @type {string} */ (GObject.type_name(spec.value_type));
    const family = /** @type {string} */ (
        GObject.type_name(GObject.type_fundamental(spec.value_type)));
    if (/^max-(reasoning-)?tokens$/.test(spec.name) && value === Infinity)
        return GLib.MAXINT32;
    if (spec.name === 'json-schema')
        value = asJsonText(value);
    checkValue(value, PROPERTY_TYPES[kind] ?? PROPERTY_TYPES[family] ?? {kind}, role);

    if (kind in VALUE_SETTERS) {
        const boxed = /** @type {any} */ (new GObject.Value());
        boxed.init(spec.value_type);
        boxed[VALUE_SETTERS[kind]](value);
        if (GObject.param_value_validate(spec, boxed))
            throw new RangeError(`${value} is out of range for ${role}`);
    }
    return value;
}

/**
 * Checks what the constructor, an assignment and the setters give to the properties of a class.
 *
 * @param {any} objectClass
 */
function guardProperties(objectClass) {
    const {prototype} = objectClass;
    const specs = new Map(GObject.Object.list_properties.call(objectClass)
        .filter(spec => spec.owner_type === objectClass.$gtype)
        .filter(spec => spec.flags & GObject.ParamFlags.WRITABLE)
        .map(spec => [asSnakeCase(spec.name), spec]));
    if (specs.size === 0)
        return;

    /** @type {(name: string, value: unknown) => unknown} */
    const convert = (name, value) => {
        const spec = specs.get(asSnakeCase(name));
        return spec && !(value instanceof GObject.Value) ? asPropertyValue(value, spec) : value;
    };

    const {_init: init, set_property: setProperty} = prototype;
    prototype._init = function (/** @type {any} */ properties, /** @type {unknown[]} */ ...rest) {
        if (!isPlainObject(properties))
            return init.call(this, ...properties === undefined ? [] : [properties], ...rest);
        return init.call(this, Object.fromEntries(Object.entries(properties)
            .filter(([name, value]) => value !== null || !specs.has(asSnakeCase(name)))
            .map(([name, value]) => [name, convert(name, value)])), ...rest);
    };
    prototype.set_property = function (/** @type {string} */ name, /** @type {unknown} */ value) {
        return setProperty.call(this, name, convert(name, value));
    };

    for (const [name, spec] of specs) {
        for (const key of new Set([name, spec.name, asCamelCase(name)])) {
            const {get, set} = Object.getOwnPropertyDescriptor(prototype, key) ?? {};
            if (set) {
                Object.defineProperty(prototype, key, {get, set(value) {
                    set.call(this, asPropertyValue(value, spec));
                }});
            }
        }

        const setter = prototype[`set_${name}`];
        if (setter?.length === 1) {
            prototype[`set_${name}`] = function (/** @type {unknown} */ value) {
                return setter.call(this, asPropertyValue(value, spec));
            };
        }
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
 * @param {number} code
 * @param {string} message
 */
function newError(code, message) {
    return GLib.Error.new_literal(GGML.error_quark(), code, message);
}

/**
 * Unlike every(), findIndex() also visits the holes of an array.
 *
 * @param {unknown} values
 * @returns {values is number[]}
 */
function isListOfNumbers(values) {
    return Array.isArray(values) && values.findIndex(value => typeof value !== 'number') < 0;
}

/**
 * Gives the shape of nested arrays, and their elements.
 *
 * @param {any} values
 * @returns {[number[], any]}
 */
function unnest(values) {
    const shape = [values?.length];
    while (Array.isArray(values) && Array.isArray(values[0])) {
        const {length} = values[0];
        if (values.findIndex(row => !Array.isArray(row) || row.length !== length) >= 0)
            throw newError(GGML.Error.SHAPE, 'The rows of a tensor must have one length');
        shape.push(length);
        values = values.flatMap(row => Array.from(row));
    }
    return [shape, values];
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
    if (!(values instanceof Float64Array) && !isListOfNumbers(values))
        throw new TypeError('Expected a typed array or an array of numbers');

    const reals = new Float32Array(values);
    for (let i = 0; i < reals.length; i++) {
        if (!Number.isFinite(reals[i]) && Number.isFinite(values[i]))
            throw newError(GGML.Error.TYPE, `F32 cannot hold ${values[i]}`);
    }
    return [DataType.F32, reals];
}

/**
 * Fills in the one length of `shape` that may be -1.
 *
 * @param {number[]} shape
 * @param {number} count the number of elements
 */
function resolveShape(shape, count) {
    const known = shape.reduce((product, length) => product * (length === -1 ? 1 : length), 1);
    const open = shape.filter(length => length === -1).length;
    const rest = open === 1 && known > 0 ? count / known : 1;
    if (open > 1 || ![rest, ...shape].every(Number.isInteger) || known * rest !== count) {
        throw newError(GGML.Error.SHAPE,
            `${count} elements do not make a tensor of shape [${shape.join(', ')}]`);
    }
    return shape.map(length => length === -1 ? rest : length);
}

/** @type {typeof Tensor.from_array} */
Tensor.from_array = function (values, shape) {
    const [nesting, elements] = unnest(values);
    const [type, array] = asTypedArray(elements);
    return Tensor.new_from_bytes(type, resolveShape(shape ?? nesting, array.length), array);
};

/**
 * Makes a constant of a number or an array. Only a typed array has a type of its own.
 *
 * @param {any} value
 * @param {GGML.DataType} [type]
 * @returns {GGML.Tensor}
 */
function asTensor(value, type = DataType.F32) {
    if (GGML.data_type_get_block_n_elements(type) > 1)
        type = DataType.F32;
    if (typeof value === 'bigint')
        return Tensor.new_from_ints(type, [], [/** @type {any} */ (value)]);
    if (typeof value === 'number' || typeof value === 'boolean')
        return Tensor.new_scalar(type, Number(value));
    if (Array.isArray(value) && type !== DataType.F32)
        return Tensor.new_from_doubles(type, ...unnest(value));
    return Array.isArray(value) || ArrayBuffer.isView(value)
        ? Tensor.from_array(/** @type {any} */ (value))
        : value;
}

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

Tensor.prototype.item = function () {
    if (this.size !== 1)
        throw newError(GGML.Error.SHAPE, `Expected one element, not ${this.size}`);
    return this.to_array()[0];
};

/** @param {GGML.DataType} type */
Tensor.prototype.astype = function (type) {
    return this.cast(type);
};

// Messages as plain data

GGML.ChatMessage.fromJSON = data => GGML.ChatMessage.new_from_json(asJson(data));

GGML.ChatMessage.prototype.toJSON = function () {
    return JSON.parse(this.to_json());
};

/** @param {any} message */
function asMessage(message) {
    if (!isPlainObject(message))
        return message;
    const {role = 'user', content = '', images, ...others} = message;
    const [field] = Object.keys(others);
    if (images?.length > 0 && field !== undefined)
        throw new TypeError(`A message with images cannot have “${field}”`);
    return images && field === undefined
        ? GGML.ChatMessage.new_with_images(role, content, images)
        : GGML.ChatMessage.fromJSON(message);
}

/** @param {any} image a tensor, or a GdkPixbuf, whose library this module does not load */
function asImage(image) {
    if (!image?.get_rowstride)
        return image;
    return Tensor.new_from_pixels(image.read_pixel_bytes(), image.width, image.height,
        image.rowstride, image.has_alpha ? 'RGBA' : 'RGB');
}

// Tools and their calls, and the value of a reply

/** @param {any} tool */
function asTool(tool) {
    return isPlainObject(tool) ? GGML.Tool.new_from_json(asJson(tool)) : tool;
}

GGML.Tool.prototype.toJSON = function () {
    return JSON.parse(this.to_json());
};

const initSession = /** @type {any} */ (GGML.Session.prototype._init);
GGML.Session.prototype._init = function (/** @type {any} */ properties) {
    const {tools, ...others} = properties ?? {};
    const result = initSession.call(this, others);
    if (tools)
        this.set_tools(tools);
    return result;
};

// Getters

/** @type {Array<[object, string, (self: any) => unknown]>} */
const GETTERS = [
    [GGML.Reply.prototype, 'value', reply => JSON.parse(reply.get_json())],
    [GGML.ToolCall.prototype, 'arguments', call => JSON.parse(call.get_arguments_json())],
    [Tensor.prototype, 'T', tensor => tensor.transpose()],
    [Tensor.prototype, 'dtype', tensor => tensor.data_type],
    [Tensor.prototype, 'ndim', tensor => tensor.get_rank()],
    [Tensor.prototype, 'size', tensor => tensor.get_n_elements()],
];
for (const [prototype, name, read] of GETTERS) {
    Object.defineProperty(prototype, name, {configurable: true, get() {
        return read(this);
    }});
}

/**
 * Lets `get_name()` and `set_name()` be used as a property, where C cannot make one.
 *
 * @param {any} prototype
 * @param {string} name
 */
function addAccessor(prototype, name) {
    const [get, set] = [prototype[`get_${name}`], prototype[`set_${name}`]];
    if (get.length > 0 || name in prototype)
        return;
    for (const key of new Set([name, asCamelCase(name)])) {
        Object.defineProperty(prototype, key,
            {configurable: true, get, set: set?.length === 1 ? set : undefined});
    }
}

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
 * Gives an array the shape that is declared for an input, and a plain array its type too.
 *
 * @param {GGML.ComputePlan | GGML.OnnxModel} runner
 * @param {string} name
 * @param {any} values
 */
function asInput(runner, name, values) {
    checkValue(name, {kind: 'utf8'}, 'the name of an input');
    values = typeof values === 'number' ? [values] : values;
    if (!Array.isArray(values) && !ArrayBuffer.isView(values))
        return values;

    const declared = runner instanceof GGML.ComputePlan
        ? runner.graph?.get_inputs().find(input => input.name === name)
        : {get_shape: () => runner.get_shape(name), data_type: runner.get_data_type(name)};
    if (Array.isArray(values) && Array.isArray(values[0]))
        return asTensor(values, declared?.data_type);
    if (!declared || declared.data_type === DataType.F32 || !isListOfNumbers(values))
        return Tensor.from_array(/** @type {any} */ (values), declared?.get_shape());
    const shape = resolveShape(declared.get_shape(), values.length);
    return Tensor.new_from_doubles(declared.data_type, shape, values);
}

/**
 * @param {any} inputs
 * @param {GGML.ComputePlan | GGML.OnnxModel} runner
 */
function asInputs(inputs, runner) {
    if (!isPlainObject(inputs))
        return inputs;
    return Object.fromEntries(Object.entries(inputs).map(([name, values]) =>
        [name, asInput(runner, name, values)]));
}

/**
 * As in Python, a bound of a slice may be left open, or lie beyond an end.
 *
 * @param {any[]} args the axis, the bounds and the step
 */
function closeSliceBounds(args) {
    const end = Number.MAX_SAFE_INTEGER;
    const open = args[3] < 0 ? [end, -end] : [-end, end];
    for (const i of [1, 2]) {
        if (args[i] === null)
            args[i] = open[i - 1];
        else if (typeof args[i] === 'number' && Math.abs(args[i]) > end)
            args[i] = Math.sign(args[i]) * end;
    }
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
        .map(([name, value]) => [name, isPlainObject(value) ? asJson(value) : value])));
    for (const [name, value] of lists)
        object[`set_${name}`](value);
    return object;
}

/**
 * Also takes the settings of a standard sampler, a single stop string, and a regex or choices.
 *
 * @param {Array<[string, any]>} entries
 */
function constructGenerateOptions(entries) {
    const sampling = entries.filter(([name]) =>
        name in GGML.StandardSampler.prototype || name === 'logit_bias');
    const own = new Map(entries.filter(entry => !sampling.includes(entry)));
    if (sampling.length > 0) {
        if (own.get('sampler'))
            throw new TypeError(`Give either a sampler or “${sampling[0][0]}”, not both`);
        const sampler =
            construct(GGML.StandardSampler, sampling.filter(([name]) => name !== 'logit_bias'));
        const biases = new Map(sampling).get('logit_bias') ?? {};
        for (const [token, bias] of biases instanceof Map ? biases : Object.entries(biases))
            sampler.set_logit_bias(Number(token), bias);
        own.set('sampler', sampler);
    }

    if (['json_schema', 'grammar', 'regex', 'choices'].filter(name => own.has(name)).length > 1)
        throw new TypeError('Give only one of json_schema, grammar, regex and choices');
    for (const name of /** @type {const} */ (['regex', 'choices'])) {
        if (own.has(name))
            own.set('grammar', GGML.Grammar[`new_from_${name}`](own.get(name)));
        own.delete(name);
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
        .filter(([, value]) => value !== undefined && value !== null)
        .map(([name, value]) => [asSnakeCase(name), value]);
    return optionsClass === GGML.GenerateOptions
        ? constructGenerateOptions(entries)
        : construct(optionsClass, entries);
}

// The values of the last arguments, not counting a cancellable, for when they are left out. The
// generator of the TypeScript declarations reads this table.
/** @type {Record<string, unknown[]>} */
const DEFAULTS = {
    'ComputePlan.compute': [null],
    'EmbeddingModel.split': [0, -1, null, GGML.TextUnit.UTF16],
    'Function.compute': [null],
    'Function.get_plan': [null],
    'OnnxModel.compute': [null],
    'OnnxModel.prepare_plan': [null],
    'Session.add_adapter': [1],
    'Session.prepare_plan': [1],
    'Tensor.all': [null, false],
    'Tensor.any': [null, false],
    'Tensor.arange': [null, 1, DataType.F32],
    'Tensor.argmax': [false],
    'Tensor.argmin': [false],
    'Tensor.argsort': [-1, false],
    'Tensor.batch_norm': [null, null, 1e-5],
    'Tensor.concat': [0],
    'Tensor.conv': [null, null],
    'Tensor.conv_transpose': [null, null],
    'Tensor.cumsum': [GGML.CumsumFlags.NONE],
    'Tensor.full': [DataType.F32],
    'Tensor.group_norm': [null, null, 1e-5],
    'Tensor.instance_norm': [null, null, 1e-5],
    'Tensor.layer_norm': [null, null, 1e-5],
    'Tensor.log_softmax': [-1],
    'Tensor.max': [null, false],
    'Tensor.mean': [null, false],
    'Tensor.min': [null, false],
    'Tensor.one_hot': [-1],
    'Tensor.ones': [DataType.F32],
    'Tensor.pad': [GGML.PadMode.CONSTANT, null],
    'Tensor.prod': [null, false],
    'Tensor.rms_norm': [null, 1e-5],
    'Tensor.slice': [1],
    'Tensor.softmax': [-1],
    'Tensor.sort': [-1, false],
    'Tensor.split_sizes': [0],
    'Tensor.std': [null, false, 0],
    'Tensor.sum': [null, false],
    'Tensor.take_along_axis': [-1],
    'Tensor.top_k': [-1, true],
    'Tensor.top_k_indices': [-1, true],
    'Tensor.tril': [0],
    'Tensor.triu': [0],
    'Tensor.var': [null, false, 0],
    'Tensor.zeros': [DataType.F32],
    'TextClassifier.find_spans': [null, GGML.TextUnit.UTF16],
    'TextClassifier.split': [0, -1, null, GGML.TextUnit.UTF16],
    'Tokenizer.decode_full': [GGML.DecodeFlags.NONE],
    'Tokenizer.encode_bytes': [GGML.EncodeFlags.NONE],
    'Tokenizer.encode_full': [GGML.EncodeFlags.NONE],
    'Tokenizer.split': [-1, GGML.TextUnit.UTF16],
    'Tokenizer.tokenize': [null, 0, GGML.EncodeFlags.NONE, GGML.TextUnit.UTF16],
    'Tool.new': [null, null],
    'WeightFile.load_full': [GGML.WeightFileFlags.NONE],
};

// Besides the calls that can be cancelled, these can take much memory.
const ALLOCATING = /^(Tensor\.(new_from_|new_state|get_bytes)|ChatTemplate\.new)/;

// Text for which any other value stands as JSON. The generator of the declarations reads this too.
const JSON_PARAMETERS = [
    'Grammar.compile:source',
    'Grammar.new_from_json_schema:schema',
    'Session.add_tool_result:result',
    'Tool.new:parameters',
];

/** @type {Record<string, GGML.DataType>} the operands that count, by the name of the parameter */
const INDEX_TYPES = {
    index: DataType.I32,
    indices: DataType.I64,
    position: DataType.I64,
    positions: DataType.I64,
};

/**
 * As in Python, a number or a plain array takes the type of the tensor that it meets.
 *
 * @param {unknown} value
 * @param {unknown[]} partners
 */
function asOperand(value, partners) {
    if (value instanceof Tensor)
        return value;
    return asTensor(value, partners.find(partner => partner instanceof Tensor)?.data_type);
}

/**
 * Gives what turns the module's own spelling of an argument into the typelib's, if it has one.
 *
 * @param {string} name as in “Session.send”
 * @param {Parameter} parameter
 * @returns {((value: any, self: any, args: unknown[]) => unknown) | undefined}
 */
function findConversion(name, {name: parameter, kind, element}) {
    if (JSON_PARAMETERS.includes(`${name}:${parameter}`))
        return asJsonText;
    if (kind.endsWith('Options'))
        return options => asOptions(options, Reflect.get(GGML, kind.replace('GGML.', '')));
    if (element?.kind === 'GGML.ChatMessage')
        return messages => Array.isArray(messages) ? messages.map(asMessage) : messages;
    if (kind === 'GGML.ChatMessage')
        return asMessage;
    if (parameter === 'images')
        return images => Array.isArray(images) ? images.map(asImage) : images;
    if (element?.kind === 'GGML.Tool')
        return tools => Array.isArray(tools) ? tools.map(asTool) : tools;
    if (element?.kind === 'GGML.Tensor')
        return all => Array.isArray(all) ? all.map(value => asOperand(value, all)) : all;
    if (kind === 'GGML.Tensor' && parameter in INDEX_TYPES)
        return value => asTensor(value, INDEX_TYPES[parameter]);
    if (kind === 'GGML.Tensor')
        return (value, self, args) => asOperand(value, name === 'Tensor.where' ? args : [self]);
    if (kind === 'ghash' && /^(ComputePlan|OnnxModel)\./.test(name))
        return asInputs;
    return {'Gio.File': asFile, 'GLib.Bytes': asBytes}[kind];
}

/**
 * Types and booleans are numbers too, so `zeros(2, 3)` and `x.sum(0, 1)` could mean two things.
 *
 * @param {string} name as in “Tensor.zeros”
 * @param {Parameter[]} parameters
 * @param {unknown[]} args of which the first is a number in place of a list
 */
function withListOfOne(name, parameters, args) {
    if (parameters.some((parameter, i) =>
        ['type', 'keep_dims'].includes(parameter.name) && typeof args[i] === 'number')) {
        throw new TypeError(`Expected an array for “${parameters[0].name}” of GGML.${name}, ` +
            'since more numbers follow');
    }
    return [[args[0]], ...args.slice(1)];
}

/**
 * Gives the function that checks what a caller passed, and turns it into what C takes.
 *
 * @param {string} className
 * @param {string} method
 * @returns {(self: unknown, args: unknown[]) => unknown[]}
 */
function makeAdapter(className, method) {
    const parameters = readParameters(className, method);
    if (!parameters)
        return (_, args) => args;

    const name = `${className}.${method}`;
    const count = parameters.length;
    const cancellable = parameters.at(-1)?.kind === 'Gio.Cancellable';
    const takesOptions = parameters.at(cancellable ? -2 : -1)?.kind.endsWith('Options');
    const defaults = [...DEFAULTS[name] ?? (takesOptions ? [null] : [])];
    if (cancellable)
        defaults.push(null);
    const required = count - defaults.length;
    const allocates = cancellable || ALLOCATING.test(name);
    const roles = parameters.map(parameter => `“${parameter.name}” of GGML.${name}`);
    const conversions = parameters.map(parameter => findConversion(name, parameter));

    // A shape or axes, for which numbers may stand: `x.sum(0)`, and `x.reshape(2, 3)`.
    const takesList = className === 'Tensor' && /^gint/.test(parameters[0]?.element?.kind ?? '');

    // GJS only warns of further arguments, which would give a wrong result for `x.flatten(1)`.
    const refusesMore = required < count || className === 'Tensor';

    return (self, args) => {
        if (takesList && typeof args[0] === 'number')
            args = count === 1 ? [args] : withListOfOne(name, parameters, args);
        if (args.length < required || (args.length > count && refusesMore)) {
            const range = required === count ? count : `${required} to ${count}`;
            throw new TypeError(`GGML.${name} takes ${range} arguments, not ${args.length}`);
        }
        if (allocates)
            applyMemoryPressure();

        defaults.forEach((value, i) => args[required + i] ??= value);
        if (name === 'Tensor.slice')
            closeSliceBounds(args);
        else if (name === 'Tensor.arange' && args[1] === null)
            args.splice(0, 2, 0, args[0]);
        parameters.forEach((parameter, i) => {
            checkValue(args[i], parameter, roles[i]);
            if (conversions[i])
                args[i] = conversions[i](args[i], self, args);
        });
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

    // Reading all signatures would slow every program's start.
    /** @type {ReturnType<typeof makeAdapter> | undefined} */
    let adapter;
    /** @type {ReturnType<typeof makeAdapter>} */
    const adapt = (self, args) => (adapter ??= makeAdapter(className, method))(self, args);

    owner[method] = /** @this {any} @param {unknown[]} args */ function (...args) {
        return blocking.apply(this, adapt(this, args));
    };
    // So that a second copy of this module can wrap the function again.
    Object.defineProperty(owner[method], 'length', {value: count});
    if (!(`${method}_async` in owner))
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

// An asynchronous function is wrapped together with its blocking form.
const NOT_WRAPPED = /^(_|vfunc_|constructor$)|_(async|finish)$/;

for (const className of Object.getOwnPropertyNames(GGML)) {
    // Records and enumerations have no methods to wrap, and some of them cannot even be looked at.
    const objectClass = /^[A-Z]\w*(?<!Class)$/.test(className) && Reflect.get(GGML, className);
    if (!(objectClass?.prototype instanceof GObject.Object))
        continue;

    for (const owner of [objectClass, objectClass.prototype]) {
        for (const name of Object.getOwnPropertyNames(owner)) {
            const {value} = Object.getOwnPropertyDescriptor(owner, name) ?? {};
            if (typeof value === 'function' && !NOT_WRAPPED.test(name))
                wrap(owner, className, name);
        }
    }
    guardProperties(objectClass);
    for (const name of Object.getOwnPropertyNames(objectClass.prototype)) {
        if (name.startsWith('get_'))
            addAccessor(objectClass.prototype, name.slice('get_'.length));
    }
}

// These keep a number in F32 where a narrow float would lose by it.
for (const name of /** @type {const} */ (['add', 'subtract', 'multiply', 'divide', 'power'])) {
    const withTensor = Tensor.prototype[name];
    Tensor.prototype[name] = function (/** @type {any} */ other) {
        return typeof other === 'number'
            ? this[`${name}_scalar`](other)
            : withTensor.call(this, other);
    };
}

// A text with `images` among its options is sent as a message.
for (const end of ['', '_async']) {
    const prototype = /** @type {any} */ (GGML.Session.prototype);
    const sendText = prototype[`send${end}`];
    prototype[`send${end}`] = function (/** @type {any[]} */ ...args) {
        if (!isPlainObject(args[1]) || !('images' in args[1]))
            return sendText.apply(this, args);
        const [content, {images, ...options}, ...rest] = args;
        return this[`send_message${end}`]({content, images: images ?? []}, options, ...rest);
    };
    Object.defineProperty(prototype[`send${end}`], 'length', {value: sendText.length});
}

// Plans and functions

/**
 * Lets a constructor take something else before its properties.
 *
 * @param {any} objectClass
 * @param {(first: any) => boolean} applies
 * @param {(first: any, properties: any) => object} make
 */
function overloadConstructor(objectClass, applies, make) {
    const init = objectClass.prototype._init;
    objectClass.prototype._init = function (/** @type {any[]} */ ...args) {
        if (this.constructor === objectClass && applies(args[0]))
            return make(args[0], args[1] ?? {});
        // GJS would only warn, and drop the properties.
        if (this.constructor === objectClass && args.length > 1) {
            const name = objectClass.$gtype.name.replace('Ggo', 'GGML.');
            throw new TypeError(`Cannot make a ${name} of ${args[0]}`);
        }
        return init.apply(this, args);
    };
}

/** @type {(value: unknown) => boolean} */
const areOutputs = value => Array.isArray(value) || value instanceof Tensor;

overloadConstructor(GGML.ComputeGraph, areOutputs,
    outputs => GGML.ComputeGraph.new([outputs].flat()));
overloadConstructor(GGML.ComputePlan,
    first => areOutputs(first) || first instanceof GGML.ComputeGraph,
    (first, properties) => new GGML.ComputePlan(
        {...properties, graph: areOutputs(first) ? new GGML.ComputeGraph(first) : first}));
overloadConstructor(GGML.Function, code => typeof code === 'function', makeFunction);

/**
 * Copies nested arrays and objects, with what `replace` gives for each tensor or array of numbers.
 *
 * @param {any} value
 * @param {(tensor: GGML.Tensor) => unknown} replace
 * @returns {any}
 */
function mapTensors(value, replace) {
    let first = value;
    while (Array.isArray(first))
        first = first[0];
    if (value instanceof Tensor || ArrayBuffer.isView(value) ||
        (first !== value && typeof first === 'number'))
        return replace(asTensor(value));

    if (Array.isArray(value))
        return value.map(item => mapTensors(item, replace));
    if (isPlainObject(value)) {
        return Object.fromEntries(Object.entries(value)
            .map(([key, item]) => [key, mapTensors(item, replace)]));
    }
    if (value === Object(value) || typeof value === 'symbol')
        throw new TypeError('A GGML.Function takes and returns only tensors and plain data');
    return value;
}

// It passes for a tensor, but is no object that would stay alive in the library.
const SLOT = Object.create(Tensor.prototype);

/**
 * Gives the tensors among some values, and an outline: the values with a slot in place of each.
 *
 * @param {unknown[]} values
 * @returns {[GGML.Tensor[], unknown[]]}
 */
function takeTensors(values) {
    /** @type {GGML.Tensor[]} */
    const tensors = [];
    const outline = values.map(value => mapTensors(value, tensor => tensors.push(tensor) && SLOT));
    return [tensors, outline];
}

/** @type {(outline: unknown[], tensors: GGML.Tensor[]) => any[]} */
const putTensors = (outline, [...tensors]) =>
    outline.map(value => mapTensors(value, () => tensors.shift()));

/** @type {any} a subclass of GGML.Function, once one is needed */
let FunctionClass;
let isBuilding = false;

// Not within makeFunction(), whose first call's variables the class would keep for good.
function registerFunctionClass() {
    // Each copy of this module needs a type of its own.
    return GObject.registerClass(
        {GTypeName: `GgoJsFunction-${GLib.uuid_string_random()}`},
        class extends GGML.Function {
            /** @this {any} @param {GGML.Tensor[]} inputs */
            vfunc_build(inputs) {
                return this.buildGraph(inputs);
            }
        });
}

/**
 * @param {Function} code
 * @param {object} properties
 */
function makeFunction(code, properties) {
    FunctionClass ??= registerFunctionClass();
    const object = new FunctionClass(properties);

    /**
     * Finds the plan, which is where `code` runs. Its exceptions come out as they are.
     *
     * @param {unknown[]} args
     */
    function prepareCall(args) {
        const cancellable = args.at(-1) instanceof Gio.Cancellable ? args.pop() : null;
        const [inputs, outline] = takeTensors(args);
        const variant = JSON.stringify(outline, (_, value) => {
            if (typeof value === 'object')
                return value === SLOT ? 0 : value;
            return `${typeof value} ${Object.is(value, -0) ? '-0' : value}`;
        });

        /** @type {unknown[]} */
        const thrown = [];
        const wasBuilding = isBuilding;
        object.buildGraph = (/** @type {GGML.Tensor[]} */ placeholders) => {
            try {
                isBuilding = true;
                const value = code(...putTensors(outline, placeholders));
                const [outputs, returned] = takeTensors([value]);
                return Object.assign(GGML.ComputeGraph.new(outputs), {returned});
            } catch (error) {
                thrown.push(error);
                return null;
            } finally {
                isBuilding = wasBuilding;
            }
        };
        try {
            const plan = object.get_plan(inputs, variant);
            const {returned} = plan.graph;
            const pack = (/** @type {GGML.Tensor[]} */ results) => putTensors(returned, results)[0];
            return {plan, pack, args: [inputs, variant, cancellable]};
        } catch (error) {
            throw thrown.length > 0 ? thrown[0] : error;
        }
    }

    /** @param {unknown[]} args */
    function compute(...args) {
        const call = prepareCall(args);
        return call.pack(object.compute(...call.args));
    }

    /** @param {unknown[]} args */
    async function computeLater(args) {
        const call = prepareCall(args);
        return call.pack(await object.compute_async(...call.args));
    }

    /** @type {(...args: unknown[]) => unknown} inside another, it is a part of that one's graph */
    const callable = (...args) =>
        isBuilding ? code(...args.map(value => mapTensors(value, x => x))) : compute(...args);
    for (const {name} of GObject.Object.list_properties.call(GGML.Function)) {
        for (const key of new Set([asSnakeCase(name), asCamelCase(asSnakeCase(name))])) {
            Object.defineProperty(callable, key, {get: () => object[key], set(value) {
                object[key] = value;
            }});
        }
    }
    return Object.assign(callable, {
        compute,
        compute_async(/** @type {any[]} */ ...args) {
            if (typeof args.at(-1) !== 'function')
                return computeLater(args);
            const [cancellable, callback] = args.splice(-2);
            Promise.allSettled([computeLater([...args, cancellable ?? new Gio.Cancellable()])])
                .then(([result]) => callback(callable, result)).catch(logError);
            return undefined;
        },
        compute_finish(/** @type {PromiseSettledResult<unknown>} */ result) {
            if (result.status === 'rejected')
                throw result.reason;
            return result.value;
        },
        get_plan: (/** @type {unknown[]} */ ...args) => prepareCall(args).plan,
        release: () => object.release(),
    });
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
        let sent;
        if (typeof message === 'string')
            sent = session.send_async(message, options, this.#cancellable);
        else if (message)
            sent = session.send_message_async(message, options, this.#cancellable);
        else
            sent = session.respond_async(options, this.#cancellable);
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
GGML.Session.prototype.stream = function (message = null, options = null, cancellable = null) {
    if (message !== null && typeof message !== 'string' && !isPlainObject(message) &&
        !(message instanceof GGML.ChatMessage))
        throw new TypeError(`Expected a message or null, not ${message}`);
    return new ReplyStream(this, message, options, cancellable);
};
