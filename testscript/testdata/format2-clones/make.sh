#!/bin/sh
# How the folders beside this file were made, with the binary of commit dde6f95. They are never regenerated:
# a later format gets a copy of this script, and folders of its own.
#
#	unshare -Urmu sh make.sh BINARY OUTPUT
#
# Each folder is all of /home/dev/demo, with "dot-" for the dot that begins a name, so that git neither obeys
# nor skips anything here. The key in remote/home protects nothing but remote/origin.
set -eu
if [ -z "${MAKING-}" ]; then
	exec env -i MAKING=1 PATH=/home/dev/bin:/usr/bin:/bin HOME=/home/dev/demo/home TZ=UTC GIT_CONFIG_NOSYSTEM=1 \
		GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid GIT_TEMPLATE_DIR= \
		GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid XDG_STATE_HOME=/home/dev/state \
		sh "$0" "$(realpath "$1")" "$(realpath "$2")"
fi
[ "$(awk '{ print $3 }' /proc/self/uid_map)" = 1 ] || { echo "run this under unshare -Urmu" >&2; exit 1; }
output=$2 demo=/home/dev/demo
umask 077
mount -t tmpfs none /home
install -D "$1" /home/dev/bin/bach

on() { hostname "$1"; cd "$demo/$1"; }

hook() {
	jq -nc --arg event "$1" --arg text "$2" --arg cwd "$PWD" --arg session "$(hostname)-${PWD##*/}" \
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
	rm -rf $demo /home/dev/state /home/dev/seed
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

# rework leaves an edit, a deletion, and new files that are executable, binary, or have CRLF and no last line end.
rework() {
	edit list 's/^1$/first/'
	agent 'rm doomed; mkdir tools; echo "echo run" >tools/run.sh; chmod +x tools/run.sh'
	agent 'printf "\000\001\377" >binary; printf "one\r\ntwo" >crlf'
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

# Three discards, of which the last is undone, and an edit after them.
begin laptop
on laptop
bach init
prompt 'Write a draft'
agent 'echo draft >draft'
reply 'Drafted.'
bach snapshot create drafted
prompt 'Rework the list'
agent 'rm draft'
rework
agent 'git reset -q --hard && git clean -qfd'
reply 'All is clean.'
prompt 'Try something else'
agent 'echo unwanted >unwanted'
agent 'rm unwanted'
reply 'Tried.'
bach undo
prompt 'Change the last line'
edit unwanted 's/unwanted/wanted/'
edit list 's/^9$/last/'
reply 'Changed.'
freeze discard laptop

# The first line has gone to the desktop, changed there, and come back.
begin laptop desktop
on laptop
sed -i '1s/.*/from the laptop/' list
bach sync $demo/folder --with-changes
on desktop
bach sync $demo/folder
bach snapshot apply
sed -i '1s/.*/from the desktop/' list
bach sync --with-changes
on laptop
bach sync
bach snapshot apply
freeze held laptop desktop folder

# The main and a linked work tree have each lost other work.
begin laptop
on laptop
bach init
git worktree add -q ../feature
prompt 'Change the middle line'
edit list 's/^5$/middle/'
agent 'git reset -q --hard'
reply 'All is clean.'
cd ../feature
prompt 'Write a draft'
agent 'echo draft >draft'
reply 'Drafted.'
bach snapshot create drafted
prompt 'Rework the list'
agent 'git add draft; git commit -qm Draft'
rework
agent 'git reset -q --hard && git clean -qfd'
reply 'All is clean.'
freeze worktree laptop feature

# The laptop syncs automatically, and has not received the desktop's last push, which has a deletion too.
begin laptop desktop
on laptop
bach init
bach key new
bach task add 'Tune the chorus'
bach snapshot create doomed
prompt 'Rework the list'
agent 'echo draft >draft; git add draft; git commit -qm "Not pushed"'
rework
reply 'Reworked.'
bach snapshot create from-the-laptop --with-changes
bach sync --remote origin --auto --with-changes
on desktop
bach sync --remote origin
bach snapshot load from-the-laptop
bach snapshot apply
sed -i '1s/.*/from the desktop/' list
bach memory write 'The walrus sings flat'
bach snapshot create from-the-desktop --with-changes
bach snapshot delete doomed
bach sync
freeze remote laptop origin home

# One piece of work, with a task, edits and a commit that origin lacks.
begin laptop
on laptop
bach init
prompt 'Rework the list'
hook PostToolUse 'Tune the chorus' \
	'{tool_name: "TodoWrite", tool_input: {todos: [{content: $text, status: "pending"}]}}'
agent 'echo draft >draft; git add draft; git commit -qm "Not pushed"'
rework
reply 'Reworked.'
bach handoff -o $demo/work.tar.zst
git rev-parse HEAD >$demo/head
freeze handoff origin work.tar.zst head

# The user has let git carry the snapshots, and committed one.
begin laptop
on laptop
bach init --git
bach task add 'Tune the chorus'
bach snapshot create committed
git add -A
git commit -qm 'Save the session'
freeze tracked laptop
