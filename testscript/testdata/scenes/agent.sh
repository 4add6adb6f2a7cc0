# These functions play Claude Code, by calling its hooks as the session $session.
export GIT_AUTHOR_NAME=you GIT_AUTHOR_EMAIL=you@example.invalid GIT_COMMITTER_NAME=you GIT_COMMITTER_EMAIL=you@example.invalid
session=7f3a91c2

hook() { printf '{"session_id":"%s","cwd":"%s","hook_event_name":"%s",%s}' $session "$PWD" "$1" "$2" | bach hook claude; }
prompt() { hook UserPromptSubmit "\"prompt\":\"$1\""; }
reply() { hook Stop "\"last_assistant_message\":\"$1\""; }
limit() { hook StopFailure '"error":"rate_limit"'; }
append() {
	echo "$2" >>"$1"
	hook PostToolUse "\"tool_name\":\"Edit\",\"tool_input\":{\"file_path\":\"$1\"}"
}
run() {
	hook PreToolUse "\"tool_name\":\"Bash\",\"tool_input\":{\"command\":\"$1\"}"
	$1
}
project() {
	git init -q -b main
	echo 'package parser' >parser.go
	git add . && git commit -qm Start
	bach init
}
