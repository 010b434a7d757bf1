// The main job of an installed library: job-vala MODEL
void main (string[] args) {
    try {
        var model = GGML.LanguageModel.load (File.new_for_path (args[1]), null);
        var options = (GGML.GenerateOptions) Object.new (typeof (GGML.GenerateOptions),
                                                         "max-tokens", 4);
        assert (model.generate ("abc", options, null).get_text () == "defg");
    } catch (Error e) {
        error ("%s", e.message);
    }
}
