import GGML from 'gi://GGML?version=1.0';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import System from 'system';

import {assert, assertCancelled, assertEqual, assertFails, run, test} from './harness.js';

Gio._promisify(GGML.Download.prototype, 'fetch_async');
Gio._promisify(GGML.ModelCache.prototype, 'list_async');
Gio._promisify(GGML.ModelCache.prototype, 'remove_async');

if (!GGML.Download.is_supported() || !GLib.find_program_in_path('python3')) {
    print('1..0 # SKIP needs libsoup, and Python for the server');
    System.exit(0);
}

const IO = Gio.IOErrorEnum;
const WEIGHTS = 'weights '.repeat(100000);
const SERVER = Gio.File.new_for_uri(import.meta.url).resolve_relative_path(
    '../../python/support/fake_hub.py').get_path();

function remove(file) {
    const flags = Gio.FileQueryInfoFlags.NOFOLLOW_SYMLINKS;
    if (file.query_file_type(flags, null) === Gio.FileType.DIRECTORY) {
        const children = file.enumerate_children('standard::name', flags, null);
        for (let info; (info = children.next_file(null));) remove(children.get_child(info));
    }
    file.delete(null);
}

// Gives the body a download from a server of its own, into an empty cache.
function testDownload(name, body) {
    test(name, async () => {
        const folder = GLib.dir_make_tmp('ggml-download-XXXXXX');
        GLib.file_set_contents(`${folder}/tiny.gguf`, WEIGHTS);
        const server = Gio.Subprocess.new(['python3', SERVER, `org/model=${folder}`],
            Gio.SubprocessFlags.STDIN_PIPE | Gio.SubprocessFlags.STDOUT_PIPE);
        try {
            const [url] = Gio.DataInputStream.new(server.get_stdout_pipe()).read_line_utf8(null);
            GLib.setenv('HF_ENDPOINT', url, true);
            const cacheDir = Gio.File.new_for_path(`${folder}/cache`);
            const properties = {repository: 'org/model', cacheDir, token: '', offline: false};
            await body(new GGML.Download(properties));
        } finally {
            server.force_exit();
            remove(Gio.File.new_for_path(folder));
        }
    });
}

function assertWhole(file) {
    assert(new TextDecoder().decode(file.load_contents(null)[1]) === WEIGHTS);
}

testDownload('a fetch reports progress and gives the file', async download => {
    const seen = [];
    download.connect('progress', (_, done, total) => seen.push([done, total]));
    assertWhole(await download.fetch_async(null));
    assertEqual([seen[0], seen.at(-1)], [[0, WEIGHTS.length], [WEIGHTS.length, WEIGHTS.length]]);
});

testDownload('the cache lists a download, and removes it', async download => {
    const file = await download.fetch_async(null);
    const cache = new GGML.ModelCache({folder: download.cacheDir});
    const [model, ...others] = await cache.list_async(null);
    assertEqual([model.name, model.size, model.complete, model.runnable, others],
        ['org/model/tiny.gguf', WEIGHTS.length, true, false, []]);
    assert(model.file.equal(file));

    await cache.remove_async(model.name, null);
    assertEqual([file.query_exists(null), cache.list(null)], [false, []]);
});

testDownload('a cancelled fetch falls silent, and the next one works', async download => {
    const cancellable = new Gio.Cancellable();
    let count = 0;
    download.connect('progress', () => {
        count++;
        cancellable.cancel();
    });
    await assertCancelled(() => download.fetch_async(cancellable));
    assertEqual(count, 1);
    assertWhole(await download.fetch_async(null));
});

testDownload('a fetch copies the properties as it starts', async download => {
    const first = download.fetch_async(null);
    download.file_name = 'other.gguf';
    await assertFails(() => download.fetch_async(null), IO, IO.NOT_FOUND, 'tiny.gguf');
    assertWhole(await first);
});

testDownload('a handler that would wait for its own fetch fails', async download => {
    let nested;
    download.connect('progress', (_, done) => {
        if (done > 0)
            nested ??= assertFails(() => download.fetch(null), IO, IO.PENDING);
    });
    assertWhole(download.fetch(null));
    assert(nested);
    await nested;
});

run();
