"""The commands rank and classify, and the text options that they share with embed."""

import numpy as np
import pytest
from cli_tools import fail, run, run_json, run_json_lines
from encoder_families import TEXTS, encode, get_logits, write_embedder, write_network
from model_families import torch, transformers

QUERY = "who sits?"


def write(folder, labels, task="Sequence"):
    auto_class = getattr(transformers, f"AutoModelFor{task}Classification")
    return write_network(folder, "bert", auto_class, id2label=dict(enumerate(labels)))


def test_rank(tmp_path):
    folder = write(tmp_path, ["LABEL_0"])
    scores = np.ravel(get_logits(folder, [QUERY] * len(TEXTS), TEXTS))
    order = np.argsort(-scores).tolist()
    rows = run_json_lines("rank", folder, QUERY, *TEXTS)
    assert [(row["index"], row["text"]) for row in rows] == [(i, TEXTS[i]) for i in order]
    np.testing.assert_allclose([row["score"] for row in rows], scores[order], atol=1e-4)

    # The best is in the second batch of lines.
    lines = "\n".join([TEXTS[order[1]]] * 600 + [TEXTS[order[0]]]).encode()
    shown = run("rank", folder, QUERY, "--top=2", stdin=lines).stdout.decode().splitlines()
    assert [line.split("\t")[1] for line in shown] == [TEXTS[i] for i in order[:2]]

    assert "Pair 5 has 143 tokens" in fail(5, "rank", folder, "-c", 40, QUERY, *TEXTS)
    assert run_json("inspect", folder)["kind"] == "text classifier"
    assert "“rank”" in fail(4, "explain", folder)


def test_classify(tmp_path):
    labels = ["sad", "glad\x1b"]
    folder = write(tmp_path, labels)
    for options, others in (([], None), (["--pairs"], TEXTS[::-1])):
        scores = torch.tensor(np.array(get_logits(folder, TEXTS, others))).softmax(1).numpy()
        texts = map("\t".join, zip(TEXTS, others, strict=True)) if others else TEXTS
        rows = run_json_lines("classify", folder, *options, stdin="\n".join(texts).encode())
        assert [row["label"] for row in rows] == [labels[i] for i in scores.argmax(1)]
        actual = [[row["scores"][label] for label in labels] for row in rows]
        np.testing.assert_allclose(actual, scores, atol=1e-4)

    shown = run("classify", folder, *TEXTS).stdout
    assert (shown.count(b"\t"), shown.count(b"\x1b")) == (len(TEXTS), 0)
    assert "Pair 2 has no tab" in fail(2, "classify", folder, "--pairs", "a\tb", "c")
    assert "2 labels" in fail(4, "rank", folder, QUERY, "a")


def test_classify_tokens(tmp_path):
    folder = write(tmp_path, ["O", "B-PER", "I-PER"], "Token")
    text = "é 😀 Ada met Bob, in 中文 town."
    found = transformers.pipeline("ner", str(folder), aggregation_strategy="first")(text)
    expected = [
        {"start": e["start"], "end": e["end"], "text": text[e["start"] : e["end"]], "label": "PER"}
        | {"score": pytest.approx(e["score"], abs=1e-4)}
        for e in found
    ]
    assert run_json("classify", folder, text) == {"text": text, "spans": expected}
    shown = run("classify", folder, "", text).stdout.decode().splitlines()
    assert [line.split("\t")[:3] for line in shown] == [
        ["2", str(e["start"]), str(e["end"])] for e in found
    ]


def test_the_options_of_embed(tmp_path):
    folder = write_embedder(tmp_path, "bert", prompts={"query": "ask: "})
    options = ["--prompt-name=query", "--embedding-length=4", "--parse-special"]
    expected = encode(
        folder, "[SEP]", prompt_name="query", truncate_dim=4, normalize_embeddings=True
    )
    vector = run_json("embed", folder, *options, "[SEP]")["embedding"]
    np.testing.assert_allclose(vector, expected, atol=1e-5)
    assert "no prompt “other”" in fail(3, "embed", folder, "--prompt-name=other", "a")
