package redact_test

import (
	"reflect"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"bach/cmd/bach/internal/model/redact"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// fill gives every field that is no plain string a value, and every list and map an item.
func fill(v reflect.Value) {
	switch v.Interface().(type) {
	case format.Time:
		v.SetInt(1_770_000_000_000)
	case format.Hash:
		v.Set(reflect.ValueOf(format.Sum(nil)))
	case format.Hashes:
		v.Set(reflect.ValueOf(format.Join(format.Sum(nil))))
	case jsontext.Value:
	default:
		fillKind(v)
	}
}

func fillKind(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if v.Type().PkgPath() != "" { // a kind, a status and the like
			v.SetString("in_progress")
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Map:
		item := reflect.New(v.Type().Elem()).Elem()
		fill(item)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("claude").Convert(v.Type().Key()), item)
	case reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				fill(field)
			}
		}
	}
}

func filled[T any](t *testing.T) []byte {
	var v T
	fill(reflect.ValueOf(&v).Elem())
	data, err := format.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// A masked time, hash or status could not be read back.
func TestOnlyFreeTextIsMasked(t *testing.T) {
	for _, text := range []string{"2026-02-02", format.Sum(nil).Short(), "in_progress"} {
		rule, err := redact.ForText(text)
		if err != nil {
			t.Fatal(err)
		}
		rules := redact.Rules{rule}
		_, places := rules.Object(filled[format.Snapshot](t))
		for _, data := range [][]byte{filled[session.State](t), filled[session.Event](t), filled[trail.Record](t)} {
			_, more := rules.Local(data)
			places = append(places, more...)
		}
		if len(places) > 0 {
			t.Errorf("%s is masked in %v", text, places)
		}
	}
}
