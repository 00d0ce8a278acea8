name: Test

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 1 * *" # nothing is pinned or cached, so this tries the newest dependencies
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.x"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          check-latest: true
      - name: Run the README's test command
        shell: bash
        run: |
          command=$(grep -m1 '^python3 -m venv .*pytest' README.md | tr -d '\r')
          if [ "$RUNNER_OS" = Windows ]; then
            command=$(echo "$command" | sed 's|^python3|python|; s|\.venv/bin/|.venv/Scripts/|g')
          fi
          bash -c "$command"
