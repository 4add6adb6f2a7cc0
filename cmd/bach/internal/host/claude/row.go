package claude

import "github.com/tidwall/gjson"

// A row holds the fields of a transcript row that matter.
type row struct {
	kind, subtype, uuid, parent, turn, source, errorCode string
	session, cwd, branch, time, entrypoint               string
	sidechain, meta, summary, failure, stopped           bool
	message, result, attachment, data, feedback, origin  gjson.Result
	resets                                               int64 // in Unix seconds
}

func parse(line gjson.Result) (r row) {
	line.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "type":
			r.kind = value.Str
			return r.kind == "user" || r.kind == "assistant" || r.kind == "attachment" ||
				r.kind == "system" || r.kind == "progress"
		case "subtype":
			r.subtype = value.Str
		case "uuid":
			r.uuid = value.Str
		case "parentUuid":
			r.parent = value.Str
		case "promptId":
			r.turn = value.Str
		case "rowSource":
			r.source = value.Str
		case "error":
			r.errorCode = value.Str
		case "sessionId":
			r.session = value.Str
		case "cwd":
			r.cwd = value.Str
		case "gitBranch":
			r.branch = value.Str
		case "timestamp":
			r.time = value.Str
		case "entrypoint":
			r.entrypoint = value.Str
		case "isSidechain":
			r.sidechain = value.Bool()
		case "isMeta":
			r.meta = value.Bool()
		case "isCompactSummary":
			r.summary = value.Bool()
		case "isApiErrorMessage":
			r.failure = value.Bool()
		case "toolCallEnded":
			r.stopped = value.Str == "stopped_during_run"
		case "message":
			r.message = value
		case "toolUseResult":
			r.result = value
		case "attachment":
			r.attachment = value
		case "data":
			r.data = value
		case "userFeedback":
			r.feedback = value
		case "quotaLimits":
			r.resets = value.Get("resetsAt").Int()
		case "origin":
			r.origin = value
		}
		return true
	})
	return r
}
