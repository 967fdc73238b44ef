# Each real engine, on a fresh machine: its findings are found again from nothing, and past them it passes.
name: real engines

on:
  schedule:
    - cron: "41 3 * * 0"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  engine:
    runs-on: ubuntu-latest
    # The findings are of the versions that Debian 12 has.
    container: rust:1-bookworm
    strategy:
      fail-fast: false
      matrix:
        engine: [noa, luanti, bevy, scikit-image, openvdb, bullet, gizmo, three-mesh-bvh]
    env:
      ENGINE: ${{ matrix.engine }}
    steps:
      - uses: actions/checkout@v7
      - run: python3 peers/engines/check.py --from-nothing --runs 2000 "$ENGINE"
      - if: matrix.engine == 'bevy' || matrix.engine == 'gizmo'
        run: |
          rustup component add clippy
          cargo clippy --locked --features "$ENGINE" --manifest-path peers/engines/on-wgpu/Cargo.toml -- -D warnings
