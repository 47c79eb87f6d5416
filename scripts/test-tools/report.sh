# Reports are opened in a real browser, and the Lasso is checked against scikit-learn.
apt_packages chromium fonts-liberation
python_packages scikit-learn scikit-learn==1.7.2
