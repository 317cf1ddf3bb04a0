package snapshot

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"tablefit/analyzer"
)

// archive is the files of a snapshot by name. They can be read concurrently.
type archive map[string]*zip.File

func openArchive(file io.ReaderAt, size int64) (archive, error) {
	limited := &directoryReader{ReaderAt: file, left: maxDirectoryBytes}
	directory, err := zip.NewReader(limited, size)
	if errors.Is(err, zip.ErrFormat) {
		// The directory is written last.
		return nil, errCutShort
	} else if err != nil {
		return nil, damaged(err)
	}
	limited.opened = true
	if len(directory.File) == 0 {
		return nil, errCutShort
	}
	// A reader of zip files finds the last of several that were joined.
	if offset, err := directory.File[0].DataOffset(); err == nil && offset != firstOffset(file) {
		return nil, damaged(errMoreFollows)
	}
	// One that was unpacked and zipped again may lie in a folder, and Windows may write that with backslashes.
	var folders []string
	for _, file := range directory.File {
		file.Name = strings.ReplaceAll(file.Name, `\`, "/")
		if folder, name := path.Split(file.Name); name == headerName {
			folders = append(folders, folder)
		}
	}
	if len(folders) == 0 {
		return nil, errOtherArchive
	} else if len(folders) > 1 {
		return nil, fmt.Errorf("it holds %d snapshots: zip each folder on its own", len(folders))
	}
	files, left := archive{}, uint64(size)
	for _, file := range directory.File {
		// Files that share their bytes could unpack to any size.
		if file.CompressedSize64 > left {
			return nil, damaged(errTooLarge)
		}
		files[strings.TrimPrefix(file.Name, folders[0])], left = file, left-file.CompressedSize64
	}
	return files, nil
}

var errOtherArchive = errors.New("it is a zip archive, but not a snapshot as tablefit saves it: " +
	"unpack it, or if it is a workbook, save it as CSV")

// firstOffset is where the content of the file that an archive begins with lies.
func firstOffset(file io.ReaderAt) int64 {
	var head struct {
		_                     [26]byte
		NameBytes, ExtraBytes uint16
	}
	size := int64(binary.Size(head))
	_ = binary.Read(io.NewSectionReader(file, 0, size), binary.LittleEndian, &head) // Zeros fit no archive.
	return size + int64(head.NameBytes) + int64(head.ExtraBytes)
}

// directoryReader bounds the directory, all of which package zip keeps in memory.
type directoryReader struct {
	io.ReaderAt
	left   int
	opened bool
}

func (d *directoryReader) ReadAt(into []byte, offset int64) (int, error) {
	if !d.opened {
		if d.left -= len(into); d.left < 0 {
			return 0, errTooLarge
		}
	}
	return d.ReaderAt.ReadAt(into, offset)
}

// open gives a file whose checksum is verified at its end.
func (a archive) open(name string) (io.ReadCloser, error) {
	if a[name] == nil {
		return nil, damaged(fmt.Errorf("it lacks %s", name))
	}
	file, err := a[name].Open()
	if err != nil {
		return nil, damaged(err)
	}
	return file, nil
}

// traffic reads the parts of the table with a number.
func (a archive) traffic(number int, table tableRecord) ([]analyzer.Traffic, error) {
	file, err := a.open(trafficName(number))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines := newLineReader(file)
	parts, err := lines.traffic(table)
	if err == nil {
		err = lines.end()
	}
	if err != nil {
		return nil, err
	}
	values, err := a.values(number)
	if err != nil {
		return nil, err
	}
	replaceValues(&parts, func(series analyzer.Series) (own []float64) {
		// Each is handed out once, so that a few bytes cannot stand for many long series.
		if at := series.Values[0]; len(series.Values) == 1 && at >= 0 && at < float64(len(values)) {
			own, values[int(at)] = values[int(at)], nil
		}
		if own == nil {
			err = damaged(errors.New("the values of a series are missing"))
		}
		return own
	})
	return parts, err
}

func (a archive) values(number int) ([][]float64, error) {
	file, err := a.open(valuesName(number))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var all [][]float64
	for total := int64(0); ; {
		var p packing
		if err := binary.Read(file, binary.LittleEndian, &p); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, damaged(err)
		}
		total += int64(p.Count)
		if total > maxTableValues || p.Count > maxSeriesValues || len(all) >= maxTableSeries {
			return nil, damaged(errTooLarge)
		}
		values, err := unpackSeries(file, p)
		if err != nil {
			return nil, damaged(err)
		}
		all = append(all, values)
	}
}

// spooled is a temporary copy of a pipe, since an archive is read from its end.
type spooled struct{ *os.File }

func spool(pipe io.Reader) (spooled, int64, error) {
	file, err := os.CreateTemp("", "tablefit-*.snapshot")
	if err != nil {
		return spooled{}, 0, fmt.Errorf("keep a temporary copy: %w", err)
	}
	// Where an open file can be removed, not even a killed process leaves it behind.
	_ = os.Remove(file.Name())
	size, err := io.Copy(file, io.LimitReader(pipe, maxPipedBytes+1))
	if size > maxPipedBytes {
		err = fmt.Errorf("it is over the limit of %d GiB for a pipe, so name the file instead", maxPipedBytes>>30)
	}
	if err != nil {
		return spooled{}, 0, errors.Join(fmt.Errorf("keep a temporary copy: %w", err), spooled{file}.Close())
	}
	return spooled{file}, size, nil
}

func (s spooled) Close() error {
	defer os.Remove(s.Name())
	return s.File.Close()
}
