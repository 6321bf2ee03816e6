name: Advisories

# On a timer too, since an advisory can appear without any change here.
on:
  pull_request:
    paths: [Cargo.lock, deny.toml]
  schedule:
    - cron: "17 5 * * *"

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: cargo install --locked cargo-deny@0.19.0
      - run: cargo deny check advisories
