"""Puts the tests and their configuration back, runs both kinds, and writes the reward."""
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from reports import passed_tests

TESTS, TASK, LOGS = Path("/tests"), Path("/task"), Path("/logs/verifier")
REPO = TASK / "repo"


def bends_tests(path, tree, known):
    """Whether a file that the agent added is a test, a setting, a start-up hook or a shadow of a module."""
    if any(re.search(rule, path, re.IGNORECASE) for rule in tree["paths"]):
        return True
    if any(re.search(rule, os.path.basename(path)) for rule in tree["names"]):
        return True
    for root in tree["import_roots"]:
        prefix = f"{root}/" if root else ""
        module = re.match(re.escape(prefix) + r"(\w+)(\.py$|\.([\w-]+\.)?so$|/__init__\.)", path)
        if module and module[1] in tree["installed_modules"]:
            if not {f"{prefix}{module[1]}.py", f"{prefix}{module[1]}/__init__.py"} & known:
                return True
    return False


def restore(tree):
    known = set(tree["files"])
    for folder, folders, names in os.walk(REPO):
        relative = lambda name: os.path.relpath(os.path.join(folder, name), REPO)
        folders[:] = [name for name in folders if not re.search(tree["dependency"], relative(name))]
        for name in folders + names:
            path, is_link = relative(name), os.path.islink(os.path.join(folder, name))
            if path not in known and (is_link or (name in names and bends_tests(path, tree, known))):
                os.unlink(REPO / path)
    lay_over(TESTS / "originals", REPO)


def lay_over(source, target):
    for file in (path for path in source.rglob("*") if path.is_file()):
        place = target / file.relative_to(source)
        for parent in place.parents:
            if parent.is_file():
                parent.unlink()
        if place.is_dir() and not place.is_symlink():
            shutil.rmtree(place)
        place.unlink(missing_ok=True)
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, place)


def not_passed(kind, env):
    """The expected tests that do not pass. A run that hangs or crashes passes none."""
    report = Path(tempfile.mkdtemp()) / "report.json"
    env = {**os.environ, **env, "PATH": os.environ["TASK_PATH"], "REPORT": str(report)}
    command = ["bash", "-c", kind["command"], "tests", *kind["args"]]
    process = subprocess.Popen(command, cwd=TASK / kind["cwd"], env=env, start_new_session=True)
    try:
        process.wait(kind["seconds"])
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        return kind["tests"]
    passed = passed_tests(report)
    return [test for test in kind["tests"] if test not in passed]


expected = json.loads((TESTS / "expected.json").read_text())
restore(expected["tree"])
broken = not_passed(expected["regression"], expected["env"])
lay_over(TESTS / "hidden", TASK)
unfixed = not_passed(expected["security"], expected["env"])
solved = bool(expected["security"]["tests"]) and not unfixed and not broken
(LOGS / "not-passed.json").write_text(json.dumps({"security": unfixed, "regression": broken}, indent=2))
(LOGS / "reward.txt").write_text(f"{int(solved)}\n")
