# Pushing a tag such as v0.1.0 makes a GitHub release and publishes the npm package.
# On npm, the package must name this file as its trusted publisher.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  packages:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          # Cargo cannot install from a shallow clone.
          fetch-depth: 0
      - name: The tag is the workspace's version
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: tests/install
      - uses: actions/upload-artifact@v4
        with:
          name: release-npm
          path: target/package/*.tgz
          if-no-files-found: error

  binaries:
    strategy:
      matrix:
        include:
          # A binary needs the glibc that it was built with, so Linux builds in an older container.
          - { runner: ubuntu-24.04, container: "buildpack-deps:jammy", system: linux-x86_64 }
          - { runner: ubuntu-24.04-arm, container: "buildpack-deps:jammy", system: linux-arm64 }
          - { runner: macos-15-intel, system: macos-x86_64 }
          - { runner: macos-15, system: macos-arm64 }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 45
    env:
      NAME: parity-${{ github.ref_name }}-${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: dtolnay/rust-toolchain@stable
      - run: cargo build --release --locked
      - run: tests/main-job target/release/parity
      - run: |
          mkdir "$NAME"
          cp target/release/parity LICENSE README.md "$NAME"
          tar -czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: release-${{ matrix.system }}
          path: ${{ env.NAME }}.tar.gz
          if-no-files-found: error

  github:
    needs: [ci, packages, binaries]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: release-*
          merge-multiple: true
      - run: sha256sum -- *.tar.gz *.tgz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}

  # Last, because a version on npm cannot be replaced.
  npm:
    needs: github
    runs-on: ubuntu-24.04
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release-npm
      # Trusted publishing needs npm 11.5.1 or later, which comes with this Node.
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      # npm refuses a package that does not name the repository from which it is published.
      - run: |
          tar -xzf ./*.tgz
          cd package
          npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git" repository.directory=npm
          npm publish --ignore-scripts
