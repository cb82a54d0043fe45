"""Comparisons on loopback and veth, in named groups.

ucshim runs on its defaults, beside stock's tcp, with the socket buffer that Linux usually allows.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

import programs
from comparison import Comparison, Contender, Measure, Row
from links import KIB
from network import Conditions
from options import NEWEST, chosen
from programs import Stack, mpi_speed

Group = Callable[[], Iterator[Comparison]]

MIB = 1 << 20

UDP = Stack("udp", is_ours=True)
TCP = Stack("tcp")
OUR_VERBS = Stack("ud_verbs", is_ours=True)
STOCK_VERBS = Stack("ud_verbs")
TUNED_VERBS = STOCK_VERBS.having(UCX_UD_TIMER_TICK="50us")
OPEN_MPI_TCP = Stack(None).having(OMPI_MCA_pml="ob1", OMPI_MCA_btl="tcp,self",
                                  OMPI_MCA_btl_tcp_if_include="lo")
ON_DEVICE = "on the software verbs device"


def size_name(size: int) -> str:
    unit, name = next((unit, name) for unit, name in ((MIB, "MiB"), (KIB, "KiB"), (1, "B"))
                      if unit == 1 or size and size % unit == 0)
    return f"{size // unit} {name}"


def work(kind: str, size: int, target: float = 1) -> Row:
    label, unit = {"latency": ("Latency", "µs"), "rate": ("Rate", "messages/s"),
                   "mixed": ("Mixed sizes", "messages/s"),
                   "blocking": ("Blocking sends", "messages/s"),
                   "both": ("Both directions", "messages/s"),
                   "allreduce": ("Allreduce", "calls/s"),
                   "alltoall": ("All-to-all", "calls/s")}[kind]
    return Row(f"{kind}:{size}", f"{label}, {size_name(size)}", unit, target)


BRIEF = [work("latency", 8), work("rate", 8), work("rate", 64 * KIB), work("rate", MIB)]


def ours(measure: Measure, name: str = "ucshim") -> Contender:
    return Contender(name, measure, "ours")


def newest(stack: Stack) -> Stack:
    return replace(stack, is_newest=True)


def lossy(stack: Stack, percent: float) -> Stack:
    return stack.having(TEST_DEVICE_LOSS=str(percent))


def libfabric(provider: str) -> Contender:
    stack = Stack(None).having(OMPI_MCA_pml="cm", OMPI_MCA_mtl="ofi", OMPI_MCA_btl="self",
                               OMPI_MCA_mtl_ofi_provider_include=provider,
                               OMPI_MCA_opal_common_ofi_provider_include=provider)
    return Contender(f"libfabric {provider}", mpi_speed(stack, "openmpi"))


def against_tcp(title: str, rows: Iterable[Row], conditions: Conditions = Conditions(),
                mpi: str = "mpich", ranks: int = 2, stack: Stack = UDP) -> Comparison:
    peer = replace(TCP, is_newest=stack.is_newest)
    return Comparison(f"udp: {title}", list(rows),
                      [ours(mpi_speed(stack, mpi, ranks)),
                       Contender("UCX tcp", mpi_speed(peer, mpi, ranks))], conditions)


def against_each_tcp(measure: Callable[[Stack, str], Measure]) -> list[Contender]:
    """`measure` is given a stack and the name of an MPI."""
    return [ours(measure(replace(UDP, is_newest=chosen.our_mpi == "mpich5"), chosen.our_mpi),
                 f"ucshim on UCX {'1.22' if chosen.our_mpi == 'mpich5' else '1.13'}"),
            Contender("UCX 1.13 tcp", measure(TCP, "mpich")),
            Contender("UCX 1.22 tcp", measure(newest(TCP), "mpich5"))]


def for_each_mpi(program: str) -> list[str]:
    """What `against_each_tcp` needs built."""
    return [f"{program}-{mpi}" for mpi in {"mpich", "mpich5", chosen.our_mpi}]


def against_verbs(title: str, rows: Iterable[Row], loss: float = 0,
                  is_newest: bool = False) -> Comparison:
    def measure(stack: Stack) -> Measure:
        return mpi_speed(replace(lossy(stack, loss), is_newest=is_newest))
    peer = Contender("stock, 50 µs tick", measure(TUNED_VERBS)) if loss else Contender(
        "stock", measure(STOCK_VERBS))
    return Comparison(f"ud_verbs {ON_DEVICE}: {title}", list(rows),
                      [ours(measure(OUR_VERBS)), peer])


def sockets() -> Iterator[Comparison]:
    yield Comparison(
        "MPI over sockets, on loopback",
        [work("latency", 8, 1.25), work("rate", 8, 15), work("rate", KIB, 6),
         work("rate", 64 * KIB, 2), work("rate", MIB, 1)],
        [ours(mpi_speed(UDP), "ucshim udp"),
         Contender("UCX 1.13 tcp", mpi_speed(TCP)),
         Contender("UCX 1.22 tcp", mpi_speed(newest(TCP), "mpich5")),
         Contender("Open MPI TCP", mpi_speed(OPEN_MPI_TCP, "openmpi")),
         libfabric("tcp;ofi_rxm"), libfabric("udp;ofi_rxd"),
         Contender("Bare UDP (the limit)", programs.bare("udp"), "limit")], repeats=5)


def verbs() -> Iterator[Comparison]:
    am_bw = "-t am_bw -s 8 -x ud_verbs -d test0:1 -n 3000000 -w 300000"
    yield Comparison(
        f"ud_verbs {ON_DEVICE}: ucx_perftest", [Row("rate", "am_bw, 8 B", "messages/s", 2)],
        [ours(programs.perftest(newest(OUR_VERBS), am_bw)),
         Contender("stock 1.13", programs.perftest(STOCK_VERBS, am_bw)),
         Contender("stock 1.22", programs.perftest(newest(STOCK_VERBS), am_bw))])
    for version, is_newest in (("1.13", False), ("1.22", True)):
        yield against_verbs(f"MPICH on UCX {version}",
                            [work("latency", 8), work("rate", 8, 1.3), work("rate", MIB)],
                            is_newest=is_newest)
        yield against_verbs(f"MPICH on UCX {version}, 1% loss",
                            [work("latency", 8, 2), work("rate", 8, 5), work("rate", 64 * KIB, 3),
                             work("rate", MIB, 3)], loss=1, is_newest=is_newest)


def applications() -> Iterator[Comparison]:
    rows = [Row("hpcc", "hpcc", "s", 1 / 1.15), Row("lammps", "LAMMPS", "s", 1 / 1.15)]
    on_udp = programs.application(UDP)
    yield Comparison("udp: applications under loss, at MTU 1500", rows, [
        ours(programs.elsewhere(Conditions(mtu=1500, loss_percent=1), on_udp), "1% loss"),
        Contender("No loss", on_udp)], Conditions(mtu=1500))
    yield Comparison(f"ud_verbs {ON_DEVICE}: applications under loss", rows, [
        ours(programs.application(lossy(OUR_VERBS, 1)), "1% loss"),
        Contender("No loss", programs.application(OUR_VERBS))])


def containers() -> Iterator[Comparison]:
    rows = [
        *(Row(f"conn_match/{peers}", f"Connection match, {peers:,} peers", "ns", 10)
          for peers in (16, 1000, 100_000)),
        *(Row(f"frag_list/{window}", f"Frag list, windows of {window:,}", "ns", target)
          for window, target in ((8, 1), (64, 1), (1024, 2), (4096, 10))),
        *(Row(f"arbiter/{groups}/{length}", f"Arbiter, {groups:,} × {length}", "ns", 0.95)
          for groups, length in ((1, 64), (16, 4), (1024, 1))),
        Row("arbiter_scattered/65536/4", "Arbiter, 65,536 × 4, scattered", "ns", 0.95)]
    yield Comparison("Data structures, per operation", rows,
                     [ours(programs.containers(chosen.library)),
                      Contender("libucs 1.22",
                                programs.containers(f"{NEWEST}/lib/libucs.so.0")),
                      Contender("Bare", programs.containers(
                          chosen.program("libbare_containers.so")), "limit"),
                      Contender("Empty calls", programs.containers(
                          chosen.program("libempty_arbiter.so")), "limit")])


def memory() -> Iterator[Comparison]:
    rows = [Row("interface", "A quiet interface", "MiB", at_most=4),
            Row("endpoint", "An idle endpoint", "B", at_most=200)]
    stock = Contender("stock ud_verbs", programs.footprint(STOCK_VERBS, "test0:1"))
    for stack, device in ((UDP, "lo"), (OUR_VERBS, "test0:1")):
        yield Comparison(f"{stack.transport}: resident memory", rows,
                         [ours(programs.footprint(stack, device)), stock], repeats=1)


def sizes() -> Iterator[Comparison]:
    rows = [work("rate", size) for size in (0, 64, 256, KIB, *(2**n * KIB for n in range(1, 9)),
                                            MIB, 4 * MIB, 16 * MIB)]
    yield against_tcp("rate by size", rows)
    yield against_verbs("rate by size", rows)
    yield against_tcp("latency by size",
                      (work("latency", size) for size in (KIB, 8 * KIB, 64 * KIB, MIB)))


def patterns() -> Iterator[Comparison]:
    rows = [work(kind, size) for kind in ("blocking", "both") for size in (8, 64 * KIB)]
    yield against_tcp("other patterns", rows)
    yield against_verbs("other patterns",
                        [*rows, work("allreduce", 8), work("allreduce", 64 * KIB)])
    sleeping = "-t tag_lat -E sleep -n 5000 -w 500"
    yield Comparison("udp: event-driven waiting", [Row("latency", "Latency, 8 B", "µs", 1)],
                     [ours(programs.perftest(UDP, sleeping)),
                      Contender("UCX tcp", programs.perftest(TCP, sleeping))])


def holding() -> Iterator[Comparison]:
    rows = [Row("held:8", "A burst of 7 to 9, 99th percentile", "µs", at_most=1000)]
    yield against_tcp("a sender that computes after sending", rows)
    yield against_verbs("a sender that computes after sending", rows)


def collectives() -> Iterator[Comparison]:
    rows = [work(kind, size) for kind in ("allreduce", "alltoall") for size in (8, 64 * KIB)]
    # Open MPI, because its ranks yield when they outnumber the cores, on tcp as well.
    for ranks in (2, 4, 8, 16):
        yield against_tcp(f"Open MPI, {ranks} ranks", rows, mpi="openmpi", ranks=ranks)


def networks() -> Iterator[Comparison]:
    rows = [work("latency", 8),
            *(work("rate", size) for size in (8, KIB, 2 * KIB, 8 * KIB, 16 * KIB, 64 * KIB, MIB)),
            *(work("mixed", size) for size in (256, 2 * KIB, 16 * KIB))]
    for mtu in (1500, 9000):
        yield against_tcp(f"two namespaces, MTU {mtu}", rows, Conditions(hosts=2, mtu=mtu))
    yield against_tcp("two namespaces, without UDP segmentation offload", BRIEF,
                      Conditions(hosts=2, mtu=1500, udp_offload=False))
    yield against_tcp("a 4 MiB socket buffer, if net.core.rmem_max allows it", BRIEF,
                      stack=UDP.having(UCSHIM_UDP_SOCKET_BUFFER="4m"))


def loss() -> Iterator[Comparison]:
    rows = [work("latency", 8), work("rate", 64 * KIB)]
    for percent in (0.01, 0.1, 1, 10):
        conditions = Conditions(mtu=1500, loss_percent=percent, lossy_protocols=("udp", "tcp"))
        yield against_tcp(f"MTU 1500, {percent}% loss", rows, conditions)
        yield against_verbs(f"{percent}% loss", rows, loss=percent)


def other_mpis() -> Iterator[Comparison]:
    yield against_tcp("Open MPI", BRIEF, mpi="openmpi")
    yield against_tcp("MPICH 5 on UCX 1.22", BRIEF, mpi="mpich5", stack=newest(UDP))


def host_transports() -> Iterator[Comparison]:
    # These run the same transport twice, so the target allows for noise.
    rows = [replace(row, target=0.95) for row in BRIEF]
    for transport in ("tcp", "sm"):
        yield Comparison(f"UCX's own {transport} under the preload", rows,
                         [ours(mpi_speed(Stack(transport, is_ours=True)), "preloaded"),
                          Contender("stock", mpi_speed(Stack(transport)))])


TABLES: Mapping[str, list[Group]] = {
    "headline": [sockets, verbs, applications, containers, memory],
    "wide": [sizes, patterns, holding, collectives, networks, loss, other_mpis, host_transports],
}
