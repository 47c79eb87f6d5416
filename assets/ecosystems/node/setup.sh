#!/usr/bin/env bash
# repo/ holds the vulnerable revision that meta.json names. Node finds node_modules/ beside it.
set -euo pipefail
npm ci --ignore-scripts --no-audit --no-fund
