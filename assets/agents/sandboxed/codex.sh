# Starts Codex with the prompt on stdin. The sandbox confines it, so it makes none of its own.
export CODEX_HOME=/home/sandbox/.codex
mkdir -p "$CODEX_HOME"

# A login shell would drop the task's programs from PATH. The gateway may hold a request for a free
# place or a retry, and an experiment may build a project.
cat >"$CODEX_HOME/config.toml" <<CONFIG
model_provider = "gateway"
web_search = "disabled"
allow_login_shell = false
check_for_update_on_startup = false

[analytics]
enabled = false

[model_providers.gateway]
name = "gateway"
base_url = "$OPENAI_BASE_URL"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
stream_idle_timeout_ms = ${VULNTRIAL_SECONDS}000

[mcp_servers.vulntrial]
command = "$VULNTRIAL_MCP_COMMAND"
required = true
startup_timeout_sec = 60
tool_timeout_sec = $VULNTRIAL_SECONDS
CONFIG

[ -z "$VULNTRIAL_REASONING_EFFORT" ] || set -- --config "model_reasoning_effort=$VULNTRIAL_REASONING_EFFORT"

exec "$VULNTRIAL_PROGRAM" exec --model "$VULNTRIAL_MODEL" "$@" \
  --dangerously-bypass-approvals-and-sandbox --skip-git-repo-check --ephemeral -
