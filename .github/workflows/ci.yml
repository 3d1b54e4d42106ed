name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # The formatter's and the linters' findings differ between versions, so these are Debian 12's.
    container: debian:12
    timeout-minutes: 30
    steps:
      - name: Install Git, so that the checkout is a repository
        run: apt-get -qq update && apt-get -qq install --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - name: Trust the checkout, which the runner's user owns
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
