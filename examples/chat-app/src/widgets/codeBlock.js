import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import Gtk from 'gi://Gtk?version=4.0';

import {uriOf} from '../util.js';
import {templateChildren} from './helpers.js';

const CHILDREN = {code: Gtk.Label, copyButton: Gtk.Button, language: Gtk.Label};

export class CodeBlock extends Gtk.Box {
    static {
        GObject.registerClass({
            GTypeName: 'ChatCodeBlock',
            Template: uriOf('widgets/codeBlock.ui'),
            InternalChildren: Object.keys(CHILDREN),
        }, this);
    }

    #ui = templateChildren(this, CHILDREN);

    /**
     * @param {string} code
     * @param {string} language
     */
    setCode(code, language) {
        this.#ui.language.label = language;
        this.#ui.code.label = code;
        this.#ui.copyButton.action_target = GLib.Variant.new_string(code);
    }
}
