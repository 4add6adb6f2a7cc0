package logs

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/redact"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/store"
)

// Redact applies the rules to every log. Each record keeps its order.
func (d Dir) Redact(dryRun bool) (places []store.Place, err error) {
	for _, name := range d.All() {
		for _, path := range []string{d.Path(name), d.PastPath(name)} {
			within, err := d.redact(name, path, dryRun)
			if err != nil {
				return nil, err
			}
			if len(within) > 0 {
				places = append(places, store.Place{File: path, Within: within})
			}
		}
	}
	return places, nil
}

func (d Dir) redact(name session.Log, path string, dryRun bool) (within []string, err error) {
	if !dryRun {
		release, err := d.lock()
		if err != nil {
			return nil, err
		}
		defer release()
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	silenced := slices.ContainsFunc(d.Rules, func(r redact.Rule) bool { return r.Session != "" && NameOf(r.Session) == name })
	lines := bytes.Split(data, []byte{'\n'})
	for i, line := range lines {
		masked, places := d.Rules.Local(line)
		if silenced {
			masked, places = silence(masked), nil
		}
		lines[i], within = masked, append(within, places...)
	}
	out := bytes.Join(lines, []byte{'\n'})
	if silenced && !bytes.Equal(out, data) {
		within = []string{"all of it"}
	}
	if len(within) == 0 || dryRun {
		return within, nil
	}
	return within, d.Disk.WriteFile(path, out)
}

// silence returns what stays of a record: nothing, if it is torn.
func silence(line []byte) []byte {
	var e session.Event
	if json.Unmarshal(line, &e) != nil {
		return nil
	}
	e.Silence()
	line, _ = json.Marshal(e) // it has just been decoded
	return line
}
