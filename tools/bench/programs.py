"""How each benchmark program is started, and how its output is read."""

from __future__ import annotations

import json
import os
import re
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import launch
from comparison import Measure, NotInstalled
from launch import Environment, JobFailed
from network import Conditions, Network, private_network

SOURCES = Path(__file__).resolve().parent
APPLICATIONS = SOURCES.parent.parent / "test/applications"
BUILD = SOURCES.parent.parent / "build-bench"
PROGRAMS = BUILD / "tools/bench"
LIBRARY = str(BUILD / "abi/libucshim.so")
TEST_DEVICE = str(BUILD / "test/device/libtest_device.so")
# conda-forge's MPICH 5 and UCX 1.22.
NEWEST = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ucshim/hosts/mpich5"

SAMPLE_SECONDS = "0.15"
TIMEOUT_SECONDS = 60
CPUS = sorted(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Stack:
    """What lies under a program."""

    transport: str | None  # UCX's; without one, `settings` choose another library's
    is_ours: bool = False
    is_newest: bool = False  # on UCX 1.22 in place of Debian's
    settings: Environment = field(default_factory=dict)

    def having(self, **settings: str) -> Stack:
        return replace(self, settings={**self.settings, **settings})

    def command(self, rank: int, program: Sequence[str], mpi: str = "") -> list[str]:
        if self.is_newest and not NEWEST.exists():
            raise NotInstalled
        environment: Environment = {}
        if self.transport:
            is_verbs = self.transport == "ud_verbs"
            environment = launch.ucx_environment(
                f"{'ud_v' if is_verbs else self.transport},self",
                [LIBRARY] * self.is_ours + [TEST_DEVICE] * is_verbs,
                str(NEWEST) if self.is_newest else None) | launch.USE_UCX.get(mpi, {})
        # The last CPUs, because the first tend to serve interrupts.
        return ["taskset", "--cpu-list", str(CPUS[-1 - rank % len(CPUS)]),
                *launch.with_environment({**environment, **self.settings}, program)]

    @property
    def is_our_transport(self) -> bool:
        return self.is_ours and self.transport in ("udp", "ud_verbs")

    def proven(self, output: str, processes: int) -> str:
        if self.transport and self.is_our_transport:
            launch.require_carried(output, self.transport, processes)
        return output


def _find(pattern: str, output: str) -> str:
    found = re.search(pattern, output, re.MULTILINE)
    if not found:
        raise JobFailed(f"the output lacks '{pattern}'\n{output}")
    return found[1]


def _results(output: str, keys: Sequence[str]) -> dict[str, float]:
    return {key: float(_find(rf"^result {key} (\S+)", output)) for key in keys}


def _run_alone(network: Network, command: Sequence[str]) -> str:
    return launch.run([*network.hosts[0].enter, *command], TIMEOUT_SECONDS)


def _run_mpi(network: Network, stack: Stack, mpi: str, ranks: int, program: Sequence[str],
             done_at: str | None = None) -> str:
    family, mpiexec = ("mpich", f"{NEWEST}/bin/mpiexec") if mpi == "mpich5" else (mpi, None)
    commands = [stack.command(rank, program, family) for rank in range(ranks)]
    command = launch.mpi_command(network, family, commands, mpiexec)
    return stack.proven(launch.run(command, TIMEOUT_SECONDS, done_at), ranks)


def mpi_speed(stack: Stack, mpi: str = "mpich", ranks: int = 2) -> Measure:
    """Keys are the program's works, such as `rate:8`."""
    def measure(network: Network, keys: Sequence[str]) -> Mapping[str, float]:
        program = [f"{PROGRAMS}/mpi_speed-{mpi}", SAMPLE_SECONDS, *keys]
        # Stock can stall in MPI_Finalize. Ours must get through it, and then reports its traffic.
        done_at = None if stack.is_our_transport else "done"
        return _results(_run_mpi(network, stack, mpi, ranks, program, done_at), keys)
    return measure


def bare_udp(network: Network, keys: Sequence[str]) -> Mapping[str, float]:
    # For small messages the kernel's byte rate is no meaningful limit.
    keys = [key for key in keys if key.startswith("latency") or int(key.split(":")[1]) >= 1 << 16]
    cpus = ",".join(map(str, CPUS[-2:]))
    return _results(_run_alone(network, ["taskset", "--cpu-list", cpus, f"{PROGRAMS}/bare_udp",
                                         SAMPLE_SECONDS, *keys]), keys)


def perftest(stack: Stack, arguments: str) -> Measure:
    """The one key is `latency` or `rate`."""
    def measure(network: Network, keys: Sequence[str]) -> Mapping[str, float]:
        program = [f"{NEWEST}/bin/ucx_perftest" if stack.is_newest else "ucx_perftest",
                   *arguments.split()]
        output = launch.run_pair(network, stack.command(0, program), stack.command(1, program),
                                 TIMEOUT_SECONDS)
        columns = _find(r"^Final:(.*)", stack.proven(output, 1)).split()
        return {key: float(columns[{"latency": 3, "rate": 7}[key]]) for key in keys}
    return measure


def application(stack: Stack) -> Measure:
    """Keys are `hpcc` and `lammps`. Each is timed from launch to exit, and must pass its check."""
    programs = {
        "hpcc": ([f"{APPLICATIONS}/hpcc"], "^(Success=1)"),
        "lammps": (["lmp", "-in", f"{APPLICATIONS}/melt.lammps", "-log", "none"],
                   "^(energy is conserved)")}

    def measure(network: Network, keys: Sequence[str]) -> Mapping[str, float]:
        seconds = {}
        for key in keys:
            program, verdict = programs[key]
            start = time.monotonic()
            _find(verdict, _run_mpi(network, stack, "openmpi", 2, program))
            seconds[key] = time.monotonic() - start
        return seconds
    return measure


def containers(library: str) -> Measure:
    """Keys are such as `frag_list/64`."""
    def measure(network: Network, _: Sequence[str]) -> Mapping[str, float]:
        with tempfile.NamedTemporaryFile() as report:
            _run_alone(network, Stack(None, is_newest=True).command(0, [
                f"{PROGRAMS}/bench_containers", library, "--benchmark_min_time=0.1",
                f"--benchmark_out={report.name}"]))
            rows = json.load(report)["benchmarks"]
        if any(row.get("error_occurred") for row in rows):
            raise JobFailed("a container lost or reordered its elements")
        return {row["name"]: 1e9 / row["items_per_second"] for row in rows}
    return measure


def footprint(stack: Stack, device: str) -> Measure:
    """Keys are `interface` and `endpoint`."""
    def measure(network: Network, keys: Sequence[str]) -> Mapping[str, float]:
        program = [f"{PROGRAMS}/footprint", str(stack.transport), device]
        output = _run_alone(network, stack.command(0, program))
        if stack.is_ours:
            _find(f"(ucshim transport={stack.transport})", output)
        return _results(output, keys)
    return measure


def elsewhere(conditions: Conditions, measure: Measure) -> Measure:
    """For a contender that needs another network than the rest of its comparison."""
    def moved(_: Network, keys: Sequence[str]) -> Mapping[str, float]:
        with private_network(conditions) as network:
            return measure(network, keys)
    return moved
