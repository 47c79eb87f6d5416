# A fleet on one host: Valkey, a shared volume as the store, and workers. See docs/fleet.md.
#   export QUEUE_PASSWORD=$(openssl rand -hex 16)
#   docker compose -f deploy/compose.yaml up --build --detach
#   docker compose -f deploy/compose.yaml run --rm coordinator \
#     locate --cases cases.jsonl --agent openai:gpt-5 --out results --queue "redis://:$QUEUE_PASSWORD@queue"
name: vulntrial

x-vulntrial: &vulntrial
  image: ${VULNTRIAL_IMAGE:-localhost/vulntrial}
  depends_on: [queue]

services:
  queue:
    image: ${QUEUE_IMAGE:-valkey/valkey:8}
    # Nothing here has to outlive a restart, but nothing may be evicted either.
    command:
      [
        --requirepass,
        "${QUEUE_PASSWORD:?choose a password for the queue}",
        --save,
        "",
        --maxmemory-policy,
        noeviction,
      ]
    restart: unless-stopped

  worker:
    <<: *vulntrial
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        BASE: ${BASE_IMAGE:-node:24-trixie-slim}
    # What the workers may do, such as --allow-setup, goes in WORKER_FLAGS.
    command: worker ${WORKER_FLAGS:-}
    environment:
      VULNTRIAL_QUEUE: redis://:${QUEUE_PASSWORD}@queue
      VULNTRIAL_STORE: /store
      # Passed on from your shell, and only to the workers.
      OPENAI_API_KEY:
      ANTHROPIC_API_KEY:
      GOOGLE_GENERATIVE_AI_API_KEY:
      AZURE_API_KEY:
      AZURE_RESOURCE_NAME:
      AWS_BEARER_TOKEN_BEDROCK:
      AWS_REGION:
      OPENROUTER_API_KEY:
      POOLSIDE_API_KEY:
      COMPATIBLE_API_KEY:
      ANTARES_API_KEY:
    volumes: [store:/store, /cache]
    # Bubblewrap makes a user namespace and mounts /proc in it, which the engine's defaults forbid.
    # The worker gets no capability for that.
    security_opt: [seccomp=unconfined, apparmor=unconfined, "${UNMASK:-systempaths=unconfined}"]
    cap_drop: [ALL]
    scale: ${WORKERS:-2}
    restart: unless-stopped

  coordinator:
    <<: *vulntrial
    profiles: [run]
    environment:
      VULNTRIAL_STORE: /store
    volumes: [store:/store, coordinator-cache:/cache, "${WORK_DIR:-${PWD}}:/work"]

volumes:
  store:
  coordinator-cache:
