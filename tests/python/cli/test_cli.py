"""What all commands share: help, mistakes, text, streams, signals and the terminal."""

import fcntl
import math
import os
import re
import resource
import shutil
import signal
import subprocess
import termios
from pathlib import Path

import pytest
from cli_tools import (
    TIMEOUT,
    fail,
    on_terminal,
    parse,
    run,
    run_json,
    run_json_lines,
    start,
    wait_until,
    write_parrot,
)
from tiny_models import edit_json, safetensors_numpy, write_llama
from weight_files import safetensors_bytes

ROOT = Path(__file__).parents[3]
MAN_PAGE = ROOT / "ggml-gobject/cli/ggml-gobject.1"
COMMANDS = [
    "run",
    "generate",
    "chat",
    "embed",
    "rank",
    "classify",
    "transcribe",
    "inspect",
    "quantize",
    "trace",
    "explain",
    "bench",
    "download",
    "list",
    "remove",
]
ENDLESS = ["--temperature", 0, "-n", -1, "-c", 131072, "--allow-repetition"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_llama(tmp_path_factory.mktemp("llama"))


@pytest.fixture(scope="module")
def parrot(tmp_path_factory):
    return write_parrot(tmp_path_factory.mktemp("parrot"), b"123")


def test_the_man_page_and_the_help_name_the_same_commands_and_flags():
    page = MAN_PAGE.read_text().replace("\\-", "-")
    listed = re.findall(r"^  ([a-z]+)  ", run("--help").stdout.decode(), re.MULTILINE)
    assert listed == COMMANDS == re.findall(r"^\.SS ([a-z]+) ", page, re.MULTILINE)

    offered = set()
    for name in listed:
        text = run(name, "--help").stdout.decode()
        assert text.startswith(f"Usage:\n  ggml-gobject {name} [OPTION…] ")
        assert text == run("help", name, env={"LC_ALL": "C"}).stdout.decode()
        assert max(map(len, text.splitlines())) <= 88
        for flags in re.findall(r"^  (?:(-\w), )?(--[\w-]+)", text, re.MULTILINE):
            offered |= set(flags) - {""}
    tags = " ".join(re.findall(r"^\.TP\n(.*)", page, re.MULTILINE))
    assert offered == set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", tags))


@pytest.mark.skipif(not shutil.which("groff"), reason="groff is not installed")
def test_the_man_page_formats_without_warnings():
    result = subprocess.run(
        ["groff", "-man", "-ww", "-z", MAN_PAGE], capture_output=True, check=True
    )
    assert result.stderr == b""


def test_version():
    version = re.search(r" version: '(.*)'", (ROOT / "meson.build").read_text())[1]
    assert run("--version").stdout.decode() == f"ggml-gobject {version}\n"
    assert run("chat", "--version").stdout == run("--version").stdout


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("", 2, "A command is missing"),
        ("genrate", 2, "Did you mean “generate”?"),
        ("caht", 2, "Did you mean “chat”?"),
        ("quant", 2, "Did you mean “quantize”?"),
        ("frobnicate", 2, "“frobnicate”.\n"),
        ("generate MODEL --temprature=1", 2, "Did you mean “--temperature”?"),
        ("serve", 2, "no server"),
        ("-m MODEL", 2, "run MODEL"),
        ("run llama3.2:1b x", 3, "hf:ORG/NAME"),
        ("generate MODEL x -p y", 2, "twice"),
        ("generate MODEL x --format yaml", 2, "--format"),
        ("generate MODEL x --json-schema nowhere.json", 3, "nowhere.json"),
        ("generate MODEL x --json-schema /dev/zero", 5, "16 MiB"),
        ("generate MODEL x --draft MODEL --no-speculate", 2, "--draft"),
        ("generate MODEL x --draft nowhere.gguf", 3, "nowhere.gguf"),
        ("generate", 2, "Too few arguments"),
        ("inspect MODEL more", 2, "Too many arguments"),
        ("generate MODEL x -n many", 2, "many"),
        ("generate MODEL x --temperature nan", 2, "--temperature"),
        ("generate MODEL x --top-p 2", 2, "--top-p must be between 0 and 1"),
        ("generate MODEL x -j -1", 2, "--threads"),
        ("generate MODEL x --system x", 2, "need --chat"),
        ("generate MODEL x --cache-type q4_0", 2, "F32, F16, BF16"),
        ("generate MODEL x --backend nothing", 4, "nothing"),
        ("generate MODEL 123456789 -c 4", 5, "10 tokens"),
        ("generate nowhere.gguf x", 3, "nowhere.gguf"),
        ("generate no-such/model x", 3, "hf:no-such/model"),
        ("generate MODEL/config.json x", 4, "config.json"),
        ("embed MODEL x", 4, "llama"),
        ("quantize MODEL out.gguf --type Q9", 2, "Q4_K"),
        ("quantize MODEL MODEL/config.json", 6, "--force"),
        ("quantize MODEL MODEL/missing/out.gguf", 3, "out.gguf"),
        ("trace MODEL x --node nothing", 3, "No node"),
        ("generate MODEL x --chat --parse-special", 2, "--parse-special"),
        ("explain MODEL --dot --json", 2, "--dot"),
        ("bench MODEL --runs 0", 2, "--runs"),
        ("explain MODEL --axis n=1", 2, "ONNX"),
    ],
)
def test_mistakes(model, words, status, message):
    assert message in fail(status, *(word.replace("MODEL", str(model)) for word in words.split()))


def test_a_prompt_is_the_same_however_it_is_given(model):
    def tokens(*words, **options):
        reply = run_json("generate", model, "--temperature", 0, "-n", 8, *words, **options)
        return reply["n_prompt_tokens"], reply["tokens"]

    text = "-Grüße 世界\n😀 %s"
    expected = tokens("--", text)
    assert expected[0] == 1 + len(text.encode())
    assert tokens("--", *text.split(" "), env={"LC_ALL": "C"}) == expected
    assert tokens("-", stdin=text.encode(), env={"LC_ALL": "xx_XX.missing"}) == expected
    for encoding in ("utf-8-sig", "utf-16"):
        assert tokens(stdin=f"{text}\n".replace("\n", "\r\n").encode(encoding)) == expected


def test_input_that_is_no_text_is_refused(model):
    assert "NUL" in fail(2, "generate", model, stdin=b"a\0b")
    assert "UTF-8" in fail(2, "generate", model, stdin=b"caf\xe9")
    assert "UTF-8" in fail(2, "generate", model, b"caf\xe9")
    assert "64 MiB" in fail(5, "generate", model, stdin=b"a" * (65 << 20))
    with on_terminal("generate", model) as terminal:
        assert b"The text is missing" in terminal.finish(2)


def test_a_latin_1_locale_with_decimal_commas(tmp_path):
    made = shutil.which("localedef") and subprocess.run(
        ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de"], check=False
    )
    if not made or made.returncode != 0:
        pytest.skip("the sources of the locales are not installed")

    german = {"LOCPATH": str(tmp_path), "LC_ALL": "de"}
    model = write_parrot(tmp_path, "é世".encode())
    reply = run_json("generate", model, b"\xfc", "--temperature", "0.01", "-n", 5, env=german)
    assert (reply["n_prompt_tokens"], reply["text"]) == (3, "é世")
    assert isinstance(reply["prompt_seconds"], float)
    with on_terminal("generate", model, "x", "-q", "-n", 5, env=german) as terminal:
        assert terminal.finish() == b"\xe9?\r\n"


def test_a_model_cannot_drive_the_terminal(tmp_path):
    text = '\x1b[2J\x9b\r\x07\u202e"\\\t😁'
    arguments = [write_parrot(tmp_path, text.encode()), "x", "-n", len(text.encode())]
    assert run("generate", *arguments).stdout == f"{text}\n".encode()
    assert run_json("generate", *arguments)["text"] == text
    with on_terminal("generate", "-q", *arguments) as terminal:
        assert terminal.finish().decode() == '\\u001b[2J\\u009b\\r\\u0007\\u202e"\\\t😁\r\n'

    edit_json(tmp_path / "config.json", model_type="\x1b]0;title\x07")
    assert "\\u001b]0;title\\u0007" in fail(4, "generate", *arguments)


def test_progress_is_only_for_a_terminal_and_leaves_no_trace(model):
    arguments = ["bench", model, "--json", "-r", 1, "-p", 4, "-n", 1]
    assert run(*arguments).stderr == b""
    with on_terminal(*arguments, stdout=subprocess.PIPE) as terminal:
        screen = terminal.finish()
        assert "prompt" in parse(terminal.process.stdout.read())
    assert b"Timing [" in screen
    assert re.search(rb"\r +\r$", screen)
    with on_terminal(*arguments, "--quiet", stdout=subprocess.DEVNULL) as terminal:
        assert terminal.finish() == b""


def test_a_closed_pipe_ends_the_work_silently(parrot):
    with start("generate", parrot, "x", *ENDLESS) as process:
        assert process.stdout.read(1) == b"1"
        process.stdout.close()
        assert process.wait(TIMEOUT) == -signal.SIGPIPE
        assert process.stderr.read() == b""


@pytest.mark.parametrize("words", ["--help", "inspect --help", "inspect MODEL", "generate MODEL x"])
def test_a_full_or_closed_output_is_an_error(parrot, words):
    arguments = [parrot if word == "MODEL" else word for word in words.split()]
    with open("/dev/full", "wb") as full:
        assert "No space left" in fail(6, *arguments, stdout=full)
    assert "standard output" in fail(6, *arguments, preexec_fn=lambda: os.close(1))


def count_unread(pipe):
    return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), "little")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("phase", ["reading", "generating", "blocked"])
def test_a_signal_ends_any_phase(parrot, number, phase):
    arguments = {
        "reading": ["generate", parrot],
        "generating": ["generate", parrot, "x", *ENDLESS],
        "blocked": ["trace", parrot, "a longer text"],
    }[phase]

    def prepare():
        signal.signal(number, signal.SIG_DFL)
        fcntl.fcntl(1, fcntl.F_SETPIPE_SZ, 4096)

    with start(*arguments, preexec_fn=prepare) as process:
        process.stdin.write(b"unfinished")
        if phase == "reading":
            wait_until(lambda: count_unread(process.stdin) == 0)
        else:
            wait_until(lambda: count_unread(process.stdout) > 0)
        process.send_signal(number)
        assert process.wait(TIMEOUT) == -number
        assert process.stderr.read() == b""


@pytest.fixture(scope="module")
def huge(tmp_path_factory):
    """A model with 48 GiB of zeros, which take no room on disk and long to convert."""
    folder = write_llama(tmp_path_factory.mktemp("huge"))
    edit_json(folder / "config.json", num_hidden_layers=1024, intermediate_size=65536)
    path, header, end = folder / "model.safetensors", {}, 0
    for name, value in safetensors_numpy.load_file(path).items():
        if ".1." in name:
            continue
        shape = [65536 if length == 96 else length for length in value.shape]
        for copy in dict.fromkeys(name.replace(".0.", f".{i}.") for i in range(1024)):
            begin, end = end, end + 4 * math.prod(shape)
            header[copy] = {"dtype": "F32", "shape": shape, "data_offsets": [begin, end]}
    os.truncate(path, path.write_bytes(safetensors_bytes(header)) + end)
    yield folder
    path.unlink()


@pytest.mark.parametrize("key", [b"\x03", None])
def test_a_stopped_conversion_leaves_the_old_file(huge, tmp_path, key):
    output = tmp_path / "out.gguf"
    output.write_text("old")
    with on_terminal("quantize", huge, output, "--force", "--type", "Q4_0") as terminal:
        terminal.expect(b"Converting [")
        terminal.type(key) if key else terminal.process.terminate()
        assert b"ggml-gobject:" not in terminal.finish(-signal.SIGINT if key else -signal.SIGTERM)
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(output, "old")]


def test_a_failed_write_leaves_no_file(model, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    assert "too large" in fail(6, "quantize", model, tmp_path / "out.gguf", preexec_fn=limit)
    assert not list(tmp_path.iterdir())


def count_turn(role, text):
    return 1 + len(f"{role}\n{text}".encode()) + 1


OPENING = 1 + count_turn("assistant", "") - 1


def test_chat_reads_lines_and_remembers_them(parrot):
    lines = "\ufeffHé\r\n\r\ntwo\\\r\nlines\r\n/clear\r\nagain\r\n/exit\r\nunread\r\n"
    replies = run_json_lines("chat", parrot, "-n", 4, "--system", "Be.", stdin=lines.encode())
    assert [reply["text"] for reply in replies] == ["1231"] * 3

    start_length = OPENING + count_turn("system", "Be.")
    first = start_length + count_turn("user", "Hé")
    second = first + count_turn("assistant", "1231") + count_turn("user", "two\nlines")
    third = start_length + count_turn("user", "again")
    assert [reply["n_prompt_tokens"] for reply in replies] == [first, second, third]
    assert run("chat", parrot, "-n", 2, stdin=b"a\nb").stdout == b"12\n12\n"


def test_ctrl_c_ends_a_chat_that_reads_a_file(parrot, tmp_path):
    (tmp_path / "questions").write_text("a\nb\n")
    with (
        (tmp_path / "questions").open() as questions,
        start("chat", parrot, *ENDLESS, stdin=questions) as process,
    ):
        process.stdout.read(1)
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT) == -signal.SIGINT


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_inspect_shows_the_configuration(model, tmp_path, encoding):
    shutil.copytree(model, tmp_path, dirs_exist_ok=True)
    text = '{\r\n\t"é": "\x1b"\r\n}\r\n'
    (tmp_path / "config.json").write_bytes(text.encode(encoding))
    assert run_json("inspect", tmp_path / "model.safetensors")["config"] == text
    shown = run("inspect", tmp_path).stdout.decode()
    assert '\nconfig.json\n  {\n   "é": "\\u001b"\n  }\n\n' in shown

    (tmp_path / "config.json").unlink()
    assert run_json("inspect", tmp_path)["config"] is None


def test_a_mistake_has_one_status_and_names_its_option(model, tmp_path):
    assert "--node" in fail(3, "trace", model, "a", "--node", "no", "--save", tmp_path / "saved")

    shutil.copytree(model, tmp_path, dirs_exist_ok=True)
    edit_json(tmp_path / "tokenizer_config.json", chat_template=None)
    assert "--chat" in fail(4, "generate", tmp_path, "--chat", "a") == fail(4, "chat", tmp_path)


def test_names_on_the_hub(tmp_path):
    commit = "a" * 40
    entry = tmp_path / "models--org--many"
    (entry / "refs").mkdir(parents=True)
    (entry / "refs/main").write_text(commit)
    (entry / "snapshots" / commit).mkdir(parents=True)
    for name in ("a.gguf", "b\nc.gguf"):
        (entry / "snapshots" / commit / name).touch()

    env = {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    assert "are:\n  a.gguf\n  b\\nc.gguf\n" in fail(2, "download", "org/many", env=env)
    found = run_json("download", "hf://org/many/a.gguf", env=env)
    assert found == {"path": str(entry / "snapshots" / commit / "a.gguf")}
    for name in ("download", "inspect"):
        assert "hf:ORG/NAME" in fail(2, name, "https://example.invalid/org/many", env=env)


def test_ctrl_c_stops_a_reply_and_keeps_the_conversation(parrot):
    with on_terminal("chat", parrot, *ENDLESS, "--stats") as terminal:
        terminal.expect(b"> ")
        terminal.type(b"Hi\n")
        terminal.expect(b"123123")
        terminal.type(b"\x03")
        said = "123123" + terminal.expect(b"\r\n").decode()
        terminal.expect(b"> ")

        terminal.type(b"\x03")
        terminal.expect(b"Ctrl-C again")
        terminal.type(b"More\n")
        terminal.expect(b"123123")
        terminal.type(b"\x03")
        n_read = int(terminal.expect(b" tokens in").split()[-1])
        terminal.expect(b"> ")
        terminal.type(b"\x04")
        terminal.finish()

    assert said == ("123" * len(said))[: len(said)]
    # Only the end of the first reply and the new turn are read, since the rest is in the cache.
    new = 1 + count_turn("user", "More") + OPENING - 1
    assert new <= n_read <= new + 1


def test_a_terminal_chat_outlives_a_message_that_is_too_long_and_ends_at_two_ctrl_c(parrot):
    with on_terminal("chat", parrot, "-c", 64, "-n", 3) as terminal:
        terminal.expect(b"> ")
        terminal.type(b"x" * 100 + b"\nHi\n")
        assert b"room for 64" in terminal.expect(b"123\r\n> ")
        terminal.type(b"\x03")
        terminal.expect(b"Ctrl-C again")
        terminal.type(b"\x03")
        terminal.finish(-signal.SIGINT)


def test_sigterm_ends_a_chat(parrot):
    with start("chat", parrot, *ENDLESS) as process:
        process.stdin.write(b"Hi\nMore\n")
        assert process.stdout.read(1) == b"1"
        process.terminate()
        assert process.wait(TIMEOUT) == -signal.SIGTERM


def test_chat_needs_a_template(tmp_path):
    edit_json(write_llama(tmp_path) / "tokenizer_config.json", without=["chat_template"])
    assert "generate" in fail(4, "chat", tmp_path)


def test_sampling_options(model, parrot):
    def tokens(*options):
        return run_json("generate", model, "x", "-n", 12, *options)["tokens"]

    assert (
        tokens("--temperature", 2, "--seed", 1)
        == tokens("--temperature", 2, "--seed", 1)
        != tokens("--temperature", 2, "--seed", 2)
    )
    greedy = tokens("--temperature", 0)
    for option in (["--top-k", 1], ["--top-p", 0], ["--min-p", 1]):
        assert tokens("--temperature", 5, *option) == greedy
    assert tokens("--temperature", 0, "--repetition-penalty", 100) != greedy

    reply = run_json("generate", parrot, "<|bos|>", "--parse-special", "--stop", "31")
    assert (reply["text"], reply["finish_reason"]) == ("12", "stop-string")
    assert reply["n_prompt_tokens"] == 1
    assert len(run("generate", parrot, "x").stdout) == 256 + 1
    assert b"context is full" in run("generate", parrot, "x", "-c", 8).stderr
    assert run_json("generate", parrot, "x", "-n", -1)["finish_reason"] == "repetition"
    variables = ["--template-variables", '{"opening": "1"}']
    assert run("generate", parrot, "x", "--chat", "-n", 2, *variables).stdout == b"23\n"
