# The slow suite audits small Java and Rust histories. Rust's coverage needs the tools of its own LLVM.
if [ "$suite" = slow ]; then
  apt_packages default-jdk-headless maven gcc llvm
  if ! command -v cargo >/dev/null; then
    echo 'The slow tests need Rust. Install it with rustup, and put cargo on PATH.' >&2
    exit 1
  fi
  sh "$root/assets/ecosystems/cargo/llvm-tools.sh" >/dev/null ||
    apt_packages "llvm-$(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')"
fi
