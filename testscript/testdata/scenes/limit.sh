# A recorded session of Claude Code, which ends at a usage limit. bach has never run here.
git init -q -b main
mkdir -p ~/.claude/projects/demo
sed "s|/home/dev/demo|$PWD|g" "$testdata/hosts/claude-trail/transcript.jsonl" >~/.claude/projects/demo/s.jsonl
