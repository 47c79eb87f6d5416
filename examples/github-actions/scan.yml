name: Places to review

on: pull_request

permissions:
  contents: read
  security-events: write

jobs:
  scan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # --since needs the merge base
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Scan the changed files
        env:
          # Set this repository variable to where vulntrial comes from: a git URL or a packed file.
          VULNTRIAL: ${{ vars.VULNTRIAL_PACKAGE }}
          BASE: origin/${{ github.base_ref }}
        # To make findings fail the check, add: --baseline .vulntrial-baseline.json --fail-on-findings
        run: npx --yes --package "${VULNTRIAL:?}" vulntrial scan . --since "$BASE" --format sarif --out vulntrial.sarif
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('vulntrial.sarif') != '' }}
        with:
          sarif_file: vulntrial.sarif
