# Repair tasks are built with real pip, npm and go, and run in bubblewrap.
apt_packages git bubblewrap python3 python3-venv python3-pip
go_toolchain
