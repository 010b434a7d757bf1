"""Writes the seeds, and folder.txt, the model that inputs are laid over. Needs NumPy and onnx."""

import itertools
import json
import math
import struct
import sys
from pathlib import Path

import encoder_seeds
from onnx_seeds import make_onnx_seeds

HERE = Path(__file__).parent
WIDTH, INNER, CONTEXT = 8, 12, 16
TEMPLATE = "{% for m in messages %}{{ bos_token + m.role + m.content | trim }}{% endfor %}"
TOKENS = ["<unk>", "<s>", "</s>", "a", "b", "ab", "Ġ", "Ġa", "▁", "▁a", "<0x0A>", "##b", "[CLS]"]


def to_bytes(value):
    if isinstance(value, dict | list):
        value = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    return value.encode() if isinstance(value, str) else value


def bundle(first, others):
    return to_bytes(first) + b"".join(
        f"\n@@ {name}\n".encode() + to_bytes(value) for name, value in others.items()
    )


def describe_weights(architecture, width=WIDTH, inner=INNER):
    """For each weight: its name in a folder, its name in GGUF, and its shape."""
    vector, square, words = [width], [width, width], [len(TOKENS), width]
    up, down, half = [inner, width], [width, inner], [width // 2, width]
    if architecture == "gpt2":
        prefix, tables = "h", {"wte token_embd": words, "wpe position_embd": [CONTEXT, width]}
        tables |= {"ln_f output_norm": vector}
        layer = {"ln_1 attn_norm": vector, "ln_2 ffn_norm": vector, "mlp.c_fc ffn_up": up}
        layer |= {"attn.c_attn attn_qkv": [3 * width, width], "attn.c_proj attn_output": square}
        layer |= {"mlp.c_proj ffn_down": down}
    elif architecture == "bert":
        prefix, tables = "encoder.layer", {"embeddings.word_embeddings token_embd": words}
        tables |= {"embeddings.position_embeddings position_embd": [CONTEXT, width]}
        tables |= {"embeddings.token_type_embeddings token_types": [2, width]}
        tables |= {"embeddings.LayerNorm token_embd_norm": vector}
        layer = {f"attention.self.{n} attn_{n[0]}": square for n in ("query", "key", "value")}
        layer |= {"attention.output.dense attn_output": square, "output.dense ffn_down": down}
        layer |= {"attention.output.LayerNorm attn_output_norm": vector}
        layer |= {"intermediate.dense ffn_up": up, "output.LayerNorm layer_output_norm": vector}
    else:
        prefix, tables = "layers", {"embed_tokens token_embd": words}
        layer = {"input_layernorm attn_norm": vector, "self_attn.q_proj attn_q": square}
        layer |= {"self_attn.k_proj attn_k": half, "self_attn.v_proj attn_v": half}
    if architecture == "phi2":
        tables |= {"final_layernorm output_norm": vector, "lm_head output": words}
        layer |= {"self_attn.dense attn_output": square}
        layer |= {"mlp.fc1 ffn_up": up, "mlp.fc2 ffn_down": down}
    elif prefix == "layers":
        tables |= {"norm output_norm": vector}
        layer |= {"self_attn.o_proj attn_output": square, "mlp.gate_proj ffn_gate": up}
        layer |= {"mlp.up_proj ffn_up": up, "mlp.down_proj ffn_down": down}
        layer |= {"post_attention_layernorm ffn_norm": vector}
    if architecture in ("qwen3", "gemma3"):
        layer |= {f"self_attn.{n}_norm attn_{n}_norm": [width // 2] for n in "qk"}
    if architecture == "gemma3":
        layer |= {"pre_feedforward_layernorm post_attention_norm": vector}
        layer |= {"post_feedforward_layernorm post_ffw_norm": vector}

    for names, shape in (tables | layer).items():
        name, gguf = names.split()
        if names in layer:
            name, gguf = f"{prefix}.0.{name}", f"blk.0.{gguf}"
        yield f"{name}.weight", f"{gguf}.weight", shape
        if shape == vector and architecture in ("gpt2", "bert", "phi2"):
            yield f"{name}.bias", f"{gguf}.bias", shape


def get_shapes(architecture):
    weights = describe_weights(architecture)
    return {name: shape[::-1] if name[:2] == "h." else shape for name, _, shape in weights}


def safetensors_header(shapes, dtype="F32", size=4):
    header, offset = {"__metadata__": {"format": "pt"}}, 0
    for name, shape in shapes.items():
        end = offset + size * math.prod(shape)
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": [offset, end]}
        offset = end
    return header


def gguf_value(value):
    """The type's code, and the encoding."""
    if isinstance(value, str):
        return 8, struct.pack("<Q", len(value.encode())) + value.encode()
    if isinstance(value, list):
        items = [gguf_value(item) for item in value]
        return 9, struct.pack("<IQ", items[0][0], len(items)) + b"".join(i[1] for i in items)
    code, layout = {bool: (7, "?"), int: (5, "<i"), float: (6, "<f")}[type(value)]
    return code, struct.pack(layout, value)


def gguf_header(metadata, weights, types=None):
    types = types or {}
    header, offset = b"GGUF" + struct.pack("<IQQ", 3, len(weights), len(metadata)), 0
    for key, value in metadata.items():
        code, encoded = gguf_value(value)
        header += gguf_value(key)[1] + struct.pack("<I", code) + encoded
    for _, name, shape in weights:
        code = types.get(name, 0)
        header += gguf_value(name)[1]
        header += struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape[::-1], code, offset)
        offset += math.ceil(math.prod(shape) / 8) * 32
    return header + bytes(-len(header) % 32)


def gguf_metadata(architecture, model, width=WIDTH, inner=INNER):
    settings = {"block_count": 1, "embedding_length": width, "feed_forward_length": inner}
    settings |= {"attention.head_count": 2, "context_length": CONTEXT}
    if architecture == "bert":
        settings |= {"pooling_type": 1}
    elif architecture != "gpt2":
        settings |= {"attention.head_count_kv": [1], "attention.key_length": width // 2}
        settings |= {"rope.dimension_count": 2, "rope.freq_base": 100.0}
        settings |= {"rope.scaling.factor": 2.0, "attention.sliding_window": 2}
    tokenizer = {"model": model, "tokens": TOKENS, "token_type": [2, 3, 3, *[1] * 7, 6, 4, 3]}
    tokenizer |= {"bos_token_id": 1, "eos_token_id": 2, "add_bos_token": True}
    if model == "gpt2":
        pre = {"gpt2": "gpt-2", "phi2": "tekken"}.get(architecture, "qwen2")
        tokenizer |= {"merges": ["a b", "Ġ a"], "pre": pre}
    else:
        tokenizer |= {"scores": [-float(i) for i in range(len(TOKENS))], "unknown_token_id": 0}
    return (
        {"general.architecture": architecture, "tokenizer.chat_template": TEMPLATE}
        | {f"{architecture}.{key}": value for key, value in settings.items()}
        | {f"tokenizer.ggml.{key}": value for key, value in tokenizer.items()}
    )


def make_gguf_seeds():
    models = {"llama": "llama", "gemma3": "llama", "bert": "bert"}
    for name in ("gpt2", "phi2", "llama", "qwen3", "gemma3", "bert"):
        metadata = gguf_metadata(name, models.get(name, "gpt2"))
        yield name, gguf_header(metadata, list(describe_weights(name)))

    weights = list(describe_weights("llama", 32, 32))
    metadata = gguf_metadata("llama", "llama", 32, 32) | {"nested": [[1], [2, 3]]}
    codes = itertools.cycle([1, 2, 3, 6, 7, 8, 20, 30])
    types = {name: next(codes) for _, name, shape in weights if len(shape) == 2}
    others = {f"t{code}.inv_freq": code for code in (10, 11, 12, 13, 14, 23, 24, 25, 26)}
    unused = [(None, name, [1, 256]) for name in others]
    yield "quantized", gguf_header(metadata, weights + unused, types | others)

    split = {"split.count": 2, "split.tensors.count": len(weights)}
    first = gguf_header(metadata | split | {"split.no": 0}, weights[:4])
    second = gguf_header(split | {"split.no": 1}, weights[4:])
    yield "split", bundle(first, {"model-00002-of-00002.gguf": second})


def make_configs():
    sizes = {"hidden_size": WIDTH, "intermediate_size": INNER, "num_hidden_layers": 1}
    sizes |= {"num_attention_heads": 2, "max_position_embeddings": CONTEXT}
    llama = sizes | {"num_key_value_heads": 1, "head_dim": 4, "eos_token_id": [2, 0]}
    rope = {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1, "high_freq_factor": 4}
    rope |= {"original_max_position_embeddings": 8, "rope_theta": 100}
    yarn = {"rope_type": "yarn", "factor": 4, "beta_fast": 2, "attention_factor": 1.5}
    window = {"sliding_window": 2, "use_sliding_window": True, "max_window_layers": 0}
    gemma = {"query_pre_attn_scalar": 4, "final_logit_softcapping": 3, "sliding_window_pattern": 2}
    gpt2 = {"n_embd": WIDTH, "n_inner": INNER, "n_layer": 1, "n_head": 2, "n_positions": CONTEXT}
    configs = {
        "llama": llama | {"rope_scaling": rope, "rms_norm_eps": 1e-5, "tie_word_embeddings": True},
        "mistral": llama | window | {"hidden_act": "relu"},
        "qwen2": llama | window | {"rope_parameters": {"type": "linear", "factor": 2}},
        "qwen3": llama | window | {"layer_types": ["sliding_attention"], "rope_scaling": yarn},
        "gemma3": {"text_config": llama | window | gemma | {"rope_local_base_freq": 10}},
        "phi": llama | {"partial_rotary_factor": 0.5},
        "gpt2": gpt2 | {"scale_attn_by_inverse_layer_idx": True, "activation_function": "gelu"},
        "bert": sizes | {"position_embedding_type": "absolute", "head_dim": 4},
    }
    return {name: {"model_type": name} | config for name, config in configs.items()}


def make_config_seeds():
    configs = make_configs()
    # A model must use all its tensors, and folder.txt has Llama's.
    others = {"qwen3": "qwen3", "gemma3": "gemma3", "phi": "phi2", "gpt2": "gpt2", "bert": "bert"}
    weights = {
        name: {"model.safetensors": safetensors_header(get_shapes(architecture))}
        for name, architecture in others.items()
    }
    for name, config in configs.items():
        yield name, bundle(config, weights.get(name, {}))

    modules = [
        {"type": f"sentence_transformers.{name}", "path": "1_Pooling"}
        for name in ("Pooling", "Normalize")
    ]
    files = {"modules.json": modules, "1_Pooling/config.json": {"pooling_mode": "max"}}
    files |= {"sentence_bert_config.json": {"max_seq_length": 4, "do_lower_case": True}}
    prompts = {"prompts": {"q": "a "}, "default_prompt_name": "q", "truncate_dim": 3}
    files |= {"config_sentence_transformers.json": prompts}
    yield "pooling", bundle(configs["bert"], weights["bert"] | files)

    files = {"generation_config.json": {"eos_token_id": [2], "bos_token_id": 1, "top_k": 3}}
    yield "generation", bundle(configs["llama"], files)


def make_safetensors_seeds():
    configs, llama = make_configs(), get_shapes("llama")
    yield "llama", safetensors_header(llama | {"empty.inv_freq": [0, 3], "scalar.inv_freq": []})
    for name, dtype in (("gpt2", "F16"), ("bert", "BF16")):
        header = safetensors_header(get_shapes(name), dtype, 2)
        yield name, bundle(header, {"config.json": configs[name]})

    index = {"weight_map": {"norm.weight": "shard.safetensors"}}
    files = {"model.safetensors.index.json": index, "shard.safetensors": safetensors_header(llama)}
    yield "index", bundle("", files)

    header = to_bytes(safetensors_header({"position_ids": [2, 2]}, "I64", 8))
    files = {"shard.safetensors": struct.pack("<Q", len(header)) + header + bytes(32)}
    index = {"weight_map": {"position_ids": "shard.safetensors", "norm.weight": "model.data"}}
    header = to_bytes(safetensors_header(llama, "F16", 2))
    data = bytes(2 * sum(map(math.prod, llama.values())))
    files |= {"model.data": struct.pack("<Q", len(header)) + header + data}
    yield "whole-files", bundle("", files | {"model.safetensors.index.json": index})


def stage(name, **options):
    return {"type": name} | options


def make_tokenizers():
    vocab = {token: i for i, token in enumerate(TOKENS)}
    added = [{"id": 1, "content": "<s>", "special": True}]
    added += [{"id": 2, "content": "</s>", "special": True, "lstrip": True, "rstrip": False}]
    bpe = stage("BPE", vocab=vocab, merges=["a b", ["Ġ", "a"], "▁ a"], unk_token="<unk>")
    byte_level = stage("ByteLevel", add_prefix_space=False, use_regex=True)
    regex = r"(?i:'s|'t)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\sa-c\x{4e2d}]+$|\s+(?!\S)|^.|\d+"
    splits = [stage("Split", pattern={"Regex": regex}, behavior="Isolated", invert=False)]
    splits += [stage("Digits", individual_digits=True), stage("Punctuation", behavior="Contiguous")]
    normalizers = [stage("NFKC"), stage("Strip"), stage("Prepend", prepend="▁"), stage("Lowercase")]
    normalizers += [stage("Replace", pattern={"String": " "}, content="▁"), stage("StripAccents")]
    decoders = [stage("Replace", pattern={"String": "▁"}, content=" "), stage("ByteFallback")]
    decoders += [stage("Fuse"), stage("Strip", content=" ", start=1, stop=0)]
    single = [{"SpecialToken": {"id": "<s>"}}, {"Sequence": {"id": "A"}}]
    template = stage("TemplateProcessing", single=single, special_tokens={"<s>": {"ids": [1]}})
    metaspace = stage("Metaspace", replacement="▁", prepend_scheme="first", split=True)
    word = {"id": 13, "content": "Ab", "single_word": True, "normalized": True}
    tokenizers = {
        "bytes": {"model": bpe, "pre_tokenizer": byte_level, "decoder": byte_level},
        "regex": {
            "model": bpe | {"ignore_merges": True},
            "normalizer": stage("NFC"),
            "pre_tokenizer": stage("Sequence", pretokenizers=[*splits, stage("Whitespace")]),
            "post_processor": stage("Sequence", processors=[byte_level, template]),
        },
        "pieces": {
            "model": bpe | {"byte_fallback": True, "fuse_unk": True},
            "normalizer": stage("Sequence", normalizers=normalizers),
            "decoder": stage("Sequence", decoders=decoders),
            "added_tokens": [*added, word],
        },
        "metaspace": {"model": bpe, "pre_tokenizer": metaspace, "decoder": metaspace},
        "words": {
            "model": stage("WordPiece", vocab=vocab, unk_token="<unk>", max_input_chars_per_word=9),
            "normalizer": stage("BertNormalizer", lowercase=True),
            "pre_tokenizer": stage("BertPreTokenizer"),
            "post_processor": stage("BertProcessing", cls=["[CLS]", 12], sep=["</s>", 2]),
            "decoder": stage("WordPiece", prefix="##", cleanup=True),
        },
    }
    return {name: {"added_tokens": added} | value for name, value in tokenizers.items()}


def make_tokenizer_seeds():
    tokenizers = make_tokenizers()
    for name, tokenizer in tokenizers.items():
        yield name, bundle(tokenizer, {"text": " abb Ab's e\u0323\u0301 12ﬁ,中<s> </s>\r\n한🙂İ "})

    config = {"added_tokens_decoder": {"14": {"content": "<x>", "special": True}}}
    config |= {"chat_template": [{"name": "default", "template": TEMPLATE}], "pad_token": None}
    files = {"tokenizer_config.json": config, "generation_config.json": {"eos_token_id": [2, 14]}}
    files |= {"special_tokens_map.json": {"bos_token": {"content": "<s>"}}}
    yield "companions", bundle(tokenizers["bytes"], files)
    yield "template", bundle(tokenizers["pieces"], {"chat_template.jinja": TEMPLATE})


def make_json_seeds():
    yield "values", '\ufeff{"a": [0, -1.5e+3, 9223372036854775807, true, false, null], "b": {}}'
    yield "python", "[NaN, Infinity,\r\n-Infinity, [[[]]]]"
    yield "strings", r'["é🙂", "\"\\\/\b\f\n\r\t\u0000\u00e9\ud83d\ude42"]'


def make_template_seeds():
    yield "chat", TEMPLATE
    yield "space", "a\n  {%- raw %}{{ b }}{% endraw -%}\n {#+ c #}{{- 1 -}}\r\n"


def make_adapter_seeds():
    shapes = {"layers.0.mlp.up_proj.lora_A.weight": [2, WIDTH]}
    shapes |= {"layers.0.mlp.up_proj.lora_B.weight": [INNER, 2]}
    shapes |= {"embed_tokens.lora_embedding_A": [1, len(TOKENS)]}
    shapes |= {"embed_tokens.lora_embedding_B": [WIDTH, 1]}
    header = safetensors_header({f"base_model.model.{k}": v for k, v in shapes.items()})
    config = {"peft_type": "LORA", "lora_alpha": 4, "alpha_pattern": {"up_.*": 2}}
    yield "peft", bundle(config | {"use_rslora": True}, {"adapter_model.safetensors": header})

    keys = {"general.architecture": "llama", "adapter.type": "lora", "adapter.lora.alpha": 2.0}
    pair = {"a": [2, WIDTH], "b": [WIDTH, 2]}
    weights = [(None, f"blk.0.attn_q.weight.lora_{half}", shape) for half, shape in pair.items()]
    yield "gguf", gguf_header(keys, weights)


def make_session_seeds():
    for path in (HERE.parent / "python/models/sessions").iterdir():
        yield path.stem, path.read_bytes()


def write(path, contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(to_bytes(contents))


def main():
    shapes = get_shapes("llama")
    files = {"model.safetensors": safetensors_header(shapes), "model.data": "0123456789abcdef" * 4}
    files |= {"tokenizer.json": make_tokenizers()["bytes"]}
    files |= {"tokenizer_config.json": {"bos_token": "<s>", "eos_token": "</s>"}}
    write(HERE / "folder.txt", bundle(make_configs()["llama"], files))

    corpus = sys.modules[__name__]
    for target, seeds in {
        "adapter": make_adapter_seeds(),
        "config": [*make_config_seeds(), *encoder_seeds.make_config_seeds(corpus)],
        "gguf": [*make_gguf_seeds(), *encoder_seeds.make_gguf_seeds(corpus)],
        "json": make_json_seeds(),
        "onnx": make_onnx_seeds(),
        "safetensors": make_safetensors_seeds(),
        "session": make_session_seeds(),
        "template": make_template_seeds(),
        "tokenizer": make_tokenizer_seeds(),
    }.items():
        for name, contents in seeds:
            write(HERE / "corpus" / target / f"seed-{name}", contents)


if __name__ == "__main__":
    main()
