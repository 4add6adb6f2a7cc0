package main

import "fmt"

// redaction takes back a word that is in every one of 10,000 snapshots.
func (b bench) redaction() {
	dir := b.imported("redaction", 10_000)
	header("With 10,000 snapshots", "Time", "Peak memory")
	for _, c := range []struct{ name, text string }{{"`redact` of a text that none holds", "heron-marmalade"}, {"`redact` of a text that all hold", "migration"}} {
		elapsed, mib := b.measure(b.call(dir, "redact", c.text))
		row(c.name, fmt.Sprintf("%.2f s", elapsed.Seconds()), fmt.Sprintf("%.0f MiB", mib))
	}
}
