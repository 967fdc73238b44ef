"""The recorder's log, replayed on the reference, ends with the nodes that the server has. REDIG names the program."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import server

with tempfile.TemporaryDirectory() as folder:
    claims, status = server.run_script(Path(folder), server.HERE / "test_recorder.lua", [server.HERE / "recorder"])
    [log] = Path(folder).glob("world/redig-*.jsonl")
    ended = subprocess.run(
        [os.environ["REDIG"], "replay", "-", "--json"],
        input=log.read_text() + claims,
        capture_output=True,
        text=True,
        check=False,
    )
    report = json.loads(ended.stdout or json.dumps(ended.stderr))
    assert status == 0 and ended.returncode == 0 and report["checks"]["expect"]["runs"] == 7 * 16 * 7, str(report)[
        -2000:
    ]
    assert all(f'{{"{op}"' in log.read_text() for op in ["base", "block", "write", "frame"])
    print("ok     luanti: the recorder's log has the server's nodes")
