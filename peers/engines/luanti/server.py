"""Starts Luanti's server on a world in a given folder, bound to loopback."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAM = shutil.which("minetestserver", path=f"{os.defpath}:/usr/games") or "minetestserver"
WORLD = {
    "gameid": "redig",
    "backend": "sqlite3",
    "auth_backend": "sqlite3",
    "player_backend": "dummy",
    "mod_storage_backend": "dummy",
}
SETTINGS = {
    "bind_address": "127.0.0.1",
    "ipv6_server": False,
    "server_announce": False,
    "debug_log_level": "",
    "max_forceloaded_blocks": 1 << 20,
    "emergequeue_limit_total": 1 << 19,
    "dedicated_server_step": 1,
    # The adapter lowers this while it waits for blocks to unload.
    "server_unload_unused_data_timeout": 1e9,
    "server_map_save_interval": 0,
    "sqlite_synchronous": 0,
    "active_block_mgmt_interval": 0,
}


def free_port() -> int:
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def as_text(settings: Mapping[str, object]) -> str:
    return "".join(f"{key} = {value}\n" for key, value in settings.items())


def start(folder: Path, mods: Sequence[Path], settings: Mapping[str, object]) -> subprocess.Popen[bytes]:
    world = folder / "world"
    if not world.exists():
        for mod in [HERE / "game/mods/nodes", *mods]:
            shutil.copytree(mod, world / "game/mods" / mod.name)
        (world / "game/game.conf").write_text("title = redig\n")
        (world / "world.mt").write_text(as_text(WORLD))
    (folder / "server.conf").write_text(as_text({**SETTINGS, "port": free_port(), **settings}))
    command = [PROGRAM, "--world", str(world), "--config", str(folder / "server.conf"), "--logfile", ""]
    environment = {**os.environ, "HOME": str(folder), "LD_PRELOAD": str(HERE / "dist/short_sleep.so")}
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)


def run_script(folder: Path, script: Path, mods: Sequence[Path] = ()) -> tuple[str, int]:
    """Runs a Lua file as a mod in a new world. Gives what it prints, and the server's exit status."""
    mod = folder / "script"
    mod.mkdir()
    (mod / "mod.conf").write_text("name = script\ndepends = nodes\n")
    shutil.copy(script, mod / "init.lua")
    server = start(folder, [mod, *mods], {"fixed_map_seed": 1, "mg_name": "v7"})
    try:
        return server.communicate(timeout=120)[0].decode(), server.returncode
    finally:
        server.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="redig-luanti-") as temporary:
        output, status = run_script(Path(temporary), Path(sys.argv[1]))
    print(output, end="")
    sys.exit(status)
