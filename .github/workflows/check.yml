name: Check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: debian:12
      # Tests kill processes, and something must reap their children.
      options: --init
    steps:
      # Without git, the checkout would be an archive.
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git python3
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: corpus
          key: corpus-${{ hashFiles('utils/corpus*') }}
      - run: utils/get-corpus
      # As .ci/run does. With a corpus named, a test that is skipped fails.
      - run: utils/check --all
        env:
          CRIMP_CORPUS: corpus

  actionlint:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: docker://rhysd/actionlint:1.7.12
