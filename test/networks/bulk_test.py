"""Large messages, puts and gets stay exact while their streams and links fail."""

import itertools
import re
import signal
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from cluster import DROP_TCP, DROP_UDP, Cluster, Machine, on_one_switch, with_two_links
from driven import Job
from harness import MIB, Case, end_carried, long

# At this rate, one transfer outlasts several faults.
MBIT = 400
SIZE = 8 * MIB


def reset_streams(net: Cluster, job: Job) -> None:
    ports = " or ".join(f"sport = {port} or dport = {port}" for port in job.udp_ports())
    net.hosts[1].run(f"ss --kill --tcp state established ( {ports} )")


class MidTransfer(Case):
    def transfer(self, job: Job, fault: Callable[[], object], every: int = 3 * MIB) -> None:
        """A message, a put and a get each way, with a fault each time so many bytes have passed."""
        def arrived() -> int:
            return sum(self.net.bytes_received(0).values())

        job.exchange(8, MIB)
        for start in (lambda: job.start_exchange(SIZE), lambda: job.tell_all("put-and-get", SIZE)):
            faults, mark = 0, arrived()
            start()
            while job.is_busy():
                job.until(lambda: arrived() > mark + every or not job.is_busy(), "more bytes")
                if job.is_busy():
                    fault()
                    faults, mark = faults + 1, arrived()
            self.assertGreater(faults, 0)
        end_carried(job)
        for rank in job.ranks:
            self.assertGreater(rank.total("stream_bytes"), 0)

    def test_streams_are_reset(self) -> None:
        job = self.start(on_one_switch(2, MBIT))
        self.transfer(job, lambda: reset_streams(self.net, job))

    @long
    def test_streams_are_reset_under_open_mpi(self) -> None:
        stack = replace(self.stack, mpi="openmpi")
        job = self.start(on_one_switch(2, MBIT), (0, stack), (1, stack))
        self.transfer(job, lambda: reset_streams(self.net, job))

    def test_streams_are_reset_where_udp_is_blocked(self) -> None:
        job = self.start([replace(one, inbound=[DROP_UDP]) for one in on_one_switch(2, MBIT)])
        self.transfer(job, lambda: reset_streams(self.net, job))

    def test_streams_stall_and_resume(self) -> None:
        # What a stream delivers late must not land in a buffer that has moved on.
        rules = itertools.cycle([[DROP_TCP], []])
        self.transfer(self.start(on_one_switch(2, MBIT)),
                      lambda: self.net.set_firewall(0, next(rules)))

    def test_each_of_two_links_is_lost_in_turn(self) -> None:
        turns = itertools.cycle([("net", "spare"), ("spare", "net")])

        def swap_links() -> None:
            lost, other = next(turns)
            self.net.mend(1, other)
            self.net.cut(1, lost)
        self.transfer(self.start(with_two_links(mbit=MBIT // 2)), swap_links)

    @long
    def test_a_rank_is_stopped_for_longer_than_the_timeout(self) -> None:
        job = self.start(on_one_switch(2, MBIT), UCX_UD_TIMEOUT="1s")

        def pause() -> None:
            job.stop(job.ranks[1])
            time.sleep(2)
            job.ranks[1].signal(signal.SIGCONT)
        self.transfer(job, pause, every=5 * MIB)

    def test_the_source_is_killed(self) -> None:
        job = self.start(on_one_switch(2, MBIT // 10), UCX_UD_TIMEOUT="10m")
        receiver, source = job.ranks
        job.exchange(8)
        source.tell("send", SIZE, 0)
        source.tell("wait 0")
        receiver.tell("receive", SIZE, 1)
        receiver.tell("wait 1")
        job.until(lambda: self.net.bytes_received(0)["net"] > MIB // 2, "the transfer to start")
        job.kill(source)
        job.until(lambda: self.lines(receiver, "has ended"), "the report")


class EagerMessages(Case):
    """Below the rendezvous threshold, large messages take a stream beside the datagrams."""

    def streamed(self, job: Job) -> int:
        """Through the streams to the first rank that are open now."""
        ports = " or ".join(f"sport = {port}" for port in job.udp_ports(self.net.hosts[0]))
        report = self.net.hosts[0].run(f"ss --tcp --info state established ( {ports} )")
        return sum(map(int, re.findall(r"bytes_received:(\d+)", report)))

    def break_stream(self, machines: Sequence[Machine], fault: Callable[[], object]) -> None:
        job = self.start(machines, UCX_RNDV_THRESH="inf")
        for _ in range(20):
            job.exchange(SIZE)
            if self.streamed(job) > SIZE:
                break
        else:
            self.fail("no stream has carried a message")
        mark = self.streamed(job)
        job.start_exchange(16 * SIZE)
        job.until(lambda: self.streamed(job) != mark, "the transfer to start")
        fault()
        job.settle()
        job.exchange(8, SIZE)
        end_carried(job)
        self.assertEqual([rank.total("stream_bytes") for rank in job.ranks], [0, 0])

    def test_the_stream_is_reset(self) -> None:
        self.break_stream(on_one_switch(2), lambda: reset_streams(self.net, self.job))

    def test_the_stream_stalls(self) -> None:
        self.break_stream(on_one_switch(2), lambda: self.net.set_firewall(0, [DROP_TCP]))

    def test_udp_is_blocked_beside_the_stream(self) -> None:
        self.break_stream(on_one_switch(2), lambda: self.net.set_firewall(0, [DROP_UDP]))


class FewDescriptors(Case):
    def serve(self, peers: int) -> None:
        """So many ranks starve each other of CPU, so some may move to TCP with a warning."""
        limited = replace(self.stack, wrapper=["prlimit", "--nofile=64"])
        job = self.start(on_one_switch(2), (0, limited), *[(1, self.stack)] * peers)
        job.exchange(8, MIB // 2, 8, pairs=[(0, peer) for peer in range(1, peers + 1)])
        end_carried(job, finalizes=False)
        self.assertNotIn("UCX  ERROR", job.ranks[0].log)  # Stock needs descriptors too.

    def test_more_streams_are_wanted_than_64_descriptors_allow(self) -> None:
        self.serve(32)  # A stream each way would take all 64.

    @long
    def test_128_peers_with_64_descriptors(self) -> None:
        self.serve(128)
