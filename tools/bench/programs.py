"""How each benchmark program is started, and how its output is read."""

from __future__ import annotations

import json
import operator
import re
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import launch
from cluster import Cluster
from comparison import Measure, NotInstalled
from driven import Job, driven_job
from lab import USUAL_SOCKET_BUFFER, Lab
from launch import Environment, JobFailed
from links import network_of
from network import Conditions, Network
from options import CPUS, NEWEST, ROOT, chosen

APPLICATIONS = ROOT / "test/applications"
SAMPLE_SECONDS = 0.15
TIMEOUT_SECONDS = 180

Parameters = Mapping[str, float | str]


@dataclass(frozen=True)
class Stack:
    """What lies under a program."""

    transport: str | None  # UCX's; without one, `settings` choose another library's
    is_ours: bool = False
    is_newest: bool = False  # on UCX 1.22 in place of Debian's
    settings: Environment = field(default_factory=dict)
    has_shared_memory: bool = False  # without it, ranks of one host stand in for remote ones

    @property
    def tls(self) -> str | None:
        """Our udp is not named: it must win its traffic from stock's tcp, as it must for users."""
        if self.transport == "udp":
            return None if self.has_shared_memory else "^sm"
        name = "ud_v" if self.transport == "ud_verbs" else self.transport
        return f"{name},sm,self" if self.has_shared_memory else f"{name},self"

    def having(self, **settings: str) -> Stack:
        return replace(self, settings={**self.settings, **settings})

    def command(self, rank: int, program: Sequence[str], mpi: str = "") -> list[str]:
        if self.is_newest and not NEWEST.exists():
            raise NotInstalled
        environment: Environment = {}
        if self.transport:
            is_verbs = self.transport == "ud_verbs"
            environment = launch.ucx_environment(
                self.tls,
                [chosen.library] * self.is_ours
                + [chosen.test_file("device/libtest_device.so")] * is_verbs,
                str(NEWEST) if self.is_newest else None) | launch.USE_UCX.get(mpi, {})
        environment = {**environment, **(USUAL_SOCKET_BUFFER if self.is_ours else {}),
                       **self.settings, **chosen.environment}
        # The last CPUs, because the first tend to serve interrupts.
        return ["taskset", "--cpu-list", str(CPUS[-1 - rank % len(CPUS)]),
                *launch.with_environment(environment, program)]

    @property
    def is_our_transport(self) -> bool:
        return self.is_ours and self.transport in ("udp", "ud_verbs")

    def proven(self, output: str, processes: int) -> str:
        if self.transport and self.is_our_transport:
            launch.require_carried(output, self.transport, processes)
        return output


def find(pattern: str, output: str) -> str:
    found = re.search(pattern, output, re.MULTILINE)
    if not found:
        raise JobFailed(f"the output lacks '{pattern}'\n{output}")
    return found[1]


def _results(output: str, keys: Sequence[str]) -> dict[str, float]:
    return {key: float(find(rf"^result {key} (\S+)", output)) for key in keys}


def _sample_seconds(usual: float = SAMPLE_SECONDS) -> str:
    return str(chosen.seconds or usual)


def _timeout() -> float:
    return TIMEOUT_SECONDS + 10 * (chosen.seconds or 0)


def _done_at(stack: Stack) -> str | None:
    """Stock can stall as it closes. Ours must get through that, and then reports its traffic."""
    return None if stack.is_our_transport else "done"


def _run_alone(network: Network, command: Sequence[str], done_at: str | None = None) -> str:
    return launch.run([*network.hosts[0].enter, *command], _timeout(), done_at)


def run_mpi(network: Network, stack: Stack, mpi: str, ranks: int, program: Sequence[str],
             done_at: str | None = None) -> str:
    family, mpiexec = ("mpich", f"{NEWEST}/bin/mpiexec") if mpi == "mpich5" else (mpi, None)
    commands = [stack.command(rank, program, family) for rank in range(ranks)]
    command = launch.mpi_command(network, family, commands, mpiexec)
    return stack.proven(launch.run(command, _timeout(), done_at), ranks)


def mpi_speed(stack: Stack, mpi: str = "mpich", ranks: int = 2,
              seconds: float = SAMPLE_SECONDS) -> Measure:
    """Keys are the program's works, such as `rate:8`."""
    def measure(network: Network, keys: Sequence[str]) -> Mapping[str, float]:
        program = [chosen.program(f"mpi_speed-{mpi}"), _sample_seconds(seconds), *keys]
        return _results(run_mpi(network, stack, mpi, ranks, program, _done_at(stack)), keys)
    return measure


def _words(parameters: Parameters) -> list[str]:
    return [f"{name}={value}" for name, value in parameters.items()]


def on_device(stack: Stack, network: Network) -> Stack:
    is_verbs = stack.transport == "ud_verbs"
    if is_verbs or "UCX_NET_DEVICES" in stack.settings:
        return stack
    return stack.having(UCX_NET_DEVICES=network.conditions.device)


def _switch_totals(network: Network) -> tuple[int, int]:
    """Packets offered to the first host's port, and those that its queue has dropped."""
    if not isinstance(network, Lab):
        return 0, 0
    port = network.counters()[0]
    return port.offered, port.dropped


def mpi_pattern(stack: Stack, mpi: str, pattern: str, parameters: Parameters) -> Measure:
    """Keys are the pattern's figures, and two percentages of the whole job: `dropped` on the way
    to rank 0, and our datagrams that were `resent`."""
    def measure(network: Network, keys: Sequence[str]) -> Mapping[str, float]:
        ranks = int(parameters["ranks"])
        program = [chosen.program(f"mpi_patterns-{mpi}"), pattern, *_words(
            {**parameters, "crowded": int(ranks > len(CPUS)), "address": network.address(0)})]
        before = _switch_totals(network)
        output = run_mpi(network, on_device(stack, network), mpi, ranks, program, _done_at(stack))
        offered, dropped = map(operator.sub, _switch_totals(network), before)
        figures = _results(output, [key for key in keys if key not in ("dropped", "resent")])
        if offered:
            figures["dropped"] = 100 * dropped / offered
        if stack.transport and stack.is_our_transport:
            interfaces = launch.require_carried(output, stack.transport, ranks)
            figures["resent"] = (100 * sum(one.resends for one in interfaces)
                                 / sum(one.datagrams for one in interfaces))
        return figures
    return measure


def sleeping_workers(stack: Stack, parameters: Parameters) -> Measure:
    """Keys are `cpu_ms` and `round_ms`. The workers share two cores."""
    def measure(network: Network, keys: Sequence[str]) -> Mapping[str, float]:
        program = ["taskset", "--cpu-list", ",".join(map(str, CPUS[-2:])),
                   chosen.program("sleeping_workers"), "alltoall", *_words(parameters)]
        output = _run_alone(network, on_device(stack, network).command(0, program),
                            _done_at(stack))
        return _results(stack.proven(output, int(parameters["workers"])), keys)
    return measure


def _run_on_uct(network: Network, stack: Stack, name: str, *arguments: str) -> str:
    """For programs that open a transport and send nothing."""
    program = [chosen.program(name), str(stack.transport), *arguments]
    output = _run_alone(network, stack.command(0, program))
    if stack.is_ours:
        find(f"(ucshim transport={stack.transport})", output)
    return output


def empty_progress(stack: Stack, parameters: Parameters) -> Measure:
    """The one key is `call_ns`."""
    def measure(network: Network, keys: Sequence[str]) -> Mapping[str, float]:
        words = _words({**parameters, "device": network.conditions.device})
        return _results(_run_on_uct(network, stack, "empty_progress", *words), keys)
    return measure


def bare(carrier: str) -> Measure:
    """From the last host to the first, by one of the carriers of `bare_sockets`."""
    def measure(network: Network, keys: Sequence[str]) -> Mapping[str, float]:
        # For small messages the kernel's byte rate is no meaningful limit.
        keys = [key for key in keys if key.startswith("latency")
                or key.startswith("rate") and int(key.split(":")[1]) >= 1 << 16]
        return _results(_run_alone(network, [
            "taskset", "--cpu-list", ",".join(map(str, CPUS[-2:])), chosen.program("bare_sockets"),
            carrier, network.address(0), f"/proc/{network.hosts[-1].pid}/ns/net",
            _sample_seconds(), *keys]), keys)
    return measure


def driven(stack: Stack, hosts: Sequence[int], script: Callable[[Cluster, Job], dict[str, float]],
           wrapper: Sequence[str] = ()) -> Measure:
    """`script` drives a job of Debian's MPICH with a rank on each of `hosts`, and gives the
    figures. Rank 0 runs under `wrapper`. One more key is `seconds`, from the launch."""
    def measure(network: Network, _: Sequence[str]) -> Mapping[str, float]:
        assert isinstance(network, Cluster)
        program = chosen.test_file("networks/driven-mpich")
        ranks = [(host, stack.command(rank, [*(() if rank else wrapper), program], "mpich"))
                 for rank, host in enumerate(hosts)]
        start = time.monotonic()
        with driven_job(network, ranks) as job:
            figures = script(network, job) | {"seconds": time.monotonic() - start}
            # A job that has lost a rank ends with no summary, so its script must give the proof.
            if stack.is_ours and all(rank.status is None for rank in job.ranks):
                job.end(finalizes=False)
                stack.proven("".join(rank.log for rank in job.ranks), len(ranks))
        return figures
    return measure


def perftest(stack: Stack, arguments: str) -> Measure:
    """The one key is `latency` or `rate`."""
    def measure(network: Network, keys: Sequence[str]) -> Mapping[str, float]:
        program = [f"{NEWEST}/bin/ucx_perftest" if stack.is_newest else "ucx_perftest",
                   *arguments.split()]
        output = launch.run_pair(network, stack.command(0, program), stack.command(1, program),
                                 TIMEOUT_SECONDS)
        columns = find(r"^Final:(.*)", stack.proven(output, 1)).split()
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
            find(verdict, run_mpi(network, stack, "openmpi", 2, program))
            seconds[key] = time.monotonic() - start
        return seconds
    return measure


def containers(library: str) -> Measure:
    """Keys are such as `frag_list/64`."""
    def measure(network: Network, _: Sequence[str]) -> Mapping[str, float]:
        with tempfile.NamedTemporaryFile() as report:
            _run_alone(network, Stack(None, is_newest=True).command(0, [
                chosen.program("bench_containers"), library, "--benchmark_min_time=0.1",
                f"--benchmark_out={report.name}"]))
            rows = json.load(report)["benchmarks"]
        if any(row.get("error_occurred") for row in rows):
            raise JobFailed("a container lost or reordered its elements")
        return {row["name"]: 1e9 / row["items_per_second"] for row in rows}
    return measure


def footprint(stack: Stack, device: str) -> Measure:
    """Keys are `interface` and `endpoint`."""
    def measure(network: Network, keys: Sequence[str]) -> Mapping[str, float]:
        return _results(_run_on_uct(network, stack, "footprint", device), keys)
    return measure


def elsewhere(conditions: Conditions, measure: Measure) -> Measure:
    """For a contender that needs another network than the rest of its comparison."""
    def moved(_: Network, keys: Sequence[str]) -> Mapping[str, float]:
        with network_of(conditions) as network:
            return measure(network, keys)
    return moved
