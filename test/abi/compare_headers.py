#!/usr/bin/python3
"""Compares everything that our headers declare with upstream's, in each build flavour.

Where the installed UCX lacks a declaration or has another, a committed table stands in for it.
"""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from declarations import Facts, Headers

FLAVOURS: dict[str, list[str]] = {
    "release": [],
    "assert": ["-DENABLE_ASSERT=1"],
    "stats": ["-DENABLE_STATS=1"],
}


def read_table(path: Path) -> Facts:
    lines = (line.strip() for line in path.read_text().splitlines())
    rows = (line.split(" = ", 1) for line in lines if line and not line.startswith("#"))
    return {name.strip(): fact for name, fact in rows}


def is_our_addition(name: str) -> bool:
    return name.split()[-1].lower().startswith("ucshim_")


def read_both(include: Path, upstream: Path, flavour: list[str]) -> tuple[Facts, Facts]:
    names = sorted(str(path.relative_to(include)) for path in include.rglob("*.h"))
    names.sort(key=lambda name: name != "uct/api/uct.h")  # upstream's tl.h must follow it
    ours = Headers(include, names, flavour)

    # The installed build's settings, less the two that make a flavour.
    settings = (upstream / "config/config.h").read_text().splitlines()
    defines = [
        "-D{}={}".format(*(line.split(None, 2) + [""])[1:3])
        for line in settings
        if line.startswith("#define") and line.split()[1] not in ("ENABLE_ASSERT", "ENABLE_STATS")
    ]
    source = upstream / "src"
    theirs = Headers(
        source,
        (name for name in names if (source / name).exists()),
        ["-D_GNU_SOURCE", *defines, *flavour],
    )

    macros = ours.macro_names()
    our_facts = ours.declarations() | ours.constants(macros)
    return (
        {name: fact for name, fact in our_facts.items() if not is_our_addition(name)},
        theirs.declarations() | theirs.constants(macros),
    )


def differences(ours: Facts, theirs: Facts, table: Facts) -> Iterator[str]:
    for name, fact in ours.items():
        expected = table.get(name, theirs.get(name))
        if fact != expected:
            source = "the table" if name in table else "upstream"
            yield f"{name} = {fact}\n    {source} has {expected or 'no such name'}"
    for name, fact in table.items():
        if name not in ours or theirs.get(name) == fact:
            yield f"{name}\n    needs no row in the table"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("include", type=Path, help="our include folder")
    parser.add_argument("table", type=Path, help="what stands in for upstream's declarations")
    arguments = parser.parse_args()

    fetch = Path(__file__).with_name("fetch_upstream")
    upstream = Path(subprocess.check_output([fetch], text=True).strip())
    table = read_table(arguments.table)

    failed = False
    for flavour, flags in FLAVOURS.items():
        ours, theirs = read_both(arguments.include.resolve(), upstream, flags)
        found = list(differences(ours, theirs, table))
        print(f"{flavour}: {len(ours)} facts compared, {len(found)} differ", *found, sep="\n")
        failed |= bool(found)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
