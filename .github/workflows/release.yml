# Pushing a tag such as v0.1.0 makes a GitHub release and publishes the npm package.
# It needs the secret NPM_TOKEN.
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
          # A binary needs the glibc that it was built with, so Linux is the oldest on offer.
          - { runner: ubuntu-22.04, system: linux-x86_64 }
          - { runner: ubuntu-22.04-arm, system: linux-arm64 }
          - { runner: macos-15-intel, system: macos-x86_64 }
          - { runner: macos-15, system: macos-arm64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    env:
      NAME: parity-${{ github.ref_name }}-${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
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
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release-npm
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          npm publish ./*.tgz
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
