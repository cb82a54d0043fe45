"""Starts MPI jobs and client-server pairs on a private network, under a time limit."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields

from network import Network

Environment = Mapping[str, str]

# Without these, neither MPI would use UCX between the ranks of one machine.
USE_UCX: Mapping[str, Environment] = {
    "mpich": {"MPIR_CVAR_NOLOCAL": "1"},
    "openmpi": {"OMPI_MCA_pml": "ucx", "OMPI_MCA_osc": "ucx", "OMPI_MCA_btl": "self",
                "OMPI_MCA_pml_ucx_tls": "any", "OMPI_MCA_pml_ucx_devices": "any",
                "OMPI_MCA_opal_common_ucx_tls": "any", "OMPI_MCA_opal_common_ucx_devices": "any"},
}


class JobFailed(Exception):
    pass


def with_environment(environment: Environment, command: Sequence[str]) -> list[str]:
    return ["env", *(f"{name}={value}" for name, value in environment.items()), *command]


def ucx_environment(tls: str | None, preloads: Sequence[str],
                    prefix: str | None = None) -> dict[str, str]:
    """Selects transports, libraries to preload, and the UCX under `prefix` if there is one."""
    environment = {"UCSHIM_STATS": "y", "LD_PRELOAD": ":".join(map(os.path.abspath, preloads))}
    if tls:
        environment["UCX_TLS"] = tls
    if prefix:
        environment["LD_LIBRARY_PATH"] = f"{prefix}/lib"
    return environment


def mpi_command(network: Network, mpi: str, ranks: Sequence[Sequence[str]],
                mpiexec: str | None = None) -> list[str]:
    """Runs one command for each rank. Ranks are dealt to the hosts in turn."""
    settings: dict[str, str] = {}
    if mpi == "openmpi":
        is_crowded = len(ranks) > len(os.sched_getaffinity(0))
        settings = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
                    "OMPI_MCA_mpi_yield_when_idle": str(int(is_crowded))}
        if len(network.hosts) > 1:  # ranks reach the launcher by TCP
            settings["PMIX_MCA_ptl_base_if_include"] = network.conditions.device
    command = [mpiexec or f"mpiexec.{mpi}"]
    if mpi == "openmpi":
        command += ["--oversubscribe", "--bind-to", "none"]
    for index, rank in enumerate(ranks):
        host = network.hosts[index % len(network.hosts)]
        command += [*([":"] if index else []), "-n", "1", *host.switch, *rank]
    return [*network.hosts[0].enter, *with_environment(settings, command)]


class Job:
    """A command in a process group of its own, whose output is collected."""

    def __init__(self, command: Sequence[str], scratch: str) -> None:
        # The caller's own settings must not change what is tested.
        environment = {name: value for name, value in os.environ.items()
                       if not name.startswith(("UCX_", "UCSHIM_"))}
        self._process = subprocess.Popen(
            command, env={**environment, "TMPDIR": scratch},
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            text=True, errors="replace", start_new_session=True)

    def is_running(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        # A launcher needs SIGTERM to end its ranks, which are in groups of their own.
        for number in (signal.SIGTERM, signal.SIGKILL):
            if self.is_running():
                with suppress(subprocess.TimeoutExpired, ProcessLookupError):
                    os.killpg(self._process.pid, number)
                    self._process.wait(timeout=10)

    def interrupt(self, echo: bool = False) -> str:
        """Ends a command that must still be running, and returns its output."""
        assert self._process.stdout
        was_running = self.is_running()
        self.stop()
        output = self._process.stdout.read()
        if echo:
            print(output, end="", flush=True)
        if not was_running:
            raise JobFailed(f"it ended by itself, with exit status {self._process.returncode}")
        return output

    def finish(self, timeout: float, done_at: str | None = None, echo: bool = False) -> str:
        """Returns the output once the command has succeeded or printed `done_at`."""
        assert self._process.stdout
        deadline = time.monotonic() + timeout
        watchdog = threading.Timer(timeout, self.stop)
        watchdog.start()
        output = ""
        try:
            for line in self._process.stdout:
                output += line
                if echo:
                    print(line, end="", flush=True)
                if done_at and done_at in line:
                    return output
            status = self._process.wait()
        finally:
            watchdog.cancel()
        if time.monotonic() >= deadline:
            problem = f"still running after {timeout:g} s"
        elif status != 0:
            problem = f"exit status {status}"
        elif done_at:
            problem = f"never printed '{done_at}'"
        else:
            return output
        raise JobFailed(problem if echo else f"{problem}\n{output}")


@contextmanager
def start(command: Sequence[str]) -> Iterator[Job]:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        job = Job(command, scratch)
        try:
            yield job
        finally:
            job.stop()


def run(command: Sequence[str], timeout: float, done_at: str | None = None,
        echo: bool = False) -> str:
    with start(command) as job:
        return job.finish(timeout, done_at, echo)


def run_pair(network: Network, server: Sequence[str], client: Sequence[str], timeout: float,
             echo: bool = False, is_server_endless: bool = False) -> str:
    """Once `server` listens on a TCP port, runs `client` with its address as the last argument."""
    near, far = network.hosts[0], network.hosts[-1]
    with start([*near.enter, *server]) as listener:
        deadline = time.monotonic() + timeout
        while (listener.is_running() and time.monotonic() < deadline
               and not near.run("ss --no-header --listening --tcp")):
            time.sleep(0.02)
        if not listener.is_running():
            raise JobFailed(f"the server ended early\n{listener.finish(timeout)}")
        try:
            output = run([*far.enter, *client, network.address(0)], timeout, echo=echo)
        except JobFailed:
            with suppress(JobFailed):
                listener.interrupt(echo)  # what the server says often explains it
            raise
        if is_server_endless:
            return output + listener.interrupt(echo)
        return output + listener.finish(timeout, echo=echo)


@dataclass(frozen=True)
class Statistics:
    """The UCSHIM_STATS line of one interface."""

    transport: str
    device: str
    messages: int
    datagrams: int
    resends: int
    drops: int
    probes: int
    received: int
    moves: int = 0
    tcp_peers: int = 0
    stream_bytes: int = 0


def statistics(output: str) -> list[Statistics]:
    lines = re.findall(r"ucshim transport=(\S+) device=(\S+)((?: \w+=\d+)+)", output)
    known = {field.name for field in fields(Statistics)}
    return [Statistics(transport, device,
                       **{name: int(count) for name, count in re.findall(r"(\w+)=(\d+)", counts)
                          if name in known})
            for transport, device, counts in lines]


def require_carried(output: str, transport: str, processes: int) -> list[Statistics]:
    """Returns the interfaces of ours that sent on `transport`: at least one for each process."""
    busy = [one for one in statistics(output)
            if one.transport == transport and one.messages and one.datagrams]
    if len(busy) < processes:
        raise JobFailed(f"ucshim's {transport} sent in {len(busy)} of {processes} processes")
    return busy
