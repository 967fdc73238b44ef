# One campaign, with a new seed each night, in shards. The `findings` artifact has a shrunk log for each kind of failure.
name: nightly campaign

on:
  schedule:
    - cron: "23 2 * * *"
  workflow_dispatch:
    inputs:
      seconds:
        description: How long each shard runs
        default: "3600"

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        include:
          - { profile: swarm, shard: 1/4 }
          - { profile: swarm, shard: 2/4 }
          - { profile: swarm, shard: 3/4 }
          - { profile: swarm, shard: 4/4 }
          - { profile: play, shard: 1/1 }
          - { profile: borders, shard: 1/1 }
          - { profile: extremes, shard: 1/1 }
          - { profile: backlog, shard: 1/1 }
          - { profile: hex, shard: 1/1 }
          - { profile: blocks, shard: 1/1 }
          - { profile: streaming, shard: 1/1 }
          - { profile: caps, shard: 1/1 }
    env:
      CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS: "true"
      PROFILE: ${{ matrix.profile }}
      SHARD: ${{ matrix.shard }}
      TIME: ${{ inputs.seconds || '3600' }}
    steps:
      - uses: actions/checkout@v7
      - run: cargo build --release --locked
      # Status 1 is a finding, which the merge reports once for all shards.
      - name: Fuzz
        run: |
          mkdir shard
          target/release/redig fuzz --seed "$GITHUB_RUN_ID" --profile "$PROFILE" --shard "$SHARD" --time "$TIME" \
            --keep-going --out shard --json >shard/summary.json || test $? = 1
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: shard-${{ strategy.job-index }}
          path: shard

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
      # Each row of the matrix is named, so that one which left nothing is missed.
      - run: .ci/merge-findings findings shards/shard-{0..11} >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: findings
          path: findings
