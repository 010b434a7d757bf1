import GObject from 'gi://GObject';
import Gtk from 'gi://Gtk?version=4.0';
import Pango from 'gi://Pango?version=1.0';

import {uriOf} from '../util.js';
import {templateChildren} from './helpers.js';

/** @import Gio from 'gi://Gio' */
/** @import {Conversation} from '../conversation.js' */

const CHILDREN = {list: Gtk.ListBox, search: Gtk.SearchEntry};

/** @param {any} conversation */
function newRow(conversation) {
    const {SYNC_CREATE} = GObject.BindingFlags;
    const title = new Gtk.Label({xalign: 0, hexpand: true, ellipsize: Pango.EllipsizeMode.END});
    const spinner = new Gtk.Spinner();
    conversation.bind_property('title', title, 'label', SYNC_CREATE);
    for (const property of ['visible', 'spinning'])
        conversation.bind_property('busy', spinner, property, SYNC_CREATE);

    const box = new Gtk.Box({spacing: 6});
    box.append(title);
    box.append(spinner);
    return new Gtk.ListBoxRow({child: box});
}

/** The saved conversations, to choose from and to search. */
export class Sidebar extends Gtk.Box {
    static {
        GObject.registerClass({
            GTypeName: 'ChatSidebar',
            Template: uriOf('widgets/sidebar.ui'),
            InternalChildren: Object.keys(CHILDREN),
            Signals: {'chosen': {param_types: [GObject.TYPE_OBJECT]}},
        }, this);
    }

    #ui = templateChildren(this, CHILDREN);
    #matches = new Gtk.FilterListModel();
    /** @type {Conversation | null} */
    #current = null;

    /** @param {Gio.ListModel} conversations */
    setConversations(conversations) {
        const {list, search} = this.#ui;
        this.#matches.model = conversations;
        list.bind_model(this.#matches, newRow);
        this.#matches.connect('items-changed', () => this.setCurrent(this.#current));
        list.connect('row-activated', (_list, row) => this.#choose(row.get_index()));

        search.connect('search-changed', () => this.#filter(search.text.trim().toLowerCase()));
        search.connect('activate', () => this.#choose(0));
        search.connect('stop-search', () => {
            search.text = '';
            this.emit('chosen', this.#current);
        });
    }

    /** @param {Conversation | null} conversation */
    setCurrent(conversation) {
        this.#current = conversation;
        const row = this.#ui.list.get_row_at_index(this.#findCurrent());
        if (row)
            this.#ui.list.select_row(row);
        else
            this.#ui.list.unselect_all();
    }

    /** @param {number} step 1 for the next conversation, or -1 for the one before */
    chooseNeighbour(step) {
        this.#choose(this.#findCurrent() + step);
    }

    focusSearch() {
        this.#ui.search.grab_focus();
    }

    #findCurrent() {
        let index = this.#matches.get_n_items() - 1;
        while (index >= 0 && this.#matches.get_item(index) !== this.#current)
            index--;
        return index;
    }

    /** @param {number} index */
    #choose(index) {
        if (index >= 0 && index < this.#matches.get_n_items())
            this.emit('chosen', this.#matches.get_item(index));
    }

    /** @param {string} words */
    #filter(words) {
        const has = (text = '') => text.toLowerCase().includes(words);
        this.#matches.set_filter(words ? Gtk.CustomFilter.new(item => {
            const {name, turns} = /** @type {Conversation} */ (item);
            return has(name) || turns.some(turn => has(turn.message.text) || has(turn.reply?.text));
        }) : null);
    }
}
