package document

// Both parsers spend their memory before their values can be counted. These
// estimates refuse a huge file first, from its punctuation alone.

// EstimateYAML counts the marks that bring a value. It takes no account of
// quotes and comments, and counts a line at least once.
func EstimateYAML[T string | []byte](text T) (values int) {
	// counted says that the mark before an item or a key has stood for it already.
	counted := false
	for i := range len(text) {
		c, next := text[i], byte('\n')
		if i+1 < len(text) {
			next = text[i+1]
		}
		switch c {
		case '\n', '\r', ',', '[', '{':
			if counted = next != ']' && next != '}' && (c != '\r' || next != '\n'); counted {
				values++
			}
		case '-', '?', ':':
			if next > ' ' {
				continue
			}
			if !counted {
				values++
			}
			counted = false
		}
	}
	return values
}

// estimateJSON counts the documents, the commas, and the collections that have a
// first value. It stops where the nesting is too deep, as the parser will.
func estimateJSON(text string) (values int) {
	depth, quoted, justOpened := 0, false, false
	for i := 0; i < len(text) && depth <= MaxDepth+1; i++ {
		c := text[i]
		if justOpened && c > ' ' {
			if justOpened = false; c != ']' && c != '}' {
				values++
			}
		}
		switch {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == ',':
			values++
		case c == '[', c == '{':
			if depth == 0 {
				values++
			}
			depth, justOpened = depth+1, true
		case c == ']', c == '}':
			depth--
		}
	}
	return values
}
