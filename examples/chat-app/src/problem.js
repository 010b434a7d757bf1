// Errors in words for the person at the keyboard. The library's own message, which is written for
// a developer, stays at hand as the details.

import {gettext as _} from 'gettext';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';

import GGML from './ggml.js';

/**
 * @typedef {keyof FOR_TASK} Task
 * @typedef {[domain: any, code: number, words: string]} Wording
 */

const {Error: Ggml} = GGML;
const {IOErrorEnum: Io} = Gio;

const FULL_DISK = _('There is not enough space on the disk');
const UNSUPPORTED = _('This app cannot chat with this kind of model');

/** @type {Wording[]} */
const FOR_ANY_TASK = [
    [Io, Io.NO_SPACE, FULL_DISK],
    [GLib.FileError, GLib.FileError.NOSPC, FULL_DISK],
    [Ggml, Ggml.NO_MEMORY, _('Not enough memory. Close some apps, or choose a smaller model.')],
    [Ggml, Ggml.BACKEND, _('The graphics card cannot be used. Turn it off under Models.')],
    [Ggml, Ggml.DEVICE_LOST, _('The graphics card failed. Try again, or turn it off.')],
    [Ggml, Ggml.FILE_CHANGED, _('The model’s files have changed. Try again.')],
];

/** @satisfies {Record<string, [otherwise: string, ...Wording[]]>} */
const FOR_TASK = {
    download: [
        _('The download failed. Check your connection, and try again.'),
        [Io, Io.PERMISSION_DENIED, _('Hugging Face has no public model of that name')],
        [Io, Io.NOT_FOUND, _('That model could not be found')],
        [Io, Io.BUSY, _('The server is busy. Try again later.')],
        [Ggml, Ggml.INVALID_ARGUMENT, _('That name does not stand for one model')],
        [Ggml, Ggml.UNSUPPORTED, UNSUPPORTED],
    ],
    load: [
        _('The model could not be opened'),
        [Io, Io.NOT_FOUND, _('The model is missing. It may have been moved or removed.')],
        [Io, Io.PERMISSION_DENIED, _('You are not allowed to read this model')],
        [Ggml, Ggml.MALFORMED, _('This is not a model, or it is damaged')],
        [Ggml, Ggml.UNSUPPORTED, UNSUPPORTED],
    ],
    reply: [
        _('The model could not reply'),
        [Ggml, Ggml.CONTEXT_FULL, _('The message is too long for this model')],
        [Ggml, Ggml.TEMPLATE, _('This model cannot go on with this conversation')],
    ],
    list: [_('The downloaded models could not be listed')],
    remove: [
        _('The model could not be removed'),
        [Io, Io.BUSY, _('The model is being downloaded. Stop that first.')],
    ],
    delete: [_('The chat could not be deleted')],
    save: [_('The files could not be written')],
    picture: [_('This is not a picture that can be opened')],
    dictate: [_('Dictation failed')],
};

export class Problem extends Error {
    /**
     * @param {string} words
     * @param {string} details
     */
    constructor(words, details = '') {
        super(words);
        this.details = details;
    }

    /**
     * @param {any} error
     * @param {Task} task what was being done
     */
    static from(error, task) {
        if (error instanceof Problem)
            return error;
        if (!(error instanceof GLib.Error))
            logError(error);

        const [otherwise, ...wordings] = FOR_TASK[task];
        const found = [...wordings, ...FOR_ANY_TASK].find(
            ([domain, code]) => error instanceof GLib.Error && error.matches(domain, code));
        return new Problem(found?.[2] ?? otherwise, error.message);
    }
}
