"""Line and branch coverage of the audited files, written as it happens so that it outlasts a kill.

Records, one JSON array a line:
  ["code", file, name, first line, lines that have code]
  ["step", file, first line of the code, from, to, count]    line 0 is outside the function
"""
import atexit
import dis
import json
import os
import sys
import threading


def start(folder, files):
    counts = {}
    described = set()
    real_paths = {}
    log = os.open(os.path.join(folder, "python.%d" % os.getpid()), os.O_WRONLY | os.O_CREAT | os.O_APPEND)

    def write(*record):
        os.write(log, (json.dumps(record) + "\n").encode())

    def count(step):
        counts[step] = total = counts.get(step, 0) + 1
        if total & (total - 1) == 0:
            write("step", *step, total)

    def on_call(frame, _event, _argument):
        code = frame.f_code
        if code.co_filename not in real_paths:
            real_paths[code.co_filename] = os.path.realpath(code.co_filename)
        path = real_paths[code.co_filename]
        if path not in files:
            return None
        # A module also begins on line 1, and loading it is no call of a function that stands there.
        first_line = 0 if code.co_name == "<module>" else code.co_firstlineno
        if (path, code) not in described:
            described.add((path, code))
            lines = sorted({line for _, line in dis.findlinestarts(code) if line})
            write("code", path, code.co_name, first_line, lines)
        previous = 0

        def on_step(frame, event, _argument):
            nonlocal previous
            if event in ("line", "return"):
                line = frame.f_lineno if event == "line" else 0
                count((path, first_line, previous, line))
                previous = line
            return on_step

        return on_step

    atexit.register(lambda: [write("step", *step, total) for step, total in list(counts.items())])
    threading.settrace(on_call)
    sys.settrace(on_call)


if os.environ.get("VULNTRIAL_TRACE_FILES"):
    start(os.environ["VULNTRIAL_REPORTS"], set(os.environ["VULNTRIAL_TRACE_FILES"].split("\n")))
