"""What users of Ollama and llama.cpp type."""

import json

import pytest
from cli_tools import fail, run, run_json, run_json_lines
from fake_hub import read_folder
from tiny_models import write_bert, write_llama

GREEDY = ["--temperature", 0, "-n", 8]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_llama(tmp_path_factory.mktemp("llama"))


def describe(*arguments, **options):
    reply = run_json(*arguments, *GREEDY, **options)
    return reply["n_prompt_tokens"], reply["tokens"]


def test_other_spellings_ask_the_same(model):
    expected = describe("generate", model, "--chat", "some notes\n\nSum up")
    assert describe("run", model, "Sum", "up", stdin=b"some notes\n") == expected
    assert describe("run", model, stdin=b"some notes\n\nSum up\n") == expected
    assert describe("run", "some notes\n\nSum up", "-m", model) == expected
    assert describe("generate", "-m", model, "--chat", "-p", "some notes\n\nSum up") == expected
    assert b"tokens/s" in run("run", model, "x", "--verbose", *GREEDY).stderr
    assert run("show", "-m", model).stdout == run("inspect", model).stdout


def test_guessing_ahead_changes_no_token(model):
    arguments = ["generate", model, "abc", *GREEDY]
    plain, drafted = run_json(*arguments, "--no-speculate"), run_json(*arguments, "--draft", model)
    assert drafted["tokens"] == plain["tokens"]
    assert plain["n_guessed_tokens"] == 0 < drafted["n_guessed_tokens"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_schema_from_a_file(model, tmp_path, encoding):
    schema = json.dumps({"const": {"é": [1]}}, ensure_ascii=False, indent=1)
    (tmp_path / "schema").write_bytes(schema.replace("\n", "\r\n").encode(encoding))
    answer = run("run", model, "x", "--seed", 1, "--json-schema", tmp_path / "schema").stdout
    assert json.loads(answer) == {"é": [1]}


def test_another_kind_of_model_points_to_its_command(tmp_path):
    assert "“embed”" in fail(4, "run", write_bert(tmp_path), "x")


def test_format(model):
    assert run("run", model, "x", "--format", "json", "-n", 1).stdout == b"{\n"
    assert json.loads(run("run", model, "x", "--format", '{"const": 7}').stdout) == 7


def test_pull_list_run_and_rm(hub, model, tmp_path):
    run("quantize", model, tmp_path / "m.gguf")
    weights = (tmp_path / "m.gguf").read_bytes()
    hub.publish("org/many", {"m-Q4_K_M.gguf": b"\x1b" * 99, "m-Q8_0.gguf": weights})
    hub.publish("org/folder", read_folder(model))
    result = run("list")
    assert (result.stdout, b"no models" in result.stderr) == (b"", True)
    assert "Hugging Face" in fail(6, "pull", "llama3.2")
    assert "say “hf:org/folder”" in fail(3, "run", "org/folder", "x")

    paths = [run_json("pull", name)["path"] for name in ("org/folder", "org/many")]
    paths.append(run_json("pull", "hf.co/org/many:q8_0")["path"])
    rows = run_json_lines("list")
    assert [(row["name"], row["path"], row["kind"], row["runnable"]) for row in rows] == [
        ("hf:org/folder", paths[0], "language model", True),
        ("hf:org/many:Q4_K_M", paths[1], None, False),
        ("hf:org/many:Q8_0", paths[2], "language model", True),
    ]
    assert rows[2]["file_bytes"] == len(weights)
    expected = describe("run", tmp_path / "m.gguf", "x")
    assert (
        describe("run", rows[2]["name"], "x") == expected == describe("run", "org/many:q8_0", "x")
    )
    header, bad, good = run("ls", "MANY").stdout.decode().splitlines()
    assert bad.index("cannot run") == header.index("KIND") == good.index("language model")

    assert "several" in fail(2, "rm", "org/many", "--cache-dir", hub.cache)
    assert "is not in" in fail(3, "rm", "org/folder", "--cache-dir", tmp_path)
    run("rm", "--cache-dir", hub.cache, *(row["name"] for row in rows))
    assert list(hub.cache.glob("models--org--*")) == []
