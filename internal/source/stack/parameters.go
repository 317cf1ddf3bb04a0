package stack

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A stack takes 200 parameters of 4 KiB.
const maxParameterBytes = 1 << 20

var (
	errParameters = errors.New("it must be a list of ParameterKey and ParameterValue, a map under Parameters, " +
		"lines of KEY=VALUE, or a samconfig.toml with one parameter_overrides")
	samOverrides = regexp.MustCompile(`(?ms)^\s*parameter_overrides\s*=\s*(\[.*?\]\s*$|""".*?"""|[^\n]*)`)
	samSetting   = regexp.MustCompile(`([\w:.-]+)=(?:\\?"([^"\\]*)\\?"|([^\s"'\\]*))`)
	settingLine  = regexp.MustCompile(`^\s*[\w:.-]+=`)
)

// ReadParameters reads the parameter files of the AWS CLI, CodePipeline, Git sync and SAM. Its errors quote no value.
func ReadParameters(path string) (map[string]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, maxParameterBytes+1))
	if err == nil && len(text) > maxParameterBytes {
		err = errors.New("it is larger than the limit of 1 MiB")
	}
	parameters := map[string]string{}
	if err == nil {
		var pairs [][2]string
		pairs, err = parseParameters(bytes.ToValidUTF8(text, []byte("?")))
		for _, pair := range pairs {
			if earlier, repeated := parameters[pair[0]]; repeated && earlier != pair[1] {
				err = fmt.Errorf("it gives %q twice", pair[0])
			}
			parameters[pair[0]] = pair[1]
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return parameters, nil
}

func parseParameters(text []byte) (pairs [][2]string, err error) {
	if overrides := samOverrides.FindAllSubmatch(text, 2); len(overrides) == 1 {
		for _, setting := range samSetting.FindAllStringSubmatch(string(overrides[0][1]), -1) {
			pairs = append(pairs, [2]string{setting[1], setting[2] + setting[3]})
		}
		return pairs, nil
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("it is empty")
	}
	var lines []string
	var list []struct {
		Key   string  `yaml:"ParameterKey"`
		Value *string `yaml:"ParameterValue"`
	}
	var wrapped struct {
		Pipeline map[string]string `yaml:"Parameters"`
		GitSync  map[string]string `yaml:"parameters"`
	}
	var flat map[string]string
	parses := func(into any) bool { return yaml.Unmarshal(text, into) == nil }
	switch {
	case parses(&list) && list != nil:
		for _, item := range list {
			if item.Key == "" {
				return nil, errParameters
			}
			// UsePreviousValue comes without one.
			if item.Value != nil {
				pairs = append(pairs, [2]string{item.Key, *item.Value})
			}
		}
		return pairs, nil
	case parses(&wrapped) && wrapped.Pipeline != nil:
		flat = wrapped.Pipeline
	case wrapped.GitSync != nil && parses(&wrapped):
		flat = wrapped.GitSync
	case parses(&lines) && lines != nil, parses(&flat) && flat != nil:
	default:
		flat, lines = nil, strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	}
	for _, line := range lines {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		switch {
		case settingLine.MatchString(line):
			pairs = append(pairs, [2]string{key, strings.Trim(value, `"'`)})
		case key != "" && key[0] != '#':
			return nil, errParameters
		}
	}
	for key, value := range flat {
		pairs = append(pairs, [2]string{key, value})
	}
	return pairs, nil
}
