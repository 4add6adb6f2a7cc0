package process

import (
	"fmt"

	"golang.org/x/sys/unix"
)

func look(pid int) (info, bool) {
	const zombie = 5
	k, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || k.Proc.P_stat == zombie {
		return info{}, false
	}
	return info{int(k.Eproc.Ppid), unix.ByteSliceToString(k.Proc.P_comm[:]), fmt.Sprint(k.Proc.P_starttime.Sec)}, true
}
