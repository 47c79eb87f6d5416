# Writes to chosen.txt the releases that the project would have had. uv does not read pip's settings.
pip=(python3 -m pip)
"${pip[@]}" --version >/dev/null 2>&1 || { python3 -m venv /tmp/pip && pip=(/tmp/pip/bin/python -m pip); }
"${pip[@]}" install --quiet --no-compile --target /tmp/installer uv
index=${PIP_INDEX_URL:-$("${pip[@]}" config get global.index-url 2>/dev/null || true)}
[ -z "$index" ] || export UV_DEFAULT_INDEX=${UV_DEFAULT_INDEX:-$index}
resolve() {
  /tmp/installer/bin/uv pip compile --quiet --python "$interpreter" --exclude-newer {{before}} \
    --cache-dir /tmp/uv-cache --no-header --no-annotate --output-file chosen.txt wanted.txt "$@"
}
# The project's own ranges may not fit together.
{ grep -q . locked.txt && resolve project.txt --constraint locked.txt; } ||
  resolve project.txt --constraint declared.txt ||
  resolve project.txt
