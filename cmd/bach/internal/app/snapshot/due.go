package snapshot

import (
	"bach/cmd/bach/internal/app/files"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// A SaveCause is a moment at which bach may save.
type SaveCause struct {
	Trigger format.Trigger
	Asked   bool // a person has asked for a snapshot
	Edits   files.Carrying
	// For the trigger OnLoad, Load is what the load is about to change, and Merges whether it is a merge.
	Load   session.Diff
	Merges bool
}

// Due reports whether the cause calls for a snapshot. Nothing else decides that.
func (o SaveCause) Due(t *txn.Tx) bool {
	switch {
	case o.Asked:
		return true
	case o.Trigger == format.OnLoad: // a merge that changes nothing loses nothing, however much is unsaved
		return o.Load.Reopens() || t.Unsaved() && !(o.Merges && o.Load.Empty())
	case o.Trigger == format.OnShutdown && t.State.Chosen: // so that the user's choice travels
		return true
	}
	return t.Unsaved() || files.Unsaved(t, o.Edits)
}

// Recover saves what earlier sessions have left unsaved, on behalf of x if that is not nil. It
// returns nil if there was nothing.
func Recover(t *txn.Tx, x *session.Session) (*format.Row, error) {
	if !(SaveCause{Trigger: format.OnRecovery}).Due(t) || t.Project.DryRun() {
		return nil, nil
	}
	if x == nil {
		x = t.Act()
	}
	return AutoSave(t, format.OnRecovery, x, "")
}

// SaveOwed saves the snapshot that an event has called for. If the index is locked, the save stays pending.
func SaveOwed(t *txn.Tx) (err error) {
	owed := t.State.SaveOwed
	if owed == nil {
		return nil
	}
	cause := SaveCause{Trigger: owed.Trigger, Edits: files.AutoCarrying(t.Project)}
	if x := t.State.Session(owed.Session); x != nil && cause.Due(t) {
		_, err = AutoSave(t, owed.Trigger, x, "")
	}
	if !project.IsBusy(err) {
		t.State.DropOwedSave()
	}
	return err
}
