"""The search examples, on a folder as people really have them."""

import os
import re
import shutil
import signal
import subprocess
import sys

import pytest
from example_tools import EXAMPLES

PROGRAMS = {
    "python": [sys.executable, EXAMPLES / "python/search.py"],
    "gjs": ["gjs", "-m", EXAMPLES / "gjs/search.js"],
}
ANSWER = "Knead the dough, then bake the loaf."
FILLER = "The train leaves the station at nine."


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "notes").mkdir()
    return tmp_path / "notes"


@pytest.fixture(params=PROGRAMS)
def command(request, hub_model, folder):
    if not shutil.which(PROGRAMS[request.param][0]):
        pytest.skip("gjs is not installed")
    model = hub_model("sentence-transformers/all-MiniLM-L6-v2")
    return [*PROGRAMS[request.param], model, folder, "How do I make bread?", "--top=99"]


def search(command, folder, warnings=""):
    """The score, name, line and text of each hit."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    assert re.fullmatch(warnings, done.stderr)
    assert "\x1b" not in done.stdout
    return re.findall(rf"(\S+) \S*{re.escape(str(folder))}/(.*?):(\d+): (.*)", done.stdout)


def test_the_answer_is_found_however_it_was_saved(command, folder):
    encodings = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]
    for encoding in encodings:
        (folder / encoding).write_text(f"\n\n{ANSWER}\n", encoding, newline="\r\n")
    (folder / "big-endian").write_text(f"\ufeff{ANSWER}", "utf-16-be")
    (folder / "below").mkdir()
    (folder / "below/long").write_text(f"{FILLER} 😀\n" * 120 + "\n" + f"{ANSWER} " * 10)
    (folder / "dense").write_text("1," * 350 + f"\n\n{FILLER}")
    (folder / os.fsdecode(b"latin\xe9")).write_bytes(b"Caf\xe9 \x1b[2J opens at nine.")
    (folder / "binary").write_bytes(b"\x89PNG\0" + ANSWER.encode())
    (folder / ".hidden").write_text(ANSWER)
    (folder / "empty").touch()
    (folder / "unreadable").symlink_to("nowhere")
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe")

    hits = search(command, folder, r"Skipping .*/unreadable: .*\n")
    lines = {name: int(line) for _, name, line, _ in hits[:6]}
    assert 110 < lines.pop("below/long") <= 122
    assert lines == dict.fromkeys(encodings, 3) | {"big-endian": 1}
    assert {text for _, name, _, text in hits if name in lines} == {ANSWER}
    assert {name[:5] for _, name, _, _ in hits[6:]} == {"dense", "latin"}


def test_the_index_follows_the_files_and_a_reranker_has_the_last_word(command, folder, hub_model):
    def list_entries():
        return {path: path.stat().st_ino for path in folder.parent.glob("cache/*-search/*/*")}

    for name, text in {"kept": FILLER, "changed": FILLER, "removed": ANSWER}.items():
        (folder / name).write_text(text)
    assert search(command, folder)[0][1] == "removed"
    before = list_entries()

    (folder / "changed").write_text(ANSWER)
    (folder / "removed").unlink()
    reranker = hub_model("cross-encoder/ms-marco-MiniLM-L6-v2")
    hits = search([*command, f"--reranker={reranker}"], folder)
    assert [name for _, name, _, _ in hits] == ["changed", "kept"]
    assert float(hits[1][0]) < -1  # which no cosine is

    after = list_entries()
    assert (len(before), len(after), len(before.items() & after.items())) == (3, 2, 1)
    assert {path.parent.stat().st_mode & 0o77 for path in after} == {0}


def test_a_folder_without_text(command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("There is no text in")


@pytest.mark.parametrize("command", ["python"], indirect=True)
def test_ctrl_c(command, folder):
    (folder / "a").symlink_to("nowhere")
    (folder / "b").write_text(FILLER * 200_000)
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
