package cline

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/phrase"
)

var (
	userInput  = phrase.Pattern(`(?s)^\s*<user_input(?: mode="(\w*)")?>(.*)</user_input>`)
	modeNotice = phrase.Pattern(`^\s*<mode_notice>[^<]*</mode_notice>`)
)

// ownPrompts begin what Cline sends as if the user had typed it.
var ownPrompts = []string{
	"The user approved switching to act mode.", "[TASK RESUMPTION]", "[SYSTEM]", "System-delivered teammate",
}

// user records a user-role message, unless Cline wrote it.
func (c *conversation) user(content, metadata gjson.Result) {
	text := host.TextOf(content)
	midTurn := metadata.Get("userRunSpan").Raw == "0"
	if match := userInput().FindStringSubmatch(text); match != nil {
		c.mode, text = mode(match[1]), modeNotice().ReplaceAllString(match[2], "")
	} else if midTurn || metadata.Get("kind").Exists() { // a reminder of Cline's
		return
	}
	text = strings.TrimSpace(text)
	pictures := content.Get(`#(type=="image")#`).Array()
	byCline := slices.ContainsFunc(ownPrompts, func(own string) bool { return strings.HasPrefix(text, own) })
	if text == "" && len(pictures) == 0 || byCline {
		return
	}
	if !midTurn {
		c.interruptIfBusy()
	}
	c.busy = true
	c.Prompt(text, host.Mark{MidTurn: midTurn})
	for range pictures {
		c.Picture("")
	}
}
