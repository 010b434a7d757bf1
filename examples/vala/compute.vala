/* Starts a run without blocking the main loop, cancels it, and runs the same plan again.
 *
 *   valac --pkg gio-2.0 --pkg ggml-gobject-1 compute.vala */

const int64 SIZE = 2048;

async double run (GGML.ComputePlan plan, Cancellable? cancellable) throws Error {
    var inputs = new HashTable<string, GGML.Tensor> (str_hash, str_equal);
    inputs["x"] = new GGML.Tensor.scalar (F32, 0.5).broadcast_to ({ SIZE, SIZE });

    var outputs = yield plan.compute_async (inputs, cancellable);
    return outputs[0].to_doubles ()[0];
}

async int main () {
    try {
        var x = new GGML.Tensor.input ("x", F32, { SIZE, SIZE });
        var mean = x.matmul (x).mean (null, false);
        var plan = new GGML.ComputePlan (new GGML.ComputeGraph ({ mean }));

        // In place of a Stop button: the first sign of progress cancels the first run.
        var stop = new Cancellable ();
        plan.progress.connect (() => stop.cancel ());

        try {
            print ("The first run gave %g.\n", yield run (plan, stop));
        } catch (IOError.CANCELLED error) {
            print ("The first run was cancelled.\n");
        }
        print ("The second run gave %g.\n", yield run (plan, null));
        return 0;
    } catch (Error error) {
        printerr ("%s\n", error.message);
        return 1;
    }
}
