# One image for a fleet's coordinator and its workers. Build it from the root of a checkout:
#   docker build -f deploy/Dockerfile -t vulntrial .
# BASE is any Debian-based image with Node 20.19 or later and npm.
ARG BASE=node:24-trixie-slim

FROM ${BASE} AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build \
 && npm prune --omit=dev --ignore-scripts \
 && mkdir /opt/vulntrial \
 && tar -xzf "$(npm pack --ignore-scripts --silent | tail -n 1)" -C /opt/vulntrial --strip-components=1 \
 && mv node_modules /opt/vulntrial/

FROM ${BASE}
# What repair and audit build with. Set it to nothing for a fleet that only locates.
ARG TOOLCHAINS="autoconf automake build-essential clang cmake golang-go libclang-rt-dev libtool llvm pkg-config python3-dev valgrind"
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      bubblewrap ca-certificates file gawk git patch python3 python3-pip python3-venv ripgrep tini tree ${TOOLCHAINS} \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/vulntrial /opt/vulntrial
RUN ln -s /opt/vulntrial/dist/cli/main.js /usr/local/bin/vulntrial \
 && install -d -o 1000 -g 1000 /cache /store /work

USER 1000:1000
ENV HOME=/tmp VULNTRIAL_CACHE=/cache VULNTRIAL_SANDBOX=bubblewrap
WORKDIR /work
# Node reaps no orphans, and a sandbox that was killed leaves some.
ENTRYPOINT ["tini", "--", "vulntrial"]
CMD ["worker"]
