package allow

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
)

// Split splits a command line by the shell's rules for quotes and backslashes, and expands nothing.
// It refuses operators: passed on as arguments, they would look as if they had worked.
// On Windows a backslash is part of a path, and escapes nothing.
func Split(line string) ([]string, error) {
	const escapes = runtime.GOOS != "windows"
	var (
		words  []string
		word   strings.Builder
		inWord bool
		quote  byte
	)
	endWord := func() {
		if inWord {
			words = append(words, word.String())
		}
		word.Reset()
		inWord = false
	}
	line = strings.TrimLeft(line, " \t\r\n")
	for i := 0; i < len(line); i++ {
		c, rest := line[i], line[i+1:]
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case quote == '\'':
			word.WriteByte(c)
		case escapes && c == '\\' && rest != "" && (quote == 0 || strings.IndexByte("\"\\$`\n", rest[0]) >= 0):
			if i++; rest[0] != '\n' {
				word.WriteByte(rest[0])
				inWord = true
			}
		case c == '`', c == '$' && strings.HasPrefix(rest, "("):
			return nil, needsShell("command substitution")
		case quote != 0:
			word.WriteByte(c)
		case c == '\'', c == '"':
			quote, inWord = c, true
		case c == ' ', c == '\t', (c == '\r' || c == '\n') && strings.TrimLeft(rest, " \t\r\n") == "":
			endWord()
		case strings.IndexByte(";|&<>\r\n", c) >= 0:
			return nil, needsShell(fmt.Sprintf("%q", string(c)))
		default:
			word.WriteByte(c)
			inWord = true
		}
	}
	if quote != 0 {
		return nil, errors.New("the command has a quote that is never closed")
	}
	endWord()
	return words, nil
}

func needsShell(what string) error {
	return fmt.Errorf("%s is not allowed: there is no shell here; run one program a call, and put such text in single quotes", what)
}
