"""When udp is offered unasked, and that the job runs on stock when it is not."""

import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from cluster import Machine, Nic, on_one_switch
from driven import Job
from harness import (MIB, MOST_STOCK_BYTES, SIZES, Case, Stack, end_carried, long,
                     require_udp_carried, ucx_prefix)

HOLD_PORT = """import socket, sys
held = socket.socket(type=socket.SOCK_DGRAM)
held.bind(("", 7000))
print(flush=True)
sys.stdin.read()"""

# Prints the size from which UCP sends by rendezvous, on a device of each speed.
THRESHOLDS = r"""import fcntl, os, re, struct, subprocess, sys, time
TUNSETIFF, TAP_WITHOUT_HEADER = 0x400454CA, 0x1002
tap = os.open("/dev/net/tun", os.O_RDWR)
fcntl.ioctl(tap, TUNSETIFF, struct.pack("16sH", b"card", TAP_WITHOUT_HEADER))
subprocess.run("ip address add 10.9.0.1/24 dev card && ip link set card up", shell=True, check=True)
while b"DOWN" in subprocess.check_output("ip link show card", shell=True):
    time.sleep(0.01)
for mbit in (100, 1000, 2500, 10_000, 25_000, 100_000):
    subprocess.run(f"ethtool --change card speed {mbit} duplex full", shell=True, check=True)
    text = subprocess.check_output(sys.argv[1:], stderr=subprocess.DEVNULL, text=True)
    found = re.search(r"(?s)(?:tag_send: .*?|ucp_tag_send\* from host.*?)"
                      r"(\d+)\.\.(?:<rndv>|inf \| \(\?\) rendezvous)", text)
    print(found[1], "udp/card" in text)"""


class Offering(Case):
    def run_every_part(self, job: Job) -> None:
        for part in ("p2p", "collectives", "one-sided"):
            job.tell_all(part, MIB)
        end_carried(job)
        self.assert_quiet(job)
        for rank in job.ranks:
            self.assertGreater(rank.total("stream_bytes"), MIB)
            self.assertEqual(rank.total("tcp_peers"), 0)

    def run_on_stock(self, job: Job) -> None:
        job.exchange(*SIZES)
        for rank in job.ranks:
            self.assertGreater(job.stock_tcp_bytes(rank), MIB)
        job.end(finalizes=False)
        self.assertEqual([rank.total("messages") for rank in job.ranks], [0] * len(job.ranks))

    def test_the_preload_alone_puts_mpich_on_udp(self) -> None:
        self.run_every_part(self.start(on_one_switch(2)))

    def test_the_preload_alone_puts_open_mpi_on_udp(self) -> None:
        stack = replace(self.stack, mpi="openmpi")
        self.run_every_part(self.start(on_one_switch(2), (0, stack), (1, stack)))

    def test_rendezvous_starts_no_earlier_than_on_stock(self) -> None:
        """Ranks that all send before they receive deadlock above it."""
        self.make_network(on_one_switch(1))

        def thresholds(stack: Stack) -> list[list[str]]:
            program = stack.having(UCX_TLS="^sm,self", UCX_NET_DEVICES="card",
                                   UCX_PROTO_INFO="y").command(
                f"{ucx_prefix(stack.ucx)}/bin/ucx_info", "-e", "-u", "t", "-P", "inter")
            return [line.split() for line in subprocess.check_output(
                [*self.net.hosts[0].enter, sys.executable, "-c", THRESHOLDS, *program],
                text=True, timeout=60).splitlines()]
        for (ours, is_on_udp), (stocks, _) in zip(
                thresholds(self.stack), thresholds(self.stack.stock()), strict=True):
            self.assertEqual(is_on_udp, "True")
            self.assertGreaterEqual(int(ours), int(stocks))

    def test_ranks_of_one_host_stay_on_shared_memory(self) -> None:
        job = self.start(on_one_switch(1), (0, self.stack), (0, self.stack))
        job.exchange(*SIZES)
        self.assertTrue(job.udp_ports())
        job.end(finalizes=False)
        self.assertEqual([rank.total("messages") for rank in job.ranks], [0, 0])
        self.assert_quiet(job)

    def test_switched_off_it_is_stock(self) -> None:
        job = self.start(on_one_switch(2), UCSHIM_UDP="n")
        self.assertEqual(job.udp_ports(), set())
        self.run_on_stock(job)
        self.assert_quiet(job)

    def test_a_list_of_transports_is_heeded(self) -> None:
        self.run_on_stock(self.start(on_one_switch(2), UCX_TLS="tcp,sm,self"))

    def test_a_port_range_for_tcp_alone_keeps_udp_off(self) -> None:
        job = self.start(on_one_switch(2), UCX_TCP_PORT_RANGE="6000-6010")
        self.assertEqual(job.udp_ports(), set())
        self.run_on_stock(job)

    @long
    def test_a_firewall_need_open_only_the_two_port_ranges(self) -> None:
        rules = ["ct state established accept", "tcp dport 6000-6010 accept",
                 "th dport 7000-7010 accept", "drop"]
        self.run_every_part(self.start([replace(one, inbound=rules) for one in on_one_switch(2)],
                                       UCX_TCP_PORT_RANGE="6000-6010",
                                       UCSHIM_UDP_PORT_RANGE="7000-7010"))

    def test_a_full_port_range_leaves_the_job_on_stock_with_one_line(self) -> None:
        self.make_network(on_one_switch(2))
        holder = self.enterContext(subprocess.Popen(
            [*self.net.hosts[1].enter, sys.executable, "-c", HOLD_PORT],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        self.assertTrue(holder.stdout.readline())
        job = self.launch((0, self.stack), (1, self.stack.having(UCSHIM_UDP_PORT_RANGE="7000")))
        self.run_on_stock(job)
        self.assertEqual([len(self.lines(rank)) for rank in job.ranks], [0, 1])
        self.assertIn("UCSHIM_UDP_PORT_RANGE", job.ranks[1].log)

    def test_a_missing_module_leaves_the_job_on_stock_with_one_line(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(self.stack.build / "abi/ucshim", folder / "ucshim",
                        ignore=shutil.ignore_patterns("udp.so"))
        broken = replace(self.stack, library=shutil.copy(self.stack.library, folder))
        job = self.start(on_one_switch(2), (0, self.stack), (1, broken))
        self.run_on_stock(job)
        self.assertEqual([len(self.lines(rank)) for rank in job.ranks], [0, 1])
        self.assertIn("udp.so", job.ranks[1].log)

    def test_only_pairs_with_a_node_that_lacks_the_library_use_stock(self) -> None:
        job = self.start(on_one_switch(3), (0, self.stack), (1, self.stack),
                         (2, self.stack.stock()))
        job.exchange(*SIZES, pairs=[(0, 1)])
        self.assertLess(max(map(job.stock_tcp_bytes, job.ranks)), MOST_STOCK_BYTES)
        job.exchange(*SIZES)
        self.assertGreater(min(map(job.stock_tcp_bytes, job.ranks)), MIB)
        job.end(finalizes=False)
        require_udp_carried(job.ranks[:2])
        self.assert_quiet(job)

    def test_70_interfaces_take_no_more_threads_than_one(self) -> None:
        threads = []
        for count in (1, 70):
            job = self.start([Machine(f"node{number}", [
                Nic(f"eth{index}", f"lan{index}", [f"10.0.{index}.{number}/24"])
                for index in range(count)]) for number in (1, 2)])
            job.exchange(*SIZES)
            threads.append([len(list(rank.proc("task").iterdir())) for rank in job.ranks])
            end_carried(job)
        self.assertEqual(threads[0], threads[1])
