package laws

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const internal = "bach/cmd/bach/internal/"

// A source is a package of the product, without its tests.
type source struct {
	ImportPath, Dir, Export string
	GoFiles, Imports        []string

	files []*ast.File
	info  *types.Info
}

var positions = token.NewFileSet()

// startEnv is the environment from before TestMain changed it, in which the go command has its caches.
var startEnv = os.Environ()

// sources returns the internal packages, type-checked.
var sources = sync.OnceValue(func() (all []*source) {
	list := exec.Command("go", "list", "-export", "-deps", "-json", "bach/cmd/bach")
	list.Env, list.Stderr = startEnv, os.Stderr
	exports := map[string]string{}
	for in := jsontext.NewDecoder(bytes.NewReader(must(list.Output()))); in.PeekKind() == '{'; {
		s := new(source)
		must(0, json.UnmarshalDecode(in, s))
		if exports[s.ImportPath] = s.Export; strings.HasPrefix(s.ImportPath, internal) {
			all = append(all, s)
		}
	}
	open := func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) }
	config := types.Config{Importer: importer.ForCompiler(positions, "gc", open)}
	for _, s := range all {
		for _, name := range s.GoFiles {
			s.files = append(s.files, must(parser.ParseFile(positions, filepath.Join(s.Dir, name), nil, parser.ParseComments)))
		}
		s.info = &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{}}
		must(config.Check(s.ImportPath, positions, s.files, s.info))
	}
	return all
})

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// assigned calls visit with all that the package assigns to.
func (s *source) assigned(visit func(ast.Expr)) {
	for _, file := range s.files {
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.AssignStmt:
				for _, left := range node.Lhs {
					visit(left)
				}
			case *ast.IncDecStmt:
				visit(node.X)
			}
			return true
		})
	}
}

// inLiveState reports whether an expression is a field of the state, or of a session or a piece that it points to.
func (s *source) inLiveState(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.IndexExpr:
		return s.inLiveState(e.X)
	case *ast.SelectorExpr:
		owner := types.TypeString(s.info.TypeOf(e.X), (*types.Package).Name)
		field, isField := s.info.Uses[e.Sel].(*types.Var)
		ofState := isField && field.Pkg().Name() == "session" && (owner == "work.Board" || strings.HasSuffix(owner, "session.State"))
		// A hand-off's pieces are those of its own snapshot.
		ofPiece := owner == "*format.Piece" && path.Base(s.ImportPath) != "handoff"
		return ofState || ofPiece || owner == "*session.Session" || s.inLiveState(e.X)
	}
	return false
}

func TestOnlyItsOwnPackageAssignsAFieldOfTheState(t *testing.T) {
	for _, s := range sources() {
		s.assigned(func(e ast.Expr) {
			if path.Base(s.ImportPath) != "session" && s.inLiveState(e) {
				t.Errorf("%s assigns %s", positions.Position(e.Pos()), types.ExprString(e))
			}
		})
	}
}

// layers are the top folders, from the one that may import all others down.
var layers = []string{"ui", "app", "txn", "host", "storage", "tree", "model", "base"}

func layerOf(importPath string) int {
	top, _, _ := strings.Cut(strings.TrimPrefix(importPath, internal), "/")
	return slices.Index(layers, top)
}

func TestImportsPointDownTheLayers(t *testing.T) {
	for _, s := range sources() {
		if layerOf(s.ImportPath) < 0 {
			t.Errorf("%s is in no layer", s.ImportPath)
		}
		for _, imported := range s.Imports {
			if strings.HasPrefix(imported, internal) && layerOf(imported) < layerOf(s.ImportPath) {
				t.Errorf("%s imports %s, which is above it", s.ImportPath, imported)
			}
		}
	}
}

// The model has no way to a file, a program or the clock.
func TestTheModelIsPure(t *testing.T) {
	impure := regexp.MustCompile(`^(os|os/.*|syscall|net|net/http|bach/(index|objects|format/.*)|` + internal + `base/.*)$`)
	for _, s := range sources() {
		if layers[layerOf(s.ImportPath)] != "model" {
			continue
		}
		for _, imported := range s.Imports {
			if impure.MatchString(imported) {
				t.Errorf("%s imports %s", s.ImportPath, imported)
			}
		}
		for _, use := range s.calls("time.Now", "time.Since", "time.Until", "time.Sleep", "path/filepath.Abs",
			"path/filepath.EvalSymlinks", "path/filepath.Glob", "path/filepath.WalkDir") {
			t.Error(use)
		}
	}
}

// calls describes each of the package's uses of the functions that have these full names.
func (s *source) calls(names ...string) (uses []string) {
	for name, object := range s.info.Uses {
		f, isFunc := object.(*types.Func)
		if isFunc && slices.Contains(names, strings.ReplaceAll(f.FullName(), internal, "")) {
			uses = append(uses, fmt.Sprint(positions.Position(name.Pos()), " calls ", f.FullName()))
		}
	}
	return uses
}

// The steps themselves are not exported, and what they are made of has one caller.
func TestOnlyTheTransactionBringsTheStateUpToDate(t *testing.T) {
	for _, step := range []string{"(*model/session.State).Apply", "txn/capture.Read", "(model/work.Board).Decide"} {
		var uses []string
		for _, s := range sources() {
			uses = append(uses, s.calls(step)...)
		}
		if len(uses) != 1 || !strings.Contains(filepath.ToSlash(uses[0]), "/internal/txn/") {
			t.Errorf("%s has these callers: %q", step, uses)
		}
	}
}
