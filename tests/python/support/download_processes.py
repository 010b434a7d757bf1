"""Downloads in a process of their own, which has the test's environment."""

import subprocess
import sys

from download_tools import NAME

PRELUDE = "import gi; gi.require_version('GGML', '1.0'); from gi.repository import GGML, GLib\n"


def start_python(code):
    command = [sys.executable, "-c", PRELUDE + code]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def get_output(process):
    output, errors = process.communicate(timeout=300)
    assert (process.returncode, errors) == (0, "")
    return output.strip()


def try_in_new_process(setup=""):
    """Gives the path or the error's message."""
    attempt = f"try: print(GGML.Download('{NAME}').fetch().get_path())\n"
    return get_output(start_python(f"{setup}\n{attempt}except GLib.Error as e: print(e.message)"))
