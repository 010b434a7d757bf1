// Makes and drops 2,000 results of 16 MB, and prints the peak resident size.
// Usage: gjs -m memory.js

import GLib from 'gi://GLib';

import GGML from '../../bindings/gjs/ggml.js';

const sum = GGML.Tensor.new_state(GGML.DataType.F32, [4e6]).add_scalar(1);
const plan = new GGML.ComputePlan({graph: GGML.ComputeGraph.new([sum])});
for (let i = 0; i < 2000; i++) {
    const [result] = await plan.compute_async();
    if (result.to_array().at(-1) !== 1)
        throw new Error('wrong result');
}

const status = new TextDecoder().decode(GLib.file_get_contents('/proc/self/status')[1]);
print(`${Math.round(status.match(/VmHWM:\s*(\d+)/)[1] * 1024 / 1e6)} MB`);
