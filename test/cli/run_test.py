"""What `ucshim run` gives its command, and what it must leave as it is."""

import fcntl
import os
import shlex
import signal
import subprocess
import sys
import termios
import time
import unittest
from pathlib import Path

from harness import LIBRARY, PROGRAM, TIMEOUT, Case, Outcome, finish, read_until, wait_for

STATS = ("ucshim transport=udp device=eth0 messages=10 datagrams=8 resends=2 drops=1 probes=0 "
         "received=3 moves=0 tcp_peers=0 stream_bytes=0\n")
SUMMARY = ("ucshim: udp on eth0 carried 20 messages in 16 datagrams for 2 interfaces; "
           "4 retransmitted (25.00%), 2 dropped\n")


def state_of(pid: int) -> str:
    try:
        return Path(f"/proc/{pid}/stat").read_text(encoding="ascii").rsplit(")", 1)[1].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


class Run(Case):
    def script(self, text: str, *arguments: str) -> subprocess.Popen[bytes]:
        return self.start([PROGRAM, "run", "sh", "-c", text, "sh", *arguments])

    def environment(self, *options: str, **env: str) -> dict[str, str]:
        outcome = self.ucshim("run", *options, "env", env=env)
        self.expect(outcome, 0)
        return dict(line.split("=", 1) for line in outcome.out.splitlines())


class Environment(Run):
    def test_the_library_is_loaded(self) -> None:
        self.assertIn(LIBRARY, self.ucshim("run", "cat", "/proc/self/maps").out)

    def test_other_preloads_stay(self) -> None:
        for before, after in {"libm.so.6 libdl.so.2": f"libm.so.6:libdl.so.2:{LIBRARY}",
                              "libm.so.6:libucs.so.0": f"libm.so.6:{LIBRARY}:libucs.so.0",
                              LIBRARY: LIBRARY}.items():
            self.assertEqual(self.environment(LD_PRELOAD=before)["LD_PRELOAD"], after)

    def test_transports(self) -> None:
        self.assertNotIn("UCX_TLS", self.environment())
        self.assertEqual(self.environment(UCX_TLS="rc")["UCX_TLS"], "rc")
        between = self.environment("--transport", " UD_Verbs ", UCX_TLS="rc")
        self.assertEqual(between["UCX_TLS"], "ud_verbs,sm,self")
        self.assertNotIn("MPIR_CVAR_NOLOCAL", between)
        for options in ("-at udp", "-a -tudp", "--transport=udp --all-traffic --"):
            everywhere = self.environment(*options.split())
            self.assertEqual((everywhere["UCX_TLS"], everywhere["MPIR_CVAR_NOLOCAL"]),
                             ("udp,tcp,self", "1"))
        self.expect(self.ucshim("run", "-t", "udp", "true", env={"UCSHIM_UDP": "n"}), 125,
                    err="contradicts UCSHIM_UDP")

    def test_the_users_open_mpi_settings_win(self) -> None:
        self.assertEqual(self.environment("-t", "udp")["OMPI_MCA_pml"], "ucx")
        (self.home / ".openmpi").mkdir()
        (self.home / ".openmpi/mca-params.conf").write_text("# pml = cm\n osc = rdma\n")
        env = self.environment("-at", "udp", OMPI_MCA_pml="ob1", OMPI_MCA_pml_ucx_tls="rc_verbs")
        self.assertEqual(env["OMPI_MCA_pml"], "ob1")
        self.assertNotIn("OMPI_MCA_osc", env)
        self.assertNotIn("OMPI_MCA_opal_common_ucx_tls", env)
        self.assertEqual(env["OMPI_MCA_opal_common_ucx_devices"], "any")

    def test_slurms_daemons_leave_ucx_if_the_users_list_counts_on_udp(self) -> None:
        name = "SLURM_PMIX_DIRECT_CONN_UCX"
        self.assertEqual(self.environment(UCX_TLS="udp,sm,self")[name], "false")
        self.assertEqual(self.environment(UCX_TLS="udp,rc", **{name: "true"})[name], "true")
        self.assertNotIn(name, self.environment(UCX_TLS="rc"))

    def test_a_path_that_cannot_be_preloaded_is_refused(self) -> None:
        self.expect(finish(self.start([str(self.install("a b")), "run", "true"])), 125,
                    err="without spaces or colons")


class UcxConf(Run):
    def test_a_bad_value_stops_the_job_unless_the_environment_overrides_it(self) -> None:
        self.write_ucx_conf(UCX_UD_TIMEOUT="soon")
        self.expect(self.ucshim("run", "true"), 125, err='UCX_UD_TIMEOUT="soon" is not valid')
        self.expect(self.ucshim("run", "true", env={"UCX_UD_TIMEOUT": "5s"}), 0)

    def test_a_transport_that_it_switches_off_is_refused(self) -> None:
        self.write_ucx_conf(UCSHIM_UDP="n")
        self.expect(self.ucshim("run", "-t", "udp", "true"), 125,
                    err="contradicts UCSHIM_UDP in ucx.conf")

    def test_its_transports_count(self) -> None:
        self.write_ucx_conf(UCX_TLS="udp,self", UCX_IB_GID_INDEX="255")
        self.expect(self.ucshim("run", "true"), 0, err="the program may not use UCX")
        self.expect(self.ucshim("run", "-t", "ud_verbs", "true"), 0,
                    err='(?s)in place of "udp,self".*no usable RDMA port')

    def test_it_can_ask_for_the_ranks_lines_or_for_no_summary(self) -> None:
        for stats, after in (("y", SUMMARY), ("n", "")):
            self.write_ucx_conf(UCSHIM_STATS=stats)
            outcome = finish(self.script('printf %s "$1" >&2', 2 * STATS))
            self.assertEqual(outcome.err, 2 * STATS + after)

    def test_it_is_not_forwarded_over_other_nodes_own(self) -> None:
        self.write_ucx_conf(UCX_NET_DEVICES="eth1", UCX_IB_GID_INDEX="3")
        self.assertEqual([name for name in self.environment() if name.startswith("UCX_")], [])

    def test_reading_it_does_not_undo_nohup(self) -> None:
        command = ["nohup", PROGRAM, "run", "sh", "-c", "kill -HUP $$; echo alive"]
        self.expect(finish(self.start(command)), 0, "alive")

    def test_it_is_read_with_the_standard_streams_closed(self) -> None:
        self.write_ucx_conf(UCSHIM_UDP="n")
        for transport, status in (("udp", 125), ("ud_verbs", 7)):
            closed = f'"$0" run -t {transport} sh -c "exit 7" <&- >&- 2>&-'
            self.expect(finish(self.start(["sh", "-c", closed, PROGRAM])), status)


class PassingThrough(Run):
    def test_arguments(self) -> None:
        words = ["", "a b", "--help", "-t", "--", "++", "[a,b]", "$HOME;`x`", "*", "ping", "\udcff"]
        self.assertEqual(self.ucshim("run", "printf", "%s\\n", *words).out.splitlines(), words)

    def test_exit_statuses(self) -> None:
        self.expect(finish(self.script("exit 42")), 42, err="no figures came: the command failed")
        self.expect(finish(self.script("kill -USR1 $$")), -signal.SIGUSR1)
        self.expect(self.ucshim("run", "no-such-program"), 127, err=r'\A.*"no-such-program".*\n\Z')
        self.expect(self.ucshim("run", str(self.home)), 126, err="Permission denied")
        ignoring = ["env", "--ignore-signal=CHLD", PROGRAM, "run", "sh", "-c", "exit 7"]
        self.expect(finish(self.start(ignoring)), 7)

    def test_streams_keep_every_byte(self) -> None:
        data = (bytes(range(256)) + b"ucshim transport=\nucshim tra" + b"u" * 700) * 1000
        outcome = finish(self.script("tee /dev/stderr"), data)
        self.assertTrue(os.fsencode(outcome.out) == data)
        self.assertTrue(os.fsencode(outcome.err).startswith(data + b"\nucshim: no figures came"))

    def test_merged_streams_keep_their_order(self) -> None:
        command = [PROGRAM, "run", "sh", "-c", "for n in $(seq 200); do echo o; echo e >&2; done"]
        self.assertIn("o\ne\n" * 200, finish(self.start(command, stderr=subprocess.STDOUT)).out)

    def test_an_unfinished_line_is_not_held(self) -> None:
        process = self.script('printf "continue? ucs" >&2; read answer; echo "$answer"')
        read_until(process.stderr, "continue? ucs")
        self.expect(finish(process, b"yes\n"), 0, "yes")

    def test_a_reader_that_leaves_breaks_the_pipe(self) -> None:
        process = self.script("exec yes >&2")
        assert process.stderr
        process.stderr.close()
        self.assertEqual(process.wait(TIMEOUT), -signal.SIGPIPE)

    def test_a_background_process_is_neither_awaited_nor_cut_off(self) -> None:
        process = self.script("exec 3<&0; (read line <&3; echo late >&2) &")
        self.assertEqual(process.wait(TIMEOUT), 0)
        self.expect(finish(process, b"\n"), 0, err="late")

    def test_signals(self) -> None:
        for name in ("HUP", "INT", "TERM", "USR1"):
            command = ["env", "--default-signal", PROGRAM, "run", "sh", "-c",
                       f"trap 'exit 9' {name}; echo ready; while :; do sleep 0.05; done"]
            process = self.start(command)
            read_until(process.stdout, "ready")
            process.send_signal(signal.Signals["SIG" + name])
            self.expect(finish(process), 9)

    def test_killing_us_kills_the_command(self) -> None:
        process = self.script("echo $$; exec cat")
        child = int(read_until(process.stdout, "\n"))
        process.kill()
        wait_for(lambda: state_of(child) == "Z")

    def test_suspending_and_resuming(self) -> None:
        # In a session of its own the group would be orphaned, and so never stop.
        process = self.start(["env", "--default-signal", PROGRAM, "run", "sh", "-c",
                              "echo $$; exec cat"], start_new_session=False, process_group=0)
        child = int(read_until(process.stdout, "\n"))
        process.send_signal(signal.SIGTSTP)
        wait_for(lambda: state_of(child) == state_of(process.pid) == "T")
        process.send_signal(signal.SIGCONT)
        self.expect(finish(process, b"awake"), 0, "awake")

    def test_without_a_summary_it_becomes_the_command(self) -> None:
        for option, stats in (("--no-summary", ""), ("--", "n")):
            process = self.start([PROGRAM, "run", option, "sh", "-c", "echo $$"],
                                 {"UCSHIM_STATS": stats})
            self.assertEqual(finish(process), Outcome(0, f"{process.pid}\n", ""))


class OnATerminal(Run):
    def on_terminal(self, *command: str) -> tuple[subprocess.Popen[bytes], int]:
        master, terminal = os.openpty()
        self.addCleanup(os.close, master)
        self.addCleanup(os.close, terminal)
        termios.tcsetwinsize(master, (33, 111))
        process = self.start(["env", "--default-signal", PROGRAM, "run", *command],
                             stdin=terminal, stdout=terminal, stderr=terminal,
                             preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        return process, master

    def test_every_stream_is_one(self) -> None:
        process, master = self.on_terminal(
            "sh", "-c", 'test -t 0 -a -t 1 -a -t 2 && stty size <&2 >&2 && read a && echo "<$a>"')
        self.assertEqual(read_until(master, "\n"), "33 111\r\n")
        os.write(master, b"typed\n")
        read_until(master, "<typed>")
        self.assertEqual(process.wait(TIMEOUT), 0)

    def test_one_interrupt_arrives_once(self) -> None:
        # A forwarded copy would be on its way before the SIGUSR1 that we send after the first.
        process, master = self.on_terminal(sys.executable, "-c", """if True:
            import signal
            wanted = {signal.SIGINT, signal.SIGUSR1}
            signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
            print("ready")
            while True:
                print(signal.sigwait(wanted).name)""")
        read_until(master, "ready")
        os.write(master, b"\x03")
        seen = read_until(master, "SIGINT")
        process.send_signal(signal.SIGUSR1)
        self.assertEqual((seen + read_until(master, "SIGUSR1")).count("SIGINT"), 1)

    def test_a_shell_keeps_its_job_control(self) -> None:
        _, master = self.on_terminal("bash")
        os.write(master, b'[[ -o monitor && $LD_PRELOAD ]]; echo "status=$?" $((6 * 7)); exit\n')
        self.assertIn("status=0", read_until(master, " 42"))


class Summary(Run):
    def test_lines_are_summed_and_hidden(self) -> None:
        for before, left in {"": "", "[1] ": "", "[1,0]<stderr>:": "", " 3: ": "",
                             "working...": "working..."}.items():
            outcome = finish(self.script('printf %s "$1" >&2', f"a\n{before}{STATS}b\n{STATS}"))
            self.assertEqual(outcome.err, f"a\n{left}b\n{SUMMARY}")

    def test_a_line_in_pieces_counts(self) -> None:
        process = self.script('printf %s "$1" >&2; read _; printf %s "$2" >&2',
                              STATS[:30], STATS[30:] + STATS)
        read_until(process.stderr, STATS[:30])
        self.assertEqual(finish(process, b"\n").err, STATS[30:] + SUMMARY)

    def test_lines_that_the_user_asked_for_stay(self) -> None:
        outcome = self.ucshim("run", "sh", "-c", f"printf %s {shlex.quote(2 * STATS)} >&2",
                              env={"UCSHIM_STATS": "y"})
        self.assertEqual(outcome.err, 2 * STATS + SUMMARY)

    def test_the_summary_tells_of_streams_and_moves(self) -> None:
        stats = STATS.replace("moves=0 tcp_peers=0 stream_bytes=0",
                              "moves=3 tcp_peers=1 stream_bytes=2500000")
        self.expect(finish(self.script('printf %s "$1" >&2', stats)), 0,
                    err="; 2.5 MB of puts and gets by TCP; 3 moves to another path, "
                        "leaving 1 peer on TCP\n")

    def test_a_failure_may_have_lost_some_figures(self) -> None:
        self.expect(finish(self.script('printf %s "$1" >&2; exit 1', 2 * STATS)), 1,
                    err=r"2 dropped\nucshim: figures may be missing: the command failed")

    def test_silence_is_not_taken_for_no_traffic(self) -> None:
        self.expect(self.ucshim("run", "-t", "udp", "true", env={"OMPI_MCA_pml": "ucx,ob1"}), 0,
                    err="^ucshim: no figures came: .*the program may not use UCX")

    def test_reasons_for_carrying_nothing(self) -> None:
        cases: list[tuple[list[str], dict[str, str], str]] = [
            ([], {"UCX_IB_GID_INDEX": "255", "UCSHIM_UDP": "n"}, "no usable RDMA port, and udp is off"),
            ([], {"UCSHIM_UD_VERBS": "n", "UCSHIM_UDP": "n"}, "switch both transports off"),
            ([], {"OMPI_MCA_pml": "ob1"}, "your own pml setting"),
        ]
        for options, env, reason in cases:
            self.expect(self.ucshim("run", *options, "true", env=env), 0,
                        err="^ucshim: carried nothing: .*" + reason)


if __name__ == "__main__":
    unittest.main()
