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

// input is an open file, or standard input.
type input struct {
	*bufio.Reader
	io.Closer
	name string
	// size is zero where it is not known.
	size int64
	// whole is nil for what can only be read in order, such as a pipe.
	whole io.ReaderAt
}

const stdinName = "standard input"

func openInput(path string, stdin io.Reader) (*input, error) {
	if path == "-" {
		return &input{Reader: bufio.NewReader(stdin), Closer: io.NopCloser(stdin), name: stdinName}, nil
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
	in := &input{Reader: bufio.NewReader(file), Closer: file, name: path, size: info.Size()}
	if info.Mode().IsRegular() {
		in.whole = file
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
	if in.size > limit {
		return "", overLimit(in.name)
	}
	limited := &io.LimitedReader{R: in, N: limit + 1}
	var text strings.Builder
	text.Grow(int(in.size))
	if _, err := io.Copy(&text, transform.NewReader(limited,
		unicode.BOMOverride(unicode.UTF8.NewDecoder()))); err != nil {
		return "", fmt.Errorf("cannot read %s: %w", in.name, err)
	}
	if in.size = limit + 1 - limited.N; in.size > limit {
		return "", overLimit(in.name)
	}
	if strings.ContainsRune(text.String(), 0) {
		return "", fmt.Errorf("%s is not a text file: save it as CSV or JSON, in UTF-8", in.name)
	}
	return text.String(), nil
}
