package store

import (
	"slices"

	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// The user's words in a finished piece seldom change, and would be most of every snapshot.
// So they are stored as parts, which a read puts back.

const (
	leastWords = 1 << 10  // bytes that are worth a blob, and that each counts as at least
	wordsRoom  = 16 << 20 // bytes in all of a snapshot's blobs of words
)

// splitWords returns the pieces with each long run of a session's words in a finished one moved to a blob.
func splitWords(pieces []format.Piece) (_ []format.Piece, blobs []blob, err error) {
	room := wordsRoom
	pieces = slices.Clone(pieces)
	for i, p := range pieces {
		if !p.Done() {
			continue
		}
		pieces[i].Said = nil
		for rest := p.Said; len(rest) > 0; {
			part, size := format.Part{SessionID: rest[0].SessionID}, 0
			for _, w := range rest {
				if w.SessionID != part.SessionID || isStored(w) {
					break
				}
				part.Entries, size = append(part.Entries, w.Entry), size+trail.Size(w.Entry)
			}
			run := rest[:max(1, len(part.Entries))]
			if rest = rest[len(run):]; size >= leastWords && room > 0 {
				data, err := format.Marshal(part)
				if err != nil {
					return nil, nil, err
				}
				b := blob{format.Sum(data), data}
				room -= max(len(data), leastWords)
				run, blobs = []format.Words{{SessionID: part.SessionID, Blob: b.hash}}, append(blobs, b)
			}
			pieces[i].Said = append(pieces[i].Said, run...)
		}
	}
	return pieces, blobs, nil
}

// inlineWords undoes splitWords, as far as the blobs can be read.
func (f Folder) inlineWords(pieces []format.Piece) {
	room := wordsRoom
	for i, p := range pieces {
		if !hasStoredWords(p) {
			continue
		}
		pieces[i].Said = nil
		for _, w := range p.Said {
			run := []format.Words{w}
			if isStored(w) && room > 0 {
				part, size, err := f.Part(w.Blob)
				if room -= max(size, leastWords); err == nil {
					run = wordsIn(part)
				}
			}
			pieces[i].Said = append(pieces[i].Said, run...)
		}
	}
}

func wordsIn(part format.Part) (said []format.Words) {
	for _, e := range part.Entries {
		said = append(said, format.Words{SessionID: part.SessionID, Entry: e})
	}
	return said
}

func isStored(w format.Words) bool { return !w.Blob.IsZero() }

func hasStoredWords(p format.Piece) bool { return slices.ContainsFunc(p.Said, isStored) }
