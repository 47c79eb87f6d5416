# The detector metrics are checked against scikit-learn.
python_packages scikit-learn scikit-learn==1.7.2
