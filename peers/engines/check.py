#!/usr/bin/env python3
"""Tests the adapters: each finding shows with its log and its script, and past them a campaign passes."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from typing import Any

from run import install, redig
from table import ENGINES, HERE, Engine, Finding


def report(engine: Engine, past: Sequence[Finding], *words: str) -> Any:
    ended = subprocess.run(redig(engine, past, [*words, "--json"]), capture_output=True, text=True, check=False)
    return json.loads(ended.stdout or sys.exit(ended.stderr))


def others(engine: Engine, finding: Finding) -> list[Finding]:
    return [other for other in engine.findings if other != finding]


def shows(engine: Engine, finding: Finding, log: str) -> bool:
    """The log fails past every other finding, and passes past all."""

    def verdicts(past: Sequence[Finding]) -> Iterator[str]:
        for _ in range(finding.replays):
            yield report(engine, past, "replay", log, f"--checks={finding.checks}")["verdict"]

    return "fail" in verdicts(others(engine, finding)) and set(verdicts(engine.findings)) == {"pass"}


def results(engine: Engine, runs: int, from_nothing: bool, out: str) -> Iterator[tuple[str, bool]]:
    page = (HERE.parent.parent / "docs/findings.md").read_text()
    for finding in engine.findings:
        log = f"{engine.name}/bugs/{finding.name}.jsonl"
        yield f"{finding.name} is in the docs", log in page
        yield f"{finding.name} shows with its log", shows(engine, finding, str(HERE / log))
        script = subprocess.run(
            engine.script.format(finding.name), shell=True, cwd=engine.folder, capture_output=True, check=False
        )
        yield f"{finding.name} shows without redig", script.returncode == 0
        if from_nothing:
            flags = [f"--checks={finding.checks}", *finding.campaign, f"--out={out}/{finding.name}"]
            summary = report(engine, others(engine, finding), "fuzz", "--seed=1", "--runs=2000", *flags)
            found = any(shows(engine, finding, first["file"]) for first in summary["findings"])
            yield f"{finding.name} is found from nothing, in {summary['runs']} logs", found
    summary = report(engine, engine.findings, "fuzz", "--seed=2", f"--runs={runs}", f"--out={out}/past")
    yield f"{runs} logs pass {json.dumps(summary['findings'] or summary['waived'])}", summary["verdict"] == "pass"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10, help="logs past the findings")
    parser.add_argument("--from-nothing", action="store_true", help="also find each finding again")
    parser.add_argument("engines", nargs="*", default=list(ENGINES))
    args = parser.parse_args()
    has_failed = False
    for name in args.engines:
        install(ENGINES[name])
        with tempfile.TemporaryDirectory() as out:
            for claim, holds in results(ENGINES[name], args.runs, args.from_nothing, out):
                print("ok    " if holds else "FAILED", f"{name}: {claim}", flush=True)
                has_failed |= not holds
    sys.exit(has_failed)


if __name__ == "__main__":
    main()
