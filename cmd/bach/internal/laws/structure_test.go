package laws

import (
	"bytes"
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

// assigned calls visit with all that the package assigns to, or takes the address of for a change.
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

// S3.
func TestOnlyItsOwnPackageAssignsAFieldOfTheState(t *testing.T) {
	for _, s := range sources() {
		s.assigned(func(e ast.Expr) {
			if path.Base(s.ImportPath) != "session" && s.inLiveState(e) {
				t.Errorf("%s assigns %s", positions.Position(e.Pos()), types.ExprString(e))
			}
		})
	}
}
