"""The library's errors through gettext, with a made-up language that puts «» around each."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from messages import ROOT, find_format_places, find_literals, list_sources

DOMAIN = "ggml-gobject-1"
C_LOCALE = Path("/usr/lib/locale/C.utf8")


@pytest.fixture(scope="module")
def literals():
    return [literal for path in list_sources() for literal in find_literals(path)]


def test_each_message_is_marked(literals):
    """Put _() around it, or if it is no message, list it in support/messages.py."""
    missed = [each for each in literals if each.is_message and not each.is_marked]
    assert [f"{each.path}: {each.text}" for each in missed] == []


def test_xgettext_can_read_each_message_whole(literals):
    cut = [e for e in literals if e.is_marked and any(m[:3] != "PRI" for m in e.macros)]
    assert [f"{each.path}: {each.text}" for each in cut] == []


def test_no_argument_is_glued_to_a_word(literals):
    """That makes an English plural or clause. Use n_(), or a whole message for each case."""
    glued = [e for e in literals if e.is_marked and re.search(r"[a-z]{2}%s|%s[a-z]", e.text)]
    assert [f"{each.path}: {each.text}" for each in glued] == []


def test_potfiles_lists_the_files_with_messages(literals):
    listed = re.findall(r"^[^#\n].*", (ROOT / "po/POTFILES").read_text(), re.M)
    assert listed == sorted({str(each.path) for each in literals if each.is_marked})


def test_xgettext_knows_each_function_that_takes_a_format():
    known = re.findall(r"'(\w+)': (\d+),", (ROOT / "po/meson.build").read_text())
    assert {name: int(place) for name, place in known} == find_format_places()


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    if not shutil.which("xgettext") or not C_LOCALE.is_dir():
        pytest.skip("needs gettext's tools and glibc")
    folder = tmp_path_factory.mktemp("locale")
    extract = [
        "xgettext",
        "--from-code=UTF-8",
        "-k_",
        "-kN_",
        "-kn_:1,2",
        "--no-wrap",
        "-f",
        "po/POTFILES",
    ]
    template = subprocess.check_output([*extract, "-o", "-"], cwd=ROOT, text=True)
    header, entries = template.split("\n\n", 1)
    entries = re.sub(
        r'^msgid ((?:".*"\n)+)msgstr ""', r'msgid \1msgstr "«" \1"»"', entries, flags=re.M
    )
    # A translation must begin and end with a line break where its message does.
    entries = re.sub(r'"«" (""\n)?"\\n', r'"\\n«', entries).replace('\\n"\n"»"', '»\\n"')

    catalog = folder / "xx/LC_MESSAGES" / f"{DOMAIN}.mo"
    catalog.parent.mkdir(parents=True)
    translations = header.replace("#, fuzzy\n", "") + "\n\n" + entries
    subprocess.run(
        ["msgfmt", "--check-format", "-o", catalog, "-"], input=translations, text=True, check=True
    )
    shutil.copytree(C_LOCALE, folder / "xx_XX.UTF-8")
    chosen = {"LOCPATH": str(folder), "LC_ALL": "xx_XX.UTF-8", "LANGUAGE": ""}
    return os.environ | chosen | {"GGML_GOBJECT_LOCALE_DIR": str(folder)}


def run(environment, *command):
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    return (done.stdout + done.stderr).splitlines()


# One of the library, and one of the engine that has a PRId64 and lies within another.
EXPECTED = [
    "«An input needs a name»",
    "«top_k: «k is 3, and must be from 0 to 2» (operands: F32 [2])»",
]

PYTHON = """
import locale, gi
gi.require_version("GGML", "1.0")
from gi.repository import GGML, GLib

def fail():
    for call in (lambda: GGML.Tensor.new_input("", 1), lambda: GGML.Tensor.zeros(2).top_k(3)):
        try:
            call()
        except GLib.Error as error:
            print(error.message)

fail()
print(locale.setlocale(locale.LC_MESSAGES), locale.textdomain(None))
locale.setlocale(locale.LC_ALL, "")
locale.setlocale(locale.LC_CTYPE, "C")
fail()
"""


def test_python_gets_utf8_once_it_has_chosen_a_locale(environment):
    plain = [re.sub("[«»]", "", message) for message in EXPECTED]
    assert run(environment, sys.executable, "-c", PYTHON) == [*plain, "C messages", *EXPECTED]


@pytest.mark.skipif(not shutil.which("gjs"), reason="gjs is not installed")
def test_gjs(environment):
    script = """
        const {Tensor} = imports.gi.GGML;
        for (const call of [() => Tensor.new_input('', 1, []),
            () => Tensor.zeros([2], 1).top_k(3, 0, true)]) {
            try {
                call();
            } catch (error) {
                print(error.message);
            }
        }
    """
    assert run(environment, "gjs", "-c", script) == EXPECTED


def test_the_command(environment, tmp_path):
    (tmp_path / "m.gguf").write_text("version https://git-lfs.github.com/spec/v1\n")
    output = run(environment, "ggml-gobject", "inspect", tmp_path / "m.gguf")
    assert "«This is a Git LFS pointer" in "".join(output)
