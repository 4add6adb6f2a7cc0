package qwen

import "github.com/tidwall/gjson"

// A row holds the fields of a transcript row that matter.
type row struct {
	kind, subtype, parent, provenance string
	session, cwd, branch, time        string
	sidechain                         bool
	tokens                            int64
	parts, payload, result            gjson.Result
}

func parse(line gjson.Result) (r row) {
	line.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "type":
			r.kind = value.Str
		case "subtype":
			r.subtype = value.Str
		case "provenance":
			r.provenance = value.Str
		case "parentUuid":
			r.parent = value.Str
		case "sessionId":
			r.session = value.Str
		case "cwd":
			r.cwd = value.Str
		case "gitBranch":
			r.branch = value.Str
		case "timestamp":
			r.time = value.Str
		case "isSidechain":
			r.sidechain = value.Bool()
		case "usageMetadata":
			r.tokens = value.Get("promptTokenCount").Int()
		case "message":
			r.parts = value.Get("parts")
		case "systemPayload":
			r.payload = value
		case "toolCallResult":
			r.result = value
		}
		return true
	})
	return r
}
