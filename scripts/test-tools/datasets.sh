# The detector metrics are checked against scikit-learn.
python_packages scikit-learn scikit-learn==1.7.2
# One test runs a real audit of a dataset's instances.
apt_packages git bubblewrap make
clang_sanitizers
