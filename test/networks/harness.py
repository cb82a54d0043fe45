"""Jobs that have nothing but the preload, and the proof that udp carried them."""

from __future__ import annotations

import functools
import subprocess
import unittest
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import launch
from cluster import Cluster, Machine, cluster
from driven import PATIENCE_SECONDS, Job, Rank, driven_job
from launch import JobFailed

KIB, MIB = 1 << 10, 1 << 20
# Bundled, fragmented, and by rendezvous.
SIZES = (8, 3000, 40_000, MIB)
# Stock's tcp may shake hands beside us, and no more.
MOST_STOCK_BYTES = 4 * KIB
UCX_RELEASES = {"1.13": "debian", "1.22": "1.22"}


@functools.cache
def ucx_prefix(release: str) -> str:
    fetch = Path(__file__).resolve().parents[1] / "stock/fetch-ucx"
    return subprocess.check_output([fetch, UCX_RELEASES[release]], text=True).strip()


@dataclass(frozen=True)
class Stack:
    """What one rank runs on."""

    build: Path
    ucx: str
    library: Path | None
    mpi: str = "mpich"
    settings: Mapping[str, str] = field(default_factory=dict)
    wrapper: Sequence[str] = ()

    @staticmethod
    def preloaded(build: Path, ucx: str) -> Stack:
        return Stack(build.resolve(), ucx, build / "abi/libucshim.so")

    def stock(self) -> Stack:
        return replace(self, library=None)

    def having(self, **settings: str) -> Stack:
        return replace(self, settings={**self.settings, **settings})

    def command(self, *program: str) -> list[str]:
        environment = launch.ucx_environment(None, [str(self.library)] if self.library else [],
                                             None if self.ucx == "1.13" else ucx_prefix(self.ucx))
        return [*self.wrapper, *launch.with_environment(
            {**environment, **launch.USE_UCX[self.mpi], **self.settings}, program)]


@contextmanager
def job_on(net: Cluster, ranks: Sequence[tuple[int, Stack]],
           patience: float = PATIENCE_SECONDS) -> Iterator[Job]:
    """Each rank is a host's number, and what it runs on."""
    mpi = ranks[0][1].mpi
    commands = [(host, stack.command(f"{stack.build}/test/networks/driven-{mpi}"))
                for host, stack in ranks]
    with driven_job(net, commands, mpi, patience) as job:
        yield job


def require_udp_carried(ranks: Sequence[Rank]) -> None:
    for rank in ranks:
        if not (rank.total("messages") and rank.total("received")):
            raise JobFailed(f"udp carried nothing for rank {rank.number}")


def end_carried(job: Job, finalizes: bool = True) -> None:
    """Ends a job in which every rank must have used udp, and none stock's tcp."""
    job.settle()
    for rank in job.ranks:
        if (size := job.stock_tcp_bytes(rank)) > MOST_STOCK_BYTES:
            raise JobFailed(f"stock's tcp carried {size} bytes to rank {rank.number}")
    job.end(finalizes)
    require_udp_carried(job.ranks)


def long(test):
    """For what CI has no time for."""
    test.is_long = True
    return test


class Case(unittest.TestCase):
    stack: Stack  # set by `run`

    def make_network(self, machines: Sequence[Machine]) -> None:
        self.net = self.enterContext(cluster(machines))

    def start(self, machines: Sequence[Machine], *ranks: tuple[int, Stack], **settings: str) -> Job:
        self.make_network(machines)
        return self.launch(*ranks, **settings)

    def launch(self, *ranks: tuple[int, Stack], **settings: str) -> Job:
        """By default each machine gets one preloaded rank."""
        ranks = ranks or tuple((host, self.stack) for host in range(len(self.net.hosts)))
        # Ranks spin inside MPI_Init, so a crowd on a few cores takes long to start.
        patience = PATIENCE_SECONDS * max(len(ranks) // 32, 1)
        self.job = self.enterContext(job_on(
            self.net, [(host, stack.having(**settings)) for host, stack in ranks], patience))
        return self.job

    def tearDown(self) -> None:
        if hasattr(self, "job"):
            print(self.job.logs(), end="")  # The runner shows it for a test that fails.

    def lines(self, rank: Rank, text: str = "") -> list[str]:
        """What ucshim has logged, if it has `text` in it."""
        return [line for line in rank.log.splitlines()
                if "ucshim " in line and "ucshim transport=" not in line and text in line]

    def assert_quiet(self, job: Job) -> None:
        self.assertEqual([line for rank in job.ranks for line in self.lines(rank)], [])
