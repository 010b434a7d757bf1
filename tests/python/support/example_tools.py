"""Runs the programs in examples/."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"


def output_of(script, *arguments, stdin=""):
    command = [sys.executable] if str(script).endswith(".py") else ["gjs", "-m"]
    if not shutil.which(command[0]):
        pytest.skip("gjs is not installed")
    done = subprocess.run(
        [*command, EXAMPLES / script, *arguments],
        input=stdin,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
