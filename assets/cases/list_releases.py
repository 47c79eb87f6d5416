"""Prints a package's versions as JSON, each with the time of its first upload if the index says.

It asks the indexes that pip is set to use. Usage: list_releases.py NAME
"""

import json
import sys

from pip._internal.commands import create_command

SIMPLE_JSON = "application/vnd.pypi.simple.v1+json"

(name,) = sys.argv[1:]
command = create_command("download")
options, _ = command.parse_args(["--no-input"])
uploaded = {}
with command.main_context():
    session = command.get_default_session(options)
    finder = command._build_package_finder(options=options, session=session, ignore_requires_python=True)
    candidates = finder.find_all_candidates(name)
    # Only the JSON form of an index has upload times (PEP 700).
    for url in finder.search_scope.get_index_urls_locations(name) if finder.index_urls else []:
        reply = session.get(url, headers={"Accept": SIMPLE_JSON, "Cache-Control": "max-age=0"})
        if reply.ok and reply.headers.get("Content-Type", "").startswith(SIMPLE_JSON):
            uploaded.update({file["filename"]: file.get("upload-time") for file in reply.json()["files"]})

if not candidates:
    sys.exit(f"no index that pip uses has {name}")
times = {}
for found in candidates:
    times.setdefault(str(found.version), []).append(uploaded.get(found.link.filename))
print(json.dumps({version: min(filter(None, each), default=None) for version, each in times.items()}))
