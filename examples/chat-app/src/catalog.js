// The models to choose from: those in the cache, and a few to download.

import {gettext as _} from 'gettext';
import GLib from 'gi://GLib';

import GGML from './ggml.js';

/** @import Gio from 'gi://Gio' */

/**
 * @typedef {object} Source
 * @property {string} name to show
 * @property {Gio.File} [file] a file or folder, or else:
 * @property {string} [repository] a name for GGML.Download
 *
 * @typedef {{name: string, repository: string, size: number, summary: string}} Suggestion
 */

/** @type {Suggestion[]} The largest first. A size is that of the weights. */
const SUGGESTIONS = [{
    name: 'Qwen3 8B',
    repository: 'Qwen/Qwen3-8B-GGUF:Q4_K_M',
    size: 5_027_783_488,
    summary: _('The most capable, and the slowest'),
}, {
    name: 'SmolLM3 3B',
    repository: 'ggml-org/SmolLM3-3B-GGUF:Q4_K_M',
    size: 1_915_305_312,
    summary: _('Thinks before it answers'),
}, {
    name: 'SmolLM2 360M',
    repository: 'HuggingFaceTB/SmolLM2-360M-Instruct',
    size: 723_674_912,
    summary: _('Quick, for simple questions in English'),
}, {
    name: 'SmolVLM 256M',
    repository: 'HuggingFaceTB/SmolVLM-256M-Instruct',
    size: 513_028_808,
    summary: _('Describes pictures in English'),
}];

export const SPEECH_MODEL = {repository: 'openai/whisper-base', size: 290_403_936};

const HUB_PREFIX = /^(hf:\/*|(https?:\/\/)?(www\.)?(hf|huggingface)\.co\/)/;
const HUB_PAGE = /^([^/]+\/[^/]+)\/(?:blob|resolve|tree)\/([^/]+)/;

/**
 * The weights may take half of the memory. The rest is for the conversation and the desktop.
 *
 * @param {GGML.CachedModel[]} cached which are not suggested again
 * @param {number} memorySize
 */
export function suggest(cached, memorySize = GGML.get_memory_size()) {
    return SUGGESTIONS.filter(({repository, size}) => size < memorySize / 2 &&
        !cached.some(model => model.runnable && model.name === repository));
}

/** @param {Gio.Cancellable} cancellable */
export async function findSpeechModel(cancellable) {
    // Listing reads every model, which would keep the speaker waiting.
    const usual = await new GGML.Download({repository: SPEECH_MODEL.repository, offline: true})
        .fetch_async(cancellable).catch(() => null);
    if (usual)
        return usual;

    const models = (await new GGML.ModelCache().list_async(cancellable))
        .filter(model => model.runnable && model.kind === GGML.ModelKind.SPEECH_MODEL);

    // A large one would not keep up with the speaker.
    const distance = (/** @type {GGML.CachedModel} */ {size}) => Math.abs(size - SPEECH_MODEL.size);
    return models.sort((a, b) => distance(a) - distance(b)).at(0)?.file ?? null;
}

/** @param {string} repository as in “owner/model:Q4_K_M” or “owner/model/file.gguf” */
export function nameOf(repository) {
    const last = repository.split('/').filter(Boolean).at(-1) ?? repository;
    return last.replace(/(-GGUF)?:/i, ' ');
}

/**
 * @param {string} text a name for GGML.Download or for Ollama, or the address of a page or a file
 * @returns {Source}
 */
export function sourceOfName(text) {
    const repository = text.replace(HUB_PREFIX, '').replace(/\/?([?#].*)?$/, '').replace(HUB_PAGE,
        (_match, name, revision) => revision === 'main' ? name : `${name}@${revision}`);
    return {name: nameOf(repository), repository};
}

/**
 * @param {Gio.File} file which on the command line may be “hf:ORG/NAME”
 * @returns {Source}
 */
export function sourceOf(file) {
    if (file.has_uri_scheme('hf'))
        return sourceOfName(file.get_uri());
    return {name: GLib.filename_display_basename(file.get_parse_name()), file};
}
