package document

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/plumbline/plumbline/internal/problem"
)

// A jsonParser exists because encoding/json keeps no positions, and because a
// YAML parser is ten times slower and rejects some JSON escapes.
type jsonParser struct {
	*tally
	text   string
	offset int
	// line and column are those of the offset counted, which trails offset.
	counted      int
	line, column int32
	// open holds the children of the collections being read, innermost last.
	open      []Node
	syntaxErr error
}

// parseJSON reads a stream of JSON values, with comments. It returns a syntax
// error, and leaves every other problem in t.
func parseJSON(t *tally, text []byte) ([]Node, error) {
	p := jsonParser{tally: t, text: string(text), line: 1, column: 1}
	if !p.withinLimits() {
		return nil, nil
	}
	var roots []Node
	for p.skipSpace(); p.offset < len(p.text) && p.going(); p.skipSpace() {
		if c := p.peek(); c != '{' && c != '[' {
			p.fail("an object or an array")
			break
		}
		roots = append(roots, p.value(0))
	}
	return roots, p.syntaxErr
}

// withinLimits refuses a huge file before any memory is spent on it.
func (p *jsonParser) withinLimits() bool {
	if len(p.text) < 2*p.maxValues {
		return true
	}
	values := estimateJSON(p.text)
	return values <= p.maxValues || p.admit(values, 0, 0, 0)
}

func (p *jsonParser) going() bool { return p.syntaxErr == nil && !p.stopped }

func (p *jsonParser) peek() byte {
	if p.offset < len(p.text) {
		return p.text[p.offset]
	}
	return 0
}

func (p *jsonParser) position() (line, column int32) {
	for ; p.counted < p.offset; p.counted++ {
		switch c := p.text[p.counted]; {
		case c == '\n', c == '\r' && !strings.HasPrefix(p.text[p.counted:], "\r\n"):
			p.line, p.column = p.line+1, 1
		case utf8.RuneStart(c):
			p.column++
		}
	}
	return p.line, p.column
}

func (p *jsonParser) fail(expected string) {
	if !p.going() {
		return
	}
	message := "the JSON needs " + expected + " here"
	if p.offset >= len(p.text) {
		message = "the file ends where the JSON needs " + expected
	}
	p.syntaxErr = problem.New(p.at(p.position()), message, "check the commas, quotes and brackets up to this point")
}

func (p *jsonParser) skipSpace() {
	for p.offset < len(p.text) {
		switch rest := p.text[p.offset:]; {
		case rest[0] == ' ', rest[0] == '\n', rest[0] == '\t', rest[0] == '\r':
			p.offset++
		case rest[0] == '#', strings.HasPrefix(rest, "//"):
			end := strings.IndexAny(rest, "\r\n")
			if end < 0 {
				end = len(rest)
			}
			p.offset += end
		case strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			p.offset += strings.Index(rest[2:], "*/") + len("/**/")
		default:
			return
		}
	}
}

// take consumes c if it comes next.
func (p *jsonParser) take(c byte) bool {
	p.skipSpace()
	if p.peek() != c {
		return false
	}
	p.offset++
	return true
}

func (p *jsonParser) value(depth int) Node {
	p.skipSpace()
	var n Node
	n.Line, n.Column = p.position()
	if !p.admit(1, depth, n.Line, n.Column) {
		return n
	}
	switch p.peek() {
	case '{':
		n.Kind, n.Children = Map, p.withoutRepeats(p.children('}', depth, p.entry))
	case '[':
		n.Kind, n.Children = List, p.children(']', depth, p.value)
	case '"':
		n.Kind, n.Text = String, p.quoted()
	default:
		n.Kind, n.Text = p.bare()
	}
	return n
}

func (p *jsonParser) children(closer byte, depth int, child func(depth int) Node) []Node {
	p.offset++
	base := len(p.open)
	for p.going() && !p.take(closer) {
		next := child(depth + 1)
		p.open = append(p.open, next)
		if !p.take(',') && p.peek() != closer {
			p.fail("a comma or " + string(closer))
		}
	}
	var children []Node
	if p.going() && len(p.open) > base {
		children = slices.Clone(p.open[base:])
	}
	p.open = p.open[:base]
	return children
}

func (p *jsonParser) entry(depth int) Node {
	line, column := p.position()
	if p.peek() != '"' {
		p.fail("a quoted key")
		return Node{}
	}
	key := p.quoted()
	if !p.take(':') {
		p.fail("a colon")
		return Node{}
	}
	n := p.value(depth)
	n.Key, n.KeyLine, n.KeyColumn = key, line, column
	return n
}

func (p *jsonParser) quoted() string {
	start, escaped := p.offset, false
	for end := start + 1; end < len(p.text) && p.text[end] >= ' '; end++ {
		switch p.text[end] {
		case '\\':
			escaped = true
			end++
		case '"':
			content := p.text[start+1 : end]
			if escaped {
				var unescaped string
				if json.Unmarshal([]byte(p.text[start:end+1]), &unescaped) != nil {
					p.fail("a string whose backslashes are doubled or begin escapes")
				}
				content = unescaped
			}
			if p.going() {
				p.offset = end + 1
			}
			return content
		}
	}
	p.fail("a string that is closed on its own line")
	return ""
}

func (p *jsonParser) bare() (Kind, string) {
	word := p.text[p.offset:]
	if end := strings.IndexAny(word, ",]} \t\r\n/"); end >= 0 {
		word = word[:end]
	}
	kind := Float
	switch {
	case word == "null":
		kind = Null
	case word == "true", word == "false":
		kind = Bool
	case isJSONInteger(word):
		kind = Int
	case word == "", strings.Trim(word, "0123456789+-.eE") != "", !json.Valid([]byte(word)):
		p.fail("a value")
		return Null, ""
	}
	p.offset += len(word)
	return kind, word
}

func isJSONInteger(word string) bool {
	digits := strings.TrimPrefix(word, "-")
	return digits == "0" || digits != "" && digits[0] != '0' &&
		!strings.ContainsFunc(digits, func(r rune) bool { return r < '0' || r > '9' })
}
