package secret

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// The tests in this file measure masking on data that is not in the repository. They use only what the package
// exports, so that they run on an older revision too, and the two reports can be compared line by line.
var corpus = flag.String("corpus", "", "a folder with texts.jsonl (a JSON string on each line) and files/; "+
	"masked.jsonl, which holds the secrets, and withheld.txt are written to it")

func TestCorpusOfSessions(t *testing.T) {
	if *corpus == "" {
		t.Skip("needs -corpus")
	}
	data, err := os.ReadFile(filepath.Join(*corpus, "texts.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var report strings.Builder
	var texts, size, unstable int
	var spent time.Duration
	for line := range strings.Lines(string(data)) {
		var text string
		if err := json.Unmarshal([]byte(line), &text); err != nil {
			t.Fatalf("line %d: %v", texts+1, err)
		}
		start := time.Now()
		masked := Mask(text)
		texts, size, spent = texts+1, size+len(text), spent+time.Since(start)
		if masked == text {
			continue
		}
		if Mask(masked) != masked {
			unstable++
		}
		row, _ := json.Marshal([]any{texts, masked}) // a number and a string always encode
		fmt.Fprintf(&report, "%s\n", row)
	}
	writeReport(t, "masked.jsonl", report.String())
	t.Logf("%d texts, %d bytes, %.1f MB/s", texts, size, float64(size)/1e6/spent.Seconds())
	if unstable > 0 {
		t.Errorf("%d texts change when they are masked again", unstable)
	}
}

func TestCorpusOfFiles(t *testing.T) {
	if *corpus == "" {
		t.Skip("needs -corpus")
	}
	root := filepath.Join(*corpus, "files")
	var withheld []string
	files := 0
	err := filepath.WalkDir(root, func(path string, entry os.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		name := filepath.ToSlash(strings.TrimPrefix(path, root))
		if files++; InName(name) || InFile(data) {
			withheld = append(withheld, name+"\n")
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	writeReport(t, "withheld.txt", strings.Join(withheld, ""))
	t.Logf("%d of %d files do not travel", len(withheld), files)
}

func writeReport(t *testing.T, name, report string) {
	if err := os.WriteFile(filepath.Join(*corpus, name), []byte(report), 0o600); err != nil {
		t.Fatal(err)
	}
}
