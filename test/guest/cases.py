#!/usr/bin/python3
"""Inside the guest: every job that runs on Soft-RoCE, so that one boot serves them all."""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "support"))

import launch
from network import Conditions, Host, Network

LINKS = ("va", "vb")
UD = "ud_v,self"
RC = "rc_v,ud_v,self"
JOB_SECONDS = 300


class Guest(Host):
    """The guest's first network namespace, the only one in which Soft-RoCE works."""

    def __init__(self) -> None:
        self.switch = self.enter = []


@dataclass(frozen=True)
class Case:
    mpi: str
    tls: str
    ours: tuple[int, ...] = (0, 1)
    loss_percent: int = 0
    in_place: bool = False  # on a link this slow, UCP would otherwise copy

    def __str__(self) -> str:
        peers = "both ours" if len(self.ours) == 2 else f"rank {self.ours[0]} ours"
        sending = " in place" if self.in_place else ""
        return f"{self.mpi} {self.tls} {peers} loss {self.loss_percent}%{sending}"

    @property
    def max_size(self) -> int:
        """Past every protocol threshold, yet quick under emulation."""
        return 1 << 20 if self.tls == RC else 1 << 17


CASES = [
    *(Case(mpi, UD, loss_percent=loss) for mpi in launch.USE_UCX for loss in (0, 1)),
    *(Case(mpi, UD, in_place=True) for mpi in launch.USE_UCX),
    *(Case(mpi, RC) for mpi in launch.USE_UCX),
    Case("openmpi", UD, ours=(0,)),
    Case("mpich", UD, ours=(1,), loss_percent=1),
    Case("mpich", RC, ours=(0,)),
    Case("openmpi", RC, ours=(1,)),
]


def tc(arguments: str) -> str:
    return subprocess.check_output(["tc", *arguments.split()], text=True)


@contextmanager
def losing(percent: int) -> Iterator[None]:
    links = LINKS if percent else ()
    for link in links:
        tc(f"qdisc replace dev {link} root netem limit 100000 loss {percent}%")
    try:
        yield
        if links and not any(queue["drops"] for queue in json.loads(tc("-json -stats qdisc"))):
            raise launch.JobFailed("no packet was lost")
    finally:
        for link in links:
            tc(f"qdisc delete dev {link} root")


def rank_command(case: Case, rank: int, options: argparse.Namespace) -> list[str]:
    is_ours = rank in case.ours
    environment = {**launch.ucx_environment(case.tls, [options.library] if is_ours else []),
                   **launch.USE_UCX[case.mpi], "UCX_NET_DEVICES": f"rxe{rank}:1"}
    if case.in_place:
        environment |= {"UCX_ZCOPY_THRESH": "1k"}
    if not is_ours:
        # Stock 1.13.1's own filter drops every IPv4 packet on Soft-RoCE.
        environment |= {"UCX_UD_VERBS_ETH_DGID_CHECK": "n", "UCX_UD_TIMER_TICK": "2ms"}
    program = getattr(options, case.mpi)
    return launch.with_environment(environment, [program, "--max-size", str(case.max_size)])


def run(case: Case, options: argparse.Namespace) -> None:
    ranks = [rank_command(case, rank, options) for rank in (0, 1)]
    with losing(case.loss_percent):
        output = launch.run(launch.mpi_command(Network(Conditions(), [Guest()]), case.mpi, ranks),
                            JOB_SECONDS)
    if options.verbose:
        print(output, end="")
    if "checked: passed" not in output:
        raise launch.JobFailed(f"the checks did not pass\n{output}")
    # Beside RC we carry its connection set-up.
    launch.require_carried(output, "ud_verbs", len(case.ours))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("wire-test", "library", *launch.USE_UCX):
        parser.add_argument(f"--{name}", required=True, metavar="FILE")
    parser.add_argument("--only", default="", metavar="REGEX", help="run the cases named so")
    parser.add_argument("--verbose", action="store_true", help="show the jobs' output")
    options = parser.parse_args()

    failures = subprocess.run([options.wire_test], timeout=JOB_SECONDS, check=False).returncode != 0
    for case in (case for case in CASES if re.search(options.only, str(case))):
        start = time.monotonic()
        try:
            run(case, options)
            print(f"passed in {time.monotonic() - start:.0f} s: {case}", flush=True)
        except launch.JobFailed as failure:
            failures = True
            print(f"FAILED: {case}: {failure}", flush=True)
    return int(failures)


if __name__ == "__main__":
    sys.exit(main())
