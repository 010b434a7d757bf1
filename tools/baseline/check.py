"""Checks a build against the baselines in api/, or records its changes there."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import surfaces
from compare import find_broken, is_announced, list_announced

ROOT = Path(__file__).resolve().parents[2]
BASELINES = ROOT / "api"

ABIDW = [
    "abidw",
    "--drop-private-types",
    "--drop-undefined-syms",
    "--exported-interfaces-only",
    "--no-architecture",
    "--no-comp-dir-path",
    "--no-corpus-path",
    "--no-elf-needed",
    "--no-parameter-names",
    "--no-show-locs",
    "--short-locs",
    "--type-id-style",
    "hash",
]


def list_surfaces(build: Path) -> dict[str, list[str]]:
    found = {
        "gir.txt": [
            *surfaces.list_gir(build / "ggml-gobject/GGML-1.0.gir"),
            *surfaces.list_defaults(),
        ],
        "python.txt": surfaces.list_python(build / "bindings/python/gi-stubs/repository/GGML.pyi"),
        "gjs.txt": surfaces.list_gjs(build / "bindings/gjs/ggml-types.d.ts"),
        "command.txt": surfaces.list_command(build / "ggml-gobject/cli/ggml-gobject"),
    }
    return {name: sorted(set(lines)) for name, lines in found.items()}


def dump_abi(build: Path, work: Path) -> Path:
    """Only the types of the installed headers count."""
    headers = work / "include"
    headers.mkdir()
    for header in (ROOT / "ggml-gobject").rglob("ggo-*.h"):
        if not header.name.endswith("-private.h"):
            shutil.copy(header, headers)
    library = build / "ggml-gobject/libggml-gobject-1.so"
    subprocess.run(
        [*ABIDW, "--headers-dir", headers, "--out-file", work / "abi.xml", library], check=True
    )
    return work / "abi.xml"


def compare_abi(dump: Path, announced: set[str]) -> list[str]:
    accepted = dump.with_name("accepted.ini")
    accepted.write_text(
        "".join(
            f"[suppress_{'function' if name.islower() else 'type'}]\nname = {name}\n"
            for name in announced
            if name.lower().startswith("ggo")
        )
    )
    options = ["--no-added-syms", "--suppressions", str(accepted)]
    command = ["abidiff", *options, str(BASELINES / dump.name), str(dump)]
    result = subprocess.run(command, capture_output=True, text=True)
    return [f"abi.xml: {result.stdout}{result.stderr}"] if result.returncode else []


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--record", action="store_true", help="record what may change")
    args = parser.parse_args()

    current = list_surfaces(args.build)
    old = {name: (BASELINES / name).read_text().splitlines() for name in current}
    announced = list_announced((ROOT / "CHANGELOG.md").read_text())
    broken = [
        f"{name}: removed or changed: {line}"
        for name in current
        for line in find_broken(old[name], current[name])
        if not is_announced(line, announced)
    ]
    changed = [
        f"{name}: {line}" for name in current for line in sorted({*current[name]} ^ {*old[name]})
    ]

    with tempfile.TemporaryDirectory() as work:
        dump = dump_abi(args.build, Path(work))
        if broken := broken + compare_abi(dump, announced):
            return "\n".join([*broken, "This breaks existing programs; see docs/compatibility.md."])
        if changed and not args.record:
            return "\n".join([*changed, "The API has changed. Record it with ./dev baseline."])
        if args.record:
            shutil.copy(dump, BASELINES)
            for name, lines in current.items():
                (BASELINES / name).write_text("".join(f"{line}\n" for line in lines))
    return None


if __name__ == "__main__":
    sys.exit(main())
