#!/bin/sh
# How the folder beside this file was made, with the binary of the commit that added it. It is never regenerated.
#
#	unshare -Urmu sh make.sh BINARY OUTPUT
#
# Each folder is all of /home/dev/demo, with "dot-" for the dot that begins a name, so that git neither obeys
# nor skips anything here. The keys in week/home protect nothing but this fixture.
set -eu
if [ -z "${MAKING-}" ]; then
	exec env -i MAKING=1 PATH=/home/dev/bin:/usr/bin:/bin HOME=/home/dev/demo/home TZ=UTC GIT_CONFIG_NOSYSTEM=1 \
		GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid GIT_TEMPLATE_DIR= \
		GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid \
		sh "$0" "$(realpath "$1")" "$(realpath "$2")"
fi
[ "$(awk '{ print $3 }' /proc/self/uid_map)" = 1 ] || { echo "run this under unshare -Urmu" >&2; exit 1; }
output=$2 demo=/home/dev/demo
umask 077
mount -t tmpfs none /home
install -D "$1" /home/dev/bin/bach

on() { hostname "$1"; cd "$demo/$1"; }

hook() {
	jq -nc --arg event "$1" --arg text "$2" --arg cwd "$PWD" --arg session "$session" \
		"{session_id: \$session, hook_event_name: \$event, cwd: \$cwd} + $3" | bach hook claude >/dev/null
}
prompt() { hook UserPromptSubmit "$1" '{prompt: $text}'; }
reply() { hook Stop "$1" '{last_assistant_message: $text}'; }
agent() { hook PreToolUse "$1" '{tool_name: "Bash", tool_input: {command: $text}}'; sh -ec "$1"; }
edit() {
	sed -i "$2" "$1"
	hook PostToolUse "$PWD/$1" '{tool_name: "Edit", tool_input: {file_path: $text}}'
}

# begin makes an origin with one commit, and the named clones of it.
begin() {
	cd /
	rm -rf $demo /home/dev/seed
	mkdir -p $HOME
	git init -q --bare -b main $demo/origin
	git init -q -b main /home/dev/seed
	cd /home/dev/seed
	seq 9 >list
	echo old >doomed
	git add .
	git commit -qm Start
	git push -q $demo/origin main
	for clone; do git clone -q $demo/origin "$demo/$clone"; done
}

# freeze NAME FOLDER... keeps those folders.
freeze() {
	to=$output/$1
	shift
	mkdir "$to"
	(cd $demo && cp -r "$@" "$to")
	find "$to" -type d -empty -delete
	find "$to" -depth -name '.*' -execdir sh -c 'mv "$1" "dot-${1#./.}"' sh {} \;
}

# A feature is stashed for a fix, which is merged. Back on the feature, .env is lost and a usage limit is hit.
begin laptop
on laptop
bach init
bach key new
echo .env >>.git/info/exclude
echo PORT=1 >.env
session=feature
git switch -qc feature
prompt 'Rework the list, and keep it sorted'
edit list 's/^1$/first/'
reply 'Reworked.'
prompt 'First fix the doomed file, on a branch of its own'
agent 'git stash -q; git switch -qc fix main'
edit doomed s/old/fixed/
agent 'git commit -qam Fix; git switch -q main; git merge -q fix'
reply 'Fixed.'
hook SessionEnd '' '{}'
session=later
git switch -q feature
git stash pop -q
hook SessionStart '' '{source: "startup"}'
prompt 'Change the last line too'
edit list 's/^9$/last/'
agent 'rm .env'
jq -nc --arg cwd "$PWD" '{type: "user", message: {content: "Change the last line too"}},
	{type: "assistant", message: {content: [{type: "tool_use", id: "g", name: "Grep", input: {pattern: "last"}}]}},
	{type: "user", message: {content: [{type: "tool_result", tool_use_id: "g", content: "list"}]}}
	| . + {sessionId: "later", cwd: $cwd, timestamp: (now | todate)}' >/home/dev/later.jsonl
hook StopFailure /home/dev/later.jsonl '{error: "rate_limit", transcript_path: $text}'
bach sync --remote origin --with-changes
bach handoff -o $demo/work.tar.zst
bach work --all
rm $HOME/.local/state/bach/projects
freeze week laptop origin home work.tar.zst
