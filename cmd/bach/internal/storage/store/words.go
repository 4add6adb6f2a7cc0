package store

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// The user's words in a finished piece seldom change, and would be most of every snapshot.
// So each session's are stored as a part, which a read puts back.

const (
	leastWords = 1 << 10  // bytes that are worth a blob, and that each counts as at least
	wordsRoom  = 16 << 20 // bytes in all of a snapshot's blobs of words
)

// splitWords returns the pieces with the words of the finished ones moved to blobs.
func splitWords(pieces []format.Piece) (_ []format.Piece, blobs []blob, err error) {
	room := wordsRoom
	pieces = slices.Clone(pieces)
	for i, p := range pieces {
		said, stored := slices.Clone(p.Said), slices.Clip(p.SaidIn)
		for _, part := range partsOfWords(p) {
			data, err := format.Marshal(part)
			if err != nil || room <= 0 {
				return pieces, blobs, err
			}
			b := blob{format.Sum(data), data}
			blobs, room = append(blobs, b), room-max(len(data), leastWords)
			said = slices.DeleteFunc(said, func(w format.Words) bool { return w.SessionID == part.SessionID })
			stored = append(stored, format.StoredWords{SessionID: part.SessionID, Blob: b.hash})
			pieces[i].Said, pieces[i].SaidIn = said, stored
		}
	}
	return pieces, blobs, nil
}

// partsOfWords returns a part for each session that has said enough in a piece, if that is finished.
func partsOfWords(p format.Piece) (parts []format.Part) {
	if !p.Done() {
		return nil
	}
	place, size := map[string]int{}, map[string]int{}
	for _, w := range p.Said {
		if _, known := place[w.SessionID]; !known {
			place[w.SessionID], parts = len(parts), append(parts, format.Part{SessionID: w.SessionID})
		}
		part := &parts[place[w.SessionID]]
		part.Entries, size[w.SessionID] = append(part.Entries, w.Entry), size[w.SessionID]+trail.Size(w.Entry)
	}
	return slices.DeleteFunc(parts, func(part format.Part) bool { return size[part.SessionID] < leastWords })
}

// InlineWords returns the pieces with the words of their blobs, as far as those can be read.
func (f Folder) InlineWords(pieces []format.Piece) []format.Piece {
	if !slices.ContainsFunc(pieces, hasStoredWords) {
		return pieces
	}
	room := wordsRoom
	pieces = slices.Clone(pieces)
	for i, p := range pieces {
		if !hasStoredWords(p) {
			continue
		}
		said, unread := slices.Clone(p.Said), []format.StoredWords(nil)
		for _, stored := range p.SaidIn {
			if room <= 0 {
				unread = append(unread, stored)
				continue
			}
			part, size, err := f.Part(stored.Blob)
			if room -= max(size, leastWords); err != nil {
				unread = append(unread, stored)
				continue
			}
			for _, e := range part.Entries {
				said = append(said, format.Words{SessionID: part.SessionID, Entry: e})
			}
		}
		slices.SortStableFunc(said, func(a, b format.Words) int { return cmp.Compare(a.At, b.At) })
		pieces[i].Said, pieces[i].SaidIn = said, unread
	}
	return pieces
}

func hasStoredWords(p format.Piece) bool { return len(p.SaidIn) > 0 }
