"""Downloads one release with pip's own settings, and prints the file's path.

`pip download` would run the package's setup.py on the host to read its metadata, so this asks
pip's finder and session directly. Usage: download_release.py NAME VERSION FOLDER
"""

import hashlib
import os
import sys

from pip._internal.commands import create_command
from pip._vendor.packaging.version import parse

name, version, folder = sys.argv[1:]
command = create_command("download")
options, _ = command.parse_args(["--no-input"])
with command.main_context():
    session = command.get_default_session(options)
    finder = command._build_package_finder(options=options, session=session, ignore_requires_python=True)
    links = [found.link for found in finder.find_all_candidates(name) if parse(str(found.version)) == parse(version)]
    if not links:
        sys.exit(f"no index that pip uses has {name} {version}")
    # The source distribution comes first: it has the project's own layout and tests.
    link = min(links, key=lambda link: (link.is_wheel, not link.filename.endswith(".tar.gz"), link.filename))
    reply = session.get(link.url_without_fragment, headers={"Accept-Encoding": "identity"}, stream=True)
    reply.raise_for_status()
    content = reply.raw.read()

if link.hash and hashlib.new(link.hash_name, content).hexdigest() != link.hash:
    sys.exit(f"{link.filename} does not match the hash that its index gives")
path = os.path.join(folder, os.path.basename(link.filename))
with open(path, "wb") as file:
    file.write(content)
print(path)
