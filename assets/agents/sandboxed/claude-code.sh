# Starts Claude Code with the prompt on stdin. The sandbox confines it, so it asks for no permission.
export CLAUDE_CONFIG_DIR=/home/sandbox/.claude
# In a container it may be root, as which it skips its questions only when it is told of the sandbox.
export IS_SANDBOX=1
export CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
# The gateway serves one model, so subagents and background work use that one too.
export ANTHROPIC_DEFAULT_HAIKU_MODEL="$VULNTRIAL_MODEL" ANTHROPIC_DEFAULT_SONNET_MODEL="$VULNTRIAL_MODEL"
export ANTHROPIC_DEFAULT_OPUS_MODEL="$VULNTRIAL_MODEL" CLAUDE_CODE_SUBAGENT_MODEL="$VULNTRIAL_MODEL"
# The gateway may hold a request for a free place or a retry, and an experiment may build a project.
export API_TIMEOUT_MS="${VULNTRIAL_SECONDS}000" MCP_TOOL_TIMEOUT="${VULNTRIAL_SECONDS}000"

[ -z "$VULNTRIAL_REASONING_EFFORT" ] || set -- --effort "$VULNTRIAL_REASONING_EFFORT"

# Without alwaysLoad the model would spend a turn on finding the tools that submit.
servers='{"mcpServers": {"vulntrial": {"command": "'$VULNTRIAL_MCP_COMMAND'", "alwaysLoad": true}}}'

# A repository's own settings could change the model or run hooks, so only the empty home's are read.
exec "$VULNTRIAL_PROGRAM" --print --model "$VULNTRIAL_MODEL" "$@" \
  --dangerously-skip-permissions --no-session-persistence --setting-sources user \
  --strict-mcp-config --mcp-config "$servers" \
  --disallowed-tools WebSearch WebFetch
