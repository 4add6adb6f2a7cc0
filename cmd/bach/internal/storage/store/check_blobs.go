package store

import (
	"maps"
	"slices"
	"sync"

	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// checkBlobs returns a finding for each blob that is damaged, or that a snapshot lacks.
// lacks[i] holds the blobs that rows[i] lacks, and n has read all others that the rows need.
func (s *Store) checkBlobs(rows []format.Row, lacks [][]format.Hash, n *needs) (findings []Finding) {
	needers := map[format.Hash][]format.Row{}
	for i, hashes := range lacks {
		for _, h := range hashes {
			needers[h] = append(needers[h], rows[i])
		}
	}
	suspects := slices.AppendSeq(slices.DeleteFunc(listBlobs(s.Folder), n.has), maps.Keys(needers))
	slices.SortFunc(suspects, format.Hash.Compare)
	for _, h := range suspects {
		_, _, err := s.blobs.Get(h)
		if err == nil {
			continue
		}
		f := Classify(s.blobs.File(h), err)
		f.blob = h
		if rows := needers[h]; len(rows) > 0 {
			f.ID, f.Hash = rows[0].ID, rows[0].Hash
			f.Detail += "; these snapshots are incomplete without that blob: " + idList(rows)
		}
		findings = append(findings, f)
	}
	if len(findings) > 0 && s.writable() == nil {
		s.stamp.Complete = 0
		s.writeStamp()
	}
	return findings
}

// restoreBlobs restores the findings' blobs from the backup or the live files, along with any
// earlier parts of the same trails that are lost too.
func (s *Store) restoreBlobs(findings []Finding, live func() format.Summary) error {
	logged := sync.OnceValue(func() map[format.Hash][]byte {
		all := map[format.Hash][]byte{}
		held := live()
		_, words, _ := splitWords(held.Work) // what cannot be encoded was never stored
		for _, b := range words {
			all[b.hash] = b.data
		}
		for _, x := range held.Sessions {
			for _, over := range []bool{false, true} {
				_, parts, _ := trail.Cut(x, over) // likewise
				for _, part := range parts {
					all[part.Hash] = part.Data
				}
			}
		}
		return all
	})
	var found []blob
	n := needsOf(s.withBackup()...)
	get := n.get
	n.get = func(h format.Hash) ([]byte, error) {
		data, err := get(h)
		if err != nil && logged()[h] != nil {
			data, err = logged()[h], nil
		}
		if err == nil && !s.blobIntact(h) {
			found = append(found, blob{h, data})
		}
		return data, err
	}
	for _, f := range findings {
		if !f.blob.IsZero() {
			_, data, _ := s.objects.Get(f.Hash) // f.Hash is zero if no snapshot needs the blob
			n.add(data)
		}
	}
	_, err := s.putBlobs(found, s.opts)
	return err
}
