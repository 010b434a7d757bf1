"""examples/python/search.py, on a folder as people really have them."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[3] / "examples/python/search.py"
ANSWER = "Knead the dough, then bake the loaf."
FILLER = "The train leaves the station at nine."


@pytest.fixture
def command(hub_model, tmp_path):
    model = hub_model("sentence-transformers/all-MiniLM-L6-v2")
    return [sys.executable, SCRIPT, model, tmp_path, "How do I make bread?", "--top=99"]


def test_the_answer_is_found_however_it_was_saved(command, tmp_path):
    encodings = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]
    for encoding in encodings:
        (tmp_path / encoding).write_text(f"{FILLER}\n\n{ANSWER}\n", encoding, newline="\r\n")
    (tmp_path / "big-endian").write_text(f"\ufeff{ANSWER}", "utf-16-be")
    (tmp_path / "below").mkdir()
    (tmp_path / "below/long").write_text(f"{FILLER}\n\n" * 120 + ANSWER)
    (tmp_path / "dense").write_text("1," * 350 + f"\n\n{FILLER}")
    (tmp_path / os.fsdecode(b"latin\xe9")).write_bytes(b"Caf\xe9 \x1b[2J opens at nine.")
    (tmp_path / "binary").write_bytes(b"\x89PNG\0" + ANSWER.encode())
    (tmp_path / ".hidden").write_text(ANSWER)
    (tmp_path / "empty").touch()
    (tmp_path / "unreadable").symlink_to("nowhere")
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")

    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    assert re.fullmatch(r"Skipping .*/unreadable: .*\n", done.stderr)
    assert "\x1b" not in done.stdout

    hits = re.findall(rf"(\S+) {re.escape(str(tmp_path))}/(.*?):(\d+): (.*)", done.stdout)
    lines = dict.fromkeys(encodings, "3") | {"big-endian": "1", "below/long": "241"}
    assert {name: line for _, name, line, _ in hits[:6]} == lines
    assert {(score, text) for score, _, _, text in hits[:6]} == {(hits[0][0], ANSWER)}
    assert {name for _, name, _, _ in hits[6:]} == {"dense", "latin "}


def test_a_folder_without_text(command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("There is no text in")


def test_ctrl_c(command, tmp_path):
    (tmp_path / "a").symlink_to("nowhere")
    (tmp_path / "b").write_text(FILLER * 200_000)
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell starts its background jobs with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stderr.readline().startswith("Skipping")
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=600) == ("", "")
    assert process.returncode == 130
