package cli

const refDetail = "REF is an ID, an exact name, 8 or more digits of a hash, or latest; name:42 forces a name."

var snapshotCommands = []command{
	{
		name: "snapshot create", summary: "Save where the work stands, with a checkpoint of the files",
		aliases: "save new add", guesses: "commit",
		detail: "A snapshot has the sessions, tasks and notes, and names the files in use. Their\n" +
			"contents travel with it only if you say --with-changes.",
		example: `bach snapshot create "Before the rewrite" --notes "Tests pass"`, grammar: of[snapshotCreate],
		bare: true,
	},
	{
		name: "snapshot list", summary: "List snapshots, newest first", aliases: "ls log", guesses: "history",
		isDefault: true,
		detail:    "A star marks the one that was last saved or loaded here.",
		example:   "bach snapshot list --since 3d --grep parser", grammar: of[snapshotList], bare: true,
	},
	{
		name: "snapshot show", summary: "Draw a snapshot as a tree", guesses: "cat view info", detail: refDetail,
		example: "bach snapshot show 12", grammar: of[snapshotShow], bare: true,
	},
	{
		name: "snapshot load", summary: "Restore a snapshot, undoably", aliases: "restore", guesses: "checkout merge",
		detail:  "Unsaved changes are saved first. Your project's files are never touched.\n" + refDetail,
		example: `bach snapshot load "Before the rewrite"`, grammar: of[snapshotLoad], bare: true,
	},
	{
		name: "snapshot apply", summary: "Put a snapshot's uncommitted edits into this work tree",
		detail:  "It merges them with yours, all or nothing, and stages nothing.\n" + refDetail,
		example: "bach snapshot apply", grammar: of[snapshotApply],
	},
	{
		name: "snapshot diff", summary: "Compare a snapshot with another or with the live state",
		guesses: "compare", detail: refDetail,
		example: "bach snapshot diff 11 12", grammar: of[snapshotDiff],
	},
	{
		name: "snapshot delete", summary: "Move snapshots to the trash", aliases: "rm remove", detail: refDetail,
		example: "bach snapshot delete 3 4", grammar: of[snapshotDelete],
	},
	{
		name: "snapshot undelete", summary: "Bring a snapshot back from the trash", detail: refDetail,
		example: "bach snapshot undelete 3", grammar: of[snapshotUndelete],
	},
	{
		name: "snapshot trash", summary: "List or empty the trash",
		example: "bach snapshot trash --empty --dry-run", grammar: of[snapshotTrash],
	},
	{
		name: "snapshot prune", summary: "Move old auto snapshots to the trash", guesses: "gc clean",
		detail: "Manual snapshots, the latest one and the one that the live state came from stay.\n" +
			"With both flags, a snapshot goes only if neither keeps it.",
		example: "bach snapshot prune --keep-last 50 --older-than 30d", grammar: of[snapshotPrune],
	},
	{
		name: "snapshot import", summary: "Import snapshots from the Python BACH, or edited ones",
		detail: "FILE is BACH's SQLite database, or rows of its session_snapshots table as a JSON\n" +
			"array, one object or JSON Lines. Importing twice adds nothing.",
		example: "bach snapshot import bach.db", grammar: of[snapshotImport],
	},
}
