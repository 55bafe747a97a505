package document

import (
	"math"
	"strconv"
	"strings"
)

// A Kind is the type of a value.
type Kind uint8

// The kinds are those of JSON, with whole numbers told apart by their spelling.
const (
	Null Kind = iota
	Bool
	Int
	Float
	String
	List
	Map
)

// String names the kind for a message.
func (k Kind) String() string {
	return [...]string{"null", "true or false", "a whole number", "a number", "text", "a list", "a map"}[k]
}

// A Node is a value and the place where it was written. Aliases and merge keys
// are already expanded, to nodes that stand at their anchor and share its
// children, so a tree must not be modified.
type Node struct {
	// Text is a string's content, or any other scalar as it was spelt.
	Text string
	// Key is set in the children of a map.
	Key string
	// Children are a list's items or a map's entries, in the order written.
	Children           []Node
	Line, Column       int32
	KeyLine, KeyColumn int32
	Kind               Kind
}

// Get follows keys down through maps. It returns nil if one is absent or n is nil.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		n = n.entry(key)
	}
	return n
}

func (n *Node) entry(key string) *Node {
	if n == nil || n.Kind != Map {
		return nil
	}
	for i := range n.Children {
		if n.Children[i].Key == key {
			return &n.Children[i]
		}
	}
	return nil
}

// IsScalar reports whether n is neither a list nor a map.
func (n *Node) IsScalar() bool { return n.Kind < List }

// Bool returns the value of a node of kind [Bool].
func (n *Node) Bool() bool {
	switch strings.ToLower(n.Text) {
	case "true", "yes", "y", "on":
		return true
	}
	return false
}

// Int returns the value of a node of kind [Int], if it fits.
func (n *Node) Int() (value int64, ok bool) {
	value, err := strconv.ParseInt(strings.ReplaceAll(n.Text, "_", ""), 0, 64)
	return value, n.Kind == Int && err == nil
}

// Float returns the value of a number, which is infinite if it overflows, and
// NaN for anything else.
func (n *Node) Float() float64 {
	if whole, ok := n.Int(); ok {
		return float64(whole)
	}
	if n.Kind != Int && n.Kind != Float {
		return math.NaN()
	}
	spelling := strings.Replace(strings.ToLower(strings.ReplaceAll(n.Text, "_", "")), ".inf", "inf", 1)
	value, err := strconv.ParseFloat(spelling, 64)
	if err != nil && !math.IsInf(value, 0) {
		return math.NaN()
	}
	return value
}

// Value returns a fresh copy of the node in the types of unstructured objects:
// nil, bool, int64, float64, string, []any and map[string]any.
func (n *Node) Value() any {
	switch n.Kind {
	case Bool:
		return n.Bool()
	case Int, Float:
		if whole, ok := n.Int(); ok {
			return whole
		}
		return n.Float()
	case String:
		return n.Text
	case List:
		items := make([]any, len(n.Children))
		for i := range n.Children {
			items[i] = n.Children[i].Value()
		}
		return items
	case Map:
		entries := make(map[string]any, len(n.Children))
		for i := range n.Children {
			entries[n.Children[i].Key] = n.Children[i].Value()
		}
		return entries
	default:
		return nil
	}
}
