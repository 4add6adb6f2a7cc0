// Bench times the built bach binary and git in alternation, and prints the tables
// of docs/performance.md. Run it from the repository's root:
//
//	go run ./testscript/bench
//
// It needs git, jq, and GNU time for peak memory.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

func main() {
	log.SetFlags(0)
	rounds := flag.Int("rounds", 100, "times that each quick operation is run")
	sizes := flag.String("sizes", "100,10000,100000", "lengths of history; the first is the baseline")
	parts := flag.String("parts", "history,growth,arrival,checkpoints,turn,pieces,tree,transcripts,following,step,"+
		"redaction,leaving,apply,remote,month,resuming,machine,crowd", "what to measure")
	binary := flag.String("bach", "", "a binary to time; by default a static build of this checkout")
	keep := flag.Bool("keep", false, "keep the scratch directory, for profiling")
	flag.Parse()

	dir := must(os.MkdirTemp("", "bach-bench-"))
	if *keep {
		log.Print("scratch directory: ", dir)
	} else {
		defer os.RemoveAll(dir)
	}
	b := bench{dir: dir, bach: filepath.Join(dir, "bach"), rounds: *rounds}
	if *binary != "" {
		b.bach = must(filepath.Abs(*binary))
	} else {
		build := exec.Command("go", "build", "-o", b.bach, "./cmd/bach")
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		check(build.Run())
	}
	for part := range strings.SplitSeq(*parts, ",") {
		switch part {
		case "history":
			var lengths []int
			for size := range strings.SplitSeq(*sizes, ",") {
				lengths = append(lengths, must(strconv.Atoi(size)))
			}
			b.history(lengths)
		case "growth":
			b.growth()
		case "arrival":
			b.arrival()
		case "checkpoints":
			b.checkpoints()
		case "turn":
			b.turn()
		case "pieces":
			b.pieces()
		case "tree":
			b.largeTree()
		case "transcripts":
			b.transcripts()
		case "following":
			b.following()
		case "step":
			b.step()
		case "month":
			b.month()
		case "redaction":
			b.redaction()
		case "apply":
			b.apply()
		case "leaving":
			b.leaving()
		case "remote":
			b.remote()
		case "resuming":
			b.resuming()
		case "machine":
			b.machine()
		case "crowd":
			b.crowd()
		default:
			log.Panicf("unknown part %q", part)
		}
	}
}

// check panics rather than exits, so that the scratch directory is removed.
func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func header(titles ...string) {
	fmt.Println()
	row(titles...)
	fmt.Println(strings.Repeat("|---", len(titles)) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
