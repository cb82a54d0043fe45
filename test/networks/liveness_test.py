"""A stopped process is waited for, a killed one is reported, and a vanished machine times out."""

import signal
import time
from dataclasses import replace

from cluster import DROP_UDP, RESET_TCP, on_one_switch, with_two_links
from driven import Job
from harness import MIB, SIZES, Case, end_carried, long

# No test waits this long, so that what it sees is no timeout.
NEVER = "10m"


def filtered(*rules: str):
    return [replace(machine, inbound=rules) for machine in on_one_switch(2)]


class Stopped(Case):
    def stop_for(self, job: Job, seconds: float, size: int = 8) -> None:
        job.exchange(*SIZES)
        job.stop(job.ranks[1])
        job.start_exchange(size)
        time.sleep(seconds)
        job.ranks[1].signal(signal.SIGCONT)
        job.exchange(*SIZES)
        end_carried(job)

    def outlast_the_timeout(self, job: Job, seconds: float, size: int = 8) -> None:
        self.stop_for(job, seconds, size)
        (line,) = self.lines(job.ranks[0], "is stopped")
        self.assertIn("node2", line)

    def test_a_stopped_rank_is_waited_for_with_one_line(self) -> None:
        job = self.start(on_one_switch(2), UCX_UD_TIMEOUT="1s")
        self.outlast_the_timeout(job, 2.5)
        self.assertEqual([rank.total("tcp_peers") for rank in job.ranks], [0, 0])

    @long
    def test_a_stopped_rank_is_waited_for_where_udp_is_blocked(self) -> None:
        self.outlast_the_timeout(self.start(filtered(DROP_UDP), UCX_UD_TIMEOUT="1s"), 4, MIB)

    @long
    def test_a_rank_is_stopped_for_35_s_with_default_settings(self) -> None:
        self.outlast_the_timeout(self.start(on_one_switch(2)), 35, MIB)

    @long
    def test_a_rank_is_stopped_before_anyone_has_sent_to_it(self) -> None:
        job = self.start(on_one_switch(2), UCX_UD_TIMEOUT="1s")
        job.stop(job.ranks[1])
        job.start_exchange(8)
        time.sleep(3)
        job.ranks[1].signal(signal.SIGCONT)
        end_carried(job)

    def test_a_firewalls_reset_is_not_taken_for_the_death_of_a_stopped_rank(self) -> None:
        self.stop_for(self.start(filtered(RESET_TCP)), 1.5)


class Killed(Case):
    def is_reported(self, job: Job, forks: bool = False) -> None:
        survivor, victim = job.ranks
        job.exchange(*SIZES)
        if forks:
            victim.tell("fork")
            job.settle()
        job.kill(victim)
        job.start_exchange(8)
        job.until(lambda: self.lines(survivor, "has ended"), "the report")
        self.assertIn("node2", self.lines(survivor, "has ended")[0])

    def test_a_killed_peer_is_reported_without_a_timeout(self) -> None:
        self.is_reported(self.start(on_one_switch(2), UCX_UD_TIMEOUT=NEVER))

    def test_a_killed_peer_whose_forked_child_lives_on(self) -> None:
        self.is_reported(self.start(on_one_switch(2), UCX_UD_TIMEOUT=NEVER), forks=True)

    def test_a_killed_peer_where_udp_is_blocked(self) -> None:
        self.is_reported(self.start(filtered(DROP_UDP), UCX_UD_TIMEOUT=NEVER))

    @long
    def test_a_peer_that_is_killed_while_it_is_stopped(self) -> None:
        job = self.start(on_one_switch(2), UCX_UD_TIMEOUT="1s")
        survivor, victim = job.ranks
        job.exchange(8)
        job.stop(victim)
        job.start_exchange(8)
        job.until(lambda: self.lines(survivor, "is stopped"), "the warning")
        job.kill(victim)
        job.until(lambda: self.lines(survivor, "has ended"), "the report")


class Vanished(Case):
    def test_a_vanished_machine_times_out_and_every_path_is_named(self) -> None:
        job = self.start(with_two_links(), UCX_UD_TIMEOUT="1s")
        job.exchange(8)
        for nic in ("net", "spare"):
            self.net.cut(1, nic)
        job.ranks[0].tell("send 8 1")
        job.until(lambda: job.ranks[0].status, "a timeout")
        (error,) = self.lines(job.ranks[0], "tried")
        for name in ("node1", "node2"):
            self.assertIn(name, error)
        for path in ("UDP 10.0.0.2:", "UDP 10.0.1.2:", "TCP 10.0.0.2:", "TCP 10.0.1.2:"):
            self.assertIn(path, error.split("tried")[1])

    @long
    def test_a_machine_that_vanishes_while_its_rank_is_stopped_times_out(self) -> None:
        job = self.start(on_one_switch(2), UCX_UD_TIMEOUT="1s")
        job.exchange(8)
        job.stop(job.ranks[1])
        job.ranks[0].tell("send 8 1")
        job.until(lambda: self.lines(job.ranks[0], "is stopped"), "the warning")
        self.net.cut(1, "net")
        job.until(lambda: job.ranks[0].status, "a timeout")
        self.assertTrue(self.lines(job.ranks[0], "tried"))

    def test_six_vanished_hosts_hold_up_no_healthy_peer(self) -> None:
        job = self.start(on_one_switch(8), UCX_UD_TIMEOUT=NEVER, UCSHIM_UDP_SOCKET_BUFFER="208k")
        sender, dead = job.ranks[0], range(2, 8)
        job.exchange(8, MIB, pairs=[(0, peer) for peer in range(1, 8)])
        for host in dead:
            self.net.cut(host, "net")
        # Packets that wait for ARP count against their socket's buffer. That ends after 3 s as a
        # rule; here it never does, so that a stall is a hang.
        sender.host.run("sysctl --write net.ipv4.neigh.net.retrans_time_ms=600000")
        sender.host.run("ip neighbour flush dev net")
        for _ in range(40):
            sender.tell("send 4000", *dead)
        for _ in range(10):
            job.exchange(*SIZES, pairs=[(0, 1)])
            time.sleep(0.05)
        self.assertIn("INCOMPLETE", sender.host.run("ip neighbour show dev net"))

        sender.host.run("sysctl --write net.ipv4.neigh.net.retrans_time_ms=1000")
        for host in dead:
            self.net.mend(host, "net")
            for _ in range(40):
                job.ranks[host].tell("receive 4000 0")
            job.ranks[host].tell("wait 0")
        sender.host.run("ip neighbour flush dev net")
        sender.tell("wait", *dead)
        end_carried(job)
