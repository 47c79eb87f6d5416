# The locate terminal runs these programs inside bubblewrap.
apt_packages git bubblewrap ripgrep tree file
