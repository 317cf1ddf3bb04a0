package filesource

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tablefit/internal/source/snapshot"
)

// input is an open file, or standard input. Its Size is zero where that is not known.
type input struct {
	snapshot.File
	name string
}

const stdinName = "standard input"

func openInput(path string, stdin io.Reader) (*input, error) {
	if path == "-" {
		return &input{snapshot.File{Reader: bufio.NewReader(stdin), Closer: io.NopCloser(stdin)}, stdinName}, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	info, err := file.Stat()
	if err == nil && info.IsDir() {
		err = fmt.Errorf("%s is a folder: name the files in it", path)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	in := &input{snapshot.File{Reader: bufio.NewReader(file), Closer: file, Size: info.Size()}, path}
	if info.Mode().IsRegular() {
		in.Whole = file
	}
	return in, nil
}

// text reads all of the input, which may hold no more than limit bytes, and closes it.
func (in *input) text(limit int64) (string, error) {
	defer in.Close()
	if snapshot.Recognize(in.Reader) {
		return "", fmt.Errorf("%s is compressed, with gzip or as a zip archive: give a snapshot to analyze "+
			"on its own, unpack a file of metrics first, or if it is a workbook, save it as CSV", in.name)
	}
	if in.Size > limit {
		return "", overLimit(in.name)
	}
	limited := &io.LimitedReader{R: in, N: limit + 1}
	var text strings.Builder
	text.Grow(int(in.Size))
	if _, err := io.Copy(&text, transform.NewReader(limited,
		unicode.BOMOverride(unicode.UTF8.NewDecoder()))); err != nil {
		return "", fmt.Errorf("cannot read %s: %w", in.name, err)
	}
	if in.Size = limit + 1 - limited.N; in.Size > limit {
		return "", overLimit(in.name)
	}
	if strings.ContainsRune(text.String(), 0) {
		return "", fmt.Errorf("%s is not a text file: save it as CSV or JSON, in UTF-8", in.name)
	}
	return text.String(), nil
}
