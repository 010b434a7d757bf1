// Shows Markdown as labels with text attributes. No text is ever given to Pango as markup.

import GObject from 'gi://GObject';
import Gtk from 'gi://Gtk?version=4.0';
import Pango from 'gi://Pango?version=1.0';

import {parseBlocks} from '../markdownBlocks.js';
import {parseSpans} from '../markdownSpans.js';
import {CodeBlock} from './codeBlock.js';
import {newLabel} from './helpers.js';

/** @import {Block} from '../markdownBlocks.js' */

// Beyond these, a block would not fit a narrow window.
const MAX_DEPTH = 5;
const MAX_COLUMNS = 7;

const INDENT = 26;

// Grey and translucent, so that they suit the light style and the dark one.
/** @type {Record<import('../markdownSpans.js').Style, () => Pango.Attribute[]>} */
const ATTRIBUTES = {
    bold: () => [Pango.attr_weight_new(Pango.Weight.BOLD)],
    italic: () => [Pango.attr_style_new(Pango.Style.ITALIC)],
    struck: () => [Pango.attr_strikethrough_new(true)],
    address: () => [Pango.attr_foreground_alpha_new(0xb000)],
    code: () => [
        Pango.attr_family_new('monospace'),
        Pango.attr_scale_new(0.9),
        Pango.attr_background_new(0x8000, 0x8000, 0x8000),
        Pango.attr_background_alpha_new(0x3000),
    ],
};

/**
 * @param {string} source
 * @param {Partial<Gtk.Label.ConstructorProps>} properties
 */
function newText(source, properties = {}) {
    const {text, spans} = parseSpans(source);
    const attributes = new Pango.AttrList();
    // A hyphen where a long word wraps would be taken for a part of it.
    attributes.insert(Pango.attr_insert_hyphens_new(false));
    for (const {style, start, end} of spans) {
        for (const attribute of ATTRIBUTES[style]()) {
            attribute.start_index = start;
            attribute.end_index = end;
            attributes.insert(attribute);
        }
    }
    return newLabel({label: text, attributes, selectable: true, yalign: 0, ...properties});
}

/** @type {Record<Block['kind'], (block: Block) => Gtk.Widget>} */
const BUILDERS = {
    paragraph: ({text}) => newText(text),
    quote: ({text}) => newText(text, {css_classes: ['quote']}),
    code: () => new CodeBlock(),
    rule: () => new Gtk.Separator(),

    heading: ({text, mark = ''}) => newText(text, {
        css_classes: [['title-3', 'title-4'][mark.length - 1] ?? 'heading'],
        accessible_role: Gtk.AccessibleRole.HEADING,
    }),

    item({text, mark}) {
        const box = new Gtk.Box({spacing: 8, css_classes: ['item']});
        box.append(new Gtk.Label({label: mark, width_request: INDENT - 8, xalign: 1, yalign: 0}));
        box.append(newText(text, {hexpand: true}));
        return box;
    },

    table({rows = []}) {
        const grid = new Gtk.Grid({css_classes: ['table'], halign: Gtk.Align.START});
        rows.forEach((cells, row) => cells.forEach((cell, column) => {
            const label = newText(cell, {css_classes: row === 0 ? ['heading'] : []});
            grid.attach(label, column, row, 1, 1);
        }));
        return grid;
    },
};

/**
 * @param {Block} block
 * @returns {Block}
 */
function narrow(block) {
    const isTooWide = block.rows?.some(cells => cells.length > MAX_COLUMNS);
    const depth = Math.min(block.depth, MAX_DEPTH);
    return {...block, kind: isTooWide ? 'code' : block.kind, depth};
}

export class MarkdownView extends Gtk.Box {
    static {
        GObject.registerClass({GTypeName: 'ChatMarkdownView'}, this);
    }

    #markdown = '';
    /** @type {Array<{block: Block, widget: Gtk.Widget}>} */
    #shown = [];

    /** @param {string} markdown While that grows, only its last block is made anew. */
    setMarkdown(markdown) {
        if (markdown === this.#markdown)
            return;
        this.#markdown = markdown;

        const blocks = parseBlocks(markdown).map(narrow);
        const nKept = this.#shown.findIndex(({block: {kind, text, depth, mark}}, i) =>
            kind !== blocks[i]?.kind || depth !== blocks[i].depth ||
            (kind !== 'code' && (text !== blocks[i].text || mark !== blocks[i].mark)));
        for (const {widget} of nKept < 0 ? [] : this.#shown.splice(nKept))
            this.remove(widget);

        for (const block of blocks.slice(this.#shown.length)) {
            const widget = BUILDERS[block.kind](block);
            widget.margin_start = INDENT * block.depth;
            this.append(widget);
            this.#shown.push({block, widget});
        }

        // Code grows in place, so it can be scrolled and copied meanwhile.
        this.#shown.forEach(({widget}, i) => {
            if (widget instanceof CodeBlock)
                widget.setCode(blocks[i].text, blocks[i].mark ?? '');
        });
    }
}
