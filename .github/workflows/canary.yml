# Tries each CLI's newest release every night, and fails if that has broken something new.
name: Canary

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  canary:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        provider: [claude, codex, gemini, opencode, pi]
    steps:
      - uses: actions/checkout@v4
      - uses: ./ # in your own repository, name this one: OWNER/ptyscope@main
        with:
          name: canary-${{ matrix.provider }}
          command: canary --provider ${{ matrix.provider }}
