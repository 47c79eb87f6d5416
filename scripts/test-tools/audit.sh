# The audit builds and runs small C, C++, Python and JavaScript histories under every oracle.
apt_packages git bubblewrap g++ make cmake meson ccache autoconf automake valgrind python3
[ "$suite" != slow ] || apt_packages bison flex
clang_sanitizers
