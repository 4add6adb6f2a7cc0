package logs

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/redact"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/storage/store"
	"bach/format/durable"
)

// Redact applies the rules to every log. Each record keeps its order.
func (d Dir) Redact(dryRun bool) (matches []store.Match, err error) {
	for _, name := range d.All() {
		for _, file := range []disk.File{d.File(name), d.Past(name)} {
			within, err := d.redact(name, file, dryRun)
			if err != nil {
				return nil, err
			}
			if len(within) > 0 {
				matches = append(matches, store.Match{File: file.Path, Within: within})
			}
		}
	}
	return matches, nil
}

func (d Dir) redact(name session.Log, file disk.File, dryRun bool) (within []string, err error) {
	if !dryRun {
		release, err := d.lock()
		if err != nil {
			return nil, err
		}
		defer release()
	}
	data, err := file.Read()
	if durable.Absent(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	silenced := slices.ContainsFunc(d.Rules, func(r redact.Rule) bool {
		return slices.ContainsFunc(r.Sessions(), func(id string) bool { return NameOf(id) == name })
	})
	lines := bytes.Split(data, []byte{'\n'})
	for i, line := range lines {
		masked, found := d.Rules.Local(line)
		if silenced {
			masked, found = silence(masked), nil
		}
		lines[i], within = masked, append(within, found...)
	}
	out := bytes.Join(lines, []byte{'\n'})
	if silenced && !bytes.Equal(out, data) {
		within = []string{"all of it"}
	}
	if len(within) == 0 || dryRun {
		return within, nil
	}
	return within, file.Write(out)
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
