name: CI

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      # tests/setup installs Debian's packages, and a newer Rust would bring new lints.
      image: rust:1.95-bookworm
      # The tests of stopped runs need orphans to be reaped.
      options: --init
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: Swatinem/rust-cache@v2
      - run: tests/run

  macos:
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: Swatinem/rust-cache@v2
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install --requirement tests/requirements.txt && npm ci --prefix tests && brew install gotestsum
      - run: cargo test --locked --lib --bins
      # The others need Linux, or runners that tests/setup takes from Debian.
      - run: |
          source tests/environment
          cargo test --locked --test cli -- gate:: go:: report:: requirements:: results:: runs:: speed::cache speed::jobs speed::shards \
            --skip real_runners --skip requirements::links --skip requirements::s3
      - run: tests/main-job target/debug/parity

  oldest-rust:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: |
          version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install --profile minimal "$version"
          cargo "+$version" check --locked
