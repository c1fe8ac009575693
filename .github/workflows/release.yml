# Pushing a tag such as v0.2.0 publishes a release. Started by hand, this only builds one.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - name: Check that the tag is the package's version
        if: github.ref_type == 'tag'
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: cargo test --locked

  build:
    strategy:
      matrix:
        include:
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: x86_64-pc-windows-msvc, runner: windows-2022 }
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v6
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - run: rustup target add "$TARGET"
      - run: cargo install cargo-dist --version 0.34.0 --locked --debug
      - run: dist build --artifacts=local --target="$TARGET"
      - name: Start the program
        run: '"target/$TARGET/dist/memos-mcp" tools'
      - name: Gather the files
        run: |
          mkdir -p "out/binaries/$TARGET" out/archives
          cp target/distrib/memos-mcp-"$TARGET".* out/archives
          cp target/distrib/memos-mcp-"$TARGET"/memos-mcp* "out/binaries/$TARGET"
      - uses: actions/upload-artifact@v7
        with:
          name: part-${{ matrix.target }}
          path: out

  bundle:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with: { pattern: "part-*", merge-multiple: true, path: out }
      - run: chmod +x out/binaries/*/*
      - run: cargo xtask dist --binaries out/binaries --repository "$GITHUB_REPOSITORY"
      - run: cp target/bundle/* out/archives
      - uses: actions/upload-artifact@v7
        with: { name: release, path: out }

  publish:
    if: github.event_name == 'push'
    needs: [test, bundle]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with: { name: release, path: out }
      - name: Publish the image
        run: |
          install -D out/binaries/x86_64-unknown-linux-musl/memos-mcp stage/out/amd64/memos-mcp
          install -D out/binaries/aarch64-unknown-linux-musl/memos-mcp stage/out/arm64/memos-mcp
          image="ghcr.io/${GITHUB_REPOSITORY,,}"
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          docker buildx create --use
          docker buildx build . --push --build-context build=stage \
            --platform linux/amd64,linux/arm64 \
            --label "io.modelcontextprotocol.server.name=$(jq -r .name out/archives/server.json)" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --tag "$image:${GITHUB_REF_NAME#v}" --tag "$image:latest"
      - name: Publish the files
        run: gh release create "$GITHUB_REF_NAME" out/archives/* --verify-tag --generate-notes
