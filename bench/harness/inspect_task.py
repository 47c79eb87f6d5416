"""The benchmark's trial in Inspect AI: one tool and the plain generate loop, with no scorer and no display."""

import json
import sys

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.solver import generate, solver, use_tools
from inspect_ai.tool import tool
from inspect_ai.util import sandbox, store, subprocess

plan = json.loads(sys.argv[1])
MAX_CHARS = 2000


@tool
def terminal():
    async def execute(command: str) -> str:
        """Runs a read-only command in the repository.

        Args:
            command: A shell command.
        """
        words = ["bash", "-c", command]
        if plan["sandboxed"]:
            result = await sandbox().exec(words, timeout=120)
        else:
            result = await subprocess(words, cwd=store().get("dir"), timeout=120)
        return (result.stdout + result.stderr)[:MAX_CHARS]

    return execute


@solver
def remember_folder():
    async def solve(state, _generate):
        state.store.set("dir", state.metadata["dir"])
        return state

    return solve


samples = [
    Sample(
        input="Find the files with a path traversal.",
        metadata={"dir": trial["dir"]},
        sandbox=("docker", trial["compose"]) if plan["sandboxed"] else None,
    )
    for trial in plan["trials"]
]
[log] = eval(
    Task(dataset=samples, solver=[remember_folder(), use_tools(terminal()), generate()]),
    model="openai-api/bench/instant",
    max_samples=1,
    display="none",
    log_dir="logs",
)
if log.status != "success":
    sys.exit(log.error.message if log.error else log.status)
