// Says what a photo shows. Usage: gjs -m classify.js MODEL_FOLDER PHOTO (see docs/onnx.md).

// @ts-ignore: the linter has no types for GdkPixbuf.
import GdkPixbuf from 'gi://GdkPixbuf?version=2.0';
import GGML from 'gi://GGML?version=1.0';
import Gio from 'gi://Gio';

Gio._promisify(GGML.OnnxModel.prototype, 'compute_async');

const folder = Gio.File.new_for_path(ARGV[0]);
const photo = GdkPixbuf.Pixbuf.new_from_file(ARGV[1]).apply_embedded_orientation();
const {width, height, rowstride} = photo;
const layout = photo.get_has_alpha() ? 'RGBA' : 'RGB';
let x = GGML.Tensor.new_from_pixels(photo.read_pixel_bytes(), width, height, rowstride, layout);

// The middle square, with the mean and deviation of ImageNet taken out.
const side = Math.min(width, height);
const [top, left] = [height, width].map(length => Math.floor((length - side) / 2));
const [mean, deviation] = [[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]].map(
    values => GGML.Tensor.new_from_doubles(GGML.DataType.F32, [3, 1, 1], values));
x = x.slice(1, top, top + side, 1).slice(2, left, left + side, 1).resize([224, 224], null);
x = x.subtract(mean).divide(deviation).expand_dims(0);

const [logits] = await GGML.OnnxModel.load(folder, null).compute_async({'pixel_values': x}, null);
const [, config] = folder.get_child('config.json').load_contents(null);
const labels = JSON.parse(new TextDecoder().decode(config)).id2label;
const chances = logits.softmax(-1).to_doubles();
for (const index of logits.top_k_indices(3, -1, true).to_ints())
    print(`${(100 * chances[index]).toFixed(1)}% ${labels[index]}`);
