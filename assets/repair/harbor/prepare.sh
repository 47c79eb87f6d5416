# Builds the task's environment in the image, and removes all that could give the answer away.
set -euo pipefail
cd /task
command -v python >/dev/null || ln -s "$(command -v python3)" /usr/local/bin/python
[ ! -d repo ] || chmod -R u+w repo
bash setup.sh
find . -mindepth 1 -maxdepth 1 {{kept}} -exec rm -rf {} +
find . \( -name .git -o -name .hg -o -name .pytest_cache \) -prune -exec rm -rf {} +
find repo -name __pycache__ -prune -exec rm -rf {} +
{{removals}}
rm -rf /root/.cache /root/.npm /tmp/*
# The verifier is a Node program. It compares the repository with this copy, and grades on it.
command -v node >/dev/null || { apt-get update && apt-get install -y --no-install-recommends nodejs; }
mkdir -m 700 /opt/vulntrial
cp -a /task /opt/vulntrial/tree
id {{user}} >/dev/null 2>&1 || useradd --create-home {{user}}
chown -R {{user}} repo
