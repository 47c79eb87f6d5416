"""Prints the folders on Python's path, and the top-level modules that come from outside the tree."""
import json
import pkgutil
import sys

tree = sys.argv[1]
inside = [path for path in sys.path if (path + "/").startswith(tree + "/") and "site-packages" not in path]
outside = [path for path in sys.path if path not in inside]
modules = {module.name for module in pkgutil.iter_modules(outside)} | set(sys.builtin_module_names)
print(json.dumps({"roots": [path[len(tree) + 1 :] for path in inside], "modules": sorted(modules)}))
