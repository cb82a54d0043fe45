"""What it costs to find a path, to lose one, and to do without UDP. Hosts are on veth."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import programs
from cluster import DROP_UDP, REJECT_UDP, Cluster, on_one_switch, with_two_links
from comparison import Comparison, Contender, Row
from driven import Job
from groups import MIB, Group, against_each_tcp, for_each_mpi, size_name, work
from links import Site
from network import Network

DRIVEN = ["driven-mpich"]
Script = Callable[[Cluster, Job], dict[str, float]]


def milliseconds(action: Callable[[], object]) -> float:
    start = time.monotonic()
    action()
    return 1e3 * (time.monotonic() - start)


def driving(hosts: Sequence[int], script: Script, wrapper: Sequence[str] = ()) -> list[Contender]:
    return against_each_tcp(lambda stack, _: programs.driven(
        replace(stack, has_shared_memory=True), hosts, script, wrapper))


def same_ucx(contenders: Sequence[Contender]) -> list[Contender]:
    """Ours, and tcp under our side's UCX, for figures that are mostly UCX's own."""
    ours, *others = contenders
    release = ours.name.partition(" on ")[2]
    return [ours, *(each for each in others if each.name.startswith(release))]


def second_host_has(rule: str) -> Site:
    first, second = on_one_switch(2)
    return Site([first, replace(second, inbound=[rule])])


def first_message() -> Iterator[Comparison]:
    def script(_: Cluster, job: Job) -> dict[str, float]:
        def deliver(peer: int) -> None:
            job.ranks[peer].tell("receive 8 0")
            job.ranks[0].tell("send 8", peer)
            job.ranks[peer].tell("wait 0")
            job.settle()
        figures = {"init": 1e3 * max(rank.seconds[0] for rank in job.ranks),
                   "first": milliseconds(lambda: deliver(1)),
                   "second": milliseconds(lambda: deliver(2))}
        job.exchange(8)
        return figures

    rows = [Row("first", "The first message", "ms", at_most=300),
            Row("second", "The first to another rank of that host", "ms", at_most=50),
            Row("init", "MPI_Init before them", "ms")]
    contenders = driving([0, 1, 1], script)
    for title, site, stock_runs in (
            ("nothing is wrong", Site(on_one_switch(2)), True),
            ("UDP is dropped", second_host_has(DROP_UDP), True),
            ("UDP is rejected", second_host_has(REJECT_UDP), True),
            ("the best link is dead", Site(with_two_links("spare")), False)):
        yield Comparison(f"First contact: {title}", rows, contenders[:None if stock_runs else 1],
                         site, repeats=2, programs=DRIVEN)


def lost_link() -> Iterator[Comparison]:
    sizes = (8, MIB)

    def script(net: Cluster, job: Job) -> dict[str, float]:
        def pause(nic: str, size: int) -> float:
            job.exchange(*[size] * 20)
            net.cut(1, nic)
            try:
                return milliseconds(lambda: job.exchange(size))
            finally:
                net.mend(1, nic)
        return {str(size): max(pause("net", size), pause("spare", size)) for size in sizes}

    yield Comparison("Each of two links falls silent in turn: the longer pause",
                     [Row(str(size), f"An exchange of {size_name(size)}", "ms", at_most=1000)
                      for size in sizes],
                     driving([0, 1], script)[:1], Site(with_two_links()), repeats=2,
                     programs=DRIVEN)


def udp_blocked() -> Iterator[Comparison]:
    yield Comparison("UDP is dropped",
                     [work("rate", 8, 10), work("latency", 8, 0.9), work("rate", MIB)],
                     same_ucx(against_each_tcp(programs.mpi_speed)),
                     second_host_has(DROP_UDP), repeats=2,
                     programs=for_each_mpi("mpi_speed"))


def kernel_mib() -> float:
    """Sockets, descriptors, stacks and page tables, of the whole machine."""
    return sum(map(int, re.findall(r"(?m)^(?:SUnreclaim|KernelStack|PageTables): +(\d+)",
                                   Path("/proc/meminfo").read_text()))) / 1024


def start_up() -> Iterator[Comparison]:
    def script(_: Cluster, job: Job) -> dict[str, float]:
        exchange_ms = milliseconds(lambda: job.exchange(8))
        kib = [int(re.findall(r"Pss: +(\d+)", rank.proc("smaps_rollup").read_text())[0])
               for rank in job.ranks]
        return {"exchange": exchange_ms, "memory": sum(kib) / len(kib) / 1024,
                "kernel": kernel_mib()}

    def with_kernel(contender: Contender) -> Contender:
        def measure(network: Network, keys: Sequence[str]) -> Mapping[str, float]:
            time.sleep(1)  # The kernel frees the last job's memory late.
            before = kernel_mib()
            figures = contender.measure(network, keys)
            return {**figures, "all": figures["memory"] + (figures["kernel"] - before) / len(hosts)}
        return replace(contender, measure=measure)

    hosts = [rank // 8 for rank in range(64)]
    yield Comparison("MPI_Init and a first all-to-all: 64 ranks on 8 hosts",
                     [Row("seconds", "From the launch to its end", "s", 1),
                      Row("exchange", "The all-to-all alone", "ms"),
                      Row("memory", "A rank's PSS, without the kernel's sockets", "MiB"),
                      Row("all", "The same with its share of the kernel's memory", "MiB", 1)],
                     [*map(with_kernel, same_ucx(driving(hosts, script)))], Site(on_one_switch(8)),
                     repeats=2, programs=DRIVEN)


def killed_peer() -> Iterator[Comparison]:
    def script(_: Cluster, job: Job) -> dict[str, float]:
        survivor, victim = job.ranks
        job.exchange(8, MIB)
        job.kill(victim)
        job.start_exchange(8)
        return {"noticed": milliseconds(
            lambda: job.until(lambda: "has ended" in survivor.log, "the report"))}

    for title, site in (("", Site(on_one_switch(2))),
                        (", where UDP is dropped", second_host_has(DROP_UDP))):
        yield Comparison(f"A peer is killed{title}",
                         [Row("noticed", "From the next send to our line", "ms", at_most=1000)],
                         driving([0, 1], script)[:1], site, repeats=2, programs=DRIVEN)


GROUPS: list[Group] = [first_message, lost_link, udp_blocked, start_up, killed_peer]
