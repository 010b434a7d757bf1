"""Published embedders and classifiers beside sentence-transformers and transformers."""

import shutil

import numpy as np
import pytest
from conftest import MODEL_FILES
from encoder_families import ROBERTA, encode, get_logits
from gi.repository import GGML
from model_families import convert_all, randomize, transformers
from tiny_models import write_json

pytest_plugins = ["llama_tools"]

FILES = [*MODEL_FILES, "vocab.txt"]
TEXTS = [
    "How many people live in Berlin?",
    "Berlin has about 3.7 million inhabitants, and is known for its museums.",
    "Die Katze schläft auf dem Sofa. 猫はソファで寝ています。 Кошка спит 😀",
    "",
    "It was a dull, lifeless film that goes on and on. " * 60,
]


def and_as_gguf(folder, tmp_path):
    yield folder
    GGML.ModelConverter(folder).save(tmp_path / "model.gguf")
    yield tmp_path / "model.gguf"


@pytest.mark.large
@pytest.mark.parametrize(
    "name",
    [
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "sentence-transformers/all-mpnet-base-v2",
        "intfloat/e5-small-v2",
    ],
)
def test_embedders(hub_model, tmp_path, name):
    expected = encode(hub_model(name), TEXTS)
    for path in and_as_gguf(hub_model(name), tmp_path):
        with GGML.EmbeddingModel.load(path) as model:
            np.testing.assert_allclose(model.embed(TEXTS, truncate=True), expected, atol=1e-4)


def test_a_reranker(hub_model):
    folder = hub_model("cross-encoder/ms-marco-MiniLM-L6-v2")
    texts = [*TEXTS[1:3], TEXTS[4]]
    expected = get_logits(folder, TEXTS[:1] * 3, texts, truncation=True)
    scores = GGML.TextClassifier.load(folder).rank(TEXTS[0], texts, truncate=True)
    np.testing.assert_allclose(scores, np.ravel(expected), atol=1e-4, rtol=0)


@pytest.mark.large
def test_sentiment(hub_model, tmp_path):
    folder = hub_model("distilbert/distilbert-base-uncased-finetuned-sst-2-english", FILES)
    expected = get_logits(folder, TEXTS, truncation=True)
    for path in and_as_gguf(folder, tmp_path):
        results = GGML.TextClassifier.load(path).classify(TEXTS, truncate=True)
        np.testing.assert_allclose([r.logits for r in results], expected, atol=1e-4, rtol=0)
        assert results[-1].label == "NEGATIVE"


@pytest.mark.large
def test_named_entities(hub_model, tmp_path):
    folder = hub_model("dslim/bert-base-NER", FILES)
    text = "😀 Wolfgang Amadeus Müller left the Zürich office of Acme Corp. for São Paulo. "
    pipeline = transformers.pipeline("ner", str(folder), aggregation_strategy="first")
    found = pipeline(text)
    for path in and_as_gguf(folder, tmp_path):
        model = GGML.TextClassifier.load(path)
        spans = model.find_spans(text)
        assert [(s.start, s.end, s.label) for s in spans] == [
            (entity["start"], entity["end"], entity["entity_group"]) for entity in found
        ]
        np.testing.assert_allclose([s.score for s in spans], [e["score"] for e in found], atol=1e-4)

    # The end of a long text is read in a window of its last 510 tokens.
    long = "It rained all day, and nobody came. " * 70 + "Then Angela Merkel flew to Paris."
    offsets = pipeline.tokenizer(long, return_offsets_mapping=True).offset_mapping
    expected = [entity["word"] for entity in pipeline(long[offsets[-511][0] :])]
    assert [span.text for span in model.find_spans(long)] == expected
    assert "Paris" in expected


@pytest.mark.large
def test_xlm_roberta_converted_by_llama_cpp(llama, hub_model, tmp_path):
    """A random network, as the real ones take gigabytes, with the real vocabulary."""
    files = ["tokenizer.json", "tokenizer_config.json", "sentencepiece.bpe.model"]
    folder = shutil.copytree(hub_model("FacebookAI/xlm-roberta-base", files), tmp_path / "model")
    settings = ROBERTA | {"vocab_size": 250002, "num_labels": 1}
    config = transformers.XLMRobertaConfig(**settings | {"bos_token_id": 0, "eos_token_id": 2})
    randomize(transformers.XLMRobertaForSequenceClassification(config)).save_pretrained(folder)
    write_json(folder / "tokenizer_config.json", {})
    transformers.AutoTokenizer.from_pretrained(folder).save_pretrained(folder)

    expected = get_logits(folder, TEXTS[:1] * 2, TEXTS[1:3])
    for path in [*and_as_gguf(folder, tmp_path), *convert_all(llama, [folder])]:
        scores = GGML.TextClassifier.load(path).rank(TEXTS[0], TEXTS[1:3])
        np.testing.assert_allclose(scores, np.ravel(expected), atol=1e-4, err_msg=str(path))
