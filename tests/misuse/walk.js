// Evaluates the cases of tests/python/support/misuse_cases.py: gjs -m walk.js SCRIPT FIRST_CASE.
// Each case is announced on stderr, so that a crash or a warning can be put down to it.

import GGML from 'gi://GGML?version=1.0';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import System from 'system';

const PATIENCE_MS = 20;
const CASES_PER_COLLECTION = 200;

const Identity = GObject.registerClass(
    class Identity extends GGML.Operator {
        vfunc_compute(inputs) {
            return inputs[0];
        }
    },
);

const Rectifier = GObject.registerClass(
    class Rectifier extends GGML.Function {
        vfunc_build(inputs) {
            return GGML.ComputeGraph.new(inputs.map(x => x.relu()));
        }
    },
);

const subclasses = {
    Operator: GObject.registerClass(class BareOperator extends GGML.Operator {}),
    Sampler: GObject.registerClass(class BareSampler extends GGML.Sampler {}),
};

function invoke(name, ...args) {
    const [owner, member] = name.split('.');
    const scope = owner ? GGML[owner] : GGML;
    return owner && scope.prototype[member]
        ? scope.prototype[member].call(...args)
        : scope[member](...args);
}

function start(name, ...args) {
    let outcome = null;
    invoke(name, ...args, (_, result) => {
        outcome = result;
    });
    while (outcome === null) GLib.MainContext.default().iteration(true);
    return outcome;
}

function finish(name, result) {
    const source = result.get_source_object();
    return invoke(name.replace(/async$/, 'finish'), ...(source ? [source] : []), result);
}

function call(name, ...args) {
    return name.endsWith('_async') ? finish(name, start(name, ...args)) : invoke(name, ...args);
}

function twice(name, ...args) {
    const result = start(name, ...args);
    finish(name, result);
    return finish(name, result);
}

function unlessRefused(body) {
    try {
        return body();
    } catch (error) {
        if (error instanceof GLib.Error) return null;
        throw error;
    }
}

// What was built may be a year's work.
function briefly(name, ...args) {
    const cancellable = new Gio.Cancellable();
    const timer = GLib.timeout_add(GLib.PRIORITY_DEFAULT, PATIENCE_MS, () => {
        cancellable.cancel();
        return GLib.SOURCE_CONTINUE;
    });
    unlessRefused(() => call(name, ...args, cancellable));
    GLib.source_remove(timer);
}

function touch(path) {
    GLib.mkdir_with_parents(GLib.path_get_dirname(path), 0o700);
    GLib.file_set_contents(path, '');
}

function after(method) {
    return it => {
        it[method]();
        return it;
    };
}

const words = {
    GGML,
    briefly,
    call,
    start,
    touch,
    twice,
    attempt: (...args) => unlessRefused(() => call(...args)),
    bare: name => new (subclasses[name] ?? GGML[name])(),
    big: BigInt,
    bytes: size => new GLib.Bytes(new Uint8Array(size).fill(63)),
    cancelled: () => after('cancel')(new Gio.Cancellable()),
    change: (name, ...args) => [call(name, ...args), args[0]],
    either: (first, second) => first ?? second,
    file: path => Gio.File.new_for_path(path),
    first: value => value,
    flags: (name, value) => value,
    foreign: () => new Gio.Menu(),
    get: (it, name) => it[name],
    identity: () => new Identity(),
    kept: sample => sample.kept ??= sample(),
    make: (name, properties) => new GGML[name](properties),
    member: (enumeration, name) => GGML[enumeration][name],
    put: (it, name, value) => Object.assign(it, {[name]: value}),
    rectifier: () => new Rectifier(),
    released: after('release'),
    repeat: (text, count) => text.repeat(count),
    resource: () => Gio.File.new_for_uri('resource:///missing'),
    task: () => Gio.Task.new(null, null, null),
    variant: text => GLib.Variant.parse(null, text, null, null),
};

// Some cases remove models from the default cache.
if (!GGML.ModelCache.new(null).get_folder().has_prefix(Gio.File.new_for_path('.')))
    throw new Error("The default cache is outside the walk's folder");

// The words are no globals, since one of the samples is called Function.
const compile = text => new Function('words', `with (words) return it => (${text});`)(words);
const [path, firstCase] = System.programArgs;
const script = JSON.parse(new TextDecoder().decode(GLib.file_get_contents(path)[1]));
const uses = new Map(Object.entries(script.uses).map(([name, text]) => [name, compile(text)]));

if (script.prelude) await import(script.prelude);
for (const [name, text] of Object.entries(script.samples)) words[name] = compile(text);

function use(value) {
    if (Array.isArray(value)) {
        value.slice(0, 4).forEach(use);
    } else if (value instanceof GObject.Object) {
        const body = uses.get(value.constructor.$gtype.name.slice(3));
        if (body) use(unlessRefused(() => body(value)));
    }
}

for (let number = Number(firstCase); number < script.cases.length; number++) {
    let value = null;
    printerr(`\n@case ${number}`);
    try {
        value = compile(script.cases[number])();
        if (value instanceof Promise) value = await value;
    } catch (error) {
        printerr(`@refused ${JSON.stringify(String(error).slice(0, 200))}`);
    }
    use(value);
    if (number % CASES_PER_COLLECTION === 0) System.gc();
}
