package parallel

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

func TestAPanicBecomesAnError(t *testing.T) {
	err := Each(100, 4, func(i int) error {
		if i == 57 {
			panic("out of range")
		}
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "out of range") {
		t.Errorf("err = %v", err)
	}
}

func TestNoOtherPackageStartsAGoroutine(t *testing.T) {
	files := token.NewFileSet()
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") || filepath.Base(path) == "parallel.go" {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, 0)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			_, starts := node.(*ast.GoStmt)
			if call, ok := node.(*ast.CallExpr); ok {
				name := types.ExprString(call.Fun)
				starts = name == "time.AfterFunc" || strings.HasSuffix(name, ".Go") && name != "parallel.Go"
			}
			if starts {
				t.Errorf("%s starts a goroutine whose panic nobody would catch", files.Position(node.Pos()))
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
