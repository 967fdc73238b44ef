#!/usr/bin/env python3
"""Installs what an engine needs, and runs a command of redig on it. REDIG names a program to use, in place of a new build."""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence

from table import ENGINES, HERE, Engine, Finding


def is_installed(package: str) -> bool:
    if shutil.which(package):
        return True
    if not shutil.which("dpkg-query"):
        sys.exit(f"this needs Debian or Ubuntu, for the package {package}")
    return b"ok installed" in subprocess.run(["dpkg-query", "-s", package], capture_output=True, check=False).stdout


def install(engine: Engine) -> None:
    if missing := [package for package in engine.packages if not is_installed(package)]:
        apt = [*([] if os.geteuid() == 0 else ["sudo"]), "apt-get"]
        subprocess.run([*apt, "update"], stdout=sys.stderr, check=True)
        subprocess.run([*apt, "install", "-y", "--no-install-recommends", *missing], stdout=sys.stderr, check=True)
    (engine.folder / "dist").mkdir(exist_ok=True)
    if subprocess.run(engine.build, shell=True, cwd=engine.folder, stdout=sys.stderr, check=False).returncode:
        sys.exit(f"the build of {engine.name} failed: {engine.build}")


def redig(engine: Engine, past: Sequence[Finding], words: Sequence[str]) -> list[str]:
    """The command line, with those findings looked past."""
    built = ["cargo", "run", "--quiet", "--release", "--manifest-path", str(HERE.parent.parent / "Cargo.toml"), "--"]
    arguments = [argument for finding in past for argument in finding.arguments]
    command = f"cd {shlex.quote(str(engine.folder))} && exec {engine.command} {shlex.join(arguments)}".strip()
    waivers = [f"--waive={name}={finding.name}" for finding in past for name in finding.waivers]
    takes_waivers = words[0] not in ["gen", "diff", "doctor"]
    program = [os.environ["REDIG"]] if "REDIG" in os.environ else built
    return [*program, *words, f"--engine={command}", *engine.flags, *(waivers if takes_waivers else [])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--past-findings", action="store_true", help="look past what docs/findings.md lists")
    parser.add_argument("engine", choices=ENGINES)
    parser.add_argument("command", nargs=argparse.REMAINDER, help="redig's; a campaign unless given")
    args = parser.parse_args()
    engine = ENGINES[args.engine]
    install(engine)
    words = args.command or ["fuzz", f"--out=findings/{engine.name}"]
    command = redig(engine, engine.findings if args.past_findings else [], words)
    os.execvp(command[0], command)


if __name__ == "__main__":
    main()
