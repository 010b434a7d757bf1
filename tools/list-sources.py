"""Lists the files that a build folder compiles, leaving out those that it generates."""

import json
import sys
from pathlib import Path

build = Path(sys.argv[1]).resolve()
commands = json.loads((build / "compile_commands.json").read_text())
for source in sorted({(build / command["file"]).resolve() for command in commands}):
    if not source.is_relative_to(build):
        print(source)
