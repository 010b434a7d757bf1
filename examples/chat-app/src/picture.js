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

Gio._promisify(Gdk.Clipboard.prototype, 'read_async');
Gio._promisify(Gio.File.prototype, 'load_bytes_async');
Gio._promisify(Gio.File.prototype, 'query_info_async');
Gio._promisify(Gio.OutputStream.prototype, 'splice_async');

const MAX_FILE_SIZE = 100e6;
const THUMBNAIL_SIZE = 480;

export const PICTURE_NAME = /[0-9a-f]{64}/g;

/**
 * As apply_embedded_orientation(), but the work is left to the thread that reads the tensor.
 *
 * @param {GGML.Tensor} tensor of channels, rows and columns
 * @param {number} orientation as EXIF numbers it
 */
function turnUpright(tensor, orientation) {
    if ([5, 6, 7, 8].includes(orientation))
        tensor = tensor.swapaxes(1, 2);
    if ([3, 4, 7, 8].includes(orientation))
        tensor = tensor.slice(1, -1, Number.MIN_SAFE_INTEGER, -1);
    if ([2, 3, 6, 7].includes(orientation))
        tensor = tensor.slice(2, -1, Number.MIN_SAFE_INTEGER, -1);
    return tensor;
}

/**
 * @param {GdkPixbuf.Pixbuf} pixbuf
 * @param {number} size of the longer side
 * @param {GdkPixbuf.InterpType} method
 */
function scale(pixbuf, size, method) {
    const factor = size / Math.max(pixbuf.width, pixbuf.height);
    const [width, height] = [pixbuf.width, pixbuf.height].map(side => Math.ceil(side * factor));
    return /** @type {GdkPixbuf.Pixbuf} */ (pixbuf.scale_simple(width, height, method));
}

export class Picture {
    /** @type {GLib.Bytes | null} Only until they are saved. */
    #bytes = null;
    /** @type {Gdk.Texture | null} */
    #thumbnail = null;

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

    /**
     * Takes the bytes as they are offered. GTK would decode a texture on the main thread.
     *
     * @param {Gdk.Clipboard} clipboard
     */
    static async fromClipboard(clipboard) {
        const types = Gdk.ContentFormats.new_for_gtype(Gdk.Texture.$gtype)
            .union_deserialize_mime_types().get_mime_types() ?? [];
        const [input] = await clipboard.read_async(types, GLib.PRIORITY_DEFAULT, null);
        const output = Gio.MemoryOutputStream.new_resizable();
        const {CLOSE_SOURCE, CLOSE_TARGET} = Gio.OutputStreamSpliceFlags;
        await output.splice_async(/** @type {Gio.InputStream} */ (input),
            CLOSE_SOURCE | CLOSE_TARGET, GLib.PRIORITY_DEFAULT, null);
        return Picture.fromBytes(output.steal_as_bytes());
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
        if (!this.#thumbnail) {
            // Smoothing all the pixels of a photo would hold up the window.
            const whole = await this.#decode(null);
            const rough = scale(whole, 2 * THUMBNAIL_SIZE, GdkPixbuf.InterpType.NEAREST);
            const small = scale(rough, THUMBNAIL_SIZE, GdkPixbuf.InterpType.TILES);
            whole.copy_options(small);
            const upright = small.apply_embedded_orientation() ?? small;
            this.#thumbnail = Gdk.Texture.new_for_pixbuf(upright);
        }
        return this.#thumbnail;
    }

    /** @param {Gio.Cancellable} cancellable */
    async makeTensor(cancellable) {
        const pixbuf = await this.#decode(cancellable);
        const {width, height, rowstride} = pixbuf;
        const layout = pixbuf.get_has_alpha() ? 'RGBA' : 'RGB';
        const tensor = GGML.Tensor.new_from_pixels(
            pixbuf.read_pixel_bytes(), width, height, rowstride, layout);
        return turnUpright(tensor, Number(pixbuf.get_option('orientation')));
    }

    toJSON() {
        return this.name;
    }

    /**
     * PixbufAnimation decodes on another thread. The “async” functions of Pixbuf do not.
     *
     * @param {Gio.Cancellable | null} cancellable
     */
    async #decode(cancellable) {
        const {PixbufAnimation} = GdkPixbuf;
        const stream = Gio.MemoryInputStream.new_from_bytes(
            this.#bytes ?? (await PICTURES.get_child(this.name).load_bytes_async(cancellable))[0]);

        /** @type {Gio.AsyncResult} */
        const result = await new Promise(resolve => PixbufAnimation.new_from_stream_async(
            stream, cancellable, (_source, outcome) => resolve(outcome)));
        return PixbufAnimation.new_from_stream_finish(result).get_static_image();
    }
}
