"""Cases for what the GJS module adds to the typelib, in the manner of misuse_cases.py."""

from pathlib import Path

from misuse_cases import REMOVED, each_replaced

MODULE = (Path(__file__).parents[3] / "bindings/gjs/ggml.js").as_uri()

ANYTHING = ["undefined", "null", "-1", "2 ** 53", "NaN", '""', '"a\\0b"', "[]", "[null]", "({})"]
ANYTHING += ["[-1, -1]", "[2 ** 62, 0]", "[1n]", 'bare("Tensor")', "foreign()", "cancelled()"]
ARRAYS = ["new Float32Array(0)", "new Float64Array(4)", "new BigInt64Array(4)", "new Int8Array(15)"]
ARRAYS += ["new Uint8Array(17).subarray(1)", "new ArrayBuffer(16)", "[[1, 2], [3, 4]]"]
ARRAYS += ["new DataView(new ArrayBuffer(17), 1)"]

# A call with {} for each argument that the module converts, and values for them that work.
CALLS = {
    "GGML.Tensor.from_array({}, {})": ["[1, 2, 3, 4]", "[2, -1]"],
    "GGML.Tensor.new_from_bytes(GGML.DataType.F32, [2, 2], {})": ["new Float32Array(4)"],
    "GGML.Tensor.new_borrowing_bytes(GGML.DataType.F32, [2, 2], {})": ["new Float32Array(4)"],
    'GGML.Tensor.new_from_pixels({}, 2, 2, 8, "RGBA")': ["new Uint8ClampedArray(16)"],
    "ComputePlan().compute({{x: {}}}, {})": ["[1, 2, 3, 4]", "null"],
    "ComputePlan().compute({})": ["feed()"],
    "OnnxModel().compute({{x: {}}})": ["new Float32Array(4)"],
    "GGML.WeightFile.load({})": ['"pair.gguf"'],
    "Tensor().softmax({})": ["0"],
    "Session().send({}, {})": ['"a"', "({maxTokens: 2})"],
    "Session().send('a', {{maxTokens: 2, stop: {}, temperature: {}}})": ['"b"', "0"],
    "image().max_pool([2, 2], {{strides: {}, padding: {}}})": ["[2]", "[1]"],
    "image().attention(image(), image(), {{mask: {}, scale: {}}})": ["row(4)", "1"],
    "ChatTemplate().render([ChatMessage()], {{variables: {}}})": ["{a: 1}"],
    "Session().stream({}, {}, {})[Symbol.asyncIterator]().next()": ['"a"', "brief()", "null"],
    "ComputePlan().compute_async({}, {})": ["feed()", "null"],
    "Tensor().add({})": ["1"],
    "Tensor().sum({})": ["0"],
    "index().astype({}).item()": ["GGML.DataType.I32"],
    "GGML.Tensor.arange({}, {})": ["0", "4"],
    "GGML.Tensor.full({}, {})": ["[2, 2]", "1"],
    "new GGML.ComputePlan({}, {})": ["[Tensor()]", "({nThreads: 1})"],
    "new GGML.Function(x => x, {})({})": ["({maxPlans: 1})", "[1, 2]"],
    "new GGML.Function(x => {})(Tensor())": ["x.add(1)"],
    "new GGML.Function(x => x).compute_async({}, {})": ["Tensor()", "null"],
    "new GGML.Session({{model: LanguageModel(), tools: {}}})": ["[{name: 'a'}]"],
    "Session().send('a', {{maxTokens: 2, jsonSchema: {}}})": ["({const: 1})"],
    "seeing().send('a', {{maxTokens: 2, images: {}}})": ["[pixels()]"],
    "seeing().send_message({{role: {}, images: [{}]}}, brief())": ['"user"', "pixels()"],
    "SpeechModel().transcribe({}, {}, {{language: {}}})": ["[0, 0]", "8000", '"de"'],
    "Dictation().push({})": ["new Int16Array(4)"],
    "Dictation().push_bytes(GGML.DataType.F32, {})": ["new Float32Array(4)"],
    "AudioFile().read({})": ["2"],
    "stocked().remove({})": [f'"{REMOVED}"'],
}


def cases(api):
    tensors = ["Tensor()", *api.unsound("Tensor", "Tensor()")[2:]]
    groups = {"to_array": [f"{it}.to_array()" for it in tensors if "disposed" not in it]}
    for call, sound in CALLS.items():
        calls = [sound, *each_replaced(sound, lambda _: ANYTHING + ARRAYS)]
        groups[call] = [call.format(*arguments) for arguments in calls]
    return groups
