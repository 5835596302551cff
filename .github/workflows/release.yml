name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu on offer, so that the binary also runs on Raspberry Pi OS's C library.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: ./dev package
      - run: target/release/demitasse demo
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: target/package/*

  publish:
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: target/package
          merge-multiple: true
      - run: python3 packaging/package.py registry "$GITHUB_REPOSITORY" "$GITHUB_REF_NAME" > target/package/server.json
      - run: gh release create "$GITHUB_REF_NAME" --draft --notes-file CHANGELOG.md target/package/*
        env:
          GH_TOKEN: ${{ github.token }}
