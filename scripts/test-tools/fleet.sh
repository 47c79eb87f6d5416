# The fleet's tests start their own Redis and SeaweedFS, and fill a small tmpfs made with unshare.
apt_packages redis-server util-linux mount bubblewrap ripgrep git
slow_suite_program weed seaweedfs
