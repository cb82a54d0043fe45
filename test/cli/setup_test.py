"""tools/packages/install, with a private package database and archive. apt only simulates."""

import shutil
import subprocess
import unittest
from pathlib import Path

from harness import Case, Outcome, finish

INSTALL = Path(__file__).parent / "../../tools/packages/install"
BOOST = "libboost1.81-dev"


def control(name: str, fields: str = "") -> str:
    return (f"Package: {name}\nVersion: 1\nArchitecture: all\nMaintainer: Test\n"
            f"Description: A stand-in\n{fields}")


class Setup(Case):
    def setUp(self) -> None:
        super().setUp()
        self.offer(BOOST, "Conflicts: libboost1.74-dev\n")
        self.offer("harmless")
        self.offer("jealous", "Conflicts: mine\n")
        self.write("archive/Packages", subprocess.check_output(
            ["dpkg-scanpackages", "."], cwd=self.home / "archive", text=True,
            stderr=subprocess.DEVNULL))
        self.write("etc/apt/sources.list", f"deb [trusted=yes] copy:{self.home}/archive ./\n")
        self.write("apt.conf", f'Dir "{self.home}"; Dir::State::status "{self.home}/dpkg/status";\n'
                               'APT::Get::Simulate "true"; APT::Sandbox::User "root";\n')
        for folder in ("var/lib/apt/lists/partial", "var/cache/apt/archives/partial",
                       "etc/apt/apt.conf.d", "etc/apt/preferences.d", "links", "choices"):
            (self.home / folder).mkdir(parents=True)
        self.write("bin/update-alternatives",
                   f"#!/bin/sh\nexec /usr/bin/update-alternatives --altdir {self.home}/links "
                   f'--admindir {self.home}/choices --log /dev/null "$@"\n').chmod(0o755)
        self.script = self.write("tree/tools/packages/install", INSTALL.read_text())
        shutil.copymode(INSTALL, self.script)

    def write(self, name: str, text: str) -> Path:
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def offer(self, name: str, fields: str = "") -> None:
        self.write(f"archive/{name}/DEBIAN/control", control(name, fields)).parent.chmod(0o755)
        self.write(f"archive/{name}/usr/include/boost/version.hpp", "#define UNPACKED 1\n")
        subprocess.run(["dpkg-deb", "--build", self.home / "archive" / name], check=True,
                       capture_output=True)

    def set_up(self, wanted: list[str], installed: list[str]) -> Outcome:
        self.write("tree/tools/packages/wanted.txt", "".join(f"{name}\n" for name in wanted))
        self.write("dpkg/status", "".join(control(name, "Status: install ok installed\n\n")
                                          for name in installed))
        return finish(self.start([str(self.script), "wanted"], {
            "APT_CONFIG": str(self.home / "apt.conf"), "DPKG_ADMINDIR": str(self.home / "dpkg"),
            "PATH": f"{self.home}/bin:/usr/bin:/bin"}))

    def test_boost_is_installed_where_there_is_none(self) -> None:
        self.expect(self.set_up([BOOST], ["mine"]), 0, f"Inst {BOOST}")

    def test_another_boost_stays_and_meson_finds_ours(self) -> None:
        outcome = self.set_up([BOOST, "harmless"], ["libboost1.74-dev"])
        self.expect(outcome, 0, "Inst harmless")
        self.assertNotRegex(outcome.out, "Remv|Inst libboost")
        self.assertEqual(self.set_up([BOOST], ["libboost1.74-dev"]), Outcome(0, "", ""))

        self.write("tree/meson.build", """project('user', 'c')
            static_library('user', 'user.c',
                           dependencies: dependency('boost', version: '>=1.81'))""")
        self.write("tree/user.c", "#include <boost/version.hpp>\nint unpacked = UNPACKED;\n")
        old = self.write("old/include/boost/version.hpp", "#define BOOST_VERSION 107400\n")
        (self.home / "old/lib").mkdir()
        meson = ["meson", "setup", f"{self.home}/tree/build", f"{self.home}/tree"]
        self.expect(finish(self.start(meson, {"BOOST_ROOT": str(old.parents[2])})), 0)
        self.expect(finish(self.start(["ninja", "-C", f"{self.home}/tree/build"])), 0)

    def test_any_other_conflict_stops_it_and_is_named(self) -> None:
        outcome = self.set_up(["jealous"], ["mine"])
        self.expect(outcome, 1, err="would have to remove mine")
        self.assertNotRegex(outcome.out, "Remv|Inst ")

    def test_the_default_mpi_stays(self) -> None:
        offer = f"{self.home}/bin/update-alternatives --quiet --install {self.home}/mpicc mpi"
        mine, other = self.write("mine", ""), self.write("other", "")
        subprocess.run([*offer.split(), mine, "40"], check=True)
        # In place of the package's own script, which a simulation does not run.
        self.write("bin/apt-get", f'#!/bin/sh\ncase "$*" in *install*) {offer} {other} 50; esac\n'
                   ).chmod(0o755)
        self.expect(self.set_up(["harmless"], ["mine"]), 0)
        self.assertEqual((self.home / "mpicc").resolve(), mine.resolve())


if __name__ == "__main__":
    unittest.main()
