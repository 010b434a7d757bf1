"""Small models for tests: a byte tokenizer, and a random Llama and BERT that need no torch."""

import json

import numpy as np
import pytest
from gi.repository import GGML

tokenizers = pytest.importorskip("tokenizers")
safetensors_numpy = pytest.importorskip("safetensors.numpy")

# A byte's id is its value. One merge and the control tokens follow.
MERGED, BOS, START, END, EOS = range(256, 261)
CONTROLS = ["<|bos|>", "<|im_start|>", "<|im_end|>", "<|endoftext|>"]
VOCABULARY_SIZE = 261
TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}"
    "{{ '<|im_start|>' + m.role + '\n' + m.content + '<|im_end|>' }}{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' + (opening or '') }}{% endif %}"
)


def write_json(path, document):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(document, indent=2))


def edit_json(path, without=(), **changes):
    document = json.loads(path.read_text()) | changes
    write_json(path, {key: value for key, value in document.items() if key not in without})


def write_tokenizer(folder):
    stand_ins = iter(range(256, 512))
    visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
    vocabulary = {chr(b if b in visible else next(stand_ins)): b for b in range(256)}
    model = tokenizers.models.BPE(vocabulary | {"~~": MERGED}, [("~", "~")])
    tokenizer = tokenizers.Tokenizer(model)
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = tokenizers.decoders.ByteLevel()
    tokenizer.add_special_tokens(CONTROLS)
    tokenizer.post_processor = tokenizers.processors.TemplateProcessing(
        "<|bos|> $A", special_tokens=[("<|bos|>", BOS)]
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", "chat_template": TEMPLATE}
    settings |= {"bos_token": "<|bos|>", "eos_token": "<|im_end|>"}
    write_json(folder / "tokenizer_config.json", settings)
    write_json(folder / "generation_config.json", {"eos_token_id": [END, EOS]})


def write_llama(folder):
    rng = np.random.default_rng(0)
    layer = {"self_attn.q_proj": (64, 64), "self_attn.o_proj": (64, 64)}
    layer |= {"self_attn.k_proj": (32, 64), "self_attn.v_proj": (32, 64)}
    layer |= {"mlp.gate_proj": (96, 64), "mlp.up_proj": (96, 64), "mlp.down_proj": (64, 96)}
    layer |= {"input_layernorm": (64,), "post_attention_layernorm": (64,)}
    shapes = {"embed_tokens": (VOCABULARY_SIZE, 64), "norm": (64,)}
    shapes |= {f"layers.{i}.{name}": shape for i in range(2) for name, shape in layer.items()}
    weights = {
        f"model.{name}.weight": rng.normal(len(shape) == 1, 0.15, shape).astype(np.float32)
        for name, shape in shapes.items()
    }
    safetensors_numpy.save_file(weights, folder / "model.safetensors")

    config = {"model_type": "llama", "hidden_size": 64, "intermediate_size": 96}
    config |= {"num_hidden_layers": 2, "num_attention_heads": 4, "num_key_value_heads": 2}
    config |= {"max_position_embeddings": 131072, "rms_norm_eps": 0.001, "rope_theta": 500.5}
    write_json(folder / "config.json", config | {"tie_word_embeddings": True})
    write_tokenizer(folder)
    return folder


def write_bert(folder, task=None):
    """With a `task`, such as "Sequence" or "Token", it is a classifier of one label."""
    rng = np.random.default_rng(0)
    rows = {"word": VOCABULARY_SIZE, "position": 64, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (n, 16) for name, n in rows.items()}
    linear = ["attention.self.query", "attention.self.key", "attention.self.value"]
    linear += ["attention.output.dense", "intermediate.dense", "output.dense"]
    layers = {f"encoder.layer.0.{name}": (16, 16) for name in linear}
    norms = ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"]
    layers |= {f"{name}.LayerNorm": (16,) for name in norms}
    layers |= {"pooler.dense": (16, 16)} if task == "Sequence" else {}
    layers |= {"classifier": (1, 16)} if task else {}
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    weights = {name: rng.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}
    safetensors_numpy.save_file(weights, folder / "model.safetensors")

    config = {"model_type": "bert", "hidden_size": 16, "intermediate_size": 16}
    config |= {"num_hidden_layers": 1, "num_attention_heads": 2, "max_position_embeddings": 64}
    if task:
        config |= {"architectures": [f"BertFor{task}Classification"], "id2label": {"0": "B-a"}}
    write_json(folder / "config.json", config)
    write_tokenizer(folder)
    return folder


def write_adapter(folder):
    """For the model of write_llama()."""
    rng, name = np.random.default_rng(0), "base_model.model.model.layers.0.mlp.up_proj.lora_"
    shapes = {f"{name}A.weight": (2, 64), f"{name}B.weight": (96, 2)}
    weights = {name: rng.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}
    safetensors_numpy.save_file(weights, folder / "adapter_model.safetensors")
    write_json(folder / "adapter_config.json", {"peft_type": "LORA", "lora_alpha": 1})
    return folder


def random_tokens(count, seed=0):
    return np.random.default_rng(seed).integers(256, size=count).tolist()


def get_logits(model, tokens):
    with GGML.Session(model) as session:
        return session.evaluate(tokens).numpy()


def get_each_logits(model, tokens, first=0):
    """The logits after each token from `first` on, by decoding one at a time."""
    with GGML.Session(model) as session:
        ends = range(first + 1, len(tokens) + 1)
        return np.array([session.evaluate(tokens[:end]).numpy() for end in ends])


class Script(GGML.Sampler):
    """Makes a model say the given text or tokens, then end, and records what it was shown."""

    def __init__(self, script, end=END):
        super().__init__()
        self.script = [*(script.encode() if isinstance(script, str) else script), end]
        self.logits = []
        self.prompt = None

    def do_choose(self, logits, tokens, cancellable):
        self.prompt = self.prompt or list(tokens)
        self.logits.append(logits.numpy().copy())
        return True, self.script[len(self.logits) - 1]
