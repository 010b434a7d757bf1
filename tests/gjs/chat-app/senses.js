// Scenarios of pictures and dictation.

import Gdk from 'gi://Gdk?version=4.0';
import GdkPixbuf from 'gi://GdkPixbuf?version=2.0';
import Gio from 'gi://Gio';
import Gtk from 'gi://Gtk?version=4.0';

import {Picture} from '../../../examples/chat-app/src/picture.js';
import {assert, assertEqual} from '../harness.js';
import {appears, converse, puppet, ready, replied, seen} from './puppet.js';
import {
    button, buttons, choose, chooseFile, draft, find, keepScreenshot, mainWindow, press, quit,
    shows, turnTo, type, until,
} from './user.js';

const attached = count => until(() => buttons('Remove Picture').length === count);
const seenImages = () => puppet.session.get_messages().flatMap(message => message.get_images());

/** The height and width, and the strongest colour at the top left. */
function describe(image) {
    const corner = [...image.to_array().slice(0, 3)];
    return [...image.get_shape().slice(0, 2), 'RGB'[corner.indexOf(Math.max(...corner))]];
}

// The photo is red and 60 × 30 as stored, and EXIF turns it upright. The other is green, 21 × 10.
const PICTURES = [[60, 30, 'R'], [10, 21, 'G']];

/** The model and the user both get the picture as GdkPixbuf would turn it. */
async function checkOrientation(path) {
    const upright = GdkPixbuf.Pixbuf.new_from_file(path).apply_embedded_orientation();
    const {width, height, rowstride} = upright;
    const bytes = upright.get_pixels();
    const reds = Array.from({length: width * height},
        (_, i) => bytes[Math.floor(i / width) * rowstride + 3 * (i % width)]);

    const picture = await Picture.fromFile(Gio.File.new_for_path(path));
    const tensor = (await picture.makeTensor(null)).slice(0, 0, 1, 1);
    assertEqual(tensor.get_shape(), [1, height, width]);
    assertEqual([...tensor.evaluate().to_array()].map(red => Math.round(255 * red)), reds);
    const thumbnail = await picture.makeThumbnail();
    assertEqual(thumbnail.width > thumbnail.height, width > height);
}

export async function pictures(photo, other, text, ...turned) {
    for (const path of turned)
        await checkOrientation(path);

    const clipboard = mainWindow().get_clipboard();
    await ready();
    await turnTo(() => choose('Attach Pictures'));
    await chooseFile(Gio.File.new_for_path(photo));
    await attached(1);

    const [png] = Gio.File.new_for_path(other).load_bytes(null);
    clipboard.set_content(Gdk.ContentProvider.new_for_bytes('image/png', png));
    press('ctrl+v');
    await attached(2);

    const offer = path => clipboard.set_content(Gdk.ContentProvider.new_for_bytes(
        'text/uri-list', new TextEncoder().encode(`${Gio.File.new_for_path(path).get_uri()}\r\n`)));
    offer(text);
    press('ctrl+v');
    await appears('This is not a picture');
    offer(photo);
    press('ctrl+v');
    await attached(3);
    await choose('Remove Picture', 2);
    await attached(2);

    clipboard.set('What');
    press('ctrl+v');
    await until(() => draft() === 'What');
    await keepScreenshot('attached');
    await converse('?', 'red and green');
    assertEqual(seenImages().map(describe), PICTURES);
    assertEqual([find(Gtk.Picture).length, buttons('Remove Picture').length], [2, 0]);
    await keepScreenshot('pictures');
    quit();
}

export async function picturesAgain(blind) {
    await until(() => find(Gtk.Picture).length === 2);
    await converse('And?', 'the same');
    assertEqual(seenImages().map(describe), PICTURES);

    mainWindow().application.open([Gio.File.new_for_path(blind)], '');
    await converse('Now?', 'blind');
    assert(seen().length === 6 && shows('The model did not see every picture'));

    const controllers = find(Gtk.Box).find(box => box.conversation).observe_controllers();
    const drop = Array.from({length: controllers.get_n_items()}, (_, i) => controllers.get_item(i))
        .find(controller => controller instanceof Gtk.DropTarget);
    drop.emit('drop', find(Gtk.Picture)[0].paintable, 0, 0);
    await attached(1);
    press('Return');
    await appears('This model cannot see pictures');
    await attached(1);
    quit();
}

/** Plays a file in place of the microphone. */
function speak(recording) {
    imports.gi.versions.Gst = '1.0';
    const {Gst} = imports.gi;
    const launch = Gst.parse_launch;
    Gst.parse_launch = pipeline => launch(pipeline.replace('autoaudiosrc name=source',
        `filesrc location="${recording}" ! wavparse`));
}

// The cache has no speech model yet, and GStreamer no plug-in that could reach a device.
export async function dictation(recording, words) {
    await ready();
    await turnTo(() => choose('Dictate'));
    await appears('Download a Speech Model?');
    await turnTo(() => choose('Download'));
    await appears('No microphone could be used');

    speak(recording);
    await type('Note:');
    press('ctrl+d');
    await until(() => draft().length > 'Note:'.length);
    assert(!button('Send') && button('Finish Dictating'));
    await keepScreenshot('dictating');
    press('Return');
    await until(() => button('Dictate'));
    const heard = draft();
    assert(new RegExp(`^Note: ${words}\\W*$`, 'i').test(heard), heard);

    press('Return');
    await replied('ok');
    assertEqual(seen(), [heard, 'ok']);

    press('ctrl+d');
    await appears('Listening…');
    press('Escape');
    await until(() => button('Dictate'));
    press('ctrl+d');
    await until(() => button('Finish Dictating'));
    quit();
}

export async function withoutGStreamer() {
    await choose('Dictate');
    await appears('Dictation needs GStreamer');
    quit();
}
