name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    # Ubuntu has Chromium and Firefox only as snaps, and restricts the user namespaces that the
    # lab's tests need. A privileged Debian container has neither problem.
    container:
      image: python:3.11-bookworm
      options: --privileged --init --shm-size 1g
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
