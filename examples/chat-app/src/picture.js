// A picture in a message. It is kept as the bytes that it came in, under their checksum, so that a
// conversation does not depend on the original file.

import {gettext as _} from 'gettext';
import Gdk from 'gi://Gdk?version=4.0';
import GdkPixbuf from 'gi://GdkPixbuf?version=2.0';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';

import {PICTURES, writeSafely} from './files.js';
import GGML from './ggml.js';
import {Problem} from './problem.js';

Gio._promisify(Gio.File.prototype, 'load_bytes_async');
Gio._promisify(Gio.File.prototype, 'query_info_async');

const MAX_FILE_SIZE = 100e6;
const THUMBNAIL_SIZE = 480;

export const PICTURE_NAME = /[0-9a-f]{64}/g;

export class Picture {
    /** @type {GLib.Bytes | null} Only until they are saved. */
    #bytes = null;

    /** @param {string} name */
    constructor(name) {
        this.name = name;
    }

    /** @param {Gio.File} file */
    static async fromFile(file) {
        const info = await file.query_info_async(
            'standard::size', Gio.FileQueryInfoFlags.NONE, GLib.PRIORITY_DEFAULT, null);
        if (info.get_size() > MAX_FILE_SIZE)
            throw new Problem(_('This file is too large to attach'));
        const [bytes] = await file.load_bytes_async(null);
        return Picture.fromBytes(bytes);
    }

    /** @param {GLib.Bytes} bytes of a file in any format that GdkPixbuf reads */
    static async fromBytes(bytes) {
        const name = GLib.compute_checksum_for_bytes(GLib.ChecksumType.SHA256, bytes);
        const picture = new Picture(/** @type {string} */ (name));
        picture.#bytes = bytes;
        await picture.makeThumbnail();
        return picture;
    }

    save() {
        if (this.#bytes)
            writeSafely(PICTURES.get_child(this.name), this.#bytes.toArray());
        this.#bytes = null;
    }

    async makeThumbnail() {
        return Gdk.Texture.new_for_pixbuf(await this.#decode(THUMBNAIL_SIZE, null));
    }

    /** @param {Gio.Cancellable} cancellable */
    async makeTensor(cancellable) {
        const pixbuf = await this.#decode(-1, cancellable);
        const {width, height, rowstride} = pixbuf;
        const layout = pixbuf.get_has_alpha() ? 'RGBA' : 'RGB';
        return GGML.Tensor.new_from_pixels(
            pixbuf.read_pixel_bytes(), width, height, rowstride, layout);
    }

    toJSON() {
        return this.name;
    }

    /**
     * @param {number} size of the longer side, or -1 for its own
     * @param {Gio.Cancellable | null} cancellable
     */
    async #decode(size, cancellable) {
        const {Pixbuf} = GdkPixbuf;
        const stream = Gio.MemoryInputStream.new_from_bytes(
            this.#bytes ?? (await PICTURES.get_child(this.name).load_bytes_async(cancellable))[0]);

        /** @type {Gio.AsyncResult} */
        const result = await new Promise(resolve => Pixbuf.new_from_stream_at_scale_async(
            stream, size, size, true, cancellable, (_source, outcome) => resolve(outcome)));
        const pixbuf = Pixbuf.new_from_stream_finish(result);
        return pixbuf.apply_embedded_orientation() ?? pixbuf;
    }
}
