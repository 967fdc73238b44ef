#!/usr/bin/env python3
"""Measures the checks: how many mutants of the reference pipeline does a short campaign catch?

cargo-mutants lists the mutants. It would build the crate once for each, so this puts a whole sample into one build:
a mutated function gets a copy of its body for each of its mutants, and REDIG_MUTANT chooses among them. That leaves
out those in constants and in functions that return a closure. Each result is a line of target/mutants/results.jsonl.
"""

import argparse
import json
import math
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target/mutants"
CRATE = WORK / "crate"
PROGRAM = WORK / "redig"
LOGS = WORK / "logs"
MEMORY = 4 << 30
SWITCH = """
#[inline]
fn mutant() -> usize {
    static CHOSEN: std::sync::LazyLock<usize> =
        std::sync::LazyLock::new(|| std::env::var("REDIG_MUTANT").map_or(0, |number| number.parse().unwrap()));
    *CHOSEN
}
"""


@dataclass(frozen=True)
class Mutant:
    """Places are offsets into the file's text. `body` is that of its function."""

    number: int
    name: str
    file: str
    start: int
    end: int
    text: str
    body: tuple[int, int]
    gives_iterator: bool

    def applied(self, source: str, start: int, end: int) -> str:
        return source[start : self.start] + self.text + source[self.end : end]


def list_mutants() -> list[Mutant]:
    files = ["-f", "src/pipeline/**", "-f", "src/space/**", "-e", "tests.rs"]
    listed = json.loads(subprocess.check_output(["cargo", "mutants", "--list", "--json", *files], cwd=ROOT))
    lines = {item["file"]: (ROOT / item["file"]).read_text().splitlines(keepends=True) for item in listed}

    def offsets(file: str, span: dict[str, dict[str, int]]) -> tuple[int, int]:
        start, end = (
            sum(map(len, lines[file][: at["line"] - 1])) + at["column"] - 1 for at in (span["start"], span["end"])
        )
        return start, end

    bodies: dict[str, dict[tuple[int, int], str]] = {file: {} for file in lines}
    for item in listed:
        if item["genre"] == "FnValue":
            file, body = item["file"], offsets(item["file"], item["span"])
            bodies[file][body] = "".join(lines[file])[offsets(file, item["function"]["span"])[0] : body[0]]
    mutants = []
    for number, item in enumerate(listed, 1):
        file, (start, end) = item["file"], offsets(item["file"], item["span"])
        around = [body for body in bodies[file] if body[0] <= start and end <= body[1]]
        if not around:
            continue
        body = min(around)
        head = bodies[file][body]
        gives_iterator = re.search(r"-> impl \w*Iterator", head) is not None
        if "const fn" not in head and (gives_iterator or not re.search(r"\) -> .*impl ", head)):
            mutants.append(Mutant(number, item["name"], file, start, end, item["replacement"], body, gives_iterator))
    return mutants


def write_crate(mutants: list[Mutant]) -> dict[tuple[str, int], Mutant]:
    """Gives the mutant that each line of a copy belongs to."""
    shutil.rmtree(CRATE, ignore_errors=True)
    shutil.copytree(ROOT / "src", CRATE / "src", copy_function=shutil.copy)
    for name in ["Cargo.lock", "README.md", "docs", "corpora", "examples", "tests", "benches"]:
        (CRATE / name).symlink_to(ROOT / name)
    manifest = (ROOT / "Cargo.toml").read_text().replace('[[bin]]\nname = "redig"', '[[bin]]\nname = "mutated"')
    (CRATE / "Cargo.toml").write_text(manifest + "[workspace]\n")
    (CRATE / "src/lib.rs").write_text((ROOT / "src/lib.rs").read_text() + SWITCH)
    owners = {}
    for file in {mutant.file for mutant in mutants}:
        source, own = (ROOT / file).read_text(), [mutant for mutant in mutants if mutant.file == file]
        text, done = "", 0
        for start, end in sorted({mutant.body for mutant in own}):
            text, closing, replaced = text + source[done:start] + "\n", "", None
            for mutant in (mutant for mutant in own if mutant.body == (start, end)):
                left, right = (
                    ("itertools::Either::Left", "itertools::Either::Right") if mutant.gives_iterator else ("", "")
                )
                copy = (
                    f"if crate::mutant() == {mutant.number} {{ {left}({{ {mutant.applied(source, start, end)} }}) }}\n"
                )
                first = text.count("\n") + 1
                owners.update({(file, line): mutant for line in range(first, first + copy.count("\n"))})
                text, closing = f"{text}{copy}else {{ {right}({{\n", closing + "})}"
                if mutant.gives_iterator and (mutant.start, mutant.end) == mutant.body:
                    replaced = mutant
            # Where a copy gives items of another type, the compiler points at the original.
            if replaced:
                first = text.count("\n") + 1
                owners.update({(file, first + line): replaced for line in range(source.count("\n", start, end) + 1)})
            text, done = text + source[start:end] + closing, end
        # With their copies, functions that are always inlined would take an hour to build.
        marked = r"#\[inline\(always\)\](?=[^{]*\{\s*if crate::mutant)"
        (CRATE / file).write_text(re.sub(marked, "#[inline]", text + source[done:]))
    return owners


def errors(*command: str) -> list[set[tuple[str, int]]]:
    """The lines that each of the compiler's errors points at."""
    flags = [
        "--no-default-features",
        "--features",
        "cli",
        "--message-format",
        "json",
        "--target-dir",
        str(ROOT / "target"),
    ]
    run = subprocess.run(["cargo", *command, *flags], cwd=CRATE, capture_output=True, text=True, check=False)
    messages = [json.loads(line).get("message") for line in run.stdout.splitlines()]
    spans = [message["spans"] for message in messages if message and message["level"] == "error" and message["spans"]]
    if run.returncode != 0 and not spans:
        raise SystemExit(run.stderr)
    return [{(span["file_name"], span["line_start"]) for span in some if span["is_primary"]} for some in spans]


def build(mutants: list[Mutant]) -> list[Mutant]:
    """Gives those that compile."""
    while True:
        owners = write_crate(mutants)
        found = errors("check") or errors("build", "--release")
        if not found:
            shutil.copy(ROOT / "target/release/mutated", PROGRAM)
            return mutants
        broken = {owners[line] for lines in found for line in lines if line in owners}
        if not broken:
            raise SystemExit(f"errors outside any mutant: {found}")
        mutants = [mutant for mutant in mutants if mutant not in broken]


def campaign(number: int, runs: int, patience: int) -> str:
    """It ends at the first finding, which need not be shrunk. `patience` is in CPU seconds, which other work adds none to."""
    with tempfile.TemporaryDirectory() as out:
        command = [str(PROGRAM), "fuzz", "--seed", "1", "--jobs", "1", "--runs", str(runs), "--out", out]
        quiet, environment = subprocess.DEVNULL, {**os.environ, "REDIG_MUTANT": str(number)}
        with subprocess.Popen(command, env=environment, stdout=quiet, stderr=quiet) as process:
            resource.prlimit(process.pid, resource.RLIMIT_AS, (MEMORY, MEMORY))
            resource.prlimit(process.pid, resource.RLIMIT_CPU, (patience, patience + 1))
            while process.poll() is None and not any(Path(out).glob("*.jsonl")):
                time.sleep(0.05)
            status = process.poll()
            process.kill()
        if any(Path(out).glob("*.jsonl")):
            return "caught"
        return "survived" if status == 0 else "hung" if status == -signal.SIGXCPU else "crashed"


def write_logs() -> None:
    """Other logs than the campaign's."""
    LOGS.mkdir(exist_ok=True)
    for seed in range(300):
        subprocess.run([PROGRAM, "gen", f"--seed={seed}", "-o", LOGS / f"{seed}.redig"], check=True)


def reports(number: int) -> list[dict[str, object]]:
    command, environment = [str(PROGRAM), "replay", str(LOGS), "--checks=none", "--json"], {"REDIG_MUTANT": str(number)}
    output = subprocess.run(command, env=environment, capture_output=True, check=False).stdout
    return [json.loads(line, parse_float=str) for line in output.splitlines()]


def changed_fields(number: int, unchanged: list[dict[str, object]]) -> Counter[str]:
    """For each field of the JSON report, the logs in which a mutant changes it."""
    pairs = zip_longest(unchanged, reports(number), fillvalue=dict[str, object]())
    return Counter(field for right, own in pairs for field in right if right[field] != own.get(field))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="shuffles the mutants")
    parser.add_argument("--skip", type=int, default=0, help="passes over so many of those")
    parser.add_argument("--count", type=int, default=250, help="and takes so many, of which some will not compile")
    parser.add_argument("--runs", type=int, default=400, help="logs in each campaign")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    mutants = list_mutants()
    random.Random(args.seed).shuffle(mutants)
    sample = mutants[args.skip : args.skip + args.count]

    WORK.mkdir(parents=True, exist_ok=True)
    viable = build(sample)
    write_logs()
    unchanged = reports(0)
    started = os.times().children_user
    if campaign(0, args.runs, 24 * 3600) != "survived":
        raise SystemExit("the campaign fails with no mutant")
    patience = 5 * math.ceil(os.times().children_user - started)
    tally: Counter[str] = Counter()
    with ThreadPoolExecutor(args.jobs) as pool, (WORK / "results.jsonl").open("w") as results:
        outcomes = pool.map(lambda mutant: campaign(mutant.number, args.runs, patience), viable)
        for mutant, outcome in zip(viable, outcomes, strict=True):
            changed = changed_fields(mutant.number, unchanged) if outcome == "survived" else Counter()
            tally["survived, and changes a result" if changed else outcome] += 1
            result = {"number": mutant.number, "name": mutant.name, "outcome": outcome, "changed": changed}
            print(json.dumps(result), file=results, flush=True)
    print(f"{len(viable)} of {len(sample)} compile: {dict(tally)}")


if __name__ == "__main__":
    main()
