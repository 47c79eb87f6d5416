# Both back ends, and the sanitizers and package clients that must work inside them.
apt_packages bubblewrap podman runc debootstrap debian-archive-keyring git util-linux procps \
  busybox-static ca-certificates valgrind python3 python3-venv
# Podman needs these to run for an ordinary user, but only recommends them.
[ "$(id -u)" = 0 ] || apt_packages uidmap fuse-overlayfs slirp4netns
clang_sanitizers
go_toolchain
slow_suite_program docker docker-cli

# What Podman needs on a host with hybrid cgroups, no systemd and low hard limits.
cat >"$tools/containers.conf" <<'CONF'
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]

[engine]
runtime = "runc"
CONF

# The tests' image comes from Debian's packages, so that they need no image registry.
sandbox_image=localhost/vulntrial-test:1
if ! CONTAINERS_CONF="$tools/containers.conf" podman image exists "$sandbox_image"; then
  echo "Building the Podman image $sandbox_image with debootstrap (a few minutes, once)"
  sandbox_root=$(mktemp -d)
  chmod 755 "$sandbox_root"
  as_root debootstrap --variant=minbase \
    --include=ca-certificates,file,gawk,git,python3,python3-pip,python3-venv,ripgrep,tree \
    bookworm "$sandbox_root" >/dev/null
  as_root tar -C "$sandbox_root" --exclude='./var/cache/apt/*' --exclude='./usr/share/doc/*' --exclude='./dev/*' -c . |
    CONTAINERS_CONF="$tools/containers.conf" podman import --quiet \
      --change 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' - "$sandbox_image" >/dev/null
  as_root rm -rf --one-file-system "$sandbox_root"
fi
