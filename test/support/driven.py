"""MPI jobs whose ranks do as they are told, step by step. test/networks/driven.cpp is the rank."""

from __future__ import annotations

import os
import re
import select
import signal
import socket
import struct
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import combinations
from pathlib import Path

import launch
from launch import JobFailed
from network import Host, Network

# Far above any honest delay on busy cores.
PATIENCE_SECONDS = 40
ABANDONED = 3  # the exit status that follows `abandon`
# Each rank has a log of its own. The shell outlives a rank that fails, since the launcher would
# end the others before they could notice.
WRAPPER = 'log=$1; shift; "$@" >"$log" 2>&1; status=$?; echo "exit status $status" >>"$log"; ' \
          '[ $status = 0 ] || exec sleep 900'


class Rank:
    def __init__(self, stack: ExitStack, number: int, host: Host, scratch: Path) -> None:
        self.number, self.host = number, host
        self.log_path, self.socket_path = scratch / f"{number}.log", scratch / f"{number}.socket"
        self.log_path.touch()
        self._listener = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET))
        self._listener.bind(str(self.socket_path))
        self._listener.listen()
        self._unanswered = 1
        self.seconds: list[float] = []  # that MPI_Init took, and then each command

    def attach(self, stack: ExitStack, patience: float) -> None:
        if not select.select([self._listener], [], [], patience)[0]:
            raise JobFailed(f"rank {self.number} did not start")
        self._control = stack.enter_context(self._listener.accept()[0])
        credentials = self._control.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        self.pid: int = struct.unpack("3i", credentials)[0]
        self._process = os.pidfd_open(self.pid)
        stack.callback(os.close, self._process)
        stack.callback(self.signal, signal.SIGKILL)

    def fileno(self) -> int:
        return self._control.fileno()

    def tell(self, *words: object) -> None:
        """Does not wait for the command to be done."""
        with suppress(ConnectionError):  # Waiting reports a rank that has ended.
            self._control.send(" ".join(map(str, words)).encode())
        self._unanswered += 1

    def is_busy(self) -> bool:
        while self._unanswered and select.select([self], [], [], 0)[0]:
            answer = b""
            with suppress(ConnectionError):
                answer = self._control.recv(64)
            if not answer:
                raise JobFailed(f"rank {self.number} has ended")
            self.seconds.append(float(answer))
            self._unanswered -= 1
        return self._unanswered > 0

    def signal(self, number: int) -> None:
        with suppress(ProcessLookupError):
            signal.pidfd_send_signal(self._process, number)

    def proc(self, name: str) -> Path:
        return Path(f"/proc/{self.pid}", name)

    @property
    def log(self) -> str:
        return self.log_path.read_text(errors="replace")

    @property
    def status(self) -> int | None:
        found = re.search(r"exit status (\d+)\n\Z", self.log)
        return int(found[1]) if found else None

    def total(self, counter: str) -> int:
        """Of its summary lines for udp, which it prints as it ends."""
        return sum(getattr(one, counter) for one in launch.statistics(self.log)
                   if one.transport == "udp")


class Job:
    def __init__(self, ranks: Sequence[Rank], patience: float) -> None:
        self.ranks, self.patience = ranks, patience

    def until(self, holds: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + self.patience
        while not holds():
            if time.monotonic() > deadline:
                raise JobFailed(f"waited {self.patience:g} s for {what}")
            time.sleep(0.002)

    def is_busy(self) -> bool:
        return any([rank.is_busy() for rank in self.ranks])  # Any of them may have failed.

    def settle(self) -> None:
        deadline = time.monotonic() + self.patience
        while busy := [rank for rank in self.ranks if rank.is_busy()]:
            if not select.select(busy, [], [], max(deadline - time.monotonic(), 0))[0]:
                raise JobFailed(f"ranks {[rank.number for rank in busy]} were still busy after "
                                f"{self.patience:g} s")

    def tell_all(self, *words: object) -> None:
        for rank in self.ranks:
            rank.tell(*words)

    def start_exchange(self, size: int, pairs: Iterable[tuple[int, int]] | None = None) -> None:
        """A message each way between these ranks, or between all."""
        peers: dict[int, list[int]] = {}
        for one, other in pairs or combinations(range(len(self.ranks)), 2):
            peers.setdefault(one, []).append(other)
            peers.setdefault(other, []).append(one)
        for number, others in peers.items():
            for command in (f"receive {size}", f"send {size}", "wait"):
                self.ranks[number].tell(command, *others)

    def exchange(self, *sizes: int, pairs: Sequence[tuple[int, int]] | None = None) -> None:
        for size in sizes:
            self.start_exchange(size, pairs)
            self.settle()

    def stop(self, rank: Rank) -> None:
        rank.signal(signal.SIGSTOP)
        self.until(lambda: all("\tT (stopped)" in (thread / "status").read_text()
                               for thread in rank.proc("task").iterdir()), "the rank to stop")

    def kill(self, rank: Rank) -> None:
        rank.signal(signal.SIGKILL)
        self.until(lambda: rank.status is not None, "the rank to die")

    def end(self, finalizes: bool = True) -> None:
        """On stock's tcp, MPICH can hang in MPI_Finalize."""
        self.settle()
        self.tell_all("finalize" if finalizes else "abandon")
        self.until(lambda: all(rank.status is not None for rank in self.ranks), "the ranks to end")
        if any(rank.status != (0 if finalizes else ABANDONED) for rank in self.ranks):
            raise JobFailed("a rank failed as it ended")

    def udp_ports(self, host: Host | None = None) -> set[int]:
        """Those of ucshim's interfaces, since nothing else in a job has a UDP socket."""
        return {int(line.split()[3].rsplit(":", 1)[1])
                for one in ([host] if host else {rank.host for rank in self.ranks})
                for line in one.run("ss --no-header --numeric --all --udp").splitlines()}

    def stock_tcp_bytes(self, rank: Rank) -> int:
        """The most that it has received on one TCP connection which is not to a port of ours."""
        ours = self.udp_ports()
        sockets = rank.host.run("ss --no-header --numeric --oneline --tcp --info --processes")
        found = re.findall(rf":(\d+) +\S+:(\d+) +users:.*pid={rank.pid},.* bytes_received:(\d+)",
                           sockets)
        return max((int(count) for near, far, count in found if not ours & {int(near), int(far)}),
                   default=0)

    def logs(self) -> str:
        return "".join(f"rank {rank.number}: {line}\n"
                       for rank in self.ranks for line in rank.log.splitlines()[:30])


@contextmanager
def driven_job(network: Network, ranks: Sequence[tuple[int, Sequence[str]]], mpi: str = "mpich",
               patience: float = PATIENCE_SECONDS) -> Iterator[Job]:
    """Each rank is a host's number and a command that runs `driven`. Yields after MPI_Init."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        job = Job([Rank(stack, number, network.hosts[host], scratch)
                   for number, (host, _) in enumerate(ranks)], patience)
        commands = [["sh", "-c", WRAPPER, "rank", str(rank.log_path), *command,
                     str(rank.socket_path)] for rank, (_, command) in zip(job.ranks, ranks)]
        placed = Network(network.conditions, [rank.host for rank in job.ranks])
        stack.enter_context(launch.start(launch.mpi_command(placed, mpi, commands)))
        try:
            for rank in job.ranks:
                rank.attach(stack, patience)
            job.settle()
            yield job
        except JobFailed as failure:
            raise JobFailed(f"{failure}\n{job.logs()}") from failure
