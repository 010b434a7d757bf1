import Adw from 'gi://Adw?version=1';
import {gettext as _} from 'gettext';

import {tell} from './dialogs.js';
import {newLabel} from './helpers.js';

const LONG_SECONDS = 10;

/** Shows one toast at a time. */
export class Toasts {
    #overlay;
    /** @type {Adw.Toast | null} */
    #toast = null;
    /** @type {Adw.Toast | null} */
    #problem = null;

    /** @param {Adw.ToastOverlay} overlay */
    constructor(overlay) {
        this.#overlay = overlay;
    }

    /**
     * @param {string} text
     * @param {{label: string, onClicked: () => void}} [button]
     * @param {number} seconds
     */
    show(text, button, seconds = button ? LONG_SECONDS : 3) {
        // The title of a toast is markup, and has room for one line.
        const label = newLabel({label: text, max_width_chars: 60, css_classes: ['toast-text']});
        const toast = new Adw.Toast({custom_title: label, timeout: seconds});
        if (button) {
            toast.button_label = button.label;
            toast.connect('button-clicked', button.onClicked);
        }
        toast.connect('dismissed', () => {
            if (this.#toast === toast)
                this.#toast = null;
        });

        this.dismiss();
        this.#toast = toast;
        this.#overlay.add_toast(toast);
        return toast;
    }

    /** @param {import('../problem.js').Problem} problem */
    showProblem({message, details}) {
        const window = /** @type {Adw.Window} */ (this.#overlay.get_root());
        const button = {label: _('_Details'), onClicked: () => tell(window, _('Details'), details)};
        this.#problem = this.show(message, details ? button : undefined, LONG_SECONDS);
    }

    /** For when the user tries again. An offer to undo stays. */
    dismissProblem() {
        if (this.#toast === this.#problem)
            this.dismiss();
    }

    dismiss() {
        this.#toast?.dismiss();
    }
}
