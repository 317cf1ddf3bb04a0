package iac

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes = 100 << 20
	// CloudFormation itself takes 1 MB, but tools strip white space before they send a template.
	maxTemplateBytes = 4 << 20
	maxDepth         = 100
	// A stack holds 500 resources. The longest list that AWS takes is of 200 scheduled actions.
	maxResources = 1000
	maxItems     = 200
	// maxValues bounds what YAML aliases and a template's functions expand to.
	maxValues = 500_000

	passPlan = "pass the output of `terraform show -json PLAN` or `tofu show -json PLAN`, " +
		"where PLAN was saved by `plan -out PLAN`"
	passEither = passPlan + ", or a CloudFormation template"
)

// The errors for a file with nothing in it, and for one of another kind.
var (
	ErrEmpty   = errors.New("it is empty: " + passEither)
	ErrNeither = errors.New("it is neither a plan nor a template with Resources: " + passEither)
)

var (
	errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB: plan fewer resources, with -target",
		maxFileBytes>>20)
	errLargeTemplate = fmt.Errorf("it is no plan, and is larger than the limit of %d MiB for a template: %s",
		maxTemplateBytes>>20, passEither)
	errTooDeep = fmt.Errorf("it is nested more than %d levels deep: %s", maxDepth, passEither)
	errExpands = fmt.Errorf("it expands to more than %d values: pass a smaller template, with fewer aliases or loops",
		maxValues)
	errSource = errors.New("it is Terraform source code: " + passPlan)

	loggedError = regexp.MustCompile(`Error:|ERROR|\*\*\* `)
	serverless  = regexp.MustCompile(`(?m)^service:`)
	hclBlock    = regexp.MustCompile(`(?m)^((resource|module|provider|variable|data|output) +"|(terraform|locals) *\{)`)
)

// ReadFile reads the plan or template at a path.
func ReadFile(path string, options Options) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return File{}, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err != nil:
		return File{}, err
	case info.IsDir():
		return File{}, fmt.Errorf("%s is a folder: name the plans or templates in it", path)
	case info.Size() > maxFileBytes:
		return File{}, fmt.Errorf("cannot read %s: %w", path, errTooLarge)
	}
	return Read(path, file, options)
}

// Read reads a plan or a template, and tells which by its content.
func Read(name string, input io.Reader, options Options) (File, error) {
	file, err := read(input, options)
	return named(name, file, err)
}

// With reads a template again, under other options.
func (f File) With(options Options) (File, error) {
	file, err := readTemplate(f.root, options)
	file.Garbled = f.Garbled
	return named(f.Name, file, err)
}

func named(name string, file File, err error) (File, error) {
	if err != nil {
		return File{}, fmt.Errorf("cannot read %s: %w", name, err)
	}
	file.Name = name
	for i := range file.Tables {
		file.Tables[i].File = name
	}
	return file, nil
}

func read(input io.Reader, options Options) (File, error) {
	limited := &io.LimitedReader{R: input, N: maxFileBytes + 1}
	text, err := readAll(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	start := bytes.TrimSpace(text)
	switch {
	case err != nil:
		return File{}, err
	case limited.N == 0:
		return File{}, errTooLarge
	case len(start) == 0:
		return File{}, ErrEmpty
	case bytes.HasPrefix(text, []byte("PK\x03\x04")):
		return File{}, errors.New("it is a binary plan or another archive: " + passPlan)
	case bytes.ContainsRune(text, 0):
		return File{}, errors.New("it is not text: " + passEither)
	case bytes.HasPrefix(start, []byte("[command]")):
		return File{}, errors.New("it starts with a setup action's log: turn off terraform_wrapper or tofu_wrapper")
	}
	if plan, failed := planAmidLog(text); failed {
		return File{}, errors.New("the log around its plan reports an error, so a part may be missing: " + passPlan)
	} else if plan != nil {
		return readJSON(plan, options)
	}
	if start[0] == '{' {
		return readJSON(text, options)
	}
	if len(text) > maxTemplateBytes {
		return File{}, errLargeTemplate
	}
	// A description or a comment may be in a Windows code page. No name of a table can be.
	root, err := parseYAML(bytes.ToValidUTF8(text, []byte("?")))
	switch {
	case err == nil && root.fields["Resources"].fields != nil:
		return readTemplate(root, options)
	case serverless.Match(text):
		return File{}, errors.New("it is for the Serverless Framework: run `serverless package`, " +
			"and pass .serverless/cloudformation-template-update-stack.json")
	case hclBlock.Match(text):
		return File{}, errSource
	case err != nil:
		return File{}, err
	default:
		return File{}, ErrNeither
	}
}

// readAll grows its buffer once, to the limit. Pages that are never written take no memory, and copies would.
func readAll(input io.Reader) ([]byte, error) {
	start, err := io.ReadAll(io.LimitReader(input, maxTemplateBytes))
	if err != nil || len(start) < maxTemplateBytes {
		return start, err
	}
	whole := bytes.NewBuffer(append(make([]byte, 0, maxFileBytes+2*bytes.MinRead), start...))
	_, err = whole.ReadFrom(input)
	return whole.Bytes(), err
}

// planAmidLog finds a plan between the lines that make or Terragrunt print. It is nil if there is none, and has
// all that follows if that is more JSON.
func planAmidLog(text []byte) (plan []byte, failed bool) {
	before, _, found := bytes.Cut(text, []byte(`"format_version"`))
	log, opens := bytes.CutSuffix(bytes.TrimRight(before, " \t\r\n"), []byte("{"))
	if !found || !opens || bytes.Contains(log, []byte("Resources:")) || bytes.HasPrefix(bytes.TrimSpace(log), []byte("{")) {
		return nil, false
	}
	plan = text[len(log):]
	end, _ := jsonExtent(plan)
	if bytes.ContainsAny(plan[end:], "{}") {
		return plan, false
	}
	return plan[:end], loggedError.Match(log) || loggedError.Match(plan[end:])
}

// skipped stands for a JSON value of any size, and keeps none of it.
type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }

func readJSON(text []byte, options Options) (File, error) {
	end, depth := jsonExtent(text)
	if depth > maxDepth {
		return File{}, errTooDeep
	}
	var top map[string]skipped
	if err := json.Unmarshal(text[:end], &top); err != nil {
		// YAML in flow style starts as JSON does.
		if len(text) <= maxTemplateBytes {
			if root, err := parseYAML(text); err == nil && root.fields["Resources"].fields != nil {
				return readTemplate(root, options)
			}
		}
		// The decoder's own message quotes the input.
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && int(syntax.Offset) < len(text) {
			return File{}, fmt.Errorf("line %d is not valid JSON", lineAt(text, syntax.Offset))
		}
		return File{}, errors.New("its JSON is cut short: write the file again")
	}
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { _, found := top[key]; return found })
	}
	switch {
	case has("@level"):
		return File{}, errors.New("it is the log that `plan -json` prints: " + passPlan)
	case len(bytes.TrimSpace(text[end:])) > 0:
		return File{}, fmt.Errorf("more follows the JSON that ends on line %d: pass one plan or template in each file",
			lineAt(text, int64(end)))
	case has("format_version") && has("planned_values", "resource_changes"):
		return readPlan(text, options)
	case has("lineage", "format_version") && !has("provider_schemas", "valid"):
		return File{}, errors.New("it is a state, which holds no change: " + passPlan)
	case has("resource", "module", "terraform"):
		return File{}, errSource
	case has("app") || has("version") && has("artifacts", "tree", "files"):
		return File{}, errors.New("it is a CDK file but no template: pass cdk.out/STACK.template.json")
	case has("TemplateBody"):
		return File{}, errors.New("it is the whole answer of get-template: pass its TemplateBody alone")
	case !has("Resources"):
		return File{}, ErrNeither
	case len(text) > maxTemplateBytes:
		return File{}, errLargeTemplate
	}
	root, err := parseJSON(text)
	if err != nil {
		return File{}, err
	}
	return readTemplate(root, options)
}

// jsonExtent gives where the first object or list ends, or else the text does, and how deeply it is nested.
func jsonExtent(text []byte) (end, deepest int) {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case !quoted && (c == '{' || c == '['):
			depth++
			deepest = max(deepest, depth)
		case !quoted && (c == '}' || c == ']'):
			if depth--; depth <= 0 {
				return i + 1, deepest
			}
		}
	}
	return len(text), deepest
}

func lineAt(text []byte, offset int64) int {
	return 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n"))
}
