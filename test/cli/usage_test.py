"""Help, the manual, and bad arguments."""

import re
import unittest
from pathlib import Path

from harness import DEVICE, Case

ROOT = Path(__file__).resolve().parents[2]


class Usage(Case):
    def test_version(self) -> None:
        self.expect(self.ucshim("--version"), 0, r"\Aucshim \d+\.\d+\.\d+\n\Z")

    def test_every_option_is_in_the_man_page_and_the_docs(self) -> None:
        man = (ROOT / "tools/ucshim/ucshim.1").read_text().replace("\\-", "-")
        docs = (ROOT / "docs/command.md").read_text()
        for subcommand in ("run", "info", "top", "ping", "check"):
            self.expect(self.ucshim("--help"), 0, rf"\n  {subcommand} ")
            usage = self.ucshim(subcommand, "--help")
            self.expect(usage, 0, "Exit status")
            for option in re.findall(r"--[a-z-]+", usage.out):
                self.assertIn(option, man)
                self.assertIn(option, docs)

    def test_bad_arguments_are_named(self) -> None:
        cases = [
            ("", 2, "run, info, top, ping and check"),
            ("pong", 2, "pong"),
            ("mpiexec -n 2 app", 2, '"mpiexec" is not a subcommand; run, info, top, ping or check'),
            ("-t udp run true", 2, '"-t" is not a subcommand'),
            ("info --jsn", 2, "--jsn"),
            ("info ping", 2, "ping"),
            ("run", 125, "command to run"),
            ("run --", 125, "command to run"),
            ("run --transport", 125, "--transport"),
            ("run -t rc true", 125, '"rc" is not a transport; expected tcp or udp or ud_verbs'),
            ("run --all-traffic true", 125, "requires --transport"),
            ("run --fast true", 125, "--fast"),
            ("top --interval 0", 2, "1ms to 24h"),
            ("top 123", 2, "123"),
            ("check", 2, "two or more hosts"),
            ("check 127.0.0.1,127.0.0.1", 2, "two or more hosts"),
            ("check 127.0.0.[1-", 2, "is not a list of hosts"),
            ("check 127.0.0.[2-1]", 2, "is not a list of hosts"),
            ("check 127.0.0.[1,,2]", 2, "is not a list of hosts"),
            ("check 127.0.[0-99].[0-99]", 2, "more than 4096 hosts"),
            ("check 127.0.0.[1-2] -t tcp", 2, "expected udp or ud_verbs"),
            ("ping", 2, "host or --listen"),
            ("ping 127.0.0.1 127.0.0.2", 2, "127.0.0.2"),
            ("ping --listen 4000", 2, '"4000" is not a host; give a port with --port'),
            ("ping 127.0.0.1:4000", 2, "give a port with --port"),
            ("ping [::1]:4000", 2, "give a port with --port"),
            ("ping 127.0.0.1 --port 0", 2, "--port"),
            ("ping 127.0.0.1 --port 65536", 2, "--port"),
            ("ping 127.0.0.1 --port http", 2, "--port"),
            ("ping 127.0.0.1 --transport rc", 2, "expected udp or ud_verbs"),
            ("ping 127.0.0.1 --duration soon", 2, '--duration: "soon" is not a time'),
            ("ping 127.0.0.1 --duration 0", 2, "1ms to 24h"),
            ("ping 127.0.0.1 --timeout inf", 2, "1ms to 24h"),
            ("ping --listen --duration 1", 2, "excludes"),
        ]
        for arguments, status, complaint in cases:
            with self.subTest(arguments):
                outcome = self.ucshim(*arguments.split())
                self.expect(outcome, status, r"\A\Z", re.escape(complaint))

    def test_every_subcommand_names_a_bad_value(self) -> None:
        env = {"UCSHIM_UDP_SOCKET_BUFFER": "lots"}
        complaint = 'UCSHIM_UDP_SOCKET_BUFFER="lots" is not valid; expected a size'
        self.expect(self.ucshim("run", "echo", "ran", env=env), 125, r"\A\Z", complaint)
        self.expect(self.ucshim("info", env=env), 1, complaint)
        self.expect(self.ucshim("ping", "127.0.0.1", env=env), 1, err=complaint)
        self.expect(self.ucshim("ping", "--listen", env=env), 1, err=complaint)

    def test_a_bad_verbs_setting_stops_only_a_job_that_may_use_verbs(self) -> None:
        bad, hca = {"UCX_IB_SL": "bad"}, {"LD_PRELOAD": DEVICE}
        for options, env, status in (("", {}, 0), ("", hca, 125), ("-t udp", hca, 0),
                                     ("-t tcp", hca, 0), ("-t ud_verbs", {}, 125),
                                     ("", {**hca, "UCX_TLS": "udp,self"}, 0),
                                     ("", {**hca, "UCSHIM_UD_VERBS": "n"}, 0)):
            with self.subTest(options, env=env):
                self.expect(self.ucshim("run", *options.split(), "true", env={**bad, **env}),
                            status, err='UCX_IB_SL="bad" is not valid' if status else "")

    def test_every_subcommand_names_a_mistyped_name(self) -> None:
        env = {"UCSHIM_STAT": "y"}
        complaint = "UCSHIM_STAT is not a setting; the settings are .*UCSHIM_STATS"
        self.expect(self.ucshim("run", "echo", "ran", env=env), 0, "ran", complaint)
        self.expect(self.ucshim("info", env=env), 1, complaint)
        self.expect(self.ucshim("ping", "--timeout=1ms", "127.0.0.1", env=env), 1, err=complaint)


if __name__ == "__main__":
    unittest.main()
