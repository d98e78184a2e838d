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
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        script: [run, oldest, from-git]
        python: ["3.14"]
        include:
          - { script: test, python: "3.15" }
    env:
      TELM_CI_PYTHON: ${{ matrix.python }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0  # pip clones this clone
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: .ci/${{ matrix.script }}
