"""Real links and real patterns. Each group is one comparison, so that it can run alone."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace

import applications
import programs
from comparison import Comparison, Contender, Measure, Row
from groups import OUR_VERBS, STOCK_VERBS, TCP, UDP, Group, ours
from lab import Port
from links import KIB, LINKS, LOOPBACK, Topology
from network import Conditions
from options import CPUS, chosen
from programs import Parameters, Stack

PORT_FIELDS = [field.name for field in fields(Port)]
PARITY = 0.95  # allows for noise


@dataclass(frozen=True)
class Case:
    """One pattern on one link. Each rank has a host of its own, except on loopback."""

    title: str
    link: str
    pattern: str  # of mpi_patterns, or a key of OTHER_PROGRAMS
    parameters: Parameters
    rows: Sequence[Row]
    is_verbs: bool = False
    port: Port | None = None  # in place of the link that is named

    def but(self, title: str = "", link: str = "", **parameters: float) -> Case:
        return replace(self, title=title or self.title, link=link or self.link,
                       parameters={**self.parameters, **parameters})

    def aiming_at(self, target: float) -> Case:
        return replace(self, rows=[replace(self.rows[0], target=target), *self.rows[1:]])

    def on_verbs(self) -> Case:
        return replace(self, is_verbs=True)


APPLICATIONS = {"hpcc": applications.hpcc, "lammps": applications.lammps,
                "gromacs": applications.gromacs}
OTHER_PROGRAMS: Mapping[str, Callable[[Stack, Parameters], Measure]] = {
    "sleeping_workers": programs.sleeping_workers,
    "empty_progress": programs.empty_progress,
    **APPLICATIONS,
}


def mpi_case(title: str, link: str, pattern: str, rows: Sequence[Row], **given: float) -> Case:
    return Case(title, link, pattern, {"ranks": 2, "compute_us": 0, "seconds": 1, **given}, rows)


RATE = Row("mbit", "The job's rate", "Mbit/s", PARITY)
RESENT = Row("resent", "Datagrams resent", "%")
DROPPED = Row("dropped", "Packets dropped", "%", 1)

STREAM = mpi_case("One stream", "clean", "stream", [RATE, RESENT], size=64 * KIB, window=64)
BESIDE_TCP = mpi_case(
    "A CUBIC flow beside the job", "shallow", "beside_tcp",
    [Row("flow_mbit", "The flow's rate", "Mbit/s", 0.8), replace(RATE, target=0.8)],
    ranks=3, size=64 * KIB, window=4, seconds=2)
INCAST = mpi_case(
    "Incast rounds", "shallow", "incast",
    [Row("mean_ms", "Mean", "ms", 2), Row("p99_ms", "99th percentile", "ms", 2), DROPPED],
    size=16 * KIB, seconds=3)
BURSTS = mpi_case(
    "Bursts of random length and size, each way in turn", LOOPBACK, "bursts",
    [Row("bursts", "Rate", "bursts/s", 5)],
    least_count=1, count=64, least_size=0, size=256, seconds=0.5)
BURST_THEN_COMPUTE = BURSTS.but("A burst, then both ranks compute", least_count=4, count=11,
                                least_size=8, size=8, compute_us=300).aiming_at(PARITY)
HALO = mpi_case("A halo exchange", "clean", "halo", [Row("steps", "Rate", "steps/s", 1.2), RESENT],
                ranks=27, neighbours=6, size=512, compute_us=10)
WAVEFRONT = mpi_case("A wavefront", "clean", "wavefront",
                     [Row("sweeps", "Rate", "sweeps/s", 1.2), RESENT],
                     ranks=9, count=16, size=512, compute_us=10)
EMPTY = Case("An empty progress call", LOOPBACK, "empty_progress",
             {"interfaces": 1, "seconds": 0.2}, [Row("call_ns", "One call", "ns", 3)])

CASES: Mapping[str, Case] = {
    **{f"stream_{link}": STREAM.but(link=link)
       for link in ("clean", "reordering", "lossy", "capped_flows")},
    "stream_long": STREAM.but(link="long", window=128, seconds=2),
    "beside_cubic_1": BESIDE_TCP,
    "beside_cubic_8": BESIDE_TCP.but(ranks=10),
    "beside_cubic_ecn_1": BESIDE_TCP.but(link="ecn"),
    "beside_cubic_ecn_8": BESIDE_TCP.but(link="ecn", ranks=10),
    "streams_16": replace(
        STREAM.but("Many streams", "shallow", ranks=17, size=16 * KIB, window=4, seconds=2),
        rows=[DROPPED, RATE]),
    **{f"incast_{senders}": INCAST.but(ranks=senders + 1) for senders in (8, 16, 32)},
    "send_then_compute": mpi_case(
        "Sends, then computing", "shallow_200", "send_then_compute",
        [Row("arrival_ms", "The last arrives after, median", "ms", PARITY)],
        count=24, size=4 * KIB, compute_us=100_000),
    "ping_beside_bulk": mpi_case(
        "A round trip, while bulk goes to a third host", "slow_nic", "ping_beside_bulk",
        [Row("round_trip_ms", "8 B, mean", "ms", PARITY), RATE], ranks=3, size=64 * KIB, window=32),
    "sleeping_workers": Case(
        "All-to-all among UCP workers that sleep", LOOPBACK, "sleeping_workers",
        {"workers": 48, "size": 8, "seconds": 1},
        [Row("cpu_ms", "CPU a round", "ms", PARITY), Row("round_ms", "A round", "ms")]),
    "hpcc": Case("hpcc on Open MPI, two ranks", LOOPBACK, "hpcc", {"order": 1000},
                 [Row("seconds", "The whole job", "s", 1.1),
                  Row("updates", "RandomAccess", "updates/s", 2)]),
    "burst_then_compute": BURST_THEN_COMPUTE,
    "burst_then_compute_verbs": BURST_THEN_COMPUTE.on_verbs(),
    "put_flush_verbs": mpi_case("MPI_Put and flush", LOOPBACK, "put_and_flush",
                                [Row("put_us", "One put", "µs", PARITY)],
                                size=8, seconds=0.3).on_verbs(),
    "short_job_resends": replace(
        HALO.but("A short job on busy cores, with no loss", "unlimited", seconds=0.2,
                 ranks=min(4 * len(CPUS), 32), size=8 * KIB, compute_us=100),
        rows=[replace(RESENT, at_most=0.1), replace(HALO.rows[0], target=PARITY)]),
    "bursts": BURSTS,
    "bursts_verbs": BURSTS.on_verbs().aiming_at(1.8),
    "halo_6": HALO,
    "halo_26": HALO.but(neighbours=26),
    "halo_6_computing": HALO.but(compute_us=1000).aiming_at(PARITY),
    "halo_26_computing": HALO.but(neighbours=26, compute_us=1000).aiming_at(PARITY),
    "wavefront": WAVEFRONT,
    "wavefront_computing": WAVEFRONT.but(compute_us=500).aiming_at(PARITY),
    "empty_progress_1": EMPTY,
    "empty_progress_8": EMPTY.but(interfaces=8),
}
APPLICATION_SIZES: Mapping[str, Parameters] = {
    "hpcc": {"order": 500}, "lammps": {}, "gromacs": {"steps": 500}}
APPLICATION_CASES = {
    f"{program}_{link}": Case(f"{program} on Open MPI, two ranks{beside}", link, program,
                              {**given, "ranks": hosts},
                              [Row("seconds", "The whole job", "s", PARITY)])
    for program, given in APPLICATION_SIZES.items()
    for link, hosts, beside in (("clean", 2, ""), ("congested", 3, ", beside a CUBIC flow"))}


def _topology(case: Case) -> tuple[Topology, str]:
    """With its description."""
    is_one_host = case.is_verbs or case.pattern in ("sleeping_workers", "empty_progress")
    link = LOOPBACK if is_one_host else chosen.link or case.link
    changes = {name: value for name, value in chosen.changes.items() if name in PORT_FIELDS}
    if link == LOOPBACK:
        if changes:
            raise ValueError(f"loopback has no {', '.join(changes)}; choose another --link")
        return Conditions(), "the software verbs device" if case.is_verbs else link
    port = replace(case.port or LINKS[link], **changes)
    hosts = int(case.parameters.get("ranks", 2))
    settings = " ".join(f"{name}={value}" for name, value in vars(port).items()
                        if value != getattr(Port(), name))
    return [port] * hosts, f"the link {link}" + (f" ({settings})" if settings else "")


def _comparison(name: str, case: Case) -> Comparison:
    changes = chosen.changes | ({"seconds": chosen.seconds} if chosen.seconds else {})
    case = case.but("", "", **{key: changes[key] for key in case.parameters if key in changes})
    mpi = chosen.our_mpi
    # These need Debian's UCX: the applications for their MPI, and the other for UCT's inline progress.
    if case.pattern in (*APPLICATIONS, "empty_progress"):
        mpi = "openmpi"

    def measure(stack: Stack) -> Measure:
        stack = replace(stack, is_newest=mpi == "mpich5")
        if case.pattern in OTHER_PROGRAMS:
            return OTHER_PROGRAMS[case.pattern](stack, case.parameters)
        return programs.mpi_pattern(stack, mpi, case.pattern, case.parameters)

    mine, peer = (OUR_VERBS, STOCK_VERBS) if case.is_verbs else (UDP, TCP)
    topology, place = _topology(case)
    words = " ".join(f"{key}={value}" for key, value in case.parameters.items())
    ucx = "UCX 1.22" if mpi == "mpich5" else "Debian's UCX"
    if case.pattern not in OTHER_PROGRAMS:
        ucx = f"{mpi} on {ucx}"
    program = case.pattern if case.pattern in OTHER_PROGRAMS else f"mpi_patterns-{mpi}"
    return Comparison(f"{name}: {case.title}, on {place}; {words}; {ucx}", case.rows,
                      [ours(measure(mine), f"ucshim {mine.transport}"),
                       Contender(f"stock {peer.transport}", measure(peer))],
                      topology, repeats=1,
                      programs=[program])


def _group(name: str, case: Case) -> Group:
    def group() -> Iterator[Comparison]:
        yield _comparison(name, case)
    group.__name__ = name
    return group


GROUPS = [_group(name, case) for name, case in CASES.items()]
APPLICATION_GROUPS = [_group(name, case) for name, case in APPLICATION_CASES.items()]


def _random_case(dice: random.Random) -> Case:
    def between(least: float, most: float) -> int:
        return round(math.exp(dice.uniform(math.log(least), math.log(most))))

    mbit, rtt_us = between(50, 400), between(50, 20_000)
    bdp = mbit * rtt_us // 8
    is_reordering = dice.random() < 1 / 3
    port = Port(mbit=mbit, delay_us=rtt_us / 2,
                queue_bytes=max(between(bdp / 4, 4 * bdp), between(32 * KIB, 512 * KIB)),
                reorder_every=between(2, 100) * is_reordering,
                reorder_us=between(50, 2000) * is_reordering)
    size, ranks = between(KIB, 512 * KIB), 1 + between(1, 12)
    if dice.random() < 0.5:
        case = replace(INCAST, rows=[replace(INCAST.rows[0], target=PARITY)])
    else:
        case = replace(STREAM, rows=[RATE]).but(window=min(max(4 * bdp // size, 4), 256))
    return replace(case, port=port).but(link="at random", size=size, ranks=ranks, seconds=2)


def sweep() -> Iterator[Comparison]:
    """Links, sizes and numbers of senders that nothing has been tuned to."""
    for seed in range(chosen.seed, chosen.seed + 16):
        yield _comparison(f"seed {seed}", _random_case(random.Random(seed)))


def can_change(names: Sequence[str]) -> list[str]:
    """What `--set` may name, when these tables and groups are run."""
    cases = [case for name, case in CASES.items() if name in names or "lab" in names]
    cases += [case for name, case in APPLICATION_CASES.items() if name in names or "apps" in names]
    return sorted({key for case in cases for key in (*case.parameters, *PORT_FIELDS)})
