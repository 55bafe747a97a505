package document

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/plumbline/plumbline"
	"github.com/plumbline/plumbline/internal/problem"
)

const (
	byteOrderMark = "\uFEFF"
	saveAsUTF8    = "save the file as UTF-8"
)

// An Encoding is the way that a file's text was saved. The zero value is UTF-8
// without a byte-order mark.
type Encoding struct {
	marked, wide, bigEndian bool
}

// Text returns a file's content as UTF-8 without a byte-order mark, and the
// encoding that restores the original bytes. Line ends are left alone. The
// result may share memory with data.
func Text(file string, data []byte) ([]byte, Encoding, error) {
	if bytes.HasPrefix(data, []byte{0xFF, 0xFE, 0, 0}) || bytes.HasPrefix(data, []byte{0, 0, 0xFE, 0xFF}) {
		return nil, Encoding{}, problem.New(plumbline.Position{File: file}, "the file is in UTF-32", saveAsUTF8)
	}
	encoding := detect(data)
	text := data
	if encoding.wide {
		var whole bool
		if text, whole = fromUTF16(data, encoding.order()); !whole {
			return nil, encoding, problem.New(endOf(file, text), "the UTF-16 text is broken or cut short here", saveAsUTF8)
		}
	}
	text, encoding.marked = bytes.CutPrefix(text, []byte(byteOrderMark))
	if offset := firstNonText(text); offset >= 0 {
		return nil, encoding, problem.New(endOf(file, text[:offset]), "this byte is not UTF-8 text", saveAsUTF8)
	}
	return text, encoding, nil
}

// Encode is the inverse of [Text].
func (e Encoding) Encode(text []byte) []byte {
	var out []byte
	if e.marked {
		out = append(out, byteOrderMark...)
	}
	out = append(out, text...)
	if !e.wide {
		return out
	}
	units := utf16.Encode([]rune(string(out)))
	out = make([]byte, 2*len(units))
	for i, unit := range units {
		e.order().PutUint16(out[2*i:], unit)
	}
	return out
}

func (e Encoding) order() binary.ByteOrder {
	if e.bigEndian {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// detect knows UTF-16 by its mark, or by the zero byte of an ASCII first character.
func detect(data []byte) Encoding {
	switch {
	case len(data) < 2:
	case data[0] == 0xFF && data[1] == 0xFE, data[0] != 0 && data[1] == 0:
		return Encoding{wide: true}
	case data[0] == 0xFE && data[1] == 0xFF, data[0] == 0 && data[1] != 0:
		return Encoding{wide: true, bigEndian: true}
	}
	return Encoding{}
}

// fromUTF16 converts as much as it can, and reports whether that was all.
func fromUTF16(data []byte, order binary.ByteOrder) (text []byte, whole bool) {
	text = make([]byte, 0, len(data)/2)
	for len(data) >= 2 {
		r := rune(order.Uint16(data))
		data = data[2:]
		if utf16.IsSurrogate(r) {
			if len(data) < 2 {
				return text, false
			}
			if r = utf16.DecodeRune(r, rune(order.Uint16(data))); r == utf8.RuneError {
				return text, false
			}
			data = data[2:]
		}
		text = utf8.AppendRune(text, r)
	}
	return text, len(data) == 0
}

func firstNonText(text []byte) int {
	if utf8.Valid(text) {
		return bytes.IndexByte(text, 0)
	}
	for offset := 0; ; {
		r, size := utf8.DecodeRune(text[offset:])
		if r == 0 || r == utf8.RuneError && size <= 1 {
			return offset
		}
		offset += size
	}
}

// endOf returns the position that follows text.
func endOf(file string, text []byte) plumbline.Position {
	lastLine := text[bytes.LastIndexByte(text, '\n')+1:]
	return plumbline.Position{File: file, Line: bytes.Count(text, []byte("\n")) + 1, Column: utf8.RuneCount(lastLine) + 1}
}
