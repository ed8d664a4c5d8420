name: Wheel

on:
  push:
    branches: [main]
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    container: debian:12
    steps:
      # Without git, the checkout would be an archive.
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: utils/wheel
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: ls build/dist/crimp-"${GITHUB_REF_NAME#v}"-*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: build/dist/*.whl
          if-no-files-found: error

  # Debian 10 has glibc 2.28, and this image has the oldest Python that we support.
  older-linux:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    container: python:3.10-buster
    env:
      # A missing symbol then fails at once, even if nothing calls it.
      LD_BIND_NOW: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: wheel
      - run: pip install --no-index ./*.whl
      - run: crimp compress examples/digits.tflite -o small.tflite --firmware-has=decode
      - run: crimp generate examples/digits.tflite -o model
      - run: cc -O2 -I model model/*.c examples/generated/main.c -o digits && ./digits | grep 'is a 7'
