#!/bin/sh
# Stands for `gzip -9`, which takes seconds for each variant's image and saves nothing that matters here.
exec gzip "$@" -1
