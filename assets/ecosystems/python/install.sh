# Makes the audit's environment in $INSTALLED/venv. The project is linked to /src, so each side runs its own code.
cd "$INSTALLED" || exit
[ -f /src/PKG-INFO ] || export SETUPTOOLS_SCM_PRETEND_VERSION=0.0.0
python3 -m venv venv || { rm -rf venv; exit 1; }
# What cannot be installed may still be among the machine's packages.
trap 'sed -i "s/^include-system-site-packages = false/include-system-site-packages = true/" venv/pyvenv.cfg' EXIT
install() { venv/bin/python -m pip install --quiet --disable-pip-version-check "$@"; }
project() { install --no-build-isolation --requirement project.txt "$@"; }

# Old test runners and build back ends do not run on today's Python, so these are today's.
install --upgrade pip --requirement tools.txt || exit
# Old releases may not install on it either, and then later ones stand in.
{ [ -s locked.txt ] && project --constraint locked.txt; } ||
  { [ -s before.txt ] && project --uploaded-prior-to "$(cat before.txt)"; } ||
  project
