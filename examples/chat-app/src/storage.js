// Conversations on disk. Each is a file of JSON lines: a header, and then a line for each turn. So
// damage costs only the lines that it hits.

import {Conversation} from './conversation.js';
import {CONVERSATIONS, listFolder, PICTURES, readText, writeSafely} from './files.js';
import {Picture, PICTURE_NAME} from './picture.js';

/** @import Gio from 'gi://Gio' */

const SUFFIX = '.jsonl';

// What each kind of line looks like.
const MESSAGE = {text: '', pictures: ['']};
const HEADER = {name: '', modified: 0, nTurns: 0, draft: MESSAGE};
const REPLY = {text: '', reasoning: '', fields: '', model: '', speed: 0, notes: ['']};

/** @type {WeakSet<Conversation>} Those whose file has more in it than could be read. */
const partlyRead = new WeakSet();

/**
 * @param {any} value
 * @param {any} example
 * @returns {boolean}
 */
function isLike(value, example) {
    if (Array.isArray(example))
        return Array.isArray(value) && value.every(element => isLike(element, example[0]));
    if (typeof example === 'object')
        return Object.keys(example).every(key => isLike(value?.[key], example[key]));
    return typeof value === typeof example;
}

/** @param {string} line */
function parseLine(line) {
    try {
        return JSON.parse(line);
    } catch {
        return null;
    }
}

/** @param {{text: string, pictures: string[]}} message */
function toMessage({text, pictures}) {
    const names = pictures.flatMap(name => name.match(PICTURE_NAME) ?? []);
    return {text, pictures: names.map(name => new Picture(name))};
}

/** @param {Conversation} conversation */
const fileOf = conversation => CONVERSATIONS.get_child(conversation.id + SUFFIX);

/** @param {Gio.FileInfo} info */
function read(info) {
    const conversation = new Conversation();
    conversation.id = info.get_name().slice(0, -SUFFIX.length);
    conversation.modified = 1000 * info.get_attribute_uint64('time::modified');

    /** @type {any[]} */
    let lines = [];
    try {
        lines = readText(fileOf(conversation)).trim().split('\n').map(parseLine);
    } catch {
        // It is listed as damaged, like a file with nothing in it.
    }

    const header = isLike(lines[0], HEADER) ? lines[0] : null;
    if (header) {
        conversation.name = header.name;
        conversation.modified = header.modified;
        conversation.draft = toMessage(header.draft);
    }

    const turns = lines.filter(line => isLike(line?.message, MESSAGE) &&
        (line.reply === null || isLike(line.reply, REPLY)));
    for (const {message, reply} of turns) {
        if (reply)
            conversation.turns.push({message: toMessage(message), reply});
        else
            conversation.returnToDraft(toMessage(message));
    }

    conversation.isDamaged = turns.length !== header?.nTurns || turns.length !== lines.length - 1;
    if (conversation.isDamaged)
        partlyRead.add(conversation);
    return conversation;
}

export function readAll() {
    return listFolder(CONVERSATIONS).filter(info => info.get_name().endsWith(SUFFIX)).map(read);
}

/** @param {Conversation} conversation */
export function write(conversation) {
    const {id, name, modified, draft, turns} = conversation;
    const file = fileOf(conversation);
    if (conversation.isEmpty) {
        if (file.query_exists(null))
            file.delete(null);
        return;
    }

    if (partlyRead.has(conversation) && file.query_exists(null)) {
        const original = CONVERSATIONS.get_child(`${id}.${Date.now()}.damaged`);
        writeSafely(original, file.load_contents(null)[1]);
    }
    partlyRead.delete(conversation);

    const lines = [{name, modified, nTurns: turns.length, draft}, ...turns];
    const text = lines.map(line => `${JSON.stringify(line)}\n`).join('');
    writeSafely(file, new TextEncoder().encode(text));

    // These come last, so that a picture which does not fit on the disk costs no text.
    for (const {pictures} of [draft, ...turns.map(turn => turn.message)])
        pictures.forEach(picture => picture.save());
}

/** @param {Conversation} conversation with any originals that were kept of it */
export function erase({id}) {
    for (const info of listFolder(CONVERSATIONS)) {
        // A copy such as “ID.sync-conflict.jsonl” is a conversation of its own.
        const name = info.get_name();
        if (name.replace(/\.\d+\.damaged$/, SUFFIX) === id + SUFFIX)
            CONVERSATIONS.get_child(name).delete(null);
    }
}

/** Conversations share pictures. One stays as long as any file names it, even a damaged one. */
export function erasePicturesOutOfUse() {
    const unused = new Set(listFolder(PICTURES).map(info => info.get_name()));
    for (const info of unused.size > 0 ? listFolder(CONVERSATIONS) : []) {
        const text = readText(CONVERSATIONS.get_child(info.get_name()));
        text.match(PICTURE_NAME)?.forEach(name => unused.delete(name));
    }
    unused.forEach(name => PICTURES.get_child(name).delete(null));
}
