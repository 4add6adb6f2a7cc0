package remote

import (
	"testing"
	"time"
)

func TestPushesWaitOnlyAfterABurst(t *testing.T) {
	var r Remote
	for n := range pushBurst {
		if wait := r.wait(); wait > 0 {
			t.Fatalf("push %d waits %v", n+1, wait)
		}
		r.countPush()
	}
	for range 100 { // typed ones, which do not wait
		if wait := r.wait(); wait <= 0 || wait > 10*time.Second {
			t.Fatalf("a push after the burst waits %v", wait)
		}
		r.countPush()
	}
}
