import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import Gtk from 'gi://Gtk?version=4.0';
import Pango from 'gi://Pango?version=1.0';

/**
 * The children of a widget's template, with their types.
 *
 * @template {Record<string, abstract new (...args: any) => any>} Classes
 * @param {Gtk.Widget} widget
 * @param {Classes} classes by id
 * @returns {{[Id in keyof Classes]: InstanceType<Classes[Id]>}}
 */
export function templateChildren(widget, classes) {
    const type = /** @type {any} */ (widget.constructor).$gtype;
    return /** @type {any} */ (Object.fromEntries(
        Object.keys(classes).map(id => [id, widget.get_template_child(type, id)])));
}

/**
 * @param {Gio.ActionMap} map
 * @param {Record<string, (parameter: any) => unknown>} handlers
 * @param {Record<string, string>} types of the parameters, for the actions that take one
 * @returns {Record<string, Gio.SimpleAction>}
 */
export function addActions(map, handlers, types = {}) {
    return Object.fromEntries(Object.entries(handlers).map(([name, handler]) => {
        const type = types[name] ? GLib.VariantType.new(types[name]) : null;
        const action = Gio.SimpleAction.new(name, type);
        action.connect('activate', (_action, parameter) => handler(parameter?.unpack()));
        map.add_action(action);
        return [name, action];
    }));
}

/**
 * Adjustments change during layout, when a change to a widget would not be drawn.
 *
 * @param {() => void} change
 */
export function afterLayout(change) {
    GLib.idle_add(GLib.PRIORITY_DEFAULT, () => {
        change();
        return GLib.SOURCE_REMOVE;
    });
}

/** @param {Gtk.Box} box */
export function removeChildren(box) {
    for (let child; (child = box.get_first_child());)
        box.remove(child);
}

/**
 * A label that takes no markup, and fits any width.
 *
 * @param {Partial<Gtk.Label.ConstructorProps>} properties
 */
export function newLabel(properties) {
    const {WORD_CHAR} = Pango.WrapMode;
    return new Gtk.Label({wrap: true, wrap_mode: WORD_CHAR, xalign: 0, ...properties});
}

/**
 * @param {string} icon
 * @param {string} name for the tooltip and for screen readers
 * @param {Partial<Gtk.Button.ConstructorProps>} properties
 */
export function newIconButton(icon, name, properties) {
    const button = new Gtk.Button({icon_name: icon, tooltip_text: name, ...properties});
    button.update_property([Gtk.AccessibleProperty.LABEL], [name]);
    return button;
}
