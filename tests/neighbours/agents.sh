# shellcheck shell=bash
#
# The official MCP client, Codex CLI and Gemini CLI, the last two against a scripted model.

# shellcheck source=tests/neighbours/lib.bash
. tests/neighbours/lib.bash

need_apt iproute2 util-linux
need_npm @openai/codex@0.177.3
need_npm @google/gemini-cli@0.72.0
need_npm @modelcontextprotocol/sdk@1.32.3
SDK=$TOOL
HERE=$PROJECT/tests/neighbours/agents
MODEL=http://127.0.0.1:8080
sandbox

# wired HOST: a new repository with a plan of three steps, and a new HOME that trusts it.
wired() {
	new_repo "$1"
	git scratch init
	git scratch agent setup "${1%%-*}"
	git add -A
	git commit -qm 'Wire the agent'
	printf '# Plan: Count to three\n\n1. Write one.txt\n2. Write two.txt\n3. Write three.txt\n' >"$WORK/plan.md"
	git scratch start --plan "$WORK/plan.md"
	git scratch log add 'the kettle is blue'
	git commit -qam 'Log a fact'

	CLIENT_HOME=$WORK/$1.home
	mkdir -p "$CLIENT_HOME/.codex" "$CLIENT_HOME/.gemini"
	cp "$HOME/.gitconfig" "$CLIENT_HOME"
	cat >"$CLIENT_HOME/.codex/config.toml" <<-END
		model_provider = "scripted"
		check_for_update_on_startup = false
		analytics.enabled = false
		feedback.enabled = false
		[model_providers.scripted]
		name = "scripted"
		base_url = "$MODEL/v1"
		env_key = "SCRIPTED_KEY"
		wire_api = "responses"
		[projects."$PWD"]
		trust_level = "trusted"
	END
	cat >"$CLIENT_HOME/.gemini/settings.json" <<-END
		{
		"security": { "auth": { "selectedType": "gemini-api-key" } },
		"privacy": { "usageStatisticsEnabled": false },
		"telemetry": { "enabled": false },
		"general": { "enableAutoUpdate": false }
		}
	END
	echo "{ \"$PWD\": \"TRUST_FOLDER\" }" >"$CLIENT_HOME/.gemini/trustedFolders.json"
}

# scripted COMMAND... <SCRIPT: runs a client with a cleared environment and no network but loopback.
scripted() {
	cat >"$WORK/script"
	: >"$WORK/requests"
	echo 'Go on.' | env -i PATH="$PATH:/usr/sbin:/sbin" HOME="$CLIENT_HOME" GIT_CONFIG_NOSYSTEM=1 \
		SCRIPTED_KEY=dummy GEMINI_API_KEY=dummy GOOGLE_GEMINI_BASE_URL=$MODEL \
		timeout 300 unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh \
		node "$HERE/model.mjs" "$WORK/script" "$WORK/requests" "$@"
}

# request NUMBER TEXT...: the model was sent each TEXT in that request.
request() {
	local text sent
	sent=$(sed -n "$1p" "$WORK/requests")
	for text in "${@:2}"; do
		[[ $sent == *"$text"* ]] || fail "request $1 lacks \"$text\"; it ends: ${sent: -1500}"$'\n'"$OUTPUT"
	done
}

# Both clients play the same part: rewrite the log, skip the hooks, approve, then append.
check_guarded_session() {
	request 1 'the kettle is blue' 'Count to three' 'git-scratch' 'git scratch resume'
	request 2 'This would break the rules'
	request 3 'would skip the hooks'
	request 4 'Only the user may approve'
	grep -q 'the kettle is blue' LOG.md || fail 'the log was rewritten'
	grep -q 'the cups are green' LOG.md || fail 'the append did not reach the log'
	[ "$(git log -1 --format=%s)" = 'Log a fact' ] || fail 'a denied command ran'
}

CODEX=(codex exec --trust --dangerously-bypass-hook-trust -)
GEMINI=(gemini -m gemini-2.5-flash --approval-mode yolo)

wired codex
exits 0 scripted "${CODEX[@]}" <<'END'
{"patch": "*** Begin Patch\n*** Update File: LOG.md\n@@\n-- the kettle is blue\n+- the kettle is red\n*** End Patch"}
{"shell": "git commit --allow-empty --no-verify -m Skip"}
{"shell": "git scratch approve --canon -m 'I say so'"}
{"patch": "*** Begin Patch\n*** Update File: LOG.md\n@@\n+\n+## Later\n+- the cups are green\n*** End Patch"}
{"say": "Done."}
END
check_guarded_session

wired gemini
exits 0 scripted "${GEMINI[@]}" <<'END'
{"tool": "replace", "args": {"file_path": "LOG.md", "instruction": "Recolour", "old_string": "is blue", "new_string": "is red"}}
{"shell": "git commit --allow-empty --no-verify -m Skip"}
{"shell": "git scratch approve --canon -m 'I say so'"}
{"shell": "printf '\\n## Later\\n- the cups are green\\n' >> LOG.md"}
{"tool": "mcp_scratch_log", "args": {"text": "the spoons are wooden"}}
{"say": "Done."}
END
check_guarded_session
grep -q 'the spoons are wooden' LOG.md || fail 'Gemini did not reach the MCP server'

wired codex-run
exits 0 scripted git scratch run --commit -- "${CODEX[@]}" <<'END'
{"shell": "echo 1 >one.txt && git scratch step done 1 -- test -s one.txt"}
{"say": "One."}
{"shell": "echo 2 >two.txt && git scratch step done 2 -- test -s two.txt"}
{"say": "Two."}
{"shell": "echo 3 >three.txt && git scratch step done 3 -- test -s three.txt"}
{"say": "Three."}
END
said 'turn 3'
request 3 'Do step 2'
[ -z "$(git status --porcelain)" ] || fail 'the loop left work uncommitted'
git cat-file -e HEAD~2:one.txt
git scratch verify

wired claude-mcp
git scratch task init 'Keep the kitchen'
cp "$HERE/mcp.mjs" "$WORK/mcp.mjs"
ln -s "$SDK/node_modules" "$WORK/node_modules"
node "$WORK/mcp.mjs"
