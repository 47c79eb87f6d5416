# Cargo reads this folder before the user's settings, so set-up and the tests build from the same copies.
mkdir -p /task/.cargo
cargo vendor --respect-source-config --versioned-dirs /task/.crates/vendor >/tmp/sources.toml
cat /tmp/sources.toml - >/task/.cargo/config.toml <<SETTINGS

[build]
target-dir = "/task/.crates/target"
rustflags = ["--cap-lints", "warn"]
incremental = false

[profile.dev]
debug = false
SETTINGS
# Import libraries for Windows are most of the bytes, and no build here reads them.
rm -rf /task/.crates/vendor/windows_*/lib /task/.crates/vendor/winapi-*-gnu-*/lib
cargo test --quiet --offline --tests --no-run
