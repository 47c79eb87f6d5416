# The slow suite builds a tiny kernel from Debian's source, and boots it under software emulation.
[ "$suite" != slow ] || apt_packages linux-source qemu-system-x86 flex bison bc cpio libelf-dev xz-utils
