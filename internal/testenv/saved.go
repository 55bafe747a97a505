package testenv

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
)

// SavedForms returns a clean YAML or JSON file as editors and shells save it,
// by the name of each form. A reader must give the same result for them all.
func SavedForms(clean []byte) map[string][]byte {
	crlf := bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n"))
	return map[string][]byte{
		"byte-order mark":  append([]byte("\uFEFF"), clean...),
		"CRLF":             crlf,
		"UTF-16LE":         wide(crlf, binary.LittleEndian),
		"UTF-16BE":         wide(clean, binary.BigEndian),
		"comments":         append(append([]byte("# first\n"), clean...), "\n# last\n"...),
		"empty documents":  append(append([]byte("---\n---\n"), clean...), "\n---\n"...),
		"no final newline": bytes.TrimRight(clean, "\n"),
	}
}

// Excessive returns files that every reader must refuse, by the limit they pass.
func Excessive() map[string][]byte {
	bomb := []byte("a: &a [x, x, x, x, x, x, x, x, x]\n")
	for name := byte('b'); name <= 'm'; name++ {
		bomb = append(bomb, name, ':', ' ', '&', name, ' ', '[')
		bomb = append(append(bomb, bytes.Repeat([]byte{'*', name - 1, ',', ' '}, 9)...), "x]\n"...)
	}
	return map[string][]byte{
		"size":         bytes.Repeat([]byte("# padding\n"), 7<<20),
		"JSON nesting": bytes.Repeat([]byte(`{"a":`), 100_000),
		"YAML nesting": append([]byte("a: "), bytes.Repeat([]byte("["), 100_000)...),
		"aliases":      bomb,
	}
}

func wide(text []byte, order binary.AppendByteOrder) []byte {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + string(text))) {
		out = order.AppendUint16(out, unit)
	}
	return out
}
