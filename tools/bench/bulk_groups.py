"""Large messages, puts and gets, beside what the kernel allows on each carrier."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import programs
from cluster import Cluster, on_one_switch, with_two_links
from comparison import Comparison, Contender, Measure, Row
from driven import Job
from groups import MIB, Group, against_each_tcp, for_each_mpi, size_name, work
from links import KIB, LINKS, Site, Topology
from network import Conditions, Network
from options import chosen
from path_groups import DRIVEN, driving
from programs import Stack

# They double where UCP changes its protocol.
SIZES = (0, 64, KIB, *(2**n * KIB for n in range(1, 9)), MIB, 16 * MIB)
BARE_TCP = Contender("Bare TCP", programs.bare("tcp"), "limit")
LIMITS = [BARE_TCP, Contender("Bare TCP, spliced", programs.bare("spliced_tcp"), "limit"),
          Contender("Bare UDP", programs.bare("udp"), "limit")]
CLIFF = Row("cliff", "The largest fall in bytes a second, from one size to the next", "%",
            at_most=30)  # Noise alone gives about 20.


def _comparison(title: str, rows: Sequence[Row], contenders: Sequence[Contender],
                topology: Topology) -> Comparison:
    return Comparison(f"Bulk: {title}", rows, contenders, topology, repeats=2,
                      programs=[*for_each_mpi("mpi_speed"), "bare_sockets"])


def _speed_and_cliff(stack: Stack, mpi: str) -> Measure:
    def measure(network: Network, keys: Sequence[str]) -> Mapping[str, float]:
        rates = programs.mpi_speed(stack, mpi)(network, [key for key in keys if key != CLIFF.key])
        speeds = [size * rates[f"rate:{size}"] for size in SIZES if size]
        fall = max(1 - larger / smaller for smaller, larger in pairwise(speeds))
        return {**rates, CLIFF.key: 100 * max(fall, 0)}
    return measure


def _by_size(title: str, conditions: Conditions, targets: Mapping[int, float]) -> Comparison:
    rows = [*(work("rate", size, targets.get(size, 1)) for size in SIZES), CLIFF]
    return _comparison(title, rows, [*against_each_tcp(_speed_and_cliff), *LIMITS], conditions)


def bulk_loopback() -> Iterator[Comparison]:
    yield _by_size("loopback", Conditions(), {64 * KIB: 2, MIB: 1.5, 16 * MIB: 1.5})


def bulk_no_udp_offload() -> Iterator[Comparison]:
    yield _by_size("veth without UDP segmentation offload",
                   Conditions(hosts=2, mtu=1500, udp_offload=False),
                   {8 * KIB: 1.5, **{size: 1.3 for size in SIZES if size >= 64 * KIB}})


def bulk_udp_offload() -> Iterator[Comparison]:
    yield _by_size("veth", Conditions(hosts=2, mtu=1500), {})


def _stream(stack: Stack, mpi: str, device: str = "net", seconds: float = 1) -> Measure:
    """Unlike a window of `mpi_speed`, a sample of it ends on time on a slow link. The
    messages are above every rendezvous threshold, below which UCP uses one card and one flow."""
    return programs.mpi_pattern(stack.having(UCX_NET_DEVICES=device), mpi, "stream", {
        "ranks": 2, "compute_us": 0, "size": 8 * MIB, "window": 2,
        "seconds": chosen.seconds or seconds})


def _streaming(title: str, target: float, contenders: Sequence[Contender],
               topology: Topology) -> Comparison:
    return Comparison(f"Bulk: {title}", [Row("mbit", "A stream of 8 MiB", "Mbit/s", target)],
                      contenders, topology, repeats=2, programs=for_each_mpi("mpi_patterns"))


def two_cards() -> Iterator[Comparison]:
    site = Site(with_two_links(mbit=2000))  # slow enough that the cores are not the limit
    both, *stock = against_each_tcp(partial(_stream, device="all"))
    one = replace(against_each_tcp(_stream)[0], name="The same on one card", role="peer")
    yield _streaming("two cards of 2 Gbit/s, against one", 1.9, [both, one], site)
    yield _streaming("two cards of 2 Gbit/s, against tcp on both", 0.95, [both, *stock], site)


def flow_cap() -> Iterator[Comparison]:
    port = LINKS["capped_flows"]
    yield _streaming(f"a link of {port.mbit:g} Mbit/s that caps each flow at {port.flow_mbit:g}", 3,
                     against_each_tcp(partial(_stream, seconds=4)), [port, port])


def bulk_loss() -> Iterator[Comparison]:
    speed = partial(programs.mpi_speed, seconds=2)  # Ten of TCP's retransmission timeouts.
    yield _comparison("loopback at MTU 1500, with 1% loss",
                      [work("rate", size, 10) for size in (64 * KIB, MIB)],
                      [*against_each_tcp(speed), LIMITS[-1]],
                      Conditions(mtu=1500, loss_percent=1, lossy_protocols=("udp", "tcp")))


def computing_target() -> Iterator[Comparison]:
    for size in (8, 256 * KIB):
        parameters = {"ranks": 2, "compute_us": 100_000, "size": size,
                      "seconds": chosen.seconds or 0.4}
        yield Comparison(
            f"Bulk: {size_name(size)} and a flush, while the target computes for 100 ms",
            [Row(f"{name.lower()}_ms", f"MPI_{name}, median", "ms", at_most=2)
             for name in ("Put", "Get")],
            against_each_tcp(lambda stack, mpi: programs.mpi_pattern(stack, mpi, "computing_target",
                                                                     parameters)),
            Conditions(hosts=2, mtu=1500), repeats=2, programs=for_each_mpi("mpi_patterns"))


def few_descriptors() -> Iterator[Comparison]:
    peers = 128

    def script(_: Cluster, job: Job) -> dict[str, float]:
        job.exchange(8, MIB, pairs=[(0, peer) for peer in range(1, peers + 1)])
        return {}

    yield Comparison(f"Bulk: 1 MiB each way with {peers} peers, under ulimit -n 64",
                     [Row("seconds", "The whole job", "s")],
                     driving([0, *[1] * peers], script, ["prlimit", "--nofile=64"])[:1],
                     Site(on_one_switch(2)), repeats=1, programs=DRIVEN)


GROUPS: list[Group] = [bulk_loopback, bulk_no_udp_offload, bulk_udp_offload, two_cards, flow_cap,
                       bulk_loss, computing_target, few_descriptors]
