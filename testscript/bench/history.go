package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// history measures the everyday commands, and the bulk ones, at each length.
func (b bench) history(lengths []int) {
	projects := b.bulk(lengths)
	plain := b.repository("git")
	gitLog := &operation{name: "git log -20", calls: []call{git(plain, "log", "-20")}}
	gitCommit := &operation{name: "git add + commit", setUp: func() { edit(plain) }, calls: commit(plain)}
	flushing := b.repository("git-fsync")
	b.run(git(flushing, "config", "core.fsync", "all"))
	gitDurable := &operation{name: "the same with `core.fsync=all`", setUp: func() { edit(flushing) }, calls: commit(flushing)}

	// Saving comes last, as it lengthens the histories.
	var reads, changes, saves [][]*operation
	for i, dir := range projects {
		b.work(dir)
		hook := b.hook(dir, "PostToolUse", fmt.Sprintf(`"tool_name":"Write","tool_input":{"file_path":"main.go","content":%q},"tool_response":{"type":"update"}`, sentence(500)))
		shell := b.hook(dir, "PreToolUse", `"tool_name":"Bash","tool_input":{"command":"git checkout ."}`)
		start := b.hookOf("next", dir, "SessionStart", `"source":"startup"`)
		one := func(name string, setUp func(), args ...string) *operation {
			return &operation{name: name, setUp: setUp, calls: []call{b.call(dir, args...)}}
		}
		reads = append(reads, []*operation{
			one("`bach version`, which reads no file", nil, "version"), one("`bach` alone", nil),
			one("`snapshot list`", nil, "snapshot", "list"), one("`snapshot show`", nil, "snapshot", "show"),
			one("`show` of the oldest ID", nil, "snapshot", "show", "1"), one("`show` of the oldest name", nil, "snapshot", "show", "checkpoint 1"),
		})
		// Another snapshot is loaded first, so that the timed load has all to do.
		loadOther := func() { b.run(b.call(dir, "snapshot", "load", strconv.Itoa(lengths[i]-1))) }
		changes = append(changes, []*operation{one("`snapshot load`", loadOther, "snapshot", "load")})
		saves = append(saves, []*operation{
			{name: "`hook` after an edit", setUp: func() { edit(dir) }, calls: []call{hook}},
			{name: "`hook` before a shell command", setUp: func() { edit(dir) }, calls: []call{shell}},
			one("`snapshot create`", nil, "snapshot", "create"),
			{name: "a session's start, with a full briefing", calls: []call{start}},
		})
	}
	titles := []string{"Operation", fmt.Sprint("At ", lengths[0]), "Against git"}
	for _, n := range lengths[1:] {
		titles = append(titles, fmt.Sprint("At ", n))
	}
	header(append(titles, "Peak memory")...)
	b.compare(reads, gitLog)
	b.compare(changes, gitCommit)
	b.compare(saves, gitCommit, gitDurable)
	b.diskUse(projects[0])
}

// compare prints a row for each operation, given one list of them for each length.
func (b bench) compare(byLength [][]*operation, baselines ...*operation) {
	for _, baseline := range baselines {
		baseline.times = nil
	}
	all := slices.Clone(baselines)
	for i := range byLength[0] {
		for _, operations := range byLength {
			all = append(all, operations[i])
		}
	}
	b.alternate(all)
	for _, baseline := range baselines {
		row(append([]string{"*" + baseline.name + "*", baseline.ms()}, make([]string, len(byLength)+1)...)...)
	}
	for i, first := range byLength[0] {
		var ratios []string
		for _, baseline := range baselines {
			ratios = append(ratios, first.against(baseline))
		}
		cells := []string{first.name, first.ms(), strings.Join(ratios, "; ")}
		for _, operations := range byLength[1:] {
			cells = append(cells, operations[i].against(first))
		}
		longest := byLength[len(byLength)-1][i]
		if longest.setUp != nil {
			longest.setUp()
		}
		_, mib := b.measure(longest.calls[0])
		row(append(cells, fmt.Sprintf("%.1f MiB", mib))...)
	}
}

// bulk makes a project of each length by import, and times the work on all of it.
func (b bench) bulk(lengths []int) (projects []string) {
	header("Snapshots", "`import`", "`check`", "First `sync`", "Index rebuild", "`delete` of one")
	for _, n := range lengths {
		dir, rows := b.repository(fmt.Sprint("history", n)), filepath.Join(b.dir, "rows.jsonl")
		writeRows(rows, n)
		cells := []string{strconv.Itoa(n)}
		time := func(args ...string) {
			elapsed, mib := b.measure(b.call(dir, args...))
			cells = append(cells, fmt.Sprintf("%.2f s, %.0f MiB", elapsed.Seconds(), mib))
		}
		time("snapshot", "import", rows)
		time("check")
		time("sync", dir+"-stick")
		check(os.Remove(filepath.Join(dir, ".bach", "snapshots", "index.json")))
		time("snapshot", "list")
		time("snapshot", "delete", strconv.Itoa(n))
		row(cells...)
		projects = append(projects, dir)
	}
	b.run(call{args: []string{"sync"}}) // or the timed writes would wait for these
	return projects
}

// diskUse reports what the saves of the benchmark added to a project.
func (b bench) diskUse(dir string) {
	var files []fs.FileInfo
	check(filepath.WalkDir(filepath.Join(dir, ".bach", "snapshots", "objects"), func(_ string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			files = append(files, must(d.Info()))
		}
		return err
	}))
	object := slices.MaxFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	perRow := func(path ...string) int64 {
		return must(os.Stat(filepath.Join(dir, ".bach", filepath.Join(path...)))).Size() / int64(len(files))
	}
	fmt.Printf("\nOn disk, a snapshot takes %d bytes for its object, %d in the index and %d in `ids`.\n",
		object.Size(), perRow("snapshots", "index.json"), perRow("ids"))
}
