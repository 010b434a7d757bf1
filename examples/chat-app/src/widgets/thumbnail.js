import {gettext as _} from 'gettext';
import Gtk from 'gi://Gtk?version=4.0';

/**
 * A widget that shows the picture as soon as it is decoded.
 *
 * @param {import('../picture.js').Picture} picture
 * @param {number} size of the longer side
 */
export function newThumbnail(picture, size) {
    const frame = new Gtk.Overlay({
        child: new Gtk.Image({icon_name: 'image-loading-symbolic'}),
        width_request: size,
        height_request: size,
        halign: Gtk.Align.END,
        overflow: Gtk.Overflow.HIDDEN,
        css_classes: ['thumbnail'],
    });

    picture.makeThumbnail().then(texture => {
        const {width, height} = texture;
        const scale = size / Math.max(width, height);
        const fit = (/** @type {number} */ length) => Math.max(length * scale, size / 2);
        frame.set_size_request(fit(width), fit(height));
        frame.set_child(null);

        // An overlay gets the size of the frame, and not its own, which is that of its pixels.
        frame.add_overlay(new Gtk.Picture({paintable: texture, alternative_text: _('Picture')}));
    }, () => {
        frame.child = new Gtk.Image({icon_name: 'image-missing-symbolic'});
        frame.tooltip_text = _('The picture is missing');
    });
    return frame;
}
