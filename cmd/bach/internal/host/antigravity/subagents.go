package antigravity

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

// A subagent is a conversation of its own, whose ID is in the result of the call that starts it.
const createdSubagent = "Created the following subagent"

var subagentID = phrase.Pattern(`"conversationId":\s*"([\w-]+)"`)

func subagentsIn(told string) (ids []string) {
	if !strings.HasPrefix(told, createdSubagent) {
		return nil
	}
	for _, m := range subagentID().FindAllStringSubmatch(told, -1) {
		ids = append(ids, m[1])
	}
	return ids
}

func jobID(c host.Call, place int) string { return fmt.Sprint(heldJob, c.ID, " ", place) }

// keepJobs holds each job of a call separately, as each subagent reports separately.
func keepJobs(f *host.Feed, c host.Call) {
	if c.Name != "invoke_subagent" {
		return
	}
	jobs := c.Input.Get("Subagents").Array()
	if len(jobs) == 0 {
		jobs = []gjson.Result{c.Input}
	}
	for i, job := range jobs {
		prompt, _, _ := strings.Cut(job.Get("Prompt").Str, "\n")
		f.Begin(host.Call{ID: jobID(c, i), Output: cmp.Or(job.Get("Role").Str, prompt)}, format.Entry{})
	}
}

func delegated(f *host.Feed, c host.Call) {
	for i, id := range subagentsIn(c.Output) {
		if job, held := f.End(jobID(c, i)); held {
			f.Note(host.Delegating(job.Output))
			f.Linger(id)
		}
	}
}

// startedBy returns the subagents that the last bytes of a transcript start.
func startedBy(transcript string, size int64) (ids []string) {
	for line := range bytes.Lines(readEnd(transcript, size)) {
		if bytes.Contains(line, []byte(createdSubagent)) {
			ids = append(ids, subagentsIn(stepOf(gjson.ParseBytes(line)).body())...)
		}
	}
	return ids
}

func subagentTranscripts(transcript string) (paths []string) {
	if conversationOf(transcript) == "" {
		return nil
	}
	for _, id := range startedBy(transcript, 4<<20) {
		paths = append(paths, transcriptIn(filepath.Join(brainOf(transcript), id)))
	}
	return paths
}

// parentOf returns the conversation that has started a subagent's, or "". At its first
// hook a subagent has no transcript, and only its parent's can tell.
func parentOf(transcript string) string {
	id := conversationOf(transcript)
	if id == "" {
		return ""
	}
	for first := range firstSteps(transcript) {
		return first.parent()
	}
	for _, dir := range host.Dirs(brainOf(transcript)) {
		other := transcriptIn(dir)
		info, err := os.Stat(other)
		if err == nil && time.Since(info.ModTime()) < time.Minute &&
			slices.Contains(startedBy(other, recentBytes), id) {
			return filepath.Base(dir)
		}
	}
	return ""
}

// rootOf returns the user's conversation that a subagent works for, or "" if it is no subagent.
func rootOf(transcript string) (id string) {
	const deepest = 8
	for range deepest {
		parent := parentOf(transcript)
		if parent == "" {
			break
		}
		id, transcript = parent, transcriptIn(filepath.Join(brainOf(transcript), parent))
	}
	return id
}
