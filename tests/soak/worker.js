// The GJS worker of soak.py: promises, callbacks and blocking calls on the one JavaScript thread.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import System from 'system';

import GGML from '../../bindings/gjs/ggml.js';
import {settle} from '../gjs/harness.js';

const {F32, I32} = GGML.DataType;
const RATE = 8000;
const WAV_HEADER_SIZE = 44;
const VARIANTS = [0, 1, 2];
const MOST_THREADS = Math.min(2 * GLib.get_num_processors() + 3, 256);
const MOMENTS = ['never', 'before', 'at once', 'idle', 'timeout', 'handler', 'handler', 'handler'];

// The calls in flight, the oldest first.
const calls = new Set();
let randomState = 1;

// An exception would not leave a signal handler.
function check(condition, fault) {
    if (condition) return;
    printerr(`${fault}\n${new Error().stack}`);
    System.exit(1);
}

function random(count) {
    randomState = (Math.imul(randomState, 1664525) + 1013904223) >>> 0;
    return Math.floor(randomState / 2 ** 32 * count);
}

function pick(items) {
    return items[random(items.length)];
}

function noise(...shape) {
    const values = Float32Array.from({length: shape[0] * shape[1]}, () => random(999) / 999 - 0.5);
    return GGML.Tensor.from_array(values, shape);
}

// A copy of a session is judged by how its conversation goes on.
function digest(result) {
    if (Array.isArray(result)) return result.map(digest).join();
    if (result instanceof GGML.Reply) return result.text;
    if (result instanceof GGML.Session)
        return digest(result.send('more', {maxTokens: 4, sampler: new Hash()}));
    if (result instanceof GGML.Transcript)
        return `${result.duration} ${result.get_segments()[0].probability}`;
    if (result instanceof GGML.Classification) return result.get_logits().join();
    if (result instanceof GGML.CachedModel) return `${result.name} ${result.size}`;
    return GLib.compute_checksum_for_bytes(GLib.ChecksumType.MD5, result.get_bytes());
}

function endsWithProgress(target) {
    return [GGML.EmbeddingModel, GGML.TextClassifier, GGML.SpeechModel]
        .some(objectClass => target instanceof objectClass);
}

const Reverse = GObject.registerClass(class Reverse extends GGML.Operator {
    vfunc_compute([x]) {
        x.to_array().reverse();
        return x;
    }
});

// Makes the text depend on every bit of the logits.
const Hash = GObject.registerClass(class Hash extends GGML.Sampler {
    vfunc_choose(logits) {
        return [true, parseInt(digest(logits).slice(0, 8), 16) % 26];
    }
});

function onSignal(target, value) {
    const call = [...calls].find(c => c.target === target && !c.cancellable.is_cancelled());
    check(call, 'A signal came after its call was cancelled or completed');
    call.sawEnd = endsWithProgress(target) && value === 1;
    if (++call.signals === call.trigger && call.moment === 'handler') call.cancellable.cancel();
}

// Gives a dictation the form of a call. One that is asynchronous is fed from the main loop.
class Speaker {
    constructor(model) {
        this._dictation = GGML.Dictation.new(model, RATE, 1, null);
    }

    listen(samples, cancellable) {
        this._dictation.push(samples);
        this._dictation.close();
        return this._dictation.listen(cancellable);
    }

    listen_async(samples, ...rest) {
        this._dictation.push(samples.subarray(0, RATE));
        GLib.idle_add(GLib.PRIORITY_DEFAULT, () => {
            this._dictation.push(samples.subarray(RATE));
            this._dictation.close();
            return GLib.SOURCE_REMOVE;
        });
        return this._dictation.listen_async(...rest);
    }

    listen_finish(result) {
        return this._dictation.listen_finish(result);
    }
}

// `create(nThreads)` makes the object, whose `method` takes one of the lists in `variants`.
class Subject {
    constructor(name, create, method, variants, isKept = true) {
        Object.assign(this, {name, create, method, variants});
        this.references = variants.map(values =>
            digest(create(1)[method](...values, new Gio.Cancellable())));
        const areAlike = new Set(this.references).size === 1;
        check(areAlike === (variants[0].length === 0), `${name}: wrong references`);
        this.kept = isKept ? this._watch(this._warm(create(MOST_THREADS))) : null;
    }

    // Its caches would otherwise fill so slowly that a short soak takes that for a leak.
    _warm(target) {
        for (const values of this.variants) target[this.method](...values, new Gio.Cancellable());
        return target;
    }

    pick() {
        const nThreads = random(MOST_THREADS + 1);
        const target = this.kept ?? this._watch(this.create(nThreads));
        if (target instanceof GGML.ComputePlan)
            Object.assign(target, {nThreads, priority: random(3) - 1});
        return target;
    }

    _watch(target) {
        if (target instanceof GGML.ComputePlan) target.connect('node-computed', onSignal);
        if (target instanceof GGML.Session) target.connect('chunk', onSignal);
        if (target instanceof GGML.SpeechModel) target.connect('segment', onSignal);
        if (target instanceof GGML.Session || endsWithProgress(target))
            target.connect('progress', onSignal);
        return target;
    }
}

function listSubjects(folder, backends) {
    const plan = (output, glob = 'layer.*') => nThreads => {
        const graph = GGML.ComputeGraph.new([output]);
        const made = new GGML.ComputePlan({graph, backends, nThreads});
        made.observe(glob);
        return made;
    };
    const loader = (name, nThreads) =>
        new GGML.ModelLoader({file: folder.get_child(name), backends, nThreads});
    const onnx = nThreads => Object.assign(
        GGML.OnnxModel.load(folder.get_child('model.onnx')), {backends, nThreads, maxPlans: 2});

    const x = GGML.Tensor.new_input('x', F32, [128, 96]);
    const [left, right] = [0, 1].map(i => x.matmul(noise(96, 96)).tanh().named(`layer.${i}`));
    const top = left.add(right).matmul(noise(96, 8)).named('layer.top').softmax();
    const chosen = GGML.Tensor.select(GGML.Tensor.new_input('index', I32, []), [left, right]);
    const state = GGML.Tensor.new_state(F32, [128, 96])
        .write(left, GGML.Tensor.new_scalar(I32, 0), 0).matmul(noise(96, 8));
    const inputs = VARIANTS.map(() => [{x: noise(128, 96)}]);
    const choices = inputs.map(([named], i) => [{...named, index: new Int32Array([i % 2])}]);
    const model = loader('llama', MOST_THREADS).load_language_model();
    const session = () => new GGML.Session({model});
    const prompts = [...'abc'].map(text => [text, {maxTokens: 4, sampler: new Hash()}]);
    const weight = noise(16, 96);
    const batches = VARIANTS.map(i => [noise(1 + 5 * i, 16)]);
    const func = nThreads =>
        new GGML.Function(y => y.matmul(weight).tanh(), {backends, nThreads, maxPlans: 2});
    const classifier = nThreads => loader('classifier', nThreads).load_text_classifier();
    const texts = [[['one']], [['two', 'texts']], [['a', 'muchlongerthantheothers']]];

    // A prompt is one token, or its session is new, so that the cache never changes its batches.
    return [
        new Subject('a new plan', plan(top), 'compute', inputs, false),
        new Subject('a warm plan', plan(top, 'nothing'), 'compute', inputs),
        new Subject('an observed plan', plan(top), 'compute', inputs),
        new Subject('select', plan(chosen), 'compute', choices),
        new Subject('state', plan(state), 'compute', inputs),
        new Subject('a new plan with state', plan(state), 'compute', inputs, false),
        new Subject('an operator', plan(new Reverse().apply([left]).add(right)), 'compute', inputs),
        new Subject('a session', session, 'generate', prompts),
        new Subject('a chat turn', session, 'send', prompts, false),
        new Subject('embedding', n => loader('bert', n).load_embedding_model(), 'embed', texts),
        new Subject('ONNX', onnx, 'compute', batches.map(([batch]) => [{x: batch}])),
        new Subject('classifying', classifier, 'classify', texts.map(list => [...list, null])),
        new Subject('a function', func, 'compute', batches),
    ];
}

// On other back ends these would add nothing, or promise no equal bits.
function listCpuSubjects(folder) {
    const [llama, draft, seer] = ['llama', 'draft', 'smolvlm']
        .map(name => GGML.LanguageModel.load(folder.get_child(name)));
    const whisper = () => GGML.SpeechModel.load(folder.get_child('whisper'));
    const listener = whisper();
    const hashed = maxTokens => ({maxTokens, sampler: new Hash(), allowRepetition: true});
    const prompts = options => [...'abc'].map(text => [text, options]);
    const greedy = {maxTokens: 32, temperature: 0, allowRepetition: true};
    const schema = {jsonSchema: {type: 'string', minLength: 8, maxLength: 8}, seed: 1};
    const messages = [5, 12, 19].map(width => {
        const pixels = Uint8Array.from({length: 12 * width * 3}, (_, i) => i);
        const images = [GGML.Tensor.from_array(pixels, [12, width, 3])];
        return [{content: 'see', images}, hashed(4)];
    });
    const files = VARIANTS.map(i => folder.get_child(`voice-${i}.wav`));
    const voices = files.map(file =>
        new Int16Array(file.load_contents(null)[1].slice(WAV_HEADER_SIZE).buffer));
    const nothing = VARIANTS.map(() => []);

    const session = (model, draftModel = null) => () => new GGML.Session({model, draftModel});
    const conversation = () => {
        const made = session(seer)();
        made.send_message(...messages[0]);
        return made;
    };
    const cache = () => GGML.ModelCache.new(folder.get_child('hub'));
    const speaker = () => new Speaker(listener);
    const sound = () => GGML.AudioFile.open(files[0]);

    return [
        new Subject('shared steps', session(llama), 'generate', prompts(hashed(16)), false),
        new Subject('guesses', session(llama, draft), 'generate', prompts(greedy)),
        new Subject('a schema', session(seer), 'send', prompts(schema), false),
        new Subject('an image', session(seer), 'send_message', messages, false),
        new Subject('copying', conversation, 'copy', nothing),
        new Subject('listing', cache, 'list', nothing),
        new Subject('transcribing', whisper, 'transcribe', voices.map(v => [v, RATE, null])),
        new Subject('dictation', speaker, 'listen', voices.map(v => [v]), false),
        ...GGML.AudioFile.is_supported()
            ? [new Subject('sound', sound, 'read', [[-1], [RATE / 2], [RATE]], false)]
            : [],
    ];
}

function cancelLater(source, cancellable) {
    source.set_callback(() => {
        cancellable.cancel();
        return GLib.SOURCE_REMOVE;
    });
    source.attach(null);
}

// Gives the outcome of a call, whose `getResult()` returns or throws.
function judge(call, getResult) {
    const name = `${call.subject.name}, ${call.moment}`;
    try {
        const bits = digest(getResult());
        check(bits === call.subject.references[call.variant], `${name}: wrong bits`);
        // The last progress of a blocking call, and the handlers of a promise, come after its end.
        // A read that has taken its frames succeeds, and a function's callback follows a promise.
        const isLate = call.blocks
            ? call.sawEnd
            : call.isPromised || call.target instanceof GGML.AudioFile ||
                typeof call.target === 'function';
        check(!call.cancellable.is_cancelled() || isLate, `${name}: the cancel was ignored`);
        return 'finished';
    } catch (error) {
        const is = code => error instanceof GLib.Error && error.matches(Gio.IOErrorEnum, code);
        if (call.mayBeRefused && is(Gio.IOErrorEnum.PENDING)) return 'refused';
        check(is(Gio.IOErrorEnum.CANCELLED), `${name}: ${error}`);
        check(call.cancellable.is_cancelled(), `${name}: nobody cancelled the call`);
    } finally {
        check(calls.delete(call), `${name}: the call completed twice`);
    }
    if (call.moment === 'before') return 'before';
    if (call.signals > 0) return 'running';
    return call.wasQueued ? 'queued' : 'unseen';
}

async function makeCall(subject, blocks) {
    const target = subject.pick();
    const cancellable = new Gio.Cancellable();
    const call = {
        subject,
        target,
        cancellable,
        blocks,
        isPromised: random(2) === 0,
        variant: pick(VARIANTS),
        moment: pick(MOMENTS),
        trigger: 1 + random(3),
        signals: 0,
        wasQueued: [...calls].some(other => other.target === target),
        mayBeRefused: blocks && calls.size > 0,
    };
    const values = [...subject.variants[call.variant], cancellable];

    calls.add(call);
    if (call.moment === 'before') cancellable.cancel();
    if (call.moment === 'idle') cancelLater(GLib.idle_source_new(), cancellable);
    if (call.moment === 'timeout') cancelLater(GLib.timeout_source_new(random(2)), cancellable);
    if (blocks) return judge(call, () => target[subject.method](...values));

    const start = (...callback) => target[`${subject.method}_async`](...values, ...callback);
    const finish = result => judge(call, () => target[`${subject.method}_finish`](result));
    const outcome = call.isPromised
        ? start().then(result => judge(call, () => result), error => judge(call, () => {
            throw error;
        }))
        : new Promise(resolve => start((_, result) => resolve(finish(result))));
    if (call.moment === 'at once') cancellable.cancel();
    return await outcome;
}

async function runRound(subjects, runs) {
    const outcomes = {};
    for (let left = runs; left > 0;) {
        const count = 1 + random(Math.min(4, left));
        const choices = [pick(subjects), pick(subjects)];
        // Only the last call may block: the earlier ones are then in flight.
        const blocks = random(5) < 3;
        const burst = Array.from({length: count},
            (_, i) => makeCall(pick(choices), blocks && i === count - 1));
        for (const outcome of await Promise.all(burst))
            outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
        left -= count;
    }
    return outcomes;
}

async function main() {
    const folder = Gio.File.new_for_path(System.programArgs[0]);
    const stdin = new Gio.DataInputStream({baseStream: new Gio.UnixInputStream({fd: 0})});
    const readLine = () => stdin.read_line_utf8(null)[0];
    const subjects = GGML.Backend.list().flatMap(each => listSubjects(folder, [each.get_name()]));
    subjects.push(...listCpuSubjects(folder));

    for (let line = readLine(); line !== null; line = readLine()) {
        const [seed, runs] = line.split(' ').map(Number);
        randomState = seed;
        if (runs === 0) subjects.length = 0;
        const outcomes = await runRound(subjects, runs);
        await settle();
        System.gc();
        print(JSON.stringify({...outcomes, bytes: GGML.get_allocated_bytes()}));
    }
}

const loop = new GLib.MainLoop(null, false);
GLib.idle_add(GLib.PRIORITY_DEFAULT, () => {
    main().then(() => loop.quit(), error => check(false, `${error}\n${error.stack}`));
    return GLib.SOURCE_REMOVE;
});
loop.run();
