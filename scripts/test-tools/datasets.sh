# The detector metrics are checked against scikit-learn.
python_packages scikit-learn scikit-learn==1.7.2
# One test runs a real audit of a dataset's instances.
apt_packages git bubblewrap make
clang_sanitizers

# The detectors' Python package is linted and type-checked. The checker only reads its libraries' sources,
# and PyTorch's build for macOS has the same ones as that for Linux, without gigabytes of CUDA.
python_packages python-checks ruff==0.17.8 ty==1.5.0
libraries=$tools/detector-libraries
requirements=$root/assets/detectors/requirements.txt
if ! cmp -s "$requirements" "$libraries/requirements.txt"; then
  echo "Installing with pip into $libraries, for their types: $(xargs <"$requirements")"
  rm -rf "$libraries"
  "$tools/python-checks/bin/pip" install --quiet --no-deps --no-compile --only-binary :all: \
    --platform macosx_14_0_arm64 --python-version 3.11 --target "$libraries" -r "$requirements"
  cp "$requirements" "$libraries/"
fi
# Joern builds the graphs. The slow tests let the product install it, and PyTorch.
[ "$suite" != slow ] || command -v mvn >/dev/null || apt_packages maven default-jdk-headless
