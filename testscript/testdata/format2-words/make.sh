#!/bin/sh
# How the folder beside this file was made, with the binary of the commit that added it. It is never regenerated.
#
#	unshare -Ur -u sh make.sh OUTPUT    # with bach on PATH
#
# It is one snapshot, whose finished piece has the user's words in a blob.
set -eu
output=$(realpath "$1")
HOME=$(mktemp -d)
export HOME XDG_STATE_HOME=
hostname laptop
mkdir "$HOME/demo"
cd "$HOME/demo"
bach init

hook() {
	jq -nc --arg session "$1" --arg event "$2" --arg text "$3" \
		'{session_id: $session, hook_event_name: $event, prompt: $text, last_assistant_message: $text}' | bach hook claude
}
turn() { hook "$1" UserPromptSubmit "$2"; hook "$1" Stop Done.; }

for n in 1 2 3 4 5 6 7 8; do turn lexer "Rule $n: keep the position of each token"; done
bach work done lexer
for word in token rune byte; do turn "$word" "What is a $word?"; done
bach snapshot create words
mkdir "$output/snapshots"
cp -r .bach/snapshots/objects .bach/snapshots/blobs "$output/snapshots"
