//go:build !linux && !darwin

package process

// look sees no process here, so a turn that has not ended counts as cut off.
func look(int) (info, bool) { return info{}, false }
