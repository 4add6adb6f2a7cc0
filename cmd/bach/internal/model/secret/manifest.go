package secret

import (
	"strings"

	"bach/cmd/bach/internal/model/phrase"
)

var (
	secretKind = phrase.Pattern(`(?m)kind: Secret\r?$`)
	// yamlField has the indentation, the name and the value of a line, which may be numbered.
	yamlField = phrase.Pattern(`^(?: *\d+(?:→|\t))?( *)([\w.-]+):(?: +["']?([^\s"']+))?`)
)

// manifests finds the values in the data of a Kubernetes Secret, whatever their names are.
func manifests(text string) (spans []span) {
	if !strings.Contains(text, "kind: Secret") {
		return nil
	}
	from := 0
	for document := range strings.SplitAfterSeq(text, "---\n") {
		if secretKind().MatchString(document) {
			spans = appendSecretData(spans, document, from)
		}
		from += len(document)
	}
	return spans
}

// appendSecretData reads a YAML document that starts at from.
func appendSecretData(spans []span, document string, from int) []span {
	const outside = -1
	depth := outside // the indentation of the open data field
	for line := range strings.Lines(document) {
		if match := yamlField().FindStringSubmatchIndex(line); match != nil {
			indent, name, value := match[3]-match[2], line[match[4]:match[5]], span{match[6], match[7]}
			switch {
			case value.from < 0 && (name == "data" || name == "stringData"):
				depth = indent
			case indent <= depth:
				depth = outside
			case depth != outside && value.from >= 0 && isSecretData(value.in(line)):
				spans = append(spans, span{from + value.from, from + value.to})
			}
		}
		from += len(line)
	}
	return spans
}

// isSecretData leaves the host names, ports and user names that a Secret holds in plain text.
func isSecretData(value string) bool {
	return isPasswordLike(value) && !strings.Contains(value, "://") ||
		isRealValue(value) && strings.HasSuffix(value, "=")
}
