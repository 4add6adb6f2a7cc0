package testscript

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"bach/format"
)

func TestConcurrentWritersLoseNothing(t *testing.T) {
	const writers, changes = 32, 20
	d := newDir(t)
	stop := make(chan struct{})
	var reader, group sync.WaitGroup
	reader.Go(func() {
		for {
			select {
			case <-stop:
				return
			default:
				ask[[]format.Row](d, "snapshot", "list")
			}
		}
	})
	for w := range writers {
		group.Go(func() {
			for c := range changes {
				verb := [][]string{{"task", "add"}, {"memory", "write"}, {"snapshot", "create"}, {"snapshot", "create"}}[c%4]
				d.bach(append(verb, fmt.Sprint(w, "-", c))...)
			}
		})
	}
	group.Wait()
	close(stop)
	reader.Wait()

	ids, texts := map[string]bool{}, map[string]bool{}
	for _, task := range ask[[]format.Task](d, "task", "list") {
		ids[fmt.Sprint("task", task.ID)], texts[task.Title] = true, true
	}
	for _, note := range ask[[]format.Note](d, "memory", "read") {
		ids[fmt.Sprint("note", note.ID)], texts[note.Content] = true, true
	}
	for _, row := range ask[[]format.Row](d, "snapshot", "list", "--all") {
		ids[fmt.Sprint("snapshot", row.ID)], texts[row.Name] = true, true
	}
	if len(ids) != writers*changes || len(texts) != writers*changes {
		t.Errorf("%d distinct IDs and %d changes, want %d of each", len(ids), len(texts), writers*changes)
	}
	d.bach("check")
}

func TestKilledSavesLoseNothing(t *testing.T) {
	const kills = 300
	d := newDir(t)
	d.bach("task", "add", "survivor")
	random := rand.New(rand.NewPCG(1, 1))
	// The window follows the machine's speed, so that kills land all over a save.
	window := 20 * time.Millisecond
	var acknowledged []string
	for killed, n := 0, 0; killed < kills; n++ {
		name := fmt.Sprint("save ", n)
		cmd := d.command("snapshot", "create", name)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(window/4 + time.Duration(random.Int64N(int64(window))))
		reached := cmd.Process.Kill() == nil
		switch err := cmd.Wait(); {
		case err == nil:
			acknowledged, window = append(acknowledged, name), window*90/100
		case cmd.ProcessState.Exited() && (runtime.GOOS != "windows" || !reached): // there a kill looks like an exit
			t.Fatalf("%s failed by itself: %v", name, err)
		default:
			killed, window = killed+1, window*103/100
		}
	}
	rows := ask[[]format.Row](d, "snapshot", "list", "--all")
	for _, name := range acknowledged {
		if !slices.ContainsFunc(rows, func(row format.Row) bool { return row.Name == name }) {
			t.Errorf("%s was acknowledged and is gone", name)
		}
	}
	t.Logf("%d acknowledged; %d were killed after their object was in place", len(acknowledged), len(rows)-len(acknowledged))
	if tasks := ask[[]format.Task](d, "task", "list"); len(tasks) != 1 {
		t.Errorf("tasks = %v", tasks)
	}
	if arrivals := ask[struct {
		Arrivals []format.Row `json:"arrivals"`
	}](d, "status").Arrivals; len(arrivals) > 0 {
		t.Errorf("%d of this folder's own snapshots count as arrivals", len(arrivals))
	}
	d.bach("check")
}
