#!/usr/bin/env bash
# repo/ holds the vulnerable revision that meta.json names.
set -euo pipefail
# Without a history or a release's metadata, setuptools-scm has no version to find.
[ -f repo/PKG-INFO ] || export SETUPTOOLS_SCM_PRETEND_VERSION=0.0.0
python3 -m venv --clear .venv
.venv/bin/python -m pip install --quiet --requirement requirements.txt
.venv/bin/python -m pip install --quiet --no-build-isolation --editable repo
