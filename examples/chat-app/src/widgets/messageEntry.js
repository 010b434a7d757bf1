import Gdk from 'gi://Gdk?version=4.0';
import GObject from 'gi://GObject';
import Gtk from 'gi://Gtk?version=4.0';

import {afterLayout} from './helpers.js';

/** A text view in which Enter sends, and into which one can dictate. */
export class MessageEntry extends Gtk.TextView {
    static {
        GObject.registerClass({GTypeName: 'ChatMessageEntry'}, this);
    }

    #provisional = new Gtk.TextTag({
        foreground_rgba: new Gdk.RGBA({red: 0.5, green: 0.5, blue: 0.5, alpha: 1}),
    });

    /** @type {Gtk.TextMark[] | null} Around the provisional text. */
    #marks = null;

    /** @param {Partial<Gtk.TextView.ConstructorProps>} [properties] */
    constructor(properties) {
        super(properties);
        this.buffer.tag_table.add(this.#provisional);

        const keys = new Gtk.EventControllerKey({propagation_phase: Gtk.PropagationPhase.CAPTURE});
        keys.connect('key-pressed', (_keys, key, _code, modifiers) => {
            const isEnter = [Gdk.KEY_Return, Gdk.KEY_KP_Enter, Gdk.KEY_ISO_Enter].includes(key);
            if (!isEnter || modifiers & Gdk.ModifierType.SHIFT_MASK)
                return Gdk.EVENT_PROPAGATE;

            // An input method may need the key to confirm a word.
            const event = keys.get_current_event();
            if (!(event && this.im_context_filter_keypress(event)))
                this.activate_action(this.editable ? 'win.send' : 'win.dictate', null);
            return Gdk.EVENT_STOP;
        });
        this.add_controller(keys);

        // A text view learns its height only after layout, and does not ask for another.
        // “upper” is notified in every layout, so asking each time would never end.
        let height = 0;
        this.connect('realize', () => this.vadjustment.connect('notify::upper', ({upper}) => {
            if (upper !== height)
                afterLayout(() => this.queue_resize());
            height = upper;
        }));
    }

    /**
     * Inserts at the cursor, in the place of the last provisional text.
     *
     * @param {string} text
     * @param {boolean} isFinal
     */
    insertDictated(text, isFinal) {
        const {buffer} = this;
        const cursor = buffer.get_iter_at_mark(buffer.get_insert());
        this.#marks ??= [true, false].map(staysLeft => buffer.create_mark(null, cursor, staysLeft));
        const [start, end] = this.#marks;
        const at = (/** @type {Gtk.TextMark} */ mark) => buffer.get_iter_at_mark(mark);
        buffer.delete(at(start), at(end));

        const before = at(start);
        const followsSpace = !before.backward_char() || /\s/.test(before.get_char());
        buffer.insert(at(end), followsSpace ? text.trimStart() : text.replace(/^\w/, ' $&'), -1);
        if (isFinal)
            buffer.move_mark(start, at(end));
        buffer.apply_tag(this.#provisional, at(start), at(end));
        this.scroll_mark_onscreen(end);
    }

    /** What was still provisional stays. */
    endDictation() {
        const {buffer} = this;
        buffer.remove_tag(this.#provisional, ...buffer.get_bounds());
        this.#marks?.forEach(mark => buffer.delete_mark(mark));
        this.#marks = null;
    }
}
