package pricebook

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tablefit/analyzer"
)

// largestFile is a hundred times the size of a table of every region.
const largestFile = 1 << 20

// readFile reads the owner's rates. They are dated by the file's last change, because
// spreadsheets respell a date column.
func readFile(path string) (map[market]row, error) {
	text, saved, err := readText(path)
	if err != nil {
		return nil, err
	}
	rows, err := parseTable(text, filepath.Base(path), checkPlausible)
	if err != nil {
		return nil, err
	}
	for _, where := range sortedMarkets(rows) {
		own := rows[where]
		own.date = saved.UTC().Format(time.DateOnly)
		rows[where] = own
		if _, missing := resolve([]row{own, builtinRows()[where]}, analyzer.Standard, 1); len(missing) > 0 {
			return nil, fmt.Errorf("the row for %s also needs %s, which the built-in prices do not have for it",
				where, strings.Join(missing, ", "))
		}
	}
	return rows, nil
}

func readText(path string) (text string, saved time.Time, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", saved, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", saved, err
	}
	decoded := transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	content, err := io.ReadAll(io.LimitReader(decoded, largestFile+1))
	if err != nil {
		return "", saved, err
	}
	if len(content) > largestFile {
		return "", saved, errors.New("it is over 1 MB, which is too large for a table of prices")
	}
	return string(content), info.ModTime(), nil
}
