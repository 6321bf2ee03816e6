name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    strategy:
      matrix:
        # The oldest images, since an executable runs on its own system and on later ones.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install Rust
        run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: scripts/package dist
      - name: Try the package
        run: |
          mkdir trial && tar -C trial -xzf dist/*.tar.gz
          test "$(trial/bin/vetogate --version)" = "vetogate ${GITHUB_REF_NAME#v}"
          trial/bin/vetogate demo --yes
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist

  draft:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release, for a person to publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          home=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
          python3 packaging/release.py dist "$home/releases/download/$GITHUB_REF_NAME" "$home"
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file CHANGELOG.md dist/*
