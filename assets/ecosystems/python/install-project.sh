"$interpreter" -m venv --clear .venv
{{install}} {{flags}}--requirement requirements.txt
# A project that is no package, or whose optional extensions do not compile, is imported from its folder.
if ! {{install}} {{flags}}--no-build-isolation --editable {{project}}; then
  packages=$(.venv/bin/python -c 'import site; print(site.getsitepackages()[0])')
  printf '%s\n' "$PWD"/{{project}} "$PWD"/{{project}}/src >"$packages/project.pth"
fi
