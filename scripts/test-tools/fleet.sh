# The fleet's tests start their own Redis and SeaweedFS, and fill a small tmpfs made with unshare.
apt_packages redis-server util-linux mount bubblewrap ripgrep git
slow_suite_program weed seaweedfs
# One joins network namespaces of its own, with Valkey over TLS.
[ "$suite" != slow ] || apt_packages iproute2 openssl
slow_suite_program valkey-server valkey-server
