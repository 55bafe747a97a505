package main

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// A snapshot is a directory that nothing can be read from outside of. It keeps
// each file as it was first read, so that every build sees the same tree and a
// later change can be noticed.
type snapshot struct {
	*os.Root
	mu    sync.Mutex
	files map[string]keptFile
}

type keptFile struct {
	data []byte
	info fs.FileInfo
}

func openSnapshot(dir string) (*snapshot, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &snapshot{Root: root, files: map[string]keptFile{}}, nil
}

// Open implements fs.FS.
func (s *snapshot) Open(name string) (fs.File, error) {
	// The library refuses a larger file without reading it.
	const largestKept = 64 << 20
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.files[name]; !known {
		file, err := s.FS().Open(name)
		if err != nil {
			return nil, err
		}
		info, err := file.Stat()
		if err != nil || !info.Mode().IsRegular() || info.Size() > largestKept {
			return file, nil
		}
		data, err := io.ReadAll(file)
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
		s.files[name] = keptFile{data, info}
	}
	return openFile{bytes.NewReader(s.files[name].data), s.files[name].info}, nil
}

// ReadLink, with Lstat, lets the library follow links itself and tell which leave the tree.
func (s *snapshot) ReadLink(name string) (string, error) {
	target, err := os.Readlink(s.path(name))
	return filepath.ToSlash(target), err
}

func (s *snapshot) path(name string) string { return filepath.Join(s.Name(), filepath.FromSlash(name)) }

type openFile struct {
	*bytes.Reader
	info fs.FileInfo
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f openFile) Close() error               { return nil }
