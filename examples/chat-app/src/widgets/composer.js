import Gdk from 'gi://Gdk?version=4.0';
import {gettext as _} from 'gettext';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import Gtk from 'gi://Gtk?version=4.0';

import {Dictation} from '../dictation.js';
import {Picture} from '../picture.js';
import {Problem} from '../problem.js';
import {format, formatPercent, uriOf} from '../util.js';
import {newIconButton, removeChildren, templateChildren} from './helpers.js';
import {MessageEntry} from './messageEntry.js';
import {newThumbnail} from './thumbnail.js';

Gio._promisify(Gdk.Clipboard.prototype, 'read_value_async');

/** @import {Message} from '../conversation.js' */

const PICTURE_SIZE = 80;

const CHILDREN = {
    dictateButton: Gtk.Button,
    editing: Gtk.Widget,
    entry: MessageEntry,
    pictureRow: Gtk.Widget,
    pictures: Gtk.Box,
    placeholder: Gtk.Label,
    sendButton: Gtk.Widget,
    stopButton: Gtk.Widget,
};

/** Where a message is typed or dictated, and given its pictures. */
export class Composer extends Gtk.Box {
    static {
        GObject.registerClass({
            GTypeName: 'ChatComposer',
            Template: uriOf('widgets/composer.ui'),
            InternalChildren: Object.keys(CHILDREN),
            Signals: {
                // The user has changed the message.
                'changed': {},
                'failed': {param_types: [GObject.TYPE_JSOBJECT]},
            },
        }, this);
    }

    dictation = new Dictation();

    #ui = templateChildren(this, CHILDREN);
    /** @type {Picture[]} */
    #pictures = [];
    #bufferHandler;

    /** @param {Partial<Gtk.Box.ConstructorProps>} [properties] */
    constructor(properties) {
        super(properties);
        const {entry, placeholder} = this.#ui;
        this.#bufferHandler = entry.buffer.connect('changed', () => this.emit('changed'));
        entry.buffer.connect('changed', () => placeholder.set_visible(entry.buffer.text === ''));
        entry.connect('paste-clipboard', () => this.#paste());

        this.dictation.connect('changed', () => this.#showDictation());
        this.dictation.connect('heard', (_source, text, isFinal) => {
            entry.insertDictated(text, isFinal);
        });
        this.dictation.connect('failed', (_source, problem) => this.emit('failed', problem));
    }

    /** @returns {Message} */
    get message() {
        return {text: this.#ui.entry.buffer.text, pictures: this.#pictures};
    }

    /**
     * @param {Message} message
     * @param {boolean} isEditing whether it is one that has been sent before
     */
    setMessage({text, pictures}, isEditing) {
        const {buffer} = this.#ui.entry;
        this.dictation.stop();
        GObject.signal_handler_block(buffer, this.#bufferHandler);
        buffer.text = text;
        GObject.signal_handler_unblock(buffer, this.#bufferHandler);
        this.#showPictures(pictures);
        this.#ui.editing.visible = isEditing;
    }

    /** @param {boolean} isBusy */
    setBusy(isBusy) {
        this.#ui.sendButton.visible = !isBusy;
        this.#ui.stopButton.visible = isBusy;
    }

    focusEntry() {
        this.#ui.entry.grab_focus();
    }

    /** @param {Gio.File[] | Gdk.FileList | Gdk.Texture} source */
    attach(source) {
        const files = source instanceof Gdk.FileList ? source.get_files() : source;
        return this.#add(files instanceof Gdk.Texture
            ? [Picture.fromBytes(files.save_to_png_bytes())]
            : files.map(Picture.fromFile));
    }

    /** @param {number} index */
    detach(index) {
        this.#changePictures(this.#pictures.filter((_picture, i) => i !== index));
    }

    /** @param {Array<Promise<Picture>>} pictures */
    async #add(pictures) {
        for (const outcome of await Promise.allSettled(pictures)) {
            if (outcome.status === 'fulfilled')
                this.#changePictures([...this.#pictures, outcome.value]);
            else
                this.emit('failed', Problem.from(outcome.reason, 'picture'));
        }
    }

    #paste() {
        const clipboard = this.get_clipboard();
        const offers = (/** @type {GObject.GType} */ type) => clipboard.formats.contain_gtype(type);

        // Copied files come with their paths as text, and copied cells with a picture of them.
        const type = [Gdk.FileList.$gtype, GObject.TYPE_STRING, Gdk.Texture.$gtype].find(offers);
        if (!type || type === GObject.TYPE_STRING)
            return;
        GObject.signal_stop_emission_by_name(this.#ui.entry, 'paste-clipboard');
        if (type === Gdk.Texture.$gtype) {
            this.#add([Picture.fromClipboard(clipboard)]);
            return;
        }
        clipboard.read_value_async(type, GLib.PRIORITY_DEFAULT, null).then(
            (/** @type {any} */ value) => this.attach(value),
            error => this.emit('failed', Problem.from(error, 'picture')));
    }

    /** @param {Picture[]} pictures */
    #changePictures(pictures) {
        this.#showPictures(pictures);
        this.focusEntry();
        this.emit('changed');
    }

    /** @param {Picture[]} pictures */
    #showPictures(pictures) {
        this.#pictures = pictures;
        this.#ui.pictureRow.visible = pictures.length > 0;
        removeChildren(this.#ui.pictures);
        pictures.forEach((picture, index) => {
            const overlay = new Gtk.Overlay({
                child: newThumbnail(picture, PICTURE_SIZE),
                valign: Gtk.Align.END,
            });
            overlay.add_overlay(newIconButton('window-close-symbolic', _('Remove Picture'), {
                action_target: GLib.Variant.new_uint32(index),
                action_name: 'win.detach',
                halign: Gtk.Align.END,
                valign: Gtk.Align.START,
                css_classes: ['circular', 'osd', 'small'],
            }));
            this.#ui.pictures.append(overlay);
        });
    }

    #showDictation() {
        const {dictateButton, entry, placeholder} = this.#ui;
        const {phase, fraction} = this.dictation;
        const isOn = phase !== 'idle';
        if (!isOn)
            entry.endDictation();
        entry.editable = !isOn;
        placeholder.label = {
            idle: _('Message'),
            starting: _('Starting…'),
            downloading: format(_('Downloading… %s'), formatPercent(fraction)),
            listening: _('Listening…'),
            finishing: _('Finishing…'),
        }[phase];

        const name = isOn ? _('Finish Dictating') : _('Dictate');
        dictateButton.tooltip_text = name;
        dictateButton.update_property([Gtk.AccessibleProperty.LABEL], [name]);
        dictateButton.css_classes =
            ['image-button', 'circular', phase === 'listening' ? 'destructive-action' : 'flat'];
    }
}
