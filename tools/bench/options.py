"""What the command line has chosen. It is set once, before any comparison is made."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# conda-forge's MPICH 5 and UCX 1.22.
NEWEST = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ucshim/hosts/mpich5"
CPUS = sorted(os.sched_getaffinity(0))


@dataclass
class Options:
    build: Path = ROOT / "build-bench"  # holds the benchmark programs
    library_build: Path | None = None  # holds the library, if `build` does not
    seconds: float | None = None  # of each sample
    environment: dict[str, str] = field(default_factory=dict)  # for every contender
    mpi: str | None = None  # for `lab`, `paths` and `bulk`
    # For the lab's rows only:
    seed: int = 1
    link: str | None = None
    changes: dict[str, float] = field(default_factory=dict)  # to the link and the pattern

    @property
    def library(self) -> str:
        return str((self.library_build or self.build) / "abi/libucshim.so")

    @property
    def our_mpi(self) -> str:
        return self.mpi or ("mpich5" if NEWEST.exists() else "mpich")

    def program(self, name: str) -> str:
        return str(self.build / "tools/bench" / name)

    def test_file(self, name: str) -> str:
        return str(self.build / "test" / name)


chosen = Options()
