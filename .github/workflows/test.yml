name: Test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os == 'Linux'
        uses: actions/setup-node@v4
        with:
          node-version: "^24.16.0"
      - if: runner.os == 'Linux'
        # The real hosts run in namespaces, which Ubuntu keeps from ordinary users.
        run: |
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          bash .ci/run
      - if: runner.os != 'Linux'
        run: |
          python -m pip install --constraint constraints.txt --editable ".[dev]"
          python -m pytest -q -n auto --dist loadfile
