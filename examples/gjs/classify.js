// Says what a photo shows. Usage: gjs -m classify.js MODEL_FOLDER PHOTO (see docs/onnx.md).

import GdkPixbuf from 'gi://GdkPixbuf?version=2.0';
import Gio from 'gi://Gio';

import GGML from '../../bindings/gjs/ggml.js';

const folder = Gio.File.new_for_path(ARGV[0]);
const stored = GdkPixbuf.Pixbuf.new_from_file(ARGV[1]);
const photo = stored.apply_embedded_orientation() ?? stored;
const {width, height, rowstride} = photo;
const layout = photo.get_has_alpha() ? 'RGBA' : 'RGB';
let x = GGML.Tensor.new_from_pixels(photo.read_pixel_bytes(), width, height, rowstride, layout);

// The middle square, with the mean and deviation of ImageNet taken out.
const side = Math.min(width, height);
const [top, left] = [height, width].map(length => Math.floor((length - side) / 2));
const [mean, deviation] = [[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]].map(
    values => GGML.Tensor.from_array(values, [3, 1, 1]));
x = x.slice(1, top, top + side).slice(2, left, left + side).resize([224, 224]);
x = x.subtract(mean).divide(deviation).expand_dims(0);

const [logits] = await GGML.OnnxModel.load(folder).compute_async({'pixel_values': x});
const [, config] = folder.get_child('config.json').load_contents(null);
const labels = JSON.parse(new TextDecoder().decode(config)).id2label;
const chances = logits.softmax().to_doubles();
for (const index of logits.top_k_indices(3).to_ints())
    print(`${(100 * chances[index]).toFixed(1)}% ${labels[index]}`);
