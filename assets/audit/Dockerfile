# Replays this package: docker build -t replay . && docker run --rm --network none replay
# The base names a release and the date of its build. PACKAGES may be empty for a base that has the tools.
ARG BASE=docker.io/library/debian:trixie-20250811-slim
FROM ${BASE}
ARG PACKAGES="autoconf automake build-essential clang cmake golang-go libclang-rt-dev libtool llvm meson nodejs pkg-config python3 python3-pytest valgrind"
RUN if [ -n "$PACKAGES" ]; then \
      apt-get update && apt-get install -y --no-install-recommends $PACKAGES && rm -rf /var/lib/apt/lists/*; \
    fi
COPY . /evidence
ENV IN_SANDBOX=1
CMD ["sh", "/evidence/replay.sh"]
