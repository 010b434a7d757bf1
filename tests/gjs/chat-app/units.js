// The parts of the app that need no display.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';

import {sourceOf, sourceOfName, suggest} from '../../../examples/chat-app/src/catalog.js';
import {Conversation} from '../../../examples/chat-app/src/conversation.js';
import {CONVERSATIONS, listFolder, writeSafely} from '../../../examples/chat-app/src/files.js';
import {parseBlocks} from '../../../examples/chat-app/src/markdownBlocks.js';
import {parseSpans} from '../../../examples/chat-app/src/markdownSpans.js';
import * as storage from '../../../examples/chat-app/src/storage.js';
import {format} from '../../../examples/chat-app/src/util.js';
import {assert, assertEqual, run, test} from '../harness.js';

function spansOf(source) {
    const {text, spans} = parseSpans(source);
    const bytes = new TextEncoder().encode(text);
    const decode = span => new TextDecoder().decode(bytes.slice(span.start, span.end));
    return [text, ...spans.map(span => `${span.style}:${decode(span)}`)];
}

function blocksOf(source) {
    return parseBlocks(source).map(({kind, depth, mark, text, rows}) =>
        `${depth} ${kind} ${mark ?? ''}|${rows?.join(';') ?? text}`);
}

test('inline marks become spans', () => {
    for (const [source, ...expected] of [
        ['😀 **é** *ü* _x_ ~~y~~', '😀 é ü x y', 'bold:é', 'italic:ü', 'italic:x', 'struck:y'],
        ['***both***', 'both', 'bold:both', 'italic:both'],
        ['**a *b* c**', 'a b c', 'italic:b', 'bold:a b c'],
        ['**Note:** `a*b*` ``c`d``', 'Note: a*b* c`d', 'bold:Note:', 'code:a*b*', 'code:c`d'],
        ['这是**重点**。', '这是重点。', 'bold:重点'],
        ['[**a**](http://b/_c_)', 'a (http://b/_c_)', 'bold:a', 'address: (http://b/_c_)'],
        ['\\*a\\*', '*a*'],
    ])
        assertEqual(spansOf(source), expected);
});

test('what only looks like a mark stays', () => {
    for (const source of [
        '2*3*4', 'a * b * c', '(a)*(b)*(c)', 'x**2 + y**2', 'snake_case_name', '__init__',
        'f(*args, **options)', 'calls[0](x)', '**open', '`open', '~5 to ~6', 'C:\\new \\(x\\)',
        '/tmp/*/*.c', '<b>&amp;</b>',
    ])
        assertEqual(spansOf(source), [source]);
});

test('blocks', () => {
    for (const [source, ...expected] of [
        ['a\r\nb\r\n\r\n## c\n---\n#d',
            '0 paragraph |a\nb', '0 heading ##|c', '0 rule |', '0 paragraph |#d'],
        ['* a\n  more\n    + b\n\t- c\n10. d\n\n    e\n\nf',
            '0 item •|a\nmore', '1 item •|b', '1 item •|c', '0 item 10.|d',
            '1 paragraph |e', '0 paragraph |f'],
        ['1. a\n   ```sh\n   # b\n\n    c\n   ```\n2. d',
            '0 item 1.|a', '1 code sh|# b\n\n c', '0 item 2.|d'],
        ['   ```\nif a:\n    b\n```', '0 code |if a:\n    b'],
        ['````\n```\n````\n~~~\nopen', '0 code |```', '0 code |open'],
        ['a\n\n    b\n\n    c\nd', '0 paragraph |a', '0 code |b\n\nc', '0 paragraph |d'],
        ['> a\n> b\nc | d', '0 quote |a\nb', '0 paragraph |c | d'],
        ['| a | b |\n|:-|-:|\n| c \\| d | |', '0 table |a,b;c \\| d,'],
    ])
        assertEqual(blocksOf(source), expected);
});

test('no letter is lost, wherever a reply breaks off', () => {
    const pieces = [...'ab*_~`|>#-[]()\\\n\t \u2028\r', '```', '1. ', '\n\n', '](', '|-|'];
    const letters = text => text.replace(/[^ab]/g, '');
    let seed = 1;
    const pick = () => pieces[(seed = seed * 48271 % 2147483647) % pieces.length];
    for (let i = 0; i < 2000; i++) {
        const source = Array.from({length: i % 40}, pick).join('');
        const shown = parseBlocks(source).map(({kind, mark, rows, text}) => kind === 'code'
            ? mark + text : (rows?.flat() ?? [text]).map(each => parseSpans(each).text).join(''));
        assert(letters(shown.join('')) === letters(source), JSON.stringify(source));
    }
});

test('suggestions fit in memory, and are not in the cache', () => {
    const names = (...args) => suggest(...args).map(model => model.name);
    assertEqual(names([], 2e9), ['SmolLM2 360M', 'SmolVLM 256M']);
    assertEqual([names([], 8e9)[0], names([], 16e9)[0]], ['SmolLM3 3B', 'Qwen3 8B']);
    assertEqual(names([{name: 'HuggingFaceTB/SmolLM2-360M-Instruct', runnable: true}], 2e9),
        ['SmolVLM 256M']);
});

test('suggestions fit in the limit of a container', () => {
    const root = `${GLib.get_user_cache_dir()}/root`;
    for (const [name, text] of Object.entries({
        'proc/meminfo': 'MemTotal: 64000000 kB',
        'proc/self/cgroup': '0::/',
        'sys/fs/cgroup/memory.max': '1200000000',
    })) {
        GLib.mkdir_with_parents(GLib.path_get_dirname(`${root}/${name}`), 0o700);
        GLib.file_set_contents(`${root}/${name}`, `${text}\n`);
    }
    GLib.setenv('GGML_GOBJECT_SYSTEM_ROOT', root, true);
    assertEqual(suggest([]).map(model => model.name), ['SmolVLM 256M']);
});

test('a model is named as people copy it', () => {
    for (const [text, repository] of [
        ['org/a:Q8_0', 'org/a:Q8_0'],
        ['hf.co/org/a:Q8_0', 'org/a:Q8_0'],
        ['https://huggingface.co/org/a/', 'org/a'],
        ['https://huggingface.co/org/a/tree/main', 'org/a'],
        ['https://huggingface.co/org/a/blob/v2/b.gguf', 'org/a@v2/b.gguf'],
        ['https://huggingface.co/org/a/resolve/main/b/c.gguf?download=true', 'org/a/b/c.gguf'],
    ])
        assertEqual(sourceOfName(text).repository, repository);
    assertEqual(sourceOf(Gio.File.new_for_commandline_arg('hf:org/a-GGUF:Q8_0')),
        {name: 'a Q8_0', repository: 'org/a-GGUF:Q8_0'});
});

test('deleting a chat spares its copies', () => {
    const copies = ['a.1.jsonl', 'a.1.2.damaged', 'a.jsonl.bak', 'a.sync-conflict.jsonl'];
    for (const name of ['a.jsonl', 'a.1.damaged', ...copies])
        writeSafely(CONVERSATIONS.get_child(name), new Uint8Array(1));
    storage.erase(Object.assign(new Conversation(), {id: 'a'}));
    assertEqual(listFolder(CONVERSATIONS).map(info => info.get_name()).sort(), copies.sort());
});

test('values are not formats, and can be reordered', () => {
    assertEqual([format('%s: %s', '%s$&', 2), format('%2$s %1$s', 'a', 'b')], ['%s$&: 2', 'b a']);
});

run();
