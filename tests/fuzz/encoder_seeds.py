"""Seeds for the embedders and classifiers. `corpus` is the module that writes all seeds."""

WIDTH, INNER, CONTEXT = 8, 12, 32
SQUARE, UP, DOWN, VECTOR = [WIDTH, WIDTH], [INNER, WIDTH], [WIDTH, INNER], [WIDTH]
SIZES = {"hidden_size": WIDTH, "intermediate_size": INNER, "num_hidden_layers": 1}
SIZES |= {"num_attention_heads": 2, "max_position_embeddings": CONTEXT}
LABELS = {"id2label": {"0": "B-a", "1": "I-a", "2": "S-b"}}
PACKAGE = "sentence_transformers."


def with_parameters(modules, biased=""):
    """Shapes by the names of modules, to shapes by those of tensors."""
    shapes = {f"{name}.weight": shape for name, shape in modules.items()}
    return shapes | {f"{n}.bias": VECTOR for n in modules if biased and biased in n.lower()}


def in_layer(prefix, modules):
    return {f"{prefix}.0.{name}": shape for name, shape in modules.items()}


def describe_families(words):
    """The config.json and the tensors of each."""
    places = {"embeddings.word_embeddings": words, "embeddings.LayerNorm": VECTOR}
    places |= {"embeddings.position_embeddings": [CONTEXT, WIDTH]}
    head = {"classifier.dense": SQUARE, "classifier.out_proj": [3, WIDTH]}

    layer = {f"attention.attn.{name}": SQUARE for name in "qkvo"}
    layer |= {"attention.LayerNorm": VECTOR, "output.LayerNorm": VECTOR}
    layer |= {"intermediate.dense": UP, "output.dense": DOWN}
    mpnet = places | head | in_layer("encoder.layer", layer)
    mpnet |= {"encoder.relative_attention_bias": [32, 2]}
    config = SIZES | LABELS | {"architectures": ["ForSequenceClassification"]}
    yield "mpnet", config | {"problem_type": "regression"}, with_parameters(mpnet, "norm")

    layer = {f"attention.{name}_lin": SQUARE for name in ("q", "k", "v", "out")}
    layer |= {"sa_layer_norm": VECTOR, "output_layer_norm": VECTOR}
    layer |= {"ffn.lin1": UP, "ffn.lin2": DOWN}
    distilled = places | in_layer("transformer.layer", layer) | {"classifier": [3, WIDTH]}
    tagger = SIZES | LABELS | {"architectures": ["ForTokenClassification"], "hidden_dim": INNER}
    yield "distilbert", tagger, with_parameters(distilled, "norm")

    layer = {"attn.Wqkv": [3 * WIDTH, WIDTH], "attn.Wo": SQUARE, "mlp_norm": VECTOR}
    layer |= {"mlp.Wi": [2 * INNER, WIDTH], "mlp.Wo": DOWN}
    modern = {"embeddings.tok_embeddings": words, "embeddings.norm": VECTOR, "final_norm": VECTOR}
    modern |= {"head.dense": SQUARE, "head.norm": VECTOR, "classifier": [3, WIDTH]}
    config |= {"layer_types": ["sliding_attention"], "local_attention": 4, "local_rope_theta": 9}
    config |= {"classifier_pooling": "mean", "classifier_activation": "silu"}
    yield "modernbert", config, with_parameters(modern | in_layer("layers", layer))

    layer = {"attn.Wqkv": [3 * WIDTH, WIDTH], "attn.out_proj": SQUARE}
    layer |= {"mlp.fc11": UP, "mlp.fc12": UP, "mlp.fc2": DOWN, "norm1": VECTOR, "norm2": VECTOR}
    nomic = {"embeddings.word_embeddings": words, "embeddings.token_type_embeddings": [2, WIDTH]}
    nomic |= {"emb_ln": VECTOR} | in_layer("encoder.layers", layer)
    shapes = with_parameters(nomic, "norm") | {"emb_ln.bias": VECTOR}
    yield "nomic_bert", SIZES | {"rotary_emb_base": 100, "prenorm": False}, shapes

    layer = {f"self_attn.{name}_proj": SQUARE for name in "qkvo"}
    layer |= {"self_attn.q_norm": [4], "self_attn.k_norm": [4]}
    layer |= {"mlp.gate_proj": UP, "mlp.up_proj": UP, "mlp.down_proj": DOWN}
    norms = ("input", "post_attention", "pre_feedforward", "post_feedforward")
    layer |= {f"{name}_layernorm": VECTOR for name in norms}
    layer |= {"ple_block.per_layer_input_gate": SQUARE, "ple_block.per_layer_projection": SQUARE}
    layer |= {"ple_block.post_per_layer_input_norm": VECTOR}
    gemma = {"embed_tokens": words, "norm": VECTOR, "embedding_projection": UP}
    gemma |= {"ple.per_layer_model_projection": SQUARE, "ple.per_layer_projection_norm": VECTOR}
    config = SIZES | {"head_dim": 4, "global_head_dim": 4, "num_global_key_value_heads": 2}
    config |= {"hidden_size_per_layer_input": WIDTH, "embedding_dim": INNER, "sliding_window": 2}
    yield "embedding_gemma2", config, with_parameters(gemma | in_layer("layers", layer))


def list_modules(*names):
    return [{"type": PACKAGE + name, "path": path} for name, path in names]


def make_config_seeds(corpus):
    def bundle(config, shapes, files=None):
        weights = {"model.safetensors": corpus.safetensors_header(shapes)}
        return corpus.bundle(config, weights | (files or {}))

    for name, config, shapes in describe_families([len(corpus.TOKENS), WIDTH]):
        yield name, bundle({"model_type": name} | config, shapes)

    configs = corpus.make_configs()
    bert = corpus.get_shapes("bert")
    yield "roberta", bundle(configs["bert"] | {"model_type": "roberta", "pad_token_id": 2}, bert)

    dense = {"in_features": WIDTH, "out_features": 3, "use_residual": True}
    shapes = {"linear.weight": [3, WIDTH], "linear.bias": [3], "residual.weight": [3, WIDTH]}
    files = {"modules.json": list_modules(("Pooling", "1_Pooling"), ("Dense", "2_Dense"))}
    files |= {"1_Pooling/config.json": {"pooling_mode": "cls"}, "2_Dense/config.json": dense}
    files |= {"2_Dense/model.safetensors": corpus.safetensors_header(shapes)}
    yield "dense", bundle(configs["bert"], bert, files)

    message = {"method": "forward", "method_output_name": "logits", "format": "flat"}
    transformer = {"transformer_task": "text-generation", "modality_config": {"message": message}}
    files = {"modules.json": list_modules(("Transformer", ""), ("LogitScore", "1_Pooling"))}
    files |= {"1_Pooling/config.json": {"true_token_id": 3, "false_token_id": 4}}
    files |= {"config_sentence_transformers.json": {"model_type": "CrossEncoder"}}
    files |= {"sentence_bert_config.json": transformer}
    files |= {"chat_template.jinja": "{% for m in messages %}<s>{{ m.content }}{% endfor %}a"}
    yield "reranker", bundle(configs["qwen3"], corpus.get_shapes("qwen3"), files)


def make_gguf_seeds(corpus):
    def header(name, tokenizer, metadata, tensors):
        weights = [*corpus.describe_weights(name), *((None, *item) for item in tensors.items())]
        return corpus.gguf_header(corpus.gguf_metadata(name, tokenizer) | metadata, weights)

    ours = "ggml_gobject.embedding."
    modules = {
        ours + "modules": ["Dense Identity", "Dense Tanh residual", "LayerNorm", "Normalize"]
    }
    tensors = {"dense_2.weight": SQUARE, "module_3.weight": SQUARE, "module_3.bias": VECTOR}
    tensors |= {"module_4.weight": VECTOR, "module_4.bias": VECTOR}
    yield "modules", header("bert", "bert", modules, tensors)

    head = {"cls.weight": SQUARE, "cls.output.weight": VECTOR}
    yield "classifier", header("bert", "bert", {"bert.pooling_type": 4}, head)

    tagger = {"ggml_gobject.classifier.head": "tokens", "bert.classifier.output_labels": ["O", "a"]}
    yield "tagger", header("bert", "bert", tagger, {"cls.output.weight": [2, WIDTH]})

    asking = {"qwen3.pooling_type": 4, "qwen3.classifier.output_labels": ["yes", "no"]}
    asking |= {"tokenizer.chat_template.rerank": "{query}a{document}b"}
    yield "reranker", header("qwen3", "gpt2", asking, {"cls.output.weight": [2, WIDTH]})
