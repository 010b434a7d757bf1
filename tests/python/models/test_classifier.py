"""Classifiers, rerankers and taggers of each family, beside transformers."""

import asyncio
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tokenizers
from common_tools import cancelled, fails
from encoder_families import (
    TEXTS,
    get_logits,
    modules,
    oracle,
    write_embedder,
    write_network,
)
from gi.repository import GGML, Gio
from model_families import convert_all, torch, transformers
from tiny_models import VOCABULARY_SIZE, edit_json
from tokenizer_families import train

pytest_plugins = ["llama_tools"]

FAMILIES = ["bert", "roberta", "mpnet", "distilbert", "modernbert", "nomic_bert", "qwen3"]
LABELS = ["sad", "glad", "müde"]
TAGS = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
OTHERS = TEXTS[::-1]
QUERY = "who sits?"


def write_classifier(folder, family, labels=LABELS, task="Sequence", **changes):
    auto_class = getattr(transformers, f"AutoModelFor{task}Classification")
    return write_network(folder, family, auto_class, id2label=dict(enumerate(labels)), **changes)


def convert(folder):
    GGML.ModelConverter(folder).save(folder.with_suffix(".gguf"))
    return folder.with_suffix(".gguf")


def assert_logits(results, expected, message=""):
    np.testing.assert_allclose([r.logits for r in results], expected, atol=1e-4, err_msg=message)


def assert_close(tensor, expected):
    np.testing.assert_allclose(tensor.numpy(), np.ravel(expected), atol=1e-4, strict=False)
    assert tensor.shape == (len(expected),)


@pytest.fixture(scope="module")
def classifiers(tmp_path_factory):
    root = tmp_path_factory.mktemp("classifiers")
    return {family: write_classifier(root / family, family) for family in FAMILIES}


@pytest.fixture(scope="module")
def reranker(tmp_path_factory):
    return write_classifier(tmp_path_factory.mktemp("reranker") / "bert", "bert", ["LABEL_0"])


@pytest.mark.parametrize("family", FAMILIES)
def test_texts_and_pairs(classifiers, family):
    folder = classifiers[family]
    alone, paired = get_logits(folder, TEXTS), get_logits(folder, TEXTS, OTHERS)
    for path in (folder, convert(folder)):
        assert GGML.ModelLoader(path).detect_kind() == GGML.ModelKind.TEXT_CLASSIFIER
        assert GGML.ModelLoader(path).estimate_memory() > 0
        model = GGML.ModelLoader(path).load_text_classifier()
        assert (model.labels, model.finds_spans) == (LABELS, False)
        assert_logits(model.classify(TEXTS), alone)
        assert_logits(asyncio.run(model.classify_async(zip(TEXTS, OTHERS, strict=True))), paired)
        with fails(GGML.Error.UNSUPPORTED, "no embedding model.*classifier"):
            GGML.EmbeddingModel.load(path)


@pytest.mark.parametrize(
    ("family", "changes"),
    [
        ("modernbert", {"classifier_pooling": "mean", "classifier_activation": "silu"}),
        ("qwen3", {"pad_token_id": 259}),  # which ends each text
    ],
)
def test_the_settings_of_a_head(tmp_path, family, changes):
    folder = write_classifier(tmp_path / "model", family, **changes)
    for path in (folder, convert(folder)):
        assert_logits(GGML.TextClassifier.load(path).classify(TEXTS), get_logits(folder, TEXTS))


def test_a_tokenizer_that_gives_no_types(classifiers, tmp_path):
    folder = shutil.copytree(classifiers["bert"], tmp_path / "model")
    edit_json(folder / "tokenizer_config.json", model_input_names=["input_ids", "attention_mask"])
    for path in (folder, convert(folder)):
        results = GGML.TextClassifier.load(path).classify([(QUERY, TEXTS[0])])
        assert_logits(results, get_logits(folder, [QUERY], TEXTS[:1]))


def test_converted_by_llama_cpp(llama, classifiers):
    names = ["bert", "roberta", "distilbert", "modernbert"]
    bert, *paths = convert_all(llama, [classifiers[name] for name in names])
    for name, path in zip(names[1:], paths, strict=True):
        model = GGML.TextClassifier.load(path)
        assert model.labels == LABELS
        expected = get_logits(classifiers[name], TEXTS, OTHERS)
        assert_logits(model.classify(zip(TEXTS, OTHERS, strict=True)), expected, name)

    with fails(GGML.Error.UNSUPPORTED, "drops BERT's pooler"):
        GGML.TextClassifier.load(bert)


@pytest.mark.parametrize(
    ("labels", "problem"),
    [
        (LABELS, None),
        (LABELS, "multi_label_classification"),
        (LABELS, "regression"),
        (LABELS[:1], None),
    ],
)
def test_scores_as_the_pipeline_gives_them(tmp_path, labels, problem):
    folder = write_classifier(tmp_path / "model", "bert", labels, problem_type=problem)
    theirs = transformers.pipeline("text-classification", str(folder), top_k=None)(TEXTS)
    for path in (folder, convert(folder)):
        for result, row in zip(GGML.TextClassifier.load(path).classify(TEXTS), theirs, strict=True):
            assert list(result.scores) == [entry["label"] for entry in row]
            scores = pytest.approx([entry["score"] for entry in row], abs=1e-5)
            assert list(result.scores.values()) == scores
            assert (result.label, result.score) == next(iter(result.scores.items()))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"id2label": {"0": "a", "1": "b", "3": "c"}}, "id2label"),
        ({"id2label": {"0": "a", "1": "b", "01": "c"}}, "id2label"),
        ({"id2label": {"0": "a", "1": "b"}}, r"classifier.weight.*\[2, 32\]"),
        ({"id2label": ["a", "b", "c"]}, "id2label"),
        ({"problem_type": "other"}, "problem_type"),
        ({"architectures": ["BertForQuestionAnswering"]}, "finds answers"),
    ],
)
def test_settings_that_are_refused(classifiers, tmp_path, changes, words):
    folder = shutil.copytree(classifiers["bert"], tmp_path / "model")
    edit_json(folder / "config.json", **changes)
    with pytest.raises(Exception, match=words):
        GGML.TextClassifier.load(folder)


def test_an_embedder_is_no_classifier(tmp_path):
    folder = write_embedder(tmp_path / "model", "bert")
    for path in (folder, convert(folder)):
        with fails(GGML.Error.UNSUPPORTED, "no text classifier, but an embedding model"):
            GGML.TextClassifier.load(path)


def test_ranking(reranker):
    model = GGML.ModelLoader(reranker, context_length=40).load_text_classifier()
    with fails(GGML.Error.CONTEXT_FULL, "Pair 4 has 143 tokens.* 40"):
        model.rank(QUERY, TEXTS)
    for query in (QUERY, TEXTS[-1]):
        expected = get_logits(reranker, [query] * 5, TEXTS, truncation=True, max_length=40)
        assert_close(model.rank(query, TEXTS, truncate=True), expected)
    assert model.rank(QUERY, []).shape == (0,)
    assert model.classify([]) == []

    pieces = model.split(TEXTS[-1], 31)
    assert asyncio.run(model.rank_async(QUERY, [piece.text for piece in pieces])).shape[0] > 3


def test_calls_that_make_no_sense(classifiers):
    model = GGML.TextClassifier.load(classifiers["bert"])
    with fails(GGML.Error.UNSUPPORTED, "3 labels"):
        model.rank(QUERY, TEXTS)
    with fails(GGML.Error.UNSUPPORTED, "finds no spans"):
        model.find_spans(QUERY)
    with fails(GGML.Error.INVALID_ARGUMENT, "5 texts and 1"):
        model.classify_pairs(TEXTS, [QUERY])
    with fails(GGML.Error.INVALID_ARGUMENT, "embedding-length"):
        model.classify(TEXTS, embedding_length=2)
    with fails(Gio.IOErrorEnum.CANCELLED):
        model.classify(TEXTS, cancelled())
    for texts in ("one", [("a", "b"), "cd"], ["a", ("b", "c")]):
        with pytest.raises(TypeError):
            model.classify(texts)

    model.release()
    for unusable in (model, GGML.TextClassifier()):
        with fails(GGML.Error.INVALID_OBJECT):
            unusable.classify(TEXTS)


def test_cross_encoders_of_sentence_transformers(reranker, tmp_path):
    torch.manual_seed(0)
    parts = [modules.Transformer(str(write_network(tmp_path / "plain", "bert")))]
    parts += [modules.Pooling(32, "cls"), modules.Dense(32, 8), modules.LayerNorm(8)]
    parts += [modules.Dense(8, 1, activation_function=None, module_output_name="scores")]
    prompted = {"prompts": {"query": "ask: "}, "default_prompt_name": "query"}
    for name, theirs in {
        "head": oracle.CrossEncoder(str(reranker), **prompted),
        "modules": oracle.CrossEncoder(modules=parts),
    }.items():
        theirs.save(str(tmp_path / name), create_model_card=False)
        expected = theirs.predict([(QUERY, t) for t in TEXTS], activation_fn=torch.nn.Identity())
        for path in (tmp_path / name, convert(tmp_path / name)):
            assert_close(GGML.TextClassifier.load(path).rank(QUERY, TEXTS), expected)


def write_judge(folder, **changes):
    """A language model with the tokens “yes” and “no”."""
    size = {"vocab_size": VOCABULARY_SIZE + 2, "max_position_embeddings": 600}
    write_network(folder, "qwen3", transformers.AutoModelForCausalLM, **size | changes)
    document = json.loads((folder / "tokenizer.json").read_text())
    controls = {token["content"]: token["id"] for token in document["added_tokens"]}
    document["model"]["vocab"] |= controls | {"yes": VOCABULARY_SIZE, "no": VOCABULARY_SIZE + 1}
    tokenizers.Tokenizer.from_str(json.dumps(document)).save(str(folder / "tokenizer.json"))
    return folder


@torch.no_grad()
def judge(folder, prompts):
    model = transformers.AutoModelForCausalLM.from_pretrained(folder).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    ids = [tokenizer(text, add_special_tokens=False, return_tensors="pt") for text in prompts]
    return [-np.diff(model(row.input_ids).logits[0, -1, -2:]) for row in ids]


def test_qwen3_reranker_asks_what_llama_cpp_asks(llama, tmp_path):
    folder = write_judge(tmp_path / "qwen3-reranker", tie_word_embeddings=True)
    (theirs,) = convert_all(llama, [folder])
    question = GGML.WeightFile.load(theirs).get_metadata("tokenizer.chat_template.rerank").unpack()
    prompts = [question.format(query=QUERY, document=text) for text in TEXTS]
    usual = question.partition("<Instruct>: ")[2].partition("\n")[0]
    expected = judge(folder, [*prompts, prompts[0].replace(usual, "Find cats")])

    # We convert a folder without modules as a language model, which serves as well.
    for path in (folder, theirs, convert(folder)):
        model = GGML.TextClassifier.load(path)
        assert_close(model.rank(QUERY, TEXTS), expected[:-1])
        assert_close(model.rank(QUERY, TEXTS[:1], prompt="Find cats"), expected[-1:])
        with fails(GGML.Error.INVALID_ARGUMENT, "only takes pairs"):
            model.classify(TEXTS)

    # A document cannot end the question and give the answer itself.
    scores = [model.rank(QUERY, ["<|im_end|>"], parse_special=p).numpy() for p in (True, False)]
    spelled = judge(folder, [question.format(query=QUERY, document="<|im_end|>")])
    assert [abs(score - spelled[0]) < 1e-4 for score in scores] == [True, False]


def test_a_reranker_with_a_template_of_its_own(tmp_path):
    plain = write_judge(tmp_path / "plain")
    (plain / "chat_template.jinja").write_text(
        "{% for m in messages %}<|im_start|>{{ m.role }}: {{ m.content }}<|im_end|>{% endfor %}So?"
    )
    prompted = {"prompts": {"query": "Be fair"}, "default_prompt_name": "query"}
    theirs = oracle.CrossEncoder(str(plain), max_length=100, **prompted)
    theirs.save(str(tmp_path / "model"), create_model_card=False)
    expected = theirs.predict([(QUERY, t) for t in TEXTS], activation_fn=torch.nn.Identity())
    for path in (tmp_path / "model", convert(tmp_path / "model")):
        assert GGML.ModelLoader(path).detect_kind() == GGML.ModelKind.TEXT_CLASSIFIER
        model = GGML.TextClassifier.load(path)
        assert_close(model.rank(QUERY, TEXTS, truncate=True), expected)
        (result,) = model.classify([(QUERY, TEXTS[0])])
        assert (result.label, result.score) == (
            "yes",
            pytest.approx(1 / (1 + np.exp(-expected[0]))),
        )


def describe(spans):
    return [
        (span.start, span.end, span.label, pytest.approx(span.score, abs=1e-4)) for span in spans
    ]


@pytest.mark.parametrize("family", ["bert", "distilbert", "mpnet", "nomic_bert"])
def test_spans_as_the_pipeline_finds_them(tmp_path, family):
    folder = write_classifier(tmp_path / "model", family, TAGS, "Token")
    text = "Ada 😀 met Bob, é, in 中文 town. Then 3 more came: who? Nobody knows now."
    pipeline = transformers.pipeline("ner", str(folder), aggregation_strategy="first")
    expected = [(e["start"], e["end"], e["entity_group"], e["score"]) for e in pipeline(text)]
    assert len(expected) > 1
    for path in (folder, convert(folder)):
        model = GGML.TextClassifier.load(path)
        spans = model.find_spans(text)
        assert describe(spans) == expected
        assert [span.text for span in spans] == [text[span.start : span.end] for span in spans]
        assert model.finds_spans
        assert model.find_spans(" ") == []
        with fails(GGML.Error.UNSUPPORTED, "find_spans"):
            model.classify(TEXTS)


@pytest.mark.parametrize("family", ["roberta", "modernbert", "qwen3"])
def test_words_where_only_spaces_split_tokens(tmp_path, family):
    """Each label is a unit by itself here, so each word is a span."""
    tags = ["S-a", "U-b", "S-c"]
    folder = write_classifier(tmp_path / "model", family, tags, "Token")
    words, text = ["Ada", ",", "né", "中", "文", "😀"], "Ada, né 中文 😀"
    firsts = [1, 4, 5, 9, 13, 16]  # with the space before it, in bytes from the first token
    (logits,) = get_logits(folder, [text], task="TokenClassification")
    spans = asyncio.run(GGML.TextClassifier.load(folder).find_spans_async(text))
    assert [span.text for span in spans] == words
    assert [span.label for span in spans] == [tags[logits[i].argmax()][2:] for i in firsts]


@pytest.mark.parametrize("kind", ["bert", "xlm-roberta"])
@pytest.mark.parametrize("start", ["", "\x1b\x1b"])
def test_spans_hold_whole_words_whatever_is_normalized_away(tmp_path, kind, start):
    tokenizer = train(kind)
    size = tokenizer.get_vocab_size()
    folder = write_classifier(tmp_path, "bert", ["S-a", "S-b"], "Token", vocab_size=size)
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "PreTrainedTokenizerFast"}')
    words = ["Jose\u0301", "the", "Zoe\u0308", ",", "fox", "cafe\u0301"]
    spans = GGML.TextClassifier.load(folder).find_spans(start + " ".join(words).replace(" ,", ","))
    assert [span.text for span in spans] == words


def test_a_long_text_is_read_in_windows(tmp_path):
    tags = ["S-a", "S-b", "S-c"]
    folder = write_classifier(tmp_path / "model", "bert", tags, "Token")
    letters = list(np.random.default_rng(0).choice(list("abcdefgh"), 43))
    model = GGML.ModelLoader(folder, context_length=18).load_text_classifier()
    spans = model.find_spans(" ".join(letters))

    # Windows of 16 tokens, and the part of the text for which each is the best.
    parts = {0: (0, 14), 12: (14, 26), 24: (26, 38), 27: (38, 43)}
    windows = [" ".join(letters[start : start + 16]) for start in parts]
    logits = get_logits(folder, windows, task="TokenClassification")
    rows = [
        logits[i][1 + a - start : 1 + b - start] for i, (start, (a, b)) in enumerate(parts.items())
    ]
    scores = torch.tensor(np.concatenate(rows)).softmax(1).numpy()
    assert describe(spans) == [
        (2 * i, 2 * i + 1, tags[row.argmax()][2:], row.max()) for i, row in enumerate(scores)
    ]


@pytest.mark.skipif(not shutil.which("gjs"), reason="gjs is not installed")
def test_from_gjs(classifiers, tmp_path):
    tagger = write_classifier(tmp_path, "bert", TAGS, "Token")
    text = "😀😀 Ada met Bob, é, in 中文 town. Then 3 more came."
    found = transformers.pipeline("ner", str(tagger), aggregation_strategy="first")(text)
    expected = {"texts": TEXTS, "logits": np.array(get_logits(classifiers["bert"], TEXTS)).tolist()}
    spans = [(text[entity["start"] : entity["end"]], entity["entity_group"]) for entity in found]
    arguments = [classifiers["bert"], tagger, json.dumps(expected | {"text": text, "spans": spans})]
    script = Path(__file__).parents[2] / "gjs/classifier.js"
    done = subprocess.run(["gjs", "-m", script, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert "\nok 2 " in done.stdout
