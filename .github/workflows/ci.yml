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

  # The action as a user has it, on the bare runner.
  action:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: ./
        with:
          command: hunt --provider codex --scripted --install --window --trials 2

  macos:
    runs-on: macos-15
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      - run: uv run --locked pytest -m slow tests/test_portable.py
      - run: uv run --locked ptyscope doctor
      # The real sandbox-exec, which must pass its proof.
      - run: uv run --locked ptyscope hunt --provider codex --scripted --install --trials 2

  windows:
    runs-on: windows-2025
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      - run: uv run --locked pytest --noconftest -m slow tests/test_portable.py
      - run: uv run --locked ptyscope doctor
