// The main job of an installed library: job.js MODEL MODULE_FOLDER
import Gio from 'gi://Gio';
import {programArgs} from 'system';

const {default: GGML} = await import(`file://${programArgs[1]}/ggml.js`);

const {F32} = GGML.DataType;
const x = GGML.Tensor.new_input('x', F32, [1, 2]);
const w = GGML.Tensor.new_from_doubles(F32, [2, 2], [1, 2, 3, 4]);
const plan = new GGML.ComputePlan({graph: GGML.ComputeGraph.new([x.matmul(w)])});
const batch = GGML.Tensor.new_from_doubles(F32, [1, 2], [1, 1]);
const [out] = await plan.compute_async({x: batch}, null);

const model = GGML.LanguageModel.load(Gio.File.new_for_path(programArgs[0]), null);
const reply = model.generate('abc', new GGML.GenerateOptions({max_tokens: 4}), null);

const found = `${out.to_doubles()} ${reply.get_text()}`;
if (found !== '4,6 defg')
    throw new Error(`Got ${found}`);
