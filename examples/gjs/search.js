// Finds the passages in a folder's text files that are closest in meaning to a question. The index
// is kept in the user's cache, so a later run only reads the files that have changed.
// Usage: gjs -m search.js MODEL FOLDER QUESTION [--reranker=MODEL] [--top=N]

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import System from 'system';

import GGML from '../../bindings/gjs/ggml.js';

const PASSAGE_TOKENS = 128;
const MAX_FILE_SIZE = 16 << 20;
const N_RERANKED = 30;
const ATTRIBUTES = 'standard::*,time::*';

/** @typedef {{score: number, name: string, line: number, text: string}} Hit */

/**
 * Keeps a file's name or contents from steering the terminal.
 *
 * @param {string} text
 */
function printable(text) {
    return text.replace(/\p{C}/gu, ' ');
}

/**
 * @param {Gio.File} file
 * @param {any} error
 */
function warn(file, error) {
    printerr(printable(`Skipping ${file.get_parse_name()}: ${error.message}`));
}

/** @param {unknown[]} parts */
function digest(...parts) {
    return /** @type {string} */ (
        GLib.compute_checksum_for_string(GLib.ChecksumType.SHA256, JSON.stringify(parts), -1));
}

/**
 * Gives each regular file that is not hidden, with a stamp that changes whenever the file does.
 *
 * @param {Gio.File} file
 * @param {boolean} followsLink whether to go into a folder behind a link
 * @returns {Generator<[Gio.File, string]>}
 */
function* listFiles(file, followsLink = true) {
    try {
        const info = file.query_info(ATTRIBUTES, Gio.FileQueryInfoFlags.NONE, null);
        const type = info.get_file_type();
        if (type === Gio.FileType.REGULAR) {
            const times = ['modified', 'modified-usec', 'changed', 'changed-usec'];
            yield [file, digest(file.get_uri(), info.get_size(),
                ...times.map(time => info.get_attribute_as_string(`time::${time}`)))];
        } else if (type === Gio.FileType.SYMBOLIC_LINK) {
            throw new Error('The link leads nowhere');
        } else if (type === Gio.FileType.DIRECTORY && (followsLink || !info.get_is_symlink())) {
            for (const child of listChildren(file)) {
                if (!child.get_uri().split('/').at(-1)?.startsWith('.'))
                    yield* listFiles(child, false);
            }
        }
    } catch (error) {
        warn(file, error);
    }
}

/** @param {Gio.File} folder */
function listChildren(folder) {
    const entries = folder.enumerate_children('standard::name', Gio.FileQueryInfoFlags.NONE, null);
    const children = [];
    for (let info; (info = entries.next_file(null));)
        children.push(entries.get_child(info));
    entries.close(null);
    return children.sort((a, b) => a.get_uri() < b.get_uri() ? -1 : 1);
}

/**
 * Gives an empty text for a file that is no text.
 *
 * @param {Gio.File} file
 */
function readText(file) {
    const stream = file.read(null);
    const data = stream.read_bytes(MAX_FILE_SIZE + 1, null).toArray();
    stream.close(null);

    const mark = data.subarray(0, 4).join();
    // That of UTF-32 can begin with that of UTF-16.
    const encoding = /^(255,254,0,0|0,0,254,255)/.test(mark) ? 'utf-32'
        : /^(255,254|254,255)/.test(mark) ? 'utf-16' : 'utf-8';
    if (encoding === 'utf-8' && data.subarray(0, 8192).includes(0))
        return '';
    if (data.length > MAX_FILE_SIZE)
        throw new Error('It has more than 16 MiB');

    const utf8 = encoding === 'utf-8' ? data : GLib.convert(data, 'utf-8', encoding)[0];
    const text = new TextDecoder().decode(utf8).replace(/^\ufeff/, '');
    return text.replaceAll('\0', ' ').replaceAll('\r\n', '\n');
}

/**
 * Saves the passages of a text with their vectors.
 *
 * @param {GGML.EmbeddingModel} model
 * @param {string} text
 * @param {Gio.File} entry
 */
async function add(model, text, entry) {
    // Somebody waits for this. An app that indexes in the background adds a low `priority`.
    const options = {promptName: 'document'};
    const limit = Math.min(PASSAGE_TOKENS, model.context_length);
    const pieces = await model.split_async(text, limit, -1, options, GGML.TextUnit.UTF16);
    const vectors = await model.embed_full_async(pieces.map(piece => piece.text), options);

    let [line, start] = [1, 0];
    const passages = pieces.map(piece => {
        line += text.slice(start, piece.start).split('\n').length - 1;
        start = piece.start;
        return [line, piece.text];
    });
    const writer = GGML.WeightWriter.new(GGML.WeightFormat.SAFETENSORS);
    writer.add_tensor('vectors', vectors);
    writer.add_tensor('passages',
        GGML.Tensor.from_array(new TextEncoder().encode(JSON.stringify(passages))));
    await writer.save_async(entry);
}

/**
 * Brings the index up to date, and gives the name and the entry of each file.
 *
 * @param {GGML.EmbeddingModel} model
 * @param {Gio.File} modelFile
 * @param {Gio.File} folder
 */
async function update(model, modelFile, folder) {
    const modelStamp = digest(...[...listFiles(modelFile)].map(([, stamp]) => stamp));
    const path = GLib.build_filenamev([GLib.get_user_cache_dir(), 'ggml-gobject-search',
        digest(modelFile.get_uri(), folder.get_uri())]);
    const cache = Gio.File.new_for_path(path);
    GLib.mkdir_with_parents(path, 0o700);

    /** @type {Array<[string, Gio.File]>} */
    const entries = [];
    for (const [file, stamp] of listFiles(folder)) {
        const entry = cache.get_child(digest(modelStamp, stamp));
        try {
            if (!entry.query_exists(null))
                await add(model, readText(file), entry);
            entries.push([file.get_parse_name(), entry]);
        } catch (error) {
            warn(file, error);
        }
    }

    const current = new Set(entries.map(([, entry]) => entry.get_uri()));
    for (const outdated of listChildren(cache).filter(entry => !current.has(entry.get_uri())))
        outdated.delete(null);
    return entries;
}

/** @param {GGML.Tensor} vectors */
function normalize(vectors) {
    return vectors.divide(vectors.square().sum([1], true).sqrt());
}

/**
 * Gives the best passage of each file.
 *
 * @param {Gio.File} modelFile
 * @param {Gio.File} folder
 * @param {string} question
 */
async function search(modelFile, folder, question) {
    const model = await GGML.EmbeddingModel.load_async(modelFile);
    const wanted = normalize(await model.embed_full_async([question], {promptName: 'query'}));

    /** @type {Hit[]} */
    const hits = [];
    for (const [name, entry] of await update(model, modelFile, folder)) {
        const file = await GGML.WeightFile.load_async(entry);
        const vectors = normalize(file.get_tensor('vectors'));
        const scores = vectors.matmul(wanted.transpose()).to_doubles();
        const passages = file.get_tensor('passages').get_bytes().toArray();
        const best = scores.reduce((first, score, i) => score > scores[first] ? i : first, 0);
        const [line, text] = JSON.parse(new TextDecoder().decode(passages))[best] ?? [];
        if (text !== undefined)
            hits.push({score: scores[best], name, line, text});
        file.release();
    }
    model.release();
    return hits.sort((a, b) => b.score - a.score);
}

/**
 * A reranker reads the question together with each passage, which is slower but better.
 *
 * @param {string} path
 * @param {string} question
 * @param {Hit[]} hits
 */
async function rerank(path, question, hits) {
    const model = await GGML.TextClassifier.load_async(path);
    const ranked = await model.rank_async(question, hits.map(hit => hit.text), {truncate: true});
    const scores = ranked.to_doubles();
    return hits.map((hit, i) => ({...hit, score: scores[i]})).sort((a, b) => b.score - a.score);
}

/** @param {string} name */
function getOption(name) {
    return ARGV.slice(3).find(word => word.startsWith(`--${name}=`))?.slice(name.length + 3);
}

try {
    if (ARGV.length < 3)
        throw new Error('Usage: search.js MODEL FOLDER QUESTION [--reranker=MODEL] [--top=N]');

    const [modelFile, folder] = ARGV.slice(0, 2).map(path => Gio.File.new_for_path(path));
    const [reranker, top] = [getOption('reranker'), Number(getOption('top') ?? 5)];
    let hits = await search(modelFile, folder, ARGV[2]);
    if (reranker)
        hits = await rerank(reranker, ARGV[2], hits.slice(0, Math.max(N_RERANKED, top)));
    if (hits.length === 0)
        throw new Error(`There is no text in ${ARGV[1]}`);

    for (const {score, name, line, text} of hits.slice(0, top)) {
        const start = [...text.replace(/\s+/g, ' ')].slice(0, 80).join('');
        print(printable(`${score.toFixed(2).padStart(5)} ${name}:${line}: ${start}`));
    }
} catch (error) {
    printerr(printable(/** @type {Error} */ (error).message));
    System.exit(1);
}
