package plugin

import (
	"errors"
	"strings"
)

// quoted is an error with the end of a plugin's stderr, and without its secrets.
type quoted struct {
	cause        error
	text, stderr string
}

func (q *quoted) Unwrap() error { return q.cause }

func (q *quoted) Error() string {
	// The cause may end with the same words.
	if strings.Contains(q.text, q.stderr[strings.LastIndex(q.stderr, "\n")+1:]) {
		return q.text
	}
	return q.text + "\nits stderr ended with:\n" + q.stderr
}

// quote adds the end of the instance's stderr to err.
func (in *instance) quote(err error) error {
	return &quoted{cause: err, text: in.secrets.Replace(err.Error()), stderr: in.secrets.Replace(in.stderr.String())}
}

// unquoted is err for the log. Once a plugin has had calls, its stderr may repeat their arguments.
func unquoted(err error) string {
	if q, ok := errors.AsType[*quoted](err); ok {
		return q.text
	}
	return err.Error()
}
