"""Tiny random encoders of each family, as transformers and sentence-transformers save them."""

import pytest
import tokenizers
from model_families import randomize, torch, transformers
from tiny_models import BOS, END, EOS, VOCABULARY_SIZE, edit_json, write_tokenizer

oracle = pytest.importorskip("sentence_transformers")
modules = pytest.importorskip("sentence_transformers.sentence_transformer.modules")

LETTERS = "abcdefghijklmnopqrstuvwxyz0123456789.,:?é中文"
WORD_PIECES = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", *LETTERS, *(f"##{c}" for c in LETTERS)]

# The longest is past MPNet's last bucket, and the others share padded batches.
TEXTS = ["a cat sits.", "a dog runs far", "中文 is 2 words", "is it, now?", "so many words: " * 11]

SIZES = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
SIZES |= {"num_hidden_layers": 2, "max_position_embeddings": 400}
WORDS = {"vocab_size": len(WORD_PIECES), "pad_token_id": 1}
BYTES = {"vocab_size": VOCABULARY_SIZE, "bos_token_id": BOS, "eos_token_id": END}
BYTES |= {"pad_token_id": EOS}
BERT = SIZES | {"layer_norm_eps": 0.01}
ROBERTA = BERT | BYTES | {"pad_token_id": 1, "type_vocab_size": 1}
GROUPED = SIZES | BYTES | {"num_key_value_heads": 1, "head_dim": 16, "rms_norm_eps": 0.01}


def rope(base):
    return {"rope_type": "default", "rope_theta": base}


TWO_ROPES = {"rope_parameters": {"full_attention": rope(700.0), "sliding_attention": rope(30.0)}}
GEMMA = GROUPED | TWO_ROPES | {"num_hidden_layers": 6, "sliding_window": 6}

FAMILIES = {
    "bert": BERT | WORDS,
    "roberta": ROBERTA,
    "xlm-roberta": ROBERTA | {"pad_token_id": 3},
    "mpnet": BERT | WORDS,
    "distilbert": WORDS
    | {"dim": 32, "hidden_dim": 64, "n_heads": 2, "n_layers": 2, "max_position_embeddings": 400},
    "modernbert": SIZES
    | BYTES
    | TWO_ROPES
    | {"num_hidden_layers": 4, "local_attention": 6, "norm_eps": 0.01}
    | {"cls_token_id": BOS, "sep_token_id": END, "classifier_pooling": "cls"},
    "nomic_bert": BERT | WORDS | {"rope_parameters": rope(700.0)},
    "gemma3_text": GEMMA | {"use_bidirectional_attention": True, "query_pre_attn_scalar": 16},
    "embedding_gemma2_text": GEMMA
    | {"num_key_value_heads": 2, "global_head_dim": 32}
    | {"hidden_size_per_layer_input": 8, "embedding_dim": 24},
    "qwen3": GROUPED | {"rope_parameters": rope(700.0)},
}


def write_word_pieces(folder):
    vocabulary = {token: i for i, token in enumerate(WORD_PIECES)}
    transformers.BertTokenizer(vocabulary).save_pretrained(folder)


def write_bytes(folder, is_roberta=False):
    """Puts tokens around a text and a pair as ModernBERT's tokenizer does, or RoBERTa's."""
    write_tokenizer(folder)
    (folder / "generation_config.json").unlink()
    start, end = ("<|bos|>", BOS), ("</s>" if is_roberta else "<|im_end|>", END)
    source = (folder / "tokenizer.json").read_text().replace("<|im_end|>", end[0])
    tokenizer = tokenizers.Tokenizer.from_str(source)
    single = f"{start[0]} $A {end[0]}"
    tokenizer.post_processor = (
        tokenizers.processors.RobertaProcessing(end, start, add_prefix_space=False)
        if is_roberta
        else tokenizers.processors.TemplateProcessing(single, f"{single} $B {end[0]}", [start, end])
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    names = {
        "pad_token": "<|endoftext|>",
        "sep_token": end[0],
        "eos_token": end[0],
        "cls_token": "<|bos|>",
    }
    edit_json(folder / "tokenizer_config.json", ["chat_template"], **names)


@torch.no_grad()
def write_network(folder, family, auto_class=transformers.AutoModel, **changes):
    settings = FAMILIES[family] | changes
    model = randomize(auto_class.from_config(transformers.AutoConfig.for_model(family, **settings)))
    for name, parameter in model.named_parameters():
        if "relative_attention_bias" in name:
            parameter *= 8
        elif "gemma2" in family and "q_norm" in name:
            parameter /= 4  # Its scores are not scaled.
    model.save_pretrained(folder)
    if settings["vocab_size"] == len(WORD_PIECES):
        write_word_pieces(folder)
    else:
        write_bytes(folder, "roberta" in family)
    return folder


def write_embedder(folder, family, extra=None, **options):
    """`extra` gives the modules between the pooling and the normalisation, for a width."""
    torch.manual_seed(0)
    network = modules.Transformer(str(write_network(folder, family)))
    width = FAMILIES[family].get("embedding_dim", 32)
    pooling = modules.Pooling(width, "lasttoken" if family == "qwen3" else "mean")
    parts = [network, pooling, *(extra(width) if extra else []), modules.Normalize()]
    oracle.SentenceTransformer(modules=parts, **options).save(str(folder), create_model_card=False)
    return folder


def encode(folder, texts=TEXTS, **options):
    return oracle.SentenceTransformer(str(folder), device="cpu").encode(texts, **options)


@torch.no_grad()
def get_logits(folder, texts, others=None, task="SequenceClassification", **options):
    model = getattr(transformers, f"AutoModelFor{task}").from_pretrained(folder).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    pairs = zip(texts, others or [None] * len(texts), strict=True)
    encoded = [tokenizer(*pair, return_tensors="pt", **options) for pair in pairs]
    return [model(**inputs).logits[0].numpy() for inputs in encoded]
