//go:build unix

package testscript

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"bach/format"
)

const (
	hubBranch   = "walrus-branch"
	hubUser     = "tester"
	hubPassword = "open-sesame"
)

// A hub is a bare repository with one commit, and a way to reach it.
type hub struct {
	dir
	url    string
	config []string // KEY=VALUE, for each clone's own configuration
}

func (d dir) runGit(args ...string) string {
	d.Helper()
	return strings.TrimSpace(string(d.output(d.program("git", args...))))
}

func (d dir) putFile(name, text string) string {
	d.Helper()
	path := filepath.Join(d.path, name)
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		d.Fatal(err)
	}
	return path
}

func bareHub(t *testing.T) hub {
	needProgram(t, "git")
	h, seed := hub{dir: newDir(t)}, newDir(t)
	h.url = h.path
	h.runGit("init", "-q", "--bare", "-b", hubBranch)
	seed.runGit("init", "-q", "-b", hubBranch)
	seed.putFile("oyster-notes.txt", "one\n")
	seed.runGit("add", ".")
	seed.runGit("commit", "-qm", "Start")
	seed.runGit("push", "-q", h.path, hubBranch)
	return h
}

// httpHub is served by git http-backend, to those who give the password.
func httpHub(t *testing.T) hub {
	h := bareHub(t)
	backend := &cgi.Handler{
		Path: needProgram(t, filepath.Join(h.runGit("--exec-path"), "git-http-backend")),
		Env:  append(environment(h.home), "GIT_PROJECT_ROOT="+filepath.Dir(h.path), "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER="+hubUser),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name, password, _ := r.BasicAuth(); name != hubUser || password != hubPassword {
			w.Header().Set("WWW-Authenticate", `Basic realm="hub"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	h.url = server.URL + "/" + filepath.Base(h.path)
	h.config = []string{fmt.Sprintf("credential.helper=!f() { echo username=%s; echo password=%s; }; f", hubUser, hubPassword)}
	return h
}

// sshHub is served by an sshd that knows one generated user key.
func sshHub(t *testing.T) hub {
	sshd := needProgram(t, "sshd", "/usr/sbin/sshd")
	needProgram(t, "ssh")
	needProgram(t, "ssh-keygen")
	me, err := user.Current()
	if err != nil {
		t.Skipf("ssh needs a user with a name: %v", err)
	}
	if os.Geteuid() == 0 { // root's sshd confines its unprivileged half there
		if err := os.MkdirAll("/run/sshd", 0o755); err != nil {
			t.Skipf("sshd as root needs /run/sshd: %v", err)
		}
	}
	h, keys := bareHub(t), newDir(t)
	hostKey, userKey, log := filepath.Join(keys.path, "host"), filepath.Join(keys.path, "user"), filepath.Join(keys.path, "log")
	for _, key := range []string{hostKey, userKey} {
		keys.output(keys.program("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key))
	}
	knownHosts := keys.putFile("known_hosts", "hub "+string(keys.output(keys.program("ssh-keygen", "-y", "-f", hostKey))))
	serverConfig := keys.putFile("sshd_config", fmt.Sprintf(`HostKey %q
AuthorizedKeysFile %q
AuthenticationMethods publickey
StrictModes no
PermitUserRC no
DisableForwarding yes
SetEnv %q %q GIT_CONFIG_NOSYSTEM=1
`, hostKey, userKey+".pub", "HOME="+h.home, "PATH="+os.Getenv("PATH")))
	clientConfig := keys.putFile("ssh_config", fmt.Sprintf(`IdentityFile %q
IdentitiesOnly yes
IdentityAgent none
HostKeyAlias hub
UserKnownHostsFile %q
StrictHostKeyChecking yes
BatchMode yes
`, userKey, knownHosts))

	// The test owns the port and starts an sshd for each connection, so there is no start to wait for.
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			conn, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			serving.Go(func() {
				defer conn.Close()
				socket, err := conn.File()
				if err != nil {
					t.Error(err)
					return
				}
				defer socket.Close()
				cmd := keys.program(sshd, "-i", "-f", serverConfig, "-E", log)
				cmd.Stdin, cmd.Stdout = socket, socket
				cmd.Run() // its status is not 0 even when a client leaves in good order
			})
		}
	})
	t.Cleanup(func() {
		listener.Close()
		serving.Wait()
		if t.Failed() {
			said, _ := os.ReadFile(log)
			t.Logf("sshd's log ends:\n%s", said[max(0, len(said)-1000):])
		}
	})
	h.url = fmt.Sprintf("ssh://%s@%s%s", me.Username, listener.Addr(), h.path)
	h.config = []string{fmt.Sprintf("core.sshCommand=ssh -F '%s'", clientConfig)}
	return h
}

// clone returns a project with a home of its own. It gets the key given, or a new one for "".
func (h hub) clone(key string) dir {
	h.Helper()
	d, args := newDir(h.T), []string{"clone", "-q"}
	for _, setting := range h.config {
		args = append(args, "--config", setting)
	}
	d.runGit(append(args, h.url, ".")...)
	if d.Failed() {
		d.FailNow()
	}
	d.bach("init")
	if key == "" {
		d.bach("key", "new")
		return d
	}
	cmd := d.command("key", "import")
	cmd.Stdin = strings.NewReader(key)
	d.output(cmd)
	return d
}

func (d dir) syncKey() string { return string(d.bach("key", "show")) }

func (d dir) syncOrigin(flags ...string) {
	d.Helper()
	d.bach(append([]string{"sync", "--remote", "origin"}, flags...)...)
}

// takeTurn runs the hooks of a turn that adds a line to each of some files.
func (d dir) takeTurn(session, prompt string, files ...string) {
	d.Helper()
	d.hookOf(session, "UserPromptSubmit", fmt.Sprintf(`"prompt":%q`, prompt))
	for _, name := range files {
		old, _ := os.ReadFile(filepath.Join(d.path, name))
		path := d.putFile(name, string(old)+prompt+"\n")
		d.hookOf(session, "PostToolUse", fmt.Sprintf(`"tool_name":"Write","tool_input":{"file_path":%q}`, path))
	}
	d.hookOf(session, "Stop", `"last_assistant_message":"Done."`)
}

func (d dir) contextHashes() map[string]bool {
	d.Helper()
	hashes := map[string]bool{}
	for _, row := range ask[[]format.Row](d, "snapshot", "list", "--all") {
		hashes[row.Hash.String()] = true
	}
	if len(hashes) == 0 {
		d.Error("there are no snapshots")
	}
	return hashes
}

func (d dir) holdsAllOf(other dir) {
	d.Helper()
	held := d.contextHashes()
	for hash := range other.contextHashes() {
		if !held[hash] {
			d.Errorf("snapshot %s has not arrived", hash)
		}
	}
}

func (d dir) holdsNothingOf(other dir) {
	d.Helper()
	held := d.contextHashes()
	for hash := range other.contextHashes() {
		if held[hash] {
			d.Errorf("snapshot %s has arrived from another key", hash)
		}
	}
}

// showsNoneOf reads every ref name and object below refs/bach.
func (h hub) showsNoneOf(secrets []string) {
	h.Helper()
	check := func(where, text string, encrypted bool) {
		for _, secret := range secrets {
			found := strings.Contains(text, secret)
			// A short name occurs in random bytes by chance, so it counts only as a word in plain text.
			if len(secret) < 8 {
				found = !encrypted && regexp.MustCompile(`\b`+regexp.QuoteMeta(secret)+`\b`).MatchString(text)
			}
			if found {
				h.Errorf("%s holds %q", where, secret)
			}
		}
	}
	check("a ref name", h.runGit("for-each-ref", "--format=%(refname)", "refs/bach"), false)
	parcels := 0
	for id := range strings.FieldsSeq(h.runGit("rev-list", "--objects", "--no-object-names", "--glob=refs/bach")) {
		kind, content := h.runGit("cat-file", "-t", id), h.runGit("cat-file", "-p", id)
		if kind == "blob" {
			parcels++
			if !strings.HasPrefix(content, "age-encryption.org/v1\n") {
				h.Errorf("blob %s is not encrypted", id)
			}
		}
		check(kind+" "+id, content, kind == "blob")
	}
	if parcels == 0 {
		h.Error("there is no parcel below refs/bach")
	}
}

func TestRemoteCarriesWorkInPrivate(t *testing.T) {
	for name, newHub := range map[string]func(*testing.T) hub{"bare": bareHub, "http": httpHub, "ssh": sshHub} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHub(t)
			a := h.clone("")
			b := h.clone(a.syncKey())
			start := h.runGit("rev-parse", hubBranch)

			// In turns, with an unpushed commit and an uncommitted edit.
			a.takeTurn("A", "Teach the seal to sing", "carpenter-song.txt")
			a.runGit("add", "carpenter-song.txt")
			a.runGit("commit", "-qm", "Add a song")
			a.takeTurn("A", "Write down the chorus", "oyster-notes.txt")
			a.syncOrigin("--save", "--with-changes")
			b.syncOrigin()
			b.holdsAllOf(a)
			b.bach("snapshot", "apply")
			for name, want := range map[string]string{"carpenter-song.txt": "Teach the seal to sing\n", "oyster-notes.txt": "one\nWrite down the chorus\n"} {
				if got, err := os.ReadFile(filepath.Join(b.path, name)); string(got) != want {
					t.Errorf("%s = %q, %v; want %q", name, got, err, want)
				}
			}
			b.takeTurn("B", "Rehearse the second verse")
			b.syncOrigin("--save")
			a.syncOrigin()
			a.holdsAllOf(b)

			// At once. Each sends in the first round, so the second brings all.
			a.takeTurn("A", "Tune the harpsichord")
			b.takeTurn("B", "Polish the trombone")
			for _, flags := range [][]string{{"--save"}, nil} {
				var both sync.WaitGroup
				both.Go(func() { a.syncOrigin(flags...) })
				both.Go(func() { b.syncOrigin(flags...) })
				both.Wait()
			}
			a.holdsAllOf(b)
			b.holdsAllOf(a)

			// Another key receives nothing, and disturbs nothing.
			before := h.runGit("for-each-ref")
			c := h.clone("")
			c.takeTurn("C", "Mind a colleague's business")
			c.syncOrigin("--save")
			after := h.runGit("for-each-ref")
			for ref := range strings.SplitSeq(before, "\n") {
				if !strings.Contains(after, ref) {
					t.Errorf("another key has changed %s", ref)
				}
			}
			c.holdsNothingOf(a)
			for _, d := range []dir{a, b} {
				d.syncOrigin()
				d.holdsNothingOf(c)
				d.bach("check")
			}
			if now := h.runGit("rev-parse", hubBranch); now != start {
				t.Errorf("the remote's branch has moved from %s to %s", start, now)
			}

			host, err := os.Hostname()
			if err != nil {
				t.Fatal(err)
			}
			secrets := []string{
				"Teach the seal", "Write down the chorus", "Rehearse the second", "Tune the harpsichord", "Polish the trombone", "Mind a colleague",
				"carpenter-song", "oyster-notes", hubBranch,
			}
			if host != "bach" { // that word is in every ref name
				secrets = append(secrets, host)
			}
			for _, d := range []dir{a, b, c} {
				secrets = append(secrets, d.path)
				for hash := range d.contextHashes() {
					secrets = append(secrets, hash[:12])
				}
			}
			h.showsNoneOf(secrets)
		})
	}
}

func TestRemoteNeverAsksForAPasswordUnattended(t *testing.T) {
	d := httpHub(t).clone("")
	d.bach("snapshot", "create", "first")
	d.syncOrigin("--auto")
	d.runGit("config", "--unset", "credential.helper")
	askpass := newDir(t).putFile("askpass", "#!/bin/sh\ntouch \"$0.ran\"\nexit 1\n")
	d.runGit("config", "core.askPass", askpass)

	// The deadline only turns a hang into a failure.
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, filepath.Join(bin, "bach"), "__exchange", d.path)
	cmd.Dir, cmd.Env = d.path, append(environment(d.home), "GIT_ASKPASS="+askpass, "SSH_ASKPASS="+askpass, "GIT_TERMINAL_PROMPT=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from the terminal of whoever runs the test
	if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
		t.Errorf("__exchange: %v, with the output %q", err, out)
	}
	if _, err := os.Stat(askpass + ".ran"); err == nil {
		t.Error("the askpass program has run")
	}
	// A git that tries the terminal and finds none gives another reason. The words depend on its version.
	refusal := regexp.MustCompile(`terminal prompts disabled|unable to get password from user`)
	if status := d.bach("status"); !refusal.Match(status) {
		t.Errorf("status does not name the problem:\n%s", status)
	}
}

func TestRemoteSyncThatIsKilledIsFinishedByTheNext(t *testing.T) {
	const kills = 12
	h := bareHub(t)
	d := h.clone("")
	key, clones := d.syncKey(), []dir{d}
	d.bach("snapshot", "create", "first")
	// The window follows the machine's speed, so that kills land all over a sync.
	began := time.Now()
	d.syncOrigin()
	window := time.Since(began)
	random := rand.New(rand.NewPCG(1, 1))
	for killed, n := 0, 0; killed < kills; n++ {
		if n%3 == 2 { // a clone's first sync has more to set up
			d = h.clone(key)
			clones = append(clones, d)
		}
		d.bach("snapshot", "create", fmt.Sprint("save ", n))
		cmd := d.command("sync", "--remote", "origin")
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		delay := time.Duration(random.Float64() * float64(window))
		time.Sleep(delay)
		syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // Wait tells whether it came in time
		switch err := cmd.Wait(); {
		case err == nil:
			window = window * 80 / 100
		case cmd.ProcessState.Exited():
			t.Fatalf("sync %d failed by itself: %v", n, err)
		default:
			killed++
		}
		if d.syncOrigin(); t.Failed() {
			t.Fatalf("sync %d, killed after %v, is not finished by the next", n, delay)
		}
	}
	fresh := h.clone(key)
	fresh.syncOrigin()
	for _, d := range clones {
		fresh.holdsAllOf(d)
		d.bach("check")
	}
	fresh.bach("check")
	h.runGit("fsck", "--no-dangling")
}
