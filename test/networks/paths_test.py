"""A job finds a path wherever one exists, and another when that one fails."""

import re
import sys
import time
from dataclasses import replace

import launch
from cluster import (DROP_TCP, DROP_UDP, REJECT_UDP, RESET_TCP, Cut, Machine, Nic, on_one_switch,
                     with_two_links)
from driven import PATIENCE_SECONDS, Job
from harness import MIB, SIZES, Case, end_carried, long

# Connects to an address and port, sends the given text, and waits until the other end closes.
STRANGER = """import contextlib, socket, sys
peer = socket.create_connection((sys.argv[1], int(sys.argv[2])))
peer.sendall(sys.argv[3].encode())
with contextlib.suppress(ConnectionResetError):
    assert peer.recv(1) == b"", "a stranger got an answer"
"""


def second_filters(**rules: list[str]) -> list[Machine]:
    first, second = on_one_switch(2)
    return [first, replace(second, **rules)]


class Firewalls(Case):
    def run_on_a_stream(self, job: Job, *blocked: int) -> None:
        """No datagram of the `blocked` ranks arrives. The others may take either path."""
        job.exchange(*SIZES)
        job.tell_all("p2p", 100_000)
        job.tell_all("one-sided", MIB)
        end_carried(job)
        for rank in (job.ranks[number] for number in blocked):
            self.assertEqual((rank.total("tcp_peers"), len(self.lines(rank))), (1, 1))
        for rank, peer in zip(job.ranks, (2, 1)):
            self.assertLessEqual(len(self.lines(rank)), 1)
            for line in self.lines(rank):
                self.assertRegex(line, rf"moved to.*TCP 10\.0\.0\.{peer}:\d+")

    def run_on_datagrams(self, job: Job) -> None:
        job.exchange(*SIZES)
        job.tell_all("one-sided", MIB)
        end_carried(job)
        for rank in job.ranks:
            self.assertEqual((rank.total("tcp_peers"), rank.total("stream_bytes")), (0, 0))

    def test_one_host_drops_udp(self) -> None:
        job = self.start(second_filters(inbound=[DROP_UDP], outbound=[DROP_UDP]))
        self.run_on_a_stream(job, 0, 1)

    def test_one_host_drops_udp_only_inbound(self) -> None:
        self.run_on_a_stream(self.start(second_filters(inbound=[DROP_UDP])), 0)

    @long
    def test_one_host_drops_udp_only_outbound(self) -> None:
        self.run_on_a_stream(self.start(second_filters(outbound=[DROP_UDP])), 1)

    def test_one_host_rejects_udp(self) -> None:
        self.run_on_a_stream(self.start(second_filters(inbound=[REJECT_UDP])), 0)

    def test_a_filter_by_length_passes_only_small_datagrams(self) -> None:
        job = self.start(second_filters(inbound=["udp length > 1300 drop"]))
        job.exchange(*SIZES)
        end_carried(job)
        self.assertGreaterEqual(job.ranks[0].total("moves"), 1)

    def test_a_stream_that_is_dropped_in_silence_is_replaced(self) -> None:
        job = self.start(second_filters(inbound=[DROP_UDP]))
        job.exchange(8)
        connections = self.net.hosts[1].run("ss -Htn state established")
        ports = re.findall(r":(\d+)\s+\S+:(\d+)", connections)
        self.assertTrue(ports)
        self.net.set_firewall(1, [DROP_UDP, *(f"tcp dport {ours} tcp sport {theirs} drop"
                                              for ours, theirs in ports)])
        job.exchange(8)
        end_carried(job)

    def test_one_host_drops_tcp(self) -> None:
        # Stock's tcp must not be missed.
        self.run_on_datagrams(self.start(second_filters(inbound=[DROP_TCP])))

    def test_one_host_resets_tcp(self) -> None:
        self.run_on_datagrams(self.start(second_filters(inbound=[RESET_TCP])))

    def test_udp_is_blocked_and_then_open_again(self) -> None:
        job = self.start(on_one_switch(2))
        job.exchange(*SIZES)
        job.start_exchange(8 * MIB)
        self.net.set_firewall(1, [DROP_UDP])
        job.exchange(*SIZES)

        # Probes are smaller than this.
        self.net.set_firewall(1, ["udp length > 900 counter"])

        def messages_come_by_udp() -> bool:
            job.exchange(1000)
            time.sleep(0.02)
            return "packets 0 " not in self.net.hosts[1].run("nft list chain inet firewall input")
        job.until(messages_come_by_udp, "the return to UDP")
        job.exchange(*SIZES)
        end_carried(job)
        self.assertGreaterEqual(job.ranks[0].total("moves"), 2)
        self.assertEqual(job.ranks[0].total("tcp_peers"), 0)
        self.assertEqual(len(self.lines(job.ranks[0], "moved to")), 1)


class Links(Case):
    def avoid(self, dead: str) -> None:
        job = self.start(with_two_links(dead))
        job.exchange(*SIZES)
        job.tell_all("one-sided", MIB)
        end_carried(job)
        self.assertEqual([rank.total("tcp_peers") for rank in job.ranks], [0, 0])

    def test_second_interfaces_share_a_subnet_but_no_cable(self) -> None:
        self.avoid("spare")

    @long
    def test_first_interfaces_share_a_subnet_but_no_cable(self) -> None:
        self.avoid("net")

    def lose_each_link(self, how: Cut) -> None:
        job = self.start(with_two_links())
        job.exchange(*SIZES)
        for nic in ("net", "spare"):
            for size in (8, 3000) * 20:
                job.start_exchange(size)
            self.net.cut(1, nic, how)
            job.exchange(*SIZES)
            self.net.mend(1, nic)
        end_carried(job)
        self.assertTrue(any(self.lines(rank, "moved to") for rank in job.ranks))
        for rank in job.ranks:
            self.assertGreater(rank.total("moves"), 0)
            self.assertLessEqual(len(self.lines(rank, "moved to")), 1)

    def test_each_of_two_links_falls_silent_in_turn(self) -> None:
        self.lose_each_link("silently")

    def test_each_of_two_links_is_set_down_in_turn(self) -> None:
        self.lose_each_link("down")

    @long
    def test_each_of_two_links_loses_its_carrier_in_turn(self) -> None:
        self.lose_each_link("carrier")

    def test_an_interface_that_is_not_allowed_is_not_used(self) -> None:
        job = self.start(with_two_links(), UCX_NET_DEVICES="net", UCX_UD_TIMEOUT="2s")
        job.exchange(8)
        self.net.cut(1, "net")
        job.start_exchange(8)
        job.until(lambda: any(rank.status for rank in job.ranks), "a timeout")
        self.assertIn("tried", job.logs())
        self.assertNotIn("10.0.1.", job.logs())

    def test_the_other_ip_family_is_used_where_one_is_blocked(self) -> None:
        job = self.start([
            Machine(f"node{number}",
                    [Nic("net", "lan", [f"10.0.0.{number}/24", f"fd00::{number}/64"])],
                    inbound=["meta nfproto ipv4 drop"]) for number in (1, 2)])
        job.exchange(*SIZES)
        end_carried(job)
        self.assertEqual([rank.total("tcp_peers") for rank in job.ranks], [0, 0])


class Nat(Case):
    def make_nat(self) -> None:
        """Nothing can reach the client but answers. Its packets come from other ports, too."""
        self.make_network([
            Machine("server", [Nic("net", "outside", ["10.0.0.1/24"])], ["default via 10.0.0.254"]),
            Machine("client", [Nic("net", "inside", ["10.9.0.2/24"])], ["default via 10.9.0.254"]),
            Machine("router", [Nic("wan", "outside", ["10.0.0.254/24"]),
                               Nic("lan", "inside", ["10.9.0.254/24"])],
                    forwarding=["iif wan ct state != established drop"], masquerades_on="wan")])

    def test_a_rank_behind_a_nat_speaks_first(self) -> None:
        self.make_nat()
        job = self.launch((0, self.stack), (1, self.stack))
        server, client = job.ranks
        client.tell("send 8 0")
        server.tell("receive 8 1")
        server.tell("wait 1")
        job.settle()
        job.exchange(*SIZES)
        job.tell_all("one-sided", MIB)
        end_carried(job)

    def test_a_ucp_client_behind_a_nat(self) -> None:
        self.make_nat()
        # Where stock's tcp is allowed it makes first contact, and it cannot pass a NAT.
        peer = self.stack.having(UCX_TLS="udp").command(f"{self.stack.build}/test/ucp/ucp_peers")
        output = launch.run_pair(replace(self.net, hosts=self.net.hosts[:2]), peer, peer,
                                 PATIENCE_SECONDS, echo=True)
        self.assertEqual(output.count("ucp_peers: passed"), 2)
        launch.require_carried(output, "udp", 2)


class Strangers(Case):
    def is_turned_away(self, text: str, seconds: float) -> None:
        job = self.start(on_one_switch(2), UCX_NET_DEVICES="net")
        job.exchange(8)
        (port,) = job.udp_ports(self.net.hosts[0])
        launch.run([*self.net.hosts[1].enter, sys.executable, "-c", STRANGER, self.net.address(0),
                    str(port), text], seconds)
        job.exchange(*SIZES)
        end_carried(job)

    def test_a_connection_without_the_token_is_closed_before_a_silent_one_would_be(self) -> None:
        self.is_turned_away("GET / HTTP/1.1\r\n" * 20, 5)

    @long
    def test_a_silent_connection_is_closed(self) -> None:
        self.is_turned_away("", 20)
