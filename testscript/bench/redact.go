package main

import "fmt"

// redaction finds, and then takes back, a word that is in every one of 10,000 snapshots.
func (b bench) redaction() {
	dir := b.imported("redaction", 10_000)
	header("With 10,000 snapshots", "Time", "Peak memory")
	for _, command := range []string{"search", "redact"} {
		for _, c := range []struct{ holders, text string }{{"none holds", "heron-marmalade"}, {"all hold", "migration"}} {
			elapsed, mib := b.measure(b.call(dir, command, c.text))
			row("`"+command+"` for a text that "+c.holders, fmt.Sprintf("%.2f s", elapsed.Seconds()), fmt.Sprintf("%.0f MiB", mib))
		}
	}
}
