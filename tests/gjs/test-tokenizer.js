// Offsets that slice JavaScript's strings.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';

import GGML from '../../bindings/gjs/ggml.js';
import {assertCancelled, assertEqual, assertFails, run, test} from './harness.js';

const WORDS = ['[UNK]', '[CLS]', '[SEP]', 'cafe', '##s', '😀', '!'];

function load() {
    const folder = Gio.File.new_for_path(GLib.dir_make_tmp(null));
    const file = folder.get_child('vocab.txt');
    GLib.file_set_contents(file.get_path(), WORDS.join('\n'));
    try {
        return GGML.Tokenizer.load(folder);
    } finally {
        file.delete(null);
        folder.delete(null);
    }
}

test('offsets count units of UTF-16', () => {
    const tokens = load().tokenize('😀 Cafés');
    assertEqual(tokens.get_ids(), [5, 3, 4]);
    assertEqual(tokens.get_offsets(), [0, 2, 3, 7, 7, 8]);
});

test('a pair has types, and is cut to fit', async () => {
    const {ADD_SPECIAL} = GGML.EncodeFlags;
    const tokens = await load().tokenize_async('café', '😀 😀 😀', 6, ADD_SPECIAL);
    assertEqual(tokens.get_ids(), [1, 3, 2, 5, 5, 2]);
    assertEqual(tokens.get_type_ids(), [0, 0, 0, 1, 1, 1]);
    assertEqual(tokens.get_sequence_ids(), [-1, 0, -1, 1, 1, -1]);
    assertEqual(tokens.get_n_truncated(), 1);
});

test('pieces know where they are', async () => {
    const text = '😀 😀! Café 😀! Cafés!';
    const pieces = await load().split_async(text, 6, 0);
    assertEqual(pieces.map(piece => piece.text), ['😀 😀!', 'Café 😀!', 'Cafés!']);
    assertEqual(pieces.map(({start, end}) => text.slice(start, end)), pieces.map(p => p.text));
});

test('a large overlap fails, and a cancel stops', async () => {
    const tokenizer = load();
    const {INVALID_ARGUMENT} = GGML.Error;
    await assertFails(() => tokenizer.split('a', 6, 4), GGML.Error, INVALID_ARGUMENT, 'overlap');

    const cancellable = new Gio.Cancellable();
    const text = 'café '.repeat(1e6);
    const pieces = tokenizer.split_async(text, 6, 0, GGML.TextUnit.BYTE, cancellable);
    cancellable.cancel();
    await assertCancelled(() => pieces);
});

run();
