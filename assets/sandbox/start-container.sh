# Usage: SHELL_COPY SCRIPT [ARGUMENT...]
shell=$1
shift
# A process whose program cannot be read cannot be inspected, so no command can speak for the loop.
# An emulator for another processor cannot run such a program.
{ cp /bin/sh "$shell" && chmod 111 "$shell" && "$shell" -c :; } 2>/dev/null || shell=/bin/sh
exec "$shell" "$@"
