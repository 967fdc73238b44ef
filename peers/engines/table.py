"""The engines in this folder: what each needs, how it starts, and what campaigns find in it."""

from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Finding:
    """`bugs/` has its log, its script and any report under its name. It is looked past by arguments, or else by waivers."""

    name: str
    arguments: tuple[str, ...] = ()
    waivers: tuple[str, ...] = ()
    # For one that is slow to replay, or rare: the checks that show it, and the flags of a campaign that finds it.
    checks: str = "all"
    campaign: tuple[str, ...] = ()
    # A race does not show in every replay.
    replays: int = 1


@dataclass(frozen=True)
class Engine:
    """Its commands are for `sh`, in its own folder. In `script`, `{}` is a finding's name."""

    name: str
    command: str
    script: str = ""
    packages: tuple[str, ...] = ()
    build: str = "true"
    flags: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()

    @property
    def folder(self) -> Path:
        return HERE / self.name


def fixed(*names: str) -> tuple[Finding, ...]:
    """For an adapter that applies the fix of each finding that it is given the name of."""
    return tuple(Finding(name, (name,)) for name in names)


# Debian's npm 9 cannot override a dependency that comes from git, as two of noa's do.
NPM = "test -f node_modules/.package-lock.json || npx --yes npm@10 ci --loglevel=error"
ON_WGPU = "build --quiet --locked --target-dir target --features"
BULLET = "c++ -std=c++17 -O1 -isystem /usr/include/bullet {} -lBulletCollision -lLinearMath -o dist/{}"

ENGINES = {
    engine.name: engine
    for engine in [
        Engine(
            "noa",
            "node dist/adapter.js",
            "node dist/bugs/{}.js",
            packages=("npm",),
            build=f"({NPM}) && node build.js",
            findings=(
                *fixed("tick-with-no-chunks", "load-after-unload-lost", "border-face-stale"),
                *fixed("empty-chunk-not-meshed", "target-beside-block"),
                Finding("indices-wrap", ("indices-wrap",), checks="faces", campaign=("--profile=caps", "--only=write")),
            ),
        ),
        Engine(
            "luanti",
            "python3 -B adapter.py",
            "python3 -B server.py bugs/{}.lua",
            packages=("minetest-server", "gcc"),
            build="cc -shared -fPIC short_sleep.c -o dist/short_sleep.so",
            flags=("--timeout=60",),
            findings=(
                Finding(
                    "v6-erases-light", ("without=v6",), checks="freshness", campaign=("--only=block,fill,write,load",)
                ),
                Finding("ray-from-half", ("ray-from-half=true",), checks="picking"),
                Finding(
                    "mapgen-undoes-edits",
                    ("mapgen-undoes-edits=true",),
                    checks="field,generation",
                    campaign=("--profile=streaming", "--only=block,fill,load,frame,settle"),
                    replays=30,
                ),
                Finding(
                    "caves-carve-neighbours",
                    ("mg_flags=light,nocaves,nodungeons", "mgv6_spflags=notrees,nomudflow"),
                    checks="generation",
                ),
            ),
        ),
        Engine(
            "bevy",
            "../on-wgpu/target/debug/bevy",
            "../on-wgpu/target/debug/{}",
            # Bevy needs Rust 1.97.1. Beside an older stable, a nightly of 1.97 builds it too.
            build=f"cd ../on-wgpu && (cargo {ON_WGPU} bevy || cargo +nightly {ON_WGPU} bevy --ignore-rust-version)",
            findings=(
                Finding(
                    "close-stops-spawning",
                    ("close-stops-spawning",),
                    checks="streaming",
                    campaign=("--profile=streaming", "--only=view,camera,settle"),
                ),
            ),
        ),
        Engine(
            "scikit-image",
            "dist/bin/python adapter.py",
            "dist/bin/python bugs/{}.py",
            packages=("python3-venv",),
            build="test -d dist/lib/*/site-packages/skimage || (python3 -m venv dist && dist/bin/pip install -q scikit-image==0.26.0)",
            findings=fixed("zero-sample-hole"),
        ),
        Engine(
            "openvdb",
            # Each grid takes megabytes, which malloc would give back to the system after every call.
            "env MALLOC_TRIM_THRESHOLD_=268435456 MALLOC_MMAP_THRESHOLD_=33554432 /usr/bin/python3 adapter.py",
            packages=("python3-openvdb", "python3-numpy"),
        ),
        Engine(
            "bullet",
            "dist/adapter",
            BULLET.format("bugs/{}.cpp", "script") + " && dist/script",
            packages=("libbullet-dev", "nlohmann-json3-dev", "g++"),
            build="test dist/adapter -nt adapter.cpp || " + BULLET.format("adapter.cpp", "adapter"),
            findings=(Finding("ray-in-face", waivers=("culling.ray-along-face",)),),
        ),
        Engine(
            "gizmo",
            "../on-wgpu/target/debug/gizmo",
            "../on-wgpu/target/debug/{}",
            build=f"cd ../on-wgpu && cargo {ON_WGPU} gizmo",
            findings=fixed("empty-box-stays", "nan-box-hides-others"),
        ),
        Engine("three-mesh-bvh", "node adapter.js", packages=("npm",), build=NPM),
    ]
}
