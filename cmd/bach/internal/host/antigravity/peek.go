package antigravity

import (
	"bufio"
	"bytes"
	"cmp"
	"iter"
	"os"
	"slices"

	"github.com/tidwall/gjson"
)

// recentBytes is the end of a transcript that has its latest steps.
const recentBytes = 256 << 10

// open returns nil for anything but a regular file, as a FIFO or a device could block a hook.
func open(path string) (*os.File, int64) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0
	}
	file, _ := os.Open(path) // nil on an error, which callers treat as an empty file
	return file, info.Size()
}

// readEnd returns up to that many of a file's last bytes.
func readEnd(path string, most int64) []byte {
	file, size := open(path)
	if file == nil {
		return nil
	}
	defer file.Close()
	end := make([]byte, min(size, most))
	n, _ := file.ReadAt(end, size-int64(len(end))) // what was read will do
	return end[:n]
}

// firstSteps yields the steps at the start of a transcript.
func firstSteps(path string) iter.Seq[step] {
	const rows, longest = 200, 4 << 20
	return func(yield func(step) bool) {
		file, _ := open(path)
		if file == nil {
			return
		}
		defer file.Close()
		lines := bufio.NewScanner(file)
		lines.Buffer(nil, longest)
		for n := 0; n < rows && lines.Scan(); n++ {
			if gjson.ValidBytes(lines.Bytes()) && !yield(stepOf(gjson.ParseBytes(lines.Bytes()))) {
				return
			}
		}
	}
}

// A position is where a transcript says that its conversation stands.
type position struct {
	steps int    // how many it has written
	time  string // of the last one
	// latest is the last prompt, response or error. Its kind is empty if there is none.
	latest step
}

func positionOf(transcript string) (p position) {
	for _, line := range slices.Backward(bytes.Split(readEnd(transcript, recentBytes), []byte("\n"))) {
		if !gjson.ValidBytes(line) {
			continue
		}
		s := stepOf(gjson.ParseBytes(line))
		p.steps, p.time = max(p.steps, s.index+1), cmp.Or(p.time, s.created)
		if request, _ := s.request(); request != "" || s.kind == modelResponse || s.kind == errorMessage {
			p.latest = s
			break
		}
	}
	return p
}
